"""Comparing the library that saved a model with the one that would run it.

Versions are read from the file's bytes, because an old model often fails to load before its
library gets to warn.
"""

from __future__ import annotations

import re
import sys
import zipfile
from pathlib import Path
from typing import IO

from xai_desktop.files.models.errors import VersionMismatch
from xai_desktop.files.models.formats import decompressed
from xai_desktop.messages import Message

_RELEASE = rb"(\d+\.\d+(?:\.\d+)?)"
_SCIKIT_LEARN = {
    "pickle": re.compile(rb"_sklearn_version.{1,24}?" + _RELEASE, re.S),
    "skops": re.compile(rb'"_sklearn_version":\s*\{[^}]*?"content":\s*"\\"' + _RELEASE),
}
# As JSON or binary JSON, which is also how a pickled booster holds its model.
_XGBOOST = re.compile(rb'"version":\[(\d+,\d+,\d+)\]|\x07version\[#L\0{7}\x03(i.i.i.)', re.S)
_OVERLAP = 4096


def check_scikit_learn(path: Path, kind: str) -> list[Message]:
    """Refuses another feature release. Returns a notice for another bug-fix release."""
    found = _search(path, kind, _SCIKIT_LEARN[kind]) if kind in _SCIKIT_LEARN else None
    if found is None:
        return []
    from sklearn import __version__ as running

    saved = found[1].decode()
    if _feature_release(saved) != _feature_release(running):
        raise VersionMismatch(path.name, "scikit-learn", saved, running)
    return [] if running.startswith(saved) else [_notice("scikit-learn", saved, running)]


def check_xgboost(path: Path, kind: str, opened: bool) -> list[Message]:
    """After an attempt to open the file. XGBoost promises to read only older models."""
    running = getattr(sys.modules.get("xgboost"), "__version__", None)
    found = _search(path, kind, _XGBOOST) if running and kind in ("pickle", "xgboost") else None
    if found is None or running is None:
        return []
    saved = found[1].decode().replace(",", ".") if found[1] else ".".join(map(str, found[2][1::2]))
    if _feature_release(saved) == _feature_release(running):
        return []
    if not opened or _feature_release(saved) > _feature_release(running):
        raise VersionMismatch(path.name, "XGBoost", saved, running)
    return [_notice("XGBoost", saved, running)] if kind == "pickle" else []


def _notice(library: str, saved: str, running: str) -> Message:
    return Message(
        "version-differs",
        "The model was saved by {library} {saved} and runs here in {running}, which reads such "
        "models. To rule out any difference, open it in the Python that it was trained in.",
        library=library,
        saved=saved,
        running=running,
    )


def _feature_release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:2]]


def _search(path: Path, kind: str, stamp: re.Pattern[bytes]) -> re.Match[bytes] | None:
    with _contents(path, kind) as file:
        window = b""
        while True:
            chunk = file.read(1 << 20)
            window = window[-_OVERLAP:] + chunk
            found = stamp.search(window)
            if not chunk or (found and found.end() + 8 < len(window)):  # not cut by the chunk
                return found


def _contents(path: Path, kind: str) -> IO[bytes]:
    return zipfile.ZipFile(path).open("schema.json") if kind == "skops" else decompressed(path)
