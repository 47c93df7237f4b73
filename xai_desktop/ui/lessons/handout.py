"""A lesson on paper: each step with its pictures and room to write, its terms, and the answers."""

import base64
import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QLocale, QRectF, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPainter

from xai_desktop.lessons import scenes
from xai_desktop.lessons.scenes import Cell, Panel, Scene
from xai_desktop.lessons.steps import ChoiceControl, Lab, Slider, Step
from xai_desktop.lessons.texts import LessonText, StepText, Term, linked_terms, rich, typeset
from xai_desktop.ui.charts.canvas import Canvas, Run
from xai_desktop.ui.charts.export import ChartPage
from xai_desktop.ui.documents.pages import Pages
from xai_desktop.ui.lessons.editors import painting_of
from xai_desktop.ui.lessons.panels import figures_of, show_panel, stacks, widget_class
from xai_desktop.ui.theme import LIGHT, translucent
from xai_desktop.ui.widgets.prose import formula_drawing

_ROOM = QSizeF(760, 440)  # in which a scene is laid out
_WIDTH, _DENSITY, _TITLE, _GAP = 636, 3, 26, 24
_STYLE = f"""
h1 {{ font-size: 22px; margin-bottom: 0; }}
h2 {{ font-size: 16px; margin-top: 14px; margin-bottom: 4px; }}
p {{ margin-top: 4px; margin-bottom: 6px; line-height: 118%; }}
.stage {{ color: {LIGHT.accent_text}; font-weight: 600; }}
.aside {{ color: {LIGHT.muted}; }}
"""


class Worked(NamedTuple):
    text: StepText
    scene: Scene  # at the end of the step's tour
    formula: str  # as SVG
    settings: list[tuple[str, str]]  # each control's name, and where the tour leaves it


def work_through(
    steps: Sequence[Step], lesson: LessonText, seed: int
) -> Iterator[list[Worked] | None]:
    """Runs every experiment. It touches no Qt object, so a worker can."""
    worked = []
    for step in steps:
        for scene in step.scenes(Lab(seed, lesson.labels), step.end):  # noqa: B007
            yield None
        text = lesson.steps[step.name]
        formula = typeset(text.formula) if text.formula else ""
        worked.append(Worked(text, scene, formula, list(_settings(step, lesson.labels))))
    yield worked


