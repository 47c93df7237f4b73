"""The editor for one text."""

from collections.abc import Hashable

from xai_desktop.engine.results import Part, Result
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.ui.editors import Editor
from xai_desktop.ui.editors.text.findings import Findings
from xai_desktop.ui.editors.text.picker import WordPicker
from xai_desktop.ui.jobs import later
from xai_desktop.ui.widgets import column
from xai_desktop.workspace.state import CaseState
from xai_desktop.workspace.text.pairing import TextPairing
from xai_desktop.workspace.text.passage import Passage


class TextEditor(Editor):
    room, holds_in_place = "wide", True

    def __init__(self, pairing: TextPairing) -> None:
        super().__init__()
        self._pairing = pairing
        self.picker, self.findings = WordPicker(model=pairing.model), Findings()
        self.setLayout(column(self.picker, self.findings, None, margins=(6, 0, 6, 0)))
        self.setFocusProxy(self.picker)
        self.picker.changed.connect(self._edit)
        self.picker.typing_changed.connect(self.findings.show_typing)
        self.picker.part_hovered.connect(self.part_hovered)
        self.picker.method_chosen.connect(self.method_chosen)

    @property
    def method(self) -> str:
        return self.picker.preferred

    def take_focus(self) -> None:
        self.setFocus()
        self.picker.set_typing(False)  # an editor that was empty is set for typing

    def show_state(self, state: CaseState) -> None:
        passage = self.picker.passage
        if state.row != self.state.row:
            self.picker.set_typing(False, focus=False)
        # What the picker has just proposed is already split.
        if state.row != self.state.row or self._pairing.with_passage(state, passage) != state:
            passage = self._pairing.passage(state)
        super().show_state(state)
        self.picker.show_passage(passage)
        self.findings.show_passage(passage)
        if not passage.text and not self._pairing.texts:  # typing is all that there is to do
            later(self, self.setFocus)

    def show_study(self, study: tuple[str, ...], output: int) -> None:
        self.findings.show_unknown(study)

    def show_result(self, result: Result) -> None:
        self.picker.show_result(result)
        if isinstance(result, AnchorResult) and self.state.held is not None:
            self.findings.show_result(result)

    def withdraw(self, name: str) -> None:
        self.picker.withdraw(name)

    def highlight(self, part: Part | None) -> None:
        self.picker.highlight(part)

    def _edit(self, passage: Passage, gesture: Hashable) -> None:
        self.propose(self._pairing.with_passage(self.state, passage), gesture)
