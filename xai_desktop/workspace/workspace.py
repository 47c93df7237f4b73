"""The user's document, and all that works on it. The window and the command line only use it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xai_desktop.tasks import Analysis, Scheduler, Task
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.branch import Branch
from xai_desktop.workspace.commands import TogglePin
from xai_desktop.workspace.opener import Opener
from xai_desktop.workspace.saved.saver import Saver

if TYPE_CHECKING:
    from xai_desktop.workspace.exhibits.exhibiting import Exhibiting, Showing
    from xai_desktop.workspace.explaining import Explaining
    from xai_desktop.workspace.lending import LendingSession
    from xai_desktop.workspace.overview.surveying import Surveying
    from xai_desktop.workspace.pairing import Pairing
    from xai_desktop.workspace.report import Request
    from xai_desktop.workspace.saved.reopening import Reopening
    from xai_desktop.workspace.scoring import Scoring
    from xai_desktop.workspace.state import ExplainWork


def is_saved_work(path: str) -> bool:
    return Path(path).suffix.lower() == ".xai"


class Workspace(BaseWorkspace):
    """Its parts are made, and begin to work, when they are first asked for.

    That keeps start-up light, and a script pays only for what it uses.
    """

    def __init__(
        self, scheduler: Scheduler | None = None, trust: bool = False, python: str | None = None
    ) -> None:
        super().__init__(scheduler)
        self.opener = Opener(self, trust, python)
        self.branch = Branch(self, python)
        self.saver = Saver(self, self)
        self._script_jobs = self.jobs()

    @cached_property
    def explaining(self) -> "Explaining":
        from xai_desktop.workspace.explaining import Explaining

        explaining = Explaining(self)

        def follow(name: str, snapshot: object) -> None:
            if getattr(snapshot, "done", True):
                self.saver.follow_soon()

        explaining.arrived.connect(follow)
        explaining.follow()
        return explaining

    @cached_property
    def scoring(self) -> "Scoring":
        from xai_desktop.workspace.scoring import Scoring

        return Scoring(self)

    @cached_property
    def surveying(self) -> "Surveying":
        from xai_desktop.workspace.overview.surveying import Surveying

        return Surveying(self, self.scoring)

    @cached_property
    def lending(self) -> "LendingSession":
        from xai_desktop.workspace.lending import LendingSession

        lending = LendingSession(self, self.branch)
        for signal in (lending.changed, lending.reviewed):
            signal.connect(self.saver.follow_soon)
        lending.changed.connect(self.saver.changed.emit)  # a record can be saved at once
        return lending

    @cached_property
    def reopening(self) -> "Reopening":
        from xai_desktop.workspace.saved.reopening import Reopening

        return Reopening(
            self, self.opener, self.saver, lambda: self.explaining, lambda: self.lending
        )

    def reopen(self, path: Path) -> None:
        """Saved work, in place of what is open."""
        module = partial(import_module, "xai_desktop.workspace.saved.reopening")  # it is heavy
        self.saver.reading.start(
            module, lambda _: self.reopening.open(path), self.saver.failed.emit
        )

    def toggle_pin(self) -> None:
        """Of the case as it is shown, with the methods that were asked for."""
        self.apply(TogglePin(tuple(sorted(self.explaining.requested))))

    def explanation(
        self, method: str, pairing: "Pairing", options: Mapping[str, Any] | None = None
    ) -> Analysis:
        """Of the case of any of its pairings, with the document's settings and these `options`."""
        from xai_desktop.engine.methods import METHODS
        from xai_desktop.workspace.analyses import CaseAnalyses

        document, pairing = self.document, self.deciding(pairing)
        case = CaseAnalyses(pairing, document.states[document.position(pairing)].case)
        chosen = document.options_for(METHODS[method], pairing)
        return case.explanation(METHODS[method], chosen | dict(options or {}))

    def run(self, analysis: Analysis, listener: Callable[[Task], object] = lambda _: None) -> Any:
        """Waits for its result, which may be cached, or raises its error."""
        task = self._script_jobs.watch("run", analysis, listener)
        self.wait(lambda: not self._script_jobs.busy)
        if task.error:
            raise task.error
        return task.result

    def exhibited(self, requests: "Sequence[Request]") -> "list[Showing]":
        """Waits for them all."""
        self._exhibiting.want(requests)
        self.wait(lambda: self._exhibiting.done)
        showings = [self._exhibiting.showings[request] for request in requests]
        self._exhibiting.want(())
        return showings

    @cached_property
    def _exhibiting(self) -> "Exhibiting":
        from xai_desktop.workspace.exhibits.exhibiting import Exhibiting

        return Exhibiting(self)

    def wait(self, until: Callable[[], object] | None = None) -> None:
        """Lets the work go on until that holds, or until none is left. The window never does."""
        self.scheduler.wait(until)

    def explained(self) -> "ExplainWork":
        return self.explaining.work()

    def lending_in_use(self) -> "LendingSession | None":
        return vars(self).get("lending")

    def close(self) -> None:
        """Unsaved work stays in its recovery file. No model can hold it up."""
        if lending := self.lending_in_use():
            lending.dockets.flush()
        self.saver.close()
        super().close()
        self.opener.close()
        self.branch.close()
