"""A pin on the report's page."""

from collections.abc import Iterator

from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from xai_desktop.engine.results import Prediction, ShapResult
from xai_desktop.engine.summary import summarise
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.share import PinButton
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.documents.manuscript import run_in
from xai_desktop.ui.documents.report_content import GRAVITY
from xai_desktop.ui.exhibits.card import ExhibitCard
from xai_desktop.ui.methods import PANES
from xai_desktop.ui.overview.pins import pinned_content
from xai_desktop.ui.widgets import Badge, Label, column, row
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.frames import Replaceable
from xai_desktop.wording import score
from xai_desktop.workspace.exhibits.exhibit import NothingChosen
from xai_desktop.workspace.exhibits.exhibiting import Showing
from xai_desktop.workspace.report import CasePin, OverviewPin, Pinned
from xai_desktop.workspace.reporting.side_work import ExplainedCase, Standing

_TALLEST_CHART = 420


class PinnedExhibitCard(ExhibitCard):
    def show_standing(self, standing: Standing, stopped: bool) -> None:
        found, progress, done, problem, is_idle = standing
        error = NothingChosen(Phrase("{problem}", problem=problem)) if is_idle else None
        self.present(Showing(found, progress, done, error, problem), stopped)
        self.show_pinned(True)


class PinCard(Card):
    """Of a case or of the Overview; or of whatever cannot be shown."""

    def __init__(self, pinned: Pinned, title: str) -> None:
        super().__init__(title, term="case" if isinstance(pinned, CasePin) else "findings")
        self.pinned, self._found, self._problem = pinned, None, ""
        self.pin = PinButton(title)
        self.pin.show_pinned(True)
        self.add_tool(self.pin)
        self._content, self._waiting = Replaceable(), Label("", "small", "faint")
        self.body.addLayout(column(self._waiting, self._content))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_standing(self, standing: Standing, stopped: bool) -> None:
        if standing.problem != self._problem:
            self._problem = standing.problem
            self.message.show_message(standing.problem, "warning")
        self.set_progress(None if standing.done or stopped else standing.progress)
        awaited = not (standing.done or (stopped and standing.found))
        self.set_stale(awaited and self._found is not None)
        self._waiting.setText(str(Phrase("Stopped") if stopped else Phrase("Working it out…")))
        self._waiting.setVisible(awaited and self._found is None)
        if not awaited and standing.found != self._found:
            self._found = standing.found
            self._content.hold(column(*self._parts()))

    def _parts(self) -> Iterator[QWidget | QLayout]:
        if isinstance(self._found, ExplainedCase):
            yield from _case(self._found)
        elif isinstance(self.pinned, OverviewPin) and self._found:
            content = pinned_content(self.pinned, self._found, None)
            for each in content.findings:
                badge = column(Badge(GRAVITY[each.tone].text, each.tone), None)
                yield row(badge, (Label(run_in(each.title).text + each.text, wrap=True), 1))
            if content.caveat:
                yield Label(content.caveat, "small", "muted", wrap=True)
            for section in content.sections:
                self.help.term = section.term or self.help.term
                yield from _charted(section.chart, section.text, *section.notices)


def _case(found: ExplainedCase) -> Iterator[QWidget]:
    prediction, results = found.work.prediction, found.work.results
    assert isinstance(prediction, Prediction)
    figure = score(prediction.score, prediction.units)
    yield Label(
        tr("Predicted “{label}”, at {score}", label=prediction.name, score=figure)
        if prediction.classes
        else figure,
        "title",
        elide=True,
    )
    if isinstance(shap := results.get("shap"), ShapResult):
        yield Label(summarise(prediction, shap), wrap=True)
    thumbnails = Thumbnails(found.painting) if found.painting else None
    for name, result in results.items():
        chart = PANES[name].chart_type(result)
        chart.thumbnails = thumbnails
        title, text = chart.heading()
        yield Label(title, "strong", wrap=True)
        yield from _charted(chart, text, *(each.text for each in result.notices))
    for problem in found.problems.values():
        yield Label(problem, "small", "warn", wrap=True)


def _charted(chart: Chart | None, note: str, *notices: str) -> Iterator[QWidget]:
    if chart:
        chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        chart.setFixedHeight(min(chart.export_size().height(), _TALLEST_CHART))
        yield chart
    yield Label(note, "caption" if chart else "body", "faint" if chart else "muted", wrap=True)
    yield from (Label(text, "caption", "warn", wrap=True) for text in notices)
