"""Compiling the kernels ahead of their use. Run as a module, this fills the cache and exits."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from xai_desktop.engine.compiled.first_calls import first_calls
from xai_desktop.engine.trees.kernel_cache import cache_folder

_POLL_SECONDS = 0.03
_loaded = threading.Event()


def kernels_ready() -> bool:
    """Whether the kernels can be used without a long compilation."""
    return _loaded.is_set() or os.path.exists(_stamp())


def warm_up(stop: threading.Event | None = None) -> None:
    """Returns when the kernels are loaded, or soon after `stop` is set."""
    stop = stop or threading.Event()
    if not kernels_ready() and not stop.is_set():
        _compile_in_child(stop)
    # Reads the cache. If the child could not fill it, this compiles.
    calls = first_calls()
    while not stop.is_set():
        if next(calls, None) is None:
            _loaded.set()
            return


def _stamp() -> Path:
    return cache_folder() / "ready"


def _compile_in_child(stop: threading.Event) -> None:
    """The compiler holds the interpreter's lock and cannot be interrupted; a process can."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        child = subprocess.Popen(
            # -P keeps the current folder, which may be anyone's, off the import path.
            [sys.executable, "-P", "-m", __name__],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        while child.poll() is None:
            if stop.wait(_POLL_SECONDS):
                child.kill()
                child.wait()


if __name__ == "__main__":
    list(first_calls())
    _stamp().touch()
