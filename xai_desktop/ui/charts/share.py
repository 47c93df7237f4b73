"""The button on a card that offers its chart's menu."""

from PySide6.QtWidgets import QMenu

from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.widgets import IconButton


class ShareButton(IconButton):
    def __init__(self, chart: Chart) -> None:
        super().__init__("export", f"Copy, save or read “{chart.accessibleName()}”")
        self._chart, self._menu = chart, QMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        self.set_menu(self._menu)

    def _fill(self) -> None:
        self._menu.clear()
        self._chart.fill_menu(self._menu)
