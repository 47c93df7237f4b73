"""What a child process needs on Windows alone. Also runs in the host, so keeps to Python 3.8."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STARTING = threading.Lock()
_EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation: 144 bytes, with the flags at byte 16
_KILL_ON_JOB_CLOSE = 0x2000


def search_path(python: str) -> str:
    """Another Python's PATH: none of the bundle's folders, and conda's DLLs as if activated."""
    bundle = getattr(sys, "_MEIPASS", None)
    folders = [
        each for each in os.get_exec_path() if not (bundle and Path(each).is_relative_to(bundle))
    ]
    conda = Path(python).parent / "Library" / "bin"
    return os.pathsep.join([str(conda)] * conda.is_dir() + folders)


@contextmanager
def without_bundled_dlls() -> Iterator[None]:
    """PyInstaller has Windows search the bundle first, and a new process inherits that."""
    if sys.platform == "win32" and (bundle := getattr(sys, "_MEIPASS", None)):
        # An added folder is not inherited, and serves this process's imports meanwhile.
        with _STARTING, os.add_dll_directory(bundle):
            ctypes.windll.kernel32.SetDllDirectoryW(None)
            try:
                yield
            finally:
                ctypes.windll.kernel32.SetDllDirectoryW(bundle)
    else:
        yield


def take_children_along() -> None:
    """Whatever this process starts ends when it does, as a process group would elsewhere."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))  # closed only by the end
        limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, _KILL_ON_JOB_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
