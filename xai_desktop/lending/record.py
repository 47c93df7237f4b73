"""A decision as plain JSON, from which it can be shown again, or checked against the model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from xai_desktop import __version__
from xai_desktop.engine.agreement import Area, Difference
from xai_desktop.engine.model import Model
from xai_desktop.errors import XaiError
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.casework import Casework, Stamp
from xai_desktop.lending.comparison import ComparisonGroup
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.decision import Decision, Review, restored
from xai_desktop.lending.digests import json_digest
from xai_desktop.lending.letter import Letter
from xai_desktop.lending.named_group import NamedGroup, name_group, named_group, own_rows
from xai_desktop.lending.policy import Policy, parse_policy
from xai_desktop.lending.rechecking import decision_faults
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import plain

ALTERED = "altered"  # the code of a difference
_SEALED: dict[str, tuple[Area, Message]] = {
    "policy": ("policy", Phrase("The policy's text")),
    "applicant": ("data", Phrase("The applicant's data")),
    "background": ("data", Phrase("The comparison group")),
    "comparison": ("data", Phrase("The comparison group")),
    "package": ("model", Phrase("The package's name")),
    "result": ("result", Phrase("The decision's content")),
    "review": ("result", Phrase("The officer's review")),
    "letter": ("result", Phrase("The letter")),
}


def decision_record(work: Casework) -> dict[str, Any]:
    """With the comparison group's rows, if they are known. `for_customer` takes them out."""
    record = {
        "version": __version__,
        "policy": work.policy.without_folders().to_toml(),
        "seed": work.policy.seed,
        **casework_to_dict(work),
    }
    if work.package is None:
        del record["package"]
    if work.package or isinstance(work.comparison, NamedGroup):
        record["comparison"] = name_group(work.comparison)
    else:
        record["background"] = work.comparison.to_dict()
    return record | {
        "digests": {name: json_digest(record[name]) for name in _SEALED if name in record}
    }


def for_customer(record: Mapping[str, Any], group: ComparisonGroup) -> dict[str, Any]:
    """It only names its comparison `group`. The other parts keep their digests."""
    named = name_group(group)
    digests = _without(record["digests"], "background") | {"comparison": json_digest(named)}
    return _without(record, "background") | {"comparison": named, "digests": digests}


def casework_to_dict(work: Casework) -> dict[str, Any]:
    """All but the policy and the comparison group, which many applications share."""
    return {
        "applicant": plain(asdict(work.applicant)),
        "result": work.decision.to_record(),
        "review": asdict(work.review),
        "letter": work.letter.to_dict() if work.letter else None,
        "package": asdict(work.package) if work.package else None,
    }


def casework_from_dict(
    stored: Mapping[str, Any], policy: Policy, comparison: ComparisonGroup
) -> Casework:
    with _readable():
        return Casework(
            policy=policy,
            comparison=comparison,
            applicant=restored(Applicant, stored["applicant"]),
            decision=Decision.from_dict(stored["result"]),
            review=restored(Review, stored["review"]),
            letter=restored(Letter, stored["letter"]) if stored["letter"] else None,
            package=restored(Stamp, stored["package"]) if stored.get("package") else None,
        )


def read_record(record: Mapping[str, Any]) -> Casework:
    with _readable():
        policy = parse_policy(record["policy"])
        if "comparison" in record:
            changes = [option["changes"] for option in record["result"]["options"]]
            rows = own_rows(record["applicant"]["inputs"], changes)
            group: ComparisonGroup = named_group(record["comparison"], policy, rows)
        else:
            group = ComparisonGroup.from_dict(record["background"])
        return casework_from_dict(record, policy, group)


def recompute(
    record: Mapping[str, Any], model: Model, group: ComparisonGroup | None = None
) -> list[Difference]:
    """Checks a record against its digests and the model. An empty list means that all agrees.

    `group` is the one that the record names, without which the weights are not checked.
    """
    with _readable():
        # The first records have no digest of their result.
        digests = {"result": json_digest(record["result"]), **record["digests"]}
        found = [
            Difference(
                area,
                Message(ALTERED, "{part} was changed after the decision was recorded.", part=part),
            )
            for name, (area, part) in _SEALED.items()
            if (name in record or name in digests) and json_digest(record[name]) != digests[name]
        ]
        work = read_record(record)
        work = replace(work, comparison=group or work.comparison)
        found += _contradiction("seed", work.policy.seed, record["seed"])
        try:
            return found + recheck(work, Decider(model, work.policy, work.comparison))
        except XaiError as error:
            return [*found, _failure(error)]


def recheck(work: Casework, decider: Decider) -> list[Difference]:
    """Checks a decision against the model. An empty list means that all agrees."""
    found = _contradiction("cutoff", work.policy.cutoff, work.decision.cutoff)
    try:
        found += _changed_values(work)
        return found + [Difference("result", each) for each in decision_faults(work, decider)]
    except XaiError as error:
        return [*found, _failure(error)]


def _failure(error: XaiError) -> Difference:
    return Difference(
        "result", Message("fails", "The decision cannot be worked out again. {error}", error=error)
    )


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise XaiError(
            "The saved decision is incomplete or damaged ({kind}: {error}). Use another copy of "
            "the file.",
            kind=type(error).__name__,
            error=error,
        ) from error


def _without(table: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key != name}


def _changed_values(work: Casework) -> Iterator[Difference]:
    schema, inputs = work.comparison.schema, work.applicant.inputs
    schema, cells = schema.encode_row([inputs[name] for name in schema.names])
    values = schema.values(cells)
    for fact in work.decision.data:
        if (now := values[fact.name]) != fact.value:
            change = Message(
                "value",
                "“{name}” is {now:cell}, but was {then:cell} when decided.",
                name=fact.name,
                now=now,
                then=fact.value,
            )
            yield Difference("data", change)


def _contradiction(name: str, now: float, then: float) -> list[Difference]:
    if now == then:
        return []
    said = Message(
        name,
        "The seed is {now}, but was {then} when decided."
        if name == "seed"
        else "The cutoff is {now}, but was {then} when decided.",
        now=now,
        then=then,
    )
    return [Difference("policy", said)]
