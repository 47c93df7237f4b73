"""Saving a report of a case or of the Overview."""

from contextlib import ExitStack
from pathlib import Path

from PySide6.QtWidgets import QWidget

from xai_desktop.errors import XaiError
from xai_desktop.files.saved import SavedWork
from xai_desktop.lessons.texts import Library
from xai_desktop.ui.charts.render import offscreen_app
from xai_desktop.ui.documents.report_content import OverviewContent, case_blocks, overview_blocks
from xai_desktop.ui.documents.report_html import to_html
from xai_desktop.ui.documents.report_pdf import to_pdf
from xai_desktop.ui.widgets.save_dialog import ask_for_path

_FILTERS = {"PDF (*.pdf)": ".pdf", "Web page (*.html)": ".html"}


def ask_for_report(parent: QWidget, name: str) -> Path | None:
    return ask_for_path(parent, "Export a report", name, _FILTERS)


def report_for(
    work: SavedWork, path: Path, library: Library, overview: OverviewContent | None = None
) -> bytes:
    """About the work's case or, given what the Overview tab has, about that."""
    write = {".pdf": to_pdf, ".html": to_html, ".htm": to_html}.get(path.suffix.lower())
    if write is None:
        raise XaiError(
            "A report cannot be saved as “{name}”. End it in .pdf or .html.", name=path.name
        )
    assert work.case is not None
    offscreen_app()
    blocks = list(
        overview_blocks(work, overview, library) if overview else case_blocks(work, library)
    )
    with ExitStack() as cleanup:
        for block in blocks:
            if block.chart:
                cleanup.callback(block.chart.close)
        return write(blocks, work.case.title)
