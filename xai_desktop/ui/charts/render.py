"""Saving a result's chart without a window."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QApplication

from xai_desktop.engine.results import Result
from xai_desktop.ui.charts.anchor_search import AnchorSearch
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.lime_bars import LimeBars
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.theme import LIGHT

_CHARTS = {"shap": Waterfall, "lime": LimeBars, "anchor": AnchorSearch}


@cache
def offscreen_app() -> QCoreApplication:
    """The running application or, where there is none, one that needs no display."""
    return QApplication.instance() or QApplication(["xai-desktop", "-platform", "offscreen"])


def chart_of(result: Result) -> Chart:
    """A result's chart in the colours for paper."""
    offscreen_app()
    return _CHARTS[result.method](result, LIGHT)


def save_plot(result: Result, path: str | Path) -> None:
    """Write a PNG, SVG or PDF file, as its name says."""
    chart = chart_of(result)
    try:
        chart.save(Path(path))
    finally:
        chart.close()
