"""From a lesson's step to the tab where the same can be done, with its hint and a way back."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from xai_desktop.ui.custom_input.offer import CustomInputOffer
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.workspace import Workspace

_TABLE_EXAMPLE = Source(example="loans")


class Invitation(NamedTuple):
    kind: str | None  # of the input to ask for. Without one, the hint is about rows.
    view: str
    hint: str
    way_back: str  # the button's words


class TryItYourself:
    def __init__(
        self,
        workspace: Workspace,
        offer: CustomInputOffer,
        message: InlineMessage,
        show_view: Callable[[str], None],
    ) -> None:
        self._workspace, self._offer, self._message = workspace, offer, message
        self._show_view = show_view
        self._invitation: Invitation | None = None
        self._hint = ""  # the last one shown
        offer.placed.connect(self._show_hint)
        offer.cancelled.connect(self._forget)
        workspace.opener.opened.connect(self._follow_pairing)

    def begin(self, invitation: Invitation) -> None:
        pairing, kind, self._invitation = self._workspace.pairing, invitation.kind, invitation
        has_input = pairing and pairing.kind == kind and pairing.is_custom(self._workspace.state)
        if kind and not has_input:
            self._offer.ask(kind)
            return
        self._show_view(invitation.view)
        # A ready-made model for a photo or a sentence gives way. The user's own data stays.
        if pairing and (kind or pairing.kind == "table" or pairing.source.data):
            self._show_hint()
        else:
            self._workspace.opener.open_source(_TABLE_EXAMPLE)

    def follow_view(self, name: str) -> None:
        """Back in the lessons by any way, the hint has done its work."""
        if name == "lessons" and self._hint and self._message.text() == self._hint:
            self._message.clear()

    def _follow_pairing(self) -> None:
        if (pairing := self._workspace.pairing) and pairing.kind == "table":
            self._show_hint()

    def _show_hint(self) -> None:
        if invitation := self._invitation:
            self._hint, go_back = invitation.hint, partial(self._show_view, "lessons")
            self._message.show_message(self._hint, "info", [(invitation.way_back, go_back)])
        self._forget()

    def _forget(self) -> None:
        self._invitation = None
