"""What the window remembers between starts: layout, theme, language and recent files."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from xai_desktop import paths
from xai_desktop.tasks import Jobs, Signal
from xai_desktop.workspace.disk import DISK, write_file
from xai_desktop.workspace.state import Source

_MOST_RECENT = 8


class Preferences:
    """They are read once. A damaged or read-only file costs the preferences, and nothing else."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._values = jobs, stored_preferences()
        self._unwritten: dict[str, object] = {}
        self.recent_changed: Signal[[]] = Signal()

    def text(self, key: str, default: str = "") -> str:
        value = self._values.get(key)
        return value if isinstance(value, str) else default

    def update(self, **values: object) -> None:
        self._values |= values
        self._unwritten = self._unwritten | values
        store = partial(_store, self._unwritten)
        self._jobs.call("preferences", store, self._written, lambda _: None, lane=DISK)
        if values.keys() & {"recent", "recent_work"}:
            self.recent_changed.emit()

    @property
    def recent(self) -> list[Source]:
        """Newest first."""
        entries = self._values.get("recent")
        sources = map(Source.from_json, entries if isinstance(entries, list) else [])
        return [source for source in sources if source.files]

    def remember(self, source: Source) -> None:
        if source.files:
            others = [other for other in self.recent if other.files != source.files]
            self.update(recent=[entry.to_json() for entry in [source, *others][:_MOST_RECENT]])

    @property
    def recent_work(self) -> list[Path]:
        """Saved work and records, newest first."""
        entries = self._values.get("recent_work")
        listed = entries if isinstance(entries, list) else []
        return [Path(entry) for entry in listed if isinstance(entry, str)]

    @property
    def last_project(self) -> Path | None:
        """For the first screen, so never a decision: its file may bear the customer's name."""
        path = Path(self.text("last_project"))
        return path if path in self.recent_work else None

    def remember_work(self, path: Path, has_decision: bool = True) -> None:
        path, project = path.absolute(), self.last_project
        if not has_decision or path == project:
            project = None if has_decision else path
        newest_first = [str(each) for each in dict.fromkeys([path, *self.recent_work])]
        self.update(recent_work=newest_first[:_MOST_RECENT], last_project=str(project or ""))

    def forget_recent(self) -> None:
        self.update(recent=[], recent_work=[], last_project="")

    def _written(self, stored: dict[str, object]) -> None:
        self._values, self._unwritten = self._values | stored, {}


def _store(values: dict[str, object]) -> dict[str, object]:
    merged = stored_preferences() | values  # another window may have written since
    write_file(paths.user_folder() / "window.json", json.dumps(merged, indent=1).encode())
    return merged


def stored_preferences() -> dict[str, object]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((paths.user_folder() / "window.json").read_bytes()))
    return {}
