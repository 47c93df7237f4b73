"""What differs between the systems that the tests run on."""

import ctypes
import os
import sys
from contextlib import contextmanager, suppress

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
KILLED = 9 if WINDOWS else -9  # the exit code after os.kill(pid, 9)


@contextmanager
def held_open(path, sharing=0):
    """As a program on Windows holds a file. With `sharing` 1, as Excel, others may still read."""
    import _winapi

    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, sharing, 0, 3, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def is_alive(pid):
    if not WINDOWS:
        with suppress(ProcessLookupError):
            return os.kill(int(pid), 0) is None
        return False
    import _winapi

    with suppress(OSError):
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
        runs = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        _winapi.CloseHandle(handle)
        return runs
    return False
