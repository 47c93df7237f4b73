"""What decisions are made under: a package, or the open model with a policy."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xai_desktop.engine.compiled import kernels_ready
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lending.applicants import Applicants
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.policy import Policy
from xai_desktop.lending.templates import TemplateShelf, user_templates
from xai_desktop.lending.terms import adverse_index, require_classifier
from xai_desktop.messages import tr
from xai_desktop.tasks import Analysis, Signal, Task
from xai_desktop.tasks.jobs import OnError
from xai_desktop.wording import cell_key
from xai_desktop.workspace import analyses
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.branch import Branch
from xai_desktop.workspace.decisions import preparing
from xai_desktop.workspace.disk import DISK, write_file
from xai_desktop.workspace.document import lane_of, policy_subject
from xai_desktop.workspace.policy_file import PolicyFile, freezing
from xai_desktop.workspace.status import PREDICTION
from xai_desktop.workspace.tables.pairing import TablePairing

if TYPE_CHECKING:
    from xai_desktop.lending.package import Package


class LendingBasis:
    def __init__(self, workspace: BaseWorkspace, branch: Branch) -> None:
        self.changed: Signal[[]] = Signal()  # anything but the review
        self.policy: Policy | None = None
        self.decider: Decider | None = None
        self.applicants: Applicants | None = None  # those of the open data, or of the day's file
        self.templates = TemplateShelf()  # read anew for each decision, unless it is a package's
        self.problem = self._subject = ""
        self._workspace, self._branch, self._jobs = workspace, branch, workspace.jobs()
        self.policy_file: PolicyFile | None = None
        self._after_kernels: Callable[[], object] | None = None
        workspace.kernels.changed.connect(self._resume)

    @property
    def package(self) -> "Package | None":
        return self._branch.package

    @property
    def package_path(self) -> Path | None:
        return self._branch.path

    @property
    def pairing(self) -> TablePairing | None:
        """A policy has its own cutoff, so the workspace's decision settings are left out."""
        pairing = self._workspace.pairing and self._workspace.pairing.base
        is_set_aside = self.package or self.unfit
        return pairing if isinstance(pairing, TablePairing) and not is_set_aside else None

    @property
    def can_decide(self) -> bool:
        return bool(self.policy and (self.package or self.pairing))

    @property
    def lane(self) -> Hashable:
        """The model's."""
        return lane_of(self.pairing) if self.pairing else self.decider

    @property
    def unfit(self) -> str:
        """Why what is open cannot decide on credit, if so."""
        if self.package:
            return ""
        if not (pairing := self._workspace.pairing):
            return tr("Open a package, or a model and a table of applicants.")
        try:
            require_classifier(pairing.model, pairing.kind)
        except XaiError as error:
            return str(error)
        return ""

    @property
    def busy(self) -> bool:
        return bool(self._after_kernels) or self._jobs.running("decision")

    @property
    def activity(self) -> str:
        """What it is waiting for, while it is busy."""
        if self._after_kernels:
            return tr(
                "Setting the app up for this computer. This happens once, after it is installed"
            )
        return tr(
            "Working out the decision" if self.decider else "Preparing the model for this policy"
        )

    def load_policy(self, then: Callable[[], object] = lambda: None) -> None:
        """Reads the templates and, if no policy is in use, the one last used with this model."""
        assert self.policy_file is not None
        in_use, chosen, file = self.policy, self._template_names(), self.policy_file

        def read() -> tuple[Policy | XaiError | None, TemplateShelf]:
            try:
                policy = None if in_use else file.load()
            except XaiError as error:
                return error, TemplateShelf.stocked(*chosen)
            file.look()
            return policy, TemplateShelf.stocked(*chosen, policy=policy or in_use)

        def arrive(found: tuple[Policy | XaiError | None, TemplateShelf]) -> None:
            policy, self.templates = found
            if self.policy is None:
                self._adopt(policy)
            then()
            self.changed.emit()

        self._watch(arrive, Analysis.of(None, read, DISK))

    def use_policy(self, policy: Policy, text: str, path: Path | None, file_text: str = "") -> None:
        """Remembers it for this model. `text` began as `file_text`, which was read from `path`."""
        assert self.policy_file is not None
        self.set_policy(policy)
        self.policy_file.keep(text, path, file_text)

    def set_policy(self, policy: Policy) -> None:
        """Its adverse class and its cutoff then hold for this model in every tab."""
        assert self.pairing is not None
        model = self.pairing.model
        event = cell_key((model.classes or ())[adverse_index(policy, model)])
        self.policy, self.decider, self.applicants = policy, None, None
        self._workspace.follow_policy(DecisionSettings(event=event, cutoff=policy.cutoff))

    def take_in(self, applicants: Applicants) -> None:
        """The day's file, in place of the last."""
        self.applicants = applicants
        self.changed.emit()

    def save_template(
        self, name: str, text: str, then: Callable[[], object], fail: OnError
    ) -> None:
        """Among the lender's own templates."""
        assert not self.package
        chosen, policy = self._template_names(), self.policy

        def save() -> TemplateShelf:
            user_templates().mkdir(exist_ok=True)
            write_file(user_templates() / f"{name}.toml", text.encode())
            return TemplateShelf.stocked(*chosen, policy=policy)

        def saved(templates: TemplateShelf) -> None:
            self.templates = templates
            then()

        self._workspace.disk.jobs.call(f"template {name}", save, saved, fail, lane=DISK)

    def stop(self) -> None:
        self._cancel()
        self.changed.emit()

    def _when_ready(self, then: Callable[[], object]) -> None:
        """Once there is a decider. Without a policy, that is never."""
        if self.package:
            self._when_compiled(then)
        elif self.pairing:
            self.load_policy(partial(self._when_compiled, partial(self._prepare, then)))

    def _when_compiled(self, then: Callable[[], object]) -> None:
        """Compiling on the worker would freeze the window; a child process is already at it."""
        if self._workspace.kernels.compiling and not kernels_ready():
            self._after_kernels = then
        else:
            then()

    def _resume(self) -> None:
        if (then := self._after_kernels) and not self._workspace.kernels.compiling:
            self._after_kernels = None
            then()
            self.changed.emit()

    def _prepare(self, then: Callable[[], object]) -> None:
        def prepared(found: tuple[Decider, Applicants]) -> None:
            self.decider, self.applicants = found
            then()
            self.changed.emit()

        def frozen(group: Path) -> None:
            assert self.policy_file is not None
            assert self.policy is not None
            self.policy = self.policy_file.note_group(self.policy, group)
            self._prepare(then)

        if (pairing := self.pairing) and self.policy and self.policy.comparison:
            self._watch(prepared, preparing(pairing, self.policy))
        elif pairing and self.policy:
            scores = self._workspace.scheduler.result(analyses.scores(pairing).key)
            self._watch(frozen, freezing(pairing, self.policy, scores and scores.scores))

    def _template_names(self) -> list[str]:
        return []

    def _adopt(self, found: Policy | XaiError | None) -> None:
        if not isinstance(found, Policy):
            self.problem = str(found or "")
            return
        try:
            self.set_policy(found)
        except XaiError as error:
            self.policy, self.problem = found, str(error)  # to be mended

    def _follow_model(self) -> None:
        """Another pairing is selected, or a package has come or gone."""
        self._cancel()
        pairing, package, old_subject = self.pairing, self.package, self._subject
        self._subject = policy_subject(pairing) if pairing else ""
        if self._subject != old_subject or not old_subject:
            self.policy, self.templates = None, TemplateShelf()
            self.policy_file = PolicyFile(self._workspace, pairing, self._tell) if pairing else None
        self.decider, self.applicants, self.problem = None, None, ""
        if package:
            self.policy, self.decider = package.policy, package.decider
            self.templates = package.templates

    def _cancel(self) -> None:
        self._after_kernels = None
        self._jobs.reset()

    def _watch(
        self, then: Callable[[Any], object], analysis: Analysis, name: str = "decision"
    ) -> None:
        def arrive(task: Task) -> None:
            if task.error:
                self.problem = task.problem
                self._workspace.notice_crash(task)
                self.changed.emit()
            elif task.done:
                then(task.result)

        self._jobs.watch(name, analysis, arrive, PREDICTION)

    def _tell(self, error: BaseException) -> None:
        self.problem = problem(error)
        self.changed.emit()
