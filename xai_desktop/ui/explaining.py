"""Keeps the prediction and the three explanations in step with the case. It draws nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from xai_desktop.engine.anchors import stopped
from xai_desktop.engine.case import Case
from xai_desktop.engine.pace import Pace, measure
from xai_desktop.engine.results import Attribution, Notice, Part, Prediction
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.errors import XaiError
from xai_desktop.ui.session import BACKGROUND, FIRST_CHART, PREDICTION, STUDY, Session, problem
from xai_desktop.ui.status import Status
from xai_desktop.workspace.state import CaseState

METHODS = ("shap", "lime", "anchor")
_AFTER_PREDICTION = (*METHODS, "study")
_PRIORITIES = {"shap": FIRST_CHART, "study": STUDY, "lime": BACKGROUND, "anchor": BACKGROUND}
# A batch of a search cannot be interrupted, so none begins while the user is still typing.
_SETTLE_MS = 120
_LONG_SHAP_SECONDS = 0.3  # after that it shares the worker with the others
_DOING = {"shap": "Computing Shapley values", "lime": "Fitting LIME", "anchor": "Testing rules"}
_STOPPED = Notice("stopped", "This was stopped early, so its error bars are wider than usual.")


class Predicted(NamedTuple):
    now: Prediction
    before: Prediction | None  # for the row without its edits, if there are any
    parts: tuple[Part, ...]
    predictor: str


class Explaining(QObject):
    """Signals that carry a name mean one of `METHODS`, "study" or "prediction"."""

    outdated = Signal(str)  # what is shown is about to be replaced
    arrived = Signal(str, object)
    failed = Signal(str, str)
    withdrawn = Signal(str)  # no replacement is coming, for now
    status_changed = Signal()

    def __init__(
        self, session: Session, options: Callable[[str], dict[str, Any]], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._session, self._runner, self._options = session, session.runner, options
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(lambda: self._launch("lime", "anchor"))
        self._runner.busy_changed.connect(self.status_changed)
        self.forget()

    def forget(self) -> None:
        """Something else has been opened."""
        self.pace: Pace | None = None
        self.newest: dict[str, Any] = {}  # only ever about the current case
        self._state: CaseState | None = None
        self._case: Callable[[], Case] | None = None
        self._due: set[str] = set()  # wanted, and not yet given to the worker
        self._cut_short: set[str] = set()
        self._unedited: dict[int, Prediction] = {}
        self._predictor = ""
        self._began = 0.0
        self._settle.stop()

    @property
    def busy(self) -> bool:
        names = ("prediction", "pace", *_AFTER_PREDICTION)
        return self._settle.isActive() or any(map(self._runner.running, names))

    @property
    def waiting(self) -> bool:
        """Whether a slow model is waiting for Start."""
        return bool(self._due) and self.pace is not None and self.pace.slow and not self.busy

    def follow(self) -> None:
        """Redo whatever the session's new state has made stale."""
        opened, old, state = self._session.opened, self._state, self._session.state
        assert opened is not None
        self._state, self._case = state, cache(partial(opened.case, state))
        if old is None or (old.row, old.edits) != (state.row, state.edits):
            self._predict()
            return
        if old.groups != state.groups:
            self.redo("shap")
        if old.held != state.held:
            self.redo("anchor", now=True)

    def redo(self, *names: str, now: bool = False) -> None:
        """With `now`, a slow model does not wait for Start."""
        if "prediction" not in self.newest and not self._runner.running("prediction"):
            self._predict()
            return
        self._outdate(*names)
        if self.pace and (now or not self.pace.slow):
            self._launch(*names)
        self._hold_back()

    def start(self) -> None:
        if self.pace and "prediction" in self.newest:
            self._outdate(*self._cut_short, *self._due)
            self._launch(*_AFTER_PREDICTION)
        else:
            self._predict()

    def speed_up(self) -> None:
        """Begin again if the model now has a compiled copy, which is quicker and exact."""
        opened, state = self._session.opened, self._state
        if opened and state and self._predictor == "model":
            self._runner.call(
                "predictor",
                lambda: opened.case(state).neighborhood.predictor,
                self._switch_to,
                lambda _: None,  # the prediction has reported it
            )

    def _switch_to(self, predictor: str) -> None:
        shap = self.newest.get("shap")
        improves = self.busy or self.waiting or (shap and not shap.exact)
        if predictor != self._predictor and improves and not self._cut_short:
            self._state = None
            self.follow()

    def stop(self) -> None:
        """Each method keeps the best that it has found so far."""
        self._settle.stop()
        running = [
            name for name in ("prediction", *_AFTER_PREDICTION) if self._runner.running(name)
        ]
        unfinished = {*running, *self._due}
        self._runner.cancel("pace", *running)
        self._cut_short |= unfinished
        self._due.clear()
        for name in unfinished:
            if kept := _kept(self.newest.get(name)):
                self._arrive(name, kept)
            elif name in METHODS or name not in self.newest:
                self.withdrawn.emit(name)
        self.status_changed.emit()

    def status(self) -> Status:
        results = [self.newest[name] for name in METHODS if name in self.newest]
        rows = f"{sum(result.model_rows for result in results):,} model rows"
        if self.busy:
            running = [name for name in METHODS if self._runner.running(name)]
            shares = [result.progress for result in results]
            done = len(METHODS) - len(running) - len(self._due & {*METHODS})
            progress = max(sum(shares), done) / len(METHODS)
            doing = self._doing(running[-1]) if running else "Asking the model"
            return Status(f"{doing} · {rows}" if results else doing, True, progress)
        if self.waiting:
            return Status("Waiting for Start", can_start=True)
        if self._cut_short:
            return Status(f"Stopped · {rows}", can_start=True)
        if "prediction" not in self.newest:
            return Status("The model gave no prediction for this case", can_start=True)
        return Status(f"Done · {rows}")

    def _doing(self, name: str) -> str:
        rounds = getattr(self.newest.get(name), "rounds", ())
        return rounds[-1].title if rounds else _DOING[name]

    def _predict(self) -> None:
        opened, state, case = self._session.opened, self._state, self._case
        assert opened and state and case  # noqa: PT018
        unedited = self._unedited

        def predict() -> Predicted:
            now = case().predict()
            if not state.edits:
                unedited[state.row] = now
            elif state.row not in unedited:
                with suppress(XaiError):  # the edit may be what mends the row
                    unedited[state.row] = opened.case(state.at_row(state.row)).predict()
            before = unedited.get(state.row) if state.edits else None
            return Predicted(now, before, case().parts, case().neighborhood.predictor)

        self._outdate("prediction", *_AFTER_PREDICTION)
        self._due.remove("prediction")
        self._runner.call("prediction", predict, self._predicted, self._unpredicted, PREDICTION)
        if self.pace and not self.pace.slow:
            self._launch("shap", "study")
            self._settle.start()
        self.status_changed.emit()

    def _predicted(self, predicted: Predicted) -> None:
        self._arrive("prediction", predicted)
        if self.pace and self.pace.slow and predicted.predictor != self._predictor:
            self.pace = None
        self._predictor, case = predicted.predictor, self._case
        if self.pace is None and case:
            self._runner.call("pace", lambda: measure(case()), self._paced, self._unpaced)
        self._hold_back()

    def _unpredicted(self, error: BaseException) -> None:
        self._settle.stop()
        self._runner.cancel("pace", *_AFTER_PREDICTION)
        self._due.clear()
        for name in _AFTER_PREDICTION:
            self.withdrawn.emit(name)
        self._fail("prediction", error)

    def _paced(self, pace: Pace) -> None:
        self.pace = pace
        if not pace.slow:
            self._launch(*_AFTER_PREDICTION)
        self._hold_back()

    def _unpaced(self, error: BaseException) -> None:
        self._paced(Pace(0.0))  # each method then reports the fault in its own pane

    def _hold_back(self) -> None:
        if self.pace and self.pace.slow:
            for name in self._due:
                self.withdrawn.emit(name)
        self.status_changed.emit()

    def _outdate(self, *names: str) -> None:
        self._runner.cancel(*names)
        self._due.update(names)
        self._cut_short.difference_update(names)
        self._began = time.perf_counter()
        for name in names:
            self.newest.pop(name, None)
            self.outdated.emit(name)

    def _launch(self, *names: str) -> None:
        for name in names:
            if name in self._due:
                self._due.remove(name)
                arrive, fail = partial(self._arrive, name), partial(self._fail, name)
                self._runner.stream(name, self._steps(name), arrive, fail, _PRIORITIES[name])
        self.status_changed.emit()

    def _steps(self, name: str) -> Callable[[], Iterator[Any]]:
        opened, state, case = self._session.opened, self._state, self._case
        assert opened and state and case  # noqa: PT018
        if name == "study":
            return lambda: iter([opened.study(case())])
        options, held = getattr(self.pace, name) | self._options(name), state.held
        if name == "anchor" and held is not None:
            return lambda: case().check(opened.held_rule(case(), held), **options)
        return lambda: getattr(case(), name)(**options)

    def _arrive(self, name: str, snapshot: Any) -> None:
        self.newest[name] = snapshot
        if name == "shap" and time.perf_counter() - self._began > _LONG_SHAP_SECONDS:
            self._runner.set_priority(name, BACKGROUND)
        self.arrived.emit(name, snapshot)
        self.status_changed.emit()

    def _fail(self, name: str, error: BaseException) -> None:
        self.newest.pop(name, None)
        self.failed.emit(name, problem(error))
        self.status_changed.emit()


def _kept(snapshot: Any) -> Any:
    """A method's newest snapshot as a final result, if it has found anything yet."""
    if isinstance(snapshot, AnchorResult):
        return stopped(snapshot) if snapshot.draws else None
    if not isinstance(snapshot, Attribution) or not snapshot.parts:
        return None
    if snapshot.done:
        return snapshot
    return replace(snapshot, done=True, notices=(_STOPPED, *snapshot.notices))
