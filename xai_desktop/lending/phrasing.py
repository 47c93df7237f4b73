"""Values and reasons in the lender's words."""

import re
from typing import Any, Literal

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.lending.decision import Fact
from xai_desktop.lending.policy import Feature
from xai_desktop.wording import cell, number

Side = Literal["high", "low"] | None
NOT_PROVIDED = "not provided"
_CLAIMS: dict[Side, re.Pattern[str]] = {
    "high": re.compile(r"(?i)\b(high(er)?|large|long|many|much|excessive|exceeds|above)\b"),
    "low": re.compile(r"(?i)\b(low(er)?|small|short|few|little|insufficient|limited|below)\b"),
}
_NEGATED = re.compile(r"(?i)\b(not|enough)\b|n['’]t\b")
_FAULT_OF: dict[str, Side] = {"down": "high", "up": "low"}


def fact_of(column: Column, feature: Feature, value: Any) -> Fact:
    spaced = column.name.replace("_", " ")
    label = feature.label or spaced[:1].upper() + spaced[1:]
    return Fact(name=column.name, value=value, label=label, shown=shown(column, feature, value))


def shown(column: Column, feature: Feature, value: Any) -> str:
    if value is None:
        return NOT_PROVIDED
    spelled = str(value).lower() if isinstance(value, bool) else cell(value)
    if name := feature.names.get(spelled) or feature.names.get(str(value)):
        return name
    if isinstance(column, OrderedColumn) and not column.numeric:
        return column.typed_text(value)
    if not column.numeric:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)
    decimals, size = feature.decimals, abs(value) * (100 if feature.percent else 1)
    if decimals is None:
        digits = number(size, 6)
    else:
        digits = f"{size:,.{max(decimals - 2 * feature.percent, 0)}f}"
    unit = "\u00a0".join(filter(None, [digits, "%" * feature.percent, feature.unit]))
    return f"{'−' * (value < 0)}{feature.prefix}{unit}"


def side_of(column: Column, value: float, others: Floats) -> Side:
    """Whether more of the comparison group lies below the value, or above it."""
    if not isinstance(column, OrderedColumn):
        return None
    balance = np.count_nonzero(others < value) - np.count_nonzero(others > value)
    return "high" if balance > 0 else "low" if balance < 0 else None


def claimed_side(wording: str, change: str = "never") -> Side:
    """What a lender's sentence says of the value: by its words, or else by the allowed change."""
    said = [side for side, words in _CLAIMS.items() if words.search(wording)]
    if len(said) != 1:
        return _FAULT_OF.get(change)
    if _NEGATED.search(wording):  # "not long enough"
        return "low" if said == ["high"] else "high"
    return said[0]


def reason_text(column: Column, feature: Feature, fact: Fact, value: float, others: Floats) -> str:
    if fact.value is None:
        return feature.reason_missing or f"{fact.label} was not provided"
    side = side_of(column, value, others)
    if side and (wording := getattr(feature, f"reason_{side}")):
        return wording
    fits = not column.numeric or claimed_side(feature.reason, feature.change) in (None, side)
    if feature.reason and fits:
        return feature.reason
    if not column.numeric:  # “higher” is no word for a date
        side = None
    # Where many share the value, the larger side may still be no majority.
    if side is None or np.mean(others < value if side == "high" else others > value) <= 0.5:
        return f"{fact.label} counted against the application"
    return f"{fact.label} is {side}er than for most comparable applicants"
