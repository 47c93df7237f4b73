"""One child process, and the guarantee that no exchange with it waits for ever."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.files.models.errors import HostStopped
from xai_desktop.files.models.host import child, windows, wire
from xai_desktop.messages import Message, Phrase, joined

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def child_environment(python: str) -> dict[str, str]:
    """The app's settings would show another Python the wrong packages."""
    hidden = () if python == sys.executable else ("PYTHONPATH", "PYTHONHOME")
    kept = {name: value for name, value in os.environ.items() if name not in hidden}
    if sys.platform == "win32" and python != sys.executable:
        kept["PATH"] = windows.search_path(python)
    return {
        **kept,
        "PYTHONIOENCODING": "utf-8:replace",
        "PYTHONUNBUFFERED": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    }


class Process:
    def __init__(self, python: str, folder: Path) -> None:
        try:
            with windows.without_bundled_dlls():
                self._popen: Any = subprocess.Popen(
                    [python, child.__file__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    env=child_environment(python),
                    start_new_session=True,
                    creationflags=NO_CONSOLE,
                )
        except OSError as error:
            raise XaiError(
                "“{python}” cannot be started ({strerror}). Choose a Python program.",
                python=python,
                strerror=error.strerror,
            ) from error
        self._python = python
        self._ready = False
        self._stop_reason: Message | None = None
        self._printed = b""
        self._watcher = threading.Thread(target=self._watch, name="model host", daemon=True)
        self._watcher.start()

    @property
    def stopped(self) -> bool:
        return self._stop_reason is not None

    def ask(self, request: dict[str, Any], patience: float) -> dict[str, Any]:
        hung = Phrase(
            "The model gave no answer within {seconds:g} seconds, and was stopped. Try again to "
            "restart it.",
            seconds=patience,
        )
        alarm = threading.Timer(patience, self.stop, [hung])
        alarm.daemon = True
        alarm.start()
        try:
            if not self._ready:  # a start-up script may print first
                self._ready = any(line == child.READY for line in self._popen.stdout)
            wire.send(self._popen.stdin, request)
            return wire.receive(self._popen.stdout)
        except (EOFError, OSError, ValueError):
            raise self._ending() from None
        except BaseException:  # such as Ctrl+C: the late answer must not meet the next request
            self.stop(Phrase("The model was interrupted."))
            raise
        finally:
            alarm.cancel()
            alarm.join()

    def stop(self, reason: Message) -> None:
        """Ends the process and any that it started. Any thread may call this."""
        if self.stopped:
            return
        self._stop_reason = reason
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._popen.kill()  # its job ends the others
            else:
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()
        if threading.current_thread() is not self._watcher:
            self._watcher.join(1)
        for pipe in (self._popen.stdin, self._popen.stdout):
            with contextlib.suppress(OSError):
                pipe.close()

    def _watch(self) -> None:
        with self._popen.stderr as printed:
            while block := printed.read1():
                self._printed = (self._printed + block)[-2000:]

    def _ending(self) -> XaiError:
        if self._stop_reason is not None:
            return HostStopped(self._stop_reason)
        self.stop(Phrase("The model's process ended."))
        lines = self._printed.decode(errors="replace").strip().splitlines()
        last = Phrase("Its last words: “{words}”.", words=lines[-1][:300]) if lines else None
        if not self._ready:
            cause = Phrase("“{python}” cannot run the model.", python=self._python)
            remedy = Phrase(
                "Choose a Python 3.8 or later that has numpy and the model's libraries."
            )
            return XaiError(joined(cause, last, remedy))
        cause = Phrase("The model crashed (exit code {status}).", status=self._popen.returncode)
        return HostStopped(joined(cause, last, Phrase("Try again to restart it.")))
