"""Checks on the settings that users pass in."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.wording import quoted


def one_of(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise XaiError(f"{name} must be {quoted(choices, last='or')}, not “{value}”.")


def whole(name: str, value: Any, least: int, most: int = 2**63) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        span = f"from {least:,} to {most:,}" if most < 2**63 else f"of at least {least:,}"
        raise XaiError(f"{name} must be a whole number {span}, not “{value}”.")


def between(name: str, value: Any, low: float, high: float = math.inf) -> None:
    """Both ends are excluded."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        span = f"above {low:g}" + (f" and below {high:g}" if high < math.inf else "")
        raise XaiError(f"{name} must be a number {span}, not “{value}”.")
