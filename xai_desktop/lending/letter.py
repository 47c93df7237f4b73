"""A letter's content: what it says, and whether it may go out."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Annotated, Any

from xai_desktop.catalogue import in_english
from xai_desktop.engine.constraints import Holds, Stored
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import suggest
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.decision import Decision, Review
from xai_desktop.lending.letter_fields import Fields, addressees, fields_of
from xai_desktop.lending.letter_notes import notes_on
from xai_desktop.lending.outcomes import ADVERSE
from xai_desktop.lending.passages import check_wording
from xai_desktop.lending.policy import PAPERS, Policy
from xai_desktop.lending.review import review_faults
from xai_desktop.lending.templates import ANY, DRAFT, Template
from xai_desktop.lending.translation import Translator, language_for
from xai_desktop.messages import Message, Phrase
from xai_desktop.notation import language_of
from xai_desktop.wording import plain

UNDOUBTED = Phrase("a model that passes the checks of its inputs")
CANNOT_SIGN = Phrase("No letter can be signed while the model's inputs are in doubt.")
_ALWAYS_REQUIRED = ("lender.name", "reviewer")
_FROM_POLICY = {
    "lender.name": Phrase("the lender's name"),
    "lender.address": Phrase("the lender's address"),
    "lender.contact": Phrase("the lender's phone or email"),
    "lender.regulator": Phrase("the lender's regulator"),
    "lender.debt_advice": Phrase("where to get debt advice"),
    "bureau.name": Phrase("the bureau's name"),
    "bureau.address": Phrase("the bureau's address"),
    "bureau.contact": Phrase("the bureau's phone"),
    "bureau.score_range": Phrase("the range of the bureau's scores"),
}
_FIELD_NAMES = {
    **_FROM_POLICY,
    "bureau.score": Phrase("the bureau's score"),
    "bureau.date": Phrase("the date of the bureau's score"),
    "bureau.factors": Phrase("the bureau's key factors"),
    "applicant.name": Phrase("the applicant's name"),
    "applicant.address": Phrase("the applicant's address"),
    "applicant.reference": Phrase("the application's ID"),
    "reviewer": Phrase("the reviewer's name"),
}
_OF_CO_APPLICANT = {
    "applicant.name": Phrase("the applicant's name for the co-applicant"),
    "applicant.address": Phrase("the applicant's address for the co-applicant"),
    "bureau.factors": Phrase("the bureau's key factors for the co-applicant"),
}
_SCORE_DETAILS = ("bureau.score_range", "bureau.date", "bureau.factors")
# What a letter needs where this field of the review has a fault.
_AMENDS = {
    "override": Phrase("an outcome that fits the application"),
    "offer": Phrase("an option to offer"),
    "note": Phrase("a note on why the decision was overridden"),
    "reason": Phrase("a reason of your own"),
    "reviewer": _FIELD_NAMES["reviewer"],
    "bureau_score": Phrase("a valid score from the bureau"),
    "bureau_date": Phrase("a real date for the bureau's score"),
    "bureau_factors": Phrase("fewer key factors"),
    "co_bureau_score": Phrase("a valid score for the co-applicant"),
    "co_bureau_factors": Phrase("fewer key factors for the co-applicant"),
}
_STATING = {
    "reasons": Phrase("a template that states every reason"),
    "offer": Phrase("a template that states the offer and when it lapses"),
    "missing": Phrase("a template that states what is needed and by when"),
}
# By their English, which is what a letter stores.
_NEEDS = {
    need.template: need
    for table in (_FIELD_NAMES, _OF_CO_APPLICANT, _AMENDS, _STATING)
    for need in (*table.values(), UNDOUBTED)
}


class LetterStoppedError(XaiError):
    """The decision rests on a prohibited column."""


@dataclass(frozen=True, kw_only=True)
class Letter:
    """All that it stores is the same whatever the window's language is."""

    title: str
    html: str
    text: str
    direction: Annotated[str, Holds(lambda way: way in ("ltr", "rtl"))]
    paper: Annotated[str, Holds(lambda paper: paper in PAPERS)]
    mark: str  # across each page of a draft; empty on a final letter
    lacking: tuple[str, ...]  # what must be filled in before it can be signed off
    language: Annotated[str, Stored.OPTIONAL] = ""  # such as "es"; empty where it is not known
    co_html: Annotated[str, Stored.OPTIONAL] = ""  # the co-applicant's own copy, if they get one
    notes: Annotated[tuple[str, ...], Stored.OPTIONAL] = ()  # for the officer, never printed
    # Those notes for the window, on a letter that has just been written.
    fresh_notes: Annotated[tuple[Message, ...], Stored.NEVER] = field(
        default_factory=tuple, compare=False
    )

    @property
    def is_draft(self) -> bool:
        return bool(self.mark)

    @property
    def needs(self) -> list[Message | str]:
        """What it is `lacking`, to be shown."""
        return [_NEEDS.get(each, each) for each in self.lacking]

    @property
    def remarks(self) -> list[str]:
        """Its `notes`, to be shown."""
        return [str(each) for each in self.fresh_notes or self.notes]

    def to_dict(self) -> dict[str, Any]:
        return plain({name: value for name, value in vars(self).items() if name != "fresh_notes"})


