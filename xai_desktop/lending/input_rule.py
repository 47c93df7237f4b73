"""What one of a model's inputs may hold, and how its text is read."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.catalogue import in_english
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data import gaps
from xai_desktop.engine.data.columns import BooleanColumn, Column, DateColumn
from xai_desktop.engine.data.readings import level_key, trimmed, value_key
from xai_desktop.lending.comparison import Extent
from xai_desktop.lending.details import Moments, in_order, moments_in, which_day
from xai_desktop.lending.phrasing import fact_of, shown
from xai_desktop.lending.policy import Feature
from xai_desktop.lending.read_value import (
    UNREADABLE,
    UNUSUAL,
    ReadValue,
    Unread,
)
from xai_desktop.lending.screen_words import value_words
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.wording import plain

_TRUTH = dict.fromkeys(("yes", "y", "true", "t", "1"), True)
_TRUTH |= dict.fromkeys(("no", "n", "false", "f", "0"), False)


@dataclass(frozen=True)
class Habits:
    """How a file writes its values, as far as that is known."""

    decimal: str | None = None
    dayfirst: bool | None = None
    by_program: bool = False  # separated by commas, where a lone point is a decimal one


@dataclass(frozen=True, eq=False)
class InputRule:
    """What one input may hold. Its messages quote no other applicant's value."""

    column: Column
    feature: Feature
    extent: Extent = Extent()  # noqa: RUF009
    others: Floats | None = None  # the comparison group's cells

    @cached_property
    def label(self) -> str:
        return fact_of(self.column, self.feature, None).label

    def read(self, text: str, habits: Habits | None = None) -> ReadValue:
        """Text from a file with these `habits`, or else from the keyboard."""
        text = trimmed(text)
        if not text or (habits and is_gap(text)):
            return ReadValue()
        if found := self._read(text, habits):
            return found
        wanted = getattr(self.column, "wanted", Phrase("yes or no"))
        fault = Message(
            UNREADABLE,
            "“{name}” needs {wanted}, not “{text:.40}”."
            if habits
            else "Type {wanted} for “{name}”, not “{text:.40}”.",
            name=self.label,
            wanted=wanted,
            text=text,
        )
        return ReadValue.unread(text, fault)

    def judged(self, value: Any) -> ReadValue:
        if value is None:
            return ReadValue()
        return ReadValue(value, self.fault(value) or self._doubt(value))

    def fault(self, value: Any) -> Message | None:
        """Why no decision may rest on this value."""
        return value.fault if isinstance(value, Unread) else None

    def words(self, value: Any) -> str:
        """Unrounded, since it shows how a value was read."""
        return value_words(self.feature, value, shown(self.column, self.feature, value))

    def typed_text(self, value: Any) -> str:
        return "" if value is None else str(value)

    def _read(self, text: str, habits: Habits | None) -> ReadValue | None:
        raise NotImplementedError

    def _doubt(self, value: Any) -> Message | None:
        return None


class DateRule(InputRule):
    @in_english()  # ISO 8601, since “03.04.” would have to be asked about
    def typed_text(self, value: Any) -> str:
        return "" if value is None else DateColumn.typed_text(value)

    def read_moments(self, text: str, moments: Moments, habits: Habits) -> ReadValue:
        """`read`, where the whole column has been parsed at once."""
        return self._among(text, in_order(moments, habits.dayfirst)) or self.read(text, habits)

    def _read(self, text: str, habits: Habits | None) -> ReadValue | None:
        return self._among(text, moments_in(text, habits.dayfirst if habits else None))

    def _among(self, text: str, moments: Moments) -> ReadValue | None:
        assert isinstance(self.column, DateColumn)
        days = {order: self.column.typed(plain(moment)) for order, moment in moments.items()}
        return which_day(text, self.label, days) if days and all(days.values()) else None


@dataclass(frozen=True, eq=False)
class CategoryRule(InputRule):
    known: Sequence[Any] = ()  # further values that the model or a denial rule knows
    is_open: bool = False  # its values are not listed anywhere

    @cached_property
    def levels(self) -> list[Any]:
        return [plain(level) for level in self.column.levels]

    def read(self, text: str, habits: Habits | None = None) -> ReadValue:
        # A level stays as it is written, also "?" or " Private".
        for key in (text, trimmed(text)):
            if key.strip() and key in self._by_text:
                return ReadValue(self._by_text[key])
        return super().read(text, habits)

    def _read(self, text: str, habits: Habits | None) -> ReadValue | None:
        keys = [_loosely(text), level_key(text, habits is not None and habits.decimal == ",")]
        for key in (*keys, level_key(text, True)):
            if len(found := self._alike.get(key, ())) == 1:
                return ReadValue(next(iter(found)))
        if isinstance(self.column, BooleanColumn):
            # A file is read alike whatever the window's language is.
            typed = {} if habits else {tr("yes").casefold(): True, tr("no").casefold(): False}
            truth = (_TRUTH | typed).get(text.casefold())
            return None if truth is None else ReadValue(truth)
        if self.column.dtype.kind in "iuf":
            number = pd.to_numeric(text, errors="coerce")
            return self.judged(plain(number)) if np.isfinite(number) else None
        return self.judged(text)

    def _doubt(self, value: Any) -> Message | None:
        if self.is_open or value in self.levels or value in self.known:
            return None
        return Message(
            UNUSUAL,
            "“{value:.40}” in “{name}” is a value that no other application has.",
            value=str(value),
            name=self.label,
        )

    @cached_property
    def _by_text(self) -> dict[str, Any]:
        words = [level for level in self.levels if isinstance(level, str)]
        if words:
            words = [level for level in self.known if isinstance(level, str)] + words
            # The data was read with these as gaps, and the model is given its own mark for one.
            words = [word for word in words if word in self.levels or not is_gap(word.strip())]
        exact = {word: word for word in words if trimmed(word) not in self.levels}
        own = {word: word for word in words if word in self.levels}
        return {trimmed(word): word for word in words} | exact | own

    @cached_property
    def _alike(self) -> dict[Any, set[Any]]:
        """The levels by another case, the policy's name for them, and the number that they are."""
        found: dict[Any, set[Any]] = {}
        for level in self.levels:
            keys = [_loosely(str(level)), _loosely(shown(self.column, self.feature, level))]
            for key in filter(None, (*keys, value_key(level), level_key(level, False))):
                found.setdefault(key, set()).add(level)
        return found


def _loosely(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip().rstrip(".")


def is_gap(text: str) -> bool:
    return text in gaps.ALWAYS or text in gaps.AMONG_VALUES or gaps.means_unknown(text)
