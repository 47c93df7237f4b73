"""A lender's policy, as it is stored. Every key here is kept for good."""

# ruff: noqa: RUF009  (`key` returns a dataclass field)

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from xai_desktop.errors import XaiError
from xai_desktop.files.keys import from_table, key, parse, read_text, to_table
from xai_desktop.paths import resource

FORMAT = 1
PAPERS = ("A4", "Letter")
MOST_BACKGROUND = 10_000


@dataclass(frozen=True, kw_only=True)
class Feature:
    label: str = key("text", "Shown as", "")
    reason: str = key("text", "Reason", "", hint="Used only where its direction fits the value")
    reason_high: str = key("text", "Reason if high", "")
    reason_low: str = key("text", "Reason if low", "")
    reason_missing: str = key("text", "Reason if missing", "")
    prefix: str = key("text", "Before the number", "", hint="$")
    unit: str = key("text", "After the number", "", hint="months")
    percent: bool = key("flag", "Show 0.25 as 25 %", False)
    decimals: int | None = key("whole", "Decimals", None, hint="Of the value as it is stored")
    names: Mapping[str, str] = key("words", "Names of codes", hint="DebtCon = Debt consolidation")
    protected: str = key("text", "Protected", "", choices=("lawful", "prohibited", "no"))
    change: str = key("text", "May change", "never", choices=("never", "up", "down", "any"))
    min: float | None = key("number", "Lowest", None, hint="The lowest in the data")
    max: float | None = key("number", "Highest", None, hint="The highest in the data")
    step: float | None = key("number", "Step", None, hint="Options are multiples of this")
    max_change: float | None = key("number", "Largest change", None)
    choices: tuple[Any, ...] = key("values", "Allowed values", (), hint="One a line, lowest first")
    formula: str = key("text", "Follows from", "", hint="[Loan amount] / [Property value]")


@dataclass(frozen=True, kw_only=True)
class ReasonGroup:
    columns: tuple[str, ...] = key("columns", "Columns", hint="One a line")
    label: str = key("text", "Shown as", "")
    reason: str = key("text", "Reason", "")


@dataclass(frozen=True, kw_only=True)
class Denial:
    """Declines whatever the score, if any of its tests is met."""

    column: str = key("column", "Column")
    reason: str = key("text", "Reason")
    above: float | None = key("number", "Decline above", None)
    below: float | None = key("number", "Decline below", None)
    among: tuple[Any, ...] = key("values", "Decline these values", (), hint="One a line")
    missing: bool = key("flag", "Decline if missing", False)


@dataclass(frozen=True, kw_only=True)
class Lender:
    name: str = key("text", "Name", "")
    address: str = key("lines", "Address", "")
    contact: str = key("text", "Phone or email", "")
    regulator: str = key("lines", "Regulator and its address", "")
    debt_advice: str = key("text", "Where to get debt advice", "")


@dataclass(frozen=True, kw_only=True)
class Bureau:
    name: str = key("text", "Name", "", hint="Only if a bureau's report is used")
    address: str = key("lines", "Address", "")
    contact: str = key("text", "Phone", "")
    score_range: str = key("text", "Range of its scores", "", hint="300 to 850")


@dataclass(frozen=True, kw_only=True)
class Stationery:
    template: str = key("text", "Template", "plain", hint="plain, us, eu, or a .toml file")
    paper: str = key("text", "Paper", "", choices=PAPERS)


@dataclass(frozen=True, kw_only=True)
class Policy:
    format: int = key("whole", "", FORMAT)
    adverse_class: Any = key("value", "Outcome to avoid")
    cutoff: float = key("number", "Decline from this risk", hint="Between 0 and 1, such as 0.4")
    reference: str = key("text", "Compare with", "all", choices=("all", "near-cutoff"))
    background: int = key("whole", "Most rows to compare with", 1000)
    seed: int = key("whole", "Seed", 0)
    id_column: str = key("column", "Column with the ID", "")
    name_column: str = key("column", "Column with the name", "")
    address_column: str = key("column", "Column with the address", "")
    lender: Lender = key("table", "Lender", of=Lender)
    bureau: Bureau = key("table", "Credit bureau", of=Bureau)
    letter: Stationery = key("table", "Letter", of=Stationery)
    features: Mapping[str, Feature] = key("named", "Columns", of=Feature)
    groups: Mapping[str, ReasonGroup] = key("named", "Groups", of=ReasonGroup)
    denials: tuple[Denial, ...] = key("list", "Automatic denials", (), of=Denial)

    def to_toml(self) -> str:
        return toml_text(to_table(self))


def toml_text(table: Mapping[str, Any]) -> str:
    return tomli_w.dumps(table, multiline_strings=True)


def read_policy(path: str | os.PathLike[str]) -> Policy:
    return parse_policy(read_text(path), Path(path))


def example_policy(example: str | None) -> Path | None:
    path = resource("policies", f"{example}.toml")
    return path if path.is_file() else None


def parse_policy(text: str, file: Path | None = None) -> Policy:
    """A template's file is looked for beside the policy's `file`."""
    table = parse(text, "policy")
    check_format(table, "policy")
    policy = from_table(Policy, table, "policy")
    _require(0 < policy.cutoff <= 1, "cutoff", "be above 0 and at most 1: write 40 % as 0.4")
    _require(1 <= policy.background <= MOST_BACKGROUND, "background", "be from 1 to 10,000")
    for name, feature in policy.features.items():
        _check_feature(feature, f"features.{name}")
    for name, group in policy.groups.items():
        _require(len(group.columns) > 1, f"groups.{name}.columns", "name two columns or more")
    for at, rule in enumerate(policy.denials, 1):
        tested = rule.above is not None or rule.below is not None or rule.among or rule.missing
        _require(tested, f"denials.{at}", "have “above”, “below”, “among” or “missing”")
        _require(rule.reason.strip(), f"denials.{at}.reason", "say why")
    if file is None or not policy.letter.template.lower().endswith(".toml"):
        return policy
    template = file.absolute().parent / policy.letter.template
    return replace(policy, letter=replace(policy.letter, template=str(template)))


def check_format(table: Mapping[str, Any], what: str) -> None:
    written = table.get("format", FORMAT)
    if isinstance(written, int) and written > FORMAT:
        raise XaiError(
            f"The {what} is in format {written}, and this version reads up to format {FORMAT}. "
            "Update XAI Desktop."
        )


def _check_feature(feature: Feature, path: str) -> None:
    for name in ("step", "max_change"):
        size = getattr(feature, name)
        _require(size is None or size >= 1e-12, f"{path}.{name}", "be above 0")
    ordered = feature.min is None or feature.max is None or feature.min <= feature.max
    _require(ordered, f"{path}.min", "not be above “max”")
    _require((feature.decimals or 0) <= 12, f"{path}.decimals", "be at most 12")
    if feature.protected in ("lawful", "prohibited"):
        _require(feature.change == "never", f"{path}.change", "be “never” for a protected column")
        _require(not feature.formula, f"{path}.formula", "be left out for a protected column")


def _require(met: object, path: str, demand: str) -> None:
    if not met:
        raise XaiError(f"In the policy, “{path}” must {demand}.")
