"""Making or choosing the lender's key."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from xai_desktop.faults import problem
from xai_desktop.lending.signing import SigningKey, make_key, read_key
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.widgets import IconButton, Label, button, column, isolate, row, tooltip
from xai_desktop.ui.widgets.file_filters import open_filters
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.preferences import Preferences

_FIRST = "Branches know your packages by your key. Make it once, and keep its file safe."
_TELL = (
    "Give each branch this fingerprint by phone or on paper, never with the package. They type it "
    "in once. Never send the key's file."
)


class KeyBox(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, preferences: Preferences, owner: Callable[[], str]) -> None:
        """`owner` gives the name for a new key."""
        super().__init__()
        self.key: SigningKey | None = None
        self.path: Path | None = None
        self.jobs, self._preferences, self._owner = jobs_of(self), preferences, owner
        self.name, self.fingerprint = Label(elide=True), Label("", "small_strong")
        self.fingerprint.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        copy = IconButton("copy", tr("Copy the fingerprint"), self._copy)
        self._known = holder(column(self.name, row(self.fingerprint, None, copy), spacing=0))
        self.advice = Label(tr(_FIRST), "caption", "muted", wrap=True)
        self.make = button(tr("Make a key…"), self._make)
        self.choose = button(tr("Choose a key…"), self._choose)
        self.setLayout(column(self._known, self.advice, row(self.make, self.choose, None)))
        self._known.hide()
        if remembered := preferences.text("signing_key"):
            self._take(Path(remembered), read_key)

    def _make(self) -> None:
        name, kind = tr("head-office", context="a file's name"), tr("Key", context="for signing")
        if path := ask_where(self, tr("Keep the new key in a safe place"), f"{name}.key", kind):
            self._take(path, partial(make_key, name=self._owner()))

    def _choose(self) -> None:
        kinds = open_filters((tr("Key", context="for signing"), "*.key *.pem"))
        if path := QFileDialog.getOpenFileName(self, tr("Choose your key"), "", kinds)[0]:
            self._take(Path(path), read_key)

    def _take(self, path: Path, get: Callable[[Path], SigningKey]) -> None:
        def show(key: SigningKey) -> None:
            self.key, self.path = key, path
            self._preferences.update(signing_key=str(path))
            self.name.setText(f"{isolate(key.name)} · {isolate(path.name)}")
            self.fingerprint.setText(key.fingerprint)
            self.advice.setText(tr(_TELL))
            self._known.show()
            self.make.setText(tr("Make another…"))
            self.make.setToolTip(tooltip(tr("Every branch must then be given the new fingerprint")))
            self.choose.setText(tr("Choose another…"))
            self.changed.emit()

        def fail(error: BaseException) -> None:
            self.failed.emit(problem(error))

        self.jobs.call("key", partial(get, path), show, fail, lane=DISK)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.fingerprint.text())
