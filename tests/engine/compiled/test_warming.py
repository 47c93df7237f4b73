"""Each case runs in a new Python, with an empty cache of its own."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from xai_desktop.engine.trees.kernel_cache import SHIPPED, portable_cpu

ROOT = Path(__file__).parents[3]
IMPORTS = "import sys, threading\nfrom xai_desktop.engine.compiled import *\n"


def run(code, cache, install=ROOT, **variables):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache), **variables}
    command = [sys.executable, "-c", IMPORTS + textwrap.dedent(code)]
    done = subprocess.run(command, cwd=install, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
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
        print(kernels_ready(), len(kernels) >= 7)
        print([one for one in kernels if one.stats.cache_misses or not one.stats.cache_hits])
    """
    assert run(code, tmp_path).split() == ["False", "True", "True", "[]"]
    assert run("print(kernels_ready())", tmp_path).split() == ["True"]
    assert list(tmp_path.rglob("*.nbc"))
    assert not list((ROOT / "xai_desktop").rglob("*.nbc"))


ONE_KERNEL = """
    import numpy as np
    from xai_desktop.engine.trees.kernels.splits import find_codes
    codes = np.empty((1, 2), np.int32)
    find_codes(np.array([[0.0], [2.0]]), np.ones(1), np.array([0, 1]), codes)
    print(*codes[0], len(find_codes.stats.cache_hits))
"""


@pytest.mark.slow
def test_kernels_are_compiled_in_memory_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert run(ONE_KERNEL, tmp_path / "file" / "cache").split() == ["1", "2", "0"]


@pytest.mark.slow
@pytest.mark.skipif(portable_cpu() != "x86-64-v3", reason="takes a processor that has it")
def test_shipped_kernels_are_loaded_after_a_move_and_only_where_they_can_run(tmp_path):
    install = tmp_path / "moved"
    shutil.copytree(ROOT / "xai_desktop", install / "xai_desktop", copy_function=shutil.copy)
    shipped = install / SHIPPED.relative_to(ROOT)
    run(ONE_KERNEL, shipped, NUMBA_CPU_NAME="x86-64-v3", NUMBA_CPU_FEATURES="")
    assert run(ONE_KERNEL, tmp_path / "cache", install).split() == ["1", "2", "1"]
    assert not (tmp_path / "cache").exists()
    older = """
    from llvmlite import binding
    features = binding.get_host_cpu_features()
    features["avx2"] = False
    binding.get_host_cpu_features = lambda: features
    """
    assert run(older + ONE_KERNEL, tmp_path / "cache", install).split() == ["1", "2", "0"]
    assert list((tmp_path / "cache").rglob("*.nbc"))
