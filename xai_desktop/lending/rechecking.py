"""Where a stored decision is not the model's. Its words and random draws need not be today's."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import chain, count, pairwise
from math import inf, sqrt
from typing import Any

from xai_desktop.engine.agreement import BEYOND_SHAPLEY_CHANCE, Measurement, Rerun, disagreements
from xai_desktop.engine.results import Part, ShapResult, rerun_error
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decider import Application, Decider
from xai_desktop.lending.decision import Decision, Reason
from xai_desktop.lending.named_group import NamedGroup
from xai_desktop.lending.outcomes import WORDS, Ruling, verdict_of
from xai_desktop.messages import Message
from xai_desktop.wording import plain

OTHER_SCORE = "score"  # the code of a fault
_SCORE_SLACK = 1e-6  # libraries add up in single precision
_SHARE_SLACK = 0.005  # letters give whole percents
# Not those of `reasons`, which may change: an old record must still verify.
_PRINCIPAL_REASONS = 4  # a record with fewer claims that nothing else counts against the applicant
_NEGLIGIBLE = 0.01  # of the largest weight


def decision_faults(work: Casework, decider: Decider) -> Iterator[Message]:
    """The weights are left out if the decider has only the name of its comparison group."""
    saved = work.decision
    application, ruling, missing = _judged(work, decider)
    yield from _outcome_faults(saved, ruling, missing)
    yield from _system_faults(saved, work.applicant, ruling)
    yield from _score_faults(saved, application)
    yield from _order_faults(saved, ruling)
    if application is None:
        return
    yield from _denial_faults(saved, application)
    yield from _value_faults(saved, application)
    is_weighed = ruling.by_score or any(each.weight is not None for each in saved.reasons)
    if (is_weighed or saved.strengths) and not isinstance(decider.comparison, NamedGroup):
        yield from _weight_faults(saved, application, ruling)
    yield from _option_faults(saved, application)


def _judged(work: Casework, decider: Decider) -> tuple[Application | None, Ruling, tuple[str, ...]]:
    saved, applicant = work.decision, work.applicant
    try:
        return decider.judge(applicant)
    except XaiError:
        # With nobody's values to fill them with, the gaps cannot be shown to be what it fails on.
        pairs = zip(decider.terms.features, saved.data, strict=True)
        is_incomplete = any(feature.required and fact.value is None for feature, fact in pairs)
        if not (
            isinstance(decider.comparison, NamedGroup) and saved.score is None and is_incomplete
        ):
            raise
    theirs: dict[str, Any] = {
        "system_score": applicant.system_score,
        "system_decision": applicant.system_decision,
    }
    ruling = verdict_of(work.policy, None, denied=bool(saved.reasons), incomplete=True, **theirs)
    return None, ruling, ()


def _outcome_faults(saved: Decision, ruling: Ruling, missing: tuple[str, ...]) -> Iterator[Message]:
    if saved.decision != ruling.outcome:
        yield Message(
            "outcome",
            "The application is now {now}; the record says {then}.",
            now=WORDS[ruling.outcome],
            then=WORDS[saved.decision],
        )
    if saved.tier != ruling.tier:
        yield Message(
            "tier",
            "The price tier is now “{now}”; the record says “{then}”.",
            now=ruling.tier,
            then=saved.tier,
        )
    # A gap that is not required may be asked for too, but never a value that was given.
    gaps = {fact.name for fact in saved.data if fact.value is None}
    if names := sorted(set(saved.missing) ^ set(missing) if missing else set(saved.missing) - gaps):
        yield Message(
            "missing",
            "The record and the application disagree on whether to ask for {names:quoted}.",
            names=names,
        )


def _system_faults(saved: Decision, applicant: Applicant, ruling: Ruling) -> Iterator[Message]:
    then, now = ((each.system_score, each.system_decision) for each in (saved, applicant))
    if then != now or bool(saved.disagreement) != bool(ruling.disagreement):
        yield Message("system", "The record misstates what the lender's own system has said.")


def _score_faults(saved: Decision, application: Application | None) -> Iterator[Message]:
    if application is None or saved.score is None:
        if (application, saved.score) != (None, None):
            yield Message(
                OTHER_SCORE, "The record and the model disagree on whether it has a score."
            )
    elif abs(saved.score - application.score) > _SCORE_SLACK:
        yield Message(
            OTHER_SCORE,
            "The score is now {now:number,7}; the record says {then:number,7}.",
            now=application.score,
            then=saved.score,
        )


def _order_faults(saved: Decision, ruling: Ruling) -> Iterator[Message]:
    against = [each.weight for each in saved.reasons if each.weight is not None]
    in_favour = [each.weight or 0.0 for each in saved.strengths]
    ordered = all(first >= second - 1e-8 for first, second in pairwise([*against, 0.0]))
    if not ordered or any(each >= 0 for each in in_favour) or (against and not ruling.by_score):
        yield Message("order", "The reasons do not follow from their weights and the score.")


def _denial_faults(saved: Decision, application: Application) -> Iterator[Message]:
    by_rule = {name for each in saved.reasons if each.weight is None for name in each.columns}
    if names := sorted(by_rule.symmetric_difference(application.denied_by)):
        yield Message(
            "denial",
            "The record and the policy's rules disagree on a denial for {names:quoted}.",
            names=names,
        )


def _value_faults(saved: Decision, application: Application) -> Iterator[Message]:
    facts = {fact.name: fact.value for fact in application.facts}
    for reason in (*saved.reasons, *saved.strengths):
        values = plain([facts[name] for name in reason.columns])
        if plain(reason.value) not in (values, *values[:1]):
            yield Message(
                "value",
                "“{name}” is now {now:cell}; the record says {then:cell}.",
                name=reason.name,
                now=values,
                then=reason.value,
            )


def _weight_faults(saved: Decision, application: Application, ruling: Ruling) -> Iterator[Message]:
    names, given = [fact.name for fact in application.facts], (*saved.reasons, *saved.strengths)

    def weights(result: ShapResult) -> dict[Hashable, Measurement]:
        return {
            tuple(names[at] for at in part.columns): Measurement(part.weight, _chance(part))
            for part in result.parts
        }

    # Trees may answer now, but only sampling shows how far a sample may stray.
    algorithm = "sampled" if any(map(_chance, given)) else "auto"
    results = (
        last(application.weights(seed, algorithm)) for seed in count(application.policy.seed)
    )
    runs = (
        Rerun(weights(result), any(map(_chance, result.parts)) or result.algorithm == "sampled")
        for result in results
    )
    first = next(runs)
    stated: dict[Hashable, Measurement] = {
        each.columns: Measurement(each.weight, _chance(each))
        for each in given
        if each.weight is not None
    }
    scale = max(abs(each.value) for each in first.figures.values())
    found = disagreements(stated, chain([first], runs), scale, BEYOND_SHAPLEY_CHANCE)
    for reason in given:
        if reason.weight is not None and (now := found.get(reason.columns)) is not None:
            yield Message(
                "weight",
                "“{name}” now weighs {now:number}; the record says {then:number}.",
                name=reason.name,
                now=now,
                then=reason.weight,
            )
    if not (first.sampled or algorithm == "sampled"):
        yield from _share_faults(given, first.figures)
    if ruling.by_score:
        yield from _omissions(saved, first.figures)


def _share_faults(
    given: tuple[Reason, ...], weights: Mapping[Hashable, Measurement]
) -> Iterator[Message]:
    """A letter may print them."""
    for reason in given:
        weight = weights.get(reason.columns, Measurement(0.0)).value
        side = sum(each.value for each in weights.values() if each.value * weight > 0)
        if reason.share is not None and side and abs(weight / side - reason.share) > _SHARE_SLACK:
            yield Message(
                "share",
                "“{name}” now has a share of {now:percent}; the record says {then:percent}.",
                name=reason.name,
                now=weight / side,
                then=reason.share,
            )


def _chance(weighed: Part | Reason) -> float:
    """The record holds the rows that were compared with, so their choice excuses no difference."""
    return rerun_error(weighed.stderr, weighed.background_stderr)


def _omissions(saved: Decision, weights: Mapping[Hashable, Measurement]) -> Iterator[Message]:
    """The reasons are the strongest of those that count against the applicant."""
    against = [each.weight for each in saved.reasons if each.weight is not None]
    strongest = max(each.value for each in weights.values())
    full = len(saved.reasons) >= _PRINCIPAL_REASONS
    least = min(against, default=inf) if full else _NEGLIGIBLE * strongest
    errors = [one.stderr for one in weights.values()] + [*map(_chance, saved.reasons)]
    slack = BEYOND_SHAPLEY_CHANCE * sqrt(2) * max(errors) + 1e-4 * abs(strongest) + 1e-7
    listed = {name for reason in saved.reasons for name in reason.columns}
    for names, weight in weights.items():
        assert isinstance(names, tuple)
        if not listed.issuperset(names) and weight.value > max(least, 0.0) + slack:
            yield Message(
                "omitted",
                "{names:quoted} weighs {weight:number}, and is missing from the reasons.",
                names=names,
                weight=weight.value,
            )


def _option_faults(saved: Decision, application: Application) -> Iterator[Message]:
    for place, option in enumerate(saved.options, 1):
        trial = application.try_out(
            option.changes, settled=[each.name for each in application.facts]
        )
        if abs(trial.option.score - option.score) > _SCORE_SLACK:
            yield Message(
                "option",
                "Option {place} now scores {now:number,7}; the record says {then:number,7}.",
                place=place,
                now=trial.option.score,
                then=option.score,
            )
        chosen = {name: new for name, new in option.changes.items() if name not in option.follows}
        linked = application.try_out(chosen, settled=chosen).option.changes
        followers = (linked.keys() | set(option.follows)) - chosen.keys()
        if not trial.approved:
            yield Message("option", "Option {place} does not lead to approval.", place=place)
        elif chosen.keys() - application.choices().keys() or any(
            linked.get(name) != option.changes.get(name) for name in followers
        ):
            yield Message("option", "The policy does not allow option {place}.", place=place)
