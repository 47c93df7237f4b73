"""A sketch of the model around one rule, as a sum of one curve a column.

With no model call, it guesses how each change of a rule would fare: the level of each draw that
was made moves along the curves. It only proposes. A rule is taken on draws of its own, and
certified on fresh ones.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xai_desktop.engine.anchors.rungs import Moves, Rungs
from xai_desktop.engine.anchors.trials import MOST_CELLS_AT_ONCE, Arm, Trials
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.neighborhoods.table_ladder import MOST_BINS, Ladder
from xai_desktop.engine.rules import Condition, Rule
from xai_desktop.engine.steps import Work

Singles = NDArray[np.floating]  # 32 bits are enough for a guess

_MOST_COLUMNS = 20  # besides those of the rule
# Draws are taken in groups by rank, which are smallest at the ends, where a few draws decide.
_GROUPS = np.array([0, 0.004, 0.01, 0.02, 0.035, 0.055, 0.08, 0.12, 0.18, 0.27, 0.38])
_GROUPS = np.concatenate([_GROUPS, [0.5], 1 - _GROUPS[:0:-1]])
_BLUR = 0.07  # of the levels' deviation: a draw so near to losing the prediction is partly lost
_MOST_SHIFT = 0.7
_NARROWNESS = 0.05  # the weight of a range's own share, which decides between rules of equal rows


class Guess(NamedTuple):
    """How the rule would fare after each move."""

    moves: Moves
    risk: Floats  # the log-odds of another prediction
    worth: Floats
    rows: Floats  # the real rows that meet it
    against: Floats  # those of them that are known to get another prediction


class _Basis(NamedTuple):
    """An arm's draws, as a sketch sees them."""

    rows: Ints  # the reference rows that they start from
    natural: Singles  # ladders × draws: what the cells of those rows add to the level
    redrawn: dict[Condition, Singles]  # the same for one column, under a condition
    residue: Singles  # what the curves leave of each level
    shift: float  # takes the blur's bias out of the risk


