"""Where the Explain tab's panes stand, and the sizes that the user has dragged them to."""

from collections.abc import Container

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from xai_desktop.ui.editors import Room
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import column
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.layout import split
from xai_desktop.workspace.preferences import Preferences

# For each: the key of its dragged sizes, the columns' widths, and the one that takes what is spare.
_WIDTHS: dict[Room, tuple[str, list[int], int]] = {
    "narrow": ("explain.across", [252, 292, 790], 2),
    "wide": ("explain.across.wide", [252, 376, 706], 2),
    "most": ("explain.across.most", [252, 684, 398], 1),
}
_NARROWEST_PANE = 380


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
        self._preferences, self._charts, self._spares = preferences, charts, spares
        self._room: Room | None = None
        self._widths_before: list[int] = []  # while a pane beside a photo is expanded
        self.top, second, *others = charts
        self._pair = split(Qt.Orientation.Horizontal, {second: 404, **dict.fromkeys(others, 350)})
        self.bottom = QStackedWidget()
        for widget in (self._pair, *spares):
            self.bottom.addWidget(widget)
        self._down = split(Qt.Orientation.Vertical, {self.top: 270, self.bottom: 330})
        self._left = holder(column(*left[:-2], (left[-2], 1), (left[-1], 1000)))
        self._right = holder(column(*above, (self._down, 1)))
        for widget in (self._left, middle, self._right):
            self.addWidget(widget)
        self._restore("explain.down", self._down)
        self._restore("explain.lower", self._pair)
        self.make_room("narrow")

    def make_room(self, room: Room) -> None:
        """For the editor in the middle."""
        if room == self._room:
            return
        self._widen_charts(False)
        if self._room and self.isVisible():
            self._preferences.update(**{_WIDTHS[self._room][0]: _saved(self)})
        self._room, (key, widths, elastic) = room, _WIDTHS[room]
        # Qt would hold it to the width of panes that were hidden a moment ago.
        self._right.setMinimumWidth(_NARROWEST_PANE * (room == "most"))
        spare = max(self.width() - 2 * GRID - sum(widths), 0) * self.isVisible()
        for at in range(self.count()):
            self.setStretchFactor(at, at == elastic)
        self.setSizes([width + spare * (at == elastic) for at, width in enumerate(widths)])
        self._restore(key, self)

    def show_panes(
        self,
        offered: Container[QWidget],
        spare: QWidget | None,
        alone: QWidget | None,
        expanded: bool,
    ) -> None:
        """The charts that are `offered` with any `spare`, or else just one of either, `alone`."""
        for chart in self._charts:
            chart.setVisible(chart in offered and alone in (None, chart))
        self.bottom.setVisible(alone is not self.top)
        self.bottom.setCurrentWidget(page := spare or self._pair)
        for each in (self._pair, *self._spares):  # a stack is as wide as its widest hidden page
            policy = QSizePolicy.Policy.Preferred if each is page else QSizePolicy.Policy.Ignored
            each.setSizePolicy(policy, policy)
        self._widen_charts(expanded and self._room == "most")

    def remember(self) -> None:
        assert self._room is not None
        splitters: dict[str, QSplitter] = {_WIDTHS[self._room][0]: self}
        if self._room != "most":  # beside a photo, these hold one pane at a time
            splitters |= {"explain.down": self._down, "explain.lower": self._pair}
        self._preferences.update(**{key: _saved(each) for key, each in splitters.items()})

    def _widen_charts(self, wide: bool) -> None:
        """The left column gives way, and the photo shrinks as far as it can."""
        if wide and not self._widths_before:
            self._widths_before = self.sizes()
            self._left.hide()
            self.setSizes([0, 1, self.width()])
        elif self._widths_before and not wide:
            self._left.show()
            self.setSizes(self._widths_before)
            self._widths_before = []

    def _restore(self, key: str, splitter: QSplitter) -> None:
        splitter.restoreState(QByteArray.fromHex(self._preferences.text(key).encode()))


def _saved(splitter: QSplitter) -> str:
    return bytes(splitter.saveState().toHex().data()).decode()
