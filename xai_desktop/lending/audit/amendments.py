"""What a correction has changed."""

from typing import NamedTuple

from xai_desktop.lending.casework import Casework
from xai_desktop.lending.screen_words import for_screen
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import cell

_PERSONAL = {
    "name": Phrase("Name", context="of a person"),
    "address": Phrase("Address"),
    "co_name": Phrase("Co-applicant"),
    "co_address": Phrase("Co-applicant's address"),
}
_OTHER = {
    "date": Phrase("Date of the application"),
    "language": Phrase("Language"),
    "system_score": Phrase("Your system's risk"),
    "system_decision": Phrase("Your system's decision"),
}


class Amendment(NamedTuple):
    label: str
    before: str
    after: str
    is_personal: bool = False  # a name or an address, which no report shows


def amendments(before: Casework, after: Casework) -> list[Amendment]:
    old, new = before.applicant, after.applicant
    decisions = (for_screen(each.decision, each.policy) for each in (before, after))
    shown = [{fact.name: fact for fact in each.data} for each in decisions]
    found = []
    for name, value in new.inputs.items():
        if name in old.inputs and (earlier := old.inputs[name]) != value:
            then, now = (facts.get(name) for facts in shown)
            if then and now and then.shown != now.shown:
                found.append(Amendment(now.label, then.shown, now.shown))
            else:  # the policy's rounding would hide the change
                found.append(Amendment(now.label if now else name, cell(earlier), cell(value)))
    for name, label in (_PERSONAL | _OTHER).items():
        if (values := (getattr(old, name), getattr(new, name)))[0] != values[1]:
            texts = (tr("none") if each in ("", None) else cell(each) for each in values)
            found.append(Amendment(label.text, next(texts), next(texts), name in _PERSONAL))
    return found
