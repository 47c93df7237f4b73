"""A decision as plain JSON, from which it can be shown again, or worked out again and compared."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from xai_desktop import __version__
from xai_desktop.engine.model import Model
from xai_desktop.engine.steps import finish
from xai_desktop.errors import XaiError
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.comparison import ComparisonGroup
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.decision import Decision, Option, Reason, Review, restored
from xai_desktop.lending.letter import Letter
from xai_desktop.lending.policy import Policy, parse_policy
from xai_desktop.wording import cell, listing, number, plain, quoted

Area = Literal["data", "policy", "result"]
_SEALED: dict[str, tuple[Area, str]] = {
    "policy": ("policy", "The policy's text"),
    "applicant": ("data", "The applicant's data"),
    "background": ("data", "The comparison group"),
    "review": ("result", "The officer's review"),
    "letter": ("result", "The letter"),
}
_SCORE_SLACK, _WEIGHT_SLACK = 1e-6, 1e-4  # libraries add up in single precision


@dataclass(frozen=True)
class RecordDifference:
    area: Area
    text: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Casework:
    """One application's decision, and what the officer has made of it."""

    policy: Policy
    comparison: ComparisonGroup
    applicant: Applicant
    decision: Decision
    review: Review = field(default_factory=Review)
    letter: Letter | None = None  # None where it was stopped


def decision_record(work: Casework) -> dict[str, Any]:
    record = {
        "version": __version__,
        "policy": work.policy.to_toml(),
        "seed": work.policy.seed,
        "applicant": plain(asdict(work.applicant)),
        "background": work.comparison.to_dict(),
        "result": work.decision.to_dict(),
        "review": asdict(work.review),
        "letter": plain(asdict(work.letter)) if work.letter else None,
    }
    return record | {"digests": {name: _digest(record[name]) for name in _SEALED}}


def read_record(record: Mapping[str, Any]) -> Casework:
    with _readable():
        return Casework(
            policy=parse_policy(record["policy"]),
            comparison=ComparisonGroup.from_dict(record["background"]),
            applicant=restored(Applicant, record["applicant"]),
            decision=Decision.from_dict(record["result"]),
            review=restored(Review, record["review"]),
            letter=restored(Letter, record["letter"]) if record["letter"] else None,
        )


def recompute(record: Mapping[str, Any], model: Model) -> list[RecordDifference]:
    """Decides again from the record alone. An empty list means that all agrees."""
    with _readable():
        found = [
            RecordDifference(area, f"{what} was changed after the decision was recorded.")
            for name, (area, what) in _SEALED.items()
            if _digest(record[name]) != record["digests"][name]
        ]
        work = read_record(record)
        found += _inconsistencies(work, record["seed"])
    try:
        decider = Decider(model, work.policy, work.comparison)
        now = finish(decider.application(work.applicant.inputs).decide())
    except XaiError as error:
        return [
            *found,
            RecordDifference("result", f"The decision cannot be worked out again. {error}"),
        ]
    with _readable():
        return found + [RecordDifference("result", text) for text in _changes(work.decision, now)]


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise XaiError(
            f"The saved decision is incomplete or damaged ({type(error).__name__}: {error}). "
            "Use another copy of the file."
        ) from error


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _inconsistencies(work: Casework, seed: int) -> Iterator[RecordDifference]:
    schema, inputs = work.comparison.schema, work.applicant.inputs
    schema, cells = schema.encode_row([inputs[name] for name in schema.names])
    values = schema.values(cells)
    for fact in work.decision.data:
        if values[fact.name] != fact.value:
            now, then = cell(values[fact.name]), cell(fact.value)
            yield RecordDifference("data", f"“{fact.name}” is {now}, but was {then} when decided.")
    settings = {"cutoff": work.decision.cutoff, "seed": seed}
    for name, used in settings.items():
        if (written := getattr(work.policy, name)) != used:
            yield RecordDifference(
                "policy", f"The {name} is {written}, but was {used} when decided."
            )


def _changes(then: Decision, now: Decision) -> Iterator[str]:
    if then.decision != now.decision:
        yield f"The application is now {now.decision}; the record says {then.decision}."
    if abs(then.score - now.score) > _SCORE_SLACK:
        yield f"The score is now {number(now.score, 7)}; the record says {number(then.score, 7)}."
    for was, fact in zip(then.data, now.data, strict=False):
        if was.value == fact.value and was != fact:
            words = f"“{fact.label}: {fact.shown}”; the record says “{was.label}: {was.shown}”"
            yield f"“{fact.name}” is now shown as {words}."
    yield from _reason_changes("reasons", then.reasons, now.reasons)
    yield from _reason_changes("points in favour", then.strengths, now.strengths)
    before, after = ([(each.changes, each.shown) for each in d.options] for d in (then, now))
    if before != after:
        yield f"The options are now {_told(now.options)}; the record says {_told(then.options)}."
        return
    for place, (old, new) in enumerate(zip(then.options, now.options, strict=True), 1):
        if abs(old.score - new.score) > _SCORE_SLACK:
            scores = f"{number(new.score, 7)}; the record says {number(old.score, 7)}"
            yield f"Option {place} now scores {scores}."


def _reason_changes(what: str, then: Sequence[Reason], now: Sequence[Reason]) -> Iterator[str]:
    before, after = (quoted((each.name for each in side), 99) or "none" for side in (then, now))
    if before != after:
        yield f"The {what} are now {after}; the record says {before}."
        return
    for old, new in zip(then, now, strict=True):
        if old.text != new.text:
            yield f"“{new.name}” is now worded “{new.text}”; the record says “{old.text}”."
        if old.value != new.value:
            yield f"“{new.name}” is now {cell(new.value)}; the record says {cell(old.value)}."
        was, is_now = old.weight or 0.0, new.weight or 0.0
        # A model in another process is a black box, so one side alone may be an estimate.
        if abs(was - is_now) > _WEIGHT_SLACK + 4 * abs(old.stderr - new.stderr):
            yield f"“{new.name}” now weighs {number(is_now)}; the record says {number(was)}."


def _told(options: Sequence[Option]) -> str:
    each = (listing(f"{k} = {cell(v)}" for k, v in option.changes.items()) for option in options)
    return quoted(each) or "none"
