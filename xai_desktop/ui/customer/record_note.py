"""The line above a reopened record, from which it can be checked against its model."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog

from xai_desktop.faults import problem
from xai_desktop.files.models import ConsentNeeded
from xai_desktop.files.saved import read_work
from xai_desktop.lending.record import read_record
from xai_desktop.messages import joined, tr
from xai_desktop.tasks import Jobs
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.saved.registered import UNSIGNED, Comparand, against_register
from xai_desktop.workspace.saved.verdict import ModelGoneError, Verdict
from xai_desktop.workspace.saved.verifying import verify

_JOB, _LOOK_UP = "customer.check", "customer.look-up"


class RecordNote(InlineMessage):
    busy_changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.path: Path | None = None
        self._companions: list[str] = []  # where the user has said that they are

    @property
    def busy(self) -> bool:
        return self._jobs.running(_JOB)

    def offer(self, path: Path | None) -> None:
        """With None, it says nothing. Any check under way ends."""
        self.path, self._companions = path, []
        self._jobs.cancel(_JOB, _LOOK_UP)
        self.clear()
        if path:
            self._introduce(path)
            look_up = partial(_against_register, path)
            self._jobs.call(_LOOK_UP, look_up, partial(self._introduce, path), lambda _: None)
        self.busy_changed.emit()

    def stop(self) -> None:
        if self.busy:
            self.offer(self.path)

    def _introduce(self, path: Path, registered: Comparand | None = None) -> None:
        text = tr("This is the record “{name}”, as it was saved.", name=path.name)
        text = joined(text, UNSIGNED, registered.said if registered else None).text
        check = [(tr("Check it against the model"), lambda: self._check())]
        if registered and registered.agrees is False:
            self.show_message(text, "error" if registered.refuted else "warning", check)
        else:
            self.show_message(text, "info", check)

    def _check(self, *, model: str | None = None, trust: bool = False) -> None:
        self._jobs.cancel(_LOOK_UP)
        check = partial(verify, str(self.path), trust, model, companions=self._companions)
        self._jobs.call(_JOB, check, self._show_verdict, partial(self._show_fault, model))
        self.show_message(tr("Opening the model and deciding again…"))
        self.busy_changed.emit()

    def _find_model(self) -> None:
        if file := QFileDialog.getOpenFileName(self, tr("Find the model"))[0]:
            self._check(model=file)

    def _find_companions(self, model: str | None) -> None:
        if files := QFileDialog.getOpenFileNames(self, tr("Find all that came with the model"))[0]:
            self._companions = files
            self._check(model=model)

    def _show_verdict(self, verdict: Verdict) -> None:
        limits = [each.text for each in verdict.limits]
        if differences := [each.text for each in verdict.differences]:
            wrong_model = any(each.area == "model" for each in verdict.differences)
            actions = [(tr("Find the model…"), self._find_model)] * wrong_model
            text = joined(tr("The saved record does not match."), *differences, *limits).text
            self.show_message(text, "error", actions)
        else:
            matches = tr("Decided again with its model, the saved record matches.")
            text = joined(matches, *limits).text
            self.show_message(text, "warning" if verdict.needs_care else "info")
        self.busy_changed.emit()

    def _show_fault(self, model: str | None, error: BaseException) -> None:
        if isinstance(error, ModelGoneError) and error.companions:
            find = (tr("Find the files…"), partial(self._find_companions, model))
            self.show_message(error.cause, "warning", [find])
        elif isinstance(error, ModelGoneError):
            self.show_message(error.cause, "warning", [(tr("Find the model…"), self._find_model)])
        elif isinstance(error, ConsentNeeded):
            self.show_message(
                tr(
                    "“{name}” {reason}, so opening it can run any code on this computer. "
                    "Open it only if you trust whoever made it.",
                    name=Path(error.path).name,
                    reason=error.reason,
                ),
                "warning",
                [
                    (tr("Trust and check"), lambda: self._check(model=model, trust=True)),
                    (tr("Cancel"), lambda: self.offer(self.path)),
                ],
            )
        else:
            again = (tr("Check again"), lambda: self._check(model=model))
            self.show_message(problem(error), "error", [again])
        self.busy_changed.emit()


def _against_register(path: Path) -> Comparand | None:
    record = read_work(path).decision
    return None if record is None else against_register(read_record(record))
