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

from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.formats import decompressed, without_bom
from xai_desktop.files.models.soundness.catboost import check_catboost, check_catboost_json
from xai_desktop.files.models.soundness.lightgbm import check_embedded_lightgbm, check_lightgbm
from xai_desktop.files.models.soundness.sklearn import check_sklearn
from xai_desktop.files.models.soundness.xgboost import check_xgboost

Check = Callable[[bytes], None]
_OF_FILES: dict[str, Check] = {
    "xgboost": check_xgboost,
    "lightgbm": check_lightgbm,
    "catboost": check_catboost,
    "catboost-json": check_catboost_json,
}
# By how a booster starts inside a pickle or a skops file.
_EMBEDDED: dict[bytes, Check] = {
    b"{L\0\0\0\0\0\0\0\x06Config": check_xgboost,
    b"tree\nversion=v": check_embedded_lightgbm,
    b"CBM1": check_catboost,
}
# A part that is absent, or of the wrong type or size.
_MALFORMED = (LookupError, TypeError, OverflowError, struct.error)


def opened_soundly(path: Path, kind: str, open_file: Callable[[Path], Any]) -> Any:
    """What `open_file` gives, or `Unsound`."""
    try:
        _check_boosters(path, kind)
    except _MALFORMED as error:
        raise Unsound("a part of the model is missing or wrong: {error}", error=error) from error
    thing = open_file(path)
    check_sklearn(thing)
    return thing


def _check_boosters(path: Path, kind: str) -> None:
    if kind in _OF_FILES:
        _OF_FILES[kind](without_bom(path.read_bytes()))
        return
    for value in _skops_values(path) if kind == "skops" else _pickled_values(path):
        for start, check in _EMBEDDED.items():
            if value.startswith(start):
                check(value)


def _pickled_values(path: Path) -> Iterator[bytes]:
    """Each follows an opcode and its length. Before protocol 3, bytes are not found."""
    with decompressed(path) as stream:
        content = stream.read()
    for start, check in _EMBEDDED.items():
        opcodes = {b"X": 4} if check is check_embedded_lightgbm else {b"B": 4, b"\x96": 8}
        for at in (found.start() for found in re.finditer(re.escape(start), content)):
            for opcode, width in opcodes.items():
                if content[at - width - 1 : at - width] == opcode:
                    value = content[at : at + int.from_bytes(content[at - width : at], "little")]
                    # Four letters can occur by chance. The name, with its typo, cannot.
                    if check is not check_catboost or b"FlabuffersModel" in value:
                        yield value


def _skops_values(path: Path) -> Iterator[bytes]:
    """Bytes are members of the zip. Texts are JSON within the JSON of its schema."""
    with zipfile.ZipFile(path) as archive:
        yield from (archive.read(name) for name in archive.namelist() if name.endswith(".bin"))
        texts = re.findall(
            rb'"\\"tree\\\\nversion=(?:[^"\\]++|\\.)*+"', archive.read("schema.json")
        )
        yield from (json.loads(json.loads(text)).encode() for text in texts)
