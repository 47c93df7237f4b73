"""What the policy's forms say: each key's place and explanation, and faults in the forms' words."""

from typing import get_args

from xai_desktop.files.declared import Figure, keys_of
from xai_desktop.lending.policy import (
    Bureau,
    Denial,
    Feature,
    Lender,
    Policy,
    ReasonGroup,
    Stationery,
)
from xai_desktop.messages import Message, Phrase
from xai_desktop.ui.customer.forms import Sections

DECISION: Sections = {
    "How to decide": {
        "adverse_class": "The outcome that means a loan went bad.",
        "cutoff": "Risk is the chance that the model gives that outcome.",
        "reference": "Reasons say where an applicant falls short of these people.",
    },
    "Who is who (optional)": {
        "id_column": "Without one, applications go by their row number.",
        "name_column": "Fills in the letter. You can also type it there.",
        "address_column": "",
    },
    "Seldom changed": {
        "background": "“auto” takes all where the model allows. Or “all”, or a number to draw.",
        "seed": "Any whole number. It fixes that draw, so a decision always repeats.",
    },
}
COLUMN: Sections = {
    "What you may suggest": {
        "change": "Whether an option may ask the customer to change this.",
        "protected": "By law. A prohibited one stops any letter that rests on it.",
        "max_change": "From the customer's own value.",
        "min": "",
        "max": "",
        "step": "",
        "choices": "Limits the options. Categories that go up or down need it.",
        "formula": "If it is worked out from other columns.",
    },
    "How the customer reads it": {
        "label": "",
        "prefix": "",
        "unit": "",
        "reason": "",
        "reason_high": "",
        "reason_low": "",
        "reason_missing": "",
        "decimals": "",
        "percent": "",
        "names": "One a line.",
    },
}
FOR_NUMBERS = {
    *("min", "max", "step", "max_change", "formula"),
    *("prefix", "unit", "decimals", "percent", "reason_high", "reason_low"),
}
GROUP: Sections = {"The group": {"columns": "", "label": "", "reason": "As the letter states it."}}
DENIAL: Sections = {
    "The rule": {"column": "", "reason": "As the letter states it."},
    "It declines if any of these is met": {"above": "", "below": "", "missing": "", "among": ""},
}
LENDER: Sections = {
    "Lender": {
        "name": "Needed to sign a letter off.",
        "contact": "Needed for the plain and EU letters.",
        "debt_advice": "For the EU letter.",
        "address": "Needed for the US and EU letters.",
        "regulator": "Needed for the US notice.",
    }
}
LETTER: Sections = {"Letter": {"template": "", "paper": "If none is chosen, the template's own."}}
BUREAU: Sections = {
    "Credit bureau": dict.fromkeys(("name", "contact", "score_range", "address"), "")
}

ABOUT_GROUPS = (
    "A group turns related columns, such as a loan's amount and its length, into one reason. "
    "None is needed."
)
ABOUT_DENIALS = (
    "An automatic denial declines an application whatever its risk, and is its first reason. "
    "None is needed."
)

_TABLES = {
    "lender": Lender,
    "bureau": Bureau,
    "letter": Stationery,
    "features": Feature,
    "groups": ReasonGroup,
    "denials": Denial,
}
_BARE_KEYS = keys_of(Policy) | keys_of(Feature) | keys_of(Denial)
_NUMBER_IN_TOML = get_args(Figure)[-1].wanted


def in_form_words(fault: Message) -> Message:
    """A message about the file's keys, with the titles of their fields in their place."""
    values = {name: _for_forms(name, value) for name, value in fault.values.items()}
    return Message(fault.code, fault.template, **values)


def _for_forms(name: str, value: object) -> object:
    if isinstance(value, tuple):
        return [_for_forms(name, each) for each in value]
    if isinstance(value, Message):
        return Phrase("a number") if value == _NUMBER_IN_TOML else in_form_words(value)
    if name in ("path", "key", "keys"):
        return _title(str(value))
    return Phrase("Either way") if name == "either_way" else value


def _title(path: str) -> str:
    table, _, rest = path.partition(".")
    if not (rest and table in _TABLES):
        return _BARE_KEYS[path].title if path in _BARE_KEYS else path
    keys = keys_of(_TABLES[table])
    item, _, name = rest.rpartition(".")
    if name not in keys or (not item and table in ("features", "groups", "denials")):
        item, name = rest, ""
    item = f"Rule {item}" if table == "denials" else item or _BARE_KEYS[table].title
    return f"{item}: {keys[name].title}" if name else item
