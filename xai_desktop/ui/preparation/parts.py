"""Small pieces that the page's sheets share."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QTableView,
    QWidget,
)

from xai_desktop.ui.theme import GRID, Tone, font, icon
from xai_desktop.ui.widgets import Label, button, column, no_mnemonic

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()
TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class TitledTable(QAbstractTableModel):
    titles: tuple[str, ...] = ()

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role in TEXT_ROLES
        return self.titles[section] if wanted else None


class Sign(QWidget):
    """An icon that follows the theme."""

    def __init__(self, size: int, name: str = "", tone: Tone = "muted") -> None:
        super().__init__()
        self.setFixedSize(QSize(size, size + 2))
        self.set_face(name, tone)

    def set_face(self, name: str, tone: Tone) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._name:
            with QPainter(self) as painter:
                icon(self._name, self._tone).paint(painter, QRect(0, 1, self.width(), self.width()))


class ChoiceBox(QComboBox):
    """It never widens its pane, and scrolling past it does not change it."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def offer(self, choices: Iterable[tuple[Any, str]], chosen: Any) -> None:
        self.clear()
        for value, text in choices:
            self.addItem(text, value)
        self.setCurrentIndex(self.findData(chosen))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Replaceable(QWidget):
    """Holds content that is built anew, and never laid out item by item."""

    def __init__(self) -> None:
        super().__init__()
        self._box, self._content = column(), QWidget()
        self._box.addWidget(self._content)
        self.setLayout(self._box)

    def hold(self, layout: QLayout) -> None:
        old, self._content = self._content, QWidget()
        self._content.setLayout(layout)
        old.hide()
        old.deleteLater()
        self._box.addWidget(self._content)
        self._content.show()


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


def fill_menu(menu: QMenu, texts: Iterable[str], choose: Callable[[str], object]) -> None:
    menu.clear()
    for text in texts:
        menu.addAction(no_mnemonic(text), partial(choose, text))


def hint(text: str = "") -> Label:
    return Label(text, "small", "muted", wrap=True)


def rule(upright: bool = False) -> QFrame:
    made = QFrame()
    made.setProperty("kind", "rule")
    (made.setFixedWidth if upright else made.setFixedHeight)(1)
    return made


def card(layout: QLayout) -> QFrame:
    made = QFrame()
    made.setProperty("kind", "card")
    layout.setContentsMargins(12, GRID, 12, GRID)
    made.setLayout(layout)
    return made


def scrolled(layout: QLayout) -> QScrollArea:
    inside, made = QWidget(), QScrollArea(widgetResizable=True)
    inside.setLayout(layout)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setWidget(inside)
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
