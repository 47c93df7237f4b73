"""Problems and remarks, shown in the pane that they concern."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QSizePolicy, QWidget

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import GRID, Tone, icon, restyle
from xai_desktop.ui.widgets.buttons import IconButton, button
from xai_desktop.ui.widgets.layout import column, discard, row
from xai_desktop.ui.widgets.popover import Popover
from xai_desktop.ui.widgets.text import Label

if TYPE_CHECKING:
    from xai_desktop.engine.results import Notice

Level = Literal["info", "warning", "error"]
Action = tuple[str, Callable[[], object]]  # a button's words, and what it does
_LOOKS: dict[Level, tuple[str, Tone]] = {
    "info": ("info-fill", "accent"),
    "warning": ("warning-fill", "warn"),
    "error": ("warning-circle-fill", "bad"),
}
_SPOKEN: dict[Level, Phrase] = {
    "info": Phrase("Info: {text}"),
    "warning": Phrase("Warning: {text}"),
    "error": Phrase("Error: {text}"),
}


class Sign(QWidget):
    """An icon that follows the theme, with a `margin` above and below it."""

    def __init__(self, size: int, name: str, tone: Tone, margin: int = 0) -> None:
        super().__init__()
        self.setFixedSize(size, size + 2 * margin)
        self.setContentsMargins(0, margin, 0, margin)
        self.set_face(name, tone)

    def set_face(self, name: str, tone: Tone) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self._name, self._tone).paint(painter, self.contentsRect())


class InlineMessage(QFrame):
    """A tinted message with optional buttons. It is hidden until it has something to say."""

    dismissed = Signal()

    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self.setProperty("kind", "message")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.buttons: list[QPushButton] = []
        self._sign = Sign(18, *_LOOKS["info"])
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = row(None)
        self._words = column((self._label, 1), self._actions)
        line = row(self._sign, (self._words, 1), margins=(12, GRID, GRID, GRID))
        if closable:
            close = IconButton("x", tr("Dismiss"), self.clear)
            close.setFixedSize(20, 20)
            close.clicked.connect(self.dismissed)
            line.addWidget(close)
        self.setLayout(line)
        self.hide()

    def show_message(
        self,
        text: str,
        level: Level = "info",
        actions: Iterable[Action] = (),
    ) -> None:
        """An empty `text` clears it."""
        self.clear()
        if not text:
            return
        self._label.setText(text)
        self._sign.set_face(*_LOOKS[level])
        self.setAccessibleName(tr(_SPOKEN[level], text=text))
        restyle(self, tone=_LOOKS[level][1])
        self.buttons = [button(name, action) for name, action in actions]
        for position, each in enumerate(self.buttons):
            self._actions.insertWidget(position, each)
        self._place_buttons()
        self.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_buttons()

    def _place_buttons(self) -> None:
        """Beside the text where that leaves it a readable width, else below it."""
        beside = self.width() - sum(each.sizeHint().width() for each in self.buttons) > 480
        flow = QBoxLayout.Direction
        self._words.setDirection(flow.LeftToRight if beside else flow.TopToBottom)

    def text(self) -> str:
        return self._label.text()

    def clear(self) -> None:
        self.hide()
        self._label.clear()
        for old in self.buttons:
            discard(old)
        self.buttons = []


class NoticeList(QWidget):
    """A result's notices on one line; a button opens them in full."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._first = Label("", "caption", "warn", elide=True)
        self._all = Label(wrap=True)
        self._all.setFixedWidth(360)
        self._more = button("", kind="quiet")
        self._more.setAccessibleName(tr("Read the notices in full"))
        self._more.setStyleSheet("padding: 0 4px; min-height: 14px; font-size: 11px;")
        self.popover = Popover(self._all, self._more)
        self._more.clicked.connect(self.popover.open)
        self.setLayout(row(Sign(14, *_LOOKS["warning"]), (self._first, 1), self._more, spacing=4))
        self.hide()

    def set_notices(self, notices: "Iterable[Notice]") -> None:
        self.texts = [notice.text for notice in notices]
        if self.texts:
            self._first.setText(self.texts[0])
            self._all.setText("\n\n".join(self.texts))
            more = tr("{count} more", count=len(self.texts) - 1)
            self._more.setText(more if self.texts[1:] else tr("Read", context="verb"))
        self.setVisible(bool(self.texts))
