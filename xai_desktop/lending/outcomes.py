"""The five outcomes, and the rule that chooses among them."""

from dataclasses import dataclass
from typing import Literal

from xai_desktop.engine.results import Notice
from xai_desktop.lending.decision import INCOMPLETE, Decision, Outcome, Review
from xai_desktop.lending.policy import Policy, Tier
from xai_desktop.lending.system import disagreement
from xai_desktop.messages import Phrase

PHRASES: dict[Outcome, Phrase] = {
    "approved": Phrase("Approved"),
    "referred": Phrase("Referred"),
    "declined": Phrase("Declined"),
    "counteroffer": Phrase("Counteroffer"),
    "incomplete": Phrase("Incomplete"),
}
# Within a line of text.
WORDS: dict[Outcome, Phrase] = {
    "approved": Phrase("approved", context="outcome of an application"),
    "referred": Phrase("referred", context="outcome of an application"),
    "declined": Phrase("declined", context="outcome of an application"),
    "counteroffer": Phrase("counteroffer", context="outcome of an application"),
    "incomplete": Phrase("incomplete", context="outcome of an application"),
}
TONES: dict[Outcome, Literal["good", "warn", "bad", "accent", "muted"]] = {
    "approved": "good",
    "referred": "warn",
    "declined": "bad",
    "counteroffer": "accent",
    "incomplete": "muted",
}
ADVERSE: tuple[Outcome, ...] = ("declined", "counteroffer")  # their letters must give reasons


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome
    ours: Outcome  # before the lender's own system is heard
    by_score: bool  # whether the model's weights are reasons
    tier: str
    disagreement: Notice | None


def approval_limit(policy: Policy) -> float:
    """A risk below this is approved."""
    return policy.refer_from or policy.cutoff


def outcome_by_score(policy: Policy, score: float) -> Outcome:
    if score >= policy.cutoff:
        return "declined"
    return "referred" if score >= approval_limit(policy) else "approved"


def verdict_of(
    policy: Policy,
    score: float | None,
    *,
    denied: bool = False,
    incomplete: bool = False,
    system_score: float | None = None,
    system_decision: str = "",
) -> Ruling:
    """If `incomplete`, only a rule that a given value meets counts as `denied`.

    Where the lender's own system says otherwise, the application is referred.
    """
    ours: Outcome
    if score is None or incomplete:
        ours, by_score = "declined" if denied else "incomplete", False
    elif denied:
        ours, by_score = "declined", score >= policy.cutoff
    else:
        ours = outcome_by_score(policy, score)
        by_score = ours != "approved"
    theirs = system_decision
    if not theirs and system_score is not None and not (denied or incomplete):
        theirs = outcome_by_score(policy, system_score)
    if notice := disagreement(policy.system, ours, score, theirs, system_score):
        return Ruling("referred", ours, by_score, "", notice)
    tier = tier_of(policy, system_score) or tier_of(policy, score)
    return Ruling(ours, ours, by_score, tier if ours == "approved" else "", None)


def tier_of(policy: Policy, score: float | None) -> str:
    """The name of the first tier that the risk is below, if there is one."""
    fitting = (tier.name for tier in policy.tiers if score is not None and score < tier.below)
    return next(fitting, "")


def price(policy: Policy, decision: Decision, review: Review) -> Tier | None:
    """Of an approval or a counteroffer. An override may lie beyond the last tier, and has none."""
    outcome, name = review.outcome(decision), ""
    if outcome == "approved":
        is_guess = any(notice.code == INCOMPLETE for notice in decision.notices)
        name = decision.tier or tier_of(policy, None if is_guess else decision.score)
    elif outcome == "counteroffer" and review.offer in range(len(decision.options)):
        name = tier_of(policy, decision.options[review.offer or 0].score)
    return next((tier for tier in policy.tiers if tier.name == name), None)