def _settings(step: Step, labels: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Paper has no controls, and without them a chart does not say what it is of."""
    for control in step.controls:
        value = step.end[control.name]
        if isinstance(control, Slider):
            yield labels[control.name], labels["any"] if value is None else control.show(value)
        elif isinstance(control, ChoiceControl):
            yield labels[control.name], labels[value]


def handout(
    lesson: LessonText, worked: Sequence[Worked], seed: int, terms: Mapping[str, Term]
) -> Pages:
    words = {key: html.escape(label) for key, label in lesson.labels.items()}
    parts = [
        f"<h1>{html.escape(lesson.title)}</h1>",
        f'<p class="aside">{html.escape(lesson.blurb)} · {words["seed"]} {seed}</p>',
    ]
    answers = [f'<h1 style="page-break-before:always">{words["answers"]}</h1>']
    for number, (text, scene, formula, settings) in enumerate(worked, 1):
        title = f"{number}. {html.escape(text.title)}"
        choices = "<br>".join(f"○&nbsp; {html.escape(choice)}" for choice in text.choices)
        figures = [(each.name, each.value) for each in figures_of(scene, lesson.labels)]
        readings = _listed(each for each in figures if each not in settings)
        parts += [
            f'<h2 style="page-break-before:{"always" if number > 1 else "auto"}">{title}</h2>',
            f"<p>{rich(text.intro)}</p>",
            f'<p align="center">{_formula(formula)}</p>' if formula else "",
            f'<p><span class="stage">{words["guess"]}</span>&nbsp; {rich(text.question)}</p>',
            f'<p style="margin-left:16px; line-height:140%">{choices}</p>',
            f'<p><span class="stage">{words["try"]}</span>&nbsp; {rich(text.move)}</p>',
            f'<p class="aside">{_listed(settings)}</p>' if settings else "",
            f'<p style="line-height:100%">{_tag(_picture(scene), _WIDTH)}</p>',
            f'<p class="aside">{readings}</p><p class="stage">{words["notes"]}</p>',
            f'<p>&nbsp;</p><hr style="background-color:{LIGHT.border_strong}">' * 4,
        ]
        facts = {name: fact.text for name, fact in scene.facts.items()}
        answers += [
            f"<h2>{title}</h2>",
            f'<p><span class="stage">{words["guess"]}</span>&nbsp; '
            f"{html.escape(text.choices[text.answer - 1])}</p>",
            f"<p>{rich(text.takeaway[scene.outcome or ''], facts)}</p>",
            f'<p class="aside">{words["try_yours"]}: {rich(text.yours)}</p>',
        ]
    american = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    return Pages(
        "".join([*parts, _glossary(lesson, terms), *answers]),
        "Letter" if american else "A4",
        style=_STYLE,
    )


def _listed(pairs: Iterable[tuple[str, str]]) -> str:
    return " · ".join(f"{html.escape(name)}: <b>{html.escape(value)}</b>" for name, value in pairs)


def _glossary(lesson: LessonText, terms: Mapping[str, Term]) -> str:
    """On paper no link can be followed, so the linked terms get a page."""
    texts = (
        text
        for step in lesson.steps.values()
        for text in (step.intro, step.question, step.move, step.yours, *step.takeaway.values())
    )
    used = {terms[key] for text in texts for key in linked_terms(text) if key in terms}
    entries = (
        f'<p><span class="stage">{html.escape(term.name)}</span>&nbsp; {rich(term.meaning)}</p>'
        for term in sorted(used, key=lambda term: term.name.casefold())
    )
    heading = f'<h1 style="page-break-before:always">{html.escape(lesson.labels["glossary"])}</h1>'
    return heading + "".join(entries) if used else ""


def _printable(panel: Panel) -> Panel:
    """An editor's panel as a still."""
    if isinstance(panel, scenes.RegionsPanel):
        return scenes.Photos(panel.title, [scenes.Photo(painting_of(panel).shown, Cell(""))])
    if isinstance(panel, scenes.Sentence):
        return scenes.TablePanel(panel.title, (), [[panel.text]])
    return panel


def _picture(scene: Scene) -> QImage:
    image, columns = _blank(_ROOM), stacks(scene.panels)
    across = (_ROOM.width() - _GAP * (len(columns) - 1)) / sum(each[0].span for each in columns)
    left = 0.0
    for stack in columns:
        top, down = 0.0, _ROOM.height() / sum(panel.height for panel in stack)
        for panel in stack:
            _draw(
                image,
                _printable(panel),
                QRectF(left, top, across * stack[0].span, down * panel.height),
            )
            top += down * panel.height
        left += across * stack[0].span + _GAP
    return image


def _draw(image: QImage, panel: Panel, area: QRectF) -> None:
    chart, canvas = widget_class(panel)(None, LIGHT), Canvas(LIGHT)
    show_panel(chart, panel)
    chart.plot.hide()  # until `draw` places it
    size, heading = area.size(), Run(panel.title, role="strong")
    canvas.text(0, _TITLE / 2, heading, room=size.width())
    chart.draw(canvas, QRectF(0, _TITLE, size.width(), size.height() - _TITLE))
    with QPainter(image) as painter:
        painter.scale(_DENSITY, _DENSITY)
        painter.translate(area.topLeft())
        canvas.paint(painter)
    with QPainter(image) as painter:
        target = QRectF(area.topLeft() * _DENSITY, size * _DENSITY)
        ChartPage(chart.scene(), size.toSize(), translucent(LIGHT.surface, 0), "").paint(
            painter, target
        )
    chart.close()
    chart.deleteLater()


def _formula(svg: str) -> str:
    drawing = formula_drawing(svg, LIGHT.text)
    size = drawing.viewBoxF().size()
    image = _blank(size)
    with QPainter(image) as painter:
        drawing.render(painter)
    return _tag(image, min(0.8 * size.width(), _WIDTH))


def _blank(size: QSizeF) -> QImage:
    image = QImage((size * _DENSITY).toSize(), QImage.Format.Format_ARGB32)
    image.fill(LIGHT.surface)
    return image


def _tag(image: QImage, width: float) -> str:
    png = QBuffer()
    QImageWriter(png, b"png").write(image)
    data, height = (
        base64.b64encode(png.data().data()).decode(),
        width * image.height() / image.width(),
    )
    return f'<img src="data:image/png;base64,{data}" width="{width:.0f}" height="{height:.0f}">'
