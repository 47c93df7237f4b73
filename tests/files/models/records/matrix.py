"""The archives that real old environments wrote, each with that environment's own answers."""

import json
import tarfile
from functools import cache
from pathlib import Path

import numpy as np

from xai_desktop.files.models.records.record import Record

FOLDER = Path(__file__).with_name("matrix")
ARCHIVES = sorted(path.name.removesuffix(".tar.xz") for path in FOLDER.glob("*.tar.xz"))


@cache
def files_of(archive):
    with tarfile.open(FOLDER / f"{archive}.tar.xz") as packed:
        return {member.name: packed.extractfile(member).read() for member in packed}


@cache
def truth_of(archive):
    return json.loads(files_of(archive)["truth.json"])


def records_in(held):
    waiting, found = [held], {}
    while waiting:
        value = waiting.pop()
        if isinstance(value, Record) and value not in found:
            found[value] = None
            waiting += [value.state, value.args]
        elif isinstance(value, dict | list | tuple):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, np.ndarray) and value.dtype.hasobject:
            waiting += list(value.flat)
    return list(found)
