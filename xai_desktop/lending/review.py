"""What an officer may add to a decision, and what stands in the way of signing it off."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

import pyarrow as pa
from babel.dates import get_month_names

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.lending.amounts import plain_digits
from xai_desktop.lending.decision import Decision, Review
from xai_desktop.lending.details import each_day
from xai_desktop.lending.outcomes import ADVERSE
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.traits import named_trait, plain_words
from xai_desktop.messages import Message, Phrase

_MOST_FACTORS = 4  # under the US FCRA, the number of inquiries may be a fifth
_INQUIRIES = re.compile(
    r"\b([ei]nquir|consulta|indagacion|\w*anfrage|demandes? de|interrogation)|查询"
)
_WIDEST_RANGE = (0.0, 1000.0)  # of a bureau's scores, if the policy gives none
_FIRST_SCORES = date(1980, 1, 1)
_Faults = Iterator[tuple[str, Message]]


def offers(policy: Policy, decision: Decision) -> list[int]:
    """The options that change only the loan's terms, and what follows from them."""
    terms = [name for name, feature in policy.features.items() if feature.term]
    names = set(match_columns(terms, [fact.name for fact in decision.data]).values())
    chosen = (option.changes.keys() - set(option.follows) for option in decision.options)
    return [at for at, columns in enumerate(chosen) if columns and columns <= names]


def is_waiting(decision: Decision, review: Review) -> bool:
    """Whether a person has yet to decide. Sending a referral's letter does not decide it."""
    outcome = review.outcome(decision)
    if outcome == "referred" or (decision.stop and outcome in ADVERSE):
        return True
    return decision.decision == "referred" and not review.signed


def review_faults(policy: Policy, decision: Decision, review: Review) -> dict[str, Message]:
    """By field of `Review`. No letter is signed off while there is one."""
    faults: dict[str, Message] = {}
    for field, fault in (
        *_outcome_faults(policy, decision, review),
        *_word_faults(policy, review),
        *_bureau_faults(policy, review),
    ):
        faults.setdefault(field, fault)
    return faults


def _outcome_faults(policy: Policy, decision: Decision, review: Review) -> _Faults:
    outcome, possible = review.outcome(decision), offers(policy, decision)
    if decision.disagreement and not review.override:
        yield "override", Phrase("Your system and this model disagree. Choose the outcome.")
    if outcome == "counteroffer" and not possible:
        yield "offer", Phrase("No option changes only the loan's terms. Choose another outcome.")
    elif outcome == "counteroffer" and review.offer not in possible:
        yield "offer", Phrase("Choose the option to offer.")
    if outcome == "incomplete" and not decision.missing:
        yield "override", Phrase("Nothing is missing that the letter could ask for.")
    if (decision.disagreement or outcome != decision.decision) and not review.note.strip():
        yield "note", Phrase("Note why you chose this outcome.")
    is_unexplained = not (decision.reasons or review.reason.strip())
    if outcome in ADVERSE and is_unexplained:
        yield "reason", Phrase("The model gives no reason for this outcome. Give your own.")


def _word_faults(policy: Policy, review: Review) -> _Faults:
    if review.reviewer.strip() and not any(map(str.isalpha, review.reviewer)):
        yield "reviewer", Phrase("Give the reviewer's name.")
    prohibited = [
        words
        for name, feature in policy.features.items()
        if feature.protected == "prohibited"
        for words in (name, feature.label)
    ]
    if trait := named_trait(review.reason, prohibited):
        yield (
            "reason",
            Phrase(
                "“{trait}” names a protected trait, which cannot be your reason. Give another, "
                "or ask compliance.",
                trait=trait,
            ),
        )
    for field in ("note", "reason"):
        if (text := getattr(review, field)).strip() and not _says_something(text):
            yield field, Phrase("Say why, in a few words.")


def _says_something(text: str) -> bool:
    """Counts letters, since some scripts put no spaces between words."""
    return len({each for each in text.casefold() if each.isalpha()}) >= 4


def _bureau_faults(policy: Policy, review: Review) -> _Faults:
    figures = re.findall(r"\d+(?:[.,]\d+)*", policy.bureau.score_range)[-2:]
    low, high = sorted(map(_figure, figures)) if figures[1:] else _WIDEST_RANGE
    for field in ("bureau_score", "co_bureau_score"):
        if not (score := getattr(review, field).strip()):
            continue
        if not re.fullmatch(r"[0-9]{1,9}([.,][0-9]{1,3})?", score):
            yield field, Phrase("Give the score as a number.")
        elif not low <= _figure(score) <= high:
            yield field, Phrase("The score must be from {low:g} to {high:g}.", low=low, high=high)
    for field in ("bureau_factors", "co_bureau_factors"):
        factors = [*filter(None, map(plain_words, re.split(r"[\n\r;]", getattr(review, field))))]
        if len(factors) > _MOST_FACTORS + any(map(_INQUIRIES.search, factors)):
            yield field, Phrase("Give at most four key factors, or five if one is about inquiries.")
    if review.bureau_date.strip():
        today = date.fromisoformat(review.signed[:10]) if review.signed else date.today()
        if not (days := _days(review.bureau_date)) or max(days) < _FIRST_SCORES:
            yield "bureau_date", Phrase("Give a real date, such as {today}.", today=today)
        elif min(days) > today:
            yield "bureau_date", Phrase("The score's date cannot be in the future.")


def _figure(text: str) -> float:
    """Three digits after a mark are thousands."""
    return float(re.sub(r"[.,](?=\d{3}\b)|[.,](?=.*[.,])", "", text).replace(",", "."))


@lru_cache(maxsize=16)  # a review is checked at each keystroke
def _days(text: str) -> tuple[date, ...]:
    """Those that it can mean. A letter prints 03/04/2025 as it was typed, so both may stand."""
    spelled = re.sub(r"(?i)(?<=\d)(er|st|nd|rd|th)\b| de(?= )", "", plain_digits(text))
    spelled = re.sub(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日", r"\1-\2-\3", spelled)
    english = get_month_names(locale="en")
    for language in ("es", "de", "fr"):
        for number, name in get_month_names(locale=language).items():
            spelled = re.sub(rf"(?i)\b{name}\b", english[number], spelled)
    return tuple(each.date() for each in each_day(pa.array([spelled], pa.string()))[0].values())
