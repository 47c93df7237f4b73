"""One application's entries, the newest first."""

from collections.abc import Iterator, Sequence
from datetime import date

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLayout, QPushButton, QWidget

from xai_desktop.lending.audit.amendments import Amendment
from xai_desktop.lending.audit.chronicle import Episode
from xai_desktop.lending.outcomes import PHRASES, TONES
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.customer.days import stored_moment
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.customer.register.standing import entry_title, next_step
from xai_desktop.ui.widgets import Badge, Label, button, column, isolate, row
from xai_desktop.ui.widgets.frames import Replaceable, scrolled
from xai_desktop.ui.widgets.layout import Item
from xai_desktop.wording import series

_KINDS = {
    "decision": Phrase("Decided"),
    "correction": Phrase("Corrected"),
    "override": Phrase("Overridden"),
    "letter": Phrase("Letter"),
    "erasure": Phrase("Personal data erased"),
}


class HistoryPane(Replaceable):
    chosen = Signal(object)  # an `Entry`
    erase_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.episodes: Sequence[Episode] = ()
        self.open_buttons: dict[int, QPushButton] = {}  # by the entry's number
        self.erase: QPushButton | None = None

    def say(self, text: str) -> None:
        self.episodes, self.open_buttons, self.erase = (), {}, None
        note = words(text, 1.1, tone="muted")
        note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hold(column(note, margins=48))

    def show_history(self, episodes: Sequence[Episode], today: date) -> None:
        self.episodes, self.open_buttons, self.erase = episodes, {}, None
        latest = episodes[-1].entry
        step, tone = next_step(latest, today)
        about: list[Item] = [Badge(PHRASES[latest.outcome].text, TONES[latest.outcome])]
        if step:
            about.append(Badge(step, "muted" if tone == "faint" else tone))
        if latest.name:
            known_as = tr("ID {reference}", reference=isolate(latest.reference))
            about.append(Label(known_as, "small", "muted", elide=True))
        title = column(
            Label(entry_title(latest), "title", elide=True), row(*about, None), spacing=6
        )
        head = row((title, 1))
        if not any(each.entry.erased for each in episodes):
            self.erase = button(
                tr("Erase…"), self.erase_wanted.emit, kind="quiet", icon_name="trash"
            )
            head.addWidget(self.erase, 0, Qt.AlignmentFlag.AlignTop)
        cards = column(*(self._card(each, each is episodes[-1]) for each in episodes[::-1]), None)
        self.hold(column(head, (scrolled(cards, tr("Its entries")), 1), spacing=16))

    def _card(self, episode: Episode, is_latest: bool) -> QWidget:
        entry = episode.entry
        kind = (
            tr("Letter signed")
            if entry.kind == "letter" and entry.issued
            else tr(_KINDS[entry.kind])
        )
        about = filter(
            None,
            [
                stored_moment(entry.at),
                isolate(entry.officer),
                tr("entry {number:,}", number=entry.number),
            ],
        )
        head = row(
            Label(kind, "strong"), (Label(" · ".join(about), "small", "muted", elide=True), 1)
        )
        if episode.work:
            made = self.open_buttons[entry.number] = button(
                tr("Open"),
                lambda: self.chosen.emit(entry),
                kind="primary" if is_latest else "normal",
            )
            made.setAccessibleName(tr("Open entry {number}", number=entry.number))
            head.addWidget(made)
        return panel(head, *_lines(episode), kind="well", spacing=6, margins=12)


def _lines(episode: Episode) -> Iterator[Item]:
    entry, work = episode.entry, episode.work
    if entry.kind == "erasure":
        text = tr("Only the times, officers and outcomes of its entries stay.")
        yield words(text, 1, tone="muted")
        return
    yield words(_outcome(episode), 1)
    if episode.fault:
        yield words(episode.fault, 1, tone="bad")
    if episode.amendments:
        yield _side_by_side(episode.amendments)
    if work and entry.outcome != entry.assessed and episode.has_new_note:
        yield words(tr("Note: {note}", note=work.review.note.strip()[:2000]), 1, tone="muted")
    if work and episode.has_new_reasons:
        for place, reason in enumerate(episode.reasons, 1):
            yield words(f"{place}. {reason[:400]}", 1, "small", "muted")


def _outcome(episode: Episode) -> str:
    entry, work = episode.entry, episode.work
    parts = [PHRASES[entry.outcome].text]
    if work and work.decision.tier and entry.outcome == "approved":
        parts.append(tr("tier {tier}", tier=isolate(work.decision.tier)))
    if entry.outcome != entry.assessed:
        parts.append(tr("overriding “{outcome}”", outcome=PHRASES[entry.assessed]))
    elif episode.before and episode.before.outcome != entry.outcome:
        parts.append(tr("where it was “{outcome}”", outcome=PHRASES[episode.before.outcome]))
    if entry.issued and entry.kind != "letter":
        return tr("{outcome}. Its letter was signed", outcome=series(parts))
    return series(parts)


def _side_by_side(changes: Sequence[Amendment]) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(2)
    for place, title in enumerate((tr("Value"), tr("Original"), tr("Corrected"))):
        grid.addWidget(Label(title, "label", "faint"), 0, place)
        grid.setColumnStretch(place, 1)
    for at, each in enumerate(changes, 1):
        cells = (
            words(each.label, 1),
            words(each.before, 1, tone="muted"),
            words(each.after, 1, "strong"),
        )
        for place, label in enumerate(cells):
            grid.addWidget(label, at, place, Qt.AlignmentFlag.AlignTop)
    return grid
