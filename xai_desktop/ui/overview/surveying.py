"""Runs the Overview's analyses one at a time, and only while asked to. It draws nothing."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from xai_desktop.faults import problem
from xai_desktop.ui.runner import Runner
from xai_desktop.ui.session import BACKGROUND, Session
from xai_desktop.ui.status import Status
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.overview.groups import Grouping, compare
from xai_desktop.workspace.overview.quality import Answers, judging_truth, quality

_KEY = "overview"
_DOING = {
    "survey": "Timing the model",
    "answers": "Scoring a sample of rows",
    "quality": "Comparing with the outcomes",
    "groups": "Comparing groups",
    "effects": "Computing Shapley values",
    "review": "Looking for findings",
    "permutation": "Shuffling columns",
    "pairs": "Computing interactions",
    "gallery": "Picking cases",
    "rules": "Searching for rules",
}
_QUICK = ("survey", "answers", "quality", "groups")  # run first, and need no go-ahead
Plan = tuple[Hashable, Callable[[], Iterator[Any]]]  # what the work depends on, and the work


@dataclass(eq=False)
class Task:
    """Work that can be put down and taken up again."""

    key: Hashable
    begin: Callable[[], Iterator[Any]]
    result: Any = None
    progress: float = 0.0
    done: bool = False
    problem: str = ""
    _steps: Iterator[Any] | None = None
    _news: tuple[Any, float, bool, str] = (None, 0.0, False, "")  # the worker's side

    def advance(self) -> Iterator[tuple[Any, float, bool, str]]:
        """Every snapshot holds the whole state, so none is lost when the job is cancelled."""
        while not self._news[2]:
            result, progress, *_ = self._news
            try:
                self._steps = self._steps or self.begin()
                step = next(self._steps)
            except StopIteration:
                self._news = result, 1.0, True, ""
            except Exception as error:
                self._news = None, 1.0, True, problem(error)
            else:
                if isinstance(step, float):
                    progress = step
                elif step is not None:
                    result, progress = step, getattr(step, "progress", progress)
                self._news = result, progress, False, ""
                yield self._news
        yield self._news


class Surveying(QObject):
    changed = Signal()

    def __init__(self, session: Session, compiler: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._compiler = session, compiler
        self.first: Sequence[str] = ()  # the analyses of the page in view
        self._active = False
        self.forget()

    def forget(self) -> None:
        """Something else has been opened."""
        self._session.runner.cancel(_KEY)
        self.tasks: dict[str, Task] = {}
        self.grouping: Grouping | None = None
        self.chosen_output: int | None = None
        self._running: Task | None = None
        self._stopped = self._allowed = False

    @property
    def survey(self) -> Survey | None:
        return self.result("survey")

    @property
    def output(self) -> int:
        if self.chosen_output is None and self.survey:
            self.chosen_output = self.survey.usual_output
        return self.chosen_output or 0

    @property
    def knows_its_speed(self) -> bool:
        """Whether the model has been timed, and will get no quicker."""
        return self.survey is not None and not self._awaits_kernels()

    @property
    def waiting(self) -> bool:
        """Whether a slow model is waiting for Start."""
        slow = self.survey is not None and self.survey.speed.slow and not self._allowed
        return slow and any(name not in _QUICK for name in self._unfinished())

    @property
    def scoring_problem(self) -> str:
        """Why there are no scores to work from, if that is so."""
        failed = [self.tasks[name].problem for name in ("survey", "answers") if name in self.tasks]
        return self._session.scoring_problem or "".join(failed)

    def result(self, name: str) -> Any:
        task = self.tasks.get(name)
        return task.result if task else None

    def set_active(self, active: bool) -> None:
        self._active = active
        if active:
            self.follow()
        else:
            self._put_down()

    def start(self) -> None:
        self._stopped, self._allowed = False, True
        self.tasks = {name: task for name, task in self.tasks.items() if not task.problem}
        self._session.score_rows()
        self.follow()

    def stop(self) -> None:
        self._stopped = True
        self._session.stop_scoring()
        self.follow()

    def follow(self) -> None:
        """Replace what has become stale, and work on the most urgent of the rest."""
        if not self._active or self._session.pairing is None:
            return
        for name in _DOING:
            plan, task = self._plan(name), self.tasks.get(name)
            if plan is None:
                self.tasks.pop(name, None)
            elif task is None or task.key != plan[0]:
                self.tasks[name] = Task(*plan)
        held = self._stopped or self.waiting or self._awaits_kernels()
        due = [name for name in self._unfinished() if not held or name in _QUICK]
        if self._stopped:  # what asks nothing of the model still follows the user's choices
            due = [name for name in due if name in ("quality", "groups")]
        task = self.tasks[due[0]] if due else None
        if task is not self._running:
            self._put_down()
            self._running = task
            if task:
                arrive, fail = partial(self._arrive, task), partial(self._fail, task)
                self._session.runner.stream(_KEY, task.advance, arrive, fail, BACKGROUND)
        self.changed.emit()

    def status(self) -> Status:
        left, scoring = self._unfinished(), self._session.scoring
        running = next((name for name in left if self.tasks[name] is self._running), None)
        if running:
            progress = sum(task.progress for task in self.tasks.values()) / len(self.tasks)
            return Status(_DOING[running], True, progress)
        if self.waiting and not self._stopped:
            return Status("Waiting for Start", scoring is not None, scoring, can_start=True)
        if scoring is not None:
            return Status("Scoring all rows", True, scoring)
        if left and not self._stopped and self._awaits_kernels():
            return Status("Preparing fast explanations, once only", True)
        if any(task.problem for task in self.tasks.values()) or self._session.scoring_problem:
            return Status("Some of this could not be worked out", can_start=True)
        if left or "answers" not in self.tasks:
            return Status("Stopped", can_start=True)
        return Status("Done")

    def _unfinished(self) -> list[str]:
        names = dict.fromkeys([*_QUICK, *self.first, *_DOING])
        return [name for name in names if name in self.tasks and not self.tasks[name].done]

    def _awaits_kernels(self) -> bool:
        """A fitted estimator may get a compiled copy, which is exact and far quicker."""
        pairing = self._session.pairing
        assert pairing is not None
        return (
            self._compiler.busy and pairing.kind == "table" and pairing.model.estimator is not None
        )

    def _plan(self, name: str) -> Plan | None:
        """None for an analysis that does not apply, or whose inputs are not there yet."""
        pairing, survey, scored = self._session.pairing, self.survey, self._session.scored
        assert pairing is not None
        if name == "survey":
            return (pairing, self._awaits_kernels()), lambda: iter([Survey.of(pairing)])
        if survey is None:
            return None
        output, groups = self.output, self._session.state.groups
        answers, grouping = self.result("answers"), self.grouping
        effects = self.result("effects")
        finished = effects if effects and self.tasks["effects"].done else None
        if name == "answers" and scored:
            return scored, lambda: iter([Answers.of(scored)])
        if name == "answers" and survey.speed.slow:
            return survey, survey.sampled_answers
        if name == "quality" and answers:
            return (answers, output), lambda: iter([quality(answers, output)])
        if name == "gallery" and pairing.kind != "image":
            return (survey, output), partial(survey.gallery, output)
        if pairing.kind != "table":
            return None
        if name == "groups" and answers and grouping:
            pushes = effects if self._stopped else finished
            inputs = grouping, answers, output, pushes
            return inputs, lambda: iter(
                [compare(pairing.table, grouping, answers.judged(), output, pushes)]
            )
        if name == "effects" or (name == "pairs" and survey.has_pairs(groups)):
            return (survey, output, groups), partial(
                survey.effects, output, groups, name == "pairs"
            )
        if name == "review" and finished:
            return finished, partial(survey.review, finished)
        if name == "permutation" and survey.has_labels:
            return (survey, groups), lambda: _judging(survey).permutation(groups)
        return (survey, survey.rule_book) if name == "rules" else None

    def _put_down(self) -> None:
        self._session.runner.cancel(_KEY)
        self._running = None

    def _arrive(self, task: Task, news: tuple[Any, float, bool, str]) -> None:
        before = task.result, task.progress
        task.result, task.progress, task.done, task.problem = news
        if task.done:
            self.follow()
        elif task.result is not before[0] or task.progress != before[1]:
            self.changed.emit()

    def _fail(self, task: Task, error: BaseException) -> None:
        self._arrive(task, (None, 1.0, True, problem(error)))


def _judging(survey: Survey) -> Survey:
    """On its training rows, a stand-in would seem to gain from columns of pure noise."""
    rows = np.arange(len(survey.pairing.table))
    return replace(survey, truth=judging_truth(survey.pairing.model, survey.truth, rows))
