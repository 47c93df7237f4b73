"""From a step to the tab where the same can be done, with the step's hint and a way back."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from xai_desktop.lessons.texts import Library
from xai_desktop.workspace.state import Source

if TYPE_CHECKING:
    from xai_desktop.ui.window import Window

_TABLE_EXAMPLE = Source(example="loans")


class Excursion(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._hint = self._way_back = ""
        window.own.placed.connect(self._show_hint)
        window.own.cancelled.connect(self._forget)
        window.opener.opened.connect(self._follow_opened)

    def begin(self, kind: str | None, view: str, hint: str, library: Library) -> None:
        """`kind` is of the input to ask for. Without one, the hint is about rows."""
        window, opened = self._window, self._window.session.opened
        self._hint, self._way_back = hint, library.labels["back_to_lesson"]
        if kind and not (opened and opened.kind == kind and opened.is_own(window.session.state)):
            window.own.ask(kind)
            return
        window.show_view(view)
        # A ready-made model for a photo or a sentence gives way. The user's own data stays.
        if opened and (kind or opened.kind == "table" or opened.source.data):
            self._show_hint()
        else:
            window.opener.open_source(_TABLE_EXAMPLE)

    def _follow_opened(self) -> None:
        if (opened := self._window.session.opened) and opened.kind == "table":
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
