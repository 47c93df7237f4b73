"""The numba kernels. Each compiles on its first call; importing this package imports numba.

They allocate nothing and check no bounds. Their innermost loops run over rows without a branch,
which lets the compiler vectorise them. Indices that are read from arrays are unsigned, which
spares the test for a negative index.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import caching

from xai_desktop.engine.trees.kernel_cache import SHIPPED, cache_folder, portable_cpu

Array = Any  # numba infers the types from each call

# Without reference counts (`_nrt`), a slice or a call costs no atomic operation.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

# numba loads only what was compiled for the processor that it is set to.
if cache_folder().parent == SHIPPED:
    vars(numba.config).update(CPU_NAME=portable_cpu(), CPU_FEATURES="")


class _Locator(caching.UserProvidedCacheLocator):
    """The folder's name vouches for the sources, wherever they are and whatever their times."""

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func, py_file)  # numba's own refuses a folder that can only be read

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return cache_folder().name


class _Cache(caching.FunctionCache):
    """Where it cannot be read or written, kernels are compiled in memory."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes: Any = (_Locator,)

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point, cached on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return dispatcher


def part(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return numba.njit(**{**_OPTIONS, "no_cpython_wrapper": True})(function)
