"""Compiling the kernels ahead of their use. Run as a module, this fills the cache and exits."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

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
    calls = _first_calls()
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


def _first_calls() -> Iterator[object]:
    """Calls each kernel on a tree of one split."""
    from xai_desktop.engine.trees.flat import NODE, FlatTrees
    from xai_desktop.engine.trees.shapley import TreeShapley

    nodes = np.zeros(3, dtype=NODE)
    nodes[0] = (0, 0, 1, 0, 1, 2)
    stump = FlatTrees(
        cuts=[np.zeros(1)],
        nodes=nodes,
        lookups=np.zeros(1, dtype=np.uint8),
        starts=np.array([0, 3]),
        outputs=np.array([0]),
        values=np.ones((1, 3)),
        intercepts=np.zeros(1),
        cover=np.ones(3),
        gain=None,
    )
    cells, players, shapley = np.zeros((16, 1)), np.array([0]), TreeShapley(stump)
    yield shapley  # importing takes a while too
    yield stump.predict(cells)
    for background in (cells, None):
        yield shapley.shap(cells[:1], 0, players, background)
        yield shapley.shap(cells, 0, players, background)
        yield shapley.interactions(cells, 0, players, background)


if __name__ == "__main__":
    list(_first_calls())
    _stamp().touch()
