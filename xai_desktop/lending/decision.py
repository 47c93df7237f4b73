"""A decision, with every word that is shown for it, so that it can be read without the model."""

from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from xai_desktop.catalogue import in_english
from xai_desktop.engine.constraints import Amount, Cell, Holds, Share, Stored
from xai_desktop.engine.direction import isolate
from xai_desktop.engine.results import Notice, doubt_in
from xai_desktop.files.saved.notices import write_message
from xai_desktop.files.saved.schema import place_of, read
from xai_desktop.messages import tr
from xai_desktop.wording import plain

T = TypeVar("T")
Outcome = Literal["approved", "referred", "declined", "counteroffer", "incomplete"]
Neutral = Literal["", "high", "low", "missing", "other"]
PROHIBITED, MAYBE_PROTECTED = "prohibited-reason", "maybe-protected"
DISAGREES, INCOMPLETE = "system-disagrees", "incomplete"


@dataclass(frozen=True, kw_only=True)
class Fact:
    """One of the applicant's values."""

    name: str
    value: Cell
    label: str
    shown: str


@dataclass(frozen=True, kw_only=True)
class Reason:
    name: str  # of the column or group
    value: Any
    weight: Amount | None  # toward the adverse class; None for an automatic denial
    stderr: Annotated[float, Stored.OPTIONAL] = 0.0
    background_stderr: Annotated[float, Stored.OPTIONAL] = 0.0  # as in `Part`
    text: str
    columns: tuple[str, ...]
    # Which neutral sentence `text` is, where the policy has no wording that fits.
    neutral: Annotated[Neutral, Stored.OPTIONAL] = ""
    share: Annotated[Share | None, Stored.OPTIONAL] = None  # of all the weight on its side


@dataclass(frozen=True, kw_only=True)
class Option:
    changes: Mapping[str, Cell]
    score: Share
    shown: Mapping[str, str]  # the new values, in words
    follows: Annotated[tuple[str, ...], Stored.OPTIONAL] = ()  # changed only since they are linked
    # What was chosen, before linked columns followed.
    chosen: Annotated[Mapping[str, Any], Stored.NEVER] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, kw_only=True)
class Decision:
    decision: Outcome  # never "counteroffer", which only an officer makes
    score: Share | None  # None where the model cannot score an application with gaps
    cutoff: Share
    reasons: tuple[Reason, ...]
    options: tuple[Option, ...]
    strengths: tuple[Reason, ...]
    data: tuple[Fact, ...]
    units: str
    exact: bool
    notices: tuple[Notice, ...]
    tier: Annotated[str, Stored.OPTIONAL] = ""  # its name, if approved
    missing: Annotated[tuple[str, ...], Stored.OPTIONAL] = ()  # the columns to ask for
    could_approve: Annotated[bool | None, Stored.OPTIONAL] = None  # once those are supplied
    # What the lender's own system gave.
    system_score: Annotated[Share | None, Stored.OPTIONAL] = None
    system_decision: Annotated[str, Stored.OPTIONAL] = ""  # an `Outcome`

    @property
    def disagreement(self) -> Notice | None:
        """Why it waits for a review, if the lender's own system says otherwise."""
        return next((notice for notice in self.notices if notice.code == DISAGREES), None)

    @property
    def stop(self) -> Notice | None:
        """Why no letter may decline this application, if that is so."""
        return next((notice for notice in self.notices if notice.code == PROHIBITED), None)

    @property
    def caution(self) -> Notice | None:
        """What to ask compliance before a letter declines this application, if anything."""
        return next((notice for notice in self.notices if notice.code == MAYBE_PROTECTED), None)

    @property
    def doubt(self) -> Notice | None:
        """Why no letter can be signed, if the model may be fed wrongly."""
        return doubt_in(self.notices)

    @property
    def is_by_stand_in(self) -> bool:
        return any(notice.code == "stand-in" for notice in self.notices)

    def fact(self, name: str) -> Fact:
        return next(fact for fact in self.data if fact.name == name)

    def values_of(self, reason: Reason, between: str = " · ") -> str:
        facts = map(self.fact, reason.columns)
        return between.join(
            tr("{label}: {value}", label=isolate(fact.label), value=isolate(fact.shown))
            for fact in facts
        )

    @in_english()
    def to_dict(self) -> dict[str, Any]:
        keys = plain(asdict(self) | {"notices": [each.to_dict() for each in self.notices]})
        for option in keys["options"]:
            del option["chosen"]
        return keys

    @in_english()
    def to_record(self) -> dict[str, Any]:
        """As `to_dict`, with all of each notice, so that `from_dict` gives an equal decision."""
        return self.to_dict() | {"notices": [write_message(each) for each in self.notices]}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Decision":
        found = restored(cls, stored)
        used = [name for each in found.reasons + found.strengths for name in each.columns]
        used += [name for each in found.options for name in (*each.changes, *each.shown)]
        if unknown := set(used) - {fact.name for fact in found.data}:
            raise KeyError(min(unknown))
        return found


@dataclass(frozen=True, kw_only=True)
class Review:
    """What the officer adds."""

    reviewer: str = ""
    reason: str = ""  # of their own, for the letter
    override: Outcome | Literal[""] = ""
    offer: Annotated[int | None, Stored.OPTIONAL] = None  # the option that a counteroffer makes
    note: str = ""  # why it was overridden, for the record only
    bureau_score: str = ""
    bureau_date: str = ""
    bureau_factors: str = ""  # one a line
    co_bureau_score: Annotated[str, Stored.OPTIONAL] = ""  # the co-applicant's
    co_bureau_factors: Annotated[str, Stored.OPTIONAL] = ""
    # When, in ISO 8601; empty until then.
    signed: Annotated[str, Holds(lambda when: not when or datetime.fromisoformat(when))] = ""

    def outcome(self, decision: Decision) -> Outcome:
        return self.override or decision.decision


def timestamp() -> str:
    """For `Review.signed`."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


def restored(cls: type[T], stored: Mapping[str, Any]) -> T:
    """A dataclass from JSON, which may lack the keys that have defaults."""
    known = fields(cls)  # type: ignore[arg-type]
    defaults = {each.name: each.default for each in known if each.default is not MISSING}
    try:
        return read(cls, {**defaults, **stored})
    except ValueError as error:
        raise ValueError(place_of(error)) from error
