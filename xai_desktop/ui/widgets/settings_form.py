"""A method's settings as a form. Only what differs from the default becomes an option."""

from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from xai_desktop.catalogue import localize_digits, localize_percent
from xai_desktop.engine.settings import Choice, Number, RowCount, Setting
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, button, column, row, tooltip
from xai_desktop.ui.widgets.chooser import room_for
from xai_desktop.ui.widgets.number_box import NumberBox
from xai_desktop.wording import whole

_ROW_WORDS: dict[object, Phrase] = {None: Phrase("Automatic"), "all": Phrase("All rows")}


class _ChoiceField(QComboBox):
    edited = Signal()

    def __init__(self, control: Choice) -> None:
        super().__init__()
        for value, text in control.choices.items():
            self.addItem(tr(text), value)
        self.currentIndexChanged.connect(self.edited)

    def option(self) -> object:
        return self.currentData() if self.currentIndex() else None

    def set_option(self, value: object) -> None:
        self.setCurrentIndex(max(self.findData(value), 0))


class _NumberField(NumberBox):
    edited = Signal()

    def __init__(self, control: Number, default: float | None) -> None:
        super().__init__()
        self._control, self._default = control, default
        self._factor = 100 if control.is_share else 1
        self.setKeyboardTracking(False)
        self.setGroupSeparatorShown(control.step > 1)  # a seed is no amount
        self.setDecimals(control.decimals)
        self.setSuffix(localize_percent("") if control.is_share else "")
        self.setSingleStep(control.step * self._factor)
        self.setRange(control.least * self._factor, control.most * self._factor)
        if default is None:
            self.setMinimum(0)
            self.setSpecialValueText(tr("Automatic"))
        self.set_option(None)
        self.valueChanged.connect(self._accept)

    def option(self) -> float | None:
        value = round(self.value() / self._factor, 10)
        if value == (self._default or 0):
            return None
        return int(value) if self._control.is_whole else value

    def set_option(self, value: object) -> None:
        number = value if isinstance(value, int | float) else self._default or 0
        self.setValue(number * self._factor)

    def _accept(self, value: float) -> None:
        # Between "Automatic" and the least value there is nothing that the engine takes.
        if self._default is None and 0 < value < self._control.least:
            self.setValue(self._control.least)
        else:
            self.edited.emit()


class _RowsField(QComboBox):
    """Offers the usual sizes, and takes any other that is typed."""

    edited = Signal()

    def __init__(self, control: RowCount) -> None:
        super().__init__()
        self._control = control
        self._value: int | str | None = None
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.addItems([*map(tr, _ROW_WORDS.values()), whole(100), whole(1000)])
        self.currentIndexChanged.connect(self._accept)
        if line := self.lineEdit():
            line.editingFinished.connect(self._accept)

    def option(self) -> int | str | None:
        return self._value

    def set_option(self, value: object) -> None:
        self._value = value if isinstance(value, int) else "all" if value == "all" else None
        text = whole(value) if isinstance(value, int) else tr(_ROW_WORDS[self._value])
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findText(text))
            self.setEditText(text)

    def _accept(self) -> None:
        """What is neither a number nor one of the words is taken back."""
        before, typed = self._value, self.currentText().strip().lower()
        named = (value for value, word in _ROW_WORDS.items() if tr(word).lower().startswith(typed))
        if (digits := typed.replace(localize_digits(","), "")).isdecimal():
            self.set_option(int(min(max(float(digits), self._control.least), self._control.most)))
        else:
            self.set_option(next(named, before))
        if self._value != before:
            self.edited.emit()


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self, title: str, settings: Iterable[Setting]) -> None:
        super().__init__()
        self._cases = frozenset({"table"})
        self._fields: list[tuple[Setting, _ChoiceField | _NumberField | _RowsField]] = []
        self._form = QFormLayout()
        self._form.setHorizontalSpacing(2 * GRID)
        self._form.setVerticalSpacing(GRID)
        for setting in settings:
            self._add(setting)
        reset = button(tr("Reset to defaults"), self._reset, kind="quiet")
        self.setLayout(column(Label(title, "heading"), self._form, row(None, reset), spacing=12))
        self.set_cases(self._cases)

    def set_cases(self, cases: frozenset[str]) -> None:
        self._cases = cases
        for setting, field in self._fields:
            self._form.setRowVisible(field, bool(setting.control.cases & cases))

    def options(self) -> dict[str, Any]:
        shown = (
            (key, field)
            for (key, _, control, _), field in self._fields
            if control.cases & self._cases
        )
        values = {key: field.option() for key, field in shown}
        return {key: value for key, value in values.items() if value is not None}

    def set_options(self, options: Mapping[str, Any]) -> None:
        with QSignalBlocker(self):
            for setting, field in self._fields:
                field.set_option(options.get(setting.key))

    def _add(self, setting: Setting) -> None:
        control = setting.control
        field = (
            _ChoiceField(control)
            if isinstance(control, Choice)
            else _RowsField(control)
            if isinstance(control, RowCount)
            else _NumberField(control, setting.default)
        )
        name, about = tr(control.label), tr(control.about)
        label = Label(name, tone="muted")
        label.setMinimumHeight(26)
        label.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        for widget in (label, field):
            widget.setToolTip(tooltip(about))
        field.setAccessibleName(name)
        field.setAccessibleDescription(about)
        field.setMinimumWidth(176)
        if isinstance(field, _ChoiceField):
            texts = map(field.itemText, range(field.count()))
            field.setMinimumWidth(max(176, room_for(field, *texts)))
        field.edited.connect(self.changed)
        self._form.addRow(label, field)
        self._fields.append((setting, field))

    def _reset(self) -> None:
        if self.options():
            self.set_options({})
            self.changed.emit()
