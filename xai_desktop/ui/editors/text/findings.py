"""Under the text: what the model reads of it, and how well the held words keep the prediction."""

from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QWidget

from xai_desktop.engine.rules import AnchorResult, Counterexample
from xai_desktop.engine.wording import cell, percent, percent_at_least, quoted
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Badge, Label, column, isolate, row
from xai_desktop.workspace.passage import Passage

_MOST_EXAMPLES = 3
_LONGEST = 140  # characters of a sentence
_GUIDE = (
    ("Remove", "to see the prediction without them."),
    ("Hold", "to test whether they alone keep it."),
    ("Join", "to weigh them as one phrase."),
)


class Findings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reading = Label("", "small", wrap=True)
        self.precision = Label("", "small", wrap=True)
        self.examples = [Label("", "small", elide=True) for _ in range(_MOST_EXAMPLES)]
        self._outcomes = [Badge() for _ in self.examples]
        self._badge = Badge()
        self._failures = Label("It changed for", "label", "muted")
        self._read = _well(
            column(Label("The model reads", "label", "muted"), self.reading, spacing=4)
        )
        lines = [row(*pair) for pair in zip(self.examples, self._outcomes, strict=True)]
        for line in lines:
            line.setStretch(0, 1)
        title = row(Label("Your rule", "label", "muted"), self._badge, None)
        self._held = _well(column(title, self.precision, self._failures, *lines, spacing=4))
        self._guide = _guide()
        self._rule: object = None
        self.setLayout(column(self._read, self._held, self._guide))

    def show_passage(self, passage: Passage) -> None:
        long = len(passage.reading) > _LONGEST
        self.reading.setText("" if long else " ".join(passage.reading.split()))
        self._read.setVisible(bool(passage.removed) and not long)
        self._held.setVisible(passage.held is not None)
        self._guide.setVisible(passage.held is None and len(passage.text) < 2 * _LONGEST)
        if passage != self._rule:
            self._rule = passage
            self.precision.setText("Testing…" if passage.held else "Select words, and hold them.")
            self._badge.set("")
            self._show_examples(())

    def show_result(self, result: AnchorResult) -> None:
        if not result.draws:
            return
        names = quoted((isolate(_cut(each.part.label, 30)) for each in result.clauses), 4)
        self.precision.setText(
            f"With {names or 'nothing'} held and the rest removed at random, {result.outcome} in "
            f"{percent(result.precision)} of {result.draws:,} tries "
            f"(at least {percent_at_least(result.precision_lower)})."
        )
        if result.done:
            self._badge.set(*(("an anchor", "good") if result.certified else ("no anchor", "warn")))
        self._show_examples(result.counterexamples)

    def _show_examples(self, examples: tuple[Counterexample, ...]) -> None:
        self._failures.setVisible(bool(examples))
        for at, (label, outcome) in enumerate(zip(self.examples, self._outcomes, strict=True)):
            example = examples[at] if at < len(examples) else None
            label.setText(_cut(" ".join(example.input.split()), 600) if example else "")
            label.setVisible(example is not None)
            outcome.set(_cut(cell(example.prediction), 14) if example else "")


def _cut(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)


def _well(layout: QBoxLayout) -> QFrame:
    well = QFrame()
    well.setProperty("kind", "well")
    layout.setContentsMargins(12, GRID, 12, 10)
    well.setLayout(layout)
    return well


def _guide() -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(2, GRID, 0, 0)
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(1, 1)
    grid.addWidget(Label("Click or drag over words, then:", "small", "faint"), 0, 0, 1, 2)
    for at, (name, effect) in enumerate(_GUIDE, 1):
        grid.addWidget(Label(name, "small_strong", "muted"), at, 0)
        grid.addWidget(Label(effect, "small", "faint", elide=True), at, 1)
    guide = QWidget()
    guide.setLayout(grid)
    return guide
