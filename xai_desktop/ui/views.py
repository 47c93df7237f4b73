"""The window's tabs. A view's module is imported when the tab is first shown."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.ui.status import Status

if TYPE_CHECKING:
    from xai_desktop.ui.window import Window


@dataclass(frozen=True)
class ViewEntry:
    name: str
    title: str
    home: str  # "module:class" of its `View`
    needs_model: bool = True  # if so, the welcome page stands in until something is open


VIEWS = (
    ViewEntry("explain", "Explain", "xai_desktop.ui.explain.view:ExplainView"),
    ViewEntry("overview", "Overview", "xai_desktop.ui.overview.view:OverviewView"),
    ViewEntry("customer", "Customer", "xai_desktop.ui.customer.view:CustomerView"),
    ViewEntry("lessons", "Lessons", "xai_desktop.ui.lessons.view:LessonsView", needs_model=False),
)
# Its tab is there only while it is wanted.
PREPARATION = ViewEntry(
    "preparation", "Preparation", "xai_desktop.ui.preparation.view:PreparationView", False
)
TABS = (*VIEWS, PREPARATION)


class Undoable(Protocol):
    @property
    def can_undo(self) -> bool: ...

    @property
    def can_redo(self) -> bool: ...

    def undo(self) -> None: ...

    def redo(self) -> None: ...


class View(QWidget):
    """It may be built before or after something is opened, so it starts from `window.session`."""

    status_changed = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.session = window.session
        self.preferences = window.preferences

    @property
    def undoable(self) -> Undoable | None:
        """What Undo acts on while it is shown, if not on the case."""
        return None

    def status(self) -> Status:
        return Status()

    def start(self) -> None:
        """Run what was stopped, or is waiting for the user's go-ahead."""

    def stop(self) -> None:
        """End the work under way, and keep what it has found."""

    def shut_down(self) -> None:
        """The window is closing: end all work, and save the layout."""
