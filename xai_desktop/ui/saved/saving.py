"""Save, the modified mark, and the copy of unsaved work. Heavy modules are imported on use."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.ui.runner import Runner
from xai_desktop.ui.saved.recovery import Keeper, RecoveryFile
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.ui.widgets.save_dialog import ask_where

if TYPE_CHECKING:
    from xai_desktop.files.saved import SavedWork
    from xai_desktop.ui.window import Window
    from xai_desktop.workspace.pairing import Pairing

_NEWS_MS = 100
_NO_CASE = object()


class Saving(QObject):
    """Unsaved work is never asked about: it is kept, and offered at the next start."""

    changed = Signal()  # `path` or `modified`

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.runner = Runner(self)
        self.message = InlineMessage(closable=True)
        self.path: Path | None = None
        self.modified = False
        self.shown: SavedWork | None = None  # a saved case that is on view without its model
        self._saved_case: Any = _NO_CASE
        self._saved_decision: Mapping[str, Any] | None = None
        self._record_origin: tuple[Any, Any] = (None, None)  # a reopened decision, and its model's
        self._came_with_case = False
        self._keeper = Keeper(self.runner, self.fail, self)
        self._unwritten: dict[Path, Callable[[], None]] = {}
        self._unsaved_inputs: Any = None  # of the applicant whose decision is unsaved
        self._warned = self._closed = False
        self._news = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._news.timeout.connect(self.follow)
        self.actions = {
            "save": self._action("&Save", self.save, "Ctrl+S"),
            "save as": self._action("Save &as…", self.save_as, "Ctrl+Shift+S"),
            "report": self._action("Export a re&port…", self.report, "Ctrl+Shift+E"),
        }
        window.menus.add_file_actions(self.actions.values())

    def begin(self) -> None:
        """Something else has been opened. What was unsaved stays in its recovery file."""
        self._unsaved_inputs, self._came_with_case = None, False
        self._keeper.hand_over()
        self.path, self.shown, self._saved_case = None, None, _NO_CASE
        self._saved_decision = self._decision()

    def adopt(self, work: "SavedWork", path: Path | None, draft: RecoveryFile | None) -> None:
        """The window now shows `work`, from a file or from a recovery file."""
        self._keeper.hand_over()
        if path:
            self._window.remember_work(path)
        self.path, self._keeper.draft = path if work.case else None, draft
        if work.decision is not None:
            self._record_origin = (work.decision, work.origin)
            self._came_with_case = work.case is not None
            self._saved_decision = None if draft else work.decision
        if work.case:
            self._saved_case = None if draft else self._case()
        self.follow()

    def go_on(self, unchanged: bool) -> None:
        """What was `shown` now has its model. Other results never replace the file unasked."""
        self.shown, self.path = None, self.path if unchanged else None
        self._saved_case = self._case() if self.path else None
        self.follow()

    def follow_soon(self) -> None:
        """Call it whenever the work may have changed. It stays out of an edit's way."""
        if self._saved_case is _NO_CASE:
            self.follow()
        elif not self._news.isActive():
            self._news.start()

    def follow(self) -> None:
        if self._closed:
            return
        decision = self._decision()
        has_work = bool(self._session.pairing or self.shown or decision)
        for action in self.actions.values():
            action.setEnabled(has_work)
        case = self._case()
        if self._saved_case is _NO_CASE and case:
            self._saved_case = case
        inputs = decision and decision["applicant"]["inputs"]
        if self._unsaved_inputs not in (None, inputs):
            self._keeper.hand_over()  # the officer has gone on to another customer
        self._unsaved_inputs = inputs if self._is_unsaved(decision) else None
        unsaved = self._keeper.draft is not None if self.shown else self._case_is_unsaved(case)
        self.modified = unsaved or self._unsaved_inputs is not None
        if self.modified:
            self._keeper.keep_soon(self._gatherer())
        else:
            self._keeper.discard()
        self.changed.emit()

    def keep_now(self) -> None:
        """Something has gone wrong, so the copy of unsaved work does not wait for its timer."""
        self.follow()
        self._keeper.write_or_report()

    def save(self) -> None:
        self.save_to(self.path) if self.path and not self._is_record() else self.save_as()

    def save_as(self) -> None:
        title = "Save this customer's record" if self._is_record() else "Save the work"
        name = self._record_name() if self._is_record() else self._name()
        if path := ask_where(self._window, title, f"{name}.xai", "Saved work"):
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        """On the Customer tab, the decision alone; else the case, and any decision with it."""
        pairing = None if self.shown else self._session.pairing
        is_record, gather = self._is_record(), self._gatherer()
        case, decision = self._case(), self._decision()

        def write() -> None:
            from xai_desktop.files.saved import write_work
            from xai_desktop.workspace.saved.saving import completed, decision_alone

            work = gather()
            if is_record:
                work = decision_alone(work)
            elif pairing and work.case:
                work = completed(work, pairing)
            with self._keeper.writing:
                write_work(path, work)

        def done(_: None) -> None:
            self._unwritten.pop(path, None)
            self._window.tell(f"Saved as “{path.name}”")
            self._window.remember_work(path)
            self._saved_decision = decision
            if not is_record and (self.shown or pairing is self._session.pairing):
                self.path, self._saved_case = path, case
                self._keeper.discard()
            self.follow()

        def failed(error: BaseException) -> None:
            self._unwritten.pop(path, None)
            self.fail(error)

        self.message.clear()
        self._unwritten[path] = write
        self.runner.call(f"save {path}", write, done, failed)

    def report(self) -> None:
        from xai_desktop.ui.documents.report import ask_for_report

        if not (self._session.pairing or self.shown):
            self.message.show_message("A report is about a case or the Overview. Open a model.")
            return
        overview = self._window.built("overview")
        about = "overview" if overview and overview.isVisible() else "report"
        if path := ask_for_report(self._window, f"{self._name()} {about}"):
            self.report_to(path)

    def report_to(self, path: Path) -> None:
        from xai_desktop.ui.documents.report import save_report

        overview: Any = self._window.built("overview")
        is_overview = overview is not None and overview.isVisible()
        pairing = self._session.pairing

        if is_overview:
            overview.fill()

        def write(work: "SavedWork") -> None:
            current = is_overview and pairing is self._session.pairing
            if current and overview.status().busy and not self._closed:
                QTimer.singleShot(_NEWS_MS, self, partial(write, work))  # Stop ends the wait too
                return
            try:
                save_report(work, path, overview if current else None)
                self._window.tell(f"Saved the report as “{path.name}”")
            except XaiError as error:
                self.fail(error)

        self.runner.call("report", self._gatherer(with_case=True), write, self.fail)

    def fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")

    def shut_down(self) -> bool:
        """False, once, if closing now would lose work."""
        if self._closed:
            return True
        try:
            self.follow()
            while self._unwritten:
                path, write = self._unwritten.popitem()
                self.runner.cancel(f"save {path}")
                write()
            self._keeper.write()
        except Exception as error:  # no fault may keep the window from closing
            why = problem(error, advice="")
            if not self._warned:
                self._warned = True
                text = f"Your work is not saved. {why} Save it elsewhere, or close again."
                self.message.show_message(text, "error", [("Save as…", self.save_as)])
                return False
        self._closed = True
        self._keeper.let_go()
        return True

    def _action(self, text: str, run: Callable[[], None], keys: str) -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(keys), enabled=False)
        action.triggered.connect(lambda: run())
        return action

    def _name(self) -> str:
        subject = self.shown.case if self.shown else self._session.pairing
        return Path(self.path or (subject.title if subject else "work")).stem

    def _record_name(self) -> str:
        decision = self._decision()
        assert decision is not None
        return f"decision {decision['applicant'].get('reference', '')}".strip()

    def _is_record(self) -> bool:
        customer = self._window.built("customer")
        alone = not (self._session.pairing or self.shown)
        return bool(self._decision() and customer and (alone or customer.isVisible()))

    def _decision(self) -> Mapping[str, Any] | None:
        customer: Any = self._window.built("customer")
        return customer.record() if customer else None

    def _case(self) -> Any:
        """What the user has chosen, as opposed to what follows from it."""
        view: Any = self._window.built("explain")
        if not (view and self._session.pairing):
            return None
        options = [pane.options() for pane in view.panes.values()]
        return self._session.state, view.shap.target, options

    def _case_is_unsaved(self, case: Any) -> bool:
        saved = self._saved_case
        if case is None or saved is None or self.path:
            return case is not None and case != saved
        # Browsing rows is no work, unless the row is part of a file.
        return (replace(case[0], row=saved[0].row), *case[1:]) != saved

    def _is_unsaved(self, decision: Mapping[str, Any] | None) -> bool:
        """One that the officer has only looked at can be had again."""
        if not decision or decision == self._saved_decision:
            return False
        reviewed = any(decision["review"].get(key) for key in ("signed", "override", "reason"))
        return reviewed or decision["applicant"].get("row") is None

    def _gatherer(self, with_case: bool = False) -> Callable[[], "SavedWork"]:
        """Takes the work as it is now; the function that it gives may run on a worker."""
        from xai_desktop.files.saved import SavedWork
        from xai_desktop.workspace.saved.saving import gathered

        decision, shown = self._decision(), self.shown
        pairing: Pairing | None = self._session.pairing
        reopened, origin = self._record_origin
        # A reopened decision belongs to its own model, whatever is open beside it.
        is_reopened = bool(decision and reopened and decision["result"] == reopened["result"])
        if shown:
            return lambda: replace(shown, decision=decision if is_reopened else shown.decision)
        if pairing is None or (is_reopened and self._is_record() and not with_case):
            return lambda: SavedWork(origin=origin, decision=decision)
        if is_reopened and not self._came_with_case:
            decision = None
        view: Any = self._window.view("explain")
        return partial(gathered, pairing, self._session.state, view.work(), decision)
