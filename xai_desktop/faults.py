"""Exceptions that nobody expected: what the user is told, and the log that can be sent on.

An exception's text can quote a customer's values or a file's name, so it is neither shown nor
logged. The log has only its type and the lines of code that led to it.
"""

import faulthandler
import logging
import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from xai_desktop import __version__, paths
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined, tr

_GO_ON = Phrase(
    "Your work is kept, and you can go on. If it happens again, send in the log from the Help "
    "menu: it holds none of your data."
)
_LOG_BYTES = 500_000


def problem(error: BaseException, advice: Message | str = _GO_ON) -> str:
    """What to tell the user about an exception. An unexpected one is logged."""
    if isinstance(error, XaiError):
        return str(error)
    record(error)
    if isinstance(error, MemoryError):
        return tr("The computer ran out of memory. Close other programs, or use a smaller file.")
    return joined(Phrase("Something went wrong inside the app."), advice).text


def log_folder() -> Path:
    folder = paths.user_folder() / "logs"
    folder.mkdir(exist_ok=True)
    return folder


def log_file() -> Path:
    return log_folder() / "faults.log"


def record(error: BaseException) -> None:
    if sys.flags.dev_mode:
        traceback.print_exception(error)
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} XAI Desktop {__version__}, {system}"
    entry = logging.makeLogRecord({"msg": "\n".join([heading, *_trail(error), ""])})
    with (
        suppress(OSError),  # a full disk must not turn one fault into two
        closing(RotatingFileHandler(log_file(), "a", _LOG_BYTES, 1, "utf-8")) as log,
    ):
        log.handle(entry)


def record_crashes() -> None:
    """A crash in a library's native code leaves no exception, but it can leave its place."""
    with suppress(OSError):
        faulthandler.enable((log_folder() / "crashes.log").open("a"))


def _trail(error: BaseException | None) -> Iterator[str]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        kind = type(error)
        yield f"{'Caused by ' * bool(seen)}{kind.__module__}.{kind.__qualname__}"
        for frame, line in traceback.walk_tb(error.__traceback__):
            # A user's model or template is named after its file. Never imported, it has no spec.
            spec = frame.f_globals.get("__spec__")
            yield f"  {spec.name}:{line} {frame.f_code.co_qualname}" if spec else "  ?"
        seen.add(id(error))
        error = error.__cause__ or error.__context__
