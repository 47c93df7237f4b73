"""A `Model` whose predictions come from a child process."""

import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from xai_desktop.engine.adapters import from_fields
from xai_desktop.engine.model import Batch, Model
from xai_desktop.errors import XaiError
from xai_desktop.files.models.consent import file_hash
from xai_desktop.files.models.errors import (
    HostStopped,
    MissingLibrary,
    NeedsOwnPython,
    VersionMismatch,
)
from xai_desktop.files.models.host import wire
from xai_desktop.files.models.host.child import FUNCTIONS, GRADIENTS
from xai_desktop.files.models.host.process import Process
from xai_desktop.files.models.host.pythons import interpreter
from xai_desktop.messages import Phrase

LOAD_SECONDS = 300.0
CALL_SECONDS = 120.0
_CLOSED = Phrase("The model has been closed. Open it again.")


@dataclass(eq=False, kw_only=True)
class HostedModel(Model):
    """After a crash, a hang or `restart`, the next prediction starts a new process."""

    restart: Callable[[], None]  # interrupts a call that is under way
    outdated: Callable[[], bool]  # whether a restart was refused, since its files have changed
    files: Callable[[], dict[Path, str]]  # the hashes of those in its folder that it has read


def open_hosted(
    path: Path, kind: str, python: str | os.PathLike[str] | None
) -> tuple[HostedModel, dict[str, Any]]:
    """The model, and known categories for its trial."""
    host = _Host(path, kind, sys.executable if python is None else interpreter(python))
    fields = host.start()
    categories = fields.pop("example", {})
    fields.update({name: partial(host.call, name) if fields[name] else None for name in FUNCTIONS})
    for name in GRADIENTS:
        fields[name] = partial(host.differentiate, name) if fields[name] else None
    fields["levels"] = {key: tuple(levels) for key, levels in fields["levels"]}
    if fields.get("image_size"):
        fields["image_size"] = tuple(fields["image_size"])
    model = from_fields({**fields, "close": host.close})
    return HostedModel(
        **vars(model), restart=host.restart, outdated=lambda: host.outdated, files=host.hashes.copy
    ), categories


class _Host:
    def __init__(self, path: Path, kind: str, python: str) -> None:
        self._path, self._kind, self._python = path, kind, python
        self.hashes = {path: file_hash(path)}  # and those of the files that it reads beside it
        self.outdated = False
        self._closed = False
        self._one_call = threading.Lock()

    def start(self) -> dict[str, Any]:
        self._process = process = Process(self._python, self._path.parent)
        weakref.finalize(self, process.stop, _CLOSED)
        try:
            if self._closed:
                raise HostStopped(_CLOSED)
            request = {"path": str(self._path), "format": self._kind}
            return self._answer(process.ask(request, LOAD_SECONDS))
        except BaseException:
            process.stop(_CLOSED)
            raise

    def call(self, function: str, batch: Batch) -> Any:
        return self._ask({"call": function, "batch": wire.pack(batch)})

    def differentiate(self, function: str, *arguments: object) -> Any:
        return self._ask({"call": function, "arguments": arguments})

    def _ask(self, request: dict[str, Any]) -> Any:
        with self._one_call:
            if self._closed:
                raise HostStopped(_CLOSED)
            if self._process.stopped:
                self._check_files()
                self.start()
                self._check_files()  # one may have been saved while it was starting
            return self._answer(self._process.ask(request, CALL_SECONDS))

    def restart(self) -> None:
        self._process.stop(Phrase("The model was stopped. Try again to restart it."))

    def close(self) -> None:
        self._closed = True
        self._process.stop(_CLOSED)

    def _check_files(self) -> None:
        """Consent, and the results so far, were for the content that was opened."""
        changed = [path.name for path, digest in self.hashes.items() if _hash(path) != digest]
        self.outdated = bool(changed)
        if changed:
            reason = Phrase(
                "{changed:quoted} has changed since the model was opened. Open it again.",
                changed=changed,
            )
            self._process.stop(reason)
            raise HostStopped(reason)

    def _answer(self, reply: dict[str, Any]) -> Any:
        for path in map(Path, reply["read"]):
            if path not in self.hashes and path.is_file():
                self.hashes[path] = _hash(path)
        if "answer" in reply:
            return reply["answer"]
        kind, details = reply["fault"]["kind"], reply["fault"].get("details")
        if details is None:
            # A namesake of the model's own error, to be reported like one raised in this process.
            raise type(kind, (Exception,), {})(reply["fault"]["text"])
        if kind == VersionMismatch.__name__:
            versions = (details[key] for key in ("library", "saved", "running"))
            raise VersionMismatch(self._path.name, *versions)
        known = {error.__name__: error for error in (MissingLibrary, NeedsOwnPython)}
        raise known.get(kind, XaiError)(details["message"])


def _hash(path: Path) -> str:
    with suppress(XaiError):
        return file_hash(path)
    return ""
