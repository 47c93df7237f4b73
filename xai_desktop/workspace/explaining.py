"""Keeps the prediction and every method's explanation in step with the selected case."""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from xai_desktop.engine.method import Method
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Result
from xai_desktop.engine.speed import ModelSpeed
from xai_desktop.messages import tr
from xai_desktop.tasks import Analysis, Signal, Task
from xai_desktop.workspace import analyses
from xai_desktop.workspace.analyses import CaseAnalyses
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.state import ExplainWork
from xai_desktop.workspace.status import BACKGROUND, FIRST_CHART, PREDICTION, STUDY, Status

# A batch of a search cannot be interrupted, so none begins while the user is still typing.
_SETTLE_SECONDS = 0.08
_FRAME_SECONDS = 0.016  # which the prediction and the first chart have to themselves
_HEAD_START_SECONDS = 0.3  # after that, the first chart shares the model with the others
_COMPARED = ("shap", "lime", "anchor")  # by the trust check


class _Wanted(NamedTuple):
    request: Hashable  # what the user has asked for
    analysis: Analysis | None  # None while its inputs are not there
    priority: int = PREDICTION
    delay: float = 0.0
    dear: bool = False  # a slow model waits for Start


@dataclass
class _Job:
    plan: _Wanted
    task: Task | None = None
    allowed: bool = False  # by Start
    stopped: bool = False


