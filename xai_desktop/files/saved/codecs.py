"""Pairs of functions that write a value as JSON, and read it back only if it has its shape."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from xai_desktop.wording import plain


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _only(kind: type) -> Codec:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(f"{type(value).__name__} in place of {kind.__name__}")
        return value

    return Codec(kind, read)


def _number(value: Any) -> float:
    if isinstance(value, str) and value not in ("nan", "inf", "-inf"):
        raise TypeError("text in place of a number")
    return float(value)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def checked(item: Codec, test: Callable[[Any], object], wanted: str) -> Codec:
    def read(stored: Any) -> Any:
        if not test(value := item.read(stored)):
            raise ValueError(f"{stored!r:.40} in place of {wanted}")
        return value

    return Codec(item.write, read)


def one_of(*words: str) -> Codec:
    return checked(TEXT, words.__contains__, " or ".join(words))


def many(item: Codec) -> Codec:
    return Codec(
        lambda values: [item.write(value) for value in values],
        lambda values: tuple(map(item.read, _only(list).read(values))),
    )


def named(item: Codec) -> Codec:
    return Codec(
        lambda values: {str(key): item.write(value) for key, value in values.items()},
        lambda values: {key: item.read(value) for key, value in _only(dict).read(values).items()},
    )


def optional(item: Codec) -> Codec:
    return Codec(
        lambda value: None if value is None else item.write(value),
        lambda value: None if value is None else item.read(value),
    )


def record(build: Callable[..., Any], **keys: Codec) -> Codec:
    """An object with just these keys. Others in a file are passed over."""
    return Codec(
        lambda value: {key: codec.write(getattr(value, key)) for key, codec in keys.items()},
        lambda stored: build(**{key: codec.read(stored[key]) for key, codec in keys.items()}),
    )


def lacking(item: Codec, **defaults: Any) -> Codec:
    """For a record with keys that older files do not have."""
    return Codec(item.write, lambda stored: item.read(defaults | stored))


def some(**keys: Codec) -> Codec:
    """A dictionary that may lack any of these keys, and is kept as it is stored."""

    def read(stored: Any) -> Any:
        for key in keys.keys() & _only(dict).read(stored):
            keys[key].read(stored[key])
        return stored

    return Codec(plain, read)


TEXT, WHOLE, FLAG = _only(str), _only(int), _only(bool)
NUMBER = Codec(lambda value: float(value) if math.isfinite(value) else str(float(value)), _number)
VALUE = Codec(plain, _frozen)  # a cell, a class label or a setting
JSON = Codec(plain, lambda value: value)
COUNT = checked(WHOLE, lambda value: 0 <= value < 2**63, "a count")
# These are drawn to scale.
AMOUNT = checked(NUMBER, lambda value: abs(value) < 1e300, "a finite number")
SHARE = checked(NUMBER, lambda value: -1e-6 <= value <= 1 + 1e-6, "a share")
CELL = checked(VALUE, lambda value: not isinstance(value, tuple | dict), "a single value")
SPAN = checked(many(COUNT), lambda ends: len(ends) == 2 and ends[0] <= ends[1], "a span")
