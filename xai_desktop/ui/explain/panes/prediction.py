"""The prediction, what it was before the edits, and the reason in one sentence."""

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QWidget

from xai_desktop.engine.results import Prediction
from xai_desktop.messages import tr
from xai_desktop.ui.charts.share import PinButton
from xai_desktop.ui.explain.panes.class_scores import ClassScores
from xai_desktop.ui.theme import GRID, Tone, font, theme
from xai_desktop.ui.widgets import (
    Badge,
    HelpButton,
    InlineMessage,
    Label,
    button,
    column,
    isolate,
    row,
    tooltip,
)
from xai_desktop.wording import score

_STALE_MS = 150
_ANSWER_WIDTH = 256
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_BARE = ("yes", "no", "y", "n", "true", "false")


class Meter(QWidget):
    """A probability as a bar, with a tick where it stood before."""

    def __init__(self) -> None:
        super().__init__()
        self._share, self._before = 0.0, 0.0
        self.tone: Tone = "toward"
        self.setFixedSize(112, 16)

    def show_share(self, share: float, before: float, tone: Tone) -> None:
        self._share, self._before, self.tone = share, before, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = theme().palette, self.width() - 2
        fill = getattr(colours, self.tone) if self.isEnabled() else colours.border_strong
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, share in ((colours.border, 1.0), (fill, self._share)):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(QRectF(1, 4, width * share, 8), 4, 4)
            if self._before != self._share:
                x = 1 + width * self._before
                painter.setPen(QPen(QColor(colours.text), 2, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(x, 2), QPointF(x, 14))


class _Summary(Label):
    """A sentence in the largest type that holds it. Beyond the smallest, it ends in “…”."""

    def __init__(self) -> None:
        super().__init__(wrap=True)

    def say(self, sentence: str) -> None:
        self.setText(sentence)
        self.setToolTip(tooltip(sentence))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.text()
        while len(text) > 8 and not self._holds(text, self.font()):
            text = text[: -max(len(text) // 25, 2)].rstrip() + "…"
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), _WRAPPED, text)

    def _fit(self) -> None:
        faces = [font("body"), font("small"), font("caption")]
        self.setFont(next((each for each in faces if self._holds(self.text(), each)), faces[-1]))

    def _holds(self, text: str, face: QFont) -> bool:
        area = self.contentsRect()
        return QFontMetrics(face).boundingRect(area, _WRAPPED, text).height() <= area.height()


class PredictionHeader(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setAccessibleName(tr("Prediction"))
        self.prediction: Prediction | None = None  # None unless it is that of the current case
        self.label = Label("", "title", elide=True)
        self.score = Label("", "title", "toward")
        self.before = Label("", "small", "muted", elide=True)
        self.actual = Badge()
        self.summary = _Summary()
        self.message = InlineMessage()
        self.trust = button(tr("Trust check"), kind="quiet", icon_name="shield-check")
        self.trust.setCheckable(True)
        self.trust.setToolTip(tooltip(tr("Do the three methods agree, and do they beat chance?")))
        self.change = button(tr("What would change it"), kind="quiet")
        self.change.setCheckable(True)
        self.change.hide()
        self.meter, self.scores = Meter(), ClassScores()
        self._answer = QWidget()
        verdict = row(self.label, self.score, None)
        detail = row(self.meter, self.before, self.actual, None)
        detail.addStrut(18)
        self._answer.setLayout(column(None, verdict, detail, None, spacing=2))
        # Fixed sizes, so that the charts below stand still while the words change.
        self._answer.setFixedHeight(50)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._line = line = row(self._answer, self.summary, self.message, spacing=GRID)
        self.pin = PinButton(tr("This case"))
        self._check = row(self.trust, None, self.pin, HelpButton("prediction"), spacing=0)
        line.addLayout(column(None, self.change, self._check, None, spacing=0))
        line.setStretch(1, 1)
        line.setStretch(2, 1)
        self.setLayout(column(line, self.scores, spacing=0, margins=(12, 2, 12, 2)))
        self._expiry = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._expiry.timeout.connect(self._fade)
        self.set_narrow(False)
        self.clear()

    def add_tool(self, tool: QWidget) -> None:
        self._check.insertWidget(0, tool)

    def set_narrow(self, narrow: bool) -> None:
        """Beside a photo, its pieces stand one above the other, and the classes have a pane."""
        self._is_narrow, ways = narrow, QBoxLayout.Direction
        self._line.setDirection(ways.TopToBottom if narrow else ways.LeftToRight)
        self._line.setSpacing(0 if narrow else GRID)
        self._line.setContentsMargins(0, 4 * narrow, 0, 4 * narrow)
        self._check.setStretch(self._check.indexOf(self.trust) + 1, narrow)
        self._answer.setFixedWidth(_ANSWER_WIDTH + 96 * narrow)
        self.summary.setFixedHeight(56 - 6 * narrow)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def clear(self, why: str = "") -> None:
        self.prediction = None
        self.label.setText(why or tr("Predicting…"))
        for line in (self.score, self.before, self.summary):
            line.clear()
        self.actual.set("")
        self.meter.hide()
        self.scores.show_prediction(None)
        self.message.clear()

    def set_stale(self) -> None:
        self.prediction = None
        if not self._expiry.isActive():
            self._expiry.start()

    def show_prediction(self, now: Prediction, before: Prediction | None, outcome: object) -> None:
        """`before` is the prediction for the row as it is in the data, if it was edited."""
        self.prediction = now
        self._answer.setEnabled(True)
        self.message.clear()
        self.summary.show()
        self.label.setText(_heading(now, outcome))
        self.score.setText(score(now.score, now.units))
        room = self._answer.width() - self.score.sizeHint().width() - 2 * GRID
        is_long = QFontMetrics(font("title")).horizontalAdvance(self.label.text()) > room
        self.label.setFont(font("heading" if is_long else "title"))
        self.before.setText(_change(now, before) if before else "")
        self.before.setVisible(before is not None)
        tone: Tone = "away" if now.is_away else "toward"
        self.score.set_tone(tone)
        self.scores.show_prediction(None if self._is_narrow else now)
        self.scores.setEnabled(True)
        self.meter.show_share(now.score, (before or now).scores[now.index], tone)
        self.meter.setVisible(now.units == "probability")

    def show_actual(self, outcome: str | None) -> None:
        room = self._answer.width() - self.meter.width() - 4 * GRID
        words = tr("Actual: {outcome}", outcome=isolate(outcome)) if outcome else ""
        cut = self.actual.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, room)
        self.actual.set(cut, tip=words * (cut != words))

    def show_summary(self, sentence: str) -> None:
        self._expiry.stop()
        self.summary.say(sentence)

    def show_error(self, text: str) -> None:
        self.clear(tr("No prediction"))
        self.summary.hide()
        self.message.show_message(text, "error")

    def _fade(self) -> None:
        self.summary.clear()
        for part in (self._answer, self.scores):
            part.setEnabled(self.prediction is not None)


def _heading(prediction: Prediction, outcome: object) -> str:
    """A class such as 1 or "yes" means little without the name of what is predicted."""
    if prediction.classes is None:
        return tr("Predicted") if outcome is None else str(outcome)
    label = prediction.name
    if (
        isinstance(prediction.called(prediction.label), str)
        and label.casefold() not in _BARE
        and not label.isdigit()
    ):
        return label
    return (
        tr("Class {label}", label=label)
        if outcome is None
        else f"{isolate(outcome)} = {isolate(label)}"
    )


def _change(now: Prediction, before: Prediction) -> str:
    if now.index != before.index:
        return tr(
            "was {name} at {score}",
            name=isolate(before.name),
            score=score(before.score, before.units),
        )
    if now.score == before.score:
        return tr("not moved by the edits")
    arrow = "↑" if now.score > before.score else "↓"
    if now.units == "probability":
        return arrow + " " + tr("was {value}", value=score(before.score, before.units))
    return (
        arrow
        + " "
        + tr(
            "{change:signed}, was {score:number}",
            change=now.score - before.score,
            score=before.score,
        )
    )
