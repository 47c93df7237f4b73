"""A chart's numbers as a table that a screen reader can walk."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, column, tooltip


def open_table(parent: QWidget, title: str, rows: list[list[str]]) -> None:
    header, *body = rows
    table = QTableWidget(len(body), len(header))
    table.setAccessibleName(title)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setAlternatingRowColors(True)
    table.verticalHeader().hide()
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for across, name in enumerate(header):
        table.setHorizontalHeaderItem(across, _item(name, across))
    for down, cells in enumerate(body):
        for across, text in enumerate(cells):
            table.setItem(down, across, _item(text, across))

    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(parent.accessibleName())
    dialog.setLayout(column(Label(title, "heading", wrap=True), table, margins=2 * GRID))
    dialog.resize(360 + 100 * len(header), min(120 + 30 * len(body), 560))
    dialog.open()  # modal, so that an edit cannot leave it out of date


def _item(text: str, across: int) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    if not across:
        item.setToolTip(tooltip(text))
    return item
