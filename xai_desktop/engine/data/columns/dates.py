"""Dates, with or without times. A cell counts microseconds from 1970 on the column's own clock.

So a round cut is a round date in every time zone. A float cannot hold every moment: those with
nanoseconds, and the hour that repeats when clocks go back, become levels with a cell just beside.
"""

import math
import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from xai_desktop.catalogue import current_language
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.columns.base import Column, OrderedColumn
from xai_desktop.engine.data.columns.categories import CategoryColumn, blank_of
from xai_desktop.engine.data.readings import moment_in
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import dated, plain

SECOND, DAY = 1e6, 86_400e6
_LENGTHS = {"Y": 365.2425 * DAY, "M": 30.44 * DAY, "D": DAY, "h": 3600e6, "m": 60e6, "s": SECOND}
_TICK_STEPS = [
    (unit, count)
    for unit, counts in {
        "s": (1, 5, 15),
        "m": (1, 5, 15),
        "h": (1, 3, 6, 12),
        "D": (1, 2, 7, 14),
        "M": (1, 3, 6),
        "Y": (1, 2, 5, 10, 20, 50, 100, 500, 1000, 5000),
    }.items()
    for count in counts
]
_FIRST, _LAST = -719_162 * DAY, 2_932_896 * DAY  # 0001-01-01 and 9999-12-31
_NANOSECOND_REACH = 106_750 * DAY  # to either side of 1970


def read_moment(value: UserValue) -> pd.Timestamp | None:
    """A date, ISO text, or other text in which day and month cannot be confused."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, date | np.datetime64):
            return None if pd.isna(value) else pd.Timestamp(value)
        if not isinstance(value, str):
            return None
        if re.match(r"\d{4}(-|$)", text := value.strip()):
            return pd.to_datetime(text, format="ISO8601")
        readings = {moment_in(text, dayfirst) for dayfirst in (False, True)} - {None}
        return readings.pop() if len(readings) == 1 else None
    return None


def _typed_as_iso(text: str) -> str | None:
    """A date in the language's own order becomes ISO; any other text is for `read_moment`."""
    if not (notation := current_language().notation) or re.match(r"\s*\d{4}(-|$)", text):
        return text
    when, *time = re.split(r"[ ,]+(?=\d\d?:\d\d)", text.strip(), maxsplit=1)
    if found := notation.read_date(when):
        return " ".join([found.isoformat(), *time])
    # Not by another order: a slip in the month must not turn into a day.
    return text if re.search("[A-Za-z]{3}", when) else None


