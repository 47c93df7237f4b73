"""Choosing the other model or the other data, which may have to be added or paired first."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from xai_desktop.engine.choices import Choices
from xai_desktop.messages import Phrase
from xai_desktop.ui.exhibits.fields import ChoiceField, FilterField
from xai_desktop.ui.exhibits.next_steps import NextStep
from xai_desktop.ui.widgets import IconButton, button, isolate
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.workspace.commands import Select
from xai_desktop.workspace.document import Member, PairingState, data_set_of, model_of, title_of
from xai_desktop.workspace.exhibits.exhibit import Against
from xai_desktop.workspace.exhibits.partners import partners, usual_split
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.workspace import Workspace

_ASKED = {
    "model": ("rows", "weights", "seed", "row"),
    "data": ("rows", "weights", "seed", "column"),
}


class PartnerField(ChoiceField):
    def __init__(self, against: Against, workspace: Workspace, add: Callable[[], object]) -> None:
        self._against, self._workspace = against, workspace
        is_model = against == "model"
        self.box = chooser(
            str(Phrase("The other model") if is_model else Phrase("The other data")), 220
        )
        self.swap = IconButton("arrows-left-right", Phrase("Swap the two").text, self._swap)
        label = Phrase("Add a model…") if is_model else Phrase("Add data…")
        self.add = button(label.text, partial(self._fetch, add), kind="quiet", icon_name="plus")
        self.split_by = chooser(Phrase("Column to split by").text, 150)
        self.split = FilterField(
            "split", Phrase("The rows of the second part"), Phrase("such as: year >= 2024"), None
        )
        controls: list[QWidget] = [self.box, self.swap, self.split_by, self.split, self.add]
        super().__init__(against, Phrase("Against"), *controls)
        self._actions: list[Callable[[], object]] = []
        self._asker: str | None = None  # the token of the pairing that waits for its partner
        self.box.activated.connect(lambda at: self._actions[at]())
        self.split_by.activated.connect(self._split_by)
        self.split.chosen.connect(lambda values: self.chosen.emit(values | {"other_data": ""}))
        workspace.opener.opened.connect(self._take_added)

    def present(self, pairing: Pairing, choices: Choices) -> None:
        workspace, state = self._workspace, self._workspace.document.current
        found = partners(workspace.document, state, self._against)
        member = model_of if self._against == "model" else data_set_of
        members = workspace.models if self._against == "model" else workspace.data_sets
        paired = [member(each.pairing) for each in (state, *found)]
        unpaired = [each for each in members if each not in paired and pairing.source.model]
        named = partial(title_of, among=members)
        texts = [isolate(named([each])) for each in (*paired[1:], *unpaired)]
        self._actions = [partial(self._choose, each) for each in found]
        for each in unpaired:
            self._actions.append(partial(self._fetch, partial(self._pair, pairing, each)))
        tokens, token = [each.token for each in found], getattr(choices, f"other_{self._against}")
        splits = self._against == "data" and not token
        if self._against == "data":
            texts.append(Phrase("A part of this data").text)
            self._actions.append(partial(self._split_by, None))
        offer(self.box, texts, tokens.index(token) if token else len(texts) - 1 if splits else -1)
        self.box.setPlaceholderText(Phrase("Choose…").text)
        self.box.setVisible(bool(texts))
        self.swap.setVisible(bool(token))
        self._show_split(pairing, choices, splits)

    def lacking(self, choices: Choices) -> list[NextStep]:
        is_data = self._against == "data"
        if getattr(choices, f"other_{self._against}") or (is_data and choices.split.strip()):
            return []
        steps = [NextStep(self.add.text(), self.add.click)]
        if self.box.count() > is_data:
            steps.insert(0, NextStep(Phrase("Choose…").text, self.box.showPopup))
        if is_data:
            steps.append(NextStep(Phrase("Split by a column…").text, self.split_by.showPopup))
        return steps

    def _show_split(self, pairing: Pairing, choices: Choices, splits: bool) -> None:
        names = [str(key) for key in pairing.table.columns]
        used = [name for name in names if choices.split.startswith(name)]
        at = names.index(max(used, key=len)) + 1 if used else 0
        offer(self.split_by, [Phrase("Split by…").text, *map(isolate, names)], at)
        self.split.present(pairing, choices)
        self.split_by.setVisible(splits)
        self.split.setVisible(splits and (bool(choices.split) or self.split.line.hasFocus()))

    def _pair(self, pairing: Pairing, other: Member) -> None:
        data_set = data_set_of(pairing)
        if self._against == "data":
            self._workspace.opener.pair(model_of(pairing), other)
        elif data_set:
            self._workspace.opener.pair(other, data_set)

    def _choose(self, state: PairingState) -> None:
        self.chosen.emit({f"other_{self._against}": state.token})

    def _split_by(self, at: int | None) -> None:
        """Without a column, a date if there is one."""
        state = self._workspace.document.current
        table, split = state.pairing.table, state.choices.split
        dates = [key for key, dtype in table.dtypes.items() if dtype.kind == "M"]
        others = [key for key in table.columns if key != state.pairing.outcome]
        if at or not split:
            split = usual_split(
                state.pairing, table.columns[at - 1] if at else [*dates, *others][0]
            )
        self.chosen.emit({"other_data": "", "split": split})

    def _swap(self) -> None:
        first = self._workspace.document.current
        other = partners(self._workspace.document, first, self._against)[self.box.currentIndex()]
        self._workspace.apply(Select(other.pairing))
        # The question stays the same, though each pairing has choices of its own.
        asked = {name: getattr(first.choices, name) for name in _ASKED[self._against]}
        self.chosen.emit({f"other_{self._against}": first.token, **asked})

    def _fetch(self, how: Callable[[], object]) -> None:
        self._asker = self._workspace.document.current.token
        how()

    def _take_added(self) -> None:
        """What was added is selected, but it was asked for as the other of the two."""
        document, token, self._asker = self._workspace.document, self._asker, None
        asker = document.state_of(token or "")
        if asker and self.isVisible():
            added = document.current
            if added.token in [each.token for each in partners(document, asker, self._against)]:
                self._workspace.apply(Select(asker.pairing))
                self._choose(added)
