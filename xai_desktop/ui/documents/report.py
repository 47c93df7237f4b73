"""A report in the format that the name of its file says."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from xai_desktop.engine.steps import Work, finish
from xai_desktop.errors import XaiError
from xai_desktop.files.export import workbook
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.manuscript import Manuscript
from xai_desktop.ui.documents.report_html import html_steps
from xai_desktop.ui.documents.report_pdf import paged_steps
from xai_desktop.ui.documents.report_word import word_steps
from xai_desktop.ui.widgets.save_dialog import ask_for_path

Encoding = Work[Callable[[], bytes]]  # steps for Qt's thread, and then a job for any

_FILTERS = {
    Phrase("Word document (*.docx)"): ".docx",
    Phrase("PDF (*.pdf)"): ".pdf",
    Phrase("Web page (*.html)"): ".html",
    Phrase("Its tables, for Excel (*.xlsx)"): ".xlsx",
}


def _sheet_steps(manuscript: Manuscript) -> Encoding:
    yield None
    return partial(workbook, [sheet for part in manuscript.parts for sheet in part.sheets])


_WRITERS: dict[str, Callable[[Manuscript], Encoding]] = {
    ".docx": word_steps,
    ".pdf": paged_steps,
    ".html": html_steps,
    ".htm": html_steps,
    ".xlsx": _sheet_steps,
}


def ask_for_report(parent: QWidget, name: str) -> Path | None:
    return ask_for_path(
        parent,
        tr("Export a report"),
        name,
        {line.text: suffix for line, suffix in _FILTERS.items()},
    )


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise XaiError(
            "A report cannot be saved as “{name}”. End it in {endings:listing,6,or}.",
            name=path.name,
            endings=_FILTERS.values(),
        )


def encoding(manuscript: Manuscript, path: Path) -> Encoding:
    """It uses the manuscript up."""
    try:
        check_format(path)
        return (yield from _WRITERS[path.suffix.lower()](manuscript))
    finally:
        manuscript.close()


def encoded_report(manuscript: Manuscript, path: Path) -> bytes:
    return finish(encoding(manuscript, path))()
