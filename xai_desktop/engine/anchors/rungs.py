"""The ladders of some columns side by side, and the rules that can be made of their rungs.

Arrays have a *slot* for each edge of each ladder, which also stands for the bin after that edge.
A condition is a pair of slots, so that a sum over its bins is a difference of running sums.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.neighborhoods.table_conditions import RowConditions
from xai_desktop.engine.neighborhoods.table_ladder import Ladder
from xai_desktop.engine.rules import Condition, Rule, with_condition, without_part

_COUNTED = 700  # real rows; of many more, every so many are counted
_PRICE_OF_A_BOUND = 0.05  # one that buys less than this share of coverage is not worth reading
_HARDLY_A_ROW = 0.3


def worth_of(rule: Rule, rows: float) -> float:
    """The logarithm of the real rows that meet it, less a price for its length."""
    bounds = sum(1 + (None not in condition) for condition in rule)
    return math.log(rows + _HARDLY_A_ROW) - _PRICE_OF_A_BOUND * bounds


class Moves(NamedTuple):
    """A rule as it is, then each change of one bound or condition in it."""

    rule: Rule
    columns: Ints  # the ladder that each move is on
    low: Ints
    high: Ints
    added: Ints  # bounds, of which an interval has two
    held_low: Ints  # the rule's own slots, by ladder
    held_high: Ints

    def sums(self, by_slot: Floats) -> tuple[Floats, Floats]:
        """Over the bins that each move allows, and that the rule allows on each ladder."""
        before = by_slot.cumsum(axis=-1) - by_slot
        return (
            before.take(self.high, axis=-1) - before.take(self.low, axis=-1),
            before.take(self.held_high, axis=-1) - before.take(self.held_low, axis=-1),
        )


class _Held(NamedTuple):
    at: int  # its ladder
    low: int
    high: int
    # Added up over a rule, this is 0 for a row that meets it, and names a lone broken column.
    blame: NDArray[np.uint16]


class Rungs:
    def __init__(self, conditions: RowConditions, ladders: Sequence[Ladder]) -> None:
        self.conditions, self.reference, self.ladders = conditions, conditions.reference, ladders
        self.place = {ladder.part: at for at, ladder in enumerate(ladders)}
        lengths, every = np.array([len(each.edges) for each in ladders]), np.arange(len(ladders))
        self.last = lengths.cumsum() - 1
        self.first = self.last - lengths + 1
        self.own = self.first + [ladder.own for ladder in ladders]
        self.top = self.first + [len(ladder.cuts) - 1 for ladder in ladders]
        self.column = every.repeat(lengths)
        self.edges = np.concatenate([ladder.edges for ladder in ladders])
        self.sizes = np.maximum(np.append(self.edges[1:], 0) - self.edges, 0)
        self.mass = self.sizes.astype(np.float64)
        self.mass[self.own] += 0.01  # a range that no row meets keeps the row's own value
        self._codes = np.array([ladder.codes for ladder in ladders])

        cuts = np.flatnonzero(np.arange(len(self.edges)) <= self.top[self.column])
        floor, levels = cuts <= self.own[self.column[cuts]], every[self.top < self.first]
        # No move; a condition dropped; a level held; a bound moved. −1 keeps the rule's own end.
        self._columns = np.concatenate([[0], every, levels, self.column[cuts]])
        self._low = np.concatenate([[-1], self.first, self.own[levels], np.where(floor, cuts, -1)])
        self._high = np.concatenate(
            [[-1], self.last, self.own[levels] + 1, np.where(floor, -1, cuts)]
        )
        # ladders × most: the moves on each ladder, filled up with no move.
        order = self._columns[1:].argsort(kind="stable") + 1
        counts = np.bincount(self._columns[1:])
        self.moves_on = np.zeros((len(ladders), counts.max() + 1), np.intp)
        self.moves_on[:, 1:][np.arange(counts.max()) < counts[:, None]] = order
        self._held: dict[Condition, _Held] = {}

    def moves(self, rule: Rule) -> Moves:
        low, high, ceiling = self.first.copy(), self.last.copy(), self.top.copy()
        for held in map(self._placed, rule):
            low[held.at], high[held.at], ceiling[held.at] = held.low, held.high, held.high
        lows = np.where(self._low < 0, low[self._columns], self._low)
        highs = np.where(self._high < 0, ceiling[self._columns], self._high)
        highs[0] = high[0]
        added = self._bounds(self._columns, lows, highs)
        added -= self._bounds(slice(None), low, high)[self._columns]
        return Moves(rule, self._columns, lows, highs, added, low, high)

    def rule_after(self, moves: Moves, *chosen: int) -> Rule:
        rule = moves.rule
        for move in filter(None, chosen):
            at = moves.columns[move]
            ladder, ends = self.ladders[at], (moves.low[move], moves.high[move])
            if ends == (self.first[at], self.last[at]):
                rule = without_part(rule, ladder.part)
                continue
            cuts = [ladder.cuts[end - self.first[at]] for end in ends] if ladder.cuts else []
            known = cuts == [None, None]
            condition = (
                self.conditions.known(ladder.part) if known else Condition(ladder.part, *cuts)
            )
            rule = with_condition(rule, condition)
        return rule

    def worths(self, moves: Moves, rows: Floats) -> Floats:
        """`worth_of` the rule after each move."""
        return (
            np.log(rows + _HARDLY_A_ROW)
            - _PRICE_OF_A_BOUND * moves.added
            + (worth_of(moves.rule, 1 - _HARDLY_A_ROW))
        )

    def slots_of_rows(self, rows: Ints) -> Ints:
        """ladders × rows."""
        return self._codes.take(rows, axis=1) + self.first[:, None]

    def covered(self, moves: Moves, marked: Mask) -> tuple[Floats, Floats]:
        """For each move, about how many real rows meet the rule, and how many `marked` ones do."""
        count, slots = len(self.ladders), len(self.edges)
        blame = self._blame(moves.rule)
        # Of a long reference, a share is enough for a rule that many rows meet.
        thin = max(int(np.count_nonzero(blame == 0)) // _COUNTED, 1)
        blame, marked = blame[::thin].copy(), marked[::thin]
        # A row that breaks one condition counts for the moves on that column alone.
        inside, near = (blame == 0).nonzero()[0], (blame - count < count).nonzero()[0]
        step = len(near) // (3 * _COUNTED) + 1
        near = near[::step]
        columns = blame.take(near).astype(np.intp) - count
        met = self.slots_of_rows(inside * thin) + slots * marked[inside]
        missed = self._codes.take(columns * self.reference.count + near * thin)
        missed = missed + self.first.take(columns) + slots * marked[near]
        found = thin * np.bincount(met.ravel(), minlength=2 * slots)
        found += thin * step * np.bincount(missed, minlength=2 * slots)
        plain, marks = moves.sums(found.reshape(2, -1).astype(np.float64))[0]
        return plain + marks, marks

    def meeting(self, rule: Rule) -> Mask:
        return self._blame(rule) == 0

    def _blame(self, rule: Rule) -> NDArray[np.uint16]:
        blame = np.zeros(self.reference.count, np.uint16)
        for condition in rule:
            blame += self._placed(condition).blame
        return blame

    def _bounds(self, ladders: Ints | slice, low: Ints, high: Ints) -> Ints:
        floor = low > self.first[ladders]
        return (floor & (high < self.top[ladders])) * 1 + (floor | (high < self.last[ladders]))

    def _placed(self, condition: Condition) -> _Held:
        if condition not in self._held:
            at, (start, end) = self.place[condition.part], self.conditions.span(condition)
            ladder, first = self.ladders[at], int(self.first[at])
            low, high = ladder.own, ladder.own + 1
            if start < end:
                low = min(int(ladder.edges.searchsorted(start)), low)
                high = max(int(ladder.edges.searchsorted(end, "right")) - 1, high)
            outside = (ladder.codes < low) | (ladder.codes >= high)
            blame = outside * np.uint16(len(self.ladders) + at)
            self._held[condition] = _Held(at, first + low, first + high, blame)
        return self._held[condition]
