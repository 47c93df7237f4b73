"""The left of a step: what it is about, the guess, and the takeaway."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QMarginsF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QScrollArea, QSizePolicy, QWidget

from xai_desktop.lessons.scenes import Scene
from xai_desktop.lessons.texts import StepText
from xai_desktop.ui.theme import GRID, theme
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.prose import FormulaView, Prose


def stage_name(number: int, name: str) -> Label:
    return Label(f"{number}  {name.upper()}", "label", "accent")


class Answer(QAbstractButton):
    """One of the guesses on offer."""

    def __init__(self, number: int, text: str) -> None:
        super().__init__()
        self.tone = ""  # of its frame: "accent" when chosen, then "good" or "bad"
        self._number = number
        self._mark = Label(str(number), "strong", "faint")
        self.setAccessibleName(text)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setLayout(line := row(self._mark, spacing=10, margins=(12, 6, GRID, 6)))
        line.addWidget(Label(text, wrap=True), 1)

    def set_tone(self, tone: str) -> None:
        self.tone = tone
        self._mark.setText({"good": "✓", "bad": "✗"}.get(tone, str(self._number)))
        self._mark.set_tone(tone or "faint")  # type: ignore[arg-type]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, lit = theme().palette, self.underMouse() or self.hasFocus()
        plain = colours.accent_text if lit else colours.border_strong
        width = 2 if self.hasFocus() else 1
        frame = QRectF(self.rect()).marginsRemoved(QMarginsF() + width / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.ink(self.tone) if self.tone else plain), width))
            painter.setBrush(QColor(getattr(colours, f"{self.tone}_soft", colours.surface)))
            painter.drawRoundedRect(frame, 8, 8)


class Guide(QScrollArea):
    guessed = Signal(int)  # counted from 1
    term_chosen = Signal(str)
    custom_wanted = Signal()

    def __init__(
        self, text: StepText, labels: Mapping[str, str], scale: float, large: bool
    ) -> None:
        super().__init__()
        self.text, self._large = text, large
        self.intro, question = Prose(text.intro), Prose(text.question, "strong")
        self.formula = FormulaView(scale * 0.85)
        self.answers = [Answer(at, each) for at, each in enumerate(text.choices, 1)]
        for at, answer in enumerate(self.answers, 1):
            answer.clicked.connect(partial(self.guessed.emit, at))
        self.takeaway, self.yours = Prose(), Prose(text.yours, "small", "muted")
        self.try_button = button(
            labels["try_yours"], self.custom_wanted.emit, kind="quiet", icon_name="arrow-right"
        )
        for prose in (self.intro, question, self.takeaway, self.yours):
            prose.linkActivated.connect(self.term_chosen)
        note = QFrame()
        note.setProperty("kind", "message")
        note.setProperty("tone", "accent")
        lesson = stage_name(3, labels["takeaway"]), self.takeaway
        note.setLayout(column(*lesson, spacing=4, margins=(12, 10, 12, 10)))
        self.ending = QWidget()
        self.ending.setLayout(column(note, row(self.try_button, None), self.yours, spacing=4))
        self.yours.setContentsMargins(7, 0, 0, 0)
        guess = column(stage_name(1, labels["guess"]), question, *self.answers, spacing=6)
        self._guess = guess
        title = Label(text.title, "title", wrap=True)
        self.page, gap = QWidget(), 10 if large else 14
        self.page.setLayout(
            column(title, self.intro, self.formula, guess, self.ending, None, spacing=gap)
        )
        self.setWidget(self.page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.formula.setVisible(bool(text.formula))
        self.verticalScrollBar().rangeChanged.connect(self._keep_takeaway_in_sight)

    def add_to_guess(self, widget: QWidget) -> None:
        self._guess.addWidget(widget)

    def release_focus(self) -> None:
        """To the tab, which knows the lessons' keys."""
        above = self.parentWidget()
        while above and above.focusPolicy() == Qt.FocusPolicy.NoFocus:
            above = above.parentWidget()
        if above:
            above.setFocus()

    def show_stage(self, guess: int | None, revealed: bool) -> None:
        for at, answer in enumerate(self.answers, 1):
            chosen, right = at == guess, at == self.text.answer
            wrong = "bad" if self.text.answer else "accent"  # a teacher may mark none as right
            verdict = "good" if right else wrong if chosen else ""
            answer.set_tone(verdict if revealed else "accent" if chosen else "")
            answer.setVisible(not revealed or bool(verdict))
        self.ending.setVisible(revealed)
        # Large type leaves no room for both the introduction and the takeaway.
        self.intro.setVisible(bool(self.text.intro) and not (revealed and self._large))

    def show_scene(self, scene: Scene) -> None:
        if scene.outcome:
            facts = {name: fact.text for name, fact in scene.facts.items()}
            self.takeaway.say(self.text.takeaway[scene.outcome], facts or None)
        self.takeaway.set_tone("text" if scene.outcome else "faint")

    def _keep_takeaway_in_sight(self, _top: int, bottom: int) -> None:
        if self.ending.isVisible():
            self.verticalScrollBar().setValue(bottom)
