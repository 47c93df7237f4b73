"""A page of a teacher's own lesson, as the Lessons tab knows it."""

from typing import ClassVar, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.lessons.texts import Library
from xai_desktop.ui.menus import Undoable
from xai_desktop.workspace.status import Status


class LessonLook(NamedTuple):
    library: Library
    scale: float
    projector: bool


class _NothingDone:
    can_undo = can_redo = False

    def undo(self) -> None: ...

    def redo(self) -> None: ...


class GuestPage(QWidget):
    status_changed = Signal()
    turned = Signal(int)  # by how many pages

    has_handout: ClassVar[bool] = False

    def __init__(self) -> None:
        super().__init__()
        self.undoable: Undoable = _NothingDone()

    def status(self) -> Status:
        return Status()

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def shut_down(self) -> None:
        """It is about to give way to another."""

    def turn(self, by: int) -> None:
        self.turned.emit(by)

    def advance(self) -> None:
        self.turn(1)

    def takes_key(self, key: Qt.Key | int) -> bool:
        return False
