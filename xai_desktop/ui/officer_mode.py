"""What the window has in place of its menus and tabs while a package is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenuBar

from xai_desktop.faults import problem
from xai_desktop.files.models import ConsentNeeded
from xai_desktop.messages import tr
from xai_desktop.ui.menus import Menus, add_action
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.workspace import Workspace


class OfficerMenus(QMenuBar):
    """The others are disabled meanwhile, and with them their shortcuts."""

    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__()
        file, edit, self.view, help = map(
            self.addMenu, (tr("&File"), tr("&Edit"), tr("&View", context="menu"), tr("&Help"))
        )
        file.addAction(menus.open)
        file.addSeparator()
        self.leave = add_action(file, tr("&Close the package"), workspace.branch.leave)
        file.addAction(menus.quit)
        edit.addActions([menus.undo, menus.redo])
        edit.addSeparator()
        edit.addActions([menus.start, menus.stop])
        self.view.addMenu(tr("&Theme")).addActions(list(menus.themes.values()))
        self.view.addAction(menus.full_screen)
        help.addActions(menus.help.actions())


class PackageNote(InlineMessage):
    """Why a package was not opened, and what can be done about it."""

    signer_unknown = Signal(object, object)  # the file, and its `Stamp`

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(closable=True)
        self._branch = branch = workspace.branch
        branch.refused.connect(self._explain)
        branch.status_changed.connect(self.clear)
        workspace.replaced.connect(self.clear)

    def _explain(self, path: Path, error: BaseException) -> None:
        from xai_desktop.lending.package import UnknownSignerError

        if isinstance(error, UnknownSignerError):
            self.signer_unknown.emit(path, error.stamp)
        elif isinstance(error, ConsentNeeded):
            self.show_message(
                tr(
                    "The model in “{name}” {reason}, so it can run any code on this "
                    "computer. Open it only if head office has told you to expect that.",
                    name=path.name,
                    reason=error.reason,
                ),
                "warning",
                [
                    (tr("Trust and open"), partial(self._branch.open, path, agreed=error)),
                    (tr("Cancel"), self.clear),
                ],
            )
        else:
            self.show_message(problem(error), "error")
