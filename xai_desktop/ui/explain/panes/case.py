"""The centre pane: the editor for the open kind of input, with undo and reset."""

from collections.abc import Hashable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal

from xai_desktop.messages import tr
from xai_desktop.ui.editors import EDITORS, Editor
from xai_desktop.ui.widgets import IconButton, button, row
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.workspace.commands import HoldRule, ResetCase, SetCase
from xai_desktop.workspace.images.pairing import is_image_source
from xai_desktop.workspace.state import CaseState, Source
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.ui.editors.image import ImageEditor


class CasePane(Card):
    part_hovered = Signal(object)
    method_chosen = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Case"))
        self._workspace = workspace
        self.editor = Editor()
        self._shown: CaseState | None = None
        self.undo = IconButton("arrow-u-up-left", tr("Undo"))
        self.redo = IconButton("arrow-u-up-right", tr("Redo"))
        self.reset = button(tr("Reset"), lambda: workspace.apply(ResetCase()), kind="quiet")
        self.reset.setAccessibleName(tr("Reset the case"))
        self.build_rule = button(tr("Build a rule"), self._toggle_rule, kind="quiet")
        self.undo.clicked.connect(lambda: workspace.undo())
        self.redo.clicked.connect(lambda: workspace.redo())
        for tool in (self.undo, self.redo):
            self.add_tool(tool)
        self.body.addWidget(self.editor, 1)
        self._foot = row(self.build_rule, None, self.reset)
        self.body.addLayout(self._foot)
        frame = self.layout()
        assert frame is not None
        frame.setContentsMargins(6, 8, 6, 6)  # the fields bring their own margin, to be lit
        self.header.setContentsMargins(6, 0, 2, 0)

    def show_pairing(self) -> None:
        pairing = self._workspace.pairing
        assert pairing is not None
        self._shown = None
        old, self.editor = self.editor, resolve_name(EDITORS[pairing.kind])(pairing)
        self.editor.changed.connect(self._propose)
        self.editor.part_hovered.connect(self.part_hovered)
        self.editor.method_chosen.connect(self.method_chosen)
        self.editor.source_requested.connect(self._open_variant)
        self.build_rule.setVisible(not self.editor.holds_in_place)
        self.body.insertWidget(self.body.indexOf(old), self.editor, 1)
        discard(old)
        discard(old.toolbar)
        if self.editor.toolbar:  # every line that is saved goes to the photo
            self.header.insertWidget(self.header.indexOf(self.badge) + 1, self.editor.toolbar, 1000)
            self.header.insertWidget(self.header.indexOf(self.editor.toolbar) + 1, self.reset)
        else:
            self._foot.addWidget(self.reset)

    def show_state(self) -> None:
        history, state = self._workspace.history, self._workspace.state
        if state is not self._shown:
            self._shown = state
            self.editor.show_state(state)
        assert self._workspace.pairing is not None
        title, changes = self._workspace.pairing.heading(state)
        self.title.setText(title.text)
        self.badge.set(changes.text if changes else "", "accent")
        self.undo.setEnabled(history.can_undo)
        self.redo.setEnabled(history.can_redo)
        self.reset.setEnabled(self._workspace.can_reset)
        self.build_rule.setText(
            tr("Build a rule") if state.held is None else tr("Search for a rule")
        )

    def takes_picture(self, path: str) -> bool:
        """A picture model that has no file of its own can still be shown any picture."""
        pairing = self._workspace.pairing
        built_in = pairing is not None and pairing.kind == "image" and not pairing.source.model
        if taken := built_in and Path(path).is_file() and is_image_source(path):
            cast("ImageEditor", self.editor).open_picture(path)
        return taken

    def _propose(self, state: CaseState, gesture: Hashable) -> None:
        self._workspace.apply(SetCase(state, gesture=gesture))

    def _open_variant(self, source: Source) -> None:
        self._workspace.opener.open_variant(source)

    def _toggle_rule(self) -> None:
        self._workspace.apply(HoldRule(() if self._workspace.state.held is None else None))
