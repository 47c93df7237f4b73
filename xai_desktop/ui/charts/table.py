"""A chart's numbers as a table that a screen reader can walk."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from xai_desktop.files.export import clipboard_text
from xai_desktop.messages import tr
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, button, column, row, tooltip

_WIDEST_NAME = 440


def open_table(parent: QWidget, title: str, rows: list[list[str]]) -> None:
    header, *body = rows
    table = QTableWidget(len(body), len(header))
    table.setAccessibleName(title)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    table.setShowGrid(False)
    table.setAlternatingRowColors(True)
    table.verticalHeader().hide()
    for across, name in enumerate(header):
        table.setHorizontalHeaderItem(across, _item(name, across))
    for down, cells in enumerate(body):
        for across, text in enumerate(cells):
            table.setItem(down, across, _item(text, across))
    table.ensurePolished()
    table.resizeColumnsToContents()
    if table.columnWidth(0) > _WIDEST_NAME:  # a long rule must not push its numbers out of sight
        table.setColumnWidth(0, _WIDEST_NAME)
        for down in range(len(body)):
            table.setRowHeight(down, max(table.rowHeight(down), table.sizeHintForRow(down) + GRID))

    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(parent.accessibleName())
    copy = button(tr("Copy for a spreadsheet"), partial(_copy, rows), icon_name="copy")
    buttons = row(copy, None, button(tr("Close"), dialog.accept))
    dialog.setLayout(column(Label(title, "heading", wrap=True), table, buttons, margins=2 * GRID))
    wanted = QSize(table.horizontalHeader().length() + 6 * GRID, min(156 + 30 * len(body), 560))
    dialog.resize(wanted.expandedTo(QSize(420, 0)).boundedTo(parent.screen().availableSize() * 0.9))
    if wanted.width() <= dialog.width():  # else it scrolls, and no name is cut
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    dialog.open()  # modal, so that an edit cannot leave it out of date


def _copy(rows: list[list[str]]) -> None:
    """In the window's notation. A spreadsheet takes “5 %” for text if its space does not break."""
    QGuiApplication.clipboard().setText(clipboard_text(rows).replace("\u00a0%", " %"))


def _item(text: str, across: int) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    if not across:
        item.setToolTip(tooltip(text))
    return item
