"""What a report says of a case, and of the Overview."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from xai_desktop.engine.gradients.result import GradCamResult
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model_names import kind_words
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.results import DOUBTFUL, Attribution, Result, ShapResult, doubt_in
from xai_desktop.engine.summary import from_cutoff, summarise
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.errors import XaiError
from xai_desktop.files.export import Worktable
from xai_desktop.files.saved import SavedCase, SavedWork
from xai_desktop.lessons.texts import Library
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.labels import class_name
from xai_desktop.ui.documents.case_input import case_elements, case_title, thumbnails_of
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Illustration,
    Inline,
    Manuscript,
    Paragraph,
    Segment,
    run_in,
)
from xai_desktop.ui.documents.provenance import glossary, method_segments
from xai_desktop.ui.methods import chart_of
from xai_desktop.wording import moment, score
from xai_desktop.workspace.exhibits.display import Gravity

GRAVITY: dict[Gravity, Phrase] = {
    "bad": Phrase("Serious", context="gravity"),
    "warn": Phrase("Check", context="gravity"),
    "muted": Phrase("Note", context="gravity"),
    "good": Phrase("Good", context="gravity"),
}
UNFINISHED = Phrase("This had not finished when the report was made.")


_MODES = {
    "interventional": Phrase("interventional", context="mode of Shapley values"),
    "path": Phrase("path", context="mode of Shapley values"),
}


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


def case_report(work: SavedWork, library: Library) -> Manuscript:
    case = work.case
    assert case is not None
    if case.prediction is None:
        raise XaiError("There is no prediction to report yet. Wait for it, then try again.")
    first, *others = case_segments(case, 1)
    parts = [
        Segment([*_opening(work, tr("Explanation")), *first.elements], first.sheets),
        *others,
        *method_segments(tr("How this was worked out"), work, how_of_case(case)),
        glossary(library, terms_of_case(case)),
    ]
    return Manuscript(case.title, parts)


def overview_report(work: SavedWork, content: OverviewContent, library: Library) -> Manuscript:
    assert work.case is not None
    found = [each for each in content.findings if each.code != DOUBTFUL]  # the opening has said it
    terms = [*(each.term for each in content.sections), *terms_of_effects(content.effects)]
    parts = [
        Segment(_opening(work, tr("Overview"))),
        findings_segment(Heading(tr("Findings")), found, content.caveat),
        *(section_segment(Heading(each.title), each) for each in content.sections),
        *method_segments(tr("How this was worked out"), work, how_of_effects(content.effects)),
        glossary(library, [*terms, "interval", "seed"]),
    ]
    return Manuscript(work.case.title, parts)


def case_segments(
    case: SavedCase, level: int, problems: Mapping[str, str] | None = None
) -> Iterator[Segment]:
    """Its prediction, with no heading; then its input and its charts. `problems` are by method."""
    prediction, shap, problems = case.prediction, case.results.get("shap"), problems or {}
    assert prediction is not None
    answer = prediction.name if prediction.classes else case.outcome or tr("Predicted")
    lead = f"{case.outcome} = " if case.outcome and prediction.classes else ""
    figure = Inline(
        score(prediction.score, prediction.units), "away" if prediction.is_away else "toward"
    )
    said = [Paragraph([Inline(f"{lead}{answer}"), Inline("  "), figure], "answer")]
    if isinstance(shap, ShapResult):
        said.append(Paragraph(summarise(prediction, shap), "why"))
    yield Segment(said)
    title = case_title(case)
    values = {**case.input["values"], **case.edits} if "values" in case.input else {}
    shown = Segment(
        [
            Heading(title if level == 1 else tr("The case"), level),
            *case_elements(case, 230, across=2),
        ],
        [_sheet(case, title, [(tr("Column"), tr("Value")), *values.items()])] if values else [],
    )
    is_long = len(values) > 24 or len(case.input.get("text", "")) > 1200
    if not is_long:  # else it would push the first chart off the first page
        yield shown
    for method in METHODS.values():
        if result := case.results.get(method.name):
            yield _result_segment(case, result, level)
        elif method.is_due(case.kind, problems):
            why = Paragraph(problems.get(method.name, UNFINISHED.text), "quiet")
            yield Segment([Heading(method.title, level), why])
    if is_long:
        yield shown


def how_of_case(case: SavedCase) -> list[tuple[str, str]]:
    return [pair for name, result in case.results.items() for pair in METHODS[name].how(result)]


def terms_of_case(case: SavedCase) -> list[str]:
    units = [result.units for result in case.results.values() if isinstance(result, Attribution)]
    return [*(key for name in case.results for key in METHODS[name].terms), *units, "interval"]


def how_of_effects(effects: Effects | None) -> Iterator[tuple[str, str]]:
    if effects:
        settings = effects.settings
        units = str(units_words(effects.units))
        if effects.target is not None:
            units = tr("{units} of {target}", units=units, target=class_name(effects.target))
        yield tr("Units"), units
        mode = _MODES[settings.mode]
        if settings.background == "all":
            yield tr("Background"), tr("All rows, {mode}", mode=mode)
        else:
            yield (
                tr("Background"),
                tr("Up to {most:,} rows, {mode}", most=settings.background, mode=mode),
            )
        yield (
            tr("Rows explained"),
            tr("{part:,} of {total:,}", part=len(effects.rows), total=effects.total),
        )
    yield tr("Seed"), str(effects.settings.seed if effects else 0)


def terms_of_effects(effects: Effects | None) -> tuple[str, ...]:
    return ("shap", "background", effects.units) if effects else ()


def findings_segment(heading: Heading, findings: Sequence[Finding], caveat: str) -> Segment:
    said = [finding(each.tone, run_in(each.title).text + each.text) for each in findings]
    rows = [(GRAVITY[each.tone].text, each.title, each.text) for each in findings]
    sheet = Worktable(heading.text, [(tr("Gravity"), tr("Finding"), tr("Detail")), *rows], caveat)
    return Segment([heading, *said, *_quiet(caveat)], [sheet])


def section_segment(heading: Heading, section: Section) -> Segment:
    if section.chart is None:
        return Segment([heading, *_quiet(section.text), *notices(section.notices)])
    note = joined(
        section.text, *section.notices, tr("Its figures are rounded as in the chart.")
    ).text
    return Segment(
        [heading, *notices(section.notices), Illustration(section.chart, section.text)],
        [Worktable(heading.text, section.chart.table(), note)],
    )


def finding(gravity: Gravity, text: str, *lead: Inline) -> Paragraph:
    """The word says what the colour does."""
    mark = [] if gravity == "muted" else [run_in(GRAVITY[gravity].text, gravity)]
    return Paragraph([*mark, *lead, Inline(text)], "finding")


def notices(texts: Iterable[str]) -> list[Paragraph]:
    return [
        Paragraph([run_in(GRAVITY["muted"].text, "warn"), Inline(text)], "notice") for text in texts
    ]


def doubt_paragraph(text: str) -> Paragraph:
    return Paragraph([run_in(tr("In doubt"), "bad"), Inline(text)], "doubt")


def warned(rows: Sequence[Sequence[object]], warning: str) -> Sequence[Sequence[object]]:
    """A sheet is read without its report, so each of its rows repeats any doubt."""
    if not warning:
        return rows
    return [[*row, warning if at else tr("Warning")] for at, row in enumerate(rows)]


def _result_segment(case: SavedCase, result: Result, level: int) -> Segment:
    chart = chart_of(result, thumbnails_of(case))
    title, text = chart.heading()
    own = [each.text for each in result.notices if each not in case.notices]
    rows: Sequence[Sequence[object]] = chart.table()
    if isinstance(result, Attribution):
        head = (
            tr("Part"),
            tr("Weight ({units})", units=units_words(result.units)),
            tr("95 % low"),
            tr("95 % high"),
        )
        parts = (
            (each.label, each.weight, each.weight - each.margin, each.weight + each.margin)
            for each in result.parts
        )
        base = (
            []
            if isinstance(result, GradCamResult)
            else [(tr("Base", context="value that weights start from"), result.base, None, None)]
        )
        rows = [head, *base, *parts]
    name = tr("{label}: {value}", label=case_title(case), value=METHODS[result.method].title)
    return Segment(
        [
            Heading(title, level),
            *_quiet(text),
            *notices(own),
            Illustration(chart, run_in(name).text.rstrip()),
        ],
        [_sheet(case, name, rows, " ".join([*text.splitlines(), *own]))],
    )


def _sheet(
    case: SavedCase, title: str, rows: Sequence[Sequence[object]], note: str = ""
) -> Worktable:
    return Worktable(title, warned(rows, str(doubt_in(case.notices) or "")), note)


def _opening(work: SavedWork, kind: str) -> list[Element]:
    assert work.case is not None
    case = work.case
    about = f"{kind_words(case.model_name)} · {moment(work.saved_at)}"
    if (decision := case.decision) and decision.cutoff is not None:
        event = case.prediction.called(decision.event) if case.prediction else decision.event
        about += f" · {from_cutoff(event, decision.cutoff, decision.units)}"
    doubt = doubt_in(case.notices)
    return [
        Paragraph(kind.upper(), "kind"),
        Heading(case.title, 0),
        Paragraph(about, "quiet"),
        *([doubt_paragraph(doubt.text)] if doubt else []),
        *notices(each.text for each in case.notices if each is not doubt),
    ]


def _quiet(text: str) -> list[Paragraph]:
    return [Paragraph(line, "quiet") for line in text.splitlines()]
