"""Values in the lender's words, as a decision stores them: in English and its notation."""

import re
from collections.abc import Mapping
from typing import Any

from xai_desktop.catalogue import in_english
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.lending.decision import Fact
from xai_desktop.lending.policy import Feature
from xai_desktop.wording import cell_key, number

NOT_PROVIDED = "not provided"


def usual_label(column: str) -> str:
    spaced = column.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def fact_of(column: Column, feature: Feature, value: Any) -> Fact:
    label = feature.label or usual_label(column.name)
    return Fact(name=column.name, value=value, label=label, shown=shown(column, feature, value))


@in_english()
def shown(column: Column, feature: Feature, value: Any) -> str:
    if value is None:
        return NOT_PROVIDED
    if name := by_code(feature.names, value):
        return name
    if isinstance(column, OrderedColumn) and not column.numeric:
        return column.typed_text(value)
    if not column.numeric:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)
    decimals, size = feature.decimals, abs(value) * (100 if feature.percent else 1)
    if decimals is None:
        digits = number(size, 6)
        if feature.prefix:  # an amount, and so no year or code
            digits = re.sub(r"^\d(?=\d{3})", r"\g<0>,", digits)
    else:
        digits = f"{size:,.{max(decimals - 2 * feature.percent, 0)}f}"
    unit = "\u00a0".join(filter(None, [digits, "%" * feature.percent, feature.unit]))
    return f"{'−' * (value < 0)}{feature.prefix}{unit}"


def number_parts(feature: Feature, text: str) -> tuple[str, ...] | None:
    """The sign, digits, per cent sign and unit, if `shown` has written a number."""
    pattern = rf"(−?){re.escape(feature.prefix)}(\d[\d,]*(?:\.\d+)?)(\u00a0%)?(?:\u00a0(.+))?"
    return found.groups("") if (found := re.fullmatch(pattern, text)) else None


def by_code(words: Mapping[str, str], value: Any) -> str:
    """What a table in the policy says for a value. Its keys are always text."""
    spelled = str(value).lower() if isinstance(value, bool) else cell_key(value)
    return words.get(spelled) or words.get(str(value), "")
