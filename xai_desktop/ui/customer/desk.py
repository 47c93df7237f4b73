"""The officer's work in hand: policy, application, decision, review and letter."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from xai_desktop.engine.compiled import kernels_ready
from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.atomic import replacing
from xai_desktop.lending.applicants import Applicant, Applicants
from xai_desktop.lending.caseload import Caseload
from xai_desktop.lending.decider import Application, Decider, UndecidableError, prepare
from xai_desktop.lending.decision import Review, timestamp
from xai_desktop.lending.letter import write_letter
from xai_desktop.lending.policy import Policy, example_policy, read_policy
from xai_desktop.lending.record import Casework, decision_record, read_record
from xai_desktop.lending.templates import Template, read_template
from xai_desktop.lending.terms import require_classifier
from xai_desktop.paths import user_folder
from xai_desktop.ui.runner import Runner
from xai_desktop.ui.session import PREDICTION, Session
from xai_desktop.workspace.pairing import TablePairing
from xai_desktop.workspace.preferences import Preferences

_JOB, _TRIAL = "customer", "customer.trial"


class LendingSession(QObject):
    changed = Signal()  # anything but the review
    reviewed = Signal()  # the review, and with it the letter
    tried = Signal(object)  # a Trial

    def __init__(
        self, session: Session, preferences: Preferences, compiler: Runner, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._session, self._preferences, self._compiler = session, preferences, compiler
        self.work: Casework | None = None
        self._stored: Mapping[str, Any] | None = None  # `work` as a record, until it changes
        self.is_record = False
        self.paper = ""
        self.letter_problem = ""
        self.forget()
        compiler.busy_changed.connect(self._resume)

    @property
    def pairing(self) -> TablePairing | None:
        pairing = self._session.pairing
        return pairing if isinstance(pairing, TablePairing) and not self.unfit else None

    @property
    def unfit(self) -> str:
        """Why what is open cannot decide on credit, if so."""
        if not (pairing := self._session.pairing):
            return "Open a model and a table of applicants."
        try:
            require_classifier(pairing.model, pairing.kind)
        except XaiError as error:
            return str(error)
        return ""

    @property
    def busy(self) -> bool:
        return self._waiting or self._session.runner.running(_JOB)

    @property
    def activity(self) -> str:
        """What a busy desk is waiting for."""
        if self._waiting:
            return "Setting the app up for this computer. This happens once, after it is installed"
        return "Working out the decision" if self.decider else "Preparing the model for this policy"

    def forget(self) -> None:
        """Something else was opened. A saved record stays, since it needs no model."""
        self.policy: Policy | None = None
        self.decider: Decider | None = None
        self.applicants: Applicants | None = None
        self.application: Application | None = None
        self.wanted: Applicant | int = 0
        self.template_name = self.problem = ""
        self.caseload = Caseload()
        self._waiting = False
        if not self.is_record:
            self.work = self._stored = None

    def policy_file(self) -> Path | None:
        assert self.pairing is not None
        remembered = self._preferences.text(self._policy_key())
        return Path(remembered) if remembered else example_policy(self.pairing.source.example)

    def load_policy(self) -> None:
        try:
            self.policy = read_policy(path) if (path := self.policy_file()) else None
        except XaiError as error:
            self.problem = str(error)

    def use_policy(self, policy: Policy, text: str, path: Path | None) -> None:
        """Without a `path` of its own, it is kept in the user's folder for the next start."""
        if path is None:
            path = user_folder() / f"{self._policy_key()}.toml"
            with replacing(path) as draft:
                draft.write_text(text, encoding="utf-8")
        self._preferences.update(**{self._policy_key(): str(path)})
        if self.policy and self.policy.letter.template != policy.letter.template:
            self.template_name = ""
        self.policy, self.decider, self.applicants = policy, None, None
        self.decide(self.wanted)

    def decide(self, who: Applicant | int) -> None:
        """For an application that was typed in or found, or for a row of the data."""
        self._put_away()
        if isinstance(who, int):
            who = self.caseload.correction(who) or who
        self.wanted, self.problem = who, ""
        pairing, policy = self.pairing, self.policy
        if pairing and policy:
            # Compiling on the worker would freeze the window; a child process is already at it.
            self._waiting = self._compiler.busy and not kernels_ready()
            if not self._waiting:
                self._run(_steps(pairing, policy, self.decider, self.applicants, who))
        self.changed.emit()

    def find(self, reference: str) -> Applicant | int:
        """A row of the file or, failing that, an application that was typed in."""
        assert self.pairing is not None
        assert self.policy is not None
        if self.applicants is None:
            self.applicants = Applicants(self.pairing.table, self.pairing.domain, self.policy)
        try:
            row = self.applicants.find(reference).row
        except XaiError:
            if typed := self.caseload.typed_in(reference):
                return typed
            raise
        assert row is not None
        return row

    def drop_correction(self, row: int) -> None:
        self.caseload.forget(row)
        self.decide(row)

    def stop(self) -> None:
        self._waiting = False
        self._session.runner.cancel(_JOB, _TRIAL)
        self.changed.emit()

    def try_out(self, chosen: Mapping[str, Any]) -> None:
        if application := self.application:
            runner = self._session.runner
            runner.call(_TRIAL, lambda: application.try_out(chosen), self.tried.emit, self._fail)

    def template(self) -> Template:
        policy = self.work.policy if self.work else self.policy
        assert policy is not None
        return read_template(self.template_name or policy.letter.template)

    def revise(self, applicant: Mapping[str, str] | None = None, **review: Any) -> None:
        """Writes the letter again. Any change withdraws the sign-off."""
        assert self.work is not None
        work = replace(
            self.work,
            applicant=replace(self.work.applicant, **(applicant or {})),  # type: ignore[arg-type]
            review=replace(self.work.review, **{"signed": "", **review}),
        )
        self.work, self._stored = self._with_letter(work), None
        if not self.is_record:
            self.caseload.keep(self.work, applicant)
            if work.applicant.row is None:
                self.wanted = work.applicant
        self.reviewed.emit()

    def sign(self) -> None:
        assert self.work is not None
        if self.work.letter and not self.work.letter.lacking:
            self._preferences.update(reviewer=self.work.review.reviewer)
            self.revise(signed=timestamp())

    def record(self) -> dict[str, Any] | None:
        if self._stored is None and self.work:
            self._stored = decision_record(self.work)
        return None if self._stored is None else dict(self._stored)

    def show_record(self, record: Mapping[str, Any]) -> None:
        work = read_record(record)
        self._put_away()
        self.work, self._stored, self.is_record = work, record, True
        self.problem = ""
        self.letter_problem = work.decision.stop.text if work.decision.stop else ""
        self.changed.emit()

    def _policy_key(self) -> str:
        assert self.pairing is not None
        source = self.pairing.source
        subject = source.example or source.model or f"{source.data} {source.outcome}"
        return f"policy-{hashlib.sha256(ascii(subject).encode()).hexdigest()[:16]}"

    def _put_away(self) -> None:
        self._session.runner.cancel(_JOB, _TRIAL)
        self.work = self.application = self._stored = None
        self.is_record = self._waiting = False

    def _resume(self, busy: bool) -> None:
        if self._waiting and not busy:
            self.decide(self.wanted)

    def _run(self, steps: Callable[[], Iterator[Any]]) -> None:
        self._session.runner.stream(_JOB, steps, self._arrive, self._fail, PREDICTION)

    def _arrive(self, found: Any) -> None:
        if not isinstance(found, tuple):
            return
        self._session.runner.cancel(_JOB)
        self.decider, self.applicants, self.application, work = found
        if isinstance(work, UndecidableError):  # the rest of the file can still be worked on
            self._fail(work)
            return
        review = Review(reviewer=self._preferences.text("reviewer"))
        work, self.letter_problem = self.caseload.resumed(replace(work, review=review)), ""
        self.work = work if work.letter else self._with_letter(work)
        self.caseload.keep(self.work)
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self.problem = problem(error)
        self.changed.emit()

    def _with_letter(self, work: Casework) -> Casework:
        self.work, self.letter_problem = work, ""
        try:
            letter = write_letter(
                self.template(), work.policy, work.applicant, work.decision, work.review, self.paper
            )
        except XaiError as error:
            letter, self.letter_problem = None, str(error)
        return replace(work, letter=letter)


def _steps(
    pairing: TablePairing,
    policy: Policy,
    decider: Decider | None,
    applicants: Applicants | None,
    who: Applicant | int,
) -> Callable[[], Iterator[Any]]:
    def steps() -> Iterator[Any]:
        if decider and applicants:
            judge, people = decider, applicants
        else:
            judge, people = yield from prepare(pairing.domain, pairing.table, policy)
        applicant = people.at(who) if isinstance(who, int) else who
        try:
            application = judge.application(applicant.inputs)
        except UndecidableError as error:
            yield judge, people, None, error
            return
        decision = yield from application.decide()
        work = Casework(
            policy=policy, comparison=judge.comparison, applicant=applicant, decision=decision
        )
        yield judge, people, application, work

    return steps
