"""Conditions and rules, and the result of searching for one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from xai_desktop.engine.constraints import Count, Share, Stored
from xai_desktop.engine.data.columns import ordered_type
from xai_desktop.engine.data.columns.dates import read_moment
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import Part, Result
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.wording import cell, exact_number, plain

Phase = Literal["start", "grow", "widen", "certify"]
# "sampling": drawn for in this step; "beam": among the best so far; "waiting": neither.
Standing = Literal["sampling", "beam", "waiting", "testing", "certified"]
_BOUNDS = ("above", "at_most")


class Condition(NamedTuple):
    """Keeps one part as it is in the instance or, given a bound, inside an interval."""

    part: Count
    above: float | None = None
    at_most: float | None = None

    @property
    def is_interval(self) -> bool:
        return self.above is not None or self.at_most is not None


Rule = tuple[Condition, ...]  # at most one condition a part, in the order of the parts


def with_condition(rule: Rule, condition: Condition) -> Rule:
    """The rule with `condition` added, in place of any other on the same part."""
    return tuple(sorted((*without_part(rule, condition.part), condition)))


def without_part(rule: Rule, part: int) -> Rule:
    return tuple(condition for condition in rule if condition.part != part)


@dataclass(frozen=True)
class Clause:
    """A condition together with the part that it is about, ready to be read."""

    part: Part
    condition: Condition
    # Whether every present value of the reference meets it, so that it only rules out gaps.
    only_known: Annotated[bool, Stored.OPTIONAL] = False

    @property
    def text(self) -> str:
        name, (_, above, at_most) = self.part.shown_name, self.condition
        cut_text = ordered_type(self.part.value).cut_text
        if self.only_known and at_most is not None:
            return tr("{column} is known (≤ {cut})", column=name, cut=cut_text(at_most))
        if above is not None and at_most is not None:
            return f"{cut_text(above)} < {name} ≤ {cut_text(at_most)}"
        if above is not None:
            return f"{name} > {cut_text(above)}"
        if at_most is not None:
            return f"{name} ≤ {cut_text(at_most)}"
        if self.part.spans:
            return tr("“{words}” is present", words=name)
        if not self.part.columns:
            return tr("{region} is visible", region=name)
        value = plain(self.part.value)
        if value is None:
            return tr("{column} is missing", column=name)
        return f"{name} = {exact_number(value) if isinstance(value, float) else cell(value)}"

    def to_dict(self) -> dict[str, Any]:
        keys = self.part.locator()
        if self.condition.is_interval:
            bound, cuts = ordered_type(self.part.value).bound, self.condition[1:]
            pairs = zip(_BOUNDS, cuts, strict=True)
            return keys | {key: None if cut is None else bound(cut) for key, cut in pairs}
        if not self.part.columns:
            return keys
        value = plain(self.part.value)
        return {**keys, "missing": True} if value is None else {**keys, "equals": value}


def all_of(conditions: Iterable[str]) -> str:
    return f" {tr('AND')} ".join(conditions)


def premise_text(clauses: Iterable[Clause]) -> str:
    return all_of(clause.text for clause in clauses) or tr("no condition")


def read_rule(entries: Any, parts: Sequence[Part]) -> Rule:
    """The rule that a list like a result's `rule` stands for."""
    if not isinstance(entries, list | tuple) or not all(isinstance(e, Mapping) for e in entries):
        raise XaiError("A rule is a list of conditions, each a dict like those in a result's rule.")
    return tuple(_read_condition(entry, parts) for entry in entries)


def _read_condition(entry: Mapping[str, Any], parts: Sequence[Part]) -> Condition:
    claimed = {key: plain(value) for key, value in entry.items() if key not in _BOUNDS}
    for part in parts:
        if claimed and all(
            Clause(part, Condition(part.index)).to_dict().get(key) == value
            for key, value in claimed.items()
        ):
            return Condition(part.index, *(_read_bound(entry, key, part) for key in _BOUNDS))
    raise _unmet(entry)


def _unmet(entry: Mapping[str, Any]) -> XaiError:
    return XaiError(
        "This case does not meet the condition {condition}. Check name and value.",
        condition=str(dict(entry)),
    )


