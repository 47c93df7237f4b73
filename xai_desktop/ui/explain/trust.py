"""Runs the trust check of the current case, but only while it is on view."""

from typing import Any

from PySide6.QtCore import QObject

from xai_desktop.engine.overview.trust import trust_steps
from xai_desktop.faults import problem
from xai_desktop.ui.explain.explaining import METHODS, Explaining
from xai_desktop.ui.explain.panes.trust import TrustPane
from xai_desktop.ui.session import BACKGROUND, Session


class TrustCheck(QObject):
    def __init__(self, session: Session, explaining: Explaining, pane: TrustPane) -> None:
        super().__init__(pane)
        self._runner, self._explaining, self._pane = session.runner, explaining, pane
        self._wanted = self._current = False
        explaining.outdated.connect(self._outdate)
        explaining.arrived.connect(self._run)
        explaining.withdrawn.connect(self._drop)
        explaining.failed.connect(self._drop)
        session.pairing_changed.connect(self.stop)

    @property
    def busy(self) -> bool:
        return self._runner.running("trust")

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        if wanted:
            self._run()
        elif self.busy:
            self.stop()

    def stop(self) -> None:
        self._runner.cancel("trust")
        self._current = False
        self._pane.clear()

    def _outdate(self, name: str) -> None:
        if name in METHODS:
            self._runner.cancel("trust")
            self._current = False
            self._pane.set_stale(True)

    def _drop(self, name: str, *_: object) -> None:
        if name in METHODS:
            self.stop()

    def _run(self, *_: object) -> None:
        results: list[Any] = [self._explaining.newest.get(name) for name in METHODS]
        case = self._explaining.case
        if self._wanted and not self._current and case and all(r and r.done for r in results):
            self._current = True
            self._runner.stream(
                "trust",
                lambda: trust_steps(case(), *results),
                self._pane.show_result,
                lambda error: self._pane.show_error(problem(error)),
                BACKGROUND,
            )
