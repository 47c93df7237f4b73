"""Turning the screen toward a customer: nothing in the window is left but one view."""

from typing import cast

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QMainWindow, QMenuBar, QWidget

from xai_desktop.messages import tr


class Presentation:
    def __init__(self, view: QWidget) -> None:
        self._view = view
        self._hidden: list[QWidget] = []
        self._title = self._shown = ""
        self.is_on = False

    def turn(self, on: bool) -> None:
        if on == self.is_on:
            return
        self.is_on, window = on, cast(QMainWindow, self._view.window())
        if on:
            self._title = window.windowTitle()  # it names the file of applicants
            centre = window.centralWidget()
            assert centre is not None
            self._hidden = [
                child
                for child in centre.children()
                if isinstance(child, QWidget)
                and not child.isHidden()
                and not child.isAncestorOf(self._view)
            ]
        for widget in self._hidden:
            widget.setVisible(not on)
            if isinstance(widget, QMenuBar):
                widget.setEnabled(not on)  # and with it, its shortcuts
        window.setAcceptDrops(not on)
        if on:
            self._shown = tr("Your application")
            window.setWindowTitle(self._shown)
            window.windowTitleChanged.connect(self._hold_back)
        else:
            window.windowTitleChanged.disconnect(self._hold_back)
            window.setWindowTitle(self._title)

    def _hold_back(self, title: str) -> None:
        self._title, window = title, self._view.window()
        with QSignalBlocker(window):
            window.setWindowTitle(self._shown)
