"""Forms made from the keys of a stored format. They edit its TOML table in place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.wording import cell
from xai_desktop.lending.keys import Key, keys_of
from xai_desktop.ui.customer.parts import holder, scrolling
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.workspace.rows import read_number

Table = dict[str, Any]
_CHOICE_WORDS = {
    "all": "All applicants",
    "near-cutoff": "Those just approved",
    "lawful": "Yes, and lawful to state",
    "prohibited": "Yes, prohibited as a reason",
    "any": "Either way",
}
_ACROSS = 3


def titled(title: str, field: QWidget) -> QWidget:
    field.setAccessibleName(title)
    field.setMinimumWidth(80)  # or a long choice would widen its column
    return holder(column(Label(title, "small", "muted", elide=True), field, None, spacing=3))


def lines_box(lines: int) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True)
    box.setFixedHeight(lines * box.fontMetrics().lineSpacing() + 22)
    return box


def source_box(name: str) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True)
    face = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    face.setStyleHint(face.StyleHint.Monospace)
    face.setPixelSize(12)
    box.setFont(face)
    box.setAccessibleName(name)
    return box


class Form(QWidget):
    """A value that cannot be read is stored as typed, so that the reader names what is wrong."""

    def __init__(
        self,
        cls: Any,
        table: Table,
        edited: Callable[[], None],
        choices: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        super().__init__()
        self._table, self._edited = table, edited
        self._defaults = {each.name: each.default for each in fields(cls)}
        self.inputs: dict[str, Any] = {}
        grid, keys = QGridLayout(), keys_of(cls)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(10)
        shown = [name for name, key in keys.items() if key.title and not key.of]
        for at, name in enumerate(shown):
            key = keys[name]
            offered = (choices or {}).get(name, key.choices)
            field = self._chooser(name, key, offered) if offered else self._input(name, key)
            self.inputs[name] = field
            place = divmod(at, _ACROSS)
            grid.addWidget(titled(key.title, field), *place, Qt.AlignmentFlag.AlignTop)
        for at in range(_ACROSS):
            grid.setColumnStretch(at, 1)
        self.setLayout(grid)

    def _chooser(self, name: str, key: Key, offered: Sequence[Any]) -> QComboBox:
        box, default = QComboBox(), self._defaults[name]
        values = [*([""] if default in ("", MISSING) else []), *offered]
        current = self._table.get(name, values[0])
        if key.kind == "column":
            current = match_columns([current], offered).get(current, current)
        if cell(current) not in map(cell, values):
            values.append(current)
        for value in values:
            text = _CHOICE_WORDS.get(value, value.capitalize()) if key.choices else cell(value)
            box.addItem(text or "—")
        box.setCurrentIndex([cell(value) for value in values].index(cell(current)))
        box.currentIndexChanged.connect(lambda at: self._set(name, values[at]))
        return box

    def _input(self, name: str, key: Key) -> QWidget:
        value, default = self._table.get(name), self._defaults[name]
        if key.kind == "flag":
            tick = QCheckBox()
            tick.setChecked(bool(value))
            tick.toggled.connect(partial(self._set, name))
            return tick
        if key.kind in ("lines", "values", "columns", "words"):
            box = lines_box(3)
            box.setPlaceholderText(key.hint)
            box.setPlainText(_spelled(value))
            box.textChanged.connect(lambda: self._set(name, _read(key.kind, box.toPlainText())))
            return box
        hint = key.hint or ("" if default in (None, MISSING) else str(default))
        line = QLineEdit(_spelled(value), placeholderText=hint)
        line.setCursorPosition(0)
        line.textChanged.connect(lambda text: self._set(name, _read(key.kind, text)))
        return line

    def _set(self, name: str, value: Any) -> None:
        self._table[name] = value
        if value in ("", [], {}):
            del self._table[name]
        self._edited()


class Browser(QWidget):
    """A list at the left, and the form of its current item at the right."""

    def __init__(self, name: str, form_at: Callable[[int], QWidget], *tools: QWidget) -> None:
        super().__init__()
        self._form_at = form_at
        self.list, self._scroll = QListWidget(), scrolling()
        self.form: Any = None
        self.list.setAccessibleName(name)
        self.list.ensurePolished()  # or rows are laid out without the stylesheet's padding
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show)
        side = holder(column(self.list, row(*tools)))
        side.setFixedWidth(230)
        self.setLayout(row(side, self._scroll, spacing=20))

    def show_items(self, titles: Sequence[str], current: int = 0) -> None:
        self.list.clear()
        self.list.addItems(titles)
        self.list.setCurrentRow(min(current, len(titles) - 1))

    def _show(self, at: int) -> None:
        if old := self._scroll.takeWidget():
            old.deleteLater()
        self.form = self._form_at(at) if at >= 0 else None
        if self.form:
            self._scroll.setWidget(holder(column(self.form, None)))


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{code} = {name}" for code, name in value.items())
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value)


def _read(kind: str, text: str) -> Any:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if kind in ("values", "columns"):
        return lines
    if kind == "words":
        pairs = [line.rpartition("=") for line in lines]
        whole = all(sign for _, sign, _ in pairs)
        return {code.strip(): name.strip() for code, _, name in pairs} if whole else text
    if kind in ("number", "whole") and (number := read_number(text)) is not None:
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text if text.strip() else ""
