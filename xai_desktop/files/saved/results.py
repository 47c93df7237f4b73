"""Whole results as JSON, and back.

The tables of keys below are the file format. If a class changes, keep its keys and convert.
"""

from collections.abc import Mapping
from typing import Any, get_args

from xai_desktop.engine.results import (
    LimeResult,
    Notice,
    Part,
    Prediction,
    Result,
    ShapResult,
    Units,
)
from xai_desktop.engine.rules import (
    AnchorResult,
    Candidate,
    Clause,
    Condition,
    Counterexample,
    Round,
)
from xai_desktop.files.saved.codecs import (
    AMOUNT,
    COUNT,
    FLAG,
    JSON,
    NUMBER,
    SHARE,
    SPAN,
    TEXT,
    VALUE,
    WHOLE,
    Codec,
    checked,
    lacking,
    many,
    named,
    one_of,
    optional,
    record,
)

NOTICES = many(record(lambda code, text: Notice(code, text), code=TEXT, text=TEXT))
_UNITS = one_of(*get_args(Units))
PREDICTION = checked(
    lacking(
        record(
            Prediction,
            classes=optional(many(VALUE)),
            scores=many(AMOUNT),
            index=COUNT,
            units=_UNITS,
            class_words=named(TEXT),
        ),
        class_words={},
    ),
    lambda each: each.index < len(each.scores) == len(each.classes or [None]),
    "a score for each class",
)
_CONDITION = record(Condition, part=COUNT, above=optional(NUMBER), at_most=optional(NUMBER))
RULE = many(_CONDITION)
_PART = record(
    Part,
    index=COUNT,
    name=TEXT,
    value=JSON,
    label=TEXT,
    columns=many(COUNT),
    spans=many(SPAN),
    segment=optional(WHOLE),
    weight=AMOUNT,
    stderr=NUMBER,
    margin=NUMBER,
)
_PARTS = many(_PART)
_COMMON = {
    "target": VALUE,
    "seed": WHOLE,
    "model_rows": COUNT,
    "notices": NOTICES,
    "settings": named(VALUE),
    "predictor": TEXT,
    "progress": SHARE,
    "class_words": named(TEXT),
}
_WEIGHTS = {"units": _UNITS, "prediction": AMOUNT, "base": AMOUNT, "exact": FLAG, "parts": _PARTS}


def _anchor(parts: tuple[Part, ...]) -> Codec:
    def candidate(**keys: Any) -> Candidate:
        if not all(0 <= condition.part < len(parts) for condition in keys["rule"]):
            raise ValueError("a rule about a part that is not there")
        return Candidate(parts=parts, **keys)

    figures = dict.fromkeys(("precision", "lower", "upper", "coverage"), SHARE)
    tried = record(candidate, rule=RULE, **figures, draws=COUNT, state=TEXT, parent=optional(RULE))
    return record(
        AnchorResult,
        **_COMMON,
        clauses=many(record(Clause, part=_PART, condition=_CONDITION)),
        outcome=TEXT,
        certified=FLAG,
        precision=SHARE,
        precision_lower=SHARE,
        draws=COUNT,
        coverage=SHARE,
        coverage_measure=TEXT,
        threshold=SHARE,
        delta=SHARE,
        band=optional(checked(many(NUMBER), lambda ends: len(ends) == 2, "two ends")),
        tabular=FLAG,
        real_rows=optional(COUNT),
        real_precision=optional(SHARE),
        counterexamples=many(
            record(Counterexample, input=VALUE, changed=many(COUNT), prediction=VALUE)
        ),
        rounds=many(
            record(Round, number=COUNT, phase=TEXT, title=TEXT, candidates=many(tried), tried=COUNT)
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
        mode=one_of("interventional", "path"),
        background_rows=COUNT,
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
    codecs = {name: lacking(each, class_words={}) for name, each in _METHODS.items()}
    return {name: codec.read(stored[name]) for name, codec in codecs.items() if name in stored}
