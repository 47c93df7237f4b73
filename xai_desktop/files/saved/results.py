"""Whole results as JSON, and back.

The tables of keys below are the file format. If a class changes, keep its keys and convert.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from xai_desktop.engine.results import LimeResult, Notice, Part, Prediction, Result, ShapResult
from xai_desktop.engine.rules import (
    AnchorResult,
    Candidate,
    Clause,
    Condition,
    Counterexample,
    Round,
)
from xai_desktop.engine.wording import plain


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _only(kind: type) -> Codec:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(f"{type(value).__name__} in place of {kind.__name__}")
        return value

    return Codec(kind, read)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def many(item: Codec) -> Codec:
    return Codec(
        lambda values: [item.write(value) for value in values],
        lambda values: tuple(map(item.read, _only(list).read(values))),
    )


def named(item: Codec) -> Codec:
    return Codec(
        lambda values: {str(key): item.write(value) for key, value in values.items()},
        lambda values: {key: item.read(value) for key, value in values.items()},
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


TEXT, WHOLE, FLAG = _only(str), _only(int), _only(bool)
NUMBER = Codec(lambda value: float(value) if math.isfinite(value) else str(float(value)), float)
VALUE = Codec(plain, _frozen)  # a cell, a class label or a setting
JSON = Codec(plain, lambda value: value)

NOTICES = many(record(Notice, code=TEXT, text=TEXT))
PREDICTION = record(
    Prediction, classes=optional(many(VALUE)), scores=many(NUMBER), index=WHOLE, units=TEXT
)
_CONDITION = record(Condition, part=WHOLE, above=optional(NUMBER), at_most=optional(NUMBER))
RULE = many(_CONDITION)
_PART = record(
    Part,
    index=WHOLE,
    name=TEXT,
    value=JSON,
    label=TEXT,
    columns=many(WHOLE),
    spans=many(many(WHOLE)),
    segment=optional(WHOLE),
    weight=NUMBER,
    stderr=NUMBER,
    margin=NUMBER,
)
_PARTS = many(_PART)
_COMMON = {
    "target": VALUE,
    "seed": WHOLE,
    "model_rows": WHOLE,
    "notices": NOTICES,
    "settings": named(VALUE),
    "predictor": TEXT,
    "progress": NUMBER,
}
_WEIGHTS = {"units": TEXT, "prediction": NUMBER, "base": NUMBER, "exact": FLAG, "parts": _PARTS}


def _anchor(parts: tuple[Part, ...]) -> Codec:
    def candidate(**keys: Any) -> Candidate:
        if not all(0 <= condition.part < len(parts) for condition in keys["rule"]):
            raise ValueError("a rule about a part that is not there")
        return Candidate(parts=parts, **keys)

    figures = dict.fromkeys(("precision", "lower", "upper", "coverage"), NUMBER)
    tried = record(candidate, rule=RULE, **figures, draws=WHOLE, state=TEXT, parent=optional(RULE))
    return record(
        AnchorResult,
        **_COMMON,
        clauses=many(record(Clause, part=_PART, condition=_CONDITION)),
        outcome=TEXT,
        certified=FLAG,
        precision=NUMBER,
        precision_lower=NUMBER,
        draws=WHOLE,
        coverage=NUMBER,
        coverage_measure=TEXT,
        threshold=NUMBER,
        delta=NUMBER,
        band=optional(many(NUMBER)),
        tabular=FLAG,
        real_rows=optional(WHOLE),
        real_precision=optional(NUMBER),
        counterexamples=many(
            record(Counterexample, input=VALUE, changed=many(WHOLE), prediction=VALUE)
        ),
        rounds=many(
            record(Round, number=WHOLE, phase=TEXT, title=TEXT, candidates=many(tried), tried=WHOLE)
        ),
    )


def _write_anchor(result: AnchorResult) -> dict[str, Any]:
    """All candidates share the case's parts, which are stored once."""
    parts = next((each.parts for one in result.rounds for each in one.candidates), ())
    return _anchor(parts).write(result) | {"parts": _PARTS.write(parts)}


_METHODS = {
    "shap": record(
        ShapResult,
        **_COMMON,
        **_WEIGHTS,
        algorithm=TEXT,
        mode=TEXT,
        background_rows=WHOLE,
        sigmoid=FLAG,
    ),
    "lime": record(
        LimeResult, **_COMMON, **_WEIGHTS, r2=NUMBER, local_prediction=NUMBER, rules=many(TEXT)
    ),
    "anchor": Codec(_write_anchor, lambda keys: _anchor(_PARTS.read(keys["parts"])).read(keys)),
}


def write_results(results: Mapping[str, Result]) -> dict[str, Any]:
    return {name: _METHODS[name].write(result) for name, result in results.items()}


def read_results(stored: Mapping[str, Any]) -> dict[str, Result]:
    return {name: codec.read(stored[name]) for name, codec in _METHODS.items() if name in stored}
