"""The keys of a TOML format, declared once as dataclass fields for the reader and the editor."""

import math
import os
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.files.toml import InvalidToml, parse_toml
from xai_desktop.wording import quoted

T = TypeVar("T")
MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class Key:
    kind: str  # one of `_TESTS`, or "table"
    title: str  # in the editor
    hint: str = ""
    choices: tuple[str, ...] = ()
    of: Any = None  # the dataclass of a nested table


def key(kind: str, title: str, default: Any = MISSING, **more: Any) -> Any:
    """A field. One without a default is required."""
    metadata = {"key": Key(kind, title, **more)}
    if kind in ("words", "named"):
        return field(default_factory=dict, metadata=metadata)
    if kind == "table":
        return field(default_factory=more["of"], metadata=metadata)
    return field(default=default, metadata=metadata)


def keys_of(cls: Any) -> dict[str, Key]:
    return {each.name: each.metadata["key"] for each in fields(cls)}


def read_text(path: str | os.PathLike[str]) -> str:
    file = given_path(path, "a TOML file")
    try:
        if file.exists() and (not file.is_file() or file.stat().st_size > MOST_BYTES):
            raise XaiError(f"“{file.name}” is not a text file of at most 1 MB. Choose another.")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise XaiError(f"“{file.name}” is not UTF-8 text. Save it again as UTF-8.") from error


def parse(text: str, what: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except InvalidToml as error:
        raise XaiError(
            f'The {what} is not valid TOML: {error}. Put text, and names with spaces, in "straight '
            'quotes", and write numbers like 1500.5.'
        ) from error


def from_table(cls: type[T], table: Any, what: str, path: str = "") -> T:
    """An instance of `cls`. Any wrong key or value is named by its full path."""
    if not isinstance(table, dict):
        raise XaiError(f"In the {what}, “{path[:-1]}” must be a table of keys, under a [heading].")
    known = keys_of(cls)
    for name in table:
        if name not in known:
            raise XaiError(f"The {what} has an unknown key “{path}{name}”. {suggest(name, known)}")
    for each in fields(cls):  # type: ignore[arg-type]
        if each.name not in table and each.default is MISSING and each.default_factory is MISSING:
            raise XaiError(f"The {what} lacks “{path}{each.name}”. Add it.")
    return cls(**{name: _value(known[name], table[name], what, path + name) for name in table})


def to_table(instance: Any) -> dict[str, Any]:
    """What `from_table` reads, without the keys that are at their defaults."""
    table = {}
    for each in fields(instance):
        value, kind = getattr(instance, each.name), each.metadata["key"].kind
        if kind == "table":
            value = to_table(value)
        elif kind == "named":
            value = {name: to_table(item) for name, item in value.items()}
        elif isinstance(value, tuple):
            value = [to_table(item) if kind == "list" else item for item in value]
        if value != each.default and value not in ({}, []):
            table[each.name] = value
    return table


def suggest(name: str, known: Mapping[str, Any] | list[str]) -> str:
    close = get_close_matches(name.casefold(), spelled := {k.casefold(): k for k in known}, 1)
    return f"Is it “{spelled[close[0]]}”?" if close else f"There are {quoted(known, 30)}."


def _value(spec: Key, value: Any, what: str, path: str) -> Any:
    if spec.kind == "table":
        return from_table(spec.of, value, what, f"{path}.")
    test, wanted = _TESTS[spec.kind]
    if spec.choices:
        test, wanted = spec.choices.__contains__, quoted(spec.choices, last="or")
    if not test(value):
        raise XaiError(f"In the {what}, “{path}” must be {wanted}, not “{str(value)[:60]}”.")
    if spec.kind == "named":
        return {name: from_table(spec.of, value[name], what, f"{path}.{name}.") for name in value}
    if spec.kind == "list":
        numbered = enumerate(value, 1)
        return tuple(from_table(spec.of, item, what, f"{path}.{at}.") for at, item in numbered)
    return tuple(value) if isinstance(value, list) else value


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e30 and math.isfinite(value)


def _is_value(value: Any) -> bool:
    return isinstance(value, str | bool) or _is_number(value)


def _table_of(test: Any) -> Any:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


_TESTS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("text", "lines", "column"), (_is_text, "text in quotes")),
    "number": (_is_number, "a number without quotes"),
    "whole": (lambda v: type(v) is int and 0 <= v < 2**63, "a whole number, 0 or more"),
    "flag": (lambda v: isinstance(v, bool), "true or false"),
    "value": (_is_value, "a number or text"),
    "values": (lambda v: isinstance(v, list) and all(map(_is_value, v)), "a list in [brackets]"),
    "columns": (lambda v: isinstance(v, list) and all(map(_is_text, v)), "a list of names"),
    "words": (_table_of(_is_text), "a table of texts"),
    "numbers": (_table_of(_is_number), "a table of numbers, such as { Yes = 1, No = 0 }"),
    "wholes": (_table_of(lambda v: type(v) is int), "a table of whole numbers"),
    "named": (lambda v: isinstance(v, dict), "tables, each under a [heading.name]"),
    "list": (lambda v: isinstance(v, list), "tables, each under a [[heading]]"),
}