def write_letter(
    template: Template,
    policy: Policy,
    applicant: Applicant,
    decision: Decision,
    review: Review,
    paper: str = "",
    received: date | None = None,
) -> Letter:
    """`received` stands in for a missing date of the application. By default it is the letter's."""
    if decision.stop and review.outcome(decision) in ADVERSE:
        raise LetterStoppedError(decision.stop)
    check_wording(template.shipped, policy)
    used, words = _means(template, policy, applicant, decision, review)
    notes = partial(notes_on, template, words, applicant, decision, review)
    with in_english():
        letter = _written(used, words, policy, applicant, decision, review, received)
        stored = tuple(each.text for each in notes())
    return replace(letter, paper=paper or letter.paper, notes=stored, fresh_notes=tuple(notes()))


def _written(
    used: Template,
    words: Translator,
    policy: Policy,
    applicant: Applicant,
    decision: Decision,
    review: Review,
    received: date | None,
) -> Letter:
    is_any = used.language == ANY
    direction = words.notation.locale.text_direction if is_any else used.direction
    markups, texts, lacking = [], [], []
    for to in addressees(applicant, review):
        words.address(to.applicant)
        fields = fields_of(words, policy, decision, to, received)
        fields["logo"] = used.logo and used.logo.as_field()
        markups.append(used.fill(fields, direction))
        texts.append(_plain_text(markups[-1]))
        names = _FIELD_NAMES | _OF_CO_APPLICANT if markups[1:] else _FIELD_NAMES
        lacking += [names[path] for path in _left_blank(used, fields)]
        lacking += _left_out(fields, texts[-1])
    lacking += [_AMENDS[name] for name in review_faults(policy, decision, review)]
    lacking += [UNDOUBTED] * bool(decision.doubt)
    draft = words.say("draft") if used.draft.strip() in ("", DRAFT) else used.draft.strip()
    mark = "" if review.signed and not lacking else draft.strip() or DRAFT
    return Letter(
        title=used.title,
        html=markups[0],
        co_html="".join(markups[1:]),
        text="\n".join([mark, *texts]).lstrip(),
        direction=direction,
        paper=policy.letter.paper or used.paper,
        mark=mark,
        lacking=tuple(dict.fromkeys(map(str, lacking))),
        language=words.language,
    )


@in_english()
def lacks_lender(
    template: Template, policy: Policy, applicant: Applicant, decision: Decision, review: Review
) -> bool:
    """Whether some of what the letter lacks can be filled in only in the policy."""
    used, words = _means(template, policy, applicant, decision, review)
    copies = (fields_of(words, policy, decision, to, None) for to in addressees(applicant, review))
    return any(path in _FROM_POLICY for fields in copies for path in _left_blank(used, fields))


def unstated_reasons(
    letter: Letter,
    template: Template,
    policy: Policy,
    applicant: Applicant,
    decision: Decision,
    review: Review,
) -> list[str]:
    """The reasons, in its language, that a stored letter must state and does not."""
    if review.outcome(decision) not in ADVERSE:
        return []
    _, words = _means(template, policy, applicant, decision, review)
    words.address(applicant)
    reasons = [words.reason(decision, each) for each in decision.reasons]
    return _absent([*reasons, review.reason.strip()], letter.text)


def _means(
    template: Template, policy: Policy, applicant: Applicant, decision: Decision, review: Review
) -> tuple[Template, Translator]:
    """The template that writes this outcome, and the words to do it in."""
    used = template.for_outcome(review.outcome(decision))
    tag = language_for(
        used, policy, applicant.language, policy.letter.language, template.own_language
    )
    if used is not template and language_of(tag) == language_of(template.own_language):
        used = replace(used, phrases=template.phrases)
    return used, Translator(used, policy, tag)


def _left_blank(template: Template, fields: Fields) -> Iterator[str]:
    for path in (*_ALWAYS_REQUIRED, *template.required):
        if path not in _FIELD_NAMES:
            raise XaiError(
                "The template requires “{path}”, which is no field. {advice}",
                path=path,
                advice=suggest(path, _FIELD_NAMES),
            )
        table, _, name = path.rpartition(".")
        value = fields[table][name] if table else fields[name]
        unused = table == "bureau" and not (fields["bureau"]["name"] and fields["adverse"])
        unused |= path in _SCORE_DETAILS and not fields["bureau"]["score"]
        if not unused and not "".join(value).strip():
            yield path


def _left_out(fields: Fields, text: str) -> Iterator[Phrase]:
    if _absent([*(each["text"] for each in fields["reasons"]), fields["reviewer_reason"]], text):
        yield _STATING["reasons"]
    is_offer, is_request = (fields["outcome"] == each for each in ("counteroffer", "incomplete"))
    if is_offer and _absent([*(each["new"] for each in fields["offer"]), fields["reply_by"]], text):
        yield _STATING["offer"]
    if is_request and _absent([*fields["missing"], fields["reply_by"]], text):
        yield _STATING["missing"]


def _absent(wanted: list[str], text: str) -> list[str]:
    squeezed = _squeezed(text)
    return [each for each in wanted if _squeezed(each) not in squeezed]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\u2068\u2069]", "", text).casefold()


def _plain_text(markup: str) -> str:
    """Every “<” in a value has been escaped, so what looks like a tag is the template's."""
    markup = re.sub(r"(?is)<style.*?</style>|<!--.*?-->|[\u2068\u2069]", "", markup)
    markup = re.sub(r"(?i)<br\s*/?>|</(p|h\d|li|tr|div)>", "\n", markup.replace("\n", " "))
    words = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)</t[dh]>", " ", markup))
    lines = (re.sub(r"[ \t]+", " ", line).strip() for line in html.unescape(words).split("\n"))
    return "\n".join(filter(None, lines))
