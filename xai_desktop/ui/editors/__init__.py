"""The centre pane: one editor for each kind of input, imported when it is needed."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.workspace.state import CaseState

if TYPE_CHECKING:
    from xai_desktop.engine.results import Part, Result
    from xai_desktop.ui.charts.thumbnails import Thumbnails

Room = Literal["narrow", "wide", "most"]  # with the most, one method is shown at a time

# "module:class" of an `Editor`, which is built from the `Pairing` of that kind.
EDITORS = {
    "table": "xai_desktop.ui.editors.table:TableEditor",
    "text": "xai_desktop.ui.editors.text:TextEditor",
    "image": "xai_desktop.ui.editors.image:ImageEditor",
}


class Editor(QWidget):
    """Shows a state and proposes new ones. It never calls the model, and keeps no history."""

    changed = Signal(object, object)  # the proposed CaseState, and the gesture that it belongs to
    part_hovered = Signal(object)  # a Part, or None
    source_requested = Signal(object)  # a Source to open in place of this one
    method_chosen = Signal()

    room: ClassVar[Room] = "narrow"  # of the window, that it needs
    holds_in_place: ClassVar[bool] = False  # whether a rule is built on the instance itself

    def __init__(self) -> None:
        super().__init__()
        self.state = CaseState()
        self.parts: tuple[Part, ...] = ()  # of the current case, once the worker has made it
        self.thumbnails: Thumbnails | None = None  # of a picture's regions, as they are shown
        self.toolbar: QWidget | None = None  # for the pane's heading line

    @property
    def method(self) -> str | None:
        """The name of the one whose result is drawn on the instance."""
        return None

    def choose_method(self, name: str) -> None:
        """Draw that one's result, if it can."""

    def propose(self, state: CaseState, gesture: Hashable = None) -> None:
        self.changed.emit(state, gesture)

    def take_focus(self) -> None:
        """The user's own input has just been put in."""
        self.setFocus()

    def show_state(self, state: CaseState) -> None:
        """Whatever was shown about the previous state is stale from here on."""
        self.state = state

    def show_study(self, study: Any, output: int) -> None:
        """What `Pairing.study` found. `output` is the position of the class to draw."""

    def show_result(self, result: "Result") -> None:
        """Every snapshot of every method passes by, for editors that draw them in place."""

    def withdraw(self, name: str) -> None:
        """That method has failed, or has stopped with nothing to show."""

    def highlight(self, part: "Part | None") -> None:
        """Mark the part that the pointer is on in a chart."""
