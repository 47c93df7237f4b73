"""Letters for the whole file: decided on the worker, painted, entered, and only then written."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.results import doubt_in
from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lending.batch import Batch, BatchOrder, batch_steps
from xai_desktop.lending.batch_entering import issue_batch, leave_out_moved
from xai_desktop.lending.register.store import Register
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.mailing_dialog import MailingDialog
from xai_desktop.ui.documents.letter import font_warning, letter_steps
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.status import BACKGROUND, Status

_JOB = "customer.letters"
_MOST_NOTES = 3  # each letter shows its own when it is opened


class _Destination(NamedTuple):
    path: Path
    register: Callable[[], Register]
    officer: str
    package: bytes | None


class Mailing(QObject):
    progressed = Signal()
    ended = Signal(str, str)  # what to say, and its level

    def __init__(self, workspace: BaseWorkspace, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._disk = workspace.jobs(), workspace.disk
        self._preferences = workspace.preferences
        self.status: Status | None = None
        self._painting: Generator[None, None, None] | None = None
        self._is_entering = False
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._paint_one)

    def ask(self, lending: LendingSession, parent: QWidget) -> None:
        assert lending.decider is not None
        if self._is_entering:
            return
        in_doubt = doubt_in(lending.decider.model.notices) is not None
        reviewer = self._preferences.text("reviewer")
        dialog = MailingDialog(reviewer, parent, in_doubt, lending.decider.policy)
        name = tr("letters", context="a file's name") + ".pdf"
        if dialog.exec() and (path := ask_where(parent, tr("Save the letters"), name, "PDF")):
            self.stop()
            lending.keep(partial(self.start, lending, dialog.order(), path))
        dialog.deleteLater()

    def start(self, lending: LendingSession, order: BatchOrder, path: Path) -> None:
        """Under a package every decision is entered. Without one, those that get a letter are."""
        decider, applicants, package = lending.decider, lending.applicants, lending.package
        if not (decider and applicants):  # something else was opened meanwhile
            return
        try:
            template = lending.templates.for_policy(decider.policy)
        except XaiError as error:
            self._fail(error)
            return
        order = replace(order, package=package.stamp, enters="new") if package else order
        officer = order.review.reviewer.strip() or lending.registrar.officer
        to = _Destination(
            path, lending.registrar.register, officer, package.content if package else None
        )
        self._jobs.stream(
            _JOB,
            lambda: batch_steps(decider, applicants, template, order, to.register()),
            partial(self._decided, to),
            self._fail,
            BACKGROUND,
            lane=lending.lane,
        )
        self._show(Status(tr("Deciding on every application"), True, 0.0))

    def stop(self) -> None:
        """Nothing is entered or written, unless that has begun: then it is finished."""
        self._jobs.cancel(_JOB)
        self._timer.stop()
        if self._painting:
            self._painting.close()
        self._painting = None
        if not self._is_entering:
            self._show(None)

    def _show(self, status: Status | None) -> None:
        self.status = status
        self.progressed.emit()

    def _decided(self, to: _Destination, batch: Batch) -> None:
        text = tr(
            "Deciding on every application: {done:,} of {total:,}",
            done=batch.done,
            total=batch.count,
        )
        self._show(Status(text, True, batch.done / batch.count))
        if batch.done == batch.count:
            self._jobs.cancel(_JOB)
            self._begin_painting(to, batch)

    def _begin_painting(self, to: _Destination, batch: Batch) -> None:
        self._painting = self._paint(to, batch)
        self._timer.start()

    def _paint(self, to: _Destination, batch: Batch) -> Generator[None, None, None]:
        unprintable: list[str] = []
        pdf, letters = bytearray(), batch.letters
        for done, lacking in enumerate(letter_steps(letters, pdf.extend) if letters else (), 1):
            unprintable += lacking
            text = tr("Writing the letters: {done:,} of {total:,}", done=done, total=len(letters))
            self._show(Status(text, True, min(done / len(letters), 1.0)))
            yield
        self._is_entering = True
        self._show(Status(tr("Entering them in the register"), True))
        issue = partial(_issue, to, batch, bytes(pdf))
        end = partial(self._end, to, batch, unprintable)
        self._disk.jobs.call(_JOB, issue, end, self._not_issued, lane=DISK)

    def _end(self, to: _Destination, batch: Batch, unprintable: list[str], issued: bool) -> None:
        self._is_entering = False
        if not issued:
            self._begin_painting(to, batch)
            return
        self._show(None)
        saved = tr("Saved as “{name}”.", name=to.path.name) if batch.letters else ""
        notes = [*dict.fromkeys(str(note) for letter in batch.letters for note in letter.remarks)]
        said = [[saved, batch.summary()], [font_warning(unprintable), *notes[:_MOST_NOTES]]]
        text = "\n".join(joined(*line).text for line in said).strip()
        self.ended.emit(text, "warning" if any(batch.listed.values()) or unprintable else "info")

    def _paint_one(self) -> None:
        assert self._painting is not None
        try:
            next(self._painting)
        except StopIteration:
            self.stop()
        except Exception as error:
            self._fail(error)

    def _not_issued(self, error: BaseException) -> None:
        self._is_entering = False
        self._fail(error)

    def _fail(self, error: BaseException) -> None:
        self.stop()
        self.ended.emit(problem(error), "error")


def _issue(to: _Destination, batch: Batch, pdf: bytes) -> bool:
    """False if the PDF has a letter that must not go out now, and is to be painted again."""
    register = to.register()
    if leave_out_moved(batch, register):
        return False
    issue_batch(batch, register, to.officer, to.package, to.path, pdf)
    return True
