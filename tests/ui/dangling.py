"""Finds layout items that Qt has freed and PySide still holds. Each can crash a later action."""

from PySide6.QtWidgets import QLayout, QWidgetItem
from shiboken6 import Shiboken


def layout_items():
    """PySide's description of each, which names the layout that it was in."""
    known = {id(each): each for each in Shiboken.getAllValidWrappers() if Shiboken.isValid(each)}
    layouts = [each for each in known.values() if isinstance(each, QLayout)]
    return [
        Shiboken.dump(item)
        for item in known.values()
        if isinstance(item, QWidgetItem) and all(layout.indexOf(item) < 0 for layout in layouts)
    ]
