"""The conditions that one table row meets, and the reference rows that meet them too."""

from functools import cache, lru_cache

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.data.cuts import cuts_between, quartile_around
from xai_desktop.engine.data.reference import Reference, Span
from xai_desktop.engine.neighborhoods.table_ladder import Ladder
from xai_desktop.engine.rules import Condition, Rule

# A new bound keeps these shares of the values between the row and the old bound. Each later
# round cuts the remainder again, so cuts become as fine as the model needs.
_TIGHTER = (0.35, 0.7)
_WIDER = (0.01, 0.025, 0.05, 0.1, 0.17, 0.26, 0.4, 0.6, 0.8)
_SLACK = 0.15
_NEAR = 0.02


class RowConditions:
    def __init__(self, reference: Reference, row: Floats) -> None:
        self.reference = reference
        self.row = row
        # The columns in which the row has a value that a range can hold.
        self.ranged = {
            at: column
            for at, column in enumerate(reference.schema.columns)
            if isinstance(column, OrderedColumn) and not np.isnan(row[at])
        }
        self.span = cache(self._span)
        self.widenings = cache(self._widenings)
        self._tightenings = cache(self._tighten)
        self.meeting = lru_cache(maxsize=256)(self._meeting)
        self._rows = cache(lambda c: reference.rows_in(c.part, self.span(c)))

    def holds(self, condition: Condition) -> bool:
        part, above, at_most = condition
        if not condition.is_interval:
            return True
        value = self.row[part]
        inside = (above is None or value > above) and (at_most is None or value <= at_most)
        return part in self.ranged and bool(inside)

    def default(self, part: int) -> Condition:
        """The row's quartile in an ordered column; else its level, or being missing."""
        if part not in self.ranged:
            return Condition(part)
        values, roundest = self.reference.present[part], self.ranged[part].roundest
        return Condition(part, *quartile_around(values, self.row[part], roundest))

    def coverage(self, rule: Rule) -> float:
        if not rule:
            return 1.0
        rows = self._rows(rule[0])
        for condition in rule[1:]:
            rows &= self._rows(condition)
        return rows.bit_count() / self.reference.count

    def extensions(self, rule: Rule) -> list[Condition]:
        held = {condition.part: condition for condition in rule}
        return [
            condition
            for part in range(len(self.row))
            for condition in self._tightenings(part, held.get(part))
        ]

    def known(self, part: int) -> Condition:
        """The widest range: all that it asks is that the value is not missing."""
        most = float(self.reference.present[part][-1:].max(initial=self.row[part]))
        return Condition(part, None, self.ranged[part].roundest(most, most + (abs(most) or 1) / 2))

    def only_known(self, condition: Condition) -> bool:
        """Whether the only reference rows that it rules out are those with a gap."""
        present = len(self.reference.present[condition.part])
        open_below = condition.above is None and condition.at_most is not None
        return open_below and self.span(condition)[1] == present < self.reference.count

    def drawn_rows(self, uniforms: Floats) -> Ints:
        return (uniforms[:, -1] * self.reference.count).astype(np.intp)

    def drawn_ranks(self, condition: Condition, rows: Ints, uniforms: Floats) -> Ints | None:
        """The ranks of the cells of `rows`, with those that break the condition drawn again.

        None where every draw has the row's own value.
        """
        start, end = self.span(condition)
        if start == end or not condition.is_interval:
            return None
        ranks = self.reference.ranks[condition.part].take(rows)
        redrawn = start + (uniforms[:, condition.part] * (end - start)).astype(np.intp)
        return np.where((ranks >= start) & (ranks < end), ranks, redrawn)

    def drawn_cells(self, condition: Condition, rows: Ints, uniforms: Floats) -> Floats:
        ranks = self.drawn_ranks(condition, rows, uniforms)
        part = condition.part
        return self.row[part] if ranks is None else self.reference.ordered[part].take(ranks)

    def drawn_apart(self, rule: Rule, other: Rule, uniforms: Floats) -> Mask:
        """Which draws differ between two rules, given the same luck."""
        rows, apart = self.drawn_rows(uniforms), np.zeros(len(uniforms), dtype=bool)
        sides = [{each.part: each for each in side} for side in (rule, other)]
        for part in {condition.part for condition in set(rule) ^ set(other)}:
            one, two = (
                self.drawn_cells(side[part], rows, uniforms)
                if part in side
                else self.reference.cells[rows, part]
                for side in sides
            )
            apart |= (one != two) & ~(np.isnan(one) & np.isnan(two))
        return apart

    def ladder(self, held: Condition) -> Ladder:
        """Its rungs are finest next to the bounds of `held`."""
        if column := self.ranged.get(held.part):
            value = float(self.row[held.part])
            return Ladder.of_range(self.reference, held, value, column.roundest)
        return Ladder.of_levels(self.reference, held.part, self.span(held))

    def _meeting(self, rule: Rule) -> Mask:
        """The reference rows that meet all of the rule."""
        meets = np.ones(self.reference.count, dtype=bool)
        for condition in rule:
            meets &= self.reference.within(condition.part, self.span(condition))
        return meets

    def _span(self, condition: Condition) -> Span:
        if condition.is_interval:
            return self.reference.interval_span(*condition)
        return self.reference.level_span(condition.part, self.row[condition.part])

    def _tighten(self, part: int, held: Condition | None) -> list[Condition]:
        before = self.span(held) if held else (0, self.reference.count)
        if held and not held.is_interval:
            return []
        options = self._intervals(held or Condition(part)) if part in self.ranged else []
        if not options:
            options = [Condition(part)]
        distinct = {self.span(option): option for option in options}
        return [option for span, option in distinct.items() if span != before]

    def _intervals(self, held: Condition) -> list[Condition]:
        part, above, at_most = held
        value, roundest = float(self.row[part]), self.ranged[part].roundest
        start, end = self.reference.interval_span(*held)
        values = self.reference.present[part][start:end]
        below = values[: values.searchsorted(value)]
        beyond = values[values.searchsorted(value, "right") :]
        floors = cuts_between(below, [1 - share for share in _TIGHTER], _SLACK, roundest)
        ceilings = cuts_between(beyond, _TIGHTER, _SLACK, roundest)
        if len(below):
            floors.append(roundest(float(below[-1 - int(_NEAR * len(below))]), value))
        if len(beyond):
            ceilings.append(roundest(value, float(beyond[int(_NEAR * len(beyond))])))
        return [Condition(part, floor, at_most) for floor in floors] + [
            Condition(part, above, ceiling) for ceiling in ceilings
        ]

    def _widenings(self, held: Condition) -> list[Condition]:
        part, above, at_most = held
        if not held.is_interval:
            return []
        start, end = self.span(held)
        values, roundest = self.reference.present[part], self.ranged[part].roundest
        options = []
        if above is not None:
            floors = cuts_between(values[:start], [1 - share for share in _WIDER], _SLACK, roundest)
            options += [Condition(part, floor, at_most) for floor in (*floors, None)]
        if at_most is not None:
            ceilings = cuts_between(values[end:], _WIDER, _SLACK, roundest)
            options += [Condition(part, above, ceiling) for ceiling in (*ceilings, None)]
        distinct = {self.span(option): option for option in options if option.is_interval}
        return [option for span, option in distinct.items() if span != (start, end)]
