"""The rules for all of a decider's inputs, and the values that break them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from xai_desktop.engine.data.columns import Column, DateColumn
from xai_desktop.engine.data.known_levels import known_by_name
from xai_desktop.files.tables.levels import levels_by_name
from xai_desktop.lending.amount_rule import AmountRule
from xai_desktop.lending.input_rule import CategoryRule, DateRule, InputRule
from xai_desktop.lending.policy import Feature
from xai_desktop.lending.screen_words import ScreenWords
from xai_desktop.messages import Message

if TYPE_CHECKING:
    from xai_desktop.lending.decider import Decider


def input_rules(decider: "Decider") -> dict[str, InputRule]:
    """In the policy's own words, so that a file is read alike in every language."""
    comparison, terms = decider.comparison, decider.terms
    known = levels_by_name(known_by_name(decider.model), comparison.schema.names)
    rules: dict[str, InputRule] = {}
    for at, column in enumerate(comparison.schema.columns):
        extent = comparison.extents[at]
        parts = column, terms.features[at], extent, comparison.background[:, at]
        if column.numeric or isinstance(column, DateColumn):
            rules[column.name] = (AmountRule if column.numeric else DateRule)(*parts)
            continue
        denied = [value for its, rule in terms.denials if its == at for value in rule.among]
        levels = known.get(column.name)
        is_open = extent.withheld or (levels is not None and not len(levels))
        rules[column.name] = CategoryRule(*parts, [*(levels or ()), *denied], is_open)
    return rules


def screen_rules(decider: "Decider") -> dict[str, InputRule]:
    """For forms: in the language in use, as far as the policy translates its words."""
    say = ScreenWords(decider.policy).phrase

    def reworded(rule: InputRule) -> InputRule:
        its = rule.feature
        names = {code: say(name) for code, name in its.names.items()}
        shown = replace(its, label=say(rule.label), unit=say(its.unit), names=names)
        return replace(rule, feature=shown)

    return {name: reworded(rule) for name, rule in input_rules(decider).items()}


def input_faults(decider: "Decider", inputs: Mapping[str, Any]) -> dict[str, Message]:
    """By column: the values that were not read, or are outside the policy's valid range."""
    return faults_among(decider.comparison.schema.columns, decider.terms.features, inputs)


def faults_among(
    columns: Collection[Column], features: Collection[Feature], inputs: Mapping[str, Any]
) -> dict[str, Message]:
    rules = (
        (AmountRule if column.numeric else InputRule)(column, feature)
        for column, feature in zip(columns, features, strict=True)
    )
    found = ((rule.column.name, rule.fault(inputs.get(rule.column.name))) for rule in rules)
    return {name: fault for name, fault in found if fault}
