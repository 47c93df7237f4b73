"""Which columns LightGBM's lists of categories belong to.

It stores them in column order, without their columns. An ordered category is split on as a number,
so among numeric columns only the stored ranges and the table's values can tell.
"""

from __future__ import annotations

import math
import re

from xai_desktop.engine.adapters.steps import spelling
from xai_desktop.engine.protocols import Batch, Estimator, UserValue
from xai_desktop.errors import XaiError

_MISFIT = 10**6  # a table's values count for more than the stored ranges


class StoredLists:
    def __init__(self, booster: Estimator) -> None:
        self._lists = booster.pandas_categorical or []
        self._known = [set(map(spelling, levels)) for levels in self._lists]
        found = re.search(r"^feature_infos=(.*)", booster.model_to_string(1), re.M)
        self._ranges = found.group(1).split() if found and self._lists else []
        self._settled: tuple[int, ...] = ()
        self.key = repr((self._lists, self._ranges))

    def levels(self, table: Batch) -> dict[int, list[UserValue]]:
        positions = tuple(at for at, dtype in enumerate(table.dtypes) if dtype.kind == "O")
        if len(positions) != len(self._lists):
            settled = self._settled and set(positions) <= set(self._settled)
            positions = self._settled if settled else self._place(table, positions)
        return {at: self._lists[order] for order, at in enumerate(positions)}

    def evident(self) -> dict[int, list[UserValue]]:
        """The lists of words whose columns are plain without a table."""
        native = [at for at, stored in enumerate(self._ranges) if stored[0] not in "[n"]
        if len(native) != len(self._lists):
            return {}
        pairs = list(zip(native, self._lists))  # noqa: B905
        if any(_doubt(self._ranges[at], len(levels)) is None for at, levels in pairs):
            return {}
        # A column of codes can be declared a category, beside an ordered one that has the list.
        ordered = {f"[0:{len(levels) - 1}]" for levels in self._lists if len(levels) > 2}
        rivals = any(self._ranges[at] in ordered for at in self.possible_columns())
        return {at: names for at, names in pairs if not rivals and isinstance(names[0], str)}

    def possible_columns(self) -> set[int]:
        """Those that may be coded, so that what the trees see need not rise with their values."""
        return set(self._settled) or {
            at
            for at, stored in enumerate(self._ranges)
            if any(_doubt(stored, len(known)) is not None for known in self._known)
        }

    def _place(self, table: Batch, worded: tuple[int, ...]) -> tuple[int, ...]:
        misfits, doubts = {}, {}
        for at, stored in enumerate(self._ranges[: table.shape[1]]):
            values = None
            for order, known in enumerate(self._known):
                doubt = _doubt(stored, len(known))
                if doubt is not None:
                    values = values or set(map(spelling, table.iloc[:, at].dropna().unique()))
                    share = len(values - known) / max(len(values), 1)
                    misfits[at, order] = _MISFIT * math.ceil(10 * share)
                    doubts[at, order] = misfits[at, order] + doubt
        cost, ways = _cheapest(misfits, worded, len(self._ranges), len(self._lists))
        if not ways:
            raise XaiError(
                "The model was trained on {count} columns of categories, but the table has "
                "{worded_count}. Check the columns' types.",
                count=len(self._lists),
                worded_count=len(worded),
            )
        if len(ways) == 1 and cost == 0:
            self._settled = ways[0]
        ways = _cheapest(doubts, worded, len(self._ranges), len(self._lists))[1]
        first, *others = map(self._changes, ways)
        for other in others:
            if other != first:
                names = [str(table.columns[at]) for at in sorted({*first, *other})]
                raise XaiError(
                    "This model does not record whether {names:quoted,99,or} was a category in "
                    "training. Give those that were the category type, as a Parquet file keeps it.",
                    names=names,
                )
        return ways[0]

    def _changes(self, positions: tuple[int, ...]) -> dict[int, list[UserValue]]:
        """The categories 0, 1, 2 … are their own codes, wherever they belong."""
        lists = {at: self._lists[order] for order, at in enumerate(positions)}
        return {at: levels for at, levels in lists.items() if levels != list(range(len(levels)))}


def _doubt(stored: str, count: int) -> int | None:
    """How little a column's stored range looks like `count` codes. None if it cannot be them."""
    if stored == "none":  # constant, or too rare to split on
        return 3
    codes = [float(code) for code in stored.strip("[]").split(":")]
    numeric = stored.startswith("[")
    if not all(code.is_integer() and (0 if numeric else -1) <= code < count for code in codes):
        return None
    return 0 if not numeric else 1 if codes == [0, count - 1] else 2


def _cheapest(
    costs: dict[tuple[int, int], int], required: tuple[int, ...], columns: int, lists: int
) -> tuple[float, list[tuple[int, ...]]]:
    """The least cost of giving the lists to columns in order, and a few ways that have it."""
    nothing: tuple[float, list[tuple[int, ...]]] = (math.inf, [])
    best = [nothing] * (lists + 1)  # by how many lists have been given
    best[0] = 0.0, [()]
    for at in range(columns):
        before, best = best, [nothing] * (lists + 1) if at in required else list(best)
        for order in range(lists):
            if (at, order) in costs and before[order][1]:
                cost = before[order][0] + costs[at, order]
                if cost <= best[order + 1][0]:
                    tied = best[order + 1][1] if cost == best[order + 1][0] else []
                    best[order + 1] = cost, [*tied, *((*way, at) for way in before[order][1])][:32]
    return best[lists] if lists else nothing
