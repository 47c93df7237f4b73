"""What a report says. The markup is the part of HTML that Qt and browsers both know."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np
from skimage.segmentation import find_boundaries

from xai_desktop import __version__
from xai_desktop.engine.data.pictures import resized, resized_labels
from xai_desktop.engine.direction import isolate
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.results import DOUBTFUL, Attribution, ShapResult, doubt_in
from xai_desktop.engine.summary import from_cutoff, summarise
from xai_desktop.errors import XaiError
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.saved import SavedCase, SavedWork
from xai_desktop.lessons.texts import Library, rich
from xai_desktop.ui.charts.anchor_search import AnchorSearch
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.counterexamples import PictureOf
from xai_desktop.ui.charts.labels import class_name
from xai_desktop.ui.methods import chart_of
from xai_desktop.ui.theme import LIGHT
from xai_desktop.wording import cell, exact_number, listing, quantity, score
from xai_desktop.workspace.images.painting import Painting, packed
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.text.passage import Passage

_ASIDE = f'style="color: {LIGHT.faint}"'

STYLE = f"""
p {{ margin-top: 3px; margin-bottom: 0; }}
b {{ font-weight: 600; }}
hr {{ background-color: {LIGHT.border_strong}; }}
table {{ margin-top: 6px; border-collapse: collapse; }}
td {{ border-bottom: 1px solid {LIGHT.border}; vertical-align: top; }}
.h1 {{ font-size: 26px; font-weight: 600; margin-top: 0; }}
.h2 {{ font-size: 15px; font-weight: 600; margin-top: 0; }}
.kind {{ font-size: 11px; font-weight: 600; letter-spacing: 1px; color: {LIGHT.accent_text}; }}
.quiet {{ color: {LIGHT.muted}; }}
.answer {{ font-size: 20px; font-weight: 600; margin-top: 12px; }}
.figure {{ color: {LIGHT.toward_text}; }}
.why {{ font-size: 14px; margin-top: 4px; }}
.term {{ font-size: 11px; margin-top: 5px; color: {LIGHT.muted}; }}
.doubt {{ font-size: 14px; margin-bottom: 6px; color: {LIGHT.bad}; }}
.notice {{ font-size: 11px; color: {LIGHT.warn}; }}
"""


@dataclass(frozen=True)
class Block:
    """Text, and a chart that stays on the same page with it."""

    html: str
    chart: Chart | None = None


class Section(NamedTuple):
    title: str
    text: str
    chart: Chart | None = None
    term: str = ""  # the glossary's entry that explains the chart
    notices: Sequence[str] = ()


class OverviewContent(NamedTuple):
    findings: Sequence[Finding]
    caveat: str  # what the findings leave out
    sections: Sequence[Section]
    effects: Effects | None


def case_blocks(work: SavedWork, library: Library) -> Iterator[Block]:
    case = work.case
    assert case is not None
    if case.prediction is None:
        raise XaiError("There is no prediction to report yet. Wait for it, then try again.")
    prediction, shap = case.prediction, case.results.get("shap")
    answer = prediction.name if prediction.classes else case.outcome or "Predicted"
    lead = f"{_text(case.outcome)} = " if case.outcome and prediction.classes else ""
    why = summarise(prediction, shap) if isinstance(shap, ShapResult) else ""
    figure = _text(score(prediction.score, prediction.units))
    yield Block(
        f'{_opening(work, "Explanation")}<p class="answer">{lead}{_text(answer)} &nbsp;'
        f'<span class="figure">{figure}</span></p><p class="why">{_text(why)}</p>'
    )
    shown = Block(f"<h2>{_text(case_title(case))}</h2>{case_html(case, 230, across=2)}")
    is_long = len(case.input.get("values", ())) > 24 or len(case.input.get("text", "")) > 1200
    if not is_long:  # else it would push the first chart off the first page
        yield shown
    methods = [method for method in METHODS.values() if case.kind in method.kinds]
    for method in methods:
        if result := case.results.get(method.name):
            chart = chart_of(result)
            if isinstance(chart, AnchorSearch):
                chart.picture_of = picture_of(case)
            notices = [each.text for each in result.notices if each not in case.notices]
            yield Block(_section(*chart.heading()) + _notices(notices), chart)
        else:
            yield Block(_section(method.title, "This had not finished when the report was made."))
    if is_long:
        yield shown
    done = {method: case.results[method.name] for method in methods if method.name in case.results}
    yield _method(work, (pair for method, result in done.items() for pair in method.how(result)))
    yield from _preparation(work.origin.preparation)
    units = [result.units for result in done.values() if isinstance(result, Attribution)]
    yield _glossary(
        library, [*(key for method in done for key in method.terms), *units, "interval"]
    )


def overview_blocks(work: SavedWork, content: OverviewContent, library: Library) -> Iterator[Block]:
    yield Block(_opening(work, "Overview"))
    found = "".join(
        f'<p><b>{_text(each.title)}.</b> <span class="quiet">{_text(each.text)}</span></p>'
        for each in content.findings
        if each.code != DOUBTFUL  # the opening has said it
    )
    yield Block(_section("Findings", content.caveat) + found)
    for each in content.sections:
        yield Block(_section(each.title, each.text) + _notices(each.notices), each.chart)
    effects = content.effects
    yield _method(work, _how_of_effects(effects))
    yield from _preparation(work.origin.preparation)
    shap = ("shap", "background", effects.units) if effects else ()
    yield _glossary(library, [*(each.term for each in content.sections), *shap, "interval", "seed"])


def case_title(case: SavedCase) -> str:
    return KINDS[case.kind].saved_title(case).text


def case_html(case: SavedCase, picture_width: int, across: int = 1) -> str:
    return _CASE_HTML[case.kind](case, picture_width, across) if case.input else ""


def picture_of(case: SavedCase) -> PictureOf | None:
    return KINDS[case.kind].saved_picture(case)


def _passage(case: SavedCase, width: int, across: int) -> str:
    passage, pieces, at = Passage.from_json(case.input), [], 0
    for start, end in sorted(passage.removed):
        removed = escape(passage.text[start:end])
        pieces += [escape(passage.text[at:start]), f"<s {_ASIDE}>{removed}</s>"]
        at = end
    shown = "".join(pieces) + escape(passage.text[at:])
    return f'<p class="why" dir="auto" style="white-space: pre-wrap">{shown}</p>'


def _row(case: SavedCase, width: int, across: int) -> str:
    pairs = [
        (name, _exact(value))
        if name not in case.edits
        else (name, f"<b>{_exact(case.edits[name])}</b> <span {_ASIDE}>was {_exact(value)}</span>")
        for name, value in case.input["values"].items()
    ]
    return _table(pairs, across, 55)


def _pictures(case: SavedCase, width: int, across: int) -> str:
    """As the model saw it, and with its regions tinted by their weights."""
    painting = Painting.from_snapshot(case.input)
    shape = painting.picture.shape[:2]
    high, wide = (max(round(2 * width * side / max(shape)), 2) for side in shape)
    size = high, wide
    picture, labels = resized(painting.shown, size), resized_labels(painting.regions.labels, size)
    shown, tinted = [picture], picture.mean(axis=2, keepdims=True).repeat(3, 2) / 2 + 110
    results = map(case.results.get, METHODS)
    result = next((each for each in results if isinstance(each, Attribution)), None)
    if result and result.parts:
        for part in result.parts:
            colour = list(bytes.fromhex((LIGHT.toward if part.weight > 0 else LIGHT.away)[1:]))
            share = 0.85 * abs(part.weight) / (abs(result.parts[0].weight) or 1)
            inside = labels == part.segment
            tinted[inside] += share * (colour - tinted[inside])
        tinted[find_boundaries(labels, mode="inner")] = 255
        shown.append(tinted.astype(np.uint8))
    room = f'width="{size[1] // 2}" height="{size[0] // 2}"'
    alts = ("The picture", "Its regions, tinted by weight")
    tags = (
        f'<img alt="{alt}" {room} src="data:image/png;base64,{packed(each)}">'
        for each, alt in zip(shown, alts, strict=False)
    )
    legend = f"<br><span {_ASIDE}>Orange regions raise the score, and blue ones lower it.</span>"
    return f"<p>{' '.join(tags)}{legend * (len(shown) > 1)}</p>"


_CASE_HTML = {"table": _row, "text": _passage, "image": _pictures}


def _opening(work: SavedWork, kind: str) -> str:
    assert work.case is not None
    case = work.case
    about = f"{case.model_name} · {work.saved_at:%Y-%m-%d %H:%M}"
    if (decision := case.decision) and decision.cutoff is not None:
        event = case.prediction.called(decision.event) if case.prediction else decision.event
        about += f" · {from_cutoff(event, decision.cutoff, decision.units)}"
    head = f'<p class="kind">{kind.upper()}</p><h1>{_text(case.title)}</h1>'
    doubt = doubt_in(case.notices)
    notices = _notices(each.text for each in case.notices if each is not doubt)
    if doubt:
        notices = f'<p class="doubt"><b>In doubt.</b> {_text(doubt.text)}</p>{notices}'
    return f'{head}<p class="quiet">{_text(about)}</p><hr>{notices}'


def _section(title: str, text: str) -> str:
    lines = "".join(f'<p class="quiet">{_text(line)}</p>' for line in text.splitlines())
    return f"<h2>{_text(title)}</h2>{lines}"


def _notices(texts: Iterable[str]) -> str:
    return "".join(f'<p class="notice"><b>Note.</b> {_text(text)}</p>' for text in texts)


def _method(work: SavedWork, how: Iterable[tuple[str, str]]) -> Block:
    case, origin = work.case, work.origin
    assert case is not None
    facts = [("Model", case.model_name), ("Example", origin.example or "")]
    companions = [("Saved with it", place) for place in origin.companions]
    for name, place in (("Model file", origin.model), *companions, ("Data file", origin.data)):
        if place:
            digest = f", SHA-256 {place.sha256[:16]}…" if place.sha256 else ""
            facts.append((name, place.name + digest))
    if origin.model and origin.identity not in ("", origin.model.sha256):
        facts.append(("Model as prepared", f"SHA-256 {origin.identity[:16]}…"))
    if case.prediction and case.prediction.classes:
        names = map(case.prediction.called, case.prediction.classes)
        facts.append(("Classes", listing(map(cell, names), 12)))
    facts += [*((fact[0], fact[-1]) for fact in case.facts), *how]
    facts.append(("Made with", f"XAI Desktop {__version__}"))
    table = _table([(name, _text(text)) for name, text in facts if text], 1, 24)
    return Block(f"<h2>How this was worked out</h2>{table}")


def _preparation(text: str) -> Iterator[Block]:
    preparation = parse_preparation(text) if text else Preparation()
    inputs = [
        each for each in preparation.inputs if each != Input(name=each.name, column=each.name)
    ]
    if not inputs and not preparation.steps:
        return
    lines = [
        (each.name, f"{_text(each.text)} <span {_ASIDE}>· {each.source}</span>") for each in inputs
    ]
    lines += [("Then", _text(f"{step.companion} {step.kind}")) for step in preparation.steps or ()]
    same = "Other inputs are the data's columns as they are." * (inputs != list(preparation.inputs))
    yield Block(_section("How the data was prepared for the model", same) + _table(lines, 1, 24))


def _glossary(library: Library, keys: Sequence[str]) -> Block:
    """A report's reader has no “?” to click."""
    terms = [term for key, term in library.terms.items() if key in keys]
    entries = "".join(
        f'<p class="term"><b>{_text(term.name)}.</b> {rich(term.meaning)}</p>'
        for term in sorted(terms, key=lambda term: term.name.casefold())
    )
    return Block(f"<h2>What the terms mean</h2>{entries}")


