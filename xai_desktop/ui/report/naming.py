"""Pins, their choices and their models, in words."""

import json
from collections.abc import Iterator
from typing import Any

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.overview.sizes import SIZES
from xai_desktop.engine.summary import from_cutoff
from xai_desktop.messages import Phrase
from xai_desktop.ui.documents.manuscript import Emphasis, Inline, Text
from xai_desktop.ui.documents.provenance import Fact
from xai_desktop.ui.overview.pins import HOMES
from xai_desktop.ui.preparation.verdicts import LOOKS
from xai_desktop.wording import cell, exact_number, listing, quoted
from xai_desktop.workspace.document import pin_title
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.pairing import Pairing, row_title
from xai_desktop.workspace.report import CasePin, OverviewPin, Pinned, Request
from xai_desktop.workspace.reporting.dossier import Dossier

_LONGEST_PART = 40  # of a title, in characters
_VERDICTS: dict[str, Emphasis] = {"confirmed": "good", "plausible": "warn", "doubtful": "bad"}
# Any other field of `Choices` is called by its own name.
_CHOICES = {
    "rows": "only rows where",
    "weights": "weighted by",
    "by": "groups by",
    "trends": "stated directions",
    "miss_cost": "cost of a miss",
    "alarm_cost": "cost of a false alarm",
    "noise": "noise as a share of each column's spread",
    "odds": "at odds of",
    "doubling": "points to double the odds",
    "split": "split at",
}


def title_of_pin(pin: Pinned, pairing: Pairing | None) -> str:
    if isinstance(pin, CasePin):
        return pin_title(pairing, pin.case) if pairing else row_title(pin.case.row).text
    if isinstance(pin, OverviewPin):
        title = HOMES[pin.chart].title if pin.chart in HOMES else pin.chart
        title = Phrase("A finding").text if pin.finding else title
        split = pin.grouping.column if pin.grouping and pin.grouping.split else ""
        subject = pin.column or str(split)
    else:
        title = EXHIBITS[pin.exhibit].title.text if pin.exhibit in EXHIBITS else pin.exhibit
        subject = pin.choices.column or pin.choices.by
    about = [_short(subject)] if subject else []
    if isinstance(pin, Request) and (split := pin.choices.split.strip()):
        about.append(f"split at {_short(split)}")
    if text := filter_of(pin).strip():
        about.append(f"where {_short(text)}")
    return f"{title} ({', '.join(about)})" if about else title


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_PART else f"{text[:_LONGEST_PART]}…"


def filter_of(pin: Pinned) -> str:
    if isinstance(pin, OverviewPin):
        return pin.grouping.text if pin.grouping else ""
    return pin.choices.rows if isinstance(pin, Request) else ""


def choices_said(pin: Pinned, dossier: Dossier | None) -> list[str]:
    """All that it was worked out with, beyond the document's event and cutoff."""
    if isinstance(pin, CasePin):
        return _joined(pin.case.groups)
    said = [f"only rows where {text}" if (text := filter_of(pin).strip()) else "no filter"]
    if isinstance(pin, OverviewPin):
        grouping, size = pin.grouping, pin.size
        said += [f"{len(grouping.lassoed):,} lassoed rows"] if grouping and grouping.lassoed else []
        said += [f"class “{pin.explained}”"] if pin.explained else []
        said += [each.title.text.lower() for at, each in enumerate(SIZES) if at == size]
        return said + _joined(pin.groups)
    uses = EXHIBITS[pin.exhibit].uses if pin.exhibit in EXHIBITS else ()
    for name in dict.fromkeys((*uses, "split")):
        if name != "rows" and (value := _choice(getattr(pin.choices, name))):
            said.append(f"{_CHOICES.get(name, name.replace('_', ' '))} {value}")
    if "weights" in uses and pin.choices.weights == Choices.weights:
        said.append("no weights")
    return said


def at_a_glance(dossier: Dossier) -> list[Text]:
    """Its name, rows, event with its cutoff, and verdict."""
    pairing, model = dossier.pairing, dossier.pairing.model
    decided, verdict = "–", Inline("–")
    if model.classes:
        event, cutoff = model.class_names[pairing.event], model.cutoff_for(pairing.event)
        decided = (
            quoted([cell(event)])
            if cutoff is None
            else from_cutoff(event, cutoff, model.units).text
        )
    if model.feeding:
        verdict = Inline(model.feeding.verdict.capitalize(), _VERDICTS[model.feeding.verdict])
    return [dossier.title, f"{len(pairing.table):,}", decided, [verdict]]


def facts_of(dossier: Dossier) -> Iterator[Fact]:
    """What saved work does not say of a model with its data."""
    pairing, model, opening = dossier.pairing, dossier.pairing.model, dossier.work.origin.opening
    yield "Rows", f"{len(pairing.table):,}"
    yield "Outcome", "None" if pairing.outcome is None else str(pairing.outcome)
    for name, key in (("Read with", "options"), ("Renamed", "mapping")):
        yield name, json.dumps(opening[key], ensure_ascii=False) if opening.get(key) else ""
    yield "Set aside", listing(sorted(pairing.source.set_aside), 100)
    if model.classes:
        names = map(cell, model.class_names)
        called = (
            name if name == label else f"{name} ({label})"
            for name, label in zip(names, map(cell, model.classes), strict=True)
        )
        event, cutoff = model.class_names[pairing.event], model.cutoff_for(pairing.event)
        yield "Classes", listing(called, 12)
        yield "Event", cell(event)
        if cutoff is None:
            yield "Cutoff", "None: the likeliest class is predicted"
        else:
            exactly = f" ({model.units} {exact_number(cutoff)})"
            said = from_cutoff(event, cutoff, model.units).text
            yield "Cutoff", [Inline(said), Inline(exactly, "aside")]
    yield "Comparison group", pairing.decision.comparison
    yield "Counted as one", "; ".join(quoted(group, 100) for group in dossier.groups)
    if (feeding := model.feeding) is None:
        yield (
            "Preparation",
            Phrase("The model was made from this data, and takes it as it is.").text,
        )
    else:
        look, found = LOOKS[feeding.verdict], (f"\n{each.text}" for each in feeding.evidence)
        verdict = Inline(f"{feeding.verdict.capitalize()}. ", _VERDICTS[feeding.verdict])
        yield (
            "Preparation's verdict",
            [verdict, Inline(str(look.meaning)), Inline("".join(found), "aside")],
        )
        made = feeding.preparation
        if not pairing.preparation or not (made.changed_inputs or made.steps):
            yield "Preparation", Phrase("The model takes the data's columns as they are.").text
    yield "Notices", "\n".join(each.text for each in pairing.notices)


def _choice(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(
            " ".join(map(str, each)) if isinstance(each, tuple) else each for each in value
        )
    return exact_number(value) if isinstance(value, float) else str(value).strip()


def _joined(groups: tuple[tuple[str, ...], ...]) -> list[str]:
    return [f"{quoted(group, 100)} as one" for group in groups]
