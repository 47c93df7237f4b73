"""Large, calm building blocks for a screen that a customer reads from across a desk."""

from collections.abc import Iterable
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QWidget

from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.messages import tr
from xai_desktop.ui.theme import Role, Tone, font, theme, translucent
from xai_desktop.ui.widgets import InlineMessage, Label, column
from xai_desktop.ui.widgets.frames import framed
from xai_desktop.ui.widgets.layout import Item
from xai_desktop.ui.widgets.messages import Action, Level


def words(text: str, size: float, role: Role = "body", tone: Tone = "text") -> Label:
    """A wrapped label, `size` times as large as its role."""
    label = Label(text, role, tone, wrap=True)
    label.setFont(font(role, size))
    label.setMinimumWidth(40)  # or one long word would widen the page
    return label


def outcome_names() -> dict[Outcome, str]:
    return {outcome: name.text for outcome, name in PHRASES.items()}


def fit_dialog(dialog: QDialog, width: int) -> None:
    """As wide as that, or as its ticks and buttons need, and as high as its words."""
    width = max(width, dialog.minimumSizeHint().width())
    dialog.setFixedSize(width, dialog.heightForWidth(width))


def panel(
    *items: Item, kind: Literal["card", "well"] = "card", spacing: int = 12, margins: int = 20
) -> QFrame:
    return framed(kind, column(*items, spacing=spacing, margins=margins))


def scrolling() -> QScrollArea:
    """Tab passes it by, since it follows the focus among its own fields."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def reading_area(name: str) -> QScrollArea:
    """One that Tab stops at, so that the arrow keys can scroll it."""
    area = scrolling()
    area.setAccessibleName(name)
    area.setProperty("kind", "list")  # which has a focus ring
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return area


def keep_saying(
    message: InlineMessage,
    text: str,
    level: Level = "info",
    actions: Iterable[Action] = (),
) -> None:
    """For what is checked at each keystroke: showing it anew lays the whole page out again."""
    if text != message.text():
        message.show_message(text, level, actions)


class Disc(QWidget):
    """A number or a tick in a tinted circle."""

    def __init__(self, text: str, tone: Tone, size: float) -> None:
        super().__init__()
        self._text, self._tone = text, tone
        self.setFont(font("strong", size))
        self.setFixedSize(round(26 * size), round(26 * size))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme().palette
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(getattr(colours, f"{self._tone}_soft")))
            painter.drawEllipse(self.rect())
            painter.setPen(QColor(colours.ink(self._tone)))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._text)


class CutoffMeter(QWidget):
    """Which side of the lender's line an application is on, and how far. It shows no number."""

    def __init__(self, cutoff: float, score: float, size: float) -> None:
        super().__init__()
        self._cutoff, self._assessed = cutoff, score
        self._fails, self._passes = tr("Does not pass"), tr("Passes", context="an application does")
        self.setFont(font("small", size))
        self.setFixedHeight(32 + self.fontMetrics().height())
        self.setAccessibleName(tr("Distance from the line for approval"))
        self.show_score(score)

    def show_score(self, score: float) -> None:
        self._score = score
        self.setAccessibleDescription(self._passes if score < self._cutoff else self._fails)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, middle, y = theme().palette, self.width() / 2, 14.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for left, colour in ((2, colours.faint), (middle + 3, colours.good)):
                painter.setBrush(translucent(colour, 0.28))
                painter.drawRoundedRect(QRectF(left, y - 4, middle - 5, 8), 4, 4)
            painter.fillRect(QRectF(middle - 0.75, y - 11, 1.5, 22), QColor(colours.muted))
            if self._assessed != self._score:
                painter.setPen(QPen(QColor(colours.muted), 1.5))
                painter.setBrush(QColor(colours.surface))
                painter.drawEllipse(QPointF(self._x(self._assessed), y), 5.5, 5.5)
            painter.setPen(QPen(QColor(colours.surface), 2.5))
            painter.setBrush(QColor(colours.good if self._score < self._cutoff else colours.accent))
            painter.drawEllipse(QPointF(self._x(self._score), y), 9, 9)
            painter.setPen(QColor(colours.muted))
            foot, flags = self.rect().adjusted(2, 0, -2, 0), Qt.AlignmentFlag
            painter.drawText(foot, flags.AlignBottom | flags.AlignLeft, self._fails)
            painter.drawText(foot, flags.AlignBottom | flags.AlignRight, self._passes)

    def _x(self, score: float) -> float:
        """Never on the line itself, where the side could not be told."""
        middle, passes = self.width() / 2, score < self._cutoff
        share = abs(score - self._cutoff) / (self._cutoff if passes else 1 - self._cutoff or 1)
        return middle + (1 if passes else -1) * (10 + share * (middle - 22))
