"""Leads from a photo or a sentence alone to its explanation. Light enough for start-up."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.opening.strip import OpeningStrip
from xai_desktop.workspace.commands import SetCase
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.state import CaseState, Source
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.ui.custom_input.dialog import CustomInputDialog
    from xai_desktop.workspace.opening import Pieces

_WRONG_MODEL = {
    "image": Phrase("“{name}” is not a model for photos."),
    "text": Phrase("“{name}” is not a model for sentences."),
}
_KINDS = tuple(_WRONG_MODEL)


class _Wish(NamedTuple):
    source: Source
    kind: str
    custom_input: Any


class CustomInputOffer(QObject):
    placed = Signal()  # the photo or sentence is now the case
    cancelled = Signal()
    accepted = Signal()

    def __init__(self, workspace: Workspace, strip: OpeningStrip) -> None:
        super().__init__(strip)
        self._workspace, self._strip, self._jobs = workspace, strip, workspace.jobs()
        self.dialog: CustomInputDialog | None = None
        self._wish: _Wish | None = None  # while its model is being opened
        self._texts: Source | None = None  # a file of them, which a downloaded model can browse
        self._placed: Any = None  # the photo or sentence in the case, as the state holds it
        strip.note_read.connect(self._ask_about_text)
        strip.questions.ready_model_wanted.connect(self._ask_about_data)
        workspace.opener.opened.connect(self._place)

    def ask(self, kind: str = "") -> "CustomInputDialog":
        """Without a `kind`, it is that of the open model or of the last time."""
        from xai_desktop.ui.custom_input.dialog import CustomInputDialog

        if self.dialog is None:
            self.dialog = CustomInputDialog(self._strip.window())
            self.dialog.accepted.connect(self._open_model)
            self.dialog.rejected.connect(self.cancelled)
        dialog, pairing, self._texts = self.dialog, self._workspace.pairing, None
        for name, choice in dialog.models.items():
            choice.show_open(pairing.source if pairing and pairing.kind == name else None)
        self._bring_along(dialog)
        dialog.show_kind(
            kind or (pairing.kind if pairing and pairing.kind in _KINDS else dialog.kind)
        )
        dialog.open()
        return dialog

    def _bring_along(self, dialog: "CustomInputDialog") -> None:
        """What was pasted or typed in the Explain tab can go on to another model."""
        pairing: Any = self._workspace.pairing
        if pairing is None or pairing.kind not in _KINDS:
            return
        state = self._workspace.state
        if (brought := _custom_input(state)) in (None, self._placed):
            return
        if pairing.kind == "text":
            dialog.sentence.setPlainText(brought)
        else:
            dialog.photo.read(lambda: pairing.loaded(state).sharp)

    def _ask_about_text(self, text: str) -> None:
        self.ask("text").sentence.setPlainText(text)

    def _ask_about_data(self, pieces: "Pieces") -> None:
        from xai_desktop.files.texts import text_column

        if (table := pieces.table) is None:
            self.ask("image").photo.open_file(pieces.source.data or "")
        else:
            first = table[text_column(table)].dropna().iloc[0]
            self._ask_about_text(str(first))
            self._texts = pieces.source

    def _open_model(self) -> None:
        dialog, pairing = self.dialog, self._workspace.pairing
        if dialog is None or (source := dialog.source) is None:
            return
        if self._texts and dialog.kind == "text" and source.model and not source.data:
            source = replace(self._texts, model=source.model, python=source.python)
        self._wish = _Wish(source, dialog.kind, dialog.custom_input)
        self.accepted.emit()
        if pairing and pairing.source == source and not self._workspace.saver.shown:
            self._strip.message.dismissed.emit()  # a file that waits for a model
            self._place()
        else:
            self._workspace.opener.open_source(source)

    def _place(self) -> None:
        wish, self._wish = self._wish, None
        pairing: Any = self._workspace.pairing
        source = pairing.source
        if not wish or (source.example, source.model) != (wish.source.example, wish.source.model):
            return
        if pairing.kind != wish.kind:
            text = tr(_WRONG_MODEL[wish.kind], name=source.model_name)
            again = [(tr("Choose another…"), lambda: self.ask(wish.kind))]
            self._strip.message.show_message(text, "warning", again)
            return
        state = partial(pairing.with_custom, self._workspace.state, wish.custom_input)
        show, lane = partial(self._show, pairing), lane_of(pairing)
        self._jobs.call("custom input", state, show, self._strip.report, -1, lane=lane)

    def _show(self, pairing: object, state: CaseState) -> None:
        if pairing is not self._workspace.pairing:
            return
        self._placed = _custom_input(state)
        self._workspace.apply(SetCase(state))
        self.placed.emit()


def _custom_input(state: CaseState) -> Any:
    return state.edits.get("text") or state.edits.get("picture")
