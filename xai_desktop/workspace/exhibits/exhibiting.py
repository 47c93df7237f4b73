"""Works out the exhibits that are wanted: first the scores, then the rows, then each exhibit."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.results import Notice, doubt_in
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.errors import XaiError
from xai_desktop.tasks import Analysis, Signal, Task
from xai_desktop.workspace import analyses
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.document import PairingState, lane_of
from xai_desktop.workspace.exhibits import cohorts
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.report import Request
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.status import BACKGROUND

# First answers from the scores alone, then those that ask the model, and last all that refines one.
_COUNTING, _ASKING, _REFINING = range(BACKGROUND, BACKGROUND + 3)


class Showing(NamedTuple):
    """How far an exhibit has come."""

    display: Display | None = None
    progress: float = 0.0
    done: bool = False
    error: BaseException | None = None
    problem: str = ""

    @property
    def is_fault(self) -> bool:
        return self.error is not None and not isinstance(self.error, NothingChosen)


class Exhibiting:
    """A page or a report has one of its own. They share results through the scheduler."""

    def __init__(self, workspace: BaseWorkspace) -> None:
        self.changed: Signal[[]] = Signal()
        self.showings: dict[Request, Showing] = {}
        self.stopped = False
        self._workspace, self._jobs = workspace, workspace.jobs()
        self._wanted: list[Request] = []
        self._tasks: dict[Hashable, Task] = {}
        self._watched: dict[Hashable, str] = {}
        self._numbers = count()
        for signal in (workspace.changed, workspace.kernels.changed):
            signal.connect(self.follow)
        workspace.host_stopped.connect(lambda _: self.stop())

    @property
    def done(self) -> bool:
        return all(showing.done for showing in self.showings.values())

    def want(self, requests: Iterable[Request]) -> None:
        """In place of those wanted before, the most urgent first."""
        self._wanted = list(requests)
        self.follow()

    def start(self) -> None:
        """Also tries again what has failed."""
        self.stopped = False
        self._tasks = {key: task for key, task in self._tasks.items() if not task.error}
        self.follow()

    def stop(self) -> None:
        self.stopped = True
        self.follow()

    def follow(self) -> None:
        if not self._wanted and not self.showings:
            return
        earlier, self._tasks = self._tasks, {}
        due: dict[Hashable, tuple[Analysis, int]] = {}

        def task_of(analysis: Analysis, priority: int = BACKGROUND) -> Task:
            task = earlier.get(analysis.key) or self._workspace.scheduler.task(analysis)
            self._tasks[analysis.key] = task
            if not task.done and not self.stopped:
                due[analysis.key] = analysis, _REFINING if task.result else priority
            return task

        self.showings = {}
        for request in self._wanted:
            try:
                self.showings[request] = self._showing(request, task_of)
            except XaiError as error:
                self.showings[request] = Showing(None, 1.0, True, error, str(error))
        self._jobs.cancel(*(self._watched.pop(key) for key in [*self._watched] if key not in due))
        for key, (analysis, priority) in due.items():
            if key not in self._watched:
                name = self._watched[key] = str(next(self._numbers))
                self._tasks[key] = self._jobs.watch(name, analysis, self._arrive, priority)
            self._jobs.set_priority(self._watched[key], priority)
        self.changed.emit()

    def _showing(self, request: Request, task_of: Callable[..., Task]) -> Showing:
        exhibit, choices = EXHIBITS[request.exhibit], request.choices
        state = self._state(request.pairing)
        states = state, *self._others(exhibit, choices)
        sides = [self._workspace.deciding(each.pairing) for each in states]
        scores = [task_of(analyses.scores(side)) for side in sides]
        if unfinished := next((task for task in scores if task.error or not task.done), None):
            return _waiting_for(unfinished)
        scope = _scope(exhibit, choices)
        key, lane = ("cohorts", exhibit.against, *sides, scope), lane_of(state.pairing)
        gather = partial(_cohorts, exhibit, sides, [task.result for task in scores], scope)
        gathered = task_of(Analysis.of(key, gather, lane))
        if gathered.error or not gathered.done:
            return _waiting_for(gathered)
        if self._workspace.kernels.compiling and exhibit.asks_model and state.pairing.may_compile:
            return Showing()  # a compiled copy is near, which is exact and far quicker
        used = replace(scope, **{name: getattr(choices, name) for name in exhibit.uses})
        inquiry = Inquiry(used, *gathered.result)._replace(groups=state.case.groups)
        own = exhibit.name, key, used, inquiry.groups
        turn = _ASKING if exhibit.asks_model else _COUNTING
        task = task_of(Analysis(own, partial(steps_of, exhibit, inquiry), lane), turn)
        return Showing(task.result, task.progress, task.done, task.error, task.problem)

    def _state(self, token: str) -> PairingState:
        if (state := self._workspace.document.state_of(token)) is None:
            raise XaiError("Its model or its data is not open. Open it, or remove this.")
        return state

    def _others(self, exhibit: Exhibit, choices: Choices) -> list[PairingState]:
        if exhibit.against == "model" and not choices.other_model:
            raise NothingChosen("Choose or add a second model, to compare on the same data.")
        if exhibit.against == "data" and not (choices.other_data or choices.split.strip()):
            raise NothingChosen(
                "Choose or add other data, or split this one by a date or a column."
            )
        token = {"model": choices.other_model, "data": choices.other_data}.get(
            exhibit.against or ""
        )
        return [self._state(token)] if token else []

    def _arrive(self, task: Task) -> None:
        if task.done:
            self._watched.pop(task.key, None)
        if not self._workspace.notice_crash(task):
            self.follow()


def _waiting_for(task: Task) -> Showing:
    return Showing(None, task.progress / 2, task.done, task.error, task.problem)


def _scope(exhibit: Exhibit, choices: Choices) -> Choices:
    """The choices that decide which rows are judged."""
    weights = choices.weights if "weights" in exhibit.uses else ""
    splits = exhibit.against == "data" and not choices.other_data
    return Choices(rows=choices.rows, weights=weights, split=choices.split if splits else "")


def _cohorts(
    exhibit: Exhibit, sides: list[Pairing], scores: list[Scored], scope: Choices
) -> tuple[Cohort, ...]:
    if exhibit.against is None:
        return (cohorts.cohort_of(sides[0], scores[0], scope),)
    if len(sides) == 1:
        return cohorts.split_in_two(sides[0], scores[0], scope)
    pair = cohorts.two_models if exhibit.against == "model" else cohorts.two_data_sets
    return pair(sides[0], scores[0], sides[1], scores[1], scope)


def steps_of(exhibit: Exhibit, inquiry: Inquiry) -> Iterator[Display | float | None]:
    """Its own, with the caveats of its rows."""
    sides = (each for each in (inquiry.cohort, inquiry.other) if each is not None)
    caveats = [*dict.fromkeys(notice for each in sides for notice in _caveats(each))]
    for step in exhibit.steps(inquiry):
        if caveats and isinstance(step, Display):
            step = replace(step, notices=(*caveats, *step.notices))
        yield step


def _caveats(cohort: Cohort) -> Iterator[Notice]:
    """They hold for every figure."""
    if doubt := doubt_in(cohort.model.notices):
        yield doubt
    feeding = cohort.model.feeding
    for each in feeding.evidence if feeding and not doubt else ():
        if each.code == "unread-cells":  # as when a new level has no code
            text = "In {data}: {cause} The model takes those cells for gaps."
            yield Notice(each.code, text, data=cohort.name, cause=each)
    if cohort.is_copy.any():
        yield Notice(
            "repeated-rows",
            "{count:,} of the {rows:,} rows repeat an earlier one in every column. If they are "
            "copies, all intervals are too narrow, and a test set may share rows with training.",
            count=int(cohort.is_copy.sum()),
            rows=len(cohort),
        )
    if cohort.unscored:
        texts = (
            "“{model}” cannot score {count:,} row of {data}, so no score here counts it.",
            "“{model}” cannot score {count:,} rows of {data}, so no score here counts them.",
        )
        count = len(cohort.unscored)
        yield Notice("unscored-rows", texts, model=cohort.model_name, count=count, data=cohort.name)
