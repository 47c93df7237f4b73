"""Pins, their choices and their models, in words."""

import json
from collections.abc import Iterator
from typing import Any

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.overview.sizes import SIZES
from xai_desktop.engine.summary import from_cutoff
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.manuscript import Emphasis, Inline, Text, run_in
from xai_desktop.ui.documents.provenance import Fact
from xai_desktop.ui.overview.pins import HOMES
from xai_desktop.ui.preparation.verdicts import LOOKS
from xai_desktop.wording import cell, exact_number, listing, quoted, series, whole
from xai_desktop.workspace.document import pin_title
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.pairing import Pairing, row_title
from xai_desktop.workspace.report import CasePin, OverviewPin, Pinned, Request
from xai_desktop.workspace.reporting.dossier import Dossier

_LONGEST_PART = 40  # of a title, in characters
_VERDICTS: dict[str, Emphasis] = {"confirmed": "good", "plausible": "warn", "doubtful": "bad"}
_TRENDS = {"rising": Phrase("rising"), "falling": Phrase("falling")}
# By the field of `Choices`. Any other is called by its own name.
_CHOICES = {
    "weights": Phrase("weighted by {value}"),
    "seed": Phrase("seed {value}"),
    "by": Phrase("groups by {value}"),
    "column": Phrase("column {value}"),
    "trends": Phrase("stated directions {value}"),
    "miss_cost": Phrase("cost of a miss {value}"),
    "alarm_cost": Phrase("cost of a false alarm {value}"),
    "noise": Phrase("noise as a share of each column's spread {value}"),
    "points": Phrase("points {value}"),
    "odds": Phrase("at odds of {value}"),
    "doubling": Phrase("points to double the odds {value}"),
    "split": Phrase("split at {value}"),
    "row": Phrase("row {value}"),
    "other_row": Phrase("other row {value}"),
}


def title_of_pin(pin: Pinned, pairing: Pairing | None) -> str:
    if isinstance(pin, CasePin):
        return pin_title(pairing, pin.case) if pairing else row_title(pin.case.row).text
    if isinstance(pin, OverviewPin):
        title = str(HOMES[pin.chart].title) if pin.chart in HOMES else pin.chart
        title = tr("A finding") if pin.finding else title
        split = pin.grouping.column if pin.grouping and pin.grouping.split else ""
        subject = pin.column or str(split)
    else:
        title = EXHIBITS[pin.exhibit].title.text if pin.exhibit in EXHIBITS else pin.exhibit
        subject = pin.choices.column or pin.choices.by
    about = [_short(subject)] if subject else []
    if isinstance(pin, Request) and (split := pin.choices.split.strip()):
        about.append(tr(_CHOICES["split"], value=_short(shown_filter(split))))
    if text := filter_of(pin).strip():
        about.append(tr("where {filter}", filter=_short(shown_filter(text))))
    return tr("{title} ({details})", title=title, details=series(about)) if about else title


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
    text = shown_filter(filter_of(pin).strip())
    said = [tr("only rows where {filter}", filter=text) if text else tr("no filter")]
    if isinstance(pin, OverviewPin):
        grouping, size = pin.grouping, pin.size
        if grouping and (count := len(grouping.lassoed or ())):
            said.append(tr(("{count:,} lassoed row", "{count:,} lassoed rows"), count=count))
        said += [tr("class “{label}”", label=pin.explained)] if pin.explained else []
        said += [each.title.text for at, each in enumerate(SIZES) if at == size]
        return said + _joined(pin.groups)
    uses = EXHIBITS[pin.exhibit].uses if pin.exhibit in EXHIBITS else ()
    for name in dict.fromkeys((*uses, "split")):
        if name != "rows" and (value := _choice(getattr(pin.choices, name))):
            value = shown_filter(value) if name == "split" else value
            said.append(tr(_CHOICES[name], value=value) if name in _CHOICES else f"{name} {value}")
    if "weights" in uses and pin.choices.weights == Choices.weights:
        said.append(tr("no weights"))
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
        word, emphasis = LOOKS[model.feeding.verdict].title, _VERDICTS[model.feeding.verdict]
        verdict = Inline(word.text, emphasis)
    return [dossier.title, whole(len(pairing.table)), decided, [verdict]]


def facts_of(dossier: Dossier) -> Iterator[Fact]:
    """What saved work does not say of a model with its data."""
    pairing, model, opening = dossier.pairing, dossier.pairing.model, dossier.work.origin.opening
    yield tr("Rows"), whole(len(pairing.table))
    yield (
        tr("Outcome", context="the column that a model predicts"),
        tr("None") if pairing.outcome is None else str(pairing.outcome),
    )
    for name, key in ((tr("Read with"), "options"), (tr("Renamed"), "mapping")):
        yield name, json.dumps(opening[key], ensure_ascii=False) if opening.get(key) else ""
    yield tr("Set aside"), listing(sorted(pairing.source.set_aside), 100)
    if model.classes:
        names = map(cell, model.class_names)
        called = (
            name if name == label else f"{name} ({label})"
            for name, label in zip(names, map(cell, model.classes), strict=True)
        )
        event, cutoff = model.class_names[pairing.event], model.cutoff_for(pairing.event)
        yield tr("Classes"), listing(called, 12)
        yield tr("Event"), cell(event)
        if cutoff is None:
            yield tr("Cutoff"), tr("None: the likeliest class is predicted")
        else:
            exactly = f" ({units_words(model.units)} {exact_number(cutoff)})"
            said = from_cutoff(event, cutoff, model.units).text
            yield tr("Cutoff"), [Inline(said), Inline(exactly, "aside")]
    yield tr("Comparison group"), pairing.decision.comparison
    yield tr("Counted as one"), "; ".join(quoted(group, 100) for group in dossier.groups)
    if (feeding := model.feeding) is None:
        yield (
            tr("Preparation"),
            tr("The model was made from this data, and takes it as it is."),
        )
    else:
        look, found = LOOKS[feeding.verdict], (f"\n{each.text}" for each in feeding.evidence)

        yield (
            tr("Preparation's verdict"),
            [
                run_in(look.title.text, _VERDICTS[feeding.verdict]),
                Inline(str(look.meaning)),
                Inline("".join(found), "aside"),
            ],
        )
        made = feeding.preparation
        if not pairing.preparation or not (made.changed_inputs or made.steps):
            yield tr("Preparation"), tr("The model takes the data's columns as they are.")
    yield tr("Notices"), "\n".join(each.text for each in pairing.notices)


def _choice(value: Any) -> str:
    if isinstance(value, tuple):
        return series(f"{column} {_TRENDS[trend]}" for column, trend in value)
    return exact_number(value) if isinstance(value, float) else str(value).strip()


def _joined(groups: tuple[tuple[str, ...], ...]) -> list[str]:
    return [tr("{columns:quoted,100} as one", columns=group) for group in groups]
