"""Checks on the settings that users pass in."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase


def one_of(name: Message | str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise XaiError(
            "{name} must be {choices:quoted,6,or}, not “{value}”.",
            name=name,
            choices=choices,
            value=str(value),
        )


def whole(name: str, value: object, least: int, most: int = 2**63) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        span = Phrase("of at least {least:,}", least=least)
        if most < 2**63:
            span = Phrase("from {least:,} to {most:,}", least=least, most=most)
        raise XaiError(
            "{name} must be a whole number {span}, not “{value}”.",
            name=name,
            span=span,
            value=str(value),
        )


def between(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Both ends are excluded."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        span = Phrase("above {low:g}", low=low)
        if high < math.inf:
            span = Phrase("above {low:g} and below {high:g}", low=low, high=high)
        raise XaiError(
            "{name} must be a number {span}, not “{value}”.", name=name, span=span, value=str(value)
        )
