"""One pane for each method of explanation: every module here that has a `PANE`."""

import pkgutil
from importlib import import_module
from pathlib import Path

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Result
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.render import offscreen_app
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.theme import LIGHT

_modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
_found = {module.PANE.name: module.PANE for module in _modules if hasattr(module, "PANE")}
PANES: dict[str, type[MethodCard]] = {name: _found[name] for name in METHODS}


def chart_of(result: Result, thumbnails: Thumbnails | None = None) -> Chart:
    """A result's chart in the colours for paper."""
    offscreen_app()
    chart = PANES[result.method].chart_type(result, LIGHT)
    chart.thumbnails = thumbnails
    return chart


def save_plot(result: Result, path: str | Path, thumbnails: Thumbnails | None = None) -> None:
    """Write a PNG, SVG or PDF file, as its name says."""
    chart = chart_of(result, thumbnails)
    try:
        chart.save(Path(path))
    finally:
        chart.close()
