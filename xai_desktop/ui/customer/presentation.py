"""Turning the screen toward a customer: nothing in the window is left but one view."""

from PySide6.QtWidgets import QMainWindow, QMenuBar, QWidget


class Presentation:
    def __init__(self, window: QMainWindow, menus: QMenuBar, view: QWidget) -> None:
        self._window, self._menus, self._view = window, menus, view
        self._hidden: list[QWidget] = []
        self._title = ""
        self.is_on = False

    def turn(self, on: bool) -> None:
        if on == self.is_on:
            return
        self.is_on, window = on, self._window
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
        self._menus.setEnabled(not on)  # and with them, their shortcuts
        window.setAcceptDrops(not on)
        if on or window.windowTitle() == "Your application":
            window.setWindowTitle("Your application" if on else self._title)
