"""The verdict on the draft, its quality, and the evidence."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.feeding.verdict import Evidence, Feeding, OutcomeFit
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.preparation.parts import hint
from xai_desktop.ui.preparation.verdicts import LOOKS, Look
from xai_desktop.ui.theme import GRID, font, theme, translucent
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.frames import Replaceable, scrolled
from xai_desktop.ui.widgets.messages import Sign
from xai_desktop.wording import percent
from xai_desktop.workspace.preparing.checking import Checked

_FINDINGS = {
    "passed": ("confirmed", Phrase("Passed")),
    "open": ("plausible", Phrase("Open", context="undecided")),
    "failed": ("doubtful", Phrase("Failed")),
}
_NOT_READY = Look(
    "circle-dashed", "muted", Phrase("Not ready"), Phrase("The model cannot be asked yet.")
)


class VerdictCard(Card):
    def __init__(self) -> None:
        super().__init__(tr("Is the model fed rightly?"), term="preparation")
        self.verdict, self.meaning = Label("", "title"), hint()
        self._sign = Sign(22, _NOT_READY.icon, _NOT_READY.tone, margin=1)
        self.quality = QualityWell()
        self.evidence: list[Label] = []
        self._list = Replaceable()
        self.body.setSpacing(GRID)
        self.body.addLayout(column(row(self._sign, self.verdict, None), self.meaning, spacing=2))
        self.body.addWidget(self.quality)
        self.body.addWidget(scrolled(column(self._list, None), tr("Evidence")), 1)

    def show_checked(self, checked: Checked, in_use: OutcomeFit | None) -> None:
        feeding = checked.feeding
        look = LOOKS[feeding.verdict] if feeding else _NOT_READY
        self._sign.set_face(look.icon, look.tone)
        self.verdict.setText(look.title.text)
        self.verdict.set_tone(look.tone)
        self.meaning.setText(look.meaning.text)
        self.quality.show_feeding(feeding, in_use)
        found = feeding.evidence if feeding else [Evidence("", checked.problem, "failed")]
        self.evidence = []
        self._list.hold(column(*map(self._line, found), spacing=10))

    def _line(self, evidence: Evidence) -> QLayout:
        verdict, finding = _FINDINGS[evidence.finding]
        look, passed = LOOKS[verdict], evidence.finding == "passed"
        words = Label(evidence.text, "small", "muted" if passed else "text", wrap=True)
        words.setAccessibleName(f"{finding}: {evidence.text}")
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setMinimumWidth(1)  # a long name without spaces must not widen the list
        self.evidence.append(words)
        sign = Sign(14, "check" if passed else look.icon, look.tone, margin=1)
        line = row(sign, (words, 1))
        line.setAlignment(sign, Qt.AlignmentFlag.AlignTop)
        return line


class QualityWell(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "well")
        self.title = Label("", "small", "muted", elide=True)
        self.value, self.was = Label("", "title"), Label("", "small", "accent")
        self.interval, self._bar = Label("", "caption", "faint", wrap=True), _Bar()
        figures = row(self.value, self.was, None)
        self.setLayout(
            column(self.title, figures, self._bar, self.interval, spacing=2, margins=(12, 8, 12, 8))
        )
        self.hide()

    def show_feeding(self, feeding: Feeding | None, in_use: OutcomeFit | None) -> None:
        self.setVisible(feeding is not None)
        if feeding is None:
            return
        quality = feeding.quality
        for part in (self.value, self.was, self._bar):
            part.setVisible(quality is not None)
        if quality is None:
            self.title.setText(tr("Quality is not measured"))
            self.interval.setText(
                tr("Choose the outcome column under “Outcome”.")
                if feeding.outcome is None
                else tr(
                    "Too few rows have been scored whose “{outcome}” can be read.",
                    outcome=feeding.outcome,
                )
            )
            return
        value, low, high = (_shown(quality, each) for each in quality[1:4])
        measure = tr("Accuracy") if quality.measure == "accuracy" else quality.measure
        self.title.setText(
            tr("{measure} against “{outcome}”", measure=measure, outcome=str(feeding.outcome))
        )
        self.value.setText(value)
        self.interval.setText(
            tr(
                "95 % interval {low} to {high}, on {rows:,} rows",
                low=low,
                high=high,
                rows=quality.rows,
            )
        )
        before = in_use.value if in_use and _shown(in_use, in_use.value) != value else None
        arrow = "" if before is None else "↑" if quality.value > before else "↓"
        self.was.setText(
            "" if before is None else f"{arrow} " + tr("was {value}", value=_shown(quality, before))
        )
        self._bar.show_quality(quality, before)


class _Bar(QWidget):
    """The value and its interval between 0 and 1, and a ring where the value was."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(28)
        self._quality: OutcomeFit | None = None
        self._before: float | None = None

    def show_quality(self, quality: OutcomeFit, before: float | None) -> None:
        self._quality, self._before = quality, before
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (quality := self._quality) is None:
            return
        colours, middle = theme().palette, 7.0

        def x(value: float) -> float:
            return 5 + min(max(value, 0.0), 1.0) * (self.width() - 10)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width, low, high in (
                (QColor(colours.border_strong), 3, 0.0, 1.0),
                (translucent(colours.accent, 0.4), 8, quality.low, quality.high),
            ):
                painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(x(low), middle), QPointF(x(high), middle))
            for value, edge, inside in (
                (self._before, colours.muted, colours.sunken),
                (quality.value, colours.accent, colours.accent),
            ):
                if value is not None:
                    painter.setPen(QPen(QColor(edge), 1.2))
                    painter.setBrush(QColor(inside))
                    painter.drawEllipse(QPointF(x(value), middle), 4, 4)
            painter.setFont(font("caption"))
            painter.setPen(QColor(colours.faint))
            below, sides = QRectF(0, 13, self.width(), 15), Qt.AlignmentFlag
            painter.drawText(below, sides.AlignRight, tr("perfect"))
            if quality.measure != "accuracy":
                side = sides.AlignHCenter if quality.measure == "AUC" else sides.AlignLeft
                painter.drawText(below, side, tr("guessing"))


def _shown(quality: OutcomeFit, value: float) -> str:
    if quality.measure == "accuracy":
        return percent(value)
    if not value > -10:
        return tr("below −10")
    return localize_digits(f"{value:.3f}").replace("-", "−")
