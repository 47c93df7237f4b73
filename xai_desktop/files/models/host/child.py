"""The program that the user's own Python runs: it loads one model and answers for it.

It needs nothing installed but numpy and what the model itself needs, and keeps to Python 3.8.
"""

from __future__ import annotations

import os
import platform
import queue
import sys
import threading
import types
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

READY = b"xai-desktop host ready\n"
FUNCTIONS = ("predict", "margin", "activations")
GRADIENTS = ("gradcam", "path_slopes")  # these take several arguments, and give named arrays
_STAYING = ("estimator", "crop_box")  # shortcuts, which only the app's own process can take
_PACKAGES = ("", ".engine", ".engine.adapters", ".files", ".files.models", ".files.models.host")


def main() -> None:
    requests, answers = _take_pipes()
    _borrow_modules()
    from xai_desktop.errors import XaiError
    from xai_desktop.files.models.host import windows, wire
    from xai_desktop.files.models.readers import read

    windows.take_children_along()
    answers.write(b"\n" + READY)
    answers.flush()
    inbox: queue.Queue[Any] = queue.Queue()

    def listen() -> None:
        """On its own thread, so that a model stuck in a loop does not outlive the app."""
        try:
            while True:
                inbox.put(wire.receive(requests))
        finally:
            os._exit(0)

    fields: dict[str, Any] = {}
    request = wire.receive(requests)
    news = _watch_files(Path(request["path"]).parent)
    while True:
        try:
            if "path" in request:
                fields = read(Path(request["path"]), request["format"])
                answer = _described(fields)
            elif request["call"] in GRADIENTS:
                answer = fields[request["call"]](*request["arguments"])
            else:
                answer = _numbers(fields[request["call"]](wire.unpack(request["batch"])))
            wire.send(answers, {"answer": answer, "read": news()})
        except (Exception, SystemExit) as error:
            # Ours stay data: the catalogue, and what formats their values, are in the app.
            said = {"details": vars(error)} if isinstance(error, XaiError) else {"text": str(error)}
            fault = {"kind": type(error).__name__, **said}
            wire.send(answers, {"fault": fault, "read": news()})
        if "path" in request:
            # Only now: on Windows, a pending read of the pipe can block the import of a library.
            threading.Thread(target=listen, daemon=True).start()
        request = inbox.get()


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the pipes out of the model's reach: what it prints goes to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _borrow_modules() -> None:
    """Makes the app's portable modules importable, without its packages' own start-up code."""
    here = Path(__file__).resolve()
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here.parent]
    for name in _PACKAGES:
        package = types.ModuleType(f"xai_desktop{name}")
        package.__path__ = [str(here.parents[3].joinpath(*name.split(".")))]
        sys.modules[package.__name__] = package


def _watch_files(folder: Path) -> Callable[[], list[str]]:
    """Gives the files in the model's folder that it has read since the last time: its own modules,
    weights and settings. Not installed packages, and not what it writes itself."""
    inside = os.path.join(folder, "")
    installed = tuple(os.path.join(each, "") for each in (sys.prefix, Path(__file__).parents[3]))
    seen: set[str] = set()
    waiting: list[str] = []

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        head, name = os.path.split(path)
        writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if os.path.basename(head) == "__pycache__" and not writes:  # read in place of its source
            path = os.path.join(os.path.dirname(head), name.partition(".")[0] + ".py")
        belongs = path.startswith(inside) and (
            inside.startswith(installed) or not path.startswith(installed)
        )
        if belongs and path not in seen:
            seen.add(path)
            waiting.extend([] if writes else [path])

    sys.addaudithook(note)
    return lambda: [waiting.pop() for _ in range(len(waiting))]


def _described(fields: dict[str, Any]) -> dict[str, Any]:
    described = {key: value for key, value in fields.items() if key not in _STAYING}
    described.update({name: fields.get(name) is not None for name in FUNCTIONS + GRADIENTS})
    # As pairs, since the keys of JSON are all text.
    described["levels"] = list(fields.get("levels", {}).items())
    from xai_desktop.messages import Phrase

    runs_in = (Phrase("Runs in"), f"Python {platform.python_version()}, {sys.executable}")
    return {**described, "facts": [*fields.get("facts", ()), runs_in]}


def _numbers(answer: Any) -> Any:
    """What is not numbers goes back as a word, for the app's usual message about that."""
    import numpy as np

    try:
        return np.asarray(answer, dtype=np.float64)
    except (TypeError, ValueError):
        return type(answer).__name__


if __name__ == "__main__":
    # A model file takes over the name __main__, and this module must not be collected then.
    sys.modules["host_program"] = sys.modules["__main__"]
    main()
