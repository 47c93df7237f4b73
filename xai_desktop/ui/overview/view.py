"""The Overview tab: the whole model on a few pages, findings first."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.overview.sizes import SIZES
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.share import PinButton
from xai_desktop.ui.documents.report_content import OverviewContent
from xai_desktop.ui.menus import Menus
from xai_desktop.ui.overview import pins
from xai_desktop.ui.overview.charts.points import PointChart
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.overview.pages.cases import CasesPage
from xai_desktop.ui.overview.pages.columns import ColumnsPage
from xai_desktop.ui.overview.pages.effects import EffectsPage
from xai_desktop.ui.overview.pages.groups import GroupsPage
from xai_desktop.ui.overview.pages.pictures import FocusPage, GalleryPage
from xai_desktop.ui.overview.pages.rules import RulesPage
from xai_desktop.ui.overview.pages.summary import SummaryPage
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage, Label, Segmented, button, column, row, tooltip
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.ui.widgets.file_filters import save_filters
from xai_desktop.ui.widgets.save_dialog import ask_for_path
from xai_desktop.wording import cell, cell_key
from xai_desktop.workspace.commands import JoinColumns, PinExhibit, SetCase
from xai_desktop.workspace.overview.exporting import Exporting
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.report import OverviewPin, Pinned
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

_SLOW = "This model is slow, so the rest may take several minutes, even on small samples."
_SIZES = Phrase(
    "How many rows these pages work on, where all would take too long. The same size always gives "
    "the same numbers."
)
_GESTURES = "Click a point to explain it · scroll to zoom · drag to pan · Shift-drag to lasso"


class OverviewView(View):
    report_name = Phrase("{name} overview")

    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self.work = work = workspace.surveying
        self.summary, self.columns, self.effects = (
            SummaryPage(work),
            ColumnsPage(work),
            EffectsPage(work),
        )
        self.groups, self.cases, self.rules = GroupsPage(work), CasesPage(work), RulesPage(work)
        self.gallery, self.focus = GalleryPage(work), FocusPage(work)
        self._pages: list[Page] = [
            self.summary,
            self.columns,
            self.effects,
            self.groups,
            self.cases,
            self.rules,
            self.gallery,
            self.focus,
        ]
        self.switch, self.target = (
            Segmented(tr("Pages of the Overview")),
            chooser(tr("Class to explain")),
        )
        self.samples = chooser(tr("Size of the samples"), 400)
        self.samples.setToolTip(tooltip(_SIZES.text))
        self.slow_note, self.news = InlineMessage(), InlineMessage(closable=True)
        workspace.pairing_changed.connect(self.news.clear)  # first: what it stops will say so
        self.exporting = Exporting(workspace)
        self.export = button(tr("Export"), kind="quiet", icon_name="export")
        self.export.setProperty("opens_menu", True)
        self.export.setMenu(menu := QMenu(self))
        menu.addAction(tr("A &report of all pages…"), menus.report.trigger)
        self.sheet_action = menu.addAction(
            tr("Every row's SHAP values as a &spreadsheet…"), self._ask_for_sheet
        )
        self._hint = Label("", "caption", "faint", elide=True, wrap=True)
        self._stack = QStackedWidget()
        self._pairing: Pairing | None = None  # what the pages have been set up for
        self._report: Callable[[OverviewContent], None] | None = None  # waits for all pages
        self._sought: OverviewPin | None = None  # whose column is plotted once there are effects
        self.pins: dict[Card, PinButton] = {}
        for page in self._pages:
            self._stack.addWidget(page)
        for card in (self.summary.findings, *(card for page in self._pages for card in page.cards)):
            self.pins[card] = pin = PinButton(card.title.text())
            pin.clicked.connect(partial(self._toggle_pin, card))
            card.add_tool(pin)
        tools = row(self.samples, self.target, self.export)
        top = row(self.switch, (self._hint, 1), tools, spacing=2 * GRID)
        parts = top, self.slow_note, self.news, (self._stack, 1)
        self.setLayout(column(*parts, margins=(GRID, 4, GRID, 0)))
        self._connect()

    @property
    def pages(self) -> list[Page]:
        """Those for what is open."""
        return [page for page in self._pages if self._pairing and self._pairing.kind in page.kinds]

    def status(self) -> Status:
        return self.exporting.status or self.work.status()

    def start(self) -> None:
        self.work.start()

    def stop(self) -> None:
        self.exporting.stop()
        self.work.stop()

    def shut_down(self) -> None:
        self.exporting.stop()

    def show_page(self, page: Page) -> None:
        self.switch.set_value(page)
        if (focus := QApplication.focusWidget()) and self._stack.isAncestorOf(focus):
            self._stack.setFocus()  # else the new page's first button would get it, and a ring
        self._stack.setCurrentWidget(page)
        self._hint.setText(tr(_GESTURES) if page is self.effects else "")
        self.work.first = page.needs
        self.work.follow()

    def show_pin(self, pin: Pinned) -> None:
        if not isinstance(pin, OverviewPin) or pin.chart not in pins.HOMES or not self._pairing:
            return
        labels = [cell_key(label) for label in self._pairing.model.classes or ()]
        if pin.explained in labels:
            self.work.choose_output(labels.index(str(pin.explained)))
        if pin.size is not None:
            self.work.choose_size(SIZES[min(pin.size, len(SIZES) - 1)])
        home = pins.HOMES[pin.chart].page
        self._sought = pin if pin.column and home is EffectsPage else None
        if pin.column and home is FocusPage and self.focus in self.pages:
            self.focus.choose(pin.column)
        self.show_page(next((p for p in self.pages if type(p) is home), self.summary))

    def report(self, write: Callable[[OverviewContent], None]) -> None:
        """Everything is worked out first, even while hidden. Stop ends the wait too."""
        self.start()
        self._report = write
        self._activate()

    def report_content(self) -> OverviewContent:
        """What is there so far, with new charts in the colours for paper."""
        pages = self.pages
        for page in pages:
            page.refresh()
        repeats = (*self.summary.repeats, self.groups.points)
        cards = (card for page in pages for card in page.cards if card not in repeats)
        sections = list(filter(None, map(pins.section_of, cards)))
        found = self.summary.findings
        return OverviewContent(
            found.findings, found.note.text(), sections, self.work.result("effects")
        )

    def export_sheet(self, path: Path) -> None:
        """Every row with its prediction and its SHAP values."""
        if survey := self.work.survey:
            self.exporting.begin(survey, self.work.output, path)
            if self.exporting.status:
                self.news.clear()

    def showEvent(self, event: QShowEvent) -> None:
        self._activate()

    def hideEvent(self, event: QHideEvent) -> None:
        self.work.set_active(self._report is not None)

    def _connect(self) -> None:
        self.workspace.pairing_changed.connect(self._forget)
        self.workspace.host_stopped.connect(self._tell_of_crash)
        self.work.changed.connect(self._refresh)
        self.exporting.changed.connect(self.status_changed.emit)
        self.exporting.ended.connect(self._tell)
        self.switch.changed.connect(self.show_page)
        self.effects.plotted.activated.connect(self._show_pins)
        self.target.activated.connect(lambda output: self.work.choose_output(output))
        self.samples.activated.connect(lambda at: self.work.choose_size(SIZES[at]))
        self.summary.findings.players_chosen.connect(self._plot)
        self.summary.findings.join_requested.connect(self._toggle_joined)
        self.summary.findings.pin_toggled.connect(
            lambda finding: self.workspace.apply(PinExhibit(self._pin_of_finding(finding)))
        )
        self.columns.join_requested.connect(self._toggle_joined)
        for chart in (card.chart for page in self._pages for card in page.cards):
            chart.row_chosen.connect(self._explain)
            chart.players_chosen.connect(self._plot)
            if isinstance(chart, PointChart):
                chart.lassoed.connect(self._compare)

    def _forget(self) -> None:
        if self._report:
            self._tell(tr("The report was not saved, because its work was stopped."), False)
        self._pairing = self._report = self._sought = None
        self.work.set_active(False)
        if self.isVisible():
            self._activate()

    def _activate(self) -> None:
        pairing = self.workspace.pairing and self.workspace.pairing.base
        if pairing and pairing is not self._pairing:
            self._pairing = pairing
            pages = self.pages
            for page in pages:
                page.reset(pairing)
            self.switch.set_choices((page, page.title.text) for page in pages)
            self.sheet_action.setVisible(self.effects in pages)
            self.show_page(self.summary)
        self.work.set_active(True)

    def _refresh(self) -> None:
        if self._report and not self.work.status().busy:
            write, self._report = self._report, None
            write(self.report_content())
        if self.isVisible():
            self.switch.value().refresh()
            if self._sought and self.work.result("effects"):
                pin, self._sought = self._sought, None
                pins.plot_pinned(self.effects, pin)
            self._show_pins()
            self._show_classes()
            self._show_size()
            self.sheet_action.setEnabled(self.work.knows_its_speed)
            if not self.work.waiting:
                self.slow_note.hide()
            elif self.slow_note.isHidden():
                self.slow_note.show_message(tr(_SLOW), actions=[(tr("Start"), self.start)])
        elif not self._report:
            self.work.set_active(False)
        self.status_changed.emit()

    def _pin_of(self, card: Card) -> OverviewPin:
        return pins.pin_of(card, self.workspace.document.current, self.work)

    def _pin_of_finding(self, finding: Finding) -> OverviewPin:
        return pins.narrowed(self._pin_of(self.summary.findings), finding, self.work)

    def _toggle_pin(self, card: Card) -> None:
        self.workspace.apply(PinExhibit(self._pin_of(card)))

    def _show_pins(self) -> None:
        for card, pin in self.pins.items():
            if card.isVisible() and self.workspace.pairing:
                pin.show_pinned(self.workspace.document.outline.has(self._pin_of(card)))
        if self.summary.isVisible() and self.workspace.pairing:
            for finding, pin in self.summary.findings.pins:
                pin.show_pinned(self.workspace.document.outline.has(self._pin_of_finding(finding)))

    def _show_classes(self) -> None:
        survey = self.work.survey
        classes = survey.pairing.model.class_names if survey else ()
        names = [
            tr("Event: {event}", event=cell(label))
            if len(classes) == 2
            else tr("Class: {label}", label=cell(label))
            for label in classes
        ]
        offer(self.target, names, self.work.output)
        self.target.setEnabled(len(classes) > 2 or not self.work.has_policy)
        self.target.setVisible(bool(classes))

    def _show_size(self) -> None:
        if survey := self.work.survey:
            offer(self.samples, [size.title.text for size in SIZES], SIZES.index(survey.size))
        self.samples.setVisible(survey is not None)

    def _ask_for_sheet(self) -> None:
        data = Path(self._pairing.title).stem if self._pairing else ""
        name = data and tr("{data} SHAP values", data=data)
        filters = save_filters((tr("Excel workbook"), ".xlsx")) | {tr("CSV (*.csv)"): ".csv"}
        if path := ask_for_path(self, tr("Export every row's SHAP values"), name, filters):
            self.export_sheet(path)

    def _tell(self, news: str, saved: bool) -> None:
        self.news.show_message(news, "info" if saved else "warning")

    def _tell_of_crash(self, text: str) -> None:
        if self.isVisible():
            self.news.show_message(text, "error", [(tr("Try again"), self._try_again)])

    def _try_again(self) -> None:
        self.news.clear()
        self.start()

    def _explain(self, position: int) -> None:
        self.workspace.apply(SetCase(self.workspace.state.at_row(position)))
        self.view_wanted.emit("explain")

    def _plot(self, player: int, partner: int | None) -> None:
        """Of pictures, `player` is the position of a mean heat map."""
        if self.focus not in self.pages:
            self.effects.plot(player, partner)
            self.show_page(self.effects)
        elif (focus := self.work.result("focus")) and player < len(focus.maps):
            self.focus.choose(focus.names[player])
            if not self.focus.isVisible():  # else the keyboard stays on the maps
                self.show_page(self.focus)
            self._show_pins()

    def _compare(self, rows: Ints) -> None:
        if self._pairing and self._pairing.kind in self.groups.kinds:
            self.groups.lasso(rows)
            self.show_page(self.groups)

    def _toggle_joined(self, columns: tuple[str, ...]) -> None:
        state = self.workspace.state
        others = tuple(group for group in state.groups if set(group).isdisjoint(columns))
        joined = any(set(group) == set(columns) for group in state.groups)
        self.workspace.apply(JoinColumns(others if joined else (*others, columns)))
