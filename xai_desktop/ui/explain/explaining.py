"""Keeps the prediction and the three explanations in step with the case. It draws nothing."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from xai_desktop.engine.case import Case
from xai_desktop.engine.results import Result
from xai_desktop.engine.speed import ModelSpeed, measure
from xai_desktop.faults import problem
from xai_desktop.files.models import HostStopped
from xai_desktop.ui.session import BACKGROUND, FIRST_CHART, PREDICTION, STUDY, Session
from xai_desktop.ui.status import Status
from xai_desktop.workspace.predicting import Predicted, Predictions, as_final
from xai_desktop.workspace.state import CaseState

METHODS = ("shap", "lime", "anchor")
_AFTER_PREDICTION = (*METHODS, "study")
_PRIORITIES = {"shap": FIRST_CHART, "study": STUDY, "lime": BACKGROUND, "anchor": BACKGROUND}
# A slow model's first heat map comes from LIME, which needs the fewest calls.
_WHEN_SLOW = _PRIORITIES | {"lime": FIRST_CHART, "shap": BACKGROUND}
# A batch of a search cannot be interrupted, so none begins while the user is still typing.
_SETTLE_MS = 80
_LONG_SHAP_SECONDS = 0.3  # after that it shares the worker with the others
_DOING = {"shap": "Computing Shapley values", "lime": "Fitting LIME", "anchor": "Testing rules"}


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
        self.speed: ModelSpeed | None = None
        self.newest: dict[str, Any] = {}  # only ever about the current case
        self._state: CaseState | None = None
        self.case: Callable[[], Case] | None = None  # makes it once; call it on the worker
        self._restored: dict[str, Result] = {}  # shown as soon as the prediction is
        self._due: set[str] = set()  # wanted, and not yet given to the worker
        self._cut_short: set[str] = set()
        self._predictions = Predictions()
        self._predictor, self._players = "", 0
        self._began = 0.0
        self._settle.stop()

    @property
    def busy(self) -> bool:
        names = ("prediction", "speed", "predictor", *_AFTER_PREDICTION)
        return self._settle.isActive() or any(map(self._runner.running, names))

    @property
    def waiting(self) -> bool:
        """Whether a slow model is waiting for Start."""
        return bool(self._due) and self._slow and not self.busy

    @property
    def blank(self) -> bool:
        """Whether there is nothing to explain yet."""
        pairing, state = self._session.pairing, self._state
        return bool(pairing and state and pairing.is_blank(state))

    @property
    def _slow(self) -> bool:
        pairing = self._session.pairing
        return bool(self.speed and self.speed.slow and pairing and not pairing.awaits_fast_path)

    def options(self, name: str) -> dict[str, Any]:
        """A method's keywords, with any budgets that were fitted to a slow model."""
        return (self.speed.options(name) if self.speed else {}) | self._options(name)

    def restore(self, results: Mapping[str, Result]) -> None:
        """Begin again, but take these results of the current case as they are."""
        self._predict()
        self._runner.cancel(*results)
        self._due.difference_update(results)
        self._restored = dict(results)

    def follow(self) -> None:
        """Redo whatever the session's new state has made stale."""
        pairing, old, state = self._session.pairing, self._state, self._session.state
        assert pairing is not None
        self._state, self.case = state, cache(partial(pairing.case, state))
        if old is None or pairing.input_key(old) != pairing.input_key(state):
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
        if self.speed and (now or not self._slow):
            self._launch(*names)
        self._hold_back()

    def start(self) -> None:
        if self.speed and "prediction" in self.newest and "prediction" not in self._cut_short:
            self._outdate(*self._cut_short, *self._due)
            self._launch(*_AFTER_PREDICTION)
        else:
            self._predict()

    def speed_up(self) -> None:
        """Begin again if the model now has a compiled copy, which is quicker and exact."""
        pairing, state = self._session.pairing, self._state
        if pairing and state and pairing.kind == "table" and self._predictor != "compiled":
            self._runner.call(
                "predictor",
                lambda: pairing.case(state).neighborhood.predictor,
                self._switch_to,
                lambda _: None,  # the prediction has reported it
            )

    def _switch_to(self, predictor: str) -> None:
        shap = self.newest.get("shap")
        improves = self.busy or self.waiting or (shap and not shap.exact)
        if predictor != self._predictor and improves and not self._cut_short:
            self._runner.cancel("speed")
            self._state = self.speed = None
            self.follow()
        self.status_changed.emit()

    def stop(self) -> None:
        """Each method keeps the best that it has found so far."""
        self._settle.stop()
        running = [
            name for name in ("prediction", *_AFTER_PREDICTION) if self._runner.running(name)
        ]
        unfinished = {*running, *self._due}
        self._runner.cancel("speed", "predictor", *running)
        self._cut_short |= unfinished
        self._due.clear()
        for name in unfinished:
            if kept := as_final(self.newest.get(name)):
                self._arrive(name, kept)
            elif name in METHODS or name not in self.newest:
                self.withdrawn.emit(name)
        self.status_changed.emit()

    def status(self) -> Status:
        results = [self.newest[name] for name in METHODS if name in self.newest]
        rows = f"{sum(result.model_rows for result in results):,} variations tried"
        if self.busy:
            running = [name for name in METHODS if self._runner.running(name)]
            shares = [result.progress for result in results]
            done = len(METHODS) - len(running) - len(self._due & {*METHODS})
            progress = max(sum(shares), done) / len(METHODS)
            if self._slow and "lime" in running:  # the others wait for it
                running = ["lime"]
            doing = self._doing(running[-1]) if running else "Asking the model"
            return Status(f"{doing} · {rows}" if results else doing, True, progress)
        if self.waiting:
            return Status("Waiting for Start", can_start=True)
        if self._cut_short:
            return Status(f"Stopped · {rows}", can_start=True)
        if self.blank:
            return Status("Nothing to explain yet")
        if "prediction" not in self.newest:
            return Status("The model gave no prediction for this case", can_start=True)
        return Status(f"Done · {rows}")

    def _doing(self, name: str) -> str:
        rounds = getattr(self.newest.get(name), "rounds", ())
        return rounds[-1].title if rounds else _DOING[name]

    def _predict(self) -> None:
        pairing, state, case = self._session.pairing, self._state, self.case
        assert pairing and state and case  # noqa: PT018
        predictions = self._predictions

        def predict() -> Predicted:
            return predictions.of(pairing, state, case())

        self._outdate("prediction", *_AFTER_PREDICTION)
        self._due.remove("prediction")
        if self.blank:
            self._give_up("prediction")
            return
        self._runner.call("prediction", predict, self._predicted, self._unpredicted, PREDICTION)
        if self.speed and not self.speed.slow:
            self._launch("shap", "study")
            self._settle.start()
        self.status_changed.emit()

    def _predicted(self, predicted: Predicted) -> None:
        self._arrive("prediction", predicted)
        restored, self._restored = self._restored, {}
        for name, result in restored.items():
            self._arrive(name, result)
        # Budgets fit one way of predicting, and one number of parts.
        fitted_to, case = (self._predictor, self._players), self.case
        self._predictor, self._players = predicted.predictor, len(predicted.parts)
        if self.speed and self.speed.slow and fitted_to != (self._predictor, self._players):
            self.speed = None
        if self.speed is None and case:
            self._runner.call("speed", lambda: measure(case()), self._timed, self._not_timed)
        elif self.speed and self.speed.slow and not self._slow:
            self._launch(*_AFTER_PREDICTION)
        self._hold_back()

    def _unpredicted(self, error: BaseException) -> None:
        self._give_up()
        self._fail("prediction", error)

    def _give_up(self, *also: str) -> None:
        self._settle.stop()
        self._runner.cancel("speed", *_AFTER_PREDICTION)
        self._due.clear()
        for name in (*_AFTER_PREDICTION, *also):
            self.withdrawn.emit(name)
        self.status_changed.emit()

    def _timed(self, speed: ModelSpeed) -> None:
        self.speed = speed
        if self._slow:
            self.speed_up()  # the kernels may have become ready while it was being timed
        else:
            self._launch(*_AFTER_PREDICTION)
        self._hold_back()

    def _not_timed(self, error: BaseException) -> None:
        if isinstance(error, HostStopped):
            self._fail("speed", error)
        else:
            self._timed(ModelSpeed(0.0))  # each method then reports the fault in its own pane

    def _hold_back(self) -> None:
        if self._slow:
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
            self._restored.pop(name, None)
            self.outdated.emit(name)

    def _launch(self, *names: str) -> None:
        priorities = _WHEN_SLOW if self._slow else _PRIORITIES
        for name in names:
            if name in self._due:
                self._due.remove(name)
                arrive, fail = partial(self._arrive, name), partial(self._fail, name)
                self._runner.stream(name, self._steps(name), arrive, fail, priorities[name])
        self.status_changed.emit()

    def _steps(self, name: str) -> Callable[[], Iterator[Any]]:
        pairing, state, case = self._session.pairing, self._state, self.case
        assert pairing and state and case  # noqa: PT018
        if name == "study":
            return lambda: iter([pairing.study(case())])
        options, held = self.options(name), state.held
        if name == "anchor" and held is not None:
            return lambda: case().check(pairing.held_rule(case(), held), **options)
        return lambda: getattr(case(), name)(**options)

    def _arrive(self, name: str, snapshot: Any) -> None:
        self.newest[name] = snapshot
        if name == "shap" and time.perf_counter() - self._began > _LONG_SHAP_SECONDS:
            self._runner.set_priority(name, BACKGROUND)
        self.arrived.emit(name, snapshot)
        self.status_changed.emit()

    def _fail(self, name: str, error: BaseException) -> None:
        self.newest.pop(name, None)
        if isinstance(
            error, HostStopped
        ):  # every other job would only start it, and crash it, anew
            self._cut_short.add(name if name != "speed" else "study")
            self.withdrawn.emit(name)
            self._session.host_stopped.emit(str(error))
        else:
            self.failed.emit(name, problem(error))
        self.status_changed.emit()