@dataclass(frozen=True, eq=False)
class DateColumn(OrderedColumn):
    kind = "date"
    holds, wanted = Phrase("dates"), Phrase("a date such as 2021-03-01")
    json_type = str

    distinct: pd.Series | None = None  # the table's values, in the order of meeting them
    timed: bool = False  # whether any has a time of day

    @staticmethod
    def recognises(present: pd.Series, content: str) -> bool:
        if present.dtype == object:
            return content == "date" and all(type(each) is date for each in present.unique())
        return present.dtype.kind == "M"

    @classmethod
    def describing(cls, key: Hashable, values: pd.Series) -> Self:
        distinct = values.dropna().drop_duplicates()
        column = cls(key, values.dtype, blank=blank_of(values), distinct=distinct)
        timed = bool((_clock(column._moments(distinct)) % DAY).any())
        return replace(column, timed=timed).including(distinct)

    @property
    def grain(self) -> float:
        return SECOND if self.timed else DAY

    def including(self, values: pd.Series) -> Self:
        moments = self._moments(values).dropna()
        inexact = moments[self._on_clock(_clock(moments)) != moments].unique().sort_values()
        new = inexact[~inexact.isin(self._inexact[0])]
        return replace(self, levels=(*self.levels, *new)) if len(new) else self

    def value(self, cell: float) -> str | None:
        return None if np.isnan(cell) else plain(self._decoded(np.array([cell]))[0])

    def encode(self, values: pd.Series) -> Floats:
        moments = self._moments(values)
        cells = _clock(moments)
        if self.levels:
            known, theirs = self._inexact
            places = known.get_indexer(moments)
            cells[places >= 0] = theirs[places[places >= 0]]
        return cells

    def decode(self, cells: Floats) -> np.ndarray | pd.Series | pd.api.extensions.ExtensionArray:
        moments = self._decoded(cells)
        if self.dtype == np.dtype(object):
            return pd.Series(np.where(np.isnan(cells), self.blank, moments.date), dtype=object)
        return moments.array if moments.dtype == self.dtype else pd.array(moments, self.dtype)

    def anonymous(self) -> Self:
        return replace(self, levels=(), distinct=None)

    def stored_as(self) -> Column:
        """A level for each date, as in the first files, so that a table keeps its checksum."""
        assert self.distinct is not None
        return replace(CategoryColumn.describing(self.key, self.distinct), blank=self.blank)

    def equal(self, cells: Floats, cell: float) -> Mask:
        """A date without a time stands for its whole day."""
        return cells == cell if cell % DAY else (cells >= cell) & (cells < cell + DAY)

    def typed(self, text: str) -> str | None:
        with suppress(XaiError):
            column, cell = self.encode_one(_typed_as_iso(text))
            return column.value(cell)
        return None

    @staticmethod
    def parse(text: str) -> str | None:
        return plain(read_moment(_typed_as_iso(text)))

    @staticmethod
    def text(cell: float, digits: int = 4) -> str:
        return DateColumn.cut_text(cell // SECOND * SECOND)

    @staticmethod
    def typed_text(value: UserValue) -> str:
        return dated(re.sub(r"( 00:00:00)?(\.\d+)?([-+]\d\d:\d\d(:\d\d)?)?$", "", str(value)))

    @staticmethod
    def distance_text(distance: float) -> str:
        if distance >= DAY:
            return Phrase("{days:number,3} days", days=distance / DAY).text
        return Phrase("{hours:number,3} hours", hours=distance / _LENGTHS["h"]).text

    @staticmethod
    def roundest(low: float, high: float) -> float:
        """The start of a year if there is one, else of a month, a day, and so on."""
        middle = (low + high) / 2
        for unit in _LENGTHS:
            before = _count(middle, unit)
            starts = [_start(count, unit) for count in (before, before + 1)]
            if inside := [start for start in starts if low <= start < high]:
                return min(inside, key=lambda start: abs(start - middle))
        return low

    @staticmethod
    def cut_text(cut: float) -> str:
        return dated(DateColumn.bound(cut))

    @staticmethod
    def above_text(low: str, high: str | None = None) -> str:
        if high is None:
            return tr("after {date}", date=low)
        return tr("after {date} to {last}", date=low, last=high)

    @staticmethod
    def bound(cut: float) -> str:
        unit: Any = "us" if cut % SECOND else "s" if cut % DAY else "D"
        return str(np.datetime_as_string(np.datetime64(int(cut), "us"), unit)).replace("T", " ")

    @staticmethod
    def cut(bound: UserValue) -> float | None:
        if (moment := read_moment(bound)) is not None and moment.tz:
            raise XaiError(
                "A rule's dates go by the column's own clock. Give “{bound}” without a time zone.",
                bound=str(bound),
            )
        return None if moment is None else float(_clock(pd.DatetimeIndex([moment]))[0])

    def round_step(self, span: float) -> float:
        fitting = (_LENGTHS[unit] for unit in "Dhm" if _LENGTHS[unit] <= span / 40)
        return max(next(fitting, SECOND), self.grain)

    @staticmethod
    def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
        least = (high - low) / max(most, 2)
        fitting = (step for step in _TICK_STEPS if _LENGTHS[step[0]] * step[1] >= least)
        unit, step = next(fitting, _TICK_STEPS[-1])
        first = _count(low, unit) + 1
        first += -(first + 1970 * (unit == "Y")) % step
        starts = [_start(count, unit) for count in range(first, _count(high, unit) + 1, step)]
        size = {"Y": len("2021"), "M": len("2021-03"), "s": None}.get(unit, len("2021-03-01 12:30"))
        return [(start, _tick(DateColumn.bound(start)[:size])) for start in starts]

    @cached_property
    def _native(self) -> pd.DatetimeIndex:
        """Empty, with the column's unit and zone."""
        if self.dtype == np.dtype(object):
            return pd.DatetimeIndex([], dtype="datetime64[s]")
        if isinstance(self.dtype, pd.ArrowDtype):
            zone = getattr(self.dtype.pyarrow_dtype, "tz", None)
            return pd.DatetimeIndex([], dtype=self.dtype.numpy_dtype).tz_localize(zone)
        return pd.DatetimeIndex([], dtype=self.dtype)

    @cached_property
    def _inexact(self) -> tuple[pd.DatetimeIndex, Floats]:
        """The levels, and the cells that stand for them. A later level moves no earlier one."""
        moments = pd.DatetimeIndex(self.levels, dtype=self._native.dtype)
        cells: dict[float, None] = {}
        for cell in _clock(moments).tolist():
            near = abs(cell) < 2**52  # where a float has room between two microseconds
            cell = math.nextafter(cell, math.inf if near else -math.inf)
            while cell in cells or (near and cell % 1 == 0):
                cell = math.nextafter(cell, math.inf if near else -math.inf)
            cells[cell] = None
        return moments, np.array(list(cells))

    @cached_property
    def _inexact_cells(self) -> pd.Index:
        return pd.Index(self._inexact[1])

    def _decoded(self, cells: Floats) -> pd.DatetimeIndex:
        moments = self._on_clock(cells)
        if not self.levels:
            return moments
        places = self._inexact_cells.get_indexer(cells)
        return moments.where(places < 0, self._inexact[0].take(places))

    def _on_clock(self, cells: Floats) -> pd.DatetimeIndex:
        unit, zone = self._native.unit, self._native.tz
        ends = (-_NANOSECOND_REACH, _NANOSECOND_REACH) if unit == "ns" else (_FIRST, _LAST)
        counts = np.floor(cells.clip(ends[0], ends[1] + (DAY - SECOND) * (zone is None)))
        moments = pd.DatetimeIndex(counts.astype("datetime64[us]")).as_unit(unit)
        if zone is None:
            return moments
        first = np.ones(len(cells), bool)
        return moments.tz_localize(zone, ambiguous=first, nonexistent="shift_forward")

    def _moments(self, values: pd.Series) -> pd.DatetimeIndex:
        """In the column's own unit and zone."""
        if values.dtype == self._native.dtype:
            return pd.DatetimeIndex(values)
        codes, distinct = pd.factorize(values)
        moments = pd.DatetimeIndex([*map(self._moment, distinct), None], dtype=self._native.dtype)
        return moments.take(codes)

    def _moment(self, value: UserValue) -> pd.Timestamp:
        zone, moment = self._native.tz, read_moment(value)
        if moment is not None and moment.tz and zone is None:
            raise XaiError(
                "Column “{name}” has no time zone. Give “{value}” without one.",
                name=self.name,
                value=str(value),
            )
        if moment is not None and self.dtype == np.dtype(object) and moment != moment.normalize():
            raise XaiError(
                "Column “{name}” holds days. Give “{value}” without a time.",
                name=self.name,
                value=str(value),
            )
        with suppress(ValueError, OverflowError):  # beyond what its unit can count
            if moment is not None:
                if moment.tz is None:
                    moment = moment.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
                return (moment.tz_convert(zone) if zone else moment).as_unit(self._native.unit)
        raise XaiError(
            "Column “{name}” takes dates such as 2021-03-01, but holds “{value}”. "
            "Correct the value, or leave it empty.",
            name=self.name,
            value=str(value),
        )


def _tick(iso: str) -> str:
    notation = current_language().notation
    if notation and re.fullmatch(r"[1-9]\d{3}-\d\d", iso):
        return notation.month(date.fromisoformat(f"{iso}-01"))
    return dated(iso)


def _clock(moments: pd.DatetimeIndex) -> Floats:
    counts = moments.tz_localize(None).as_unit("us").asi8
    return np.where(moments.isna(), np.nan, counts)


def _count(cell: float, unit: str) -> int:
    """Whole years, months or other units from 1970 up to `cell`."""
    return int(np.datetime64(math.floor(cell), "us").astype(f"datetime64[{unit}]").astype(np.int64))


def _start(count: int, unit: Any) -> float:
    return float(np.datetime64(count, unit).astype("datetime64[us]").astype(np.int64))
