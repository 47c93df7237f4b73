"""Choosing the package that the branches have now."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from xai_desktop.faults import problem
from xai_desktop.files.models import ConsentNeeded
from xai_desktop.lending.package import Package, open_package
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, isolate, row
from xai_desktop.workspace.workspace import Workspace

_NONE = "If the branches have one already, see what this one changes."


class PreviousBox(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, python: str | None) -> None:
        super().__init__()
        self.jobs, self._python = jobs_of(self), python
        self._held: list[Package] = []  # it outlives the widget, to be closed then
        self.about = Label(tr(_NONE), "caption", "muted", wrap=True)
        self.message = InlineMessage()
        self.choose = button(tr("Choose a package…"), self._choose)
        self.remove = button(tr("Remove"), partial(self._use, None), kind="quiet")
        self.setLayout(column(self.about, self.message, row(self.choose, self.remove, None)))
        self.remove.hide()
        self._release = partial(_release, workspace, self._held)
        self.destroyed.connect(lambda *_, release=self._release: release())

    @property
    def package(self) -> Package | None:
        return self._held[0] if self._held else None

    def open(self, path: Path, trust: bool = False) -> None:
        """It is only compared with, so its signer is shown and need not be trusted."""

        def refuse(error: BaseException) -> None:
            self._show()
            if isinstance(error, ConsentNeeded):
                text = tr(
                    "Its model can run any code on this computer. Open it only if it is yours."
                )
                agree = tr("Open it"), partial(self.open, path, True)
                self.message.show_message(text, "warning", [agree])
            else:
                self.message.show_message(problem(error), "error")

        self.message.clear()
        self.about.setText(tr("Opening “{name}”…", name=isolate(path.name)))
        read = partial(open_package, path, trust, self._python, any_signer=True)
        self.jobs.call("previous", read, self._use, refuse)

    def _choose(self) -> None:
        title = tr("Choose the previous package")
        if path := QFileDialog.getOpenFileName(self, title, "", f"{tr('Package')} (*.xaipack)")[0]:
            self.open(Path(path))

    def _use(self, package: Package | None) -> None:
        self._release()
        self._held += filter(None, [package])
        self._show()
        self.changed.emit()

    def _show(self) -> None:
        stamp = self.package and self.package.stamp
        self.remove.setVisible(stamp is not None)
        self.about.setText(
            tr(
                "“{name}”, version {version}, signed by “{signer}” ({fingerprint}…).",
                name=isolate(stamp.name),
                version=isolate(stamp.version),
                signer=isolate(stamp.signer),
                fingerprint=stamp.fingerprint[:9],
            )
            if stamp
            else tr(_NONE)
        )


def _release(workspace: Workspace, held: list[Package]) -> None:
    while held:
        package = held.pop()
        name = f"close {id(package)}"
        workspace.disk.jobs.call(name, package.close, lambda _: None, workspace.saver.failed.emit)
