"""A proof of each kind of letter in each language, for applicants who are made up."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple, cast

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.steps import Work
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.decider import Decider, UndecidableError
from xai_desktop.lending.decision import Decision, Outcome, Review
from xai_desktop.lending.letter import UNDOUBTED, Letter, write_letter
from xai_desktop.lending.locales import language_name
from xai_desktop.lending.outcomes import PHRASES, approval_limit
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.proofing.sections import Concern
from xai_desktop.lending.proofing.verdicts import scored, stand_ins
from xai_desktop.lending.review import offers
from xai_desktop.lending.specimen import specimen_letter
from xai_desktop.lending.templates import Template
from xai_desktop.lending.translation import languages_of, untranslated
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.notation import language_of

_MADE_UP, _TRIES, _FEW_VALUES = 1000, 12, 20
_KINDS = {
    "approved": PHRASES["approved"],
    "referred": PHRASES["referred"],
    "declined": PHRASES["declined"],
    "overridden": Phrase("Declined by a reviewer"),
    "counteroffer": PHRASES["counteroffer"],
    "incomplete": PHRASES["incomplete"],
}
_Case = tuple[Applicant, Decision, Review]


class ProofLetter(NamedTuple):
    kind: Message
    language: str
    letter: Letter
    is_scored: bool  # else it has blanks for values, as no made-up applicant got its outcome


def proof_letters(
    decider: Decider, template: Template
) -> Work[tuple[tuple[ProofLetter, ...], tuple[Concern, ...]]]:
    policy, names = decider.policy, decider.comparison.schema.names
    cases = yield from _cases(decider)
    letters: list[ProofLetter] = []
    left: dict[tuple[bool, tuple[str, ...]], list[str]] = {}  # languages that lack the same
    for language in languages_of(template, policy):
        for kind in (each for each in _KINDS if each in cases):
            if case := cases[kind]:
                who = replace(case[0], language=language)
                letter = write_letter(template, policy, who, *case[1:])
            else:
                letter = specimen_letter(template, policy, cast(Outcome, kind), language)
            letter = _captioned(letter, _KINDS[kind], language)
            letters.append(ProofLetter(_KINDS[kind], language, letter, bool(case)))
            yield None
        if phrases := untranslated(template, policy, language, names):
            left.setdefault((_is_meant(policy, language), tuple(phrases)), []).append(language)
    concerns = [_untranslated(languages, *what) for what, languages in left.items()]
    whole = (each.letter for each in letters if each.is_scored)
    lacking = dict.fromkeys(what for each in whole for what in each.needs if what != UNDOUBTED)
    if lacking:
        text = Phrase("Letters cannot be signed off without {lacking:listing,12}.", lacking=lacking)
        concerns.insert(0, Concern("bad", text, "lender.name"))
    return tuple(letters), tuple(concerns)


def _captioned(letter: Letter, kind: Message, language: str) -> Letter:
    """Counsel reads it on paper, without the window's notes."""
    caption = Phrase("Proof, for a made-up applicant: {kind}, {tag}.", kind=kind, tag=language)
    words = html.escape(joined(caption, *letter.remarks).text)
    return replace(letter, html=f'{letter.html}<p class="small quiet"><i>{words}</i></p>')


def _is_meant(policy: Policy, language: str) -> bool:
    """Whether the lender plans to write in it, though an officer can choose any."""
    letter = policy.letter
    named = map(language_of, (letter.language, *letter.phrases, *letter.wording))
    return bool(policy.language_column) or language in named


def _untranslated(languages: list[str], is_meant: bool, phrases: tuple[str, ...]) -> Concern:
    text = Phrase(
        (
            "Letters in {languages:listing} leave {count:,} phrase untranslated: “{first}”.",
            "Letters in {languages:listing} leave {count:,} phrases untranslated, like “{first}”.",
        ),
        languages=list(map(language_name, languages)),
        count=len(phrases),
        first=phrases[0],
    )
    return Concern("warn" if is_meant else "muted", text, "letter.phrases")


