"""Checking a model's indices before compiled code follows them in the app's own process.

The libraries trust their files, so one wrong number can end the process or loop for ever. A model
in another Python is not checked: a crash there is only a message.
"""

import json
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from xai_desktop.files.models.formats import decompressed, without_bom
from xai_desktop.files.models.soundness.catboost import check_catboost, check_catboost_json
from xai_desktop.files.models.soundness.indices import Unsound
from xai_desktop.files.models.soundness.lightgbm import check_lightgbm
from xai_desktop.files.models.soundness.sklearn import check_sklearn
from xai_desktop.files.models.soundness.xgboost import check_xgboost

_CHECKS: dict[str, Callable[[bytes], None]] = {
    "xgboost": check_xgboost,
    "lightgbm": check_lightgbm,
    "catboost": check_catboost,
    "catboost-json": check_catboost_json,
}
# How a booster starts inside a pickle or a skops file.
_EMBEDDED = {
    "xgboost": b"{L\0\0\0\0\0\0\0\x06Config",
    "lightgbm": b"tree\nversion=v",
    "catboost": b"CBM1",
}
# A part that is absent, or of the wrong type or size.
_MALFORMED = (LookupError, TypeError, OverflowError, struct.error)


def opened_soundly(path: Path, kind: str, open_file: Callable[[Path], Any]) -> Any:
    """What `open_file` gives, or `Unsound`."""
    for library, content in _boosters(path, kind):
        try:
            _CHECKS[library](content)
        except _MALFORMED as error:
            raise Unsound(f"a part of the model is missing or wrong: {error}") from error
    thing = open_file(path)
    check_sklearn(thing)
    return thing


def _boosters(path: Path, kind: str) -> Iterator[tuple[str, bytes]]:
    if kind == "pickle":
        with decompressed(path) as stream:
            yield from _pickled(stream.read())
    elif kind == "skops":
        for content in _skops_values(path):
            yield from (
                (name, content) for name in _EMBEDDED if content.startswith(_EMBEDDED[name])
            )
    else:
        yield kind, without_bom(path.read_bytes())


def _pickled(content: bytes) -> Iterator[tuple[str, bytes]]:
    """Each is one value, after an opcode and its length. Before protocol 3 bytes are not found."""
    for library, start in _EMBEDDED.items():
        forms = {b"X": 4} if library == "lightgbm" else {b"B": 4, b"\x96": 8}
        for at in (found.start() for found in re.finditer(re.escape(start), content)):
            for opcode, width in forms.items():
                value = content[at : at + int.from_bytes(content[at - width : at], "little")]
                by_chance = library == "catboost" and b"FlabuffersModel" not in value  # its typo
                if content[at - width - 1 : at - width] == opcode and not by_chance:
                    yield library, value


def _skops_values(path: Path) -> Iterator[bytes]:
    """Bytes are members of the zip. Texts are JSON within the JSON of its schema."""
    with zipfile.ZipFile(path) as archive:
        yield from (archive.read(name) for name in archive.namelist() if name.endswith(".bin"))
        texts = re.findall(
            rb'"\\"tree\\\\nversion=(?:[^"\\]++|\\.)*+"', archive.read("schema.json")
        )
        yield from (json.loads(json.loads(text)).encode() for text in texts)
