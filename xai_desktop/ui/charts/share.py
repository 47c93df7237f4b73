"""The buttons on a card that pass it on: its chart's menu, and its pin."""

from PySide6.QtWidgets import QMenu

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.theme import icon
from xai_desktop.ui.widgets import IconButton


class PinButton(IconButton):
    def __init__(self, title: object) -> None:
        name = Phrase("Pin “{title}” to the report", title=title).text
        super().__init__("push-pin", name, checkable=True)

    def show_pinned(self, pinned: bool) -> None:
        if pinned != self.property("pinned"):
            self.setProperty("pinned", pinned)
            self.setIcon(icon("push-pin-fill", "accent") if pinned else icon("push-pin"))
        self.setChecked(pinned)


class ShareButton(IconButton):
    def __init__(self, chart: Chart) -> None:
        super().__init__("export", tr("Copy, save or read “{chart}”", chart=chart.accessibleName()))
        self._chart, self._menu = chart, QMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        chart.emptied.connect(self._menu.close)
        self.set_menu(self._menu)

    def _fill(self) -> None:
        self._menu.clear()
        self._chart.fill_menu(self._menu)
