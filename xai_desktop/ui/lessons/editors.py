"""The Explain view's own editors, as panels of a lesson."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from xai_desktop.engine.neighborhoods.words import Span
from xai_desktop.lessons import scenes
from xai_desktop.ui.editors.image import Painter
from xai_desktop.ui.editors.text.selecting import SelectingPage
from xai_desktop.ui.lessons.chart import KEYS
from xai_desktop.ui.widgets import column
from xai_desktop.workspace.images.painting import Painting, Regions
from xai_desktop.workspace.text.passage import Passage

_TOGGLING = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class WordRemover(SelectingPage):
    """The word picker's page, on which a click removes a word or puts it back."""

    moved = Signal(object)

    def __init__(self, scale: float) -> None:
        super().__init__(1.3 * scale)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.set_typing(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty(KEYS, "keys_words")

    def show_result(self, panel: scenes.Sentence) -> None:
        self.show_passage(Passage(panel.text, removed=panel.value))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if span := self.span_at(event.position()):
            self._toggle([span])

    mouseDoubleClickEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _TOGGLING:
            self._toggle(self.selected)
        else:
            super().keyPressEvent(event)

    def _toggle(self, spans: Iterable[Span]) -> None:
        self.moved.emit(tuple(sorted(set(self.passage.removed).symmetric_difference(spans))))


def painting_of(panel: scenes.RegionsPanel) -> Painting:
    hidden = frozenset(panel.value)
    return Painting(picture=panel.picture, regions=Regions(panel.owners), hidden=hidden)


class RegionPainter(QWidget):
    """The painter's picture, without its tools."""

    moved = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.painter = Painter(tools=("hide",), overlays=())
        self.painter.setParent(self)
        self.painter.hide()
        self.painter.canvas.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.painter.canvas.setProperty(KEYS, "keys_regions")
        self.painter.changed.connect(self._move)
        self.setLayout(column(self.painter.canvas))

    def show_result(self, panel: scenes.RegionsPanel) -> None:
        old = self.painter.painting
        same = old is not None and old.picture is panel.picture
        self.painter.show_painting(
            old.marked(panel.value, None) if old and same else painting_of(panel)
        )

    def _move(self, painting: Painting) -> None:
        self.moved.emit(tuple(sorted(painting.hidden)))
