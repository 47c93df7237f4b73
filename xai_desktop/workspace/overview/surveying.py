"""Runs the Overview's analyses one at a time, and only while asked to."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.overview.sizes import Size
from xai_desktop.engine.selection import Grouping
from xai_desktop.messages import Phrase, tr
from xai_desktop.tasks import Analysis, Signal, Task
from xai_desktop.workspace import analyses
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.commands import GroupRows
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.overview.groups import compare, first_split
from xai_desktop.workspace.overview.quality import Answers, judging_truth, quality
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.scoring import Scoring
from xai_desktop.workspace.status import BACKGROUND, Status

_DOING = {
    "survey": Phrase("Timing the model"),
    "scan": Phrase("Scoring pictures"),
    "answers": Phrase("Scoring a sample of rows"),
    "quality": Phrase("Comparing with the outcomes"),
    "groups": Phrase("Comparing groups"),
    "effects": Phrase("Computing Shapley values"),
    "review": Phrase("Looking for findings"),
    "permutation": Phrase("Shuffling columns"),
    "pairs": Phrase("Computing interactions"),
    "gallery": Phrase("Picking cases"),
    "rules": Phrase("Searching for rules"),
    "heat": Phrase("Drawing heat maps"),
    "focus": Phrase("Finding where it looks"),
}
_QUICK = ("survey", "scan", "answers", "quality", "groups")  # run first, and need no go-ahead
_BOUNDED = ("heat", "focus")  # nor do these, which show each picture as it is done

Plan = tuple[Hashable, Callable[[], Iterator[Any]]]  # what the work depends on, and the work


class Surveying:
    def __init__(self, workspace: BaseWorkspace, scoring: Scoring) -> None:
        self.changed: Signal[[]] = Signal()
        self.first: Sequence[str] = ()  # the analyses of the page in view
        self.tasks: dict[str, Task] = {}
        self._workspace, self._scoring, self._jobs = workspace, scoring, workspace.jobs()
        self._active = self._stopped = self._allowed = False
        self._running: Task | None = None
        self._usual_grouping: Grouping | None = None
        self._browsed: tuple[int, int] | None = None  # the event then, and another of several
        self._chosen_size: Size | None = None
        workspace.pairing_changed.connect(self._forget)
        workspace.host_stopped.connect(lambda _: self.stop())
        for signal in (workspace.changed, scoring.changed, workspace.kernels.changed):
            signal.connect(self.follow)

    @property
    def survey(self) -> Survey | None:
        survey = self.result("survey")
        return survey and survey.sized(self._chosen_size, self._workspace.pairing)

    @property
    def output(self) -> int:
        """The position of the class to explain: the event, or another of several to look at."""
        event = self._workspace.pairing.event if self._workspace.pairing else 0
        return self._browsed[1] if self._browsed and self._browsed[0] == event else event

    @property
    def has_policy(self) -> bool:
        """Whether a lending policy sets the event and the cutoff."""
        return self._workspace.has_policy

    @property
    def has_cutoff(self) -> bool:
        """Whether one was chosen in place of the model's own."""
        return bool((pairing := self._workspace.pairing) and pairing.decision.cutoff is not None)

    @property
    def grouping(self) -> Grouping:
        state = self._workspace.document.current
        if self._usual_grouping is None:
            self._usual_grouping = Grouping(first_split(state.pairing.table, state.pairing.outcome))
        return state.grouping or self._usual_grouping

    @property
    def knows_its_speed(self) -> bool:
        """Whether the model has been timed, and will get no quicker."""
        return self.survey is not None and not self._awaits_kernels()

    @property
    def waiting(self) -> bool:
        """Whether a slow model is waiting for Start."""
        slow = self.survey is not None and self.survey.speed.slow and not self._allowed
        return slow and any(name not in _QUICK + _BOUNDED for name in self._unfinished())

    @property
    def scoring_problem(self) -> str:
        """Why there are no scores to work from, if that is so."""
        tasks = (self.tasks.get(name) for name in ("survey", "scan", "answers"))
        return self._scoring.problem or "".join(task.problem for task in tasks if task)

    def result(self, name: str) -> Any:
        task = self.tasks.get(name)
        return task.result if task else None

    def choose_output(self, output: int) -> None:
        """Of two classes, it becomes the event in every tab."""
        if (pairing := self._workspace.pairing) and len(pairing.model.classes or ()) > 2:
            self._browsed = pairing.event, output
        else:
            self._workspace.choose_event(output)
        self.follow()

    def choose_cutoff(self, cutoff: float | None) -> None:
        self._workspace.choose_cutoff(cutoff)

    def choose_size(self, size: Size) -> None:
        self._chosen_size = size
        self.follow()

    def regroup(self, grouping: Grouping) -> None:
        self._workspace.apply(GroupRows(grouping))

    def set_active(self, active: bool) -> None:
        self._active = active
        if active:
            self.follow()
        else:
            self._put_down()

    def start(self) -> None:
        self._stopped, self._allowed = False, True
        self.tasks = {name: task for name, task in self.tasks.items() if not task.error}
        self._scoring.start()

    def stop(self) -> None:
        self._stopped = True
        self._scoring.stop()
        self.follow()

    def follow(self) -> None:
        """Replaces what has become stale, and works on the most urgent of the rest."""
        if not self._active or (pairing := self._workspace.pairing) is None:
            return
        planned = {}
        for name in _DOING:
            if (plan := self._plan(name, pairing)) is None:
                self.tasks.pop(name, None)
                continue
            analysis = planned[name] = Analysis((name, plan[0]), plan[1], lane_of(pairing))
            if name not in self.tasks or self.tasks[name].key != analysis.key:
                self.tasks[name] = self._workspace.scheduler.task(analysis)
        held = self._stopped or self.waiting or self._awaits_kernels()
        due = [name for name in self._unfinished() if not held or name in _QUICK]
        if self._stopped:  # what asks nothing of the model still follows the user's choices
            due = [name for name in due if name in ("quality", "groups")]
        if not due:
            self._put_down()
        elif self.tasks[due[0]] is not self._running:
            task = self._jobs.watch("overview", planned[due[0]], self._arrive, BACKGROUND)
            self._running = self.tasks[due[0]] = task
        self.changed.emit()

    def status(self) -> Status:
        left, scoring = self._unfinished(), self._scoring.progress
        running = next((name for name in left if self.tasks[name] is self._running), None)
        if running:
            progress = sum(task.progress for task in self.tasks.values()) / len(self.tasks)
            return Status(_DOING[running].text, True, progress)
        if self.waiting and not self._stopped:
            return Status(tr("Waiting for Start"), scoring is not None, scoring, can_start=True)
        if scoring is not None and "scan" not in self.tasks:  # which waits for no other scores
            return Status(tr("Scoring all rows"), True, scoring)
        if left and not self._stopped and self._awaits_kernels():
            return Status(tr("Preparing fast explanations, once only"), True)
        if any(task.error for task in self.tasks.values()) or self._scoring.problem:
            return Status(tr("Some of this could not be worked out"), can_start=True)
        if left or "answers" not in self.tasks:
            return Status(tr("Stopped"), can_start=True)
        return Status(tr("Done"))

    def _forget(self) -> None:
        self._put_down()
        self.tasks = {}
        self._usual_grouping = self._browsed = self._chosen_size = None
        self._stopped = self._allowed = False

    def _unfinished(self) -> list[str]:
        names = dict.fromkeys([*_QUICK, *self.first, *_DOING])
        return [name for name in names if name in self.tasks and not self.tasks[name].done]

    def _awaits_kernels(self) -> bool:
        """A fitted estimator may get a compiled copy, which is exact and far quicker."""
        pairing = self._workspace.pairing
        return self._workspace.kernels.compiling and pairing is not None and pairing.may_compile

    def _plan(self, name: str, pairing: Pairing) -> Plan | None:
        """None for an analysis that does not apply, or whose inputs are not there yet."""
        survey, scored = self.survey, self._scoring.scored
        if name == "survey":
            timed = self._workspace.scheduler.result(analyses.timing_key(pairing))
            speed = timed.speed if timed and pairing.by_columns else None
            key = self._awaits_kernels(), analyses.timing_key(pairing)
            return key, lambda: iter([Survey.of(pairing.base, speed)])
        if survey is None:
            return None
        if pairing.kind == "image" and name != "quality":
            return self._plan_for_pictures(name, survey)
        # What does not depend on the cutoff is not worked out again when that moves.
        deciding, named = survey, pairing.deciding(DecisionSettings(names=pairing.decision.names))
        survey = self.result("survey").sized(self._chosen_size, named)
        output, groups, answers = self.output, self._workspace.state.groups, self.result("answers")
        effects = self.result("effects")
        finished = effects if effects and self.tasks["effects"].done else None
        if name == "answers" and scored and scored.model is pairing.model:
            return pairing, lambda: iter([Answers.of(scored)])
        if name == "answers" and survey.speed.slow:
            return (self.result("survey"), pairing), deciding.sampled_answers
        if name == "quality" and answers:
            return (answers, output), lambda: iter([quality(answers, output)])
        if name == "gallery" and pairing.gallery_size:
            return (survey, output), partial(survey.gallery, output)
        if not pairing.by_columns:
            return None
        if name == "groups" and answers:
            pushes, grouping = effects if self._stopped else finished, self.grouping
            return (grouping, answers, output, pushes), lambda: iter(
                [compare(pairing.table, grouping, answers.judged(), output, pushes)]
            )
        if name == "effects" or (name == "pairs" and survey.has_pairs(groups)):
            steps = partial(survey.effects, output, groups, name == "pairs")
            return (survey, output, groups), steps
        if name == "review" and finished:
            return finished, partial(survey.review, finished)
        if name == "permutation" and survey.has_labels:
            judge = deciding if len(pairing.model.classes or ()) > 2 else survey  # by accuracy
            return (judge, groups), lambda: _judging(judge).permutation(groups)
        rules = (deciding, groups), partial(deciding.rule_book, groups)
        return rules if name == "rules" else None

    def _plan_for_pictures(self, name: str, survey: Survey) -> Plan | None:
        pictures, size, scan = self.result("survey").pictures, survey.size, self.tasks.get("scan")
        if name == "scan":
            model, known = survey.pairing.model, self._scoring.scored
            return survey, partial(pictures.scan, model, size.pictures, known)
        if not (gallery := scan and scan.done and scan.result):
            return None
        if name == "focus":
            wanted = self.output if len(gallery.model.classes or ()) > 2 else 0
            return (gallery, wanted), partial(
                pictures.focus, gallery.answers, size.pictures, wanted
            )
        if name == "heat":
            return gallery, partial(pictures.heated, gallery)
        return (gallery, lambda: iter([gallery.answers])) if name == "answers" else None

    def _put_down(self) -> None:
        self._jobs.cancel("overview")
        self._running = None

    def _arrive(self, task: Task) -> None:
        if not task.done:
            self.changed.emit()
        elif not self._workspace.notice_crash(task):
            self.follow()


def _judging(survey: Survey) -> Survey:
    """On its training rows, a stand-in would seem to gain from columns of pure noise."""
    rows = np.arange(len(survey.pairing.table))
    return replace(survey, truth=judging_truth(survey.pairing.model, survey.truth, rows))
