"""The archives that real old environments wrote, each with that environment's own answers."""

import json
import tarfile
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("matrix")
VERSIONS = ("0.22", "0.23", "0.24", *(f"1.{minor}" for minor in range(11)))


@cache
def files_of(version):
    with tarfile.open(FOLDER / f"scikit-learn-{version}.tar.xz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


@cache
def truth_of(version):
    return json.loads(files_of(version)["truth.json"])
