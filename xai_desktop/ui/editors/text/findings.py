"""Under the text: what the model reads of it, and how well the held words keep the prediction."""

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from xai_desktop.engine.rules import AnchorResult
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Badge, Label, column, isolate, row
from xai_desktop.ui.widgets.frames import framed, holder
from xai_desktop.ui.widgets.layout import Item
from xai_desktop.wording import percent, percent_at_least, quoted
from xai_desktop.workspace.text.passage import Passage

_LONGEST = 140  # characters of a sentence
_SELECTING = "Select words with the mouse or the arrows, then:"
_TYPING = "Choose Select (Esc) and pick some words, then:"
_GUIDE = (
    (Phrase("Remove"), Phrase("Del", context="key"), Phrase("to see the prediction without them.")),
    (Phrase("Hold", context="keep in a rule"), "H", Phrase("to test whether they alone keep it.")),
    (Phrase("Join", context="columns or words"), "J", Phrase("to weigh them as one phrase.")),
)


class Findings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reading = Label("", "small", wrap=True)
        self.precision = Label("", "small", wrap=True)
        self.unknown = Label("", "small", "muted", wrap=True)
        self.unknown.hide()
        self._badge = Badge()
        self._read = _well(Label(tr("The model reads"), "label", "muted"), self.reading)
        title = row(Label(tr("Your rule"), "label", "muted"), self._badge, None)
        self._held = _well(title, self.precision)
        self._lead = Label(tr(_SELECTING), "small", "faint", wrap=True)
        self._guide = _guide(self._lead)
        self._passage: Passage | None = None
        self.setLayout(column(self.unknown, self._read, self._held, self._guide))

    def show_passage(self, passage: Passage) -> None:
        long = len(passage.reading) > _LONGEST
        self.reading.setText("" if long else " ".join(passage.reading.split()))
        self._read.setVisible(bool(passage.removed) and not long)
        self._held.setVisible(passage.held is not None)
        self._guide.setVisible(passage.held is None and 0 < len(passage.text) < _LONGEST)
        if self._passage and passage.reading != self._passage.reading:
            self.show_unknown(())
        if passage != self._passage:
            self._passage = passage
            self.precision.setText(
                tr("Testing…") if passage.held else tr("Select words, and hold them.")
            )
            self._badge.set("")

    def show_typing(self, typing: bool) -> None:
        self._lead.setText(tr(_TYPING if typing else _SELECTING))

    def show_unknown(self, terms: tuple[str, ...]) -> None:
        names = quoted((isolate(_cut(term, 20)) for term in terms), 4, "or")
        self.unknown.setText(tr("The model does not know {names}.", names=names) if terms else "")
        self.unknown.setVisible(bool(terms))

    def show_result(self, result: AnchorResult) -> None:
        if not result.draws:
            return
        names = quoted((isolate(_cut(each.part.label, 30)) for each in result.clauses), 4)
        seen, least = percent(result.precision), percent_at_least(result.precision_lower)
        sentence = tr(
            "With {words} held and the rest removed at random, {outcome} in {seen} of "
            "{draws:,} tries (at least {least} in the long run).",
            words=names or tr("nothing"),
            outcome=result.outcome,
            seen=seen,
            draws=result.draws,
            least=least,
        )
        self.precision.setText(sentence.replace(" %", "\u00a0%"))
        if result.done and result.doubtful:
            self._badge.set(tr("in doubt"), "warn")
        elif result.done and result.certified:
            self._badge.set(tr("an anchor"), "good")
        elif result.done:
            self._badge.set(tr("not an anchor"), "warn")


def _cut(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)


def _well(title: Item, text: Label) -> QFrame:
    return framed("well", column(title, text, spacing=4, margins=(12, GRID, 12, 10)))


def _guide(lead: Label) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(2, GRID, 0, 0)
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(1, 1)
    grid.addWidget(lead, 0, 0, 1, 3)
    for at, line in enumerate(_GUIDE, 1):
        name, key, effect = map(str, line)
        grid.addWidget(Label(name, "small_strong", "muted"), at, 0)
        grid.addWidget(Label(effect, "small", "faint", wrap=True), at, 1)
        grid.addWidget(Label(key, "small", "faint"), at, 2)
    return holder(grid)
