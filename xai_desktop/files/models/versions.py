"""Comparing the scikit-learn that saved a model with the one that would run it."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import IO

from xai_desktop.files.models.errors import VersionMismatch
from xai_desktop.files.models.formats import decompressed

# Every estimator stores its version under this key. It is read without unpickling, because an
# old model often fails to load before scikit-learn gets to warn.
_STAMPS = {
    "pickle": re.compile(rb"_sklearn_version.{1,24}?(\d+\.\d+(?:\.\d+)?)", re.S),
    "skops": re.compile(rb'"_sklearn_version":\s*\{[^}]*?"content":\s*"\\"(\d+\.\d+(?:\.\d+)?)'),
}
_OVERLAP = 4096


def check_version(path: Path, kind: str) -> list[tuple[str, str]]:
    """Refuses another feature release. Returns a notice for another bug-fix release."""
    saved = _saved_version(path, kind) if kind in _STAMPS else None
    if saved is None:
        return []
    from sklearn import __version__ as running

    if re.findall(r"\d+", saved)[:2] != re.findall(r"\d+", running)[:2]:
        raise VersionMismatch(path.name, "scikit-learn", saved, running)
    if running.startswith(saved):
        return []
    text = (
        f"The model was saved by scikit-learn {saved} and runs here in {running}. These differ "
        "only by bug fixes; to rule those out, open it in the Python that it was trained in."
    )
    return [("version-differs", text)]


def _contents(path: Path, kind: str) -> IO[bytes]:
    return zipfile.ZipFile(path).open("schema.json") if kind == "skops" else decompressed(path)


def _saved_version(path: Path, kind: str) -> str | None:
    with _contents(path, kind) as file:
        window = b""
        while True:
            chunk = file.read(1 << 20)
            window = window[-_OVERLAP:] + chunk
            found = _STAMPS[kind].search(window)
            if found and (found.end() + 8 < len(window) or not chunk):
                return found.group(1).decode()
            if not chunk:
                return None
