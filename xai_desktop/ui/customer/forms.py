"""Forms made from the keys of a stored format. They edit its TOML table in place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.files.declared import Key, keys_of
from xai_desktop.lending.policy import LendersSystem, Policy, Tier
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.ui.customer.form_values import spelled, stored
from xai_desktop.ui.customer.parts import scrolling, words
from xai_desktop.ui.jobs import later
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.wording import cell, cell_key

Table = dict[str, Any]
# By heading: each key, with a line that explains it.
Sections = Mapping[Message, Mapping[str, Message | str]]
Choices = Mapping[Any, str]  # each value, and how it is shown
_CHOICE_WORDS = {
    "all": Phrase("All applicants"),
    "near-cutoff": Phrase("Those just approved"),
    "lawful": Phrase("Yes, and lawful to state"),
    "prohibited": Phrase("Yes, prohibited as a reason"),
    "any": Phrase("Either way"),
    "probability": Phrase("Risk from 0 to 1"),
    "percent": Phrase("Risk in per cent"),
    "points": Phrase("Scorecard points"),
    "no": Phrase("No"),
    "never": Phrase("Never"),
    "up": Phrase("Up", context="a value may go"),
    "down": Phrase("Down", context="a value may go"),
    "high": Phrase("High"),
    "low": Phrase("Low"),
}
# Stored as 0.4, and typed as 40 %.
_SHARES = {
    (Policy, "cutoff"),
    (Policy, "refer_from"),
    (Tier, "below"),
    (LendersSystem, "tolerance"),
}
_HINT_ROOM = 300
_ACROSS = 3


def titled(title: str, field: QWidget, help_text: str = "") -> QWidget:
    field.setAccessibleName(title)
    field.setMinimumWidth(80)  # or a long choice would widen its column
    lines = column(words(title, 1, "small", "muted"), field, spacing=3)
    if help_text:
        field.setAccessibleDescription(help_text)
        lines.addWidget(words(help_text, 1, "caption", "faint"))
    lines.addStretch(1)
    return holder(lines)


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


class Chooser(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past must not change a policy


def _taken_hint(field: QWidget) -> str:
    """A hint that is too long for its field goes below it."""
    if not isinstance(field, QLineEdit):
        return ""
    if field.fontMetrics().horizontalAdvance(hint := field.placeholderText()) <= _HINT_ROOM:
        return ""
    field.setPlaceholderText("")
    return tr("{scope}.", scope=hint)


class Form(QWidget):
    """A value that cannot be read is stored as typed, so that the reader names what is wrong."""

    def __init__(
        self,
        cls: Any,
        table: Table,
        edited: Callable[[], None],
        sections: Sections,
        choices: Mapping[str, Choices] | None = None,
        suggested: Sequence[str] = (),
        lists_numbers: Callable[[], bool] = lambda: False,
    ) -> None:
        """A column without `choices` is typed, as the day's file may have more than `suggested`.

        `lists_numbers` says whether a list of values is of a column of numbers.
        """
        super().__init__()
        self._suggested, self._lists_numbers = suggested, lists_numbers
        self._table, self._edited, self._choices = table, edited, choices or {}
        self._cls, self._keys = cls, keys_of(cls)
        self._defaults = {each.name: each.default for each in fields(cls)}
        self.inputs: dict[str, Any] = {}
        page = column(spacing=14)
        for heading, helps in sections.items():
            grid = QGridLayout()
            grid.setHorizontalSpacing(16)
            grid.setVerticalSpacing(10)
            for at, (name, help_text) in enumerate(helps.items()):
                field = self.inputs[name] = self._field(name, self._keys[name])
                below = joined(_taken_hint(field), help_text).text
                place = titled(str(self._keys[name].title), field, below)
                place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
                grid.addWidget(place, *divmod(at, _ACROSS))
            for at in range(_ACROSS):
                if at >= len(helps):  # an empty column would take no spacing
                    grid.addWidget(QWidget(), 0, at)
                grid.setColumnStretch(at, 1)
            page.addLayout(column(words(heading.text, 1, "heading"), grid, spacing=6))
        self.setLayout(page)
        self.setFocusProxy(next(iter(self.inputs.values())))

    def point_at(self, name: str) -> None:
        """Brings that key's field into view, with the cursor in it."""
        field = self.inputs[name]
        field.setFocus()
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if isinstance(area, QScrollArea):  # once it has been laid out
            later(field, partial(area.ensureWidgetVisible, field, 0, 120))

    def _field(self, name: str, key: Key) -> QWidget:
        worded = {value: str(_CHOICE_WORDS.get(value, value)) for value in key.choices}
        offered = self._choices.get(name, worded)
        if key.kind == "columns":
            return self._checklist(name, list(offered))
        return self._chooser(name, key, offered) if offered else self._input(name, key)

    def _chooser(self, name: str, key: Key, offered: Choices) -> QComboBox:
        box, default = Chooser(), self._defaults[name]
        texts = {**({"": "—"} if default in ("", MISSING) else {}), **offered}
        current = self._table.get(name, "" if default is MISSING else default)
        if key.kind == "column":
            current = match_columns([current], list(offered)).get(current, current)
        if cell_key(current) not in map(cell_key, texts):
            texts[current] = cell(current)
        values = list(texts)
        box.addItems(list(texts.values()))
        box.setCurrentIndex([cell_key(value) for value in values].index(cell_key(current)))
        box.currentIndexChanged.connect(lambda at: self._set(name, values[at]))
        return box

    def _checklist(self, name: str, columns: Sequence[str]) -> QListWidget:
        box, ticked = QListWidget(), match_columns(self._table.get(name, []), columns).values()
        box.setFixedHeight(360)
        box.ensurePolished()  # or rows are laid out without the stylesheet's padding
        items = [QListWidgetItem(each, box) for each in columns]
        on, off = Qt.CheckState.Checked, Qt.CheckState.Unchecked
        for item in items:
            item.setCheckState(on if item.text() in ticked else off)
        box.itemChanged.connect(
            lambda: self._set(name, [item.text() for item in items if item.checkState() == on])
        )
        return box

    def _input(self, name: str, key: Key) -> QWidget:
        value, default = self._table.get(name), self._defaults[name]
        if key.kind == "flag":
            tick = QCheckBox()
            tick.setChecked(bool(value))
            tick.toggled.connect(partial(self._set, name))
            return tick
        if key.kind in ("lines", "values", "words"):
            box = lines_box(3)
            box.setPlaceholderText(str(key.hint))
            box.setPlainText(spelled(value, self._kind(name)))
            box.textChanged.connect(lambda: self._typed(name, box.toPlainText()))
            return box
        kind = self._kind(name)
        hint = str(key.hint) or ("" if default is MISSING else spelled(default, kind))
        line = QLineEdit(spelled(value, kind), placeholderText=hint)
        line.setCursorPosition(0)
        if kind == "column":
            line.setPlaceholderText(tr("Its heading in the day's file"))
            line.setCompleter(completer := QCompleter(list(self._suggested), line))
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        line.textChanged.connect(partial(self._typed, name))
        return line

    def _kind(self, name: str) -> str:
        kind = "share" if (self._cls, name) in _SHARES else self._keys[name].kind
        return "amounts" if kind == "values" and self._lists_numbers() else kind

    def _typed(self, name: str, text: str) -> None:
        self._set(name, stored(text, self._kind(name)))

    def _set(self, name: str, value: Any) -> None:
        self._table[name] = value
        if value in ("", [], {}):
            del self._table[name]
        self._edited()


