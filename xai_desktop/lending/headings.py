"""Which column of a day's file holds which input, and which detail."""

import re
from collections.abc import Mapping, Sequence

from xai_desktop.engine.data.matching import (
    MissingColumnsError,
    match_columns,
    refuse_several,
    squeezed,
)
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import suggest
from xai_desktop.lending.details import named_columns
from xai_desktop.lending.policy import Policy
from xai_desktop.messages import Phrase

# Where the policy names no column. Only names count: a few rows say nothing about a column.
_WHOSE = "(app|application|applicant|customer|client|borrower|account|loan|case)"
_USUAL = {
    "reference": rf"{_WHOSE}?(id|ref|reference)|{_WHOSE}(no|nr|number)",
    "name": r"(applicant|customer|client|full)?name",
    "address": r"(applicant|customer|client|postal)?address",
    "co_name": r"coapplicants?(name)?",
    "co_address": r"coapplicants?address",
    "date": r"(application)?date|dateof(the)?application",
    "language": r"(letters?)?language",
}
_MEANINGS = {
    "reference": Phrase("the ID"),
    "name": Phrase("the name"),
    "address": Phrase("the address"),
    "co_name": Phrase("the co-applicant"),
    "co_address": Phrase("the co-applicant's address"),
    "date": Phrase("the application's date"),
    "language": Phrase("the letter's language"),
}
_NEEDED = {
    "reference": Phrase("Without it, an application cannot be found again."),
    "system_score": Phrase("Without it, your system's risk would go unchecked."),
    "system_decision": Phrase("Without it, a letter could contradict your system's decision."),
}
_WITHOUT = {
    "name": Phrase("Type each name before its letter is printed."),
    "address": Phrase("Type each address before its letter is printed."),
    "co_name": Phrase("No letter will name a co-applicant."),
    "co_address": Phrase("No letter will have a co-applicant's address."),
    "date": Phrase("Notices are due from the day of the decision, which may be too late."),
    "language": Phrase("Every letter will be in the policy's language."),
}


def input_places(labels: Mapping[str, str], names: Sequence[str]) -> dict[str, int]:
    """Each input's column, by its name or else its label. `labels` are by the inputs' names."""
    found = match_columns(labels, names)
    spare = [name for name in names if name not in found.values()]
    shared = [squeezed(label) for label in labels.values()]
    for key, label in labels.items():
        if key in found:
            continue
        # A label that two inputs have names neither.
        wanted = {squeezed(key), *[squeezed(label)] * (shared.count(squeezed(label)) == 1)} - {""}
        alike = [name for name in spare if squeezed(name) in wanted]
        refuse_several(key, alike)
        if alike:
            found[key] = alike[0]
            spare.remove(alike[0])
    if missing := [key for key in labels if key not in found]:
        raise MissingColumnsError(missing, spare, "table")
    return {key: names.index(found[key]) for key in labels}


def needed_details(policy: Policy) -> list[str]:
    """The headings without which a table is refused, beside the inputs'."""
    return [name for detail, name in named_columns(policy).items() if detail in _NEEDED]


def detail_places(
    policy: Policy, names: Sequence[str], inputs: Mapping[str, int], id_column: str = ""
) -> tuple[dict[str, int], list[Notice]]:
    """Each detail's column, by the field of `Applicant`. `id_column` is head office's own."""
    places, notices, named = {}, [], named_columns(policy)
    for detail, name in named.items():
        alike = [each for each in names if squeezed(each) == squeezed(name)]
        if found := match_columns([name], names).get(name) or (len(alike) == 1 and alike[0]):
            places[detail] = names.index(found)
        elif detail in _NEEDED:
            raise XaiError(
                "The table lacks the column “{name}”, which the policy asks for. {why} {suggest}",
                name=name,
                why=_NEEDED[detail],
                suggest=suggest(name, list(names)),
            )
        else:
            notices.append(
                Notice(
                    "no-detail",
                    "There is no column “{name}”. {result}",
                    name=name,
                    result=_WITHOUT[detail],
                )
            )
    taken, guesses = {*places.values(), *inputs.values()}, []
    for detail, pattern in _USUAL.items():
        usual = [at for at, name in enumerate(names) if re.fullmatch(pattern, squeezed(name))]
        if detail == "reference" and id_column and (own := match_columns([id_column], names)):
            usual = usual or [names.index(own[id_column])]
        if detail not in named and len(usual := [at for at in usual if at not in taken]) == 1:
            places[detail] = usual[0]
            guesses.append(Phrase("“{name}” as {it}", name=names[usual[0]], it=_MEANINGS[detail]))
    if guesses:
        notices.append(
            Notice(
                "guessed-details",
                "By their names, these columns were read: {guesses:listing,7}.",
                guesses=guesses,
            )
        )
    return places, notices


def is_usual(name: str) -> bool:
    return any(re.fullmatch(pattern, squeezed(name)) for pattern in _USUAL.values())
