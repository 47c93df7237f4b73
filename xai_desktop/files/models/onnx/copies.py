"""ONNX copies of PyTorch networks: written by a child process, and kept between openings.

A copy's name is its key, and then the hash of its own bytes. An empty one records a failed export.
"""

import hashlib
import io
import os
import subprocess
import sys
import weakref
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.files.models.consent import file_hash, hashed_while_read
from xai_desktop.files.models.host.process import NO_CONSOLE, child_environment
from xai_desktop.files.models.onnx import sessions
from xai_desktop.files.models.runtime import Forward, Runtime
from xai_desktop.messages import tr
from xai_desktop.paths import cache_folder

MOST_BYTES = 2 * 2**30
_RECIPE = "1"  # changes with the way in which copies are written


class OnnxCopy:
    def __init__(self, folder: Path, digest: str) -> None:
        self._folder, self._digest = folder, digest
        made_of = (_RECIPE, digest, *map(version, ("torch", "transformers")))
        self._key = hashlib.sha256(" ".join(made_of).encode()).hexdigest()[:32]
        self._file = kept(self._key)
        self._child: subprocess.Popen[bytes] | None = None
        self._unstartable = False

    def is_settled(self) -> bool:
        if self._child is None:
            return self._file is not None or self._unstartable
        return self._child.poll() is not None

    def start(self) -> None:
        """In another process, since an export would hold this one's interpreter for seconds."""
        try:
            self._child = subprocess.Popen(
                [sys.executable, "-m", __name__, self._folder, self._digest, self._key],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=Path(__file__).parents[4],
                env={**child_environment(sys.executable), "OMP_NUM_THREADS": "1"},
                creationflags=NO_CONSOLE,
            )
            weakref.finalize(self, _end, self._child)
        except OSError:
            self._unstartable = True

    def wait(self) -> None:
        if self._child:
            self._child.wait()

    def stop(self) -> None:
        if self._child:
            _end(self._child)

    def offer_to(self, runtime: Runtime) -> None:
        file = self._file or kept(self._key)
        if file is None or file.name == _name(self._key, b""):
            runtime.remark = tr("no ONNX Runtime copy could be made")
            return
        for provider in filter(None, (sessions.gpu_provider(), sessions.CPU)):
            if runtime.adopt(sessions.provider_title(provider), partial(_opened, file, provider)):
                return


def kept(key: str) -> Path | None:
    """None if there is no whole copy: probes would miss damage to a rare word's weights."""
    for file in _copies().glob(f"{key}.*.onnx"):
        with suppress(OSError, XaiError):
            if file.name == f"{key}.{file_hash(file)}.onnx":
                with suppress(OSError):
                    os.utime(file)
                return file
            file.unlink()
    return None


def keep(key: str, content: bytes) -> None:
    """Those that were used longest ago make room."""
    folder = _copies()
    folder.mkdir(parents=True, exist_ok=True)
    room = MOST_BYTES - len(content)
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        room -= file.stat().st_size
        if room < 0:
            file.unlink(missing_ok=True)
    unfinished = folder / f"{key}.{os.getpid()}.part"
    try:
        unfinished.write_bytes(content)
        unfinished.replace(folder / _name(key, content))
    finally:
        unfinished.unlink(missing_ok=True)


def export(folder: Path, digest: str, key: str) -> None:
    from xai_desktop.files.models.hub_network import describe_network

    with hashed_while_read(folder) as found:
        if found != digest:  # consent, and the key, were for the content that was opened
            return
        runtime = describe_network(folder)["runtime"]
    written = io.BytesIO()
    try:
        runtime.write_onnx(written)
    except (OSError, MemoryError):  # may go better another time
        raise
    except Exception:
        written = io.BytesIO()
    keep(key, written.getvalue())


def _opened(file: Path, provider: str) -> Forward:
    return sessions.session_forward(sessions.open_session(file, file.parent, provider))


def _copies() -> Path:
    return cache_folder() / "networks"


def _name(key: str, content: bytes) -> str:
    return f"{key}.{hashlib.sha256(content).hexdigest()}.onnx"


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    child.wait()


if __name__ == "__main__":
    export(Path(sys.argv[1]), *sys.argv[2:])
