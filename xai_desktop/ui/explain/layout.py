"""Where the Explain tab's panes stand, and the sizes that the user has dragged them to."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QBoxLayout, QSplitter, QStackedWidget, QWidget

from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import column
from xai_desktop.ui.widgets.layout import split
from xai_desktop.workspace.preferences import Preferences

# A text or a picture needs more room in the middle than a row's values do.
_WIDTHS = {"explain.across": [252, 292, 790], "explain.across.wide": [252, 376, 706]}


class Columns(QSplitter):
    """`top` is the first chart. `bottom` holds the others, or a pane that takes their place."""

    def __init__(
        self,
        preferences: Preferences,
        left: tuple[QWidget, ...],
        middle: QWidget,
        above: tuple[QWidget, ...],
        charts: tuple[QWidget, ...],
        spares: tuple[QWidget, ...],
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=GRID, childrenCollapsible=False)
        self._preferences, self._key = preferences, ""
        self.top, second, *others = charts
        self._pair = split(Qt.Orientation.Horizontal, {second: 404, **dict.fromkeys(others, 350)})
        self.bottom = QStackedWidget()
        for widget in (self._pair, *spares):
            self.bottom.addWidget(widget)
        self._down = split(Qt.Orientation.Vertical, {self.top: 270, self.bottom: 330})
        for at, widget in enumerate((_stack(*left), middle, _stack(*above, self._down))):
            self.addWidget(widget)
            self.setStretchFactor(at, at // 2)
        self._restore("explain.down", self._down)
        self._restore("explain.lower", self._pair)
        self.set_wide(False)

    def set_wide(self, wide: bool) -> None:
        key = "explain.across.wide" if wide else "explain.across"
        if key != self._key:
            if self.isVisible():
                self._preferences.update(**{self._key: _saved(self)})
            self._key = key
            left, middle, right = _WIDTHS[key]
            spare = max(self.width() - 2 * GRID - left - middle - right, 0) * self.isVisible()
            self.setSizes([left, middle, right + spare])
            self._restore(key, self)

    def show_spare(self, spare: QWidget | None) -> None:
        self.bottom.setCurrentWidget(spare or self._pair)

    def remember(self) -> None:
        splitters = {self._key: self, "explain.down": self._down, "explain.lower": self._pair}
        self._preferences.update(**{key: _saved(each) for key, each in splitters.items()})

    def _restore(self, key: str, splitter: QSplitter) -> None:
        splitter.restoreState(QByteArray.fromHex(self._preferences.text(key).encode()))


def _saved(splitter: QSplitter) -> str:
    return bytes(splitter.saveState().toHex().data()).decode()


def _stack(*widgets: QWidget) -> QWidget:
    layout: QBoxLayout = column(*widgets)
    layout.setStretch(len(widgets) - 1, 1)
    holder = QWidget()
    holder.setLayout(layout)
    return holder
