"""Steps on paper: a handout that gives no answer away, and its key."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from xai_desktop.engine.steps import Work
from xai_desktop.lessons.formulas import typeset
from xai_desktop.lessons.scenes import Scene
from xai_desktop.lessons.steps import ChoiceControl, Lab, Slider, Step, Values
from xai_desktop.lessons.texts import LessonText, StepText, Term, linked_terms, rich
from xai_desktop.messages import tr
from xai_desktop.ui.documents.markup import STYLE
from xai_desktop.ui.documents.pages import Pages, usual_paper
from xai_desktop.ui.glossary import in_order
from xai_desktop.ui.lessons.panels import figures_of
from xai_desktop.ui.lessons.stills import formula_still, panels_still
from xai_desktop.ui.theme import LIGHT

_STYLE = f"""{STYLE}
h1 {{ font-size: 22px; margin-bottom: 0; }}
h2 {{ font-size: 16px; margin-top: 14px; margin-bottom: 4px; }}
p {{ margin-top: 4px; margin-bottom: 6px; line-height: 118%; }}
.stage {{ color: {LIGHT.accent_text}; font-weight: 600; }}
.aside {{ color: {LIGHT.muted}; }}
"""
_LINE = f'<p>&nbsp;</p><hr style="background-color:{LIGHT.border_strong}">'
_BLANK = "_" * 10


class Moment(NamedTuple):
    """What a step shows at one time."""

    scene: Scene = Scene(())
    settings: Sequence[tuple[str, str]] = ()  # each control's name, and where it stands


class Worked(NamedTuple):
    """One page of a handout, and one of its key."""

    text: StepText
    labels: Mapping[str, str]
    start: Moment = Moment()  # for the handout
    end: Moment = Moment()  # for the key alone
    given: Sequence[int] = ()  # the panels of `start` that are drawn; the others are left empty
    formula: str = ""  # as SVG
    case: str = ""  # what the question is about, as `markup`; it is on both pages


def work_out(step: Step, lesson: LessonText, seed: int) -> Work[Worked]:
    """Runs the experiment at both ends of its tour. It touches no Qt object, so a worker can."""
    moments = []
    for values in (step.start, step.end):
        for scene in step.scenes(Lab(seed, lesson.labels), values):  # noqa: B007
            yield None
        moments.append(Moment(scene, list(_settings(step, values, lesson.labels))))
    text, (start, end) = lesson.steps[step.name], moments
    formula = typeset(text.formula) if text.formula else ""
    return Worked(text, lesson.labels, start, end, step.given, formula)


def work_through(
    steps: Sequence[Step], lesson: LessonText, seed: int
) -> Iterator[list[Worked] | None]:
    worked = []
    for step in steps:
        worked.append((yield from work_out(step, lesson, seed)))
    yield worked


def _settings(step: Step, values: Values, labels: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Paper has no controls, and without them a chart does not say what it is of."""
    for control in step.controls:
        value = values[control.name]
        if isinstance(control, Slider):
            yield labels[control.name], labels["any"] if value is None else control.show(value)
        elif isinstance(control, ChoiceControl):
            yield labels[control.name], labels[value]


def handout(lesson: LessonText, worked: Sequence[Worked], seed: int) -> Pages:
    """For the students. Of `lesson`, only the title and the labels are read."""
    words = {key: html.escape(label) for key, label in lesson.labels.items()}
    aside = f"{_named(words['student'], _BLANK * 3)} &nbsp; {words['seed']} {seed}"
    parts = [f'<h1>{html.escape(lesson.title)}</h1><p class="aside">{aside}</p>']
    for number, page in enumerate(worked, 1):
        text, (scene, settings) = page.text, page.start
        choices = "<br>".join(f"○&nbsp; {html.escape(choice)}" for choice in text.choices)
        names = (name for name, _ in _readings(page.start, page.labels))
        given = [scene.panels[at] for at in page.given]
        parts += [
            _heading(number, text),
            _paragraph(rich(text.intro)),
            page.case,
            f'<p align="center">{formula_still(page.formula)}</p>' if page.formula else "",
            _staged(words["guess"], rich(text.question)),
            f'<p style="margin-left:16px; line-height:140%">{choices}</p>' if choices else _LINE,
            _staged(words["try"], rich(text.move)),
            _listed(settings),
            _still(panels_still(scene.panels, given)) if scene.panels else "",
            _listed((name, _BLANK) for name in names),
            f'<p class="stage">{words["notes"]}</p>{_LINE * 3}',
        ]
    return Pages("".join(parts), usual_paper(), style=_STYLE)