class Browser(QWidget):
    """A list at the left, and the form of its current item at the right, under a line about it."""

    def __init__(
        self,
        name: str,
        form_at: Callable[[int], Form],
        about: Callable[[int], str],
        *tools: QWidget,
    ) -> None:
        super().__init__()
        self._form_at, self._about = form_at, about
        self.list, self._scroll = QListWidget(), scrolling()
        self.about = words("", 1, tone="muted")
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.form: Any = None
        self.list.setAccessibleName(name)
        self.list.ensurePolished()  # or rows are laid out without the stylesheet's padding
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show)
        side = holder(column(*([row(*tools)] if tools else []), self.list))
        side.setFixedWidth(max(280, side.minimumSizeHint().width()))
        self.setLayout(row(side, column(self.about, self._scroll, spacing=12), spacing=20))

    def show_items(self, titles: Sequence[str], current: int = 0) -> None:
        self.list.clear()
        self.list.addItems(titles)
        self.list.setCurrentRow(min(current, len(titles) - 1))
        self.tell_about()

    def tell_about(self) -> None:
        self.about.setText(self._about(self.list.currentRow()))

    def _show(self, at: int) -> None:
        if old := self._scroll.takeWidget():
            old.deleteLater()
        self.form = self._form_at(at) if at >= 0 else None
        if self.form:
            self._scroll.setWidget(holder(column(self.form, None, margins=(0, 0, GRID, 0))))
        self.tell_about()