def most_rows_for(columns: int, held: int) -> int:
    """The model rows of one trace, around a rule of `held` conditions."""
    screening = 2 * columns * (columns > _MOST_COLUMNS)
    return screening + MOST_BINS * (held + min(columns, _MOST_COLUMNS) // 2 + 1)


def sketch_around(
    trials: Trials, ladder: Callable[[Condition], Ladder], arm: Arm, traces: int
) -> Work["Sketch"]:
    """Traces each column's curve through a few of the arm's draws."""
    assert trials.real is not None
    conditions = trials.real.conditions
    draws = _telling_draws(trials, arm, traces)
    parts = yield from _weightiest(trials, arm.rule, draws)
    held = {condition.part: condition for condition in arm.rule}
    rungs = Rungs(conditions, [ladder(held.get(part, Condition(part))) for part in parts])
    bins, reference = rungs.mass.nonzero()[0], conditions.reference
    columns, sizes = np.array(parts)[rungs.column[bins]], rungs.sizes[bins]
    # Each trace takes another value of each bin.
    ranks = rungs.edges[bins] + (2 * np.arange(traces)[:, None] + 1) * sizes // (2 * traces)
    values = reference.ordered[columns, np.minimum(ranks, reference.count - 1)]
    values = np.where(sizes > 0, values, conditions.row[columns])
    curves = np.zeros(len(rungs.edges), np.float32)
    curves[bins] = (yield from _levels_with(trials, draws, columns, values)).mean(axis=0)
    blur = _BLUR * float(np.concatenate(arm.levels).std()) + 1e-12
    return Sketch(trials, rungs, curves, traces, blur)


def _telling_draws(trials: Trials, arm: Arm, count: int) -> Floats:
    """Those that just keep the prediction or just lose it say most about what changes it."""
    order = trials.outcome.slack(np.concatenate(arm.levels)).argsort(kind="stable")
    lost = arm.draws - arm.hits
    spread = np.linspace(0, 1, count)
    if arm.rule:
        places = 0.3 * lost + (1.7 * lost + 0.1 * arm.draws) * spread**2
    else:
        places = 0.9 * lost + (0.3 * arm.draws - 0.2 * lost) * spread
    luck = trials.luck(0, arm.draws)[order[places.astype(np.intp).clip(0, arm.draws - 1)]]
    draws = trials.neighborhood.sample([arm.rule], luck)
    # Rules will lead toward the instance, so the first sketch is made halfway there.
    return draws if arm.rule else np.where(luck[:, :-1] < 0.5, trials.neighborhood.origin, draws)


def _weightiest(trials: Trials, rule: Rule, draws: Floats) -> Work[list[int]]:
    """The rule's columns and, of many others, those that matter most in these draws."""
    origin, held = trials.neighborhood.origin[0], [condition.part for condition in rule]
    free = np.delete(np.arange(len(origin)), held)
    if len(free) > _MOST_COLUMNS:
        others = trials.neighborhood.sample([()], trials.luck(0, len(draws)))[:, free]
        own = yield from _levels_with(trials, draws, free, origin[None, free])
        other = yield from _levels_with(trials, draws, free, others)
        weights = sum(np.abs(each - np.median(each, axis=1)[:, None]) for each in (own, other))
        free = free[np.argsort(-np.sum(weights, axis=0), kind="stable")[:_MOST_COLUMNS]]
    return sorted(held + free.tolist())


def _levels_with(trials: Trials, draws: Floats, columns: Ints, values: Floats) -> Work[Floats]:
    """draws × columns: the level of each draw with one cell replaced."""
    step, found = max(MOST_CELLS_AT_ONCE // draws.size, 1), []
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        recipes = draws[:, None].repeat(len(some), axis=1)
        recipes[:, np.arange(len(some)), some] = values[:, start : start + step]
        scores = yield from trials.query.outputs(recipes.reshape(-1, draws.shape[1]))
        found.append(trials.outcome.levels(scores).reshape(len(draws), -1))
    return np.hstack(found)


class Sketch:
    def __init__(
        self, trials: Trials, rungs: Rungs, curves: Singles, traces: int, blur: float
    ) -> None:
        self.trials, self.rungs, self.curves = trials, rungs, curves
        self.traces, self.blur = traces, blur
        self._guesses: dict[tuple[Rule, Arm, int, int], Guess] = {}
        self._bases: dict[tuple[Arm, int], _Basis] = {}

    def guess(self, rule: Rule, arm: Arm) -> Guess:
        """Goes by the draws of `arm`, whose rule is this one or near it."""
        assert self.trials.real is not None
        key = rule, arm, arm.draws, self.trials.real.asked
        if key not in self._guesses:
            self._guesses[key] = self._guess(rule, self._basis(arm), self.trials.real.against)
        return self._guesses[key]

    def outlook(self, rule: Rule, arm: Arm) -> tuple[float, int, int]:
        """The `risk`, `rows` and `against` of this rule alone, which cost far less than a guess."""
        assert self.trials.real is not None
        basis = self._basis(arm)
        risk = self._risk(basis.residue + self._effects(rule, basis).sum(axis=0), basis)
        meets = self.rungs.meeting(rule)
        against = meets & self.trials.real.against
        return risk, int(np.count_nonzero(meets)), int(np.count_nonzero(against))

    def _risk(self, levels: Singles, basis: _Basis) -> float:
        lost = float(self._lost(levels).sum()) / len(levels)
        return math.log((lost + 1e-9) / (abs(1 - lost) + 1e-6)) + basis.shift

    def _guess(self, rule: Rule, basis: _Basis, against: Mask) -> Guess:
        rungs, moves, draws = self.rungs, self.rungs.moves(rule), len(basis.rows)
        effects = self._effects(rule, basis)
        levels = basis.residue + effects.sum(axis=0)
        others = levels - effects
        others.sort(axis=1)
        starts, sizes = _groups(draws)
        groups = np.add.reduceat(others, starts, axis=1) / sizes
        # By slot: the share of draws that would be lost with that column taken from that bin.
        lost = self._lost(groups[rungs.column] + self.curves[:, None]) @ sizes / draws
        (moved, held), (mass, held_mass) = moves.sums(lost * rungs.mass), moves.sums(rungs.mass)
        change = _log_odds(moved / mass) - _log_odds(held / held_mass)[moves.columns]
        risk = self._risk(levels, basis) + change
        rows, marked = rungs.covered(moves, against)
        worth = rungs.worths(moves, rows) + _NARROWNESS * np.log(mass / held_mass[moves.columns])
        return Guess(moves, risk, worth, rows, marked)

    def _basis(self, arm: Arm) -> _Basis:
        if (arm, arm.draws) not in self._bases:
            levels, draws = np.concatenate(arm.levels, dtype=np.float32), arm.draws
            guessed, seen = float(self._lost(levels).sum()), draws - arm.hits
            odds = (seen + 1) / (draws + 1 - seen) * (draws + 1 - guessed) / (guessed + 1)
            shift = min(max(math.log(odds), -_MOST_SHIFT), _MOST_SHIFT)
            rows = self.rungs.conditions.drawn_rows(self.trials.luck(0, draws))
            basis = _Basis(
                rows, self.curves.take(self.rungs.slots_of_rows(rows)), {}, levels, shift
            )
            residue = levels - self._effects(arm.rule, basis).sum(axis=0)
            self._bases[arm, draws] = basis._replace(residue=residue)
        return self._bases[arm, arm.draws]

    def _effects(self, rule: Rule, basis: _Basis) -> Singles:
        """ladders × draws: what each cell of the rule's draws adds to their levels."""
        rungs, effects = self.rungs, basis.natural.copy()
        for condition in rule:
            at = rungs.place[condition.part]
            if condition not in basis.redrawn:
                ladder, luck = rungs.ladders[at], self.trials.luck(0, len(basis.rows))
                ranks = rungs.conditions.drawn_ranks(condition, basis.rows, luck)
                bins = ladder.own if ranks is None else ladder.bins.take(ranks)
                basis.redrawn[condition] = self.curves[rungs.first[at] :].take(bins)
            effects[at] = basis.redrawn[condition]
        return effects

    def _lost(self, levels: Singles) -> Singles:
        return 1 / (1 + np.exp(np.minimum(self.trials.outcome.slack(levels) / self.blur, 30)))


@cache
def _groups(draws: int) -> tuple[Ints, Singles]:
    starts = np.unique((_GROUPS * draws).astype(np.intp))
    return starts, np.diff(starts, append=draws).astype(np.float32)


def _log_odds(share: Floats) -> Floats:
    return np.log((np.abs(share) + 1e-9) / (np.abs(1 - share) + 1e-6))
