"""A lender's policy, as it is stored. Every key here is kept for good."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, TypeVar, get_args

import tomli_w
from babel.localedata import exists as is_language

from xai_desktop.errors import XaiError
from xai_desktop.files.declared import (
    ColumnName,
    Figure,
    Flag,
    Key,
    Kind,
    Lines,
    Must,
    Names,
    Text,
    Value,
    Values,
    Whole,
    Words,
    from_table,
    one_of,
    to_table,
)
from xai_desktop.files.keys import read_text
from xai_desktop.files.toml import parse_toml
from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.formats import NEWEST, format_of
from xai_desktop.messages import Message, Phrase
from xai_desktop.paths import resource

T = TypeVar("T")
FORMAT = 1  # of a file that names none
NEW_POLICY = {"cutoff": 0.5, "background": "auto"}  # a key that is left out keeps its old default
PAPERS = ("A4", "Letter")
_WHAT = Phrase("policy")
_Size = Annotated[Figure, Must(lambda size: size >= 1e-12, Phrase("be above 0"))]
_Decimals = Annotated[Whole, Must(lambda count: count <= 12, Phrase("be at most 12"))]
_Rows = Annotated[
    Whole | Literal["all", "auto"],
    Kind("whole", Phrase("a whole number, {words:quoted,6,or}", words=("all", "auto"))),
    Must(
        lambda rows: isinstance(rows, str) or 1 <= rows <= 10_000,
        Phrase("be from 1 to 10,000, or “all”"),
    ),
]
_Risk = Annotated[
    Figure, Must(lambda risk: 0 < risk <= 1, Phrase("be above 0 and at most 1: write 40 % as 0.4"))
]
_Days = Annotated[Whole, Must(lambda days: days <= 3650, Phrase("be at most 3,650 days"))]
_Rate = Annotated[Figure, Must(lambda rate: rate >= 0, Phrase("be 0 or more"))]
_A_LANGUAGE = Phrase("name a language by its code, such as “es” or “de”")
_Language = Annotated[Text, Must(lambda code: not code or _is_language(code), _A_LANGUAGE)]
_ByLanguage = Annotated[
    Mapping[str, Words], Must(lambda tables: all(map(_is_language, tables)), _A_LANGUAGE)
]
_Several = Annotated[Names, Must(lambda names: len(names) > 1, Phrase("name two columns or more"))]


def _is_language(code: str) -> bool:
    name = code.replace("-", "_")
    return name.replace("_", "").isalnum() and is_language(name)


@dataclass(frozen=True, kw_only=True)
class Feature:
    label: Annotated[Text, Key(Phrase("Shown as"))] = ""
    reason: Annotated[
        Text, Key(Phrase("Reason"), Phrase("Used only where its direction fits the value"))
    ] = ""
    reason_when: Annotated[
        str, one_of("high", "low", "any"), Key(Phrase("That reason fits a value that is"))
    ] = ""
    reason_high: Annotated[Text, Key(Phrase("Reason if high"))] = ""
    reason_low: Annotated[Text, Key(Phrase("Reason if low"))] = ""
    reason_for: Annotated[
        Words, Key(Phrase("Reason for a code"), Phrase("rent = You rent your home"))
    ] = field(default_factory=dict)
    reason_missing: Annotated[Text, Key(Phrase("Reason if missing"))] = ""
    prefix: Annotated[Text, Key(Phrase("Before the number"), "$")] = ""
    unit: Annotated[Text, Key(Phrase("After the number"), Phrase("months"))] = ""
    percent: Annotated[Flag, Key(Phrase("Show 0.25 as 25 %"))] = False
    decimals: Annotated[
        _Decimals | None, Key(Phrase("Decimals"), Phrase("Of the value as it is stored"))
    ] = None
    names: Annotated[
        Words, Key(Phrase("Names of codes"), Phrase("DebtCon = Debt consolidation"))
    ] = field(default_factory=dict)
    protected: Annotated[
        str,
        one_of("lawful", "prohibited", "no"),
        Key(Phrase("Protected", context="by law against discrimination")),
    ] = ""
    change: Annotated[str, one_of("never", "up", "down", "any"), Key(Phrase("May change"))] = (
        "never"
    )
    min: Annotated[
        Figure | None,
        Key(Phrase("Lowest", context="limit of a value"), Phrase("The lowest in the data")),
    ] = None
    max: Annotated[
        Figure | None,
        Key(Phrase("Highest", context="limit of a value"), Phrase("The highest in the data")),
    ] = None
    step: Annotated[
        _Size | None,
        Key(Phrase("Step", context="size of a change"), Phrase("Options are multiples of this")),
    ] = None
    max_change: Annotated[_Size | None, Key(Phrase("Largest change"))] = None
    choices: Annotated[
        Values, Key(Phrase("Allowed values"), Phrase("One a line, lowest first"))
    ] = ()
    formula: Annotated[
        Text, Key(Phrase("Follows from"), Phrase("[Loan amount] / [Property value]"))
    ] = ""
    required: Annotated[Flag, Key(Phrase("Without it, the application is incomplete"))] = False
    valid_min: Annotated[Figure | None, Key(Phrase("Lowest valid value"))] = None
    valid_max: Annotated[Figure | None, Key(Phrase("Highest valid value"))] = None
    term: Annotated[Flag, Key(Phrase("A counteroffer may change it"))] = False

    @property
    def is_protected(self) -> bool:
        return self.protected in ("lawful", "prohibited")


@dataclass(frozen=True, kw_only=True)
class ReasonGroup:
    columns: Annotated[_Several, Key(Phrase("Columns"), Phrase("One a line"))]
    label: Annotated[Text, Key(Phrase("Shown as"))] = ""
    reason: Annotated[Text, Key(Phrase("Reason"))] = ""
    any_column: Annotated[Flag, Key(Phrase("That reason is true whichever column is at fault"))] = (
        False
    )


@dataclass(frozen=True, kw_only=True)
class Denial:
    """Declines whatever the score, if any of its tests is met."""

    column: Annotated[ColumnName, Key(Phrase("Column"))]
    reason: Annotated[Text, Must(str.strip, Phrase("say why")), Key(Phrase("Reason"))]
    above: Annotated[Figure | None, Key(Phrase("Decline above"))] = None
    below: Annotated[Figure | None, Key(Phrase("Decline below"))] = None
    among: Annotated[Values, Key(Phrase("Decline these values"), Phrase("One a line"))] = ()
    missing: Annotated[Flag, Key(Phrase("Decline if missing"))] = False


@dataclass(frozen=True, kw_only=True)
class Lender:
    name: Annotated[Text, Key(Phrase("Name"))] = ""
    address: Annotated[Lines, Key(Phrase("Address"))] = ""
    contact: Annotated[Text, Key(Phrase("Phone or email"))] = ""
    regulator: Annotated[Lines, Key(Phrase("Regulator and its address"))] = ""
    debt_advice: Annotated[Text, Key(Phrase("Where to get debt advice"))] = ""


@dataclass(frozen=True, kw_only=True)
class Bureau:
    name: Annotated[Text, Key(Phrase("Name"), Phrase("Only if a bureau's report is used"))] = ""
    address: Annotated[Lines, Key(Phrase("Address"))] = ""
    contact: Annotated[Text, Key(Phrase("Phone"))] = ""
    score_range: Annotated[Text, Key(Phrase("Range of its scores"), Phrase("300 to 850"))] = ""


@dataclass(frozen=True, kw_only=True)
class Stationery:
    template: Annotated[Text, Key(Phrase("Template"), Phrase("plain, us, eu, or a .toml file"))] = (
        "plain"
    )
    paper: Annotated[str, one_of(*PAPERS), Key(Phrase("Paper"))] = ""
    figures: Annotated[Flag, Key(Phrase("Give the score and each reason's share"))] = False
    language: Annotated[_Language, Key(Phrase("Language"), Phrase("en, es, de, fr or zh"))] = ""
    logo: Annotated[Text, Key(Phrase("Logo"), Phrase("A PNG or JPEG file"))] = ""
    # By language, then by the passage's key.
    wording: Annotated[_ByLanguage, Key(Phrase("Wording", context="of a letter"))] = field(
        default_factory=dict
    )
    # By language: the policy's own labels and reasons, each with its translation.
    phrases: Annotated[_ByLanguage, Key(Phrase("Translations"))] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Tier:
    """A price. An approved application gets the first tier whose risk it is below."""

    name: Annotated[Text, Must(str.strip, Phrase("not be empty")), Key(Phrase("Name"))]
    below: Annotated[_Risk, Key(Phrase("For a risk below"))]
    rate: Annotated[_Rate | None, Key(Phrase("Yearly interest rate, in %"))] = None


@dataclass(frozen=True, kw_only=True)
class Periods:
    """In days. 0 sets no deadline."""

    notice: Annotated[_Days, Key(Phrase("Days for a notice"))] = 30
    counteroffer: Annotated[_Days, Key(Phrase("Days until a counteroffer lapses"))] = 90
    information: Annotated[_Days, Key(Phrase("Days to supply what is missing"))] = 30


@dataclass(frozen=True, kw_only=True)
class LendersSystem:
    """Where the day's file holds what the lender's own system has decided."""

    score_column: Annotated[ColumnName, Key(Phrase("Column with its score"))] = ""
    scale: Annotated[
        str, one_of("probability", "percent", "points"), Key(Phrase("That score is in"))
    ] = "probability"
    base_points: Annotated[Figure | None, Key(Phrase("Base points"), "600")] = None
    base_odds: Annotated[_Size | None, Key(Phrase("Good per bad at the base points"), "50")] = None
    points_to_double: Annotated[
        Figure | None, Key(Phrase("Points that double those odds"), "20")
    ] = None
    decision_column: Annotated[ColumnName, Key(Phrase("Column with its decision"))] = ""
    decisions: Annotated[Words, Key(Phrase("Its codes"), Phrase("A = approved"))] = field(
        default_factory=dict
    )
    tolerance: Annotated[_Risk, Key(Phrase("Stop for review beyond this gap in risk"))] = 0.01


_Feature = Annotated[
    Feature,
    Must(
        lambda its: None in (its.min, its.max) or its.min <= its.max,
        Phrase("not be above “{key}”", key="max"),
        "min",
    ),
    Must(
        lambda its: not its.is_protected or its.change == "never",
        Phrase("be “never” for a protected column"),
        "change",
    ),
    Must(
        lambda its: not (its.is_protected and its.formula),
        Phrase("be left out for a protected column"),
        "formula",
    ),
    Must(
        lambda its: None in (its.valid_min, its.valid_max) or its.valid_min <= its.valid_max,
        Phrase("not be above “{key}”", key="valid_max"),
        "valid_min",
    ),
    Must(
        lambda its: not its.term or its.change != "never",
        Phrase("say which way a counteroffer may change it"),
        "change",
    ),
    Must(
        lambda its: its.reason or not its.reason_when,
        Phrase("come with a “{key}”", key="reason"),
        "reason_when",
    ),
]
_POINTS = ("base_points", "base_odds", "points_to_double")
_System = Annotated[
    LendersSystem,
    Must(
        lambda its: set(its.decisions.values()) <= set(get_args(Outcome)),
        Phrase("give each code one of {outcomes:quoted,6,or}", outcomes=get_args(Outcome)),
        "decisions",
    ),
    Must(
        lambda its: len({code.strip().casefold() for code in its.decisions}) == len(its.decisions),
        Phrase("not have codes that differ only in capitals"),
        "decisions",
    ),
    Must(
        lambda its: all((getattr(its, key) is None) != (its.scale == "points") for key in _POINTS),
        Phrase("have all of {keys:quoted} for a score in points, and else none", keys=_POINTS),
    ),
    Must(lambda its: its.points_to_double != 0, Phrase("not be 0"), "points_to_double"),
]
_Tiers = Annotated[
    tuple[Tier, ...],
    Must(
        lambda tiers: all(one.below < other.below for one, other in pairwise(tiers)),
        Phrase("run from the lowest risk to the highest"),
    ),
    Must(
        lambda tiers: len({tier.name for tier in tiers}) == len(tiers),
        Phrase("each have a name of their own"),
    ),
]
_Denial = Annotated[
    Denial,
    Must(
        lambda its: (its.above, its.below) != (None, None) or its.among or its.missing,
        Phrase("have {keys:quoted,6,or}", keys=("above", "below", "among", "missing")),
    ),
]


@dataclass(frozen=True, kw_only=True)
class Policy:
    format: Whole = field(default=FORMAT, compare=False)  # written as its keys require
    name: Annotated[Text, Key(Phrase("Name of the policy"))] = ""
    version: Annotated[Text, Key(Phrase("Version"))] = ""
    adverse_class: Annotated[Value, Key(Phrase("Outcome to avoid"))]
    cutoff: Annotated[
        _Risk, Key(Phrase("Decline from this risk"), Phrase("Between 0 and 1, such as 0.4"))
    ]
    refer_from: Annotated[
        _Risk | None, Key(Phrase("Refer from this risk"), Phrase("Below the cutoff"))
    ] = None
    comparison: Annotated[Text, Key(Phrase("File of the comparison group"))] = ""
    reference: Annotated[str, one_of("all", "near-cutoff"), Key(Phrase("Compare with"))] = "all"
    background: Annotated[_Rows, Key(Phrase("Most rows to compare with"))] = 1000
    seed: Annotated[Whole, Key(Phrase("Seed"))] = 0
    id_column: Annotated[ColumnName, Key(Phrase("Column with the ID"))] = ""
    name_column: Annotated[ColumnName, Key(Phrase("Column with the name"))] = ""
    address_column: Annotated[ColumnName, Key(Phrase("Column with the address"))] = ""
    co_name_column: Annotated[ColumnName, Key(Phrase("Column with the co-applicant's name"))] = ""
    co_address_column: Annotated[
        ColumnName, Key(Phrase("Column with the co-applicant's address"))
    ] = ""
    date_column: Annotated[ColumnName, Key(Phrase("Column with the application's date"))] = ""
    language_column: Annotated[ColumnName, Key(Phrase("Column with the letter's language"))] = ""
    system: Annotated[_System, Key(Phrase("Your own system"))] = field(
        default_factory=LendersSystem
    )
    periods: Annotated[Periods, Key(Phrase("Periods", context="deadlines"))] = field(
        default_factory=Periods
    )
    tiers: Annotated[_Tiers, Key(Phrase("Price tiers"))] = ()
    lender: Annotated[Lender, Key(Phrase("Lender"))] = field(default_factory=Lender)
    bureau: Annotated[Bureau, Key(Phrase("Credit bureau"))] = field(default_factory=Bureau)
    letter: Annotated[Stationery, Key(Phrase("Letter", context="document"))] = field(
        default_factory=Stationery
    )
    features: Annotated[Mapping[str, _Feature], Key(Phrase("Columns"))] = field(
        default_factory=dict
    )
    groups: Annotated[Mapping[str, ReasonGroup], Key(Phrase("Groups"))] = field(
        default_factory=dict
    )
    denials: Annotated[tuple[_Denial, ...], Key(Phrase("Automatic denials"))] = ()

    def to_toml(self) -> str:
        return toml_text(to_table(self))

    @property
    def files(self) -> tuple[str, str, str]:
        """Its comparison group's, template's and logo's, as far as it names them."""
        return self.comparison, self.letter.template, self.letter.logo

    def without_folders(self) -> "Policy":
        """For a copy that leaves this computer: its files go by their names alone."""
        comparison, template, logo = (PureWindowsPath(path).name for path in self.files)
        letter = replace(self.letter, template=template, logo=logo)
        return replace(self, comparison=comparison, letter=letter)


