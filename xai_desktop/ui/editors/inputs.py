"""The widgets in which one value of a row is typed or chosen. None is a missing value."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit

from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.theme import restyle
from xai_desktop.ui.widgets import tooltip
from xai_desktop.wording import cell, plain
from xai_desktop.workspace.tables.profile import Profile

MOST_LISTED = 200  # categories; beyond that, they are typed
_KEY_STEPS = {
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_PageDown: -10,
}


class TextInput(QLineEdit):
    """Reports each keystroke that makes a value. Emptiness counts only once it is confirmed."""

    edited = Signal(object)

    def __init__(self, hint: str = "") -> None:
        super().__init__(placeholderText=cell(None))
        self._hint = hint
        self._value: object = None
        self._typing = False
        self.textEdited.connect(self._typed)
        self.editingFinished.connect(self._confirm)

    def show_value(self, value: object) -> None:
        self._value = value
        if not self._typing:
            self.setText("" if value is None else self._spell(value))
            self._mark_invalid(False)

    def event(self, event: QEvent) -> bool:
        # Undo belongs to the whole case, not to this one field.
        history = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
        if isinstance(event, QKeyEvent) and any(event.matches(keys) for keys in history):
            event.ignore()
            return False
        return super().event(event)

    def _read(self, text: str) -> object:
        return text

    def _spell(self, value: object) -> str:
        return str(value)

    def _typed(self, text: str) -> None:
        value = self._read(text) if text.strip() else None
        self._mark_invalid(value is None and text.strip() not in ("", "-", "−", ".", ","))
        if value is not None:
            self._typing = True
            self.edited.emit(value)
            self._typing = False

    def _confirm(self) -> None:
        if not self.text().strip():
            self.edited.emit(None)
        self.show_value(self._value)

    def _mark_invalid(self, invalid: bool) -> None:
        if invalid != bool(self.property("invalid")):
            restyle(self, invalid=invalid)
            self.setToolTip(tooltip(self._hint if invalid else ""))


class OrderedInput(TextInput):
    def __init__(self, column: OrderedColumn, profile: Profile) -> None:
        hint = Phrase("Type {value}, or leave it empty.", value=column.wanted)
        super().__init__(hint.text)
        self._column, self._profile = column, profile
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setAccessibleDescription(joined(hint, tr("Up and Down step it.")).text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = _KEY_STEPS.get(Qt.Key(event.key()))
        if steps is None or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            super().keyPressEvent(event)
            return
        column, profile = self._column, self._profile
        if self._value is None:
            moved = profile.cell_at(0.5)
        else:
            try:
                moved = profile.tidy(column.encode_one(self._value)[1] + steps * profile.step)
            except XaiError:  # the prediction reports it
                return
        self.edited.emit(column.value(moved))

    def _read(self, text: str) -> object:
        return self._column.typed(text)

    def _spell(self, value: object) -> str:
        return self._column.typed_text(value)


class ChoiceInput(QComboBox):
    edited = Signal(object)

    def __init__(self, column: Column) -> None:
        super().__init__()
        self._values = [*map(plain, column.levels), None]
        self.addItems([cell(value) for value in self._values])
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(16)
        self.activated.connect(lambda at: self.edited.emit(self._values[at]))

    def show_value(self, value: object) -> None:
        if value not in self._values:
            self._values.append(value)
            self.addItem(cell(value))
        self.setCurrentIndex(self._values.index(value))
        self.setToolTip(tooltip(cell(value)))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 32, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past must not change a value


def input_for(column: Column, profile: Profile) -> TextInput | ChoiceInput:
    if isinstance(column, OrderedColumn):
        return OrderedInput(column, profile)
    return ChoiceInput(column) if len(column.levels) <= MOST_LISTED else TextInput()