def _how_of_effects(effects: Effects | None) -> Iterator[tuple[str, str]]:
    if effects:
        settings = effects.settings
        of = "" if effects.target is None else f" of {class_name(effects.target)}"
        yield "Units", effects.units + of
        count = "All" if settings.background == "all" else f"Up to {settings.background:,}"
        yield "Background", f"{count} rows, {settings.mode}"
        yield "Rows explained", f"{len(effects.rows):,} of {effects.total:,}"
    yield "Seed", str(effects.settings.seed if effects else 0)


def _table(pairs: Sequence[tuple[str, str]], across: int, share: int) -> str:
    """Names, and values that are markup already. `share` is a name's part of the width, in %."""
    cells = [
        f'<td width="{share // across}%"><span {_ASIDE}>{_text(name)}</span></td>'
        f'<td width="{(100 - share) // across}%">{value}</td>'
        for name, value in pairs
    ]
    rows = (f"<tr>{''.join(cells[at : at + across])}</tr>" for at in range(0, len(cells), across))
    return f'<table width="100%" cellspacing="0" cellpadding="3">{"".join(rows)}</table>'


def _exact(value: Any) -> str:
    return _text(
        exact_number(float(f"{value:.7g}")) if isinstance(value, float) else quantity(value)
    )


def _text(text: str) -> str:
    return escape(isolate(text))
