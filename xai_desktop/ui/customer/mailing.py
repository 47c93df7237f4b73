"""Letters for the whole file: decided on the worker, then painted between turns of the window."""

from collections.abc import Generator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lending.batch import Batch, batch_steps
from xai_desktop.lending.decision import Review, timestamp
from xai_desktop.lending.letter import CANNOT_SIGN
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.parts import words
from xai_desktop.ui.documents.letter import font_warning, letter_steps
from xai_desktop.ui.widgets import button, column, row
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.status import BACKGROUND, Status

_JOB = "customer.letters"


class MailingDialog(QDialog):
    def __init__(self, reviewer: str, parent: QWidget, in_doubt: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle("Letters for the whole file")
        self.reviewer, self.signs = QLineEdit(reviewer), QCheckBox("I sign off all these letters")
        text = (
            "One PDF, with a letter for each declined application in the file, as you have "
            "corrected it. Letters that you have reviewed one by one keep that review. The others "
            "are drafts unless you sign off."
        )
        go = button("Write the letters…", self.accept, kind="primary")
        go.setDefault(True)
        lines = [words(text, 1), titled("Your name", self.reviewer), self.signs]
        if in_doubt:
            lines.append(words(f"{CANNOT_SIGN} These will all be drafts.", 1, tone="warn"))
        foot = row(None, button("Cancel", self.reject), go)
        self.setLayout(column(*lines, foot, spacing=12, margins=20))
        self.setFixedSize(440, self.heightForWidth(440))
        self.signs.setEnabled(bool(reviewer.strip()) and not in_doubt)
        if not in_doubt:
            self.reviewer.textChanged.connect(lambda n: self.signs.setEnabled(bool(n.strip())))

    def review(self) -> Review:
        signed = timestamp() if self.signs.isEnabled() and self.signs.isChecked() else ""
        return Review(reviewer=self.reviewer.text(), signed=signed)


class Mailing(QObject):
    progressed = Signal()
    ended = Signal(str, str)  # what to say, and its level

    def __init__(self, workspace: BaseWorkspace, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._disk = workspace.jobs(), workspace.disk
        self.status: Status | None = None
        self._path = Path()
        self._painting: Generator[None, None, None] | None = None
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._paint_one)

    def start(self, lending: LendingSession, review: Review, path: Path) -> None:
        assert lending.decider is not None
        assert lending.applicants is not None
        self._path = path
        try:
            template = lending.template()
        except XaiError as error:
            self._fail(error)
            return
        lane = lending.pairing and lane_of(lending.pairing)
        reviewed = lending.caseload.for_mailing(lending.applicants, lending.decider.policy, review)
        signed_off = lending.caseload.signed_off()
        steps = batch_steps(
            lending.decider,
            lending.applicants,
            template,
            review,
            lending.paper,
            reviewed,
            signed_off,
        )
        self._jobs.stream(_JOB, lambda: steps, self._decided, self._fail, BACKGROUND, lane=lane)
        self._show(Status("Deciding on every application", True, 0.0))

    def stop(self) -> None:
        """No file is written."""
        self._jobs.cancel(_JOB)
        self._timer.stop()
        if self._painting:
            self._painting.close()
        self._painting = None
        self._show(None)

    def _show(self, status: Status | None) -> None:
        self.status = status
        self.progressed.emit()

    def _decided(self, batch: Batch) -> None:
        text = f"Deciding on every application: {batch.done:,} of {batch.count:,}"
        self._show(Status(text, True, batch.done / batch.count))
        if batch.done == batch.count:
            self._jobs.cancel(_JOB)
            self._painting = self._paint(batch)
            self._timer.start()

    def _paint(self, batch: Batch) -> Generator[None, None, None]:
        unprintable: list[str] = []
        pdf = bytearray()
        steps = letter_steps(batch.letters, pdf.extend) if batch.letters else ()
        for done, letters in enumerate(steps, 1):
            unprintable += letters
            count = len(batch.letters)
            self._show(Status(f"Writing the letters: {done:,} of {count:,}", True, done / count))
            yield
        saved = f"Saved as “{self._path.name}”." if batch.letters else ""
        text = " ".join(filter(None, [saved, batch.summary(), font_warning(unprintable)]))
        needs_care = batch.stopped or batch.doubtful or batch.undecided or unprintable
        end = partial(self.ended.emit, text, "warning" if needs_care else "info")
        if pdf:
            self._disk.write(self._path, bytes(pdf), end, self._tell_fault)
        else:
            end()

    def _paint_one(self) -> None:
        assert self._painting is not None
        try:
            next(self._painting)
        except StopIteration:
            self.stop()
        except Exception as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        self.stop()
        self._tell_fault(error)

    def _tell_fault(self, error: BaseException) -> None:
        self.ended.emit(problem(error), "error")
