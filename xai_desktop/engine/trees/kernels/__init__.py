"""The numba kernels. Each compiles on its first call; importing this package imports numba.

They allocate nothing and check no bounds. Their innermost loops run over rows without a branch,
which lets the compiler vectorise them. Indices that are read from arrays are unsigned, which
spares the test for a negative index.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from xai_desktop.engine.trees.kernel_cache import cache_folder

Array = Any  # numba infers the types from each call

# Without reference counts (`_nrt`), a slice or a call costs no atomic operation.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point, cached on disk if there is anywhere to write."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder())
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    config.CACHE_DIR = usual
    return dispatcher


def part(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return numba.njit(**{**_OPTIONS, "no_cpython_wrapper": True})(function)
