"""The frame that every pane stands in."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.theme import GRID, theme, translucent
from xai_desktop.ui.widgets import (
    Badge,
    HelpButton,
    IconButton,
    InlineMessage,
    Label,
    NoticeList,
    column,
    row,
)
from xai_desktop.ui.widgets.frames import Folding, holder

# Most answers arrive sooner than this, and dimming for them would only flicker.
_DIM_AFTER_MS = 150


class Card(QFrame):
    """A title in plain words, the method's name, a badge and tools, above `body` (a layout).

    Its "?" opens the glossary at `term`.
    """

    expand_toggled = Signal(bool)

    def __init__(
        self, title: str, method: str = "", *, expandable: bool = False, term: str = "case"
    ) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setAccessibleName(f"{title} ({method})" if method else title)
        self.stale = False
        self.expanded = False
        self.title = Label(title, "heading", elide=not method)
        self.method = Label(method, "small", "faint", elide=True)
        self.badge = Badge()
        self.message = InlineMessage()
        self.notices = NoticeList()
        self.body = column(spacing=4)
        self._progress: float | None = None
        self._tools = row(spacing=0)
        self.help = HelpButton(term)
        tools = row(self._tools, self.help, spacing=0)
        names: tuple[QWidget, ...] = self.title, self.method, self.badge
        if method:
            names = (Folding(self.title, row(*names[1:], None, spacing=6), spacing=6),)
        self.header = row(*names, None, tools, spacing=6)
        self.header.addStrut(24)
        self._expand: IconButton | None = None
        if expandable:
            self._expand = IconButton("arrows-out-simple", tr("Expand"), self._toggle_expanded)
            self._tools.addWidget(self._expand)

        content = holder(self.body)
        self._veil = _Veil(content)
        self._dim_timer = QTimer(self, singleShot=True, interval=_DIM_AFTER_MS)
        self._dim_timer.timeout.connect(self._dim)
        parts = self.header, self.message, (content, 1), self.notices
        self.setLayout(column(*parts, spacing=4, margins=(12, GRID, 12, GRID)))

    def add_tool(self, tool: QWidget) -> None:
        """Put a widget at the header's right, after those added before."""
        self._tools.insertWidget(self._tools.count() - (self._expand is not None), tool)

    def set_stale(self, stale: bool) -> None:
        """Dim the body while what it shows is being replaced."""
        if not stale:
            self._dim_timer.stop()
            self._veil.hide()
        elif not self.stale:
            self._dim_timer.start()
        self.stale = stale

    def _dim(self) -> None:
        self._veil.cover()

    def set_progress(self, share: float | None) -> None:
        """Draw a thin line along the top edge, or none."""
        if share != self._progress:
            self._progress = share
            self.update(0, 0, self.width(), 3)

    def show_error(self, text: str) -> None:
        self.message.show_message(text, "error")
        self.set_progress(None)
        self.set_stale(True)

    def show_dismissable(self, text: str) -> None:
        """A fault that leaves what the card shows as true as it was."""
        self.message.show_message(text, "error", [(tr("Dismiss"), self.message.clear)])

    def allow_expanding(self, allowed: bool) -> None:
        if self._expand:
            self._expand.setVisible(allowed)

    def set_expanded(self, expanded: bool) -> None:
        """Follow the window's layout. Only the user's click emits `expand_toggled`."""
        self.expanded = expanded
        if self._expand:
            face = (
                ("arrows-in-simple", tr("Shrink"))
                if expanded
                else ("arrows-out-simple", tr("Expand"))
            )
            self._expand.set_face(*face)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._progress is not None:
            line = QRectF(10, 0, (self.width() - 20) * max(self._progress, 0.03), 2)
            with QPainter(self) as painter:
                painter.fillRect(line, QColor(theme().palette.accent))

    def _toggle_expanded(self) -> None:
        self.set_expanded(not self.expanded)
        self.expand_toggled.emit(self.expanded)


class _Veil(QWidget):
    """Dims its parent. An opacity effect would repaint the charts through a buffer each frame."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        parent.installEventFilter(self)

    def cover(self) -> None:
        self.raise_()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), translucent(theme().palette.surface, 0.6))