def toml_text(table: Mapping[str, Any]) -> str:
    """In the oldest format that has all of its keys, so that an older app opens it if it can."""
    keys = {key: value for key, value in table.items() if key != "format"}
    needed = format_of(keys)
    return tomli_w.dumps(
        {"format": needed, **keys} if needed > FORMAT else keys, multiline_strings=True
    )


def read_policy(path: str | os.PathLike[str]) -> Policy:
    return parse_policy(read_text(path), Path(path))


def example_policy(example: str | None) -> Path | None:
    path = resource("policies", f"{example}.toml")
    return path if path.is_file() else None


def parse_policy(text: str, file: Path | None = None) -> Policy:
    """The files that it names are looked for beside the policy's `file`."""
    policy = parse_as(Policy, text, _WHAT, NEWEST)
    _check_limits(policy)
    if file is None:
        return policy

    def beside(name: str) -> str:
        return name and str(file.absolute().parent / name)

    letter = replace(policy.letter, logo=beside(policy.letter.logo))
    if letter.template.lower().endswith(".toml"):
        letter = replace(letter, template=beside(letter.template))
    return replace(policy, letter=letter, comparison=beside(policy.comparison))


def _check_limits(policy: Policy) -> None:
    if policy.refer_from is not None and policy.refer_from >= policy.cutoff:
        raise XaiError(
            "In the policy, “{path}” must be below the cutoff, {cutoff:g}.",
            path="refer_from",
            cutoff=policy.cutoff,
        )
    if policy.tiers and policy.tiers[-1].below < (limit := policy.refer_from or policy.cutoff):
        raise XaiError(
            "In the policy, approvals with a risk from {last:g} to {limit:g} have no price. Add a "
            "tier, or raise “{path}”.",
            last=policy.tiers[-1].below,
            limit=limit,
            path=f"tiers.{len(policy.tiers)}.below",
        )


def parse_as(cls: type[T], text: str, what: Message, newest: int = FORMAT) -> T:
    table = parse_toml(text, what)
    written = table.get("format", FORMAT)
    if isinstance(written, int) and written > newest:
        raise XaiError(
            "The {what} is in format {written}, and this version reads up to format {format}. "
            "Update XAI Desktop.",
            what=what,
            written=written,
            format=newest,
        )
    return from_table(cls, table, what)
