"""The package from head office that the officer works under. Heavy modules are imported on use."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from xai_desktop.files.models import ConsentNeeded, remember_consent
from xai_desktop.messages import tr
from xai_desktop.tasks import Signal
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.status import Status

if TYPE_CHECKING:
    from xai_desktop.lending.package import Package


def is_package(path: str) -> bool:
    return Path(path).suffix.lower() == ".xaipack"


def is_register(path: str) -> bool:
    return Path(path).suffix.lower() == ".sqlite"


class Branch:
    """Whatever else is open waits out of reach meanwhile. The next start opens it again."""

    def __init__(self, workspace: BaseWorkspace, python: str | None) -> None:
        self.leaving: Signal[[]] = Signal()  # the package in use, or the lack of one
        self.changed: Signal[[]] = Signal()
        self.status_changed: Signal[[]] = Signal()
        self.refused: Signal[[Path, BaseException]] = Signal()
        self.package: Package | None = None
        self.path: Path | None = None
        self.status: Status | None = None
        self._workspace, self._jobs, self._python = workspace, workspace.jobs(), python

    @property
    def remembered(self) -> Path | None:
        return Path(path) if (path := self._workspace.preferences.text("package")) else None

    def open(self, path: Path, trust: bool = False, agreed: ConsentNeeded | None = None) -> None:
        """What is open stays until the package has been found whole."""

        def read() -> "Package":
            from xai_desktop.lending.package import open_package

            if agreed:
                remember_consent(agreed)
            return open_package(path, trust, self._python)

        self._set_status(Status(tr("Checking “{name}”…", name=path.name), True))
        self._jobs.call("open", read, partial(self._use, path), partial(self._refuse, path))

    def stop(self) -> None:
        self._jobs.reset()
        self._set_status(None)

    def leave(self) -> None:
        self._use(None, None)

    def close(self) -> None:
        if self.package:
            self.package.close()

    def _use(self, path: Path | None, package: "Package | None") -> None:
        self.leaving.emit()
        self.close()
        self.package, self.path = package, path and path.absolute()
        self._workspace.preferences.update(package=str(self.path or ""))
        self.changed.emit()
        self._set_status(None)

    def _refuse(self, path: Path, error: BaseException) -> None:
        self._set_status(None)
        self.refused.emit(path, error)

    def _set_status(self, status: Status | None) -> None:
        self.status = status
        self.status_changed.emit()
