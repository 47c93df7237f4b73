"""Reports on their way to disk: a chart is drawn at each turn of the event loop, and a worker
does the rest. Light enough for start-up.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from xai_desktop.files.atomic import spare_inputs
from xai_desktop.messages import tr
from xai_desktop.tasks.jobs import OnError
from xai_desktop.workspace.disk import DISK, write_file
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.ui.documents.manuscript import Manuscript
    from xai_desktop.ui.documents.report import Encoding


class ReportQueue(QObject):
    def __init__(
        self, owner: QObject, workspace: Workspace, tell: Callable[[str], object], fail: OnError
    ) -> None:
        super().__init__(owner)
        self._workspace, self._tell, self._fail = workspace, tell, fail
        self._waiting: list[tuple[Encoding, Path]] = []
        self._unwritten: dict[Path, Status] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)

    @property
    def status(self) -> Status | None:
        return next(iter(self._unwritten.values()), None)

    def add(self, manuscript: "Manuscript", path: Path) -> None:
        from xai_desktop.ui.documents.report import encoding

        self._waiting.append((encoding(manuscript, path), path))
        text = tr("Writing “{name}”…", name=path.name)
        self._unwritten[path] = Status(text, busy=True, can_stop=False)
        self._tell(text)
        self._timer.start()

    def flush(self) -> None:
        """The window is closing."""
        while self._waiting:
            self._step()

    def _step(self) -> None:
        steps, path = self._waiting[0]
        try:
            next(steps)
            return
        except StopIteration as end:
            self._write(end.value, path)
        except Exception as error:
            self._give_up(path, error)
        del self._waiting[0]
        if not self._waiting:
            self._timer.stop()

    def _write(self, content: Callable[[], bytes], path: Path) -> None:
        inputs = [file for each in self._workspace.pairings for file in each.source.files]
        self._workspace.disk.jobs.call(
            f"write {path}",
            partial(_written, content, path, inputs),
            lambda _: self._end(path, tr("Saved the report as “{name}”", name=path.name)),
            partial(self._give_up, path),
            lane=DISK,
        )

    def _end(self, path: Path, news: str) -> None:
        self._unwritten.pop(path, None)
        self._tell(news)

    def _give_up(self, path: Path, error: BaseException) -> None:
        self._end(path, tr("The report was not saved"))
        self._fail(error)


def _written(content: Callable[[], bytes], path: Path, inputs: list[str]) -> None:
    spare_inputs(inputs, [path])
    write_file(path, content())
