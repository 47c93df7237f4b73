"""Standard output and error, made to behave alike on every system."""

import errno
import io
import os
import sys


def prepare() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # in a windowed program; libraries write to it all the same
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Redirected on Windows, it would have a code page that lacks “≤” and most scripts.
            is_code_page = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_code_page else None, errors="replace")


def reader_has_gone(error: Exception) -> bool:
    """As after `| head`. Windows calls that an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError):
        return error.errno in (errno.EINVAL, errno.EPIPE) and not (error.filename or error.winerror)
    return isinstance(error, BrokenPipeError)


def drop_output() -> None:
    """Or Python would try again to write what is left, and complain, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
