"""What each tab is. It knows the workspace and the menus, and asks for all else by signal."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.messages import Phrase
from xai_desktop.ui.menus import Menus, Undoable
from xai_desktop.workspace.report import Pinned, Request
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.ui.documents.manuscript import Manuscript
    from xai_desktop.ui.documents.report_content import OverviewContent


class View(QWidget):
    """It may be built before or after something is opened."""

    status_changed = Signal()
    view_wanted = Signal(str)  # the name of another tab
    pin_wanted = Signal(str, object)  # that of another tab, and a pin that it is to show
    preparation_wanted = Signal()
    trial_wanted = Signal(object)  # an `Invitation` to do a lesson's step with one's own input
    finished = Signal()  # by a tab that is there only while it is wanted

    shows_decision: ClassVar[bool] = False  # if so, Save and Export are about that customer alone
    report_name: ClassVar[Phrase] = Phrase("{name} report")  # that of its file

    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__()
        self.workspace, self.preferences = workspace, workspace.preferences

    @property
    def undoable(self) -> Undoable:
        """What Undo acts on while it is shown."""
        return self.workspace

    @property
    def hides_decision(self) -> bool:
        """Whether it shows something else for now, so that Save and Export must leave it alone."""
        return False

    @property
    def own_save(self) -> Callable[[bool], None] | None:
        """What Save, or with True Save as, does while it shows a document of its own."""
        return None

    def status(self) -> Status:
        return Status()

    def start(self) -> None:
        """Run what was stopped, or is waiting for the user's go-ahead."""

    def stop(self) -> None:
        """End the work under way, and keep what it has found."""

    def go_to(self, place: str) -> None:
        """Show one of its parts: a sheet, a lesson, a record or the case."""

    def show_pin(self, pin: Pinned) -> None:
        """Show what was pinned here. The document has its settings already."""
        if isinstance(pin, Request):
            self.go_to(pin.exhibit)

    def takes_file(self, path: str) -> bool:
        """Whether it has taken a file that would otherwise be opened as a model or as data."""
        return False

    def can_report(self) -> bool:
        """If not, it says why."""
        return True

    def report(self, write: "Callable[[Manuscript | OverviewContent | None], None]") -> None:
        """Call `write` when it is ready, with what a report has in place of the case."""
        write(None)

    def may_close(self) -> bool:
        """If not, it says why."""
        return True

    def shut_down(self) -> None:
        """The window is closing: end all work, and save the layout."""
