"""The shape of a decision's record. `lending.record` writes it, and gives it its meaning."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, TypedDict

from xai_desktop.engine.constraints import Amount, Cell, Count, Holds, Share
from xai_desktop.engine.results import Notice
from xai_desktop.files.saved.schema import read


class _Applicant(TypedDict, total=False):
    inputs: dict[str, Cell]
    reference: str
    name: str
    address: str
    row: Count | None
    corrects: Count | None


class _Extent(TypedDict, total=False):
    name: Cell
    low: Amount | None
    high: Amount | None
    gaps: bool
    withheld: bool


class _Background(TypedDict, total=False):
    columns: list[_Extent]
    rows: Annotated[list[list[Cell]], Holds(len)]


class _Reason(TypedDict, total=False):
    name: str
    weight: Amount | None
    stderr: float
    text: str
    columns: list[str]


class _Option(TypedDict, total=False):
    changes: dict[str, Cell]
    score: Share
    shown: dict[str, str]
    follows: list[str]


class _Fact(TypedDict, total=False):
    name: str
    value: Cell
    label: str
    shown: str


class _Decision(TypedDict, total=False):
    decision: Literal["approved", "declined"]
    score: Share
    cutoff: Share
    reasons: list[_Reason]
    strengths: list[_Reason]
    options: list[_Option]
    data: list[_Fact]
    units: str
    exact: bool
    notices: list[Notice]


class _Review(TypedDict, total=False):
    reviewer: str
    reason: str
    note: str
    bureau_score: str
    bureau_date: str
    bureau_factors: str
    override: Literal["", "approved", "declined"]
    signed: Annotated[str, Holds(lambda when: not when or datetime.fromisoformat(when))]


class _Letter(TypedDict, total=False):
    title: str
    html: str
    text: str
    mark: str
    direction: Literal["ltr", "rtl"]
    paper: Literal["A4", "Letter"]
    lacking: list[str]


class _DecisionRecord(TypedDict, total=False):
    version: str
    policy: str
    seed: Count
    applicant: _Applicant
    background: _Background
    result: _Decision
    review: _Review
    letter: _Letter | None
    digests: dict[str, str]


def read_decision(stored: Any) -> Mapping[str, Any]:
    """Just as it is stored, which its digests are taken from."""
    result = read(_DecisionRecord, stored)["result"]
    used = [name for each in result["reasons"] + result["strengths"] for name in each["columns"]]
    used += [name for each in result["options"] for name in (*each["changes"], *each["shown"])]
    if unknown := set(used) - {fact["name"] for fact in result["data"]}:
        raise KeyError(min(unknown))
    return stored
