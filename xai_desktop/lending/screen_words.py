"""A decision is stored in English. These are its words in the language in use, only to be shown."""

from dataclasses import replace

from xai_desktop.catalogue import current_language, localize_digits, localize_percent
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.results import Notice
from xai_desktop.lending.decision import Decision, Option, Reason
from xai_desktop.lending.passages import in_language
from xai_desktop.lending.phrasing import number_parts
from xai_desktop.lending.policy import Feature, Policy
from xai_desktop.lending.sentences import NEUTRAL
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import dated

_STOCK = {each.template: each for each in (Phrase("not provided"), Phrase("yes"), Phrase("no"))}


def for_screen(decision: Decision, policy: Policy) -> Decision:
    """Never store, sign or compare what it gives."""
    words = ScreenWords(policy)
    facts = tuple(
        replace(
            fact,
            label=words.phrase(fact.label),
            shown=words.value(fact.name, fact.value, fact.shown),
        )
        for fact in decision.data
    )
    quoted = {(old.label, old.shown): new for old, new in zip(decision.data, facts, strict=True)}

    def reason(each: Reason) -> Reason:
        return replace(each, text=words.reason(each.text, each.neutral))

    def notice(each: Notice) -> Notice:
        fact = quoted.get((each.values.get("label", ""), each.values.get("shown", "")))
        return Notice(each.code, each, label=fact.label, shown=fact.shown) if fact else each

    return replace(
        decision,
        data=facts,
        reasons=tuple(map(reason, decision.reasons)),
        strengths=tuple(map(reason, decision.strengths)),
        options=tuple(map(words.option, decision.options)),
        notices=tuple(map(notice, decision.notices)),
    )


class ScreenWords:
    """The lender's own words change only where the policy translates them for its letters."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._phrases = in_language(policy.letter.phrases, current_language().tag)

    def phrase(self, text: str) -> str:
        return self._phrases.get(text, "").strip() or text

    def reason(self, text: str, neutral: str) -> str:
        """Both are as in `Reason`."""
        if text not in self._phrases and (sentence := NEUTRAL.get(neutral)):
            label = text.removesuffix(str(sentence.template).format(label=""))
            if label != text:  # else an earlier release has worded it
                return tr(sentence, label=self.phrase(label))
        return self.phrase(text)

    def option(self, option: Option) -> Option:
        """An altered record may lack a change that it shows. `verify` names that."""
        new = {
            name: self.value(name, option.changes.get(name, shown), shown)
            for name, shown in option.shown.items()
        }
        return replace(option, shown=new)

    def value(self, column: str, value: object, shown: str) -> str:
        """`shown` is the value as a decision holds it."""
        found = match_columns(self._policy.features, [column])
        feature = self._policy.features[next(iter(found))] if found else Feature()
        if shown in self._phrases:
            return self.phrase(shown)
        if isinstance(value, str):
            return dated(shown)
        return value_words(replace(feature, unit=self.phrase(feature.unit)), value, shown)


def value_words(feature: Feature, value: object, shown: str) -> str:
    """`shown` is the value as a decision holds it."""
    if isinstance(value, str) or shown in feature.names.values():
        return shown
    if value is None or isinstance(value, bool):
        return str(_STOCK.get(shown, shown))
    if not (parts := number_parts(feature, shown)):
        return shown
    sign, digits, percent, unit = parts
    figure = localize_percent(digits) if percent else localize_digits(digits)
    figure, notation = figure.replace(" ", "\u00a0"), current_language().notation
    amount = notation.amount(figure, feature.prefix) if notation else feature.prefix + figure
    return f"{sign}{amount}" + (f"\u00a0{feature.unit}" if unit else "")
