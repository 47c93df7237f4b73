"""The policy in use with a model: its text, the file that it came from, and whether they differ."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import read_text
from xai_desktop.files.saved.schema import read
from xai_desktop.lending.comparison_file import FrozenGroup, draw_settings, read_group
from xai_desktop.lending.policy import Policy, example_policy, parse_policy
from xai_desktop.lending.policy_text import content_of, moved_text, with_key, with_version
from xai_desktop.lending.preparation import prepare
from xai_desktop.messages import tr
from xai_desktop.paths import user_folder
from xai_desktop.tasks import Analysis
from xai_desktop.tasks.jobs import OnError
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.disk import DISK, write_file
from xai_desktop.workspace.document import data_set_of, lane_of, policy_subject
from xai_desktop.workspace.tables.pairing import TablePairing

_EXAMPLE = "example"  # for its file, which moves with the app


@dataclass(frozen=True)
class KeptPolicy:
    """Stored in the user's folder, so that a change to the file cannot slip into use."""

    text: str
    file: str = ""  # names of files in the text are relative to it
    file_text: str = ""  # as it was last opened or saved
    first_group: str = ""  # drawn for a file that names none, and counted as the file's own


@dataclass(frozen=True)
class PolicyState:
    name: str
    version: str
    file: Path | None
    is_example: bool = False
    is_changed: bool = False  # what is in use differs from the file as it is now
    is_changed_outside: bool = False  # and the file is not as it was opened or saved
    is_file_gone: bool = False
    lacks_group: bool = False  # the file names no comparison group

    @property
    def title(self) -> str:
        name = self.name or (tr("The example's policy") if self.is_example else "")
        name = name or (self.file.name if self.file else tr("Unnamed policy"))
        return with_version(name, self.version)


