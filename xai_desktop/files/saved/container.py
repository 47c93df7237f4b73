"""The zip around saved work: its version, checksums and limits."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xai_desktop import __version__
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.files.atomic import replacing
from xai_desktop.messages import Message, Phrase

FORMAT, VERSION = "xai-desktop saved work", 6
MANIFEST = "manifest.json"
MOST_BYTES = 1_000_000_000  # of the file, and of its members together once unpacked
MOST_JSON_BYTES = 200_000_000
_MOST_MANIFEST_BYTES = 1_000_000
_QUICK_FROM = 1_000_000  # larger members are compressed for speed, not for size
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
BAD_CONTENT = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


def as_json(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


def damaged(path: str | os.PathLike[str], why: Message | str) -> XaiError:
    return XaiError(
        "“{name}” is damaged or was altered: {why}. Use another copy of the file.",
        name=Path(path).name,
        why=why,
    )


def write_members(
    path: str | os.PathLike[str], members: Mapping[str, bytes], version: int = 1
) -> None:
    _check_sizes(path, {name: len(content) for name, content in members.items()})
    manifest = {
        "format": FORMAT,
        "version": version,
        "written_by": __version__,
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in members.items()},
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {MANIFEST: as_json(manifest), **members}.items():
            archive.writestr(name, content, compresslevel=1 if len(content) > _QUICK_FROM else 9)


def read_members(path: str | os.PathLike[str]) -> tuple[dict[str, bytes], str]:
    """The checked members, and the version of the app that wrote them."""
    try:
        file = given_path(path, "a .xai file").open("rb")
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        if not b"PK".startswith(file.read(2)):
            raise _foreign(path)
        _check_sizes(path, {"": os.fstat(file.fileno()).st_size})
        try:
            with zipfile.ZipFile(file) as archive:
                return _checked(path, archive)
        except (*BAD_ZIP, *BAD_CONTENT) as error:
            raise damaged(
                path, Phrase("it is cut short, or part of it cannot be unpacked")
            ) from error


def _checked(
    path: str | os.PathLike[str], archive: zipfile.ZipFile
) -> tuple[dict[str, bytes], str]:
    names = archive.namelist()
    if MANIFEST not in names:
        raise _foreign(path)
    manifest = json.loads(unpacked(archive, MANIFEST, _MOST_MANIFEST_BYTES))
    if manifest["format"] != FORMAT:
        raise _foreign(path)
    # Before all else, since a later version may lay the rest out in any other way.
    version, writer = manifest["version"], str(manifest.get("written_by", ""))
    if version > VERSION:
        raise XaiError(
            "“{name}” is in format version {version}, written by XAI Desktop {writer}. This is XAI "
            "Desktop {reader}, which reads up to version {newest}. Update it.",
            name=Path(path).name,
            version=version,
            writer=writer,
            reader=__version__,
            newest=VERSION,
        )
    digests = manifest["sha256"]
    if version < 1 or sorted(names) != sorted([MANIFEST, *digests]):
        raise damaged(path, Phrase("it does not hold what its manifest lists"))
    sizes = {name: archive.getinfo(name).file_size for name in digests}
    _check_sizes(path, sizes)
    members = {name: unpacked(archive, name, size) for name, size in sizes.items()}
    for name, content in members.items():
        if hashlib.sha256(content).hexdigest() != digests[name]:
            raise damaged(
                path, Phrase("its part “{name}” no longer matches its checksum", name=name)
            )
    return members, writer


def unpacked(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    # Only these two are unpacked bit by bit, whatever size the file claims.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(name)
    with archive.open(name) as member:
        return member.read(most)


def _check_sizes(path: str | os.PathLike[str], sizes: Mapping[str, int]) -> None:
    text = sum(size for name, size in sizes.items() if name.endswith(".json"))
    if sum(sizes.values()) > MOST_BYTES or text > MOST_JSON_BYTES:
        raise XaiError(
            "“{name}” is past the limit for saved work: {gigabytes:g} GB, of which "
            "{megabytes:g} MB of text. Work with a smaller part of the data.",
            name=Path(path).name,
            gigabytes=MOST_BYTES / 1e9,
            megabytes=MOST_JSON_BYTES / 1e6,
        )


def _foreign(path: str | os.PathLike[str]) -> XaiError:
    return XaiError(
        "“{name}” is not work saved by XAI Desktop, or is damaged. Open a .xai file that the app "
        "has saved.",
        name=Path(path).name,
    )
