"""The Validate and Compare tabs: a page for each of the analyst's questions."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.validation.cohort import event_name
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.ui.exhibits.card import ExhibitCard
from xai_desktop.ui.exhibits.controls import ChoicesBar
from xai_desktop.ui.exhibits.page import TopicPage
from xai_desktop.ui.exhibits.rows import open_rows
from xai_desktop.ui.explain.panes.decision import DecisionForm
from xai_desktop.ui.jobs import later
from xai_desktop.ui.menus import Menus
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import (
    InlineMessage,
    Popover,
    Segmented,
    button,
    column,
    no_mnemonic,
    row,
    tooltip,
)
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.wording import score
from xai_desktop.workspace.commands import (
    Choose,
    PinExhibit,
    Select,
)
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import RowSet
from xai_desktop.workspace.exhibits.exhibit import Exhibit
from xai_desktop.workspace.exhibits.exhibiting import Exhibiting, Showing
from xai_desktop.workspace.exhibits.partners import with_partners
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.report import Request
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

_LONGEST_NAME, _COUNT_WIDTH = 24, 56


class TopicsView(View):
    tab: ClassVar[str]

    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self.work = Exhibiting(workspace)
        self.switch = Segmented(Phrase("Questions").text)
        self.bar = ChoicesBar(workspace, lambda: menus.add.trigger())
        self.news = InlineMessage(closable=True)
        self.decision = button("", self._open_decision, kind="quiet", icon_name="flag")
        self.decision_form = DecisionForm(workspace, for_cases=False)
        self._decision_popover = Popover(self.decision_form, self.decision)
        self.to_report = button(
            "", partial(self.view_wanted.emit, "report"), kind="quiet", icon_name="push-pin"
        )
        self.to_report.setMinimumWidth(_COUNT_WIDTH)
        self.pages: dict[str, TopicPage] = {}
        self._stack = QStackedWidget()
        self._pairing: Pairing | None = None  # what the pages have been set up for
        self._away: tuple[str, str] | None = None  # tokens: of the first, and whose rows are shown
        top = row(self.switch, None, self.decision, self.to_report)
        parts = top, self.bar, self.news, (self._stack, 1)
        self.setLayout(column(*parts, spacing=6, margins=(GRID, 4, GRID, 0)))
        self.switch.changed.connect(lambda: self._follow())
        self.bar.chosen.connect(self.choose)
        self.work.changed.connect(self._present)
        workspace.changed.connect(self._follow)
        workspace.host_stopped.connect(self._tell_of_crash)

    @property
    def page(self) -> TopicPage | None:
        return self.pages.get(self.switch.value())

    @property
    def choices(self) -> Choices:
        return with_partners(self.workspace.document, self.workspace.document.current)

    def status(self) -> Status:
        showings = list(self.work.showings.values())
        if self.work.done:
            return Status(Phrase("Done").text, can_start=any(each.is_fault for each in showings))
        if self.work.stopped:
            return Status(Phrase("Stopped").text, can_start=True)
        progress = sum(each.progress for each in showings) / len(showings)
        return Status(Phrase("Working it out").text, True, progress)

    def start(self) -> None:
        self.news.clear()
        self.work.start()

    def stop(self) -> None:
        self.work.stop()

    def go_to(self, place: str) -> None:
        """A topic, or an exhibit's."""
        self._set_up()
        topic = EXHIBITS[place].topic if place in EXHIBITS else place
        if topic in self._topics():
            self.switch.set_value(topic)
            self._follow()

    def choose(self, values: Mapping[str, Any]) -> None:
        """The key "cutoff" is the document's, and the others are fields of `Choices`."""
        workspace, values = self.workspace, dict(values)
        if (cutoff := values.pop("cutoff", None)) is not None:
            self._set_cutoff(cutoff)
        choices = replace(workspace.document.current.choices, **values)
        workspace.apply(Choose(choices, gesture=("choose", *values)))
        self._show_controls()

    def showEvent(self, event: QShowEvent) -> None:
        document, away, self._away = self.workspace.document, self._away, None
        if away and document.current.token == away[1] and (first := document.state_of(away[0])):
            self.workspace.apply(Select(first.pairing))
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._count_pins()

    def hideEvent(self, event: QHideEvent) -> None:
        self.work.want(())

    def _topics(self) -> dict[str, list[Exhibit]]:
        """Those that have something for the open pairing."""
        pairing = self.workspace.pairing
        fit = [each for each in EXHIBITS.values() if pairing and each.applies(pairing)]
        names = [topic.name for topic in TOPICS if topic.tab == self.tab]
        found = {name: [each for each in fit if each.topic == name] for name in names}
        return {name: exhibits for name, exhibits in found.items() if exhibits}

    def _set_up(self) -> None:
        pairing = self.workspace.pairing and self.workspace.pairing.base
        if pairing is self._pairing:
            return
        self._pairing, self.work.stopped, before = pairing, False, self.switch.value()
        for page in self.pages.values():
            self._stack.removeWidget(page)
            discard(page)
        self.pages, topics = {}, self._topics()
        self.news.clear()
        self.switch.set_choices(
            (each.name, each.title.text) for each in TOPICS if each.name in topics
        )
        if before in topics:
            self.switch.set_value(before)

    def _follow(self) -> None:
        if not self.isVisible() or not self.workspace.pairing:
            return
        self._set_up()
        if (topic := self.switch.value()) is None:
            return
        if topic not in self.pages:
            self.pages[topic] = self._new_page(self._topics()[topic])
        self._stack.setCurrentWidget(self.pages[topic])
        self._show_controls()
        self.work.want(self._request(card) for card in self.pages[topic].cards)

    def _new_page(self, exhibits: list[Exhibit]) -> TopicPage:
        self._stack.addWidget(page := TopicPage(exhibits))
        for card in page.cards:
            card.chart.is_chosen = self._is_chosen
            card.chart.choices_wanted.connect(self.choose)
            card.rows_wanted.connect(partial(self._open_rows, card))
            card.pin.clicked.connect(partial(self._pin, card))
        return page

    def _request(self, card: ExhibitCard) -> Request:
        return card.exhibit.request(self.workspace.document.current.token, self.choices)

    def _present(self) -> None:
        if self.isVisible() and self.workspace.pairing and self.page:
            requests = [self._request(card) for card in self.page.cards]
            showings = [self.work.showings.get(request, Showing()) for request in requests]
            self.page.present(showings, self.work.stopped)
            self.page.offer(partial(self.bar.lacking, self.choices))
            for card, request in zip(self.page.cards, requests, strict=True):
                card.show_pinned(self.workspace.document.outline.has(request))
        self.status_changed.emit()

    def _show_controls(self) -> None:
        pairing = self.workspace.pairing
        if not (self.isVisible() and pairing and pairing.base is self._pairing and self.page):
            return
        event, cutoff = pairing.event, pairing.model.cutoff_for(pairing.event)
        name = event_name(pairing.model, event, pairing.outcome) if pairing.model.classes else ""
        short = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
        said: Message = Phrase("Event: {event}", event=short)
        if cutoff is not None:
            at = score(cutoff, pairing.model.units)
            said = Phrase("Event: {event} · cutoff {cutoff}", event=short, cutoff=at)
        self.decision.setText(no_mnemonic(said.text))
        self.decision.setVisible(bool(name))
        self._count_pins()
        later(self, self._count_pins)  # new segments have no width until shown
        subject = Phrase("the score of “{event}”", event=name) if name else Phrase("the prediction")
        self.bar.present(pairing, self.choices, self.page.uses, subject)
        for card in self.page.cards:
            card.chart.redraw()  # it marks the chosen line

    def _count_pins(self) -> None:
        """By the number alone, where the questions leave no room for words."""
        count = len(self.workspace.document.outline.pinned)
        self.to_report.setText(text := tr("Report: {count} pinned", count=count))
        self.to_report.setAccessibleName(text)
        line = [
            each for each in (self.switch, self.decision, self.to_report) if not each.isHidden()
        ]
        is_tight = sum(each.sizeHint().width() + GRID for each in line) + 2 * GRID > self.width()
        self.to_report.setText(str(count) if is_tight else text)
        self.to_report.setToolTip(tooltip(text if is_tight else ""))

    def _is_chosen(self, values: Mapping[str, Any]) -> bool:
        if not (pairing := self.workspace.pairing):
            return False
        cutoff = pairing.model.cutoff_for(pairing.event)
        now = {**vars(self.workspace.document.current.choices), "cutoff": cutoff}
        return all(now[name] == value for name, value in values.items())

    def _set_cutoff(self, cutoff: float) -> None:
        if self.workspace.has_policy:
            text = Phrase("The lending policy sets the cutoff. Change it in the Customer tab.")
            self.news.show_message(text.text)
        self.workspace.choose_cutoff(cutoff)

    def _open_decision(self) -> None:
        self.decision_form.refresh()
        self._decision_popover.open()

    def _pin(self, card: ExhibitCard) -> None:
        self.workspace.apply(PinExhibit(self._request(card)))

    def _open_rows(self, card: ExhibitCard, wanted: RowSet) -> None:
        if card.stale:  # they may be rows of what it showed before
            return
        open_rows(self, self.news, request := self._request(card), wanted)
        if (shown := self.workspace.document.current.token) != request.pairing:
            self._away = request.pairing, shown

    def _tell_of_crash(self, text: str) -> None:
        if self.isVisible():
            self.news.show_message(text, "error", [(Phrase("Try again").text, self.start)])


class ValidateView(TopicsView):
    tab = "validate"


class CompareView(TopicsView):
    tab = "compare"
