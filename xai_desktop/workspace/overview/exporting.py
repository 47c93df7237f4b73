"""Saves every row's SHAP values as a spreadsheet, in the background."""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.files.export import check_export, write_table
from xai_desktop.messages import tr
from xai_desktop.tasks import Signal
from xai_desktop.workspace import analyses
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.overview.sheet import sheet_steps
from xai_desktop.workspace.status import STUDY, Status

_KEY = "sheet"
_ROWS_A_WRITE = 500


class Exporting:
    def __init__(self, workspace: BaseWorkspace) -> None:
        self.changed: Signal[[]] = Signal()
        self.ended: Signal[[str, bool]] = Signal()  # what to say, and whether the file is there
        self._workspace, self._jobs = workspace, workspace.jobs()
        workspace.pairing_changed.connect(self.stop)
        self._given_up = threading.Event()
        self.status: Status | None = None

    def begin(self, survey: Survey, output: int, path: Path) -> None:
        self.stop()
        pairing = survey.pairing
        try:
            check_export(path, len(pairing.table))
            spare_inputs(pairing.source.files, [path])
        except XaiError as error:
            self._fail(error)
            return
        scored = self._workspace.scheduler.result(analyses.scores(pairing).key)
        steps = partial(sheet_steps, survey, output, self._workspace.state.groups, scored)
        arrive = partial(self._arrive, path)
        self._jobs.stream(_KEY, steps, arrive, self._fail, STUDY, lane=lane_of(pairing))
        self._arrive(path, 0.0)

    def stop(self) -> None:
        if self.status:
            self._given_up.set()
            self._jobs.cancel(_KEY)
            self._end(tr("The spreadsheet was not saved, because its work was stopped."), False)

    def _arrive(self, path: Path, step: float | pd.DataFrame) -> None:
        if isinstance(step, float):
            self.status = Status(
                tr("Explaining every row for “{name}”", name=path.name), True, step
            )
        else:
            self.status, self._given_up = (
                Status(tr("Writing “{name}”", name=path.name), True),
                threading.Event(),
            )
            write = partial(write_table, _slices(step, self._given_up), path)
            news = tr(
                (
                    "Saved {count:,} row with its SHAP values as “{name}”.",
                    "Saved {count:,} rows with their SHAP values as “{name}”.",
                ),
                count=len(step),
                name=path.name,
            )
            self._jobs.call(_KEY, write, lambda _: self._end(news, True), self._fail)
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._end(problem(error), False)

    def _end(self, news: str, saved: bool) -> None:
        self.status = None
        self.changed.emit()
        self.ended.emit(news, saved)


def _slices(table: pd.DataFrame, given_up: threading.Event) -> Iterator[pd.DataFrame]:
    for start in range(0, len(table), _ROWS_A_WRITE):
        if given_up.is_set():
            raise XaiError("Stopped.")  # which leaves no half-written file
        yield table.iloc[start : start + _ROWS_A_WRITE]
