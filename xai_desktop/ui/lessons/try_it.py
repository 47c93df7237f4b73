"""From a step to the tab where the same can be done, with the step's hint and a way back."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from xai_desktop.lessons.texts import Library
from xai_desktop.workspace.state import Source

if TYPE_CHECKING:
    from xai_desktop.ui.window import Window

_TABLE_EXAMPLE = Source(example="loans")


class TryItYourself(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._hint = self._way_back = ""
        window.custom_input.placed.connect(self._show_hint)
        window.custom_input.cancelled.connect(self._forget)
        window.opener.paired.connect(self._follow_pairing)

    def begin(self, kind: str | None, view: str, hint: str, library: Library) -> None:
        """`kind` is of the input to ask for. Without one, the hint is about rows."""
        window, pairing = self._window, self._window.session.pairing
        self._hint, self._way_back = hint, library.labels["back_to_lesson"]
        if kind and not (
            pairing and pairing.kind == kind and pairing.is_custom(window.session.state)
        ):
            window.custom_input.ask(kind)
            return
        window.show_view(view)
        # A ready-made model for a photo or a sentence gives way. The user's own data stays.
        if pairing and (kind or pairing.kind == "table" or pairing.source.data):
            self._show_hint()
        else:
            window.opener.open_source(_TABLE_EXAMPLE)

    def _follow_pairing(self) -> None:
        if (pairing := self._window.session.pairing) and pairing.kind == "table":
            self._show_hint()

    def _show_hint(self) -> None:
        if self._hint:
            self._window.opener.message.show_message(
                self._hint, "info", [(self._way_back, self._go_back)]
            )
        self._forget()

    def _forget(self) -> None:
        self._hint = ""

    def _go_back(self) -> None:
        self._window.opener.message.clear()
        self._window.show_view("lessons")
