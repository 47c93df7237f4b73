"""Panels that open beside a button, and close on Escape or a click elsewhere."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.widgets.buttons import IconButton
from xai_desktop.ui.widgets.layout import column


class Popover(QFrame):
    def __init__(self, content: QWidget, opener: QWidget) -> None:
        super().__init__(opener, Qt.WindowType.Popup)
        self.setProperty("kind", "popover")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setLayout(column(content, margins=2 * GRID))

    def open(self) -> None:
        """Show it under its opener, or above where the screen ends."""
        opener = self.parentWidget()
        assert opener is not None
        self.adjustSize()
        self._hold_wrapped_text()
        screen = opener.screen().availableGeometry()
        corner = opener.mapToGlobal(QPoint(opener.width() - self.width(), opener.height() + 4))
        if corner.y() + self.height() > screen.bottom():
            corner.setY(corner.y() - opener.height() - self.height() - GRID)
        self.move(max(corner.x(), screen.left()), max(corner.y(), screen.top()))
        self.show()
        self.focusNextChild()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._hold_wrapped_text()
        return super().event(event)

    def _hold_wrapped_text(self) -> None:
        """Qt lets a window be too low for it."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


class SettingsButton(IconButton):
    """The disclosure behind which a pane keeps its settings."""

    def __init__(self, content: QWidget, name: str = "") -> None:
        super().__init__("sliders-horizontal", name or tr("Settings"))
        self.popover = Popover(content, self)
        self.clicked.connect(self.popover.open)
        self._modified = False

    def set_modified(self, modified: bool) -> None:
        """Mark that some setting differs from its default."""
        if modified == self._modified:
            return
        self._modified = modified
        self.setIcon(
            icon("sliders-horizontal-fill", "accent") if modified else icon("sliders-horizontal")
        )
