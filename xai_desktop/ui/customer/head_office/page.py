"""Head office's page: the check as it grows, beside the steps to a signed package."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from xai_desktop.faults import problem
from xai_desktop.lending.applicants import Applicants
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.proofing import PolicyProof, proof_steps
from xai_desktop.lending.proofing.workbook import proof_workbook
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.head_office.findings import ProofTabs
from xai_desktop.ui.customer.head_office.signing_card import SigningCard
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.customer.policy_page import PolicyPage
from xai_desktop.ui.documents.letter import font_warning, letter_steps
from xai_desktop.ui.jobs import jobs_of, listen
from xai_desktop.ui.widgets import InlineMessage, Label, button, isolate, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.ui.widgets.save_dialog import ask_where, write_for
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.status import BACKGROUND
from xai_desktop.workspace.workspace import Workspace

_REDRAW_MS = 400


class PackagePage(QWidget):
    finished = Signal()

    def __init__(self, lending: LendingSession, workspace: Workspace) -> None:
        super().__init__()
        assert lending.pairing is not None
        self._lending, self._pairing, self.workspace = lending, lending.pairing, workspace
        self.jobs = jobs_of(self)
        self.proof: PolicyProof | None = None
        self.editor: PolicyPage | None = None
        self._checked: Decider | None = None
        self.findings = ProofTabs([str(key) for key in self._pairing.table.columns])
        self.signing = SigningCard(lending, workspace)
        self.extent = Label("", tone="muted", elide=True)
        self.message = InlineMessage(closable=True)
        self.stop = button(tr("Stop"), self._stop, kind="quiet")
        self.again = button(tr("Check again"), self._check, kind="quiet")
        self.edit = button(tr("Policy"), partial(self._mend, "cutoff"), icon_name="scales")
        self.export = button(tr("Save the findings…"), self._export)
        self.cancel = button(tr("Close"), self.finished.emit)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._painter = QTimer(self, interval=0)
        self._painting: Iterator[None] = iter(())
        self._lay_out()
        self._redraw.timeout.connect(self._show)
        self._painter.timeout.connect(self._paint_one)
        self.findings.key_wanted.connect(self._mend)
        self.findings.save_letters.clicked.connect(self._save_letters)
        self.signing.previous.changed.connect(self._check)
        signing = self.signing.jobs  # which would end with the page
        signing.busy_changed.connect(lambda: self.cancel.setEnabled(not signing.busy))
        listen(self, lending.changed, self._follow_lending)
        self._follow_lending()

    def _lay_out(self) -> None:
        heading = words(tr("Package for the branches"), 1, "title")
        heading.setWordWrap(False)
        check = panel(
            row(heading, self.findings.tabs, None, spacing=24),
            (self.findings, 1),
            self.message,
            row(self.extent, self.stop, self.again, None, self.edit, self.export, self.cancel),
        )
        self.signing.setFixedWidth(max(396, self.signing.minimumSizeHint().width()))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holder(row((check, 1), self.signing)))
        self.setFocusProxy(self.signing)

    def _follow_lending(self) -> None:
        """A new name or version alone changes no finding."""
        lending, old = self._lending, self._checked
        if (policy := lending.policy) is None:
            return
        self.signing.follow_policy(policy)
        if old and replace(old.policy, name=policy.name, version=policy.version) == policy:
            return
        self._checked = lending.decider
        self._check()

    def _check(self) -> None:
        decider, pairing, previous = self._checked, self._pairing, self.signing.previous.package

        def steps() -> Iterator[PolicyProof]:
            assert decider is not None
            applicants = Applicants(pairing.table, pairing.domain, decider.policy)
            earlier = previous.decider if previous else None
            yield from proof_steps(decider, applicants, TemplateShelf(), pairing.table, earlier)

        self.proof = None
        self.message.show_message("" if decider else self._lending.problem, "error")
        self.jobs.cancel("check")
        if decider:
            self.jobs.stream(
                "check", steps, self._arrive, self._broke, BACKGROUND, lane=self._lending.lane
            )
        self.signing.show_check(None)
        self._show()

    def _arrive(self, proof: PolicyProof) -> None:
        self.proof = proof
        if not proof.is_partial:
            self._stop()
        elif not self._redraw.isActive():
            self._redraw.start()

    def _stop(self) -> None:
        self.jobs.cancel("check")
        self.signing.show_check(self.proof if self.proof and self.proof.done else None)
        self._show()

    def _broke(self, error: BaseException) -> None:
        self.jobs.cancel("check")
        self._show()
        self._fail(problem(error))

    def _show(self) -> None:
        proof, is_running = self.proof, self.jobs.running("check")
        self._redraw.stop()
        self.findings.show_proof(proof)
        self.stop.setVisible(is_running)
        self.again.setVisible(
            bool(self._checked) and not is_running and not (proof and not proof.is_partial)
        )
        self.export.setEnabled(bool(proof and proof.done))
        self.extent.set_tone("warn" if proof and proof.is_partial and not is_running else "muted")
        if is_running and proof and proof.done:
            self.extent.setText(
                tr(
                    "Checking: {done:,} of {total:,} applications so far",
                    done=proof.done,
                    total=proof.total,
                )
            )
        elif is_running or (self._lending.busy and not proof):
            self.extent.setText(tr("Getting ready…"))
        else:
            self.extent.setText(proof.extent.text if proof else tr("Not checked"))

    def _mend(self, key: str) -> None:
        self.editor = editor = PolicyPage(
            self._lending, self._pairing, self.workspace.scoring, "Decision"
        )
        editor.finished.connect(self._leave_editor)
        self._pages.setCurrentIndex(self._pages.addWidget(editor))
        editor.setFocus()
        editor.go_to(key, [each for each, _ in self.proof.fallbacks] if self.proof else ())

    def _leave_editor(self) -> None:
        self._pages.setCurrentIndex(0)
        discard(self.editor)
        self.editor = None
        self.findings.tabs.setFocus()

    def _export(self) -> None:
        proof = self.proof  # a new check may begin while the dialog is open
        assert proof is not None
        name = tr("check", context="a file's name") + ".xlsx"
        if path := ask_where(self, tr("Save the findings"), name, tr("Excel workbook")):
            make = partial(proof_workbook, proof, self.findings.grouped_by)
            write = partial(self._write, path, "")
            self.jobs.call("export", make, write, lambda error: self._fail(problem(error)))

    def _save_letters(self) -> None:
        def paint(proof: PolicyProof, path: Path) -> Iterator[None]:
            pdf, unprintable = bytearray(), []
            for found in letter_steps(proof.letters, pdf.extend):
                unprintable += found
                yield None
            self._write(path, font_warning(unprintable), bytes(pdf))

        proof = self.proof
        assert proof is not None
        name = tr("proofs", context="a file's name") + ".pdf"
        if path := ask_where(self, tr("Save the proofs"), name, "PDF"):
            self._painting = paint(proof, path)
            self.message.show_message(tr("Writing the proofs…"))
            self._painter.start()

    def _paint_one(self) -> None:
        """Qt draws text only on this thread, so it is done a letter at a time."""
        if next(self._painting, self) is self:
            self._painter.stop()

    def _write(self, path: Path, warning: str, content: bytes) -> None:
        text = joined(tr("Saved as “{name}”.", name=isolate(path.name)), warning).text
        tell = partial(self.message.show_message, text, "warning" if warning else "info")
        write_for(self, path, content, tell, self._fail)

    def _fail(self, text: str) -> None:
        self.message.show_message(text, "error")
