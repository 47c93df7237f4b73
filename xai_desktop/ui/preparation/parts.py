"""Small pieces that the page's sheets share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFrame,
    QLineEdit,
    QMenu,
    QPushButton,
    QTableView,
    QWidget,
)

from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, joined
from xai_desktop.ui.theme import font, restyle
from xai_desktop.ui.widgets import InlineMessage, Label, button, no_mnemonic

Index = QModelIndex | QPersistentModelIndex
T = TypeVar("T", bound=Message | str)
NO_PARENT = QModelIndex()
TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class TitledTable(QAbstractTableModel):
    titles: tuple[Message | str, ...] = ()

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        wanted = orientation == Qt.Orientation.Horizontal and role in TEXT_ROLES
        return str(self.titles[section]) if wanted else None


class ChoiceBox(QComboBox):
    """It never widens its pane, and scrolling past it does not change it."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class TypingFaults(InlineMessage):
    """What is wrong with what is typed, and so is not in the draft. It marks those fields."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.faults: dict[tuple[QWidget, ...], str] = {}
        self.typing = False  # while the draft follows a field, which must then not follow it

    @contextmanager
    def typed_in(self, *fields: QWidget) -> Iterator[None]:
        self.typing = True
        try:
            yield
            self.mark(fields, "")
        except XaiError as error:
            self.mark(fields, str(error))
        finally:
            self.typing = False

    def mark(self, fields: tuple[QWidget, ...], text: str) -> None:
        self.faults = {key: fault for key, fault in (self.faults | {fields: text}).items() if fault}
        for field in fields:
            restyle(field, invalid=bool(text))
        self.show_message(joined(*self.faults.values()).text, "error")
        self.changed.emit()

    def forget(self) -> None:
        for fields in self.faults:
            self.mark(fields, "")


def entry(name: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder)
    made.setAccessibleName(name)
    return made


def menu_button(text: str, name: str) -> tuple[QPushButton, QMenu]:
    made = button(text, kind="quiet")
    made.setAccessibleName(name)
    made.setProperty("opens_menu", True)
    made.setMenu(menu := QMenu(made))
    menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
    return made, menu


def fill_menu(menu: QMenu, texts: Iterable[T], choose: Callable[[T], object]) -> None:
    menu.clear()
    for text in texts:
        menu.addAction(no_mnemonic(str(text)), partial(choose, text))


def hint(text: str = "") -> Label:
    return Label(text, "small", "muted", wrap=True)


def rule(upright: bool = False) -> QFrame:
    made = QFrame()
    made.setProperty("kind", "rule")
    (made.setFixedWidth if upright else made.setFixedHeight)(1)
    return made


def dress_table(table: QTableView, name: str, row_height: int) -> None:
    table.setAccessibleName(name)
    table.setFont(font("small"))
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(row_height)
    header = table.horizontalHeader()
    header.setHighlightSections(False)
    header.setSectionsClickable(False)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
