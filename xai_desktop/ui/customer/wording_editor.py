"""A letter's passages and the policy's translations, edited one at a time as plain text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from xai_desktop.lending.passages import COMMON, own_placeholders, passage_fault
from xai_desktop.messages import tr
from xai_desktop.ui.customer.forms import Table, lines_box
from xai_desktop.ui.customer.parts import words
from xai_desktop.ui.widgets import button, column, isolate, row, tooltip

_OWN = "● "  # before a text that the lender has given


class Wordable(NamedTuple):
    """A passage, or one of the policy's own words."""

    key: str
    shipped: str  # what is said unless the lender gives a text; empty for the policy's words
    original: str  # in English, or as the policy has it
    section: str = ""  # the kind of letter that it is in


class WordingEditor(QWidget):
    chosen = Signal(str)  # the section of the text that was picked

    def __init__(self, table: Table, edited: Callable[[], None]) -> None:
        super().__init__()
        self._table, self._edited = table, edited
        self._kind = self._language = ""
        self._items: Sequence[Wordable] = ()
        self.list, self.text = QListWidget(), lines_box(3)
        self.list.setAccessibleName(tr("Texts of the letters"))
        self.list.ensurePolished()  # or rows are laid out without the stylesheet's padding
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text.setAccessibleName(tr("Your wording"))
        self.hint = words("", 1, "small", "muted")
        self.reset = button(tr("Use the shipped text"), self._reset, kind="quiet")
        self.setLayout(column((self.list, 1), self.text, row((self.hint, 1), self.reset)))
        self.reset.hide()  # a new policy has no texts to list until it is whole
        self.text.setEnabled(False)
        self.list.currentRowChanged.connect(self._pick)
        self.text.textChanged.connect(self._typed)

    def show_items(self, kind: str, language: str, items: Sequence[Wordable]) -> None:
        """`kind` is the key of the policy's table: "wording" or "phrases"."""
        if (kind, language, items) == (self._kind, self._language, self._items):
            return
        at = max(self.list.currentRow(), 0) if kind == self._kind else 0
        self._kind, self._language, self._items = kind, language, items
        with QSignalBlocker(self.list):
            self.list.clear()
            for item in items:
                QListWidgetItem(self._title(item), self.list).setToolTip(tooltip(item.original))
            self.list.setCurrentRow(min(at, len(items) - 1))
        self._show()

    @property
    def _item(self) -> Wordable | None:
        return self._items[self.list.currentRow()] if self._items else None

    def _own(self, item: Wordable) -> str:
        return self._table.get(self._kind, {}).get(self._language, {}).get(item.key, "")

    def _title(self, item: Wordable) -> str:
        own = " ".join(self._own(item).split())
        if self._kind == "phrases":
            return f"{isolate(item.original)} → {isolate(own) or '…'}"
        return _OWN + own if own else item.shipped or item.original

    def _pick(self) -> None:
        self._show()
        if self._item:
            self.chosen.emit(self._item.section)

    def _show(self) -> None:
        item = self._item
        self.text.setEnabled(bool(item))
        with QSignalBlocker(self.text):
            self.text.setPlainText((self._own(item) or item.shipped) if item else "")
        self.text.setPlaceholderText((item.shipped or item.original) if item else "")
        self._explain()

    def _explain(self) -> None:
        item, fault = self._item, None
        if item is None:
            hint = tr("The policy has no labels or reasons of its own yet.")
        elif self._kind == "phrases":
            hint = tr("Type its translation. Without one, it is printed as the policy has it.")
        else:
            fault = passage_fault(own, item.original) if (own := self._own(item)) else None
            names = (*own_placeholders(item.original), *COMMON)
            fields = " ".join(f"{{{name}}}" for name in names)
            hint = tr("Filled in for you: {fields}", fields=fields)
        self.hint.setText(fault.text if fault else hint)
        self.hint.set_tone("bad" if fault else "muted")
        self.reset.setVisible(bool(item and item.shipped and self._own(item)))

    def _typed(self) -> None:
        if not (item := self._item):
            return
        tables, text = self._table.setdefault(self._kind, {}), self.text.toPlainText().strip()
        tables.setdefault(self._language, {})[item.key] = text
        if text in ("", item.shipped):
            del tables[self._language][item.key]
        if not tables[self._language]:
            del tables[self._language]
        if not tables:
            del self._table[self._kind]
        self.list.currentItem().setText(self._title(item))
        self._explain()
        self._edited()

    def _reset(self) -> None:
        assert self._item is not None
        self.text.setFocus()  # the button is about to go
        self.text.setPlainText(self._item.shipped)
