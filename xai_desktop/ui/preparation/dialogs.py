"""Choosing several columns or inputs, for the steps that need them."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QListWidget,
    QSpinBox,
    QWidget,
)

from xai_desktop.catalogue import localize_percent
from xai_desktop.engine.preparation import CompanionStep
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.preparation.parts import ChoiceBox
from xai_desktop.ui.widgets import IconButton, Label, button, column, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.training import Training

_CODINGS = (
    ("codes", Phrase("One input, with codes in sorted order")),
    ("dummies", Phrase("An input of 1 or 0 for each value")),
    ("dummies but the first", Phrase("An input of 1 or 0 for each value but the first")),
    ("as they are", Phrase("As they are")),
)
_WIDTH = 480


class _PickDialog(QuestionDialog):
    def __init__(self, title: str, why: str, action: str, parent: QWidget) -> None:
        super().__init__(title, why, action, parent)
        self.list, self.count = QListWidget(), Label("", "small", "muted")
        self.list.setAccessibleName(title)
        self.list.setMinimumHeight(280)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.itemChanged.connect(self._count)
        self.all = button(tr("All"), lambda: self.tick(self._names()), kind="quiet")
        self.none = button(tr("None"), lambda: self.tick(()), kind="quiet")
        self.up = IconButton("arrow-up", tr("Move up"), lambda: self._shift(-1))
        self.down = IconButton("arrow-down", tr("Move down"), lambda: self._shift(1))
        tools = row(self.count, None, self.all, self.none, self.up, self.down, spacing=0)
        self._content = column(tools, self.list, spacing=4)

    def ticked(self) -> list[str]:
        items = map(self.list.item, range(self.list.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def tick(self, names: Iterable[str]) -> None:
        wanted, states = set(names), Qt.CheckState
        with QSignalBlocker(self.list):
            for item in map(self.list.item, range(self.list.count())):
                item.setCheckState(states.Checked if item.text() in wanted else states.Unchecked)
        self._count()

    def _offer(self, names: Iterable[str], ticked: Iterable[str]) -> None:
        self.list.addItems(list(names))
        self.tick(ticked)
        self.set_content(self._content, _WIDTH)

    def _names(self) -> list[str]:
        return [self.list.item(at).text() for at in range(self.list.count())]

    def _count(self) -> None:
        self.count.setText(tr("{count:,} ticked", count=len(self.ticked())))
        self.confirm.setEnabled(self._is_enough(len(self.ticked())))

    def _is_enough(self, count: int) -> bool:
        return count > 0

    def _shift(self, by: int) -> None:
        at = self.list.currentRow()
        if at >= 0 and 0 <= at + by < self.list.count():
            self.list.insertItem(at + by, self.list.takeItem(at))
            self.list.setCurrentRow(at + by)


class AddColumnsDialog(_PickDialog):
    chosen = Signal(list, str)

    def __init__(self, draft: Draft, parent: QWidget) -> None:
        why = tr("They are added in this order. Inputs of 1 or 0 come after the others.")
        super().__init__(tr("Add columns of the data"), why, tr("Add"), parent)
        self.coding = ChoiceBox(tr("How columns of text are given"))
        offer_choices(self.coding, ((key, words.text) for key, words in _CODINGS), "codes")
        label = Label(tr("Columns of text"), "small", "muted")
        self._content.addLayout(row(label, (self.coding, 1), margins=(0, 8, 0, 0)))
        self._offer(draft.table.columns, ())
        self.accepted.connect(lambda: self.chosen.emit(self.ticked(), self.coding.currentData()))


class TrainingDialog(_PickDialog):
    chosen = Signal(object)

    def __init__(self, draft: Draft, parent: QWidget) -> None:
        why = tr(
            "Usual codes, fills and scalings that you choose from now on are worked "
            "out from these rows. Tick the columns in which a gap made the model's "
            "author drop the row."
        )
        super().__init__(tr("Which rows was it trained on?"), why, tr("Use these rows"), parent)
        old = draft.training
        self.split = QCheckBox(tr("Then test rows were set aside with train_test_split"))
        self.share, self.seed, self.strata = QSpinBox(), QSpinBox(), ChoiceBox("stratify")
        self.share.setRange(1, 99)
        self.share.setSuffix(localize_percent(""))
        self.share.setValue(round(100 * (old.test_share or 0.2)))
        self.seed.setRange(0, 2**31 - 1)
        self.seed.setValue(old.seed)
        columns = ((name, name) for name in draft.table.columns)
        offer_choices(self.strata, [("", tr("Nothing")), *columns], old.stratified_by or "")
        fields = row(margins=(24, 0, 0, 0))
        named = {"test_size": self.share, "random_state": self.seed, "stratify": self.strata}
        for name, field in named.items():
            field.setAccessibleName(name)
            field.setEnabled(False)
            self.split.toggled.connect(field.setEnabled)
            fields.addLayout(column(Label(name, "small", "muted"), field, spacing=2), 1)
        self.split.setChecked(old.test_share is not None)
        self._content.addLayout(column(self.split, fields, margins=(0, 8, 0, 0)))
        self.list.setMinimumHeight(180)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.NoDragDrop)
        self.up.hide()
        self.down.hide()
        self._offer(draft.table.columns, old.complete)
        self.accepted.connect(self._choose)

    def _is_enough(self, count: int) -> bool:
        return True

    def _choose(self) -> None:
        share = self.share.value() / 100 if self.split.isChecked() else None
        strata = self.strata.currentData() or None
        self.chosen.emit(Training(tuple(self.ticked()), share, self.seed.value(), strata))


class StepInputsDialog(_PickDialog):
    chosen = Signal(list)

    def __init__(self, draft: Draft, step: CompanionStep, width: int, parent: QWidget) -> None:
        why = tr(
            "“{companion}” takes {count:,}. Tick them, in the order that it takes them.",
            companion=step.companion,
            count=width,
        )
        super().__init__(tr("Which inputs does it take?"), why, tr("Use these"), parent)
        self._width = width
        names = draft.preparation.names
        taken = [name for name in step.inputs if name in names]
        self._offer(dict.fromkeys([*taken, *names]), taken or names * (width == len(names)))
        self.accepted.connect(lambda: self.chosen.emit(self.ticked()))

    def _is_enough(self, count: int) -> bool:
        return count == self._width
