"""The report of an outline: a summary, the analyst's parts, and what they were made from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import NamedTuple

from xai_desktop import __version__
from xai_desktop.engine.results import DOUBTFUL, doubt_in
from xai_desktop.files.export import Worktable
from xai_desktop.lessons.texts import Library
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents import report_content as said
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Inline,
    Manuscript,
    Paragraph,
    Segment,
    TableOfContents,
    TextTable,
    run_in,
)
from xai_desktop.ui.documents.provenance import glossary, method_segments
from xai_desktop.ui.overview.pins import pinned_content
from xai_desktop.ui.report.exhibit_content import exhibit_segment
from xai_desktop.ui.report.naming import at_a_glance, choices_said, facts_of, title_of_pin
from xai_desktop.wording import moment
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Gravity
from xai_desktop.workspace.report import CasePin, OverviewPin, Pinned, Remark, Request, tokens_of
from xai_desktop.workspace.reporting.dossier import Compilation, Dossier
from xai_desktop.workspace.reporting.side_work import Standing

_MOST_IN_SUMMARY = 8  # of the findings to check; serious ones are all there
_LEAST_CONTENTS = 8  # headings; a shorter report is leafed through
UNTITLED = Phrase("Model report")


class _Flag(NamedTuple):
    gravity: Gravity
    text: str
    number: str  # of its part
    title: str  # with that number
    source: str  # its models and data, where they are not the report's main ones

    @property
    def lead(self) -> tuple[Inline, Inline]:
        name = self.title.removeprefix(self.number).strip()
        source = f" · {self.source}" if self.source else ""
        see = tr("(see {part})", part=self.number)
        return Inline(name, "strong"), Inline(f"{source} {see}\n", "aside")


def outline_report(
    compiled: Compilation, library: Library, remarks: Sequence[str] = ()
) -> Manuscript:
    """`remarks` are said at its head."""
    body, title = _Body(compiled), compiled.outline.title.strip() or UNTITLED.text
    parts = [*body.segments, *body.method(), glossary(library, [*body.terms, "interval", "seed"])]
    # Not the headings inside a case, nor the files under the method.
    listed = [
        each
        for part in parts
        for each in part.elements
        if isinstance(each, Heading) and (each.level == 1 or each in body.headings)
    ]
    contents = [Segment([Heading(tr("Contents")), TableOfContents(listed)])]
    has_contents = len(listed) >= _LEAST_CONTENTS
    parts = [
        _opening(title, compiled, body.main, remarks),
        *body.summary(),
        *contents * has_contents,
        *parts,
    ]
    return Manuscript(title, parts)


def _opening(title: str, compiled: Compilation, main: str, remarks: Sequence[str]) -> Segment:
    dossiers = compiled.dossiers.values()
    made = f"{moment(datetime.now())} · XAI Desktop {__version__}"
    elements: list[Element] = [Heading(title, 0), Paragraph(made, "quiet")]
    for each in dossiers:
        if doubt := doubt_in(each.pairing.notices):
            elements.append(said.doubt_paragraph(f"{each.title}: {doubt.text}"))
    if dossiers:
        head = (tr("Model and data"), tr("Rows"), tr("Event and cutoff"), tr("Preparation"))
        rows = list(map(at_a_glance, dossiers))
        elements.append(TextTable(rows, (42, 11, 32, 15), head, frozenset({1})))
    if len(dossiers) > 1:
        about = Phrase("Unless a part names another, it is about {main}.", main=main)
        elements.append(Paragraph(about.text, "quiet"))
    sheet = Worktable(tr("Remarks"), [(tr("Remark"),), *((each,) for each in remarks)])
    return Segment([*elements, *said.notices(remarks)], [sheet] if remarks else [])


class _Body:
    """Numbers the parts, and gathers what the summary and the last pages say of them."""

    def __init__(self, compiled: Compilation) -> None:
        self.segments: list[Segment] = []
        self.terms: list[str] = []
        self.headings: list[Heading] = []  # of its pins
        self._dossiers = dossiers = compiled.dossiers
        titles = Counter(
            dossiers[pin.pairing].title
            for pin in compiled.outline.pinned
            if pin.pairing in dossiers
        )
        self.main = max(titles, key=titles.__getitem__, default="")  # most parts are about it
        self._flags: list[_Flag] = []
        self._missing: list[str] = []
        self._settings: list[tuple[str, str, str]] = []
        self._waiting: list[Element] = []  # a heading stays with what follows it
        self._has_findings = False
        chapter, part, is_inside = 0, 0, False
        for entry, standing in zip(compiled.outline.entries, compiled.standings, strict=True):
            if not isinstance(entry, Remark):
                chapter, part = (chapter, part + 1) if is_inside else (chapter + 1, 0)
                number = f"{chapter}.{part}" if is_inside else str(chapter)
                self._add_pin(entry, standing, number, 1 + is_inside)
            elif entry.is_heading and entry.text.strip():
                chapter, part, is_inside = chapter + 1, 0, True
                self._waiting.append(Heading(f"{chapter}  {entry.text.strip()}"))
            elif lines := [line for line in entry.text.splitlines() if line.strip()]:
                self._add(Segment([Paragraph(line) for line in lines]))
        if self._waiting:
            self._add(Segment([]))

    def summary(self) -> Iterator[Segment]:
        if not self._has_findings and not self._missing:
            return
        serious, others = (
            [each for each in self._flags if each.gravity == gravity] for gravity in ("bad", "warn")
        )
        # Each chapter has its first say before any has a second.
        turns: Counter[str] = Counter()
        ranks = []
        for each in others:
            turns[chapter := each.number.partition(".")[0]] += 1
            ranks.append(turns[chapter])
        first = sorted(range(len(others)), key=ranks.__getitem__)
        kept = sorted(first[: max(_MOST_IN_SUMMARY - len(serious), 0)])
        shown = [*serious, *(others[at] for at in kept)]
        elements: list[Element] = [Heading(tr("Summary"))]
        for _, (head, *same) in groupby(shown, lambda each: (each.gravity, each.number)):
            text = "\n".join(each.text for each in (head, *same))
            elements.append(said.finding(head.gravity, text, *head.lead))
        if rest := [each for at, each in enumerate(others) if at not in kept]:
            more = Phrase(
                (
                    "{count} more finding is to be checked, in {parts:listing,20}.",
                    "{count} more findings are to be checked, in {parts:listing,20}.",
                ),
                count=len(rest),
                parts=list(dict.fromkeys(each.number for each in rest)),
            )
            elements.append(Paragraph(more.text, "quiet"))
        if not shown and self._has_findings:
            calm = Phrase("None of the findings below is marked as serious, or as one to check.")
            elements.append(Paragraph(calm.text))
        if self._missing:
            gaps = Phrase(
                "Not worked out, or not wholly, for the reasons given there: {parts:listing,20}.",
                parts=self._missing,
            )
            elements += said.notices([gaps.text])
        rows = [(each.title, said.GRAVITY[each.gravity].text, each.text) for each in self._flags]
        yield Segment(
            elements,
            [
                Worktable(
                    tr("Findings"),
                    [(tr("Part", context="of a report"), tr("Gravity"), tr("Finding")), *rows],
                )
            ],
        )

    def method(self) -> Iterator[Segment]:
        if not self._settings:
            return
        head = (
            tr("Part", context="of a report"),
            tr("Model and data"),
            tr("Filter, settings and seed"),
        )
        heading, note = tr("How this was worked out"), Phrase("The settings of each part.")
        yield Segment(
            [Heading(heading), TextTable(self._settings, (30, 27, 43), head, caption=note.text)],
            [Worktable(tr("Settings"), [head, *self._settings])],
        )
        for each in self._dossiers.values():
            yield from method_segments(each.title, each.work, facts_of(each), level=2)

    def _add(self, segment: Segment) -> None:
        self.segments.append(Segment([*self._waiting, *segment.elements], segment.sheets))
        self._waiting = []

    def _add_pin(self, pin: Pinned, standing: Standing, number: str, level: int) -> None:
        dossiers = [self._dossiers[token] for token in tokens_of(pin) if token in self._dossiers]
        own = self._dossiers.get(pin.pairing)
        heading = Heading(f"{number}  {title_of_pin(pin, own and own.pairing)}", level)
        how = choices_said(pin, own)
        source = self._source(dossiers)
        flag = partial(_Flag, number=number, title=heading.text, source=source)
        self.headings.append(heading)
        begin = len(self.segments)
        if standing.is_idle:
            self._add(Segment([heading, Paragraph(standing.problem, "quiet")]))
        elif standing.found is None:
            self._add_gap(heading, number, standing.problem or said.UNFINISHED.text)
        elif isinstance(pin, Request):
            exhibit, display = EXHIBITS[pin.exhibit], standing.found
            self._add(exhibit_segment(heading, exhibit, display, standing.done))
            self._flags += [flag(each.gravity, str(each.text)) for each in display.conclusions]
            self.terms.append(exhibit.term)
            self._has_findings = True
        elif isinstance(pin, CasePin):
            how += self._add_case(heading, number, standing)
        else:
            how += self._add_overview(heading, number, pin, standing, flag)
        if source:
            first = self.segments[begin]
            below = first.elements.index(heading) + 1
            named = *first.elements[:below], Paragraph(source, "quiet"), *first.elements[below:]
            self.segments[begin] = Segment(named, first.sheets)
        titles = "\n".join(each.title for each in dossiers)
        self._settings.append(
            (heading.text, titles, ("\n" if isinstance(pin, CasePin) else "; ").join(how))
        )

    def _source(self, dossiers: Sequence[Dossier]) -> str:
        titles = [each.title for each in dossiers]
        said = [] if not titles or titles[0] == self.main else titles[:1]
        for other in titles[1:]:
            names = (each for each in other.split(" · ") if each not in titles[0].split(" · "))
            said.append(Phrase("against {other}", other=" · ".join(names) or other).text)
        return " ".join(said)

    def _add_gap(self, heading: Heading, number: str, why: str) -> None:
        gap = Paragraph([run_in(tr("Not worked out"), "warn"), Inline(why)], "finding")
        self._add(
            Segment(
                [heading, gap], [Worktable(heading.text, [(tr("Not worked out"),), (why,)], why)]
            )
        )
        self._missing.append(number)

    def _add_case(self, heading: Heading, number: str, standing: Standing) -> list[str]:
        case, problems = standing.found
        first, *others = said.case_segments(case, heading.level + 1, problems)
        self._add(Segment([heading, *first.elements]))
        self.segments += others
        self._missing += [number] if problems or not standing.done else []
        self.terms += said.terms_of_case(case)
        return _labelled(said.how_of_case(case))

    def _add_overview(
        self,
        heading: Heading,
        number: str,
        pin: OverviewPin,
        standing: Standing,
        flag: Callable[..., _Flag],
    ) -> list[str]:
        content = pinned_content(pin, standing.found)
        if not content.sections:
            self._add(said.findings_segment(heading, content.findings, content.caveat))
            found = (each for each in content.findings if each.code != DOUBTFUL)
            self._flags += [flag(each.tone, run_in(each.title).text + each.text) for each in found]
            self._has_findings = True
        for section in content.sections:
            if section.chart is None:
                self._add_gap(heading, number, section.text)
            else:
                self._add(said.section_segment(heading, section))
                self.terms.append(section.term)
        self.terms += said.terms_of_effects(content.effects)
        return _labelled(said.how_of_effects(content.effects))


def _labelled(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [tr("{label}: {value}", label=name, value=text) for name, text in pairs]
