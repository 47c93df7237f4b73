"""What only the Windows bundle needs: the right runtime, and its programs' version."""

import os
import re
import sys
from pathlib import Path

import pefile
from PyInstaller.utils.win32 import versioninfo as info

Entry = tuple[str, str, str]

_VISUAL_CPP = re.compile(r"(concrt|msvcp|vcomp|vcruntime)140(_[a-z0-9_]+)?\.dll")
_RENAMED_VISUAL_CPP = re.compile(r"msvcp140-[0-9a-f]{32}\.dll")  # by its hash, in several wheels
# Windows 10 has these, but PyInstaller may find another program's copy on the PATH.
_WINDOWS_OWN = re.compile(r"api-ms-win-.*|ucrtbase\.dll|icu(uc|in)?\.dll")


def with_one_runtime(files: list[Entry]) -> list[Entry]:
    """Less Windows' own libraries, and with the newest of each of Visual C++'s at the top.

    A process uses the first copy that it loads, and ONNX Runtime crashes on one as old as Qt's.
    """
    system = Path(os.environ["SYSTEMROOT"])
    kept, copies = [], {}
    for place, source, kind in files:
        name = Path(place).name.lower()
        if _VISUAL_CPP.fullmatch(name):
            found = (Path(source), Path(sys.base_prefix, name), system / "System32" / name)
            copies.setdefault(name, set()).update(map(str, filter(_is_microsofts, found)))
            if Path(place).parts[0] == "sklearn":  # it loads its own by their path
                kept.append((place, source, kind))
        elif _RENAMED_VISUAL_CPP.fullmatch(name):
            copies[name] = {source}
        elif not (_WINDOWS_OWN.fullmatch(name) or Path(source).is_relative_to(system)):
            kept.append((place, source, kind))
    newest = {name: max(sorted(found), key=_version) for name, found in copies.items()}
    return kept + [(name, source, "BINARY") for name, source in newest.items()]


def version_resource(title: str, version: str, file_name: str) -> info.VSVersionInfo:
    """Windows shows the description in Task Manager and under "Open with"."""
    numbers = (*map(int, re.findall(r"\d+", version)[:3]), 0)
    facts = {"FileDescription": title, "ProductName": title, "OriginalFilename": file_name}
    facts |= {"FileVersion": version, "ProductVersion": version}
    table = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    english = info.VarStruct("Translation", [0x0409, 0x04B0])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [info.StringFileInfo([table]), info.VarFileInfo([english])],
    )


def _is_microsofts(library: Path) -> bool:
    return library.exists() and b"Wine builtin DLL" not in library.read_bytes()[:128]


def _version(library: str) -> tuple[int, int]:
    with pefile.PE(library) as read:
        (fixed,) = read.VS_FIXEDFILEINFO
        return fixed.FileVersionMS, fixed.FileVersionLS
