"""The shape of a decision's record. `lending.record` writes it, and gives it its meaning."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from xai_desktop.files.saved.codecs import (
    AMOUNT,
    CELL,
    COUNT,
    FLAG,
    NUMBER,
    SHARE,
    TEXT,
    VALUE,
    checked,
    many,
    named,
    one_of,
    optional,
    some,
)

_OUTCOMES = ("approved", "declined")
_REASONS = many(
    some(
        name=TEXT,
        value=VALUE,
        weight=optional(AMOUNT),
        stderr=NUMBER,
        text=TEXT,
        columns=many(TEXT),
    )
)
_RECORD = some(
    version=TEXT,
    policy=TEXT,
    seed=COUNT,
    applicant=some(
        inputs=named(CELL),
        **dict.fromkeys(("reference", "name", "address"), TEXT),
        **dict.fromkeys(("row", "corrects"), optional(COUNT)),
    ),
    background=some(
        columns=many(
            some(name=CELL, low=optional(AMOUNT), high=optional(AMOUNT), gaps=FLAG, withheld=FLAG)
        ),
        rows=checked(many(many(CELL)), len, "rows"),
    ),
    result=some(
        decision=one_of(*_OUTCOMES),
        score=SHARE,
        cutoff=SHARE,
        reasons=_REASONS,
        strengths=_REASONS,
        options=many(some(changes=named(CELL), score=SHARE, shown=named(TEXT), follows=many(TEXT))),
        data=many(some(name=TEXT, value=CELL, label=TEXT, shown=TEXT)),
        units=TEXT,
        exact=FLAG,
        notices=many(some(code=TEXT, text=TEXT)),
    ),
    review=some(
        **dict.fromkeys(("reviewer", "reason", "note"), TEXT),
        **dict.fromkeys(("bureau_score", "bureau_date", "bureau_factors"), TEXT),
        override=one_of("", *_OUTCOMES),
        signed=checked(TEXT, lambda when: not when or datetime.fromisoformat(when), "a time"),
    ),
    letter=optional(
        some(
            **dict.fromkeys(("title", "html", "text", "mark"), TEXT),
            direction=one_of("ltr", "rtl"),
            paper=one_of("A4", "Letter"),
            lacking=many(TEXT),
        )
    ),
    digests=named(TEXT),
)


def read_decision(stored: Any) -> Mapping[str, Any]:
    record = _RECORD.read(stored)
    result = record["result"]
    used = [name for each in result["reasons"] + result["strengths"] for name in each["columns"]]
    used += [name for each in result["options"] for name in (*each["changes"], *each["shown"])]
    if unknown := set(used) - {fact["name"] for fact in result["data"]}:
        raise ValueError(f"the applicant has no “{min(unknown)}”")
    return record
