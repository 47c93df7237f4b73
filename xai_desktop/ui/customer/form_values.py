"""A policy's values as its forms show them, and back. The file's numbers are TOML's."""

from typing import Any

from xai_desktop.catalogue import in_english, localize_digits, localize_percent
from xai_desktop.workspace.rows import read_number


def spelled(value: Any, kind: str) -> str:
    """`kind` is a `Key`'s, or "share" for one typed in per cent, or "amounts" for numbers."""
    if isinstance(value, dict):
        return "\n".join(f"{code} = {name}" for code, name in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(_amount if kind == "amounts" else str, value))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    return localize_percent(f"{100 * value:.12g}") if kind == "share" else _amount(value)


def stored(text: str, kind: str) -> Any:
    """What cannot be read stays as typed."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if kind == "values":
        return lines
    if kind == "amounts":
        return [stored(line, "number") for line in lines]
    if kind == "words":
        pairs = [line.rpartition("=") for line in lines]
        whole = all(sign for _, sign, _ in pairs)
        return {code.strip(): name.strip() for code, _, name in pairs} if whole else text
    if kind == "share":
        bare = text.replace("％", "%").strip()
        if (number := read_number(bare.strip("%"))) is not None:
            return round(number / 100, 14) if "%" in bare or number >= 1 else number
    if kind in ("number", "whole") and (number := read_number(text)) is not None:
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text if text.strip() else ""


def _amount(value: Any) -> str:
    """With no mark between thousands. A file may have a number in quotes."""
    if isinstance(value, str):
        with in_english():
            value = stored(value, "number")
    return value if isinstance(value, str) else localize_digits(str(value))
