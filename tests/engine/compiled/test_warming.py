"""Each case runs in a new Python, with an empty cache of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
IMPORTS = "import sys, threading\nfrom xai_desktop.engine.compiled import *\n"


def run(code, cache, **variables):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache), **variables}
    command = [sys.executable, "-c", IMPORTS + textwrap.dedent(code)]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_stopped_warm_up_returns_unready_and_has_not_imported_numba(tmp_path):
    code = """
        stop = threading.Event()
        threading.Timer(0.2, stop.set).start()
        warm_up(stop)
        print(kernels_ready(), "numba" in sys.modules)
    """
    assert run(code, tmp_path).split() == ["False", "False"]


@pytest.mark.slow
def test_a_child_fills_a_cache_outside_the_install(tmp_path):
    code = """
        print(kernels_ready())
        warm_up()
        modules = [one for name, one in sys.modules.items() if ".trees.kernels." in name]
        everything = {thing for one in modules for thing in vars(one).values() if callable(thing)}
        kernels = [one for one in everything if getattr(getattr(one, "stats", 0), "cache_path", 0)]
        print(kernels_ready(), sum(len(kernel.stats.cache_hits) > 0 for kernel in kernels))
        print(sum(len(kernel.stats.cache_misses) for kernel in kernels), len(kernels))
    """
    assert run(code, tmp_path).split() == ["False", "True", "7", "0", "7"]
    assert run("print(kernels_ready())", tmp_path).split() == ["True"]
    assert list(tmp_path.rglob("*.nbc"))
    assert not list((ROOT / "xai_desktop").rglob("*.nbc"))


@pytest.mark.slow
def test_kernels_are_compiled_in_memory_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    only_ours = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    code = "warm_up(); print(kernels_ready())"
    assert run(code, tmp_path / "file" / "cache", **only_ours).split() == ["True"]
