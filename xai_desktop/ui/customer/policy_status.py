"""Which policy is in use, and whether it differs from its file."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QWidget

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lending.policy import parse_policy
from xai_desktop.messages import joined, tr
from xai_desktop.ui.jobs import jobs_of, listen
from xai_desktop.ui.widgets import (
    Badge,
    InlineMessage,
    Label,
    Popover,
    button,
    column,
    isolate,
    no_mnemonic,
    row,
)
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.policy_file import PolicyFile, PolicyState

_WIDEST_TITLE = 260


class PolicyStatus(QWidget):
    """It hides while there is no policy, and under a package."""

    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending, self.jobs = lending, jobs_of(self)
        self.title, self.badge = button("", kind="quiet"), Badge()
        self.about, self.message = Label(wrap=True), InlineMessage()
        self.save = button(tr("Save to the file"), lambda: self._act(PolicyFile.save_back))
        self.revert = button(tr("Go back to the file"), lambda: self._act(PolicyFile.revert))
        content = holder(column(self.about, self.message, row(self.save, self.revert, None)))
        content.setFixedWidth(400)
        self.popover = Popover(content, self.title)
        self.title.clicked.connect(self._open)
        self.setLayout(row(self.title, self.badge, spacing=4))
        self.hide()
        listen(self, lending.changed, self.refresh)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._look()  # the user may have been in a text editor

    def refresh(self) -> None:
        file = None if self._lending.package else self._lending.policy_file
        state = file.state if file and self._lending.policy else None
        self.setVisible(state is not None)
        if state is None:
            return
        cut = self.title.fontMetrics().elidedText(
            state.title, Qt.TextElideMode.ElideMiddle, _WIDEST_TITLE
        )
        self.title.setText(no_mnemonic(cut))
        mark, about = _words(state)
        name = joined(tr("Policy: {title}.", title=state.title), mark)
        self.title.setAccessibleName(name.text)
        self.badge.set(mark, "warn" if state.is_changed else "muted", about)
        self.about.setText(f"{isolate(state.title)}\n\n{about}")
        is_unsaved = state.is_changed or state.lacks_group
        self.save.setVisible(bool(state.file) and is_unsaved and not state.is_example)
        self.save.setText(
            tr("Replace the file") if state.is_changed_outside else tr("Save to the file")
        )
        self.revert.setVisible(state.is_changed and not state.is_file_gone)

    def _look(self) -> None:
        if file := self._lending.policy_file:
            self.jobs.call("look", file.look, lambda _: self.refresh(), self._fail, lane=DISK)

    def _open(self) -> None:
        self.message.clear()
        self._look()
        self.popover.open()

    def _act(self, act: Callable[..., None]) -> None:
        def use(text: str, file_text: str) -> None:
            if file is self._lending.policy_file:
                try:
                    self._lending.use_policy(parse_policy(text, path), text, path, file_text)
                except XaiError as error:  # it does not fit the model
                    fail(error)

        def fail(error: BaseException) -> None:
            self._fail(error)
            self.popover.open()

        if file := self._lending.policy_file:
            path = file.path
            self.popover.hide()
            act(file, use, fail)

    def _fail(self, error: BaseException) -> None:
        self.refresh()
        self.message.show_message(problem(error), "error")
        self.popover.open()


def _words(state: PolicyState) -> tuple[str, str]:
    """For the badge, and in full."""
    if state.file is None:
        about = tr("It is kept on this computer only. To share it, choose Save as in Policy.")
        return tr("No file"), about
    file = isolate(str(state.file))
    if state.is_file_gone:
        about = tr("Its file, “{file}”, cannot be read. It stays in use as it was.", file=file)
        return tr("File missing"), about
    if state.is_changed_outside:
        about = tr(
            "Its file, “{file}”, was changed outside this window, and those changes are not in "
            "use.",
            file=file,
        )
        return tr("File changed"), about
    if state.is_changed:
        about = (
            tr("It differs from the example's own. Going back to the file drops the changes.")
            if state.is_example
            else tr(
                "It differs from “{file}”. Going back to the file drops the changes.", file=file
            )
        )
        return tr("Changed"), about
    if state.is_example:
        return "", tr("It is as in the example's own.")
    same = tr("It is as in “{file}”.", file=file)
    local = tr("Its comparison group is kept on this computer only.") if state.lacks_group else ""
    return "", joined(same, local).text