def answer_key(
    lesson: LessonText, worked: Sequence[Worked], seed: int, terms: Mapping[str, Term]
) -> Pages:
    """For the teacher. It has the glossary too, since many a definition is an answer."""
    words = {key: html.escape(label) for key, label in lesson.labels.items()}
    aside = f"{words['answers']} · {words['seed']} {seed}"
    parts = [f'<h1>{html.escape(lesson.title)}</h1><p class="aside">{aside}</p>']
    for number, page in enumerate(worked, 1):
        text, (scene, settings) = page.text, page.end
        right = (html.escape(each) for at, each in enumerate(text.choices, 1) if at == text.answer)
        facts = {name: fact.text for name, fact in scene.facts.items()}
        takeaway = rich(text.takeaway.get(scene.outcome or "", ""), facts or None)
        parts += [
            _heading(number, text),
            page.case,
            _staged(words["guess"], rich(text.question)),
            *(f'<p style="margin-left:16px">●&nbsp; <b>{each}</b></p>' for each in right),
            _staged(words["takeaway"], takeaway),
            _listed(settings),
            _still(panels_still(scene.panels, scene.panels)) if scene.panels else "",
            _listed(_readings(page.end, page.labels)),
            _staged(words["try_yours"], rich(text.yours)),
        ]
    parts.append(_glossary(words["glossary"], [page.text for page in worked], terms))
    return Pages("".join(parts), usual_paper(), style=_STYLE)


def _heading(number: int, text: StepText) -> str:
    page_break = "always" if number > 1 else "auto"
    return f'<h2 style="page-break-before:{page_break}">{number}. {html.escape(text.title)}</h2>'


def _paragraph(marked: str) -> str:
    return f"<p>{marked}</p>" if marked else ""


def _staged(stage: str, marked: str) -> str:
    return _paragraph(marked and f'<span class="stage">{stage}</span>&nbsp; {marked}')


def _still(tag: str) -> str:
    return f'<p style="line-height:100%">{tag}</p>'


def _readings(moment: Moment, labels: Mapping[str, str]) -> list[tuple[str, str]]:
    """The figures, less those that only repeat a control."""
    controls = {name for name, _ in moment.settings}
    figures = figures_of(moment.scene, labels)
    return [(each.name, each.value) for each in figures if each.name not in controls]


def _named(name: str, value: str) -> str:
    """With the language's own colon, at which no line breaks."""
    return tr("{label}: {value}", label=name, value=value).replace(f" {value}", f"&nbsp;{value}")


def _listed(pairs: Iterable[tuple[str, str]]) -> str:
    items = [_named(html.escape(name), f"<b>{html.escape(value)}</b>") for name, value in pairs]
    return f'<p class="aside">{" · ".join(items)}</p>' if items else ""


def _glossary(heading: str, steps: Iterable[StepText], terms: Mapping[str, Term]) -> str:
    """On paper no link can be followed, so the linked terms get a page."""
    texts = (
        text
        for step in steps
        for text in (step.intro, step.question, step.move, step.yours, *step.takeaway.values())
    )
    used = {key: terms[key] for text in texts for key in linked_terms(text) if key in terms}
    entries = "".join(
        _staged(html.escape(term.name), rich(term.meaning)) for _, term in in_order(used)
    )
    return f'<h1 style="page-break-before:always">{heading}</h1>{entries}' if used else ""
