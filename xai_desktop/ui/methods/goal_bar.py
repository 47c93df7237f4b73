"""What a counterfactual must reach, and the columns that it must leave alone."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from xai_desktop.engine.data.columns.numbers import read_number
from xai_desktop.engine.results import Prediction
from xai_desktop.messages import tr
from xai_desktop.ui.theme import font
from xai_desktop.ui.widgets import (
    Label,
    Popover,
    button,
    column,
    isolate,
    no_mnemonic,
    row,
    tooltip,
)
from xai_desktop.ui.widgets.chooser import chooser
from xai_desktop.wording import cell, exact_number, listing, plain

_FEW_COLUMNS = 12  # more get a field to find one


class TargetChooser(QWidget):
    """A class, or the ends of a range. `value` is None while the choice is left to the search."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.value: Any = None
        self.classes = chooser(tr("Class to reach"), 240)
        self.low, self.high = _end(tr("Lowest prediction")), _end(tr("Highest prediction"))
        self._labels: list[Any] | None = []  # None for a predicted number
        self._names: list[str] = []
        self._range = QWidget()
        words = [Label(text, "small", "muted") for text in (tr("at least"), tr("and at most"))]
        self._range.setLayout(row(words[0], self.low, words[1], self.high, spacing=6))
        self._range.hide()
        self.setLayout(
            row(Label(tr("To get"), "small", "muted"), self.classes, self._range, spacing=6)
        )
        self.classes.activated.connect(self._choose_class)
        for end in (self.low, self.high):
            end.editingFinished.connect(self._take_range)

    def set_prediction(self, prediction: Prediction) -> None:
        classes = prediction.classes
        self._labels = plain(classes) if classes else None
        self.classes.setVisible(bool(classes))
        self._range.setVisible(not classes)
        names = [isolate(cell(prediction.called(label))) for label in classes or ()]
        if names != self._names:
            self._names = names
            self.classes.clear()
            self.classes.addItems(
                [tr("the other class") if len(names) == 2 else tr("any other class"), *names]
            )
        self.set_value(self.value)

    def set_value(self, value: Any) -> None:
        self.value = value
        if self._labels is not None:
            self.classes.setCurrentIndex(
                self._labels.index(value) + 1 if value in self._labels else 0
            )
        elif isinstance(value, list | tuple) and len(value) == 2:
            self.show_range(value)

    def show_range(self, ends: Sequence[Any]) -> None:
        """A field that is being typed in is left alone."""
        for field, end in zip((self.low, self.high), ends, strict=True):
            if not field.isModified():
                field.setText(exact_number(end) if isinstance(end, int | float) else "")

    def _choose_class(self, at: int) -> None:
        self._choose(self._labels[at - 1] if at and self._labels else None)

    def _take_range(self) -> None:
        """What is no number leaves that end open. An end that crosses the other opens that one."""
        fields = self.low, self.high
        if not any(typed := [field.isModified() for field in fields]):
            return
        low, high = ends = [read_number(field.text()) for field in fields]
        if low is not None and high is not None and low > high:
            ends[typed.index(True) - 1] = None
        for field in fields:
            field.setModified(False)
        self.show_range(ends)
        self._choose(None if ends == [None, None] else ends)

    def _choose(self, value: Any) -> None:
        self.value = value
        self.changed.emit()


class LockChooser(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self._wanted: set[str] = set()  # may name another model's columns too
        self.button = button("", kind="quiet", icon_name="lock-simple")
        self.search = QLineEdit(placeholderText=tr("Find a column"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Find a column"))
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Locked columns"))
        self.list.setFixedWidth(320)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lock_all = button(tr("Lock all"), lambda: self._set_shown(True), kind="quiet")
        self.unlock_all = button(tr("Unlock all"), lambda: self._set_shown(False), kind="quiet")
        content = QWidget()
        title = Label(tr("Columns that must not change"), "heading")
        content.setLayout(
            column(title, self.search, self.list, row(self.lock_all, self.unlock_all, None))
        )
        self.popover = Popover(content, self.button)
        self.setLayout(row(self.button))
        self.button.clicked.connect(self.popover.open)
        self.search.textChanged.connect(self._filter)
        self.list.itemChanged.connect(self._take_tick)

    @property
    def value(self) -> list[str]:
        return [name for name in self._names if name in self._wanted]

    def set_columns(self, names: Sequence[str]) -> None:
        self._names = list(names)
        self.list.clear()
        self.list.addItems([isolate(name) for name in names])
        self.search.clear()
        self.search.setVisible(len(names) > _FEW_COLUMNS)
        self._show()
        self.list.setFixedHeight(min(len(names), _FEW_COLUMNS) * self.list.sizeHintForRow(0) + 8)

    def set_value(self, names: Any) -> None:
        self._wanted = set(map(str, names)) if isinstance(names, list | tuple) else set()
        self._show()

    def lock(self, name: str) -> None:
        self._change(self._wanted | {name})

    def _show(self) -> None:
        states, locked = (Qt.CheckState.Unchecked, Qt.CheckState.Checked), self.value
        with QSignalBlocker(self.list):
            for at, name in enumerate(self._names):
                self.list.item(at).setCheckState(states[name in self._wanted])
        said = (
            tr("Locked: {columns}", columns=listing(map(isolate, locked), 3))
            if locked
            else tr("Lock columns")
        )
        fits = self.button.fontMetrics().horizontalAdvance(said) < 260
        self.button.setText(no_mnemonic(said if fits else tr("{count} locked", count=len(locked))))
        self.button.setToolTip(
            tooltip(listing(locked, 40) or tr("Keep what cannot be changed, such as an age."))
        )

    def _filter(self, text: str) -> None:
        for at, name in enumerate(self._names):
            self.list.setRowHidden(at, text.casefold() not in name.casefold())

    def _take_tick(self, item: QListWidgetItem) -> None:
        self._change(self._wanted ^ {self._names[self.list.row(item)]})

    def _set_shown(self, locked: bool) -> None:
        shown = {name for at, name in enumerate(self._names) if not self.list.isRowHidden(at)}
        self._change(self._wanted | shown if locked else self._wanted - shown)

    def _change(self, wanted: set[str]) -> None:
        self._wanted = wanted
        self._show()
        self.changed.emit()


def _end(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=tr("any", context="no limit"))
    field.setAccessibleName(name)
    field.setFont(font("small"))
    field.setFixedWidth(88)
    return field
