"""The end of a report: what it was made from and how, and what its terms mean."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape

from xai_desktop import __version__
from xai_desktop.engine.model_names import kind_words
from xai_desktop.engine.preparation import Preparation
from xai_desktop.files.export import Worktable
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.saved import SavedWork
from xai_desktop.lessons.texts import Library, rich
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Inline,
    Paragraph,
    Segment,
    Text,
    bare,
    named_values,
    run_in,
)
from xai_desktop.wording import cell, listing

Fact = tuple[str, Text]
_NAME_SHARE = 22
_SOURCES = {"stated": Phrase("stated"), "matched": Phrase("matched"), "guessed": Phrase("guessed")}


def method_segments(
    title: str, work: SavedWork, how: Iterable[Fact], level: int = 1
) -> Iterator[Segment]:
    """One model with its data. `how` adds to what the work says of them."""
    case, origin = work.case, work.origin
    assert case is not None
    facts: list[Fact] = [
        (tr("Model"), str(kind_words(case.model_name))),
        (tr("Example"), origin.example or ""),
    ]
    companions = [(tr("Saved with it"), place) for place in origin.companions]
    for name, place in (
        (tr("Model file"), origin.model),
        *companions,
        (tr("Data file"), origin.data),
    ):
        if place:
            facts.append((name, [Inline(place.name), *_digest(place.sha256)]))
    if origin.model and origin.identity not in ("", origin.model.sha256):
        together = Inline(tr("Its files and its preparation together"))
        facts.append((tr("Model as prepared"), [together, *_digest(origin.identity)]))
    if case.prediction and case.prediction.classes:
        names = map(case.prediction.called, case.prediction.classes)
        facts.append((tr("Classes"), listing(map(cell, names), 12)))
    facts += [*((fact[0], fact[-1]) for fact in case.facts), *how]
    facts.append((tr("Made with"), f"XAI Desktop {__version__}"))
    yield facts_segment(Heading(title, level), facts)
    yield from _preparation(origin.preparation, level + (level > 1))


def facts_segment(heading: Heading, facts: Iterable[Fact], remark: str = "") -> Segment:
    given = [(name, text) for name, text in facts if text]
    remarks: list[Element] = [Paragraph(remark, "quiet")] if remark else []
    rows = [(name, bare(text).replace("\n", "; ")) for name, text in given]
    return Segment(
        [heading, *remarks, named_values(given, _NAME_SHARE)],
        [Worktable(heading.text, [(tr("What"), tr("Value")), *rows], remark)],
    )


def glossary(library: Library, keys: Sequence[str]) -> Segment:
    """A report's reader has no “?” to click."""
    terms = [term for key, term in library.terms.items() if key in keys]
    entries = (
        Paragraph([run_in(term.name, "strong"), Inline(_unmarked(term.meaning))], "term")
        for term in sorted(terms, key=lambda term: term.name.casefold())
    )
    return Segment([Heading(tr("What the terms mean")), *entries])


def _digest(sha256: str | None) -> list[Inline]:
    return [Inline(f"\nSHA-256 {sha256}", "aside")] if sha256 else []


def _unmarked(text: str) -> str:
    return unescape(re.sub("</?b>", "", rich(text)))


def _preparation(text: str, level: int) -> Iterator[Segment]:
    preparation = parse_preparation(text) if text else Preparation()
    inputs = preparation.changed_inputs
    if not inputs and not preparation.steps:
        return
    lines: list[Fact] = [
        (each.name, [Inline(each.text), Inline(f" · {_SOURCES[each.source]}", "aside")])
        for each in inputs
    ]
    lines += [(tr("Then"), f"{step.companion} {step.kind}") for step in preparation.steps or ()]
    same = tr("The inputs are the data's columns as they are.")
    if inputs:
        same = tr("Other inputs are the data's columns as they are.")
    same *= inputs != list(preparation.inputs)
    yield facts_segment(Heading(tr("How the data was prepared for the model"), level), lines, same)
