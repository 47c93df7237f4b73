"""What the officer should know about a letter. None of it is printed."""

from collections.abc import Iterator

from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.decision import Decision, Review
from xai_desktop.lending.locales import language_name
from xai_desktop.lending.templates import Template
from xai_desktop.lending.translation import Translator
from xai_desktop.messages import Message, Phrase
from xai_desktop.notation import language_of


def notes_on(
    template: Template, words: Translator, applicant: Applicant, decision: Decision, review: Review
) -> Iterator[Message]:
    """`words` has written the letter."""
    outcome, language = review.outcome(decision), language_name(words.language)
    if outcome not in template.outcomes:
        yield Phrase(
            "“{title}” has no letter for this outcome, so a shipped one is used.",
            title=template.title,
        )
    elif outcome == "declined" and decision.could_approve and template.format == 1:
        yield Phrase(
            "Supplying {missing:quoted} could lead to approval, which this template does not say. "
            "Tell the customer.",
            missing=[decision.fact(name).label for name in decision.missing],
        )
    if not words.can_date:
        yield Phrase(
            "“{title}” does not name its language, so dates are in figures. Add a line such as "
            'language = "es" at the top of the template.',
            title=template.title,
        )
    if language_of(applicant.language) not in ("", words.language):
        yield Phrase(
            "The customer's language is {wanted}, which this letter cannot be written in.",
            wanted=language_name(applicant.language),
        )
    if words.passages.model_made:
        yield model_made(words.language)
    if count := len(words.passages.left_in_english):
        yield Phrase(
            (
                "{count} passage has no {language} wording, and is in English.",
                "{count} passages have no {language} wording, and are in English.",
            ),
            count=count,
            language=language,
        )
    if words.untranslated:
        yield Phrase(
            "The policy has no {language} for {words:quoted,4}.",
            language=language,
            words=list(words.untranslated),
        )


def model_made(language: str) -> Message:
    return Phrase(
        "The shipped {language} wording is model-made: have counsel check it.",
        language=language_name(language),
    )
