"""Which changes of a rule are worth their draws, going by a sketch."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from xai_desktop.engine.anchors.rungs import Moves, worth_of
from xai_desktop.engine.anchors.sketch import Sketch
from xai_desktop.engine.anchors.trials import Arm
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.rules import Rule

# All in the logarithm of coverage:
_CHANGE = 0.005  # the least that a change must gain
_CONTRADICTION, _ROW_AGAINST = 1.0, 0.2  # for falling short on real rows, and for each row
_RATES = np.geomspace(0.03, 12, 24)[:, None, None]  # of exchange for doubling the risk


@dataclass(frozen=True)
class Aim:
    """A rule's merit is its worth, less a price for falling short of either precision."""

    goal: float  # on perturbed rows
    threshold: float  # on real rows
    price: float = 6.0  # of each unit of log-odds by which the goal is missed

    def merit(self, arm: Arm, precision: float, rows: int) -> float:
        """Of a rule that has been drawn for; the reference has so many `rows`."""
        precision = min(max(precision, 1e-6), 1 - 1e-6)
        risk = math.log((1 - precision) / precision)
        return float(self._merit(worth_of(arm.rule, arm.coverage * rows), risk, arm.excess))

    def guessed_merit(self, sketch: Sketch, arm: Arm, rule: Rule) -> float:
        risk, rows, against = sketch.outlook(rule, arm)
        return float(self._merit(worth_of(rule, rows), risk, against - (1 - self.threshold) * rows))

    def children(self, sketch: Sketch, arm: Arm, count: int) -> Iterator[Rule]:
        """Stricter rules, each by another column, at several rates of coverage for precision."""
        moves, (worth, risk, _) = self._terms(sketch, arm, arm.rule)
        gain, cost = risk[0] - np.maximum(risk, self._allowed), np.maximum(worth[0] - worth, 0.05)
        # Small gains from bounds that are held already are left to `climbed`.
        left = _narrows(moves) & ((moves.added > 0) | (gain > 0.5))
        left &= gain > min(max(gain[left].max(initial=0) / 3, 0.03), 0.2)
        scores = gain - 0.3 * cost, gain / (cost + 0.35), gain - 0.8 * cost, gain / (cost + 1.5)
        for place in range(count):
            move = int(np.where(left, scores[place % len(scores)], -np.inf).argmax())
            if not left[move]:
                return
            yield sketch.rungs.rule_after(moves, move)
            left &= moves.columns != moves.columns[move]

    def climbed(self, sketch: Sketch, arm: Arm, steps: int) -> tuple[Rule, float]:
        """The best rule that two leaps and some steps lead to, and the merit that it adds."""
        rule, merits = arm.rule, {arm.rule: self.guessed_merit(sketch, arm, arm.rule)}
        for _ in range(2):
            rule = self._leap(sketch, arm, rule)
            if rule in merits:
                break
            merits[rule] = self.guessed_merit(sketch, arm, rule)
        best, paired = max(merits, key=merits.__getitem__), True
        for _ in range(steps):
            if (step := next(self.steps(sketch, arm, best, paired), None)) is None:
                break
            merits[step] = self.guessed_merit(sketch, arm, step)
            if merits[step] > merits[best]:
                best, paired = step, True
            elif paired:
                paired = False  # two changes need not add up
            else:
                break
        return best, merits[best] - merits[arm.rule]

    def nearby(self, sketch: Sketch, arm: Arm) -> Rule:
        """The best rule that one leap or one step leads to."""
        rules = [self._leap(sketch, arm, arm.rule)]
        for paired in (False, True):
            rules += islice(self.steps(sketch, arm, arm.rule, paired), 1)
        return max(dict.fromkeys(rules), key=lambda rule: self.guessed_merit(sketch, arm, rule))

    def steps(self, sketch: Sketch, arm: Arm, rule: Rule, paired: bool) -> Iterator[Rule]:
        """Better rules, best first: one change away or, if `paired`, a looser and a stricter."""
        moves, terms = self._terms(sketch, arm, rule)
        worth, risk, excess = changes = _changes(terms)
        first = np.append(0, (worth > 1e-9).nonzero()[0] if paired else []).astype(np.intp)
        second = np.append(0, ((risk < -0.01) | (excess < -0.5) | (not paired)).nonzero()[0])
        merits = self._merit(*_after(terms, changes[:, first, None] + changes[:, None, second]))
        # The ladder that each side moves on, or −1 for no move.
        ones, others = (np.where(side > 0, moves.columns[side], -1) for side in (first, second))
        merits[1:, 1:][ones[1:, None] == others[1:]] = -np.inf
        merits[1:] -= _CHANGE
        merits[:, 1:] -= _CHANGE
        now = merits[0, 0]
        while True:
            one, other = divmod(int(merits.argmax()), len(second))
            if merits[one, other] <= now:
                return
            yield sketch.rungs.rule_after(moves, first[one], second[other])
            merits[np.ix_(ones == ones[one], others == others[other])] = -np.inf

    def loosenings(self, sketch: Sketch, arm: Arm, doubt: float) -> Iterator[Rule]:
        """For each condition: the rule without it, and with it a little wider.

        Those are left out whose guessed risk is too high by more than `doubt`.
        """
        moves, (worth, risk, _) = self._terms(sketch, arm, arm.rule)
        gain, rungs = worth - worth[0], sketch.rungs
        hopeful = _widens(moves) & (gain > 0.03) & (risk < self._allowed + doubt)
        for condition in arm.rule:
            at = rungs.place[condition.part]
            own = (hopeful & (moves.columns == at)).nonzero()[0]
            dropped = (moves.low[own] == rungs.first[at]) & (moves.high[own] == rungs.last[at])
            for move in {*own[dropped], *own[gain[own].argsort(kind="stable")[:1]]}:
                yield rungs.rule_after(moves, move)

    def _leap(self, sketch: Sketch, arm: Arm, rule: Rule) -> Rule:
        """Every column makes its best move at one rate of exchange: the rate that does best."""
        moves, terms = self._terms(sketch, arm, rule)
        worth, risk, excess = changes = _changes(terms)
        worth = worth - _CHANGE - (terms[2, 0] > 0) * excess / max(terms[2, 0], 1)
        worth[0], on = 0, sketch.rungs.moves_on
        chosen = on[np.arange(len(on)), (worth[on] - _RATES * risk[on]).argmax(axis=2)]
        merits = self._merit(*_after(terms, changes[:, chosen].sum(axis=2)))
        return sketch.rungs.rule_after(moves, *chosen[merits.argmax()].tolist())

    @property
    def _allowed(self) -> float:
        return math.log((1 - self.goal) / self.goal)

    def _terms(self, sketch: Sketch, arm: Arm, rule: Rule) -> tuple[Moves, Floats]:
        guess = sketch.guess(rule, arm)
        excess = guess.against - (1 - self.threshold) * guess.rows
        return guess.moves, np.array([guess.worth, guess.risk, excess])

    def _merit(self, worth: Any, risk: Any, excess: Any) -> Any:
        short = (excess > 1e-6) * (_CONTRADICTION + _ROW_AGAINST * excess)
        return worth - self.price * np.maximum(risk - self._allowed, 0) - short


def _changes(terms: Floats) -> Floats:
    """What each move adds. Risks are added as odds: in log-odds, certainty is an endless gain."""
    changes = terms - terms[:, :1]
    changes[1] = np.expm1(changes[1])
    return changes


def _after(terms: Floats, changes: Floats) -> tuple[Floats, Floats, Floats]:
    risk = np.log1p(np.maximum(changes[1], -0.99))
    return terms[0, 0] + changes[0], terms[1, 0] + risk, terms[2, 0] + changes[2]


def _narrows(moves: Moves) -> Mask:
    on = moves.columns
    return (moves.low >= moves.held_low[on]) & (moves.high <= moves.held_high[on])


def _widens(moves: Moves) -> Mask:
    on = moves.columns
    return (moves.low <= moves.held_low[on]) & (moves.high >= moves.held_high[on])