class Explaining:
    """Signals that carry a name mean a method's, "prediction", "study" or "trust"."""

    def __init__(self, workspace: BaseWorkspace) -> None:
        self.outdated: Signal[[str]] = Signal()  # what is shown is about to be replaced
        self.arrived: Signal[[str, Any]] = Signal()
        self.failed: Signal[[str, str]] = Signal()
        self.withdrawn: Signal[[str]] = Signal()  # no replacement is coming, for now
        self.status_changed: Signal[[]] = Signal()
        self.newest: dict[str, Any] = {}  # only ever about the current case
        self.checks_trust = False
        self.requested: set[str] = set()  # of the methods that run only on request
        self.requests_changed: Signal[[]] = Signal()
        self._workspace, self.jobs = workspace, workspace.jobs()
        self._asked: dict[str, _Job] = {}
        self._saved: dict[Hashable, Result] = {}  # by request
        self._timings: dict[Hashable, Task] = {}  # held, since no undo could repeat a timing
        self._case: CaseAnalyses | None = None
        self._began = 0.0
        self.jobs.busy_changed.connect(self._tell_progress)
        workspace.replaced.connect(self._forget)
        workspace.changed.connect(self.follow)
        workspace.kernels.changed.connect(lambda: None if self._stopped else self.follow())
        workspace.host_stopped.connect(lambda _: self.stop())

    @property
    def methods(self) -> list[Method]:
        pairing, asked = self._workspace.pairing, {*self.requested, *self._asked}
        if pairing is None:
            return []
        return [
            each for each in METHODS.values() if each.is_due(pairing.kind, asked, pairing.model)
        ]

    @property
    def speed(self) -> ModelSpeed | None:
        task = self._task("speed")
        if task is None or not task.done:
            return None
        # After a failure, each method reports the fault in its own pane.
        return task.result.speed if task.result else ModelSpeed(0.0)

    @property
    def busy(self) -> bool:
        return self.jobs.busy

    @property
    def waiting(self) -> bool:
        """Whether a slow model is waiting for Start."""
        return not self.busy and any(map(self._is_held, self._asked.values()))

    @property
    def blank(self) -> bool:
        """Whether there is nothing to explain yet."""
        return self._case is not None and self._case.pairing.is_blank(self._case.state)

    def options(self, name: str) -> dict[str, Any]:
        """A method's keywords, with any budgets that were fitted to a slow model."""
        fitted = self.speed.options(name) if self.speed else {}
        return fitted | self._chosen(METHODS[name])

    def work(self) -> ExplainWork:
        """What there is to save."""
        newest, names = self.newest, [method.name for method in self.methods]
        # Budgets that were fitted to a slow model are in its results, and are no choice to keep.
        options = {name: self._chosen(METHODS[name]) for name in names}
        idle = (method for method in METHODS.values() if method.on_request and self._case)
        options |= {each.name: chosen for each in idle if (chosen := self._chosen(each))}
        for each in options.values():
            each.pop("target", None)
        return ExplainWork(
            target=self._workspace.document.target,
            options=options,
            results={name: newest[name] for name in names if name in newest and newest[name].done},
            prediction=newest["prediction"].now if "prediction" in newest else None,
        )

    def restore(self, results: Mapping[str, Result]) -> None:
        """Takes these as the results of the case and the settings as they are now."""
        self.requested |= {name for name in results if METHODS[name].on_request}
        self.requests_changed.emit()
        self.follow()
        for name, result in results.items():
            if self._case and self._case.would_give(result, self._chosen(METHODS[name])):
                self._saved[self._asked[name].plan.request] = result
        self.follow()

    def request(self, name: str, wanted: bool) -> None:
        """Begins or ends a method that runs only on request."""
        if wanted != (name in self.requested):
            self.requested ^= {name}
            self.requests_changed.emit()
            self.follow()

    def check_trust(self, wanted: bool) -> None:
        self.checks_trust = wanted
        self.follow()

    def follow(self) -> None:
        """Replaces whatever has become stale, and starts what can be started."""
        if (pairing := self._workspace.pairing) is None:
            return
        old, case = self._case, CaseAnalyses(pairing, self._workspace.state)
        if old and old.key == case.key:
            case.case = old.case
        self._case = case
        self._pursue("prediction", _Wanted(case.input, None if self.blank else case.prediction()))
        unedited = None if self.blank else pairing.unedited(case.state)
        before = CaseAnalyses(pairing, unedited).prediction() if unedited else None
        self._pursue("before", _Wanted(before and before.key, before))
        self._pursue("speed", self._timing(case))
        # Without a prediction, each of the others would only repeat its fault.
        prediction = self._task("prediction")
        predicts = prediction and not prediction.error and not self._asked["prediction"].stopped
        ready = self.speed is not None and bool(predicts)
        for method in self.methods:
            plan = self._explanation(case, method, bool(predicts) if method.instant else ready)
            if method.is_due(pairing.kind, self.requested, pairing.model):
                self._pursue(method.name, plan)
            else:
                self._let_go(method.name, plan)
        study = case.study() if ready else None
        self._pursue("study", _Wanted(case.input, study, STUDY, _FRAME_SECONDS, dear=True))
        self._pursue("trust", self._trust_check(case))
        if self.blank:
            self._withdraw("prediction")
        self.status_changed.emit()

    def start(self) -> None:
        """What was stopped, has failed, or waits for the user's go-ahead."""
        for name, job in self._asked.items():
            if job.stopped or (job.task and job.task.error):
                job.task, job.stopped = None, False
                self._outdate(name)
            job.allowed = True
        self.follow()

    def time_again(self) -> None:
        """For a model that was timed while the computer was busy."""
        if pairing := self._workspace.pairing:
            pairing.base.retimings += 1
            self.follow()

    def stop(self) -> None:
        """Each method keeps the best that it has found so far."""
        unfinished = self.busy or self.waiting
        for name, job in self._asked.items():
            due = unfinished and job.task is None and name in (*METHODS, "study")
            job.stopped |= due or self.jobs.running(name)
        for name in [name for name, job in self._asked.items() if job.stopped]:
            self.jobs.cancel(name)
            snapshot = self.newest.get(name)
            if snapshot is not None and getattr(snapshot, "done", True):
                continue
            if name in METHODS and snapshot and (kept := METHODS[name].stopped(snapshot)):
                self._show(name, kept)
            else:
                self.newest.pop(name, None)
                self.withdrawn.emit(name)
        self.status_changed.emit()

    def status(self) -> Status:
        methods = self.methods
        results = [self.newest[each.name] for each in methods if each.name in self.newest]
        tried = int(sum(result.model_rows for result in results))
        rows = tr("{count:,} variations tried", count=tried)
        if self.busy:
            running = [method for method in methods if self.jobs.running(method.name)]
            if not running and self.jobs.running("trust"):
                return Status(tr("Checking the explanations"), True)
            doing = self._doing(running) if running else tr("Asking the model")
            progress = sum(result.progress for result in results) / len(methods)
            return Status(f"{doing} · {rows}" if results else doing, True, progress)
        if self.waiting:
            return Status(tr("Waiting for Start"), can_start=True)
        if self._stopped:
            return Status(tr("Stopped") + f" · {rows}", can_start=True)
        if self.blank:
            return Status(tr("Nothing to explain yet"))
        if "prediction" not in self.newest:
            return Status(tr("The model gave no prediction for this case"), can_start=True)
        return Status(tr("Done") + f" · {rows}")

    @property
    def _stopped(self) -> bool:
        return any(job.stopped for job in self._asked.values())

    @property
    def _quick(self) -> bool:
        return self.speed is not None and not self.speed.waits

    @property
    def _slow(self) -> bool:
        speed, case = self.speed, self._case
        return bool(speed and speed.waits and case and not case.pairing.awaits_fast_path)

    def _task(self, name: str) -> Task | None:
        return self._asked[name].task if name in self._asked else None

    def _forget(self) -> None:
        self.jobs.reset()
        self._asked, self._saved, self._timings, self.newest = {}, {}, {}, {}

    def _chosen(self, method: Method) -> dict[str, Any]:
        assert self._case is not None
        return self._workspace.document.options_for(method, self._case.pairing)

    def _timing(self, case: CaseAnalyses) -> _Wanted:
        """Budgets fit one number of parts, so a slow model is timed again for another."""
        analysis = analyses.timing(case.pairing, case.case)
        first, predicted = self._timings.get(analysis.key), self._task("prediction")
        timed, now = first and first.result, predicted and predicted.result
        if timed and not timed.speed.waits:
            return _Wanted(analysis.key, analysis)
        if timed and now and timed.parts != len(now.parts):
            analysis = analyses.timing(case.pairing, case.case, len(now.parts))
        return _Wanted((case.input, analysis.key), analysis if now else None)

    def _explanation(self, case: CaseAnalyses, method: Method, ready: bool) -> _Wanted:
        request = case.request(method, self._chosen(method))
        if saved := self._saved.get(request):
            return _Wanted(request, Analysis.of((request, id(saved)), lambda: saved))
        analysis = case.explanation(method, self.options(method.name), True) if ready else None
        if method.instant:
            return _Wanted(request, analysis, PREDICTION)
        first = method.frugal if self._slow else method.immediate
        delay = 0.0 if method.immediate or self._slow else _SETTLE_SECONDS
        # Whoever holds a part by hand wants to see the rule tested.
        by_hand = method.takes_rule and case.state.held is not None
        return _Wanted(request, analysis, FIRST_CHART if first else BACKGROUND, delay, not by_hand)

    def _trust_check(self, case: CaseAnalyses) -> _Wanted:
        results = [self.newest.get(name) for name in _COMPARED]
        if not (self.checks_trust and all(each and each.done for each in results)):
            return _Wanted(None, None)
        asked = (self._asked[name].plan.analysis for name in _COMPARED)
        key = *asked, *(each.model_rows for each in results if each)
        return _Wanted(key, case.trust(key, *results), BACKGROUND)

    def _is_held(self, job: _Job) -> bool:
        waits = job.plan.dear and not (job.task or job.allowed or job.stopped)
        return waits and job.plan.analysis is not None and self._slow

    def _pursue(self, name: str, plan: _Wanted) -> None:
        job = self._asked.get(name)
        if job is None or job.plan.request != plan.request:
            job = self._asked[name] = _Job(plan)
            self._outdate(name)
        elif job.plan.analysis != plan.analysis and not job.stopped:
            job.plan, job.task = plan, None
            self._outdate(name)
        if job.task or job.stopped or plan.analysis is None:
            return
        if self._is_held(job) and not self._workspace.scheduler.task(plan.analysis).done:
            self.withdrawn.emit(name)
            return
        arrive, self._began = partial(self._arrive, name), time.perf_counter()
        job.task = self.jobs.watch(name, plan.analysis, arrive, plan.priority, plan.delay)
        if name == "speed":
            self._timings[plan.analysis.key] = job.task

    def _let_go(self, name: str, plan: _Wanted) -> None:
        """What is no longer requested keeps its result for as long as that is true of the case."""
        result = self.newest.get(name)
        if not (result and result.done and self._asked[name].plan.request == plan.request):
            self._outdate(name)
            del self._asked[name]
            self.withdrawn.emit(name)

    def _outdate(self, name: str) -> None:
        self.jobs.cancel(name)
        self.newest.pop(name, None)
        self.outdated.emit(name)

    def _withdraw(self, *also: str) -> None:
        for name in (*(method.name for method in self.methods), "study", *also):
            self.withdrawn.emit(name)

    def _arrive(self, name: str, task: Task) -> None:
        if task.error and self._workspace.notice_crash(task):
            self._asked[name].stopped = True
            self.stop()
            return
        if task.error and name not in ("before", "speed"):  # the edit may be what mends the row
            self.newest.pop(name, None)
            self.failed.emit(name, task.problem)
        if name in ("prediction", "before"):
            self._show_prediction()
        elif name != "speed" and "prediction" in self.newest:
            self._show_news(name)
        is_long = time.perf_counter() - self._began > _HEAD_START_SECONDS
        if is_long and name in METHODS and not self._slow:
            self.jobs.set_priority(name, BACKGROUND)
        # A quick model's methods have not waited for its prediction.
        is_awaited = name == "speed" or (name == "prediction" and (task.error or not self._quick))
        if task.done and (is_awaited or self.checks_trust):
            self.follow()
        if task.error and name == "prediction":
            self._withdraw()
        self._tell_progress()

    def _tell_progress(self) -> None:
        """Seldom, while an edit's first results are being drawn."""
        if not self.busy or time.perf_counter() - self._began > _SETTLE_SECONDS:
            self.status_changed.emit()

    def _show_prediction(self) -> None:
        """Once that of the unedited case is there too. Quicker results have waited for it."""
        now, before = self._task("prediction"), self._task("before")
        is_awaited = before is not None and not (before.result or before.done)
        if now and now.result and not is_awaited and "prediction" not in self.newest:
            was = before.result.now if before and before.result else None
            self._show("prediction", now.result._replace(before=was))
            for name in (*(method.name for method in self.methods), "study"):
                self._show_news(name)

    def _show_news(self, name: str) -> None:
        task = self._task(name)
        if task and task.result is not None and task.result is not self.newest.get(name):
            self._show(name, task.result)

    def _show(self, name: str, snapshot: Any) -> None:
        self.newest[name] = snapshot
        self.arrived.emit(name, snapshot)

    def _doing(self, running: list[Method]) -> str:
        first = [method for method in running if method.frugal and self._slow]
        method = first[0] if first else max(running, key=lambda method: method.takes_rule)
        rounds = getattr(self.newest.get(method.name), "rounds", ())
        return str(rounds[-1].title if rounds else method.doing)
