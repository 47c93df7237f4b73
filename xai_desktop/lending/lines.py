"""A decision as lines of plain text."""

from collections.abc import Iterator
from datetime import date

from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decision import Decision, Option
from xai_desktop.lending.outcomes import WORDS
from xai_desktop.lending.screen_words import for_screen
from xai_desktop.messages import tr
from xai_desktop.wording import listing, series


def decision_lines(work: Casework, due: date | None) -> Iterator[str]:
    decision, policy = for_screen(work.decision, work.policy), work.policy
    figures = [tr("not scored") if decision.score is None else _risk(decision.score)]
    if policy.refer_from:
        figures.append(tr("referred from {risk:percent}", risk=policy.refer_from))
    figures.append(tr("cutoff {risk:percent}", risk=decision.cutoff))
    yield tr(
        "Application {reference}: {outcome} ({figures})",
        reference=work.applicant.reference,
        outcome=WORDS[decision.decision],
        figures=series(figures),
    )
    if work.outcome != decision.decision:
        yield tr("The reviewer's outcome: {outcome}", outcome=WORDS[work.outcome])
    if decision.tier:
        yield tr("Price tier: {tier}", tier=decision.tier)
    if decision.disagreement and not work.review.override:
        yield tr("It waits for a review: your system and this model disagree.")
    if decision.missing:
        labels = [decision.fact(name).label for name in decision.missing]
        yield tr("Missing: {labels}", labels=listing(labels, len(labels)))
    if decision.missing and decision.could_approve is not None:
        yield tr(
            "Supplying it could lead to approval."
            if decision.could_approve
            else "Supplying it was not found to lead to approval."
        )
    if due:
        yield tr("Notice is due by {due:day}.", due=due)
    if decision.reasons:
        yield from ("", tr("Main reasons"))
    for place, reason in enumerate(decision.reasons, 1):
        yield f"  {place}. {reason.text} ({decision.values_of(reason)})"
    if decision.strengths:
        yield from ("", tr("In favour"))
    yield from (f"  - {decision.values_of(each)}" for each in decision.strengths)
    if decision.options:
        yield from ("", tr("What could change the outcome"))
    for option in decision.options:
        yield f"  - {changes_in_words(decision, option)} ({_risk(option.score)})"


def changes_in_words(decision: Decision, option: Option) -> str:
    moves = ((decision.fact(name), new) for name, new in option.shown.items())
    return "; ".join(
        tr("{label}: {old} → {new}", label=fact.label, old=fact.shown, new=new)
        for fact, new in moves
    )


def _risk(score: float) -> str:
    return tr("risk {risk:percent}", risk=score)