def _read_bound(entry: Mapping[str, Any], key: str, part: Part) -> float | None:
    if entry.get(key) is None:
        return None
    kind = ordered_type(part.value)
    if isinstance(part.value, str) and read_moment(part.value) is None:  # a category
        raise _unmet(entry)
    if (cut := kind.cut(entry[key])) is None:
        raise XaiError(
            "The bounds in the condition {condition} must be {type}.",
            condition=str(dict(entry)),
            type=kind.holds,
        )
    return cut


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A rule under test. Its bounds steer the search; only a certificate is a guarantee."""

    rule: Rule
    parts: Annotated[tuple[Part, ...], Stored.NEVER]  # all parts of the instance
    precision: Share
    lower: Share
    upper: Share
    coverage: Share
    draws: Count
    state: Standing
    parent: Rule | None = None

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(Clause(self.parts[condition.part], condition) for condition in self.rule)

    @property
    def text(self) -> str:
        return premise_text(self.clauses)


@dataclass(frozen=True)
class Round:
    """A round of the search: the leading candidates, best first."""

    number: Count
    phase: Phase
    title: str  # "Searching rules of length 3"
    candidates: tuple[Candidate, ...]
    tried: Count  # how many rules the round compared; `candidates` holds the leaders only


@dataclass(frozen=True)
class Counterexample:
    """A perturbed input that meets the rule and still gets another prediction."""

    input: Any  # {column: value}, a string, or the regions' keep-mask as a tuple
    changed: tuple[Count, ...]  # the parts that differ from the instance
    prediction: UserValue  # the class label, or the value


@dataclass(frozen=True, kw_only=True)
class LooserRule:
    """A wider rule of lower precision, measured once on fresh draws. It has no certificate."""

    clauses: tuple[Clause, ...]
    precision: Share
    lower: Share  # with `upper`, a 95 % interval
    upper: Share
    draws: Count
    coverage: Share
    real_rows: Count  # those that were scored: all that meet it, or a random sample
    real_precision: Share

    @property
    def text(self) -> str:
        return premise_text(self.clauses)

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "rule": [clause.to_dict() for clause in self.clauses],
            "precision": {"value": self.precision, "low": self.lower, "high": self.upper},
            "draws": self.draws,
            "coverage": self.coverage,
            "real_rows_scored": self.real_rows,
            "real_precision": self.real_precision,
        }


@dataclass(frozen=True, kw_only=True)
class AnchorResult(Result):
    method = "anchor"
    clauses: tuple[Clause, ...]
    outcome: str  # the THEN side: "the prediction is default"
    certified: bool
    precision: Share
    precision_lower: Share
    draws: Count
    coverage: Share
    coverage_measure: str  # "reference rows", "reference documents", "probabilistic", ...
    coverage_among: Annotated[Count, Stored.OPTIONAL] = 0  # the texts or pictures counted
    threshold: Share
    delta: Share
    band: tuple[float, float] | None = None  # regression: what counts as the same prediction
    tabular: bool = False
    real_rows: Count | None = None  # tables, once the rule is final
    real_precision: Share | None = None
    counterexamples: tuple[Counterexample, ...] = ()
    rounds: tuple[Round, ...] = ()  # the last is still running unless `done`
    trade_off: Annotated[tuple[LooserRule, ...], Stored.OPTIONAL] = ()  # tables; the widest last

    @property
    def holds_on_real_rows(self) -> bool | None:
        """Whether the real rows that meet it reach the threshold too; None without any."""
        return None if self.real_precision is None else self.real_precision >= self.threshold - 1e-9

    @property
    def holds(self) -> bool:
        """Whether it was shown to reach its threshold. In doubt, that earns no certificate."""
        return self.certified or (self.doubtful and self.precision_lower >= self.threshold)

    @property
    def conditions(self) -> Rule:
        return tuple(clause.condition for clause in self.clauses)

    @property
    def rule(self) -> list[dict[str, Any]]:
        return [clause.to_dict() for clause in self.clauses]

    @property
    def text(self) -> str:
        if self.clauses:
            return tr(
                "IF {conditions} THEN {outcome}",
                conditions=premise_text(self.clauses),
                outcome=self.outcome,
            )
        if self.holds:
            return tr(
                "No condition is needed: {outcome} for almost any variation", outcome=self.outcome
            )
        return tr("With no condition, {outcome} only some of the time", outcome=self.outcome)

    def to_dict(self) -> dict[str, Any]:
        keys = {
            **super().to_dict(),
            "text": self.text,
            "rule": self.rule,
            "certified": self.certified,
            "precision": self.precision,
            "precision_lower": self.precision_lower,
            "draws": self.draws,
            "coverage": self.coverage,
            "coverage_measure": self.coverage_measure,
            "threshold": self.threshold,
            "delta": self.delta,
            "counterexamples": [
                {"input": plain(example.input), "prediction": plain(example.prediction)}
                for example in self.counterexamples
            ],
        }
        if self.band:
            keys["band"] = list(self.band)
        if self.tabular:
            keys |= {
                "real_rows": self.real_rows,
                "real_precision": self.real_precision,
                "holds_on_real_rows": self.holds_on_real_rows,
                "trade_off": [looser.to_dict() for looser in self.trade_off],
            }
        return keys
