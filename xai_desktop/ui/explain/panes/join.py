"""The button that joins correlated columns for SHAP, and splits them again."""

from dataclasses import replace

from xai_desktop.engine.results import ShapResult
from xai_desktop.ui.session import Session
from xai_desktop.ui.widgets import button, tooltip
from xai_desktop.wording import quoted


class Joining:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.button = button("", self._toggle, kind="quiet")

    def follow(self, result: ShapResult) -> None:
        """It comes with the notice that suggests it, and stays to undo it once that has gone."""
        pairing, joined = self._session.pairing, self._session.state.groups
        assert pairing is not None
        offered = any(notice.code == "correlated" for notice in result.notices)
        if joined or offered:
            groups = "; ".join(quoted(group) for group in joined or pairing.joinable())
            self.button.setText("Split the joined columns" if joined else "Join")
            self.button.setToolTip(tooltip(groups))
        self.button.setVisible(bool(joined) or offered)

    def _toggle(self) -> None:
        pairing, state = self._session.pairing, self._session.state
        assert pairing is not None
        self._session.change(replace(state, groups=() if state.groups else pairing.joinable()))