def _cases(decider: Decider) -> Work[dict[str, _Case | None]]:
    """For each kind of letter that an officer can send; None if nobody is found."""
    policy, features = decider.policy, decider.terms.features
    people = [_person(policy, inputs) for inputs in _made_up(decider)]
    risks, is_plain = scored(decider, people)
    limit, review = approval_limit(policy), _review(policy)

    def between(low: float, high: float) -> list[Applicant]:
        rows = np.flatnonzero(is_plain & (risks >= low) & (risks < high))
        return [people[row] for row in rows[np.argsort(risks[rows], kind="stable")]]

    def find(among: list[Applicant], outcome: str, offer: bool = False) -> Work[_Case | None]:
        for who in among[:_TRIES]:
            try:
                _, decision = yield from decider.assess(who)
            except UndecidableError:
                continue
            possible = offers(policy, decision)
            fits = decision.decision == outcome and (decision.reasons or outcome != "declined")
            if fits and not decision.stop and (possible or not offer):
                made = (
                    replace(review, override="counteroffer", offer=possible[0]) if offer else review
                )
                return who, decision, made
        return None

    passing, failing = between(0, limit), between(policy.cutoff, np.inf)
    ruled_out = [who for who, plain in zip(people, is_plain, strict=True) if not plain]
    cases = {"approved": (approved := (yield from find(passing[len(passing) // 2 :], "approved")))}
    cases["declined"] = yield from find(failing or ruled_out, "declined")
    own = replace(review, override="declined", reason="The reviewer's own reason stands here")
    if approved:
        cases["overridden"] = (*approved[:2], own)
    cases["referred"] = yield from find(between(limit, policy.cutoff), "referred")
    cases["incomplete"] = None
    if any(each.term for each in features):
        cases["counteroffer"] = yield from find(failing, "declined", offer=True)
    names = decider.comparison.schema.names
    if gaps := {name: None for name, each in zip(names, features, strict=True) if each.required}:
        lacking = [replace(who, inputs={**who.inputs, **gaps}) for who in passing[:_TRIES]]
        cases["incomplete"] = yield from find(lacking, "incomplete")
    return cases


def _made_up(decider: Decider) -> Iterator[dict[str, Any]]:
    """Each value is drawn apart from the others, and rounded. No row is one of the group's."""
    group, random = decider.comparison, np.random.default_rng(decider.policy.seed)
    columns, cells = group.schema.columns, []
    for column, feature, values in zip(
        columns, decider.terms.features, group.background.T, strict=True
    ):
        present = values[~np.isnan(values)]
        drawn = random.choice(present if feature.required and len(present) else values, _MADE_UP)
        cells.append(
            _rounded(drawn) if column.numeric and len(set(present)) > _FEW_VALUES else drawn
        )
    real = {np.nan_to_num(row, nan=np.inf).tobytes() for row in group.background}
    for row in np.column_stack(cells):
        if np.nan_to_num(row, nan=np.inf).tobytes() not in real:
            yield group.schema.values(row) | stand_ins(decider)


def _rounded(values: Floats) -> Floats:
    return np.array([float(f"{value:.2g}") for value in values])


def _person(policy: Policy, inputs: dict[str, Any]) -> Applicant:
    who = Applicant(inputs=inputs, reference="0001", name="Customer 1", address="1 Example Street")
    if policy.co_name_column:
        who = replace(who, co_name="Customer 2", co_address="2 Example Street")
    return replace(who, date=date.today().isoformat())


def _review(policy: Policy) -> Review:
    review = Review(reviewer="Officer 1", note="Only for this proof")
    if not policy.bureau.name:
        return review
    lowest = re.search(r"\d+", policy.bureau.score_range)
    return replace(
        review,
        bureau_score=lowest[0] if lowest else "500",
        bureau_date=date.today().isoformat(),
        bureau_factors="The bureau's first key factor\nThe bureau's second key factor",
    )
