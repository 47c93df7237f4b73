"""A decision's words and values in the letter's language, and what is left untranslated."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.decision import Decision, Reason
from xai_desktop.lending.locales import told_language
from xai_desktop.lending.passages import SOURCE, Passages, in_language, shipped_languages
from xai_desktop.lending.phrasing import NOT_PROVIDED, number_parts, usual_label
from xai_desktop.lending.policy import Feature, Policy
from xai_desktop.lending.templates import ANY, Template
from xai_desktop.notation import is_language, language_of, needs_language, notation_of, region_of

_STOCK_WORDS = {NOT_PROVIDED: "not_provided", "yes": "yes", "no": "no"}
# The first release's neutral sentences, by which its templates list their translations.
_FORMER = {
    "high": "{label} is higher than for most comparable applicants",
    "low": "{label} is lower than for most comparable applicants",
    "missing": "{label} was not provided",
}
_USUAL_REGION = "GB"  # English without a region would be American


def languages_of(template: Template, policy: Policy) -> list[str]:
    """Those that its letters can be written in."""
    if template.language != ANY:
        return [language_of(language_for(template, policy)) or SOURCE]
    own = map(language_of, policy.letter.wording)
    return list(dict.fromkeys([*shipped_languages(template.shipped), *own]))


def language_for(template: Template, policy: Policy, *wanted: str) -> str:
    """The first that can be written, else the policy's. Empty if a template's is not known."""
    tags = [tag.strip() for tag in (*wanted, policy.letter.language) if is_language(tag)]
    if template.language == ANY:
        possible = languages_of(template, policy)
        return next((tag for tag in tags if language_of(tag) in possible), SOURCE)
    own = template.own_language or policy.letter.language
    if region_of(own):
        return own
    return next((tag for tag in tags if language_of(tag) == language_of(own)), own)


def untranslated(
    template: Template, policy: Policy, language: str, columns: Iterable[str] = ()
) -> list[str]:
    """The policy's own words that letters in this language would leave as they are."""
    translator = Translator(template, policy, language)
    for text in own_words(policy, columns):
        translator.phrase(text)
    return list(translator.untranslated)


def own_words(policy: Policy, columns: Iterable[str] = ()) -> list[str]:
    """All that a policy can put into a letter. A column without a label shows its name."""
    columns = list(columns)
    listed = set(match_columns(policy.features, columns).values())
    names = [name for name, feature in policy.features.items() if not feature.label]
    names += [name for name in columns if name not in listed]
    groups = (name for name, group in policy.groups.items() if not group.label)
    words = (*_written(policy), *map(usual_label, names), *groups)
    return [text for text in dict.fromkeys(words) if _has_words(text)]


class Translator:
    """For one letter. It notes what it could not translate."""

    def __init__(self, template: Template, policy: Policy, tag: str) -> None:
        self._policy, self._date_format = policy, template.date_format
        self.language = language_of(tag)  # empty if it is not known
        regions = (region_of(tag), region_of(policy.letter.language), template.region)
        self.notation = notation_of(self.language or SOURCE, *filter(None, regions), _USUAL_REGION)
        self.passages = Passages(template.shipped, policy, tag or SOURCE)
        self._phrases = {**in_language(policy.letter.phrases, tag), **template.phrases}
        self.untranslated: dict[str, None] = {}  # in the order that they came up
        self._common = dict.fromkeys(("name", "reference"), "")
        lender = policy.lender
        contact = lender.contact.strip() or ", ".join(lender.address.strip().splitlines())
        self._common |= {"lender": lender.name, "contact": contact or lender.name or "…"}

    def address(self, applicant: Applicant) -> None:
        """Passages name this person from now on."""
        self._common |= {"name": applicant.name, "reference": applicant.reference}

    def say(self, key: str, /, **values: object) -> str:
        return self.passages.say(key, **self._common | values)

    def phrase(self, text: str) -> str:
        if found := self._phrases.get(text, "").strip():
            return found
        if self._is_foreign and _has_words(text):
            self.untranslated[text] = None
        return text

    def reason(self, decision: Decision, reason: Reason) -> str:
        if not reason.neutral or reason.text in self._phrases:
            return self.phrase(reason.text)
        group = self._policy.groups.get(reason.name) if reason.columns[1:] else None
        label = (group.label or reason.name) if group else decision.fact(reason.columns[0]).label
        if self._phrases.get(former := _FORMER.get(reason.neutral, "").format(label=label)):
            return self.phrase(former)
        return self.say(f"neutral_{reason.neutral}", label=self.phrase(label))

    def value(self, column: str, value: object, shown: str) -> str:
        """`shown` is the value as the decision holds it."""
        found = match_columns(self._policy.features, [column])
        feature = self._policy.features[next(iter(found))] if found else Feature()
        if shown in self._phrases or shown in feature.names.values():
            return self.phrase(shown)
        if shown in _STOCK_WORDS:
            return self.say(_STOCK_WORDS[shown])
        if isinstance(value, str) or not (parts := number_parts(feature, shown)):
            return self.typed_date(shown) if shown[:4].isdigit() else self.phrase(shown)
        sign, digits, percent, unit = parts
        number = self.notation.number(digits)
        number = self.notation.percent(number) if percent else number
        amount = sign + self.notation.amount(number, feature.prefix)
        return f"{amount}\u00a0{self.phrase(unit)}" if unit else amount

    def score_range(self, text: str) -> str:
        return self.phrase(_in_figures(text)) if self._is_foreign else text

    @property
    def can_date(self) -> bool:
        return bool(self.language) or not needs_language(self._date_format)

    def date(self, day: date | None) -> str:
        """In figures, where the months' names could be in the wrong language."""
        if day is None:
            return ""
        return self.notation.date(day, self._date_format) if self.can_date else day.isoformat()

    def typed_date(self, text: str) -> str:
        """Only ISO 8601 is rewritten: 03/04 is another day in another country."""
        with suppress(ValueError):
            if re.fullmatch(r"\d{4}-\d\d-\d\d", text.strip()):
                return self.date(date.fromisoformat(text.strip()))
        return text

    @cached_property
    def _is_foreign(self) -> bool:
        """Whether the policy's own words are in another language than the letter."""
        written = list(filter(None, _written(self._policy)))
        declared = language_of(self._policy.letter.language) if written else ""
        if declared in map(language_of, self._policy.letter.phrases):  # translated into it
            declared = ""
        return self.language not in ("", told_language(written) or declared or SOURCE)


def _written(policy: Policy) -> Iterator[str]:
    for its in policy.features.values():
        yield from (its.label, its.reason, its.reason_high, its.reason_low, its.reason_missing)
        yield from (*its.reason_for.values(), its.unit, *its.names.values())
    for group in policy.groups.values():
        yield from (group.label, group.reason)
    yield from (rule.reason for rule in policy.denials)
    yield from (tier.name for tier in policy.tiers)
    yield from (_in_figures(policy.bureau.score_range), policy.lender.debt_advice)


def _in_figures(score_range: str) -> str:
    """“300–850” needs no translation."""
    return re.sub(r"^\s*(\d+) [^\W\d]+ (\d+)\s*$", r"\1–\2", score_range)


def _has_words(text: str) -> bool:
    """A code such as "A" or "USD", or a web address, is the same in every language."""
    is_address = re.fullmatch(r"\S+\.\w+\S*", text)
    return bool(re.search(r"[^\W\d_]{2}", text)) and not (
        is_address or re.fullmatch("[A-Z]{2,3}", text)
    )
