"""What an application holds beside the model's inputs: who, when, and what the lender decided."""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache
from operator import attrgetter
from typing import Any

import pandas as pd
import pyarrow as pa
from babel import Locale

from xai_desktop.catalogue import current_language
from xai_desktop.engine.data.readings import value_key
from xai_desktop.errors import XaiError
from xai_desktop.files.tables.cells import Texts, pc
from xai_desktop.files.tables.dates import dates_in
from xai_desktop.lending.amounts import plain_digits, written_amount
from xai_desktop.lending.folding import folded
from xai_desktop.lending.locales import language_name
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.read_value import INVALID, UNREADABLE, ReadValue
from xai_desktop.lending.system import system_outcome, system_risk
from xai_desktop.messages import Message, Phrase
from xai_desktop.notation import is_language, language_of, region_of

# The policy's key for the column of each field of `Applicant`.
POLICY_KEYS = {
    "reference": "id_column",
    "name": "name_column",
    "address": "address_column",
    "co_name": "co_name_column",
    "co_address": "co_address_column",
    "date": "date_column",
    "language": "language_column",
    "system_score": "system.score_column",
    "system_decision": "system.decision_column",
}
DETAIL = "applicant."  # before such a field's name, where it stands among the inputs' names
DATE_LABEL = Phrase("Date of the application")
_SHIPPED = ("en", "es", "de", "fr", "zh")
_FIRST_YEAR = 1950
Moments = Mapping[bool, pd.Timestamp]  # by whether the day comes first


def named_columns(policy: Policy) -> dict[str, str]:
    """The columns that the policy names, by the field of `Applicant` that each fills."""
    names = {detail: attrgetter(key)(policy) for detail, key in POLICY_KEYS.items()}
    return {detail: name for detail, name in names.items() if name}


def moments_in(text: str, dayfirst: bool | None = None) -> Moments:
    found = each_moment(pa.array([plain_digits(text)], pa.string()))[0]
    return in_order(found, dayfirst)


def each_moment(texts: Texts) -> list[Moments]:
    orders = {order: dates_in(texts, order) for order in (True, False)}
    return [
        {order: moment for order, moment in zip(orders, both, strict=True) if moment is not pd.NaT}
        for both in zip(*orders.values(), strict=True)
    ]


def each_day(texts: Texts) -> list[Moments]:
    """Without the time, whose zone could move the day."""
    days = pc.replace_substring_regex(texts, r"(?:,? +|T)\d\d?:\d\d.*$", "")
    return each_moment(pc.replace_substring_regex(days, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"))


def in_order(moments: Moments, dayfirst: bool | None) -> Moments:
    return {order: each for order, each in moments.items() if order == dayfirst} or moments


def day_words(day: str) -> str:
    moment = pd.Timestamp(day)
    if notation := current_language().notation:
        return notation.date(moment.date())
    return f"{moment.day} {moment.month_name()} {moment.year}"


def which_day(text: str, label: str | Message, days: Mapping[bool, Any]) -> ReadValue:
    if len(set(days.values())) == 1:
        return ReadValue(next(iter(days.values())))
    choices = {day_words(day): day for day in days.values()}
    return ReadValue.ambiguous(text, label, choices, ("dayfirst", tuple(days)))


def read_day(text: str, moments: Moments | None = None) -> ReadValue:
    """An application's date, in ISO 8601. `moments` are what the text can mean, if known."""
    if not (text := plain_digits(text)):
        return ReadValue("")
    if moments is None:
        moments = each_day(pa.array([text], pa.string()))[0]
    days = {order: each.date() for order, each in moments.items() if each.year >= _FIRST_YEAR}
    if past := {order: day.isoformat() for order, day in days.items() if day <= date.today()}:
        return which_day(text, DATE_LABEL, past)
    if days:
        fault = Message(
            INVALID,
            "The application's date, {day}, is in the future.",
            day=day_words(min(days.values()).isoformat()),
        )
    else:
        fault = Message(
            UNREADABLE,
            "“{text:.40}” is not a possible date for an application. Write it as {today}.",
            text=text,
            today=date.today().isoformat(),
        )
    return ReadValue.unread(text, fault)


def letter_languages(policy: Policy) -> dict[str, str]:
    """Their names, by their codes."""
    codes = dict.fromkeys(map(language_of, (*_SHIPPED, *policy.letter.wording)))
    return {code: language_name(code) for code in codes if is_language(code)}


def read_language(text: str, policy: Policy) -> ReadValue:
    """From a tag such as "es-MX", or a name such as "Spanish" or "Español".

    It may be one without letters, which the letter then points out.
    """
    if re.fullmatch(r"[A-Za-z]{2}([-_]\w+)*", text) and is_language(text):
        return ReadValue("-".join(filter(None, [language_of(text), region_of(text)])))
    if code := _codes_by_name(*letter_languages(policy)).get(folded(text.partition("(")[0])):
        return ReadValue(code)
    fault = Message(
        INVALID, "“{text:.40}” is not a language. Write its name, or a code such as es.", text=text
    )
    return ReadValue.unread(text, fault)


def read_system_score(text: str, policy: Policy) -> ReadValue:
    """As the risk that it stands for."""
    system, amount = policy.system, written_amount(text)
    if amount is None or amount.currency or (amount.percent and system.scale == "points"):
        return ReadValue.unread(
            text,
            Message(
                UNREADABLE, "Your system's score must be a number, not “{text:.40}”.", text=text
            ),
        )
    # No scale reaches the thousands, so of two readings the smaller is meant.
    score = min(amount.readings.values(), key=abs)
    if amount.percent and system.scale == "probability":
        score /= 100
    try:
        return ReadValue(system_risk(system, float(score)))
    except XaiError as error:
        return ReadValue.unread(text, Message(INVALID, error.message))


def read_system_decision(text: str, policy: Policy) -> ReadValue:
    # A spreadsheet makes 1 of the code 01.
    alike = [code for code in policy.system.decisions if value_key(code) == (value_key(text) or "")]
    try:
        return ReadValue(system_outcome(policy.system, alike[0] if len(alike) == 1 else text))
    except XaiError as error:
        return ReadValue.unread(text, Message(INVALID, error.message))


@cache
def _codes_by_name(*spoken: str) -> dict[str, str]:
    """Every language's code, by its name in each of the `spoken` ones."""
    names = (each for language in spoken for each in Locale(language).languages.items())
    return {folded(name): code for code, name in names if len(code) == 2}
