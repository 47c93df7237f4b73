"""The ways in which people turn one column into one number. Each has a prior cost, in nats."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.data.matching import squeezed
from xai_desktop.engine.data.units import leading_number
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import as_numbers, is_numeric, spelled
from xai_desktop.engine.preparation.companions import Companion
from xai_desktop.engine.preparation.formula import bracketed
from xai_desktop.engine.protocols import UserValue
from xai_desktop.wording import plain

RARE = 4.5  # a habit that costs this much is taken only on evidence, and is no rival without it
MOST_LEVELS = 2000
_ALL_ORDERS = 4  # levels, up to which every order is tried
_CALENDARS = (
    ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    ("mon", "tue", "wed", "thu", "fri", "sat", "sun"),
)
_LADDERS = (
    "none|no|never|very low|poor|bad|low|little|small|short|weak|mild|rare|sometimes|fair|below",
    "medium|moderate|average|normal|mid|semi|regular|frequent|often",
    "good|high|large|long|strong|rich|severe|yes|always|above",
    "very good|very high|excellent|extreme",
)


class Habit(NamedTuple):
    apply: Callable[[Input], Input]
    prior: float
    stated_by: str = ""


def setting(prior: float, stated_by: str = "", **fields: Any) -> Habit:
    return Habit(lambda given: replace(given, **fields), prior, stated_by)


class Field:
    """One column of the data."""

    def __init__(self, values: pd.Series, companions: Sequence[Companion] = ()) -> None:
        self.name, self.values, self._companions = str(values.name), values, companions
        self.numeric, self.has_gaps = is_numeric(values), bool(values.hasnans)

    @cached_property
    def counts(self) -> pd.Series:
        """Of each value, in the order in which they first appear."""
        codes, distinct = pd.factorize(self.values)
        return pd.Series(
            np.bincount(codes[codes >= 0], minlength=len(distinct)), np.asarray(distinct)
        )

    @cached_property
    def levels(self) -> list[str]:
        """In the order that encoders and dummies give them."""
        ordered = sorted(self.counts.index, key=None if self.numeric else str)
        return list(dict.fromkeys(map(spelled, ordered)))

    @cached_property
    def is_amount(self) -> bool:
        """Whether it is numbers, perhaps written with units."""
        if self.numeric or len(self.counts) < 8 or self.values.dtype.kind in "mM":
            return self.numeric
        starts = [re.match(r"\W{0,3}\d", str(level)) is not None for level in self.counts.index]
        return bool(self.counts[starts].sum() >= 0.9 * self.counts.sum())

    @cached_property
    def has_units(self) -> bool:
        """Whether it is text that holds amounts, and no IDs or dates."""
        plain_amount = r"\W{0,3}[\d.,]+( ?- ?[\d.,]+)?\s*[^\d]{0,12}"
        fitting = (re.fullmatch(plain_amount, str(level)) for level in self.counts.index[:200])
        return not self.numeric and self.is_amount and bool(np.mean([*map(bool, fitting)]) > 0.9)

    @property
    def is_coded(self) -> bool:
        """Whether a saved encoder gives its codes."""
        return bool(self._companions) and any(each.stated_by for each in self.readings[:1])

    @property
    def term(self) -> str:
        """For a formula of several columns."""
        column = bracketed(self.name)
        return f"fill({column}, {float(np.median(self._numbers))!r})" if self.has_gaps else column

    @cached_property
    def readings(self) -> list[Habit]:
        """The usual ones, the likeliest first."""
        column = bracketed(self.name)
        if self.numeric:
            found = [self._plain(0.0), *(self._coded(0.0, *each) for each in self._stated())]
            return found[::-1]
        found = [self._coded(0.0, *each) for each in self._stated()]
        extra = 8.0 * bool(found)
        if self.is_amount:
            found.append(self.formula(extra, f"number({column})"))
            if any(re.search(r"\d\s*-\s*\d", level) for level in self.levels):
                ends = f'number({column}) + fill(number(part({column}, "-", 2)), number({column}))'
                found.insert(-1, self.formula(extra, f"({ends}) / 2"))
            extra += 2.0
        if len(self.levels) <= MOST_LEVELS:
            found += [self._coded(extra + prior, codes) for prior, codes in self._orders()]
        return sorted(found, key=lambda habit: habit.prior)

    @cached_property
    def rare_readings(self) -> list[Habit]:
        """Those that are worth trying where the usual ones do not fit what the model remembers."""
        if not self.is_amount:
            shares = (self.counts, self.counts / len(self.values)) if len(self.levels) > 2 else ()
            return [self._coded(6.0, {spelled(k): v for k, v in one.items()}) for one in shares]
        column = bracketed(self.name) if self.numeric else f"number({bracketed(self.name)})"
        values = self._numbers
        first, third = np.quantile(values, [0.25, 0.75]).tolist()
        low, high = first - 1.5 * (third - first), third + 1.5 * (third - first)
        found = [*self.logs, self.formula(7.0, f"min(max({column}, {low!r}), {high!r})")]
        found += self.ages
        if self.numeric and len(self.counts) <= MOST_LEVELS and len(self.values) >= 100:
            found.append(self._coded(RARE, numbered(self.levels)))
            found.append(self._coded(5.0, numbered(sorted(self.levels, key=lambda x: x + "."))))
        return found

    @property
    def ages(self) -> list[Habit]:
        """A column of years, counted back from the year in which the model may have been made."""
        first, last = self._numbers.min(), int(self._numbers.max())
        years = (
            range(last, max(last + 12, 2031))
            if self.numeric and 1850 < first <= last < 2100
            else ()
        )
        return [self.formula(RARE, f"{year} - {bracketed(self.name)}") for year in years]

    @property
    def other_units(self) -> list[Habit]:
        column = bracketed(self.name)
        forms = (f"{column} {sign} {10**power}" for power in range(2, 7) for sign in "/*")
        return [self.formula(RARE, text) for text in forms if self.numeric]

    @property
    def logs(self) -> list[Habit]:
        if not self.numeric or len(self.counts) < 10 or (lowest := self._numbers.min()) < 0:
            return []
        names = ["log"] * bool(lowest > 0) + ["log1p", "sqrt"]
        column = bracketed(self.name)
        return [self.formula(7.0 + at / 2, f"{name}({column})") for at, name in enumerate(names)]

    def swaps(self, given: Input) -> Iterator[Habit]:
        """With more levels than can be tried in every order, the codes one exchange away."""
        if given.codes and _ALL_ORDERS < len(self.levels) <= 8:
            for one, other in combinations(given.codes, 2):
                changed = {one: given.codes[other], other: given.codes[one]}
                yield self._coded(RARE, {**given.codes, **changed})

    def fills(self, given: Input, takes_gaps: bool) -> list[Habit]:
        """What may stand in for gaps, and for cells that `given` cannot read."""
        extra, unread = RARE * takes_gaps, self._unread(given)

        def filled(prior: float, value: UserValue) -> Habit:
            fields = {"fill": plain(value), "missing": unread if value is not None else ()}
            return Habit(lambda old: replace(_without_gap_code(old), **fields), prior)

        def coded(prior: float, code: float) -> Habit:
            return Habit(
                lambda old: replace(old, fill=None, codes={**(old.codes or {}), "nan": code}), prior
            )

        counts = self.counts
        if unread:
            counts = counts[[spelled(level) not in unread for level in counts.index]]
        mode = min(
            counts.index[counts == counts.max()], key=None if self.numeric else str, default=0
        )
        if given.equals is not None:
            return [filled(0.0, mode), filled(0.3, None)]
        found = [filled(0.0, None)] * takes_gaps
        if given.codes is not None or not self.is_amount:
            found.append(filled(extra, mode))
            if given.codes is not None and not unread:
                found += [coded(extra + 1.5, len(self.levels)), coded(extra + 3.0, -1)]
            few = counts.index[: _ALL_ORDERS * (len(self.levels) <= _ALL_ORDERS)]
            return found + [filled(extra + 3.0, level) for level in few]
        values, discrete = self._numbers, len(self.counts) <= 12
        found += [filled(extra, np.median(values)), filled(extra + 0.2 + discrete, values.mean())]
        found += [filled(extra + 0.6, mode), filled(extra + 1.0, 0)]
        return found + [filled(extra + RARE, marker) for marker in (-1, -999)]

    def _unread(self, given: Input) -> tuple[str, ...]:
        if given.keeps_cells or given.equals is not None or len(given.columns) != 1:
            return ()
        if given.codes is not None and given.codes.keys() >= {*self.levels}:
            return ()
        cells = pd.DataFrame({self.name: self.values.dropna().unique()})
        unread = pd.isna(replace(given, missing=(), fill=None).values(cells))
        return tuple(map(spelled, cells[self.name][np.asarray(unread)]))

    @cached_property
    def zeros_as_gaps(self) -> list[Habit]:
        values = self._numbers
        if not self.numeric or len(self.counts) < 10 or values.min() != 0:
            return []
        fills = (f(some) for some in (values[values != 0], values) for f in (np.median, np.mean))
        return [setting(5.0, missing=(0,), fill=float(fill)) for fill in fills]

    @property
    def has_stray_zeros(self) -> bool:
        """Whether zeros lie so far below all other values that they may stand for gaps."""
        if not self.zeros_as_gaps:
            return False
        rest = self._numbers[self._numbers != 0]
        return bool(rest.min() > 1.3 * rest.std())

    def formula(self, prior: float, text: str) -> Habit:
        return setting(prior, column=None, formula=text, codes=None, equals=None)

    @cached_property
    def _numbers(self) -> np.ndarray:
        values = as_numbers(self.values) if self.numeric else self.values.map(leading_number)
        values = np.asarray(values, np.float64)
        return values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)

    def _plain(self, prior: float) -> Habit:
        return setting(prior, column=self.name, formula=None, codes=None, equals=None)

    def _coded(self, prior: float, codes: dict[str, float], stated_by: str = "") -> Habit:
        def apply(old: Input) -> Input:
            gap = {"nan": old.codes["nan"]} if "nan" in (old.codes or {}) and old.codes else {}
            return replace(old, column=self.name, formula=None, equals=None, codes=codes | gap)

        return Habit(apply, prior, stated_by)

    def _stated(self) -> list[tuple[dict[str, float], str]]:
        """The codes of a saved encoder that knows this column's levels."""
        found = []
        for each in self._companions:
            for hint, codes in each.code_tables:
                hinted = squeezed(self.name) in squeezed(hint)
                if len(self.counts) > MOST_LEVELS * (1 + 50 * hinted) or (
                    self.numeric and not hinted
                ):
                    continue
                known = self.counts[[spelled(level) in codes for level in self.counts.index]]
                # An encoder of Yes and No may be any column's, or the outcome's.
                whole = len(known) >= 0.8 * len(codes) or 2 < len(known) == len(self.counts)
                telling = hinted or (len(codes) > 2 and whole)
                if telling and known.sum() >= (0.5 if hinted else 0.9) * self.counts.sum():
                    rank = (
                        squeezed(self.name) != squeezed(hint),
                        not hinted,
                        len(codes) - len(known),
                    )
                    found.append((rank, codes, each.name))
        return [(codes, name) for _, codes, name in sorted(found, key=lambda one: one[0])[:1]]

    def _orders(self) -> Iterator[tuple[float, dict[str, float]]]:
        levels = self.levels
        seen = [spelled(level) for level in self.counts.index]
        often = [spelled(level) for level in self.counts.sort_values(kind="stable").index[::-1]]
        yield 0.0, numbered(levels)
        if len(levels) > 50:
            return
        orders = [(1.5, seen), (2.0, often), (2.0, levels[::-1])]
        if len(levels) > 2:
            orders += [(0.7, ladder) for ladder in _by_meaning(levels)]
            numbers = {level: leading_number(level) for level in levels}
            if len({*numbers.values()}) == len(levels) and np.isfinite([*numbers.values()]).all():
                yield 0.7, numbers
                yield 1.0, {level: n + level.endswith("+") for level, n in numbers.items()}
            for first, calendar in product((1, 0), _CALENDARS):
                starts = {level: level[:3].casefold() for level in levels}
                if {*starts.values()} <= {*calendar}:
                    yield (
                        0.7,
                        {key: float(calendar.index(one) + first) for key, one in starts.items()},
                    )
            if "yes" in map(str.casefold, levels):
                yield 1.0, {level: float(level.casefold() == "yes") for level in levels}
        for prior, order in orders:
            yield prior, numbered(order)
        for prior, order in [(0.0, levels), *orders]:
            yield prior + RARE * (len(levels) == 2) + 2.5, numbered(order, 1)
        if 2 < len(levels) <= _ALL_ORDERS:
            yield from ((3.5, numbered(order)) for order in permutations(levels))


def numbered(levels: Sequence[str], first: int = 0) -> dict[str, float]:
    return {level: float(code) for code, level in enumerate(levels, first)}


def _by_meaning(levels: list[str]) -> Iterator[list[str]]:
    """From least to most, if the words say so."""

    def rung(level: str) -> float:
        text = level.casefold().replace("_", " ")
        found = [
            (len(word[0]), at + ladder.index(word[0]) / 1000)
            for at, ladder in enumerate(_LADDERS)
            for word in re.finditer(rf"\b({ladder})", text)
        ]
        return max(found)[1] if found else np.nan

    for rank in (rung, leading_number):
        ranks = [rank(level) for level in levels]
        if np.isfinite(ranks).all():
            yield [level for _, level in sorted(zip(ranks, levels, strict=True))]


def _without_gap_code(given: Input) -> Input:
    if given.codes is None:
        return given
    return replace(given, codes={key: code for key, code in given.codes.items() if key != "nan"})
