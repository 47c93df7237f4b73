"""The button that joins correlated columns for all methods, and splits them again."""

from xai_desktop.engine.results import ShapResult
from xai_desktop.messages import tr
from xai_desktop.ui.widgets import button, tooltip
from xai_desktop.wording import quoted
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.commands import JoinColumns


class Joining:
    def __init__(self, workspace: BaseWorkspace) -> None:
        self._workspace = workspace
        self.button = button("", self._toggle, kind="quiet")

    def follow(self, result: ShapResult) -> None:
        """It comes with the notice that suggests it, and stays to undo it once that has gone."""
        pairing, joined = self._workspace.pairing, self._workspace.state.groups
        assert pairing is not None
        offered = any(notice.code == "correlated" for notice in result.notices)
        if joined or offered:
            groups = "; ".join(quoted(group) for group in joined or pairing.joinable())
            self.button.setText(
                tr("Split the joined columns") if joined else tr("Join", context="columns or words")
            )
            self.button.setToolTip(tooltip(groups))
        self.button.setVisible(bool(joined) or offered)

    def _toggle(self) -> None:
        pairing, state = self._workspace.pairing, self._workspace.state
        assert pairing is not None
        self._workspace.apply(JoinColumns(() if state.groups else pairing.joinable()))
