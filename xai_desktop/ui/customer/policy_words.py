"""What the policy's forms say: each key's place and explanation, and faults in the forms' words."""

from typing import get_args

from xai_desktop.files.declared import Figure, keys_of
from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.policy import (
    Bureau,
    Denial,
    Feature,
    Lender,
    LendersSystem,
    Periods,
    Policy,
    ReasonGroup,
    Stationery,
    Tier,
)
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.ui.customer.forms import Sections

DECISION: Sections = {
    Phrase("How to decide"): {
        "adverse_class": Phrase("The outcome that means a loan went bad."),
        "cutoff": Phrase("Risk is the chance that the model gives that outcome."),
        "reference": Phrase("Reasons say where an applicant falls short of these people."),
    },
    Phrase("Who is who (optional)"): {
        "id_column": Phrase("Without one, applications go by their row number."),
        "name_column": Phrase("Fills in the letter. You can also type it there."),
        "address_column": "",
    },
    Phrase("Seldom changed"): {
        "background": Phrase(
            "“{auto}” takes all where the model allows. Or “{all}”, or a number to draw.",
            auto="auto",
            all="all",
        ),
        "seed": Phrase("Any whole number. It fixes that draw, so a decision always repeats."),
    },
}
REFERRAL: Sections = {
    Phrase("Referral"): {
        "refer_from": Phrase("From here up to the cutoff, a person decides. Empty for none.")
    }
}
PERIODS: Sections = {
    Phrase("Periods (0 for no deadline)"): {
        "notice": Phrase("From the application's date."),
        "counteroffer": "",
        "information": "",
    }
}
TIER: Sections = {
    Phrase("The tier"): {
        "name": Phrase("As the letter states it."),
        "below": Phrase("Such as 10 %."),
        "rate": Phrase("Optional."),
    }
}
DETAILS: Sections = {
    Phrase("More about each application (optional)"): {
        "co_name_column": Phrase("A co-applicant gets a copy of each letter."),
        "co_address_column": "",
        "date_column": Phrase("The day that a notice is due follows from it."),
        "language_column": Phrase("With codes such as en, es, de or fr."),
    }
}
SYSTEM: Sections = {
    Phrase("If your own system has already decided (optional)"): {
        "score_column": Phrase("An officer reviews where this model disagrees."),
        "scale": "",
        "tolerance": "",
        "decision_column": "",
        "decisions": Phrase("One a line: {codes:listing,6,or}.", codes=get_args(Outcome)),
    },
    Phrase("If its score is in points"): {
        "base_points": "",
        "base_odds": "",
        "points_to_double": "",
    },
}
NAMING: Sections = {
    Phrase("This policy"): {
        "name": Phrase("Officers see it, and a package needs it."),
        "version": Phrase("Once it has a name, each change asks for a new one."),
    }
}
COLUMN: Sections = {
    Phrase("What you may suggest"): {
        "change": Phrase("Whether an option may ask the customer to change this."),
        "protected": Phrase("By law. A prohibited one stops any letter that rests on it."),
        "max_change": Phrase("From the customer's own value."),
        "min": "",
        "max": "",
        "step": "",
        "choices": Phrase("Limits the options. Categories that go up or down need it."),
        "formula": Phrase("If it is worked out from other columns."),
        "term": Phrase("For a term of the loan, such as its amount."),
    },
    Phrase("How the customer reads it"): {
        "label": "",
        "prefix": "",
        "unit": "",
        "reason_high": "",
        "reason_low": "",
        "reason_missing": "",
        "reason": Phrase("For any value that the others do not cover."),
        "reason_when": Phrase("Choose “Either way” only for words that claim no direction."),
        "reason_for": Phrase("One a line."),
        "decimals": "",
        "percent": "",
        "names": Phrase("One a line."),
    },
    Phrase("What an application must have"): {
        "required": "",
        "valid_min": Phrase("An officer cannot enter a value beyond these."),
        "valid_max": "",
    },
}
FOR_NUMBERS = {
    *("min", "max", "step", "max_change", "formula"),
    *("prefix", "unit", "decimals", "percent", "reason_high", "reason_low"),
    *("valid_min", "valid_max"),
}
GROUP: Sections = {
    Phrase("The group"): {
        "columns": "",
        "label": "",
        "reason": Phrase("As the letter states it."),
        "any_column": "",
    }
}
DENIAL: Sections = {
    Phrase("The rule"): {"column": "", "reason": Phrase("As the letter states it.")},
    Phrase("It declines if any of these is met"): {
        "above": "",
        "below": "",
        "missing": "",
        "among": "",
    },
}
LENDER: Sections = {
    Phrase("Lender"): {
        "name": Phrase("Needed to sign a letter off."),
        "contact": Phrase("Needed for the plain and EU letters."),
        "debt_advice": Phrase("For the EU letter."),
        "address": Phrase("Needed for the US and EU letters."),
        "regulator": Phrase("Needed for the US notice."),
    }
}
BUREAU: Sections = {
    Phrase("Credit bureau"): dict.fromkeys(("name", "contact", "score_range", "address"), "")
}

ABOUT_GROUPS = Phrase(
    "A group turns related columns, such as a loan's amount and its length, into one reason. "
    "None is needed."
)
ABOUT_DENIALS = Phrase(
    "An automatic denial declines an application whatever its risk, and is its first reason. "
    "None is needed."
)
ABOUT_TIERS = Phrase(
    "An approval gets the first tier whose risk it is below, so list them from the lowest risk. "
    "None is needed."
)

NUMBERED = {"denials": Phrase("Rule {number}"), "tiers": Phrase("Tier {number}")}

_TABLES = {
    "system": LendersSystem,
    "periods": Periods,
    "tiers": Tier,
    "lender": Lender,
    "bureau": Bureau,
    "letter": Stationery,
    "features": Feature,
    "groups": ReasonGroup,
    "denials": Denial,
}
_BARE_KEYS = keys_of(LendersSystem) | keys_of(Policy) | keys_of(Feature) | keys_of(Denial)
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
        return field_title(str(value))
    return Phrase("Either way") if name == "either_way" else value


def field_title(path: str) -> str:
    """What the forms call a key such as "features.LOAN.step"."""
    table, _, rest = path.partition(".")
    if not (rest and table in _TABLES):
        return str(_BARE_KEYS[path].title) if path in _BARE_KEYS else path
    keys = keys_of(_TABLES[table])
    item, _, name = rest.rpartition(".")
    if name not in keys or (not item and table in ("features", "groups", "denials", "tiers")):
        item, name = rest, ""
    if table in NUMBERED:
        item = tr(NUMBERED[table], number=item)
    item = item or str(_BARE_KEYS[table].title)
    return f"{item}: {keys[name].title}" if name else item
