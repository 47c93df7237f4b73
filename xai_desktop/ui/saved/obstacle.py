"""Says why part of some saved work is not open, with a button for each remedy."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from xai_desktop.messages import joined, tr
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.workspace.saved.reopening import Obstacle, Remedy


class ObstacleNote(InlineMessage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._saver = workspace.saver
        workspace.obstacle_changed.connect(self._show)

    def _show(self, obstacle: "Obstacle | None") -> None:
        if obstacle is None:
            self.clear()
            return
        lead = (
            tr("These are the saved results.")
            if self._saver.shown
            else tr("Not all of the project is open.")
        )
        actions = [(each.label.text, partial(self._try, each)) for each in obstacle.remedies]
        self.show_message(joined(lead, str(obstacle.cause)).text, obstacle.level, actions)

    def _try(self, remedy: "Remedy") -> None:
        if remedy.finds is None:
            remedy.run()
        elif file := QFileDialog.getOpenFileName(self.window(), remedy.finds.text)[0]:
            remedy.run(file)