class PolicyFile:
    def __init__(self, workspace: BaseWorkspace, pairing: TablePairing, fail: OnError) -> None:
        self.kept: KeptPolicy | None = None
        self._subject, self._example = policy_subject(pairing), pairing.source.example
        self._workspace, self._fail = workspace, fail
        self._example_file: Path | None = None
        self._seen: dict[str, str | None] = {}  # each file's text, as last read; None if it is gone

    @property
    def path(self) -> Path | None:
        return self._path_of(self.kept.file) if self.kept else None

    @property
    def state(self) -> PolicyState | None:
        """As of the last `look`."""
        if not (kept := self.kept) or not (policy := parsed(kept.text, self.path)):
            return None
        state = PolicyState(policy.name, policy.version, self.path, kept.file == _EXAMPLE)
        if not kept.file:
            return state
        if (now := self._seen.get(kept.file, kept.file_text)) is None:
            return replace(state, is_changed=True, is_file_gone=True)
        filed = parsed(self._from_file(kept, now).text, self.path)
        differs = not filed or content_of(filed) != content_of(policy)
        return replace(
            state,
            is_changed=differs,
            is_changed_outside=differs and now != kept.file_text,
            lacks_group=bool((bare := parsed(now, self.path)) and not bare.comparison),
        )

    def load(self) -> Policy | None:
        """On a worker: the policy last used with this model."""
        self._example_file = example_policy(self._example)
        if not (kept := self.kept or self._recalled()):
            return None
        self.kept = self.kept or kept
        return parse_policy(kept.text, self._path_of(kept.file))

    def look(self) -> None:
        """On a worker: reads the file again, for `state`."""
        if (kept := self.kept) and (path := self._path_of(kept.file)):
            try:
                self._seen[kept.file] = read_text(path)
            except XaiError:
                self._seen[kept.file] = None

    def keep(self, text: str, path: Path | None, file_text: str) -> None:
        """Notes what is now in use, and what its file held when it was opened."""
        file = _EXAMPLE if path and path == self._example_file else str(path or "")
        first = self._from_file(self.kept, file_text).first_group if self.kept else ""
        is_same_file = self.kept and self.kept.file == file
        if not (self.kept and is_same_file and self.kept.file_text == file_text):
            self._seen.pop(file, None)
        self._store(KeptPolicy(text, file, file_text, first if is_same_file else ""))

    def note_group(self, policy: Policy, group: Path) -> Policy:
        """The policy, which named no comparison group, with this one from now on."""
        if (kept := self.kept) and parsed(kept.text, self.path) == policy:
            filed = parsed(kept.file_text, self.path)
            if filed and not filed.comparison and draw_settings(filed) == draw_settings(policy):
                kept = replace(kept, first_group=kept.first_group or str(group))
            self._store(replace(kept, text=with_key(kept.text, "comparison", str(group))))
        return replace(policy, comparison=str(group))

    def revert(self, then: Callable[[str, str], object], fail: OnError) -> None:
        """`then` gets the text to use, and the file's as it is now."""
        kept, path = self.kept, self.path
        assert kept is not None
        assert path is not None

        def take() -> tuple[str, str]:
            parse_policy(text := read_text(path), path)
            return self._from_file(kept, text).text, text

        jobs = self._workspace.disk.jobs
        jobs.call("revert the policy", take, lambda texts: then(*texts), fail, lane=DISK)

    def save_back(self, then: Callable[[str, str], object], fail: OnError) -> None:
        """`then` is called as by `revert`."""
        kept, path = self.kept, self.path
        assert kept is not None
        assert path is not None
        seen = self._seen.get(kept.file, kept.file_text)

        def save() -> str:
            if path.exists() and (now := read_text(path)) != seen:
                self._seen[kept.file] = now
                raise XaiError(
                    "“{name}” has just been changed by another program, so it was not replaced.",
                    name=path.name,
                )
            return _save(kept.text, path, path)

        jobs = self._workspace.disk.jobs
        jobs.call(f"write {path}", save, lambda text: then(text, text), fail, lane=DISK)

    def save_as(
        self,
        text: str,
        origin: Path | None,
        path: Path,
        then: Callable[[str], object],
        fail: OnError,
    ) -> None:
        """Any policy that names its group. `then` gets the text that was written."""
        save = partial(_save, text, origin, path)
        self._workspace.disk.jobs.call(f"write {path}", save, then, fail, lane=DISK)

    @cached_property
    def _home(self) -> Path:
        """It hashes, so only a worker asks for it."""
        digest = hashlib.sha256(ascii(self._subject).encode()).hexdigest()
        return user_folder() / f"policy-{digest[:16]}.json"

    def _path_of(self, file: str) -> Path | None:
        return self._example_file if file == _EXAMPLE else Path(file) if file else None

    def _recalled(self) -> KeptPolicy | None:
        if self._home.exists():
            try:
                return read(KeptPolicy, json.loads(self._home.read_bytes()))
            except (OSError, ValueError) as error:
                raise XaiError(
                    "The policy last used with this model cannot be read from “{path}”. Open its "
                    "file in the policy editor.",
                    path=self._home,
                ) from error
        # Earlier versions remembered only a path, which led into the user's folder after an edit.
        remembered = self._workspace.preferences.text(self._home.stem)
        if remembered and Path(remembered) == self._home.with_suffix(".toml"):
            return KeptPolicy(read_text(remembered))
        if not (path := Path(remembered) if remembered else self._example_file):
            return None
        text = read_text(path)
        return KeptPolicy(text, _EXAMPLE if path == self._example_file else remembered, text)

    def _from_file(self, kept: KeptPolicy, text: str) -> KeptPolicy:
        """What would be in use if the file held `text`, and nothing were edited."""
        old, new = (parsed(each, self._path_of(kept.file)) for each in (kept.file_text, text))
        fits = old and new and not new.comparison and draw_settings(old) == draw_settings(new)
        group = kept.first_group if fits else ""
        in_use = with_key(text, "comparison", group) if group else text
        return KeptPolicy(in_use, kept.file, text, group)

    def _store(self, kept: KeptPolicy) -> None:
        def write() -> None:
            write_file(self._home, json.dumps(asdict(kept), indent=1).encode())

        self.kept, name = kept, f"keep the policy of {self._subject}"
        self._workspace.disk.jobs.call(name, write, lambda _: None, self._fail, lane=DISK)


def freezing(pairing: TablePairing, policy: Policy, scores: Floats | None = None) -> Analysis:
    """Draws the policy's comparison group from the open data. Gives its file."""

    def steps() -> Iterator[Any]:
        bare = replace(policy, comparison="")
        decider, _ = yield from prepare(pairing.domain, pairing.table, bare, scores)
        drawn = decider.comparison, data_name(pairing), len(pairing.table), draw_settings(policy)
        (folder := user_folder() / "comparisons").mkdir(exist_ok=True)
        yield FrozenGroup(*drawn).write_into(folder)

    return Analysis(None, steps, lane_of(pairing))


def data_name(pairing: TablePairing) -> str:
    return found.name if (found := data_set_of(pairing)) else pairing.title


def _save(text: str, origin: Path | None, target: Path) -> str:
    """With its comparison group beside it. Gives the text that was written."""
    if not (named := parse_policy(text, origin).comparison):
        raise XaiError("The comparison group is not drawn yet. Save again once it is.")
    group = read_group(named).write_into(target.parent)
    write_file(target, (text := moved_text(text, origin, target, group)).encode())
    return text


@lru_cache(maxsize=8)
def parsed(text: str, path: Path | None) -> Policy | None:
    try:
        return parse_policy(text, path)
    except XaiError:
        return None
