"""Leads from a photo or a sentence alone to its explanation. Light enough for start-up."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from xai_desktop.workspace.state import CaseState, Source
from xai_desktop.workspace.text.notes import read_note

if TYPE_CHECKING:
    from xai_desktop.ui.custom_input.dialog import CustomInputDialog
    from xai_desktop.ui.window import Window
    from xai_desktop.workspace.opening import Pieces

_TAKES = {"image": "photos", "text": "sentences"}


class _Wish(NamedTuple):
    source: Source
    kind: str
    custom_input: Any


class CustomInputOffer(QObject):
    placed = Signal()  # the photo or sentence is now the case
    cancelled = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.dialog: CustomInputDialog | None = None
        self._wish: _Wish | None = None  # while its model is being opened
        self._texts: Source | None = None  # a file of them, which a downloaded model can browse
        self._placed: Any = None  # the photo or sentence in the case, as the state holds it
        self.action = QAction("&Your photo or sentence…", self)
        self.action.triggered.connect(lambda: self.ask())
        window.menus.file.insertAction(window.menus.open_hub, self.action)
        window.welcome.custom_input.clicked.connect(self.action.trigger)
        window.opener.claim(self._is_lone_note, self._ask_about_note, "")
        window.opener.questions.ready_model_wanted.connect(self._ask_about_data)
        self._session.pairing_changed.connect(self._place)

    def ask(self, kind: str = "") -> "CustomInputDialog":
        """Without a `kind`, it is that of the open model or of the last time."""
        from xai_desktop.ui.custom_input.dialog import CustomInputDialog

        if self.dialog is None:
            self.dialog = CustomInputDialog(self._window)
            self.dialog.accepted.connect(self._open_model)
            self.dialog.rejected.connect(self.cancelled)
        dialog, pairing, self._texts = self.dialog, self._session.pairing, None
        for name, choice in dialog.models.items():
            choice.show_open(pairing.source if pairing and pairing.kind == name else None)
        self._bring_along(dialog)
        dialog.show_kind(
            kind or (pairing.kind if pairing and pairing.kind in _TAKES else dialog.kind)
        )
        dialog.open()
        return dialog

    def _bring_along(self, dialog: "CustomInputDialog") -> None:
        """What was pasted or typed in the Explain tab can go on to another model."""
        pairing: Any = self._session.pairing
        if pairing is None or pairing.kind not in _TAKES:
            return
        state = self._session.state
        if (own := _custom_input(state)) in (None, self._placed):
            return
        if pairing.kind == "text":
            dialog.sentence.setPlainText(own)
        else:
            dialog.photo.read(lambda: pairing.loaded(state).sharp)

    def _is_lone_note(self, path: str) -> bool:
        """Beside a model's file, several lines are rows."""
        note = read_note(path)
        return bool(note) and not ("\n" in note and self._window.opener.has_model_file)

    def _ask_about_note(self, path: str) -> None:
        self.ask("text").sentence.setPlainText(read_note(path))

    def _ask_about_data(self, pieces: "Pieces") -> None:
        from xai_desktop.files.texts import text_column

        if (table := pieces.table) is None:
            self.ask("image").photo.open_file(pieces.source.data or "")
        else:
            first = table[text_column(table)].dropna().iloc[0]
            self.ask("text").sentence.setPlainText(str(first))
            self._texts = pieces.source

    def _open_model(self) -> None:
        dialog, pairing = self.dialog, self._session.pairing
        if dialog is None or (source := dialog.source) is None:
            return
        if self._texts and dialog.kind == "text" and source.model and not source.data:
            source = replace(self._texts, model=source.model, python=source.python)
        self._wish = _Wish(source, dialog.kind, dialog.custom_input)
        self._window.show_view("explain")
        if pairing and pairing.source == source and not self._window.saved_page:
            self._window.opener.message.dismissed.emit()  # a file that waits for a model
            self._place()
        else:
            self._window.opener.open_source(source)

    def _place(self) -> None:
        wish, self._wish = self._wish, None
        pairing: Any = self._session.pairing
        source = pairing.source
        if not wish or (source.example, source.model) != (wish.source.example, wish.source.model):
            return
        if pairing.kind != wish.kind:
            text = f"“{source.model_name}” is not a model for {_TAKES[wish.kind]}."
            again = [("Choose another…", lambda: self.ask(wish.kind))]
            self._window.opener.message.show_message(text, "warning", again)
            return
        state = partial(pairing.with_custom, self._session.state, wish.custom_input)
        self._session.runner.call("own input", state, self._show, self._window.opener.report, -1)

    def _show(self, state: CaseState) -> None:
        self._placed = _custom_input(state)
        self._session.change(state)
        explain: Any = self._window.view("explain")
        editor = explain.case_pane.editor
        editor.setFocus()
        if "text" in state.edits:  # an editor that was empty is set for typing
            editor.picker.set_typing(False)
        self.placed.emit()


def _custom_input(state: CaseState) -> Any:
    return state.edits.get("text") or state.edits.get("picture")
