"""Reading and checking a number, by the policy's valid range and the data's own."""

from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.catalogue import in_english, localize_digits
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.lending.amounts import WrittenAmount, names_currency, written_amount
from xai_desktop.lending.input_rule import Habits, InputRule
from xai_desktop.lending.read_value import (
    INVALID,
    SUSPECT,
    UNUSUAL,
    ReadValue,
)
from xai_desktop.lending.screen_words import value_words
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import exact_number

_SPANS = 3  # so many times the data's range beyond either of its ends is unusual
_COUNTS = 100  # whole numbers up to this are counts, which have no halves


class AmountRule(InputRule):
    @property
    def valid_range(self) -> Message | None:
        low, high = (
            None if end is None else self.words(end)
            for end in (self.feature.valid_min, self.feature.valid_max)
        )
        if low and high:
            return Phrase("from {low} to {high}", low=low, high=high)
        if low:
            return Phrase("at least {low}", low=low)
        return Phrase("at most {high}", high=high) if high else None

    def fault(self, value: Any) -> Message | None:
        if not isinstance(value, Real) or self._valid(value) or pd.isna(value):
            return super().fault(value)
        return Message(
            INVALID,
            "“{name}” must be {valid}, not {value}.",
            name=self.label,
            valid=self.valid_range,
            value=self.words(value),
        )

    def ordinary(self, values: Floats) -> Mask:
        """Those that `judged` has nothing to say about."""
        return self._valid(values) & self._usual(values) & self._countable(values)

    def words(self, value: Any) -> str:
        size, feature = abs(float(self._as_typed(value))), self.feature
        with in_english():
            digits = exact_number(size)
        if feature.prefix and size < 1e15 and size == round(size, 2):  # money
            digits = f"{size:,.2f}".removesuffix(".00")
        amount = "\u00a0".join(filter(None, [digits, "%" * feature.percent, feature.unit]))
        return feature.names.get(str(value)) or value_words(
            feature, value, f"{'−' if value < 0 else ''}{feature.prefix}{amount}"
        )

    def typed_text(self, value: Any) -> str:
        if not isinstance(value, int | float):
            return super().typed_text(value)
        return localize_digits(f"{self._as_typed(value).normalize():f}")

    def _as_typed(self, value: float) -> Decimal:
        return Decimal(str(value)).scaleb(2 * self.feature.percent)

    def _read(self, text: str, habits: Habits | None) -> ReadValue | None:
        feature = self.feature
        codes = {name.casefold(): code for code, name in feature.names.items()}
        amount = written_amount(codes.get(text.casefold(), text), feature.prefix, feature.unit)
        if amount is None:
            return None
        meanings = self._meanings(amount, typed=habits is None)
        left = self._settled(meanings, habits or Habits())
        if len(values := sorted(set(left.values()))) > 1:
            choices = {self.words(value): value for value in values}
            marks = {value: mark for (mark, _), value in left.items()}
            by_mark = len({power for _, power in left}) == 1 and not (habits and habits.decimal)
            option = ("decimal", tuple(marks[value] for value in values)) if by_mark else None
            return ReadValue.ambiguous(text, self.label, choices, option)
        found = self.judged(values[0])
        if not found.fault and amount.currency and names_currency(feature.prefix, feature.unit):
            return replace(
                found,
                fault=Message(
                    SUSPECT,
                    "“{text}” in “{name}” is in another currency, and is not converted.",
                    text=text,
                    name=self.label,
                ),
            )
        return found

    def _meanings(self, amount: WrittenAmount, typed: bool) -> dict[tuple[str, int], float]:
        """By decimal mark and power of ten."""
        powers = [0]
        if self.feature.percent and (amount.percent or typed):
            share = not amount.percent and all(abs(one) < 1 for one in amount.readings.values())
            powers = [-2, 0] if share else [-2]
        elif amount.percent:  # the model may have been trained on 35 or on 0.35
            powers = [0] if "%" in self.feature.unit else [0, -2]
        return {
            (mark, power): self._value(number.scaleb(power))
            for mark, number in amount.readings.items()
            for power in powers
        }

    def _settled(
        self, meanings: dict[tuple[str, int], float], habits: Habits
    ) -> dict[tuple[str, int], float]:
        """Those that are left when the ranges, the file and the data's decimals have spoken."""
        if len(set(meanings.values())) == 1:
            return meanings
        own = {key: value for key, value in meanings.items() if key[0] == habits.decimal}
        left = {key: value for key, value in meanings.items() if self._valid(value)} or meanings
        left = {key: value for key, value in left.items() if self._likely(value)} or left
        if own:  # where the file's mark gives an unlikely value, somebody has edited the cell
            return {key: left[key] for key in own if key in left} or left | own
        if not any(map(self._valid, left.values())):
            return dict([min(left.items(), key=lambda each: abs(each[1]))])
        if len({power for _, power in left}) > 1 or not all(map(self._likely, left.values())):
            return left
        if self._has_no_thousandths:
            return dict([max(left.items(), key=lambda each: abs(each[1]))])
        pointed = {key: value for key, value in left.items() if key[0] == "."}
        return pointed if habits.by_program and pointed else left

    def _value(self, number: Decimal) -> float:
        whole = self.column.whole and number == number.to_integral_value() and abs(number) < 2**63
        return int(number) if whole else float(number) + 0.0

    def _doubt(self, value: Any) -> Message | None:
        if not isinstance(value, int | float):
            return None
        shown, name = self.words(value), self.label
        if self._usual(value):
            if self._countable(value):
                return None
            return Message(
                UNUSUAL,
                "{value} in “{name}” is not a whole number, unlike in other applications.",
                value=shown,
                name=name,
            )
        if value < 0 <= (self.extent.low or 0):
            return Message(
                SUSPECT,
                "{value} in “{name}” is negative, unlike in any other application.",
                value=shown,
                name=name,
            )
        return Message(
            UNUSUAL,
            "{value} in “{name}” is far from what other applications have.",
            value=shown,
            name=name,
        )

    def _valid(self, values: Any) -> Any:
        low, high = self.feature.valid_min, self.feature.valid_max
        low, high = -np.inf if low is None else low, np.inf if high is None else high
        if self.column.dtype == np.dtype(np.float32):  # which holds 0.1 as a little more
            low, high = min(low, float(np.float32(low))), max(high, float(np.float32(high)))
        return (values >= low) & (values <= high)

    def _usual(self, values: Any) -> Any:
        """Where the policy states a limit, the data has no say."""
        stated_low, stated_high = self.feature.valid_min, self.feature.valid_max
        return (self._not_tiny(values) | (stated_low is not None)) & (
            self._not_huge(values) | (stated_high is not None)
        )

    def _likely(self, value: float) -> bool:
        return bool(self._not_tiny(value) and self._not_huge(value))

    def _not_tiny(self, values: Any) -> Any:
        if (low := self.extent.low) is None:
            return True
        if low < 0:
            return values >= low - self._margin
        return (values == 0) | (values >= low / 10)

    def _not_huge(self, values: Any) -> Any:
        return self.extent.high is None or values <= self.extent.high + self._margin

    def _countable(self, values: Any) -> Any:
        counts = self.column.whole and (self.extent.high or np.inf) <= _COUNTS
        return (values % 1 == 0) | (not counts)

    @cached_property
    def _margin(self) -> float:
        low, high = self.extent.low or 0, self.extent.high or 0
        return max(_SPANS * (high - low or abs(high) or 1), 10 * self.column.whole)

    @cached_property
    def _has_no_thousandths(self) -> bool:
        if self.column.whole or self.others is None or np.isnan(self.others).all():
            return self.column.whole
        present = self.others[~np.isnan(self.others)] * (100 if self.feature.percent else 1)
        return bool(np.allclose(present.round(2), present, rtol=2e-7, atol=0))
