"""Choosing the Python that a model was trained in."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.models import VersionMismatch
from xai_desktop.files.models.host.pythons import Python, find_pythons, inspect_python
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.opening.question_dialog import QuestionDialog
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.widgets import Label, button, column, isolate, tooltip

_PATH = Qt.ItemDataRole.UserRole


class PythonPicker(QuestionDialog):
    """`cause` is the error that led here, if one did. No Python is run until one is chosen."""

    chosen = Signal(str)

    def __init__(
        self, model: str, cause: XaiError | None = None, parent: QWidget | None = None
    ) -> None:
        mismatch = cause if isinstance(cause, VersionMismatch) else None
        why = tr("The model runs there, with the libraries that it was trained with.")
        if mismatch:
            why = tr(
                "“{name}” was saved by {library} {saved_version}. "
                "It could give wrong numbers in {own_version}, so it needs its own Python.",
                name=isolate(Path(model).name),
                library=mismatch.library,
                saved_version=mismatch.saved,
                own_version=mismatch.running,
            )
        super().__init__(tr("Choose the model's Python"), why, tr("Run it there"), parent)
        self._mismatch, self._folder = mismatch, str(Path(model).parent)
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Pythons on this computer"))
        self.list.setIconSize(QSize(20, 20))
        self.list.setMinimumHeight(200)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.currentRowChanged.connect(self._enable)
        self.list.itemDoubleClicked.connect(self.accept)
        self.accepted.connect(self._choose)
        self.browse = button(tr("Another Python…"), self._browse, icon_name="folder-open")
        self.buttons.insertWidget(0, self.browse)
        note = Label(
            tr("Nothing is installed or changed in the Python that you choose."),
            "small",
            "faint",
            wrap=True,
        )
        self.set_content(column(self.list, note, spacing=GRID // 2), 600)
        self._enable()
        self.jobs = jobs_of(self)
        self.jobs.call("find", partial(find_pythons, near=model), self._list, self._fail)

    def add(self, program: str) -> None:
        self.jobs.call("add", partial(inspect_python, program), self._put_first, self._fail)

    def _list(self, found: list[Python]) -> None:
        found.sort(key=lambda one: (not self._suits(one), not one.libraries))
        for python in found:
            self.list.addItem(self._item(python))
        if found and self._suits(found[0]):
            self.list.setCurrentRow(0)
        elif mismatch := self._mismatch:
            text = tr(
                "None of these has {library} {version}. Ask whoever trained the "
                "model, or make an environment, install it there, and choose its python:",
                library=mismatch.library,
                version=mismatch.saved,
            )
            commands = f"python -m venv old\npip --python old install {mismatch.packages}"
            self.message.show_message(f"{text}\n{commands}")
        elif not found:
            self.message.show_message(tr("No other Python was found. Choose its program yourself."))
        self.adjustSize()

    def _put_first(self, python: Python) -> None:
        self.message.clear()
        self.list.insertItem(0, self._item(python))
        self.list.setCurrentRow(0)

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")

    def _suits(self, python: Python) -> bool:
        return bool(self._mismatch and python.suits(self._mismatch.library, self._mismatch.saved))

    def _item(self, python: Python) -> QListWidgetItem:
        libraries = ", ".join(f"{name} {version}" for name, version in python.libraries.items())
        suits = self._suits(python)
        title = f"{isolate(python.name)}  ·  {libraries or tr('no model library found')}"
        if suits:
            title = f"{title}  ·  {tr('matches', context='verb')}"
        item = QListWidgetItem(f"{title}\n{python.path}")
        item.setIcon(icon("check-circle-fill", "good") if suits else icon("terminal-window"))
        item.setToolTip(tooltip(python.path))
        item.setData(_PATH, python.path)
        item.setSizeHint(QSize(0, 6 * GRID))
        return item

    def _browse(self) -> None:
        # A link must stay a link: an environment's python points to one without its packages.
        program, _ = QFileDialog.getOpenFileName(
            self,
            tr("Choose a python program"),
            self._folder,
            options=QFileDialog.Option.DontResolveSymlinks,
        )
        if program:
            self.add(program)

    def _enable(self) -> None:
        self.confirm.setEnabled(self.list.currentRow() >= 0)

    def _choose(self) -> None:
        self.chosen.emit(self.list.currentItem().data(_PATH))
