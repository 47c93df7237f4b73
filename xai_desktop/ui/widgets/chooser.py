"""The small drop-down list of a heading line."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from xai_desktop.ui.theme import font


def chooser(name: str, widest: int = 288) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setProperty("kind", "compact")
    box.setFont(font("small"))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(widest)
    return box


def offer(box: QComboBox, names: Sequence[str], current: int) -> None:
    if list(names) != [box.itemText(at) for at in range(box.count())]:
        box.clear()
        box.addItems(names)
    box.setCurrentIndex(current)
