"""How an application comes into the officer's hands: recalled from the register, and decided."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decider import Application, Trial
from xai_desktop.lending.decision import Decision, Review
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.recall import Recalled
from xai_desktop.lending.record import read_record
from xai_desktop.lending.register.entry import Entry, stated
from xai_desktop.messages import Message, tr
from xai_desktop.tasks import Analysis, Signal
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.branch import Branch
from xai_desktop.workspace.decisions import deciding
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.document import data_set_of
from xai_desktop.workspace.registrar import as_decided, as_reviewed
from xai_desktop.workspace.reviewing import Record, Reviewing, Wanted


class LendingSession(Reviewing):
    """Under a package, every decision is entered in the register. Without one, a row that is only
    looked at is not, since a policy is then being tried out.
    """

    def __init__(self, workspace: BaseWorkspace, branch: Branch) -> None:
        super().__init__(workspace, branch)
        self.tried: Signal[[Trial]] = Signal()
        self.application: Application | None = None
        self.recalled: Recalled | None = None  # what the register had of it when it was opened
        self.faults: Mapping[str, Message] = {}  # of the wanted row, which is then not decided
        self._follow_model()
        branch.leaving.connect(self.keep)
        workspace.replacing.connect(self.keep)
        workspace.replaced.connect(self._forget_document)
        workspace.pairing_changed.connect(self._follow_model)
        branch.changed.connect(self._follow_package)

    @property
    def can_undo(self) -> bool:
        return self._docket.history.can_undo

    @property
    def can_redo(self) -> bool:
        return self._docket.history.can_redo

    def undo(self) -> None:
        self._go_back(self._docket.undo())

    def redo(self) -> None:
        self._go_back(self._docket.redo())

    def decide(self, who: Wanted) -> None:
        work = None if self.is_record else self.work
        if not (work and isinstance(who, Applicant) and who.key == work.applicant.key):
            self.keep()
            self.recalled = None
        elif not self.entry and self._corrects(who):
            self.dockets.enter(work)  # so that the original stands beside its correction
        self._put_away()
        self.wanted = who
        self._when_ready(self._begin)
        self.changed.emit()

    def show_entry(self, entry: Entry) -> None:
        """An application's latest entry is taken in hand. Any other is shown as it was."""

        def show(found: tuple[Recalled, Casework]) -> None:
            self.recalled, work = found
            if self.can_decide and self.recalled.entry == entry:
                self.decide(entry)
            else:
                self._show_as_it_was(work, entry)

        self.keep()
        self._put_away()
        self.wanted, read = None, partial(self.registrar.reopen, entry)
        self._watch(show, Analysis.of(None, read, DISK))
        self.changed.emit()

    def catch_up(self, applicant: Applicant) -> None:
        """Opens it as another window has left it. If that has erased it, it is forgotten."""

        def show(entry: Entry | None) -> None:
            if not entry:
                self._learn(Recalled(applicant))
            self.decide(entry)

        latest = partial(self.registrar.read, lambda its: its.latest(applicant.key), None)
        self._watch(show, Analysis.of(None, latest, DISK))

    def show_record(self, record: Record) -> None:
        """Needs no model. It stays until another application is chosen."""
        work = read_record(record)
        self.keep()
        self.recalled = None
        self._show_as_it_was(work, None, record)

    def fits(self, applicant: Applicant) -> bool:
        """Whether it has the values that the model takes."""
        return bool(self.decider and {*applicant.inputs} == {*self.decider.comparison.schema.names})

    def is_in_file(self, reference: str) -> bool:
        return bool(self.applicants and self.applicants.has(reference))

    def original(self, applicant: Applicant) -> Applicant | None:
        """As it first came in, if it has been corrected since."""
        first = (self.recalled and self.recalled.original) or self._caseload.first(applicant.key)
        return first if first and first.inputs != applicant.inputs and self.fits(first) else None

    def use_policy(self, policy: Policy, text: str, path: Path | None, file_text: str = "") -> None:
        super().use_policy(policy, text, path, file_text)
        self.decide(self.wanted)

    def try_out(self, chosen: Mapping[str, Any]) -> None:
        if self.application:
            trial = partial(self.application.try_out, chosen)
            self._watch(self.tried.emit, Analysis.of(None, trial, self.lane), "trial")

    def forget_customers(self) -> None:
        """After an erasure: nothing of theirs may be entered again from memory."""
        self.keep()  # another customer may be in hand by now; the register refuses an erased one
        self._put_away()
        if self.package:  # the day's file may hold them
            self.applicants = None
        self.dockets.begin_anew()
        self.decide(None)

    def _corrects(self, applicant: Applicant) -> bool:
        before = self._caseload.latest(applicant.key)
        return bool(before and stated(before.applicant) != stated(applicant))

    def _go_back(self, key: str | None) -> None:
        if key is not None:
            latest = self._caseload.latest
            work = latest(key) or latest(self._docket.history.state.key)
            self.decide(work.applicant if work else None)
            self._docket.owed.add(key)

    def _forget_document(self) -> None:
        self.dockets.drop()
        self._subject = ""

    def _follow_package(self) -> None:
        self._put_away()
        self._follow_model()
        self.wanted = None  # a row was that of a file which has gone
        self.changed.emit()

    def _follow_model(self) -> None:
        """What was done with the same applicants is kept."""
        self.keep()
        super()._follow_model()
        pairing, old = self.pairing, self._docket
        stamp = self.package.stamp if self.package else None
        applicants = (data_set_of(pairing), *pairing.domain.schema.names) if pairing else stamp
        self.dockets.turn_to(applicants)
        self.has_same_applicants = self._docket is old
        if not self.has_same_applicants:
            self.wanted = None
        self.application = None
        if not self.is_record:
            self._hold(None)

    def _put_away(self) -> None:
        self._cancel()
        self._hold(None)
        self.application = self._shown_entry = None
        self.is_record, self.problem, self.faults = False, "", {}

    def _show_as_it_was(
        self, work: Casework, entry: Entry | None, record: Record | None = None
    ) -> None:
        self._put_away()
        self._hold(work)
        self.is_record, self._shown_entry = True, entry
        self._record = (lambda: record) if record else self._record
        self.letter_problem = work.decision.stop.text if work.decision.stop else ""
        self.changed.emit()

    def _begin(self) -> None:
        if isinstance(self.wanted, Applicant):
            self._assess(self.wanted)
        elif isinstance(self.wanted, Entry):
            self._recall(self.wanted)
        elif self.wanted is not None and self.applicants:
            self._recall(self.applicants.at(self.wanted))

    def _recall(self, who: Applicant | Entry) -> None:
        recall = Analysis.of(None, partial(self.registrar.recall, who, self._faults_of(who)), DISK)
        self._watch(partial(self._recalled, who), recall)

    def _learn(self, found: Recalled) -> None:
        work = found.work
        key = (work or found).applicant.key
        if self.registrar.learn(key, found):
            if work and not work.review.signed:
                work = replace(work, review=replace(work.review, reviewer=self._reviewer()))
            self._docket.start_again(key, work if work and self.fits(work.applicant) else None)

    def _recalled(self, who: Applicant | Entry, found: Recalled) -> None:
        assert self.policy is not None
        self.recalled, key = found, found.applicant.key
        self._learn(found)
        if found.clash:
            self.changed.emit()
            return
        is_bound = isinstance(who, Entry) or self.package  # by the register, whatever its inputs
        known = self._caseload.latest(key) or (found.work if is_bound else None)
        stamp = self.package and self.package.stamp
        if known and found.work and (known.package != stamp or not self.fits(known.applicant)):
            self._show_as_it_was(found.work, found.entry)  # it is not decided again unasked
        elif isinstance(who, Entry):
            self._assess(known.applicant if known else found.applicant)
        else:
            in_file = replace(who, origin=found.applicant.origin)
            self._assess(self._caseload.version(in_file, self.policy))

    def _faults_of(self, who: Applicant | Entry) -> Mapping[str, Message]:
        """One from the register may have had that row in another day's file."""
        file, row = self.applicants, who.row if isinstance(who, Applicant) else None
        if not file or row is None or row >= len(file) or file.references[row] != who.reference:
            return {}
        return file.faults(row)

    def _assess(self, applicant: Applicant) -> None:
        assert self.decider is not None
        if faults := self._faults_of(applicant):
            self.wanted, self.faults = applicant, faults
            self.problem = tr("Some of this application's values must be put right first.")
            self.changed.emit()
            return
        self._watch(partial(self._decided, applicant), deciding(self.decider, applicant, self.lane))

    def _decided(self, applicant: Applicant, found: tuple[Application | None, Decision]) -> None:
        assert self.decider is not None
        self.application, decision = found
        before = self._caseload.latest(key := applicant.key)
        is_signed = before and before.review.signed and not self._corrects(applicant)
        if before and is_signed and self.package and before.package == self.package.stamp:
            decision = before.decision  # a later release may word or round it otherwise
        fresh = Casework(
            policy=self.decider.policy,
            comparison=self.decider.comparison,
            applicant=applicant,
            decision=decision,
            review=Review(reviewer=self._reviewer()),
            package=self.package.stamp if self.package else None,
        )
        work = self._caseload.resumed(fresh)
        self.letter_problem, is_given = "", isinstance(self.wanted, Applicant)
        if not (is_given or work.review.signed) and fresh.review.reviewer:  # who has it now
            work = replace(work, review=replace(work.review, reviewer=fresh.review.reviewer))
        self._hold(
            work := work if work.letter else self._with_letter(work, self._caseload.sheet(key))
        )
        is_typed, docket = applicant.row is None, self._docket
        is_corrected = is_given and self._corrects(applicant)  # a new policy may read other details
        if is_corrected or (before.applicant.inputs != applicant.inputs if before else is_typed):
            docket.step(self._caseload.keeping(work), key)
        else:
            docket.note(work)
        if work.review.signed and key in docket.owed:  # by Undo or Redo
            self._enter_signed(work)
        elif is_corrected or self.package or is_typed or self.registrar.differs(applicant):
            self.dockets.enter(work, as_reviewed if is_corrected else as_decided)
        self.changed.emit()
