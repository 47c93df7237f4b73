"""A method's settings as a form. Only what differs from the default becomes an option."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, button, column, row, tooltip

ANY_CASE = frozenset({"table", "text", "image"})


@dataclass(frozen=True, kw_only=True)
class Setting:
    key: str
    label: str
    about: str
    # It applies when the case is any of these: "table", "text", "image", "regression".
    cases: frozenset[str] = ANY_CASE


@dataclass(frozen=True, kw_only=True)
class Choice(Setting):
    choices: Mapping[str, str]  # value: text, the default first


@dataclass(frozen=True, kw_only=True)
class Number(Setting):
    default: float | None  # None leaves it to the engine
    least: float
    most: float
    step: float = 1
    decimals: int = 0
    is_share: bool = False  # shown as a percentage; `decimals` are the percentage's


SEED = Number(
    key="seed",
    label="Random seed",
    about="The same seed gives the same result. Change it to see how much is chance.",
    default=0,
    least=0,
    most=2**31 - 1,
)


class _ChoiceField(QComboBox):
    edited = Signal()

    def __init__(self, setting: Choice) -> None:
        super().__init__()
        for value, text in setting.choices.items():
            self.addItem(text, value)
        self.currentIndexChanged.connect(self.edited)

    def option(self) -> Any:
        return self.currentData() if self.currentIndex() else None

    def set_option(self, value: Any) -> None:
        self.setCurrentIndex(max(self.findData(value), 0))


class _NumberField(QDoubleSpinBox):
    edited = Signal()

    def __init__(self, setting: Number) -> None:
        super().__init__()
        self._setting = setting
        self._factor = 100 if setting.is_share else 1
        self.setKeyboardTracking(False)
        self.setLocale(QLocale(QLocale.Language.English))  # as every other number in the app
        self.setGroupSeparatorShown(setting is not SEED)
        self.setDecimals(setting.decimals)
        self.setSuffix(" %" if setting.is_share else "")
        self.setSingleStep(setting.step * self._factor)
        self.setRange(setting.least * self._factor, setting.most * self._factor)
        if setting.default is None:
            self.setMinimum(0)
            self.setSpecialValueText("Automatic")
        self.set_option(None)
        self.valueChanged.connect(self._accept)

    def option(self) -> Any:
        setting = self._setting
        value = round(self.value() / self._factor, 10)
        if value == (setting.default or 0):
            return None
        return value if setting.decimals or setting.is_share else int(value)

    def set_option(self, value: Any) -> None:
        known = isinstance(value, int | float)
        self.setValue((value if known else self._setting.default or 0) * self._factor)

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(".") if "." in text else text

    def _accept(self, value: float) -> None:
        # Between "Automatic" and the least value there is nothing that the engine takes.
        if self._setting.default is None and 0 < value < self._setting.least:
            self.setValue(self._setting.least)
        else:
            self.edited.emit()


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self, title: str, settings: Sequence[Setting]) -> None:
        super().__init__()
        self._cases = frozenset({"table"})
        self._fields: list[tuple[Setting, _ChoiceField | _NumberField]] = []
        self._form = QFormLayout()
        self._form.setHorizontalSpacing(2 * GRID)
        self._form.setVerticalSpacing(GRID)
        for setting in settings:
            self._add(setting)
        reset = button("Reset to defaults", self._reset, kind="quiet")
        self.setLayout(column(Label(title, "heading"), self._form, row(None, reset), spacing=12))
        self.set_cases(self._cases)

    def set_cases(self, cases: frozenset[str]) -> None:
        self._cases = cases
        for setting, field in self._fields:
            self._form.setRowVisible(field, bool(setting.cases & cases))

    def options(self) -> dict[str, Any]:
        values = {s.key: field.option() for s, field in self._fields if s.cases & self._cases}
        return {key: value for key, value in values.items() if value is not None}

    def set_options(self, options: Mapping[str, Any]) -> None:
        with QSignalBlocker(self):
            for setting, field in self._fields:
                field.set_option(options.get(setting.key))

    def _add(self, setting: Setting) -> None:
        assert isinstance(setting, Choice | Number)
        field = _ChoiceField(setting) if isinstance(setting, Choice) else _NumberField(setting)
        label = Label(setting.label, tone="muted")
        label.setMinimumHeight(26)
        label.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        for widget in (label, field):
            widget.setToolTip(tooltip(setting.about))
        field.setAccessibleName(setting.label)
        field.setAccessibleDescription(setting.about)
        field.setMinimumWidth(176)
        field.edited.connect(self.changed)
        self._form.addRow(label, field)
        self._fields.append((setting, field))

    def _reset(self) -> None:
        if self.options():
            self.set_options({})
            self.changed.emit()
