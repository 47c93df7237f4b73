"""The licence notices of all that is in a bundle, found from where each of its files came."""

import csv
import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, distributions
from pathlib import Path

from fontTools.ttLib import TTFont

_HERE = Path(__file__).resolve().parents[1]
_ROOT = _HERE.parent
_CLASS_NAMES = _ROOT / "resources" / "labels" / "README.md"
_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice|copyright")
_NOT_TEXT = {".py", ".pyc", ".pyi", ".json", ".rtf", ".docx"}
_LIBRARY = re.compile(r"(?i)(\.dll|\.dylib|(^|/)lib[^/]*\.so[.\d]*)$")
_FONT = re.compile(r"\.[ot]tf$")
_VISUAL_CPP = re.compile(r"(?i)(concrt|msvcp|vcomp|vcruntime)140")
# For a package that names its licence and leaves the text out.
_STANDARD = {"Apache": ["Apache-2.0"], "LGPL-3.0": ["LGPL-3.0", "GPL-3.0"], "MIT": ["MIT"]}

_OPENING = """\
XAI Desktop is built on the work of others. This file lists all that this copy holds, and then
gives each one's notices.

Some files differ from their makers' releases, only to save space. Libraries for Linux have lost
their debugging symbols, CatBoost's its code for graphics cards, and ICU's some of its data.
Babel's locales are compressed."""
_QT = """\
Qt and Qt for Python are copyright The Qt Company Ltd. and other contributors. They are used under
the GNU Lesser General Public License, version 3. They are separate libraries, in the folders
PySide6 and shiboken6, and you may replace them with your own builds. Their source code is at
https://download.qt.io/official_releases/, in "qt" and "QtForPython". The notices of the code that
Qt itself includes are at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""
_MICROSOFT = """\
Copyright Microsoft Corporation. These files are Distributable Code under the licence terms of
Microsoft Visual Studio: https://visualstudio.microsoft.com/license-terms/"""


@dataclass(frozen=True)
class Origin:
    title: str
    licence: str
    texts: Callable[[], Iterable[str]]


def notices(files: Iterable[tuple[str, str]], made: Path) -> str:
    """From each file's place in the bundle and its source. The build's own are in `made`."""
    held: dict[str, tuple[Origin, list[str]]] = {}
    fonts, made = [], made.resolve()
    for place, source in files:
        if _FONT.search(place):
            fonts.append(Path(source))
        if origin := _origin(Path(source).resolve(), made):
            held.setdefault(origin.title, (origin, []))[1].append(Path(place).as_posix())
    held["Fonts"] = Origin("Fonts", "see below", lambda: _font_texts(fonts)), []
    held["Data"] = Origin("Data", "see below", lambda: [_read(_CLASS_NAMES)]), []

    parts = [held[title] for title in sorted(held, key=str.casefold)]
    lines = [_OPENING, "\n".join(f"  {origin.title}: {origin.licence}" for origin, _ in parts)]
    printed: dict[str, str] = {}
    for origin, places in parts:
        lines.append(f"{'=' * 80}\n{origin.title}\n{'=' * 80}")
        if libraries := sorted({Path(place).name for place in places if _LIBRARY.search(place)}):
            lines.append("Libraries: " + ", ".join(libraries))
        if not (texts := list(origin.texts())):
            sys.exit(f"No licence was found for {origin.title}.")
        for text in texts:
            first = printed.setdefault(" ".join(text.split()), origin.title)
            same = f"[{text.strip().splitlines()[0]}: the same text as under {first}]"
            lines.append(text.strip("\n") if first == origin.title else same)
    return "\n\n".join(lines) + "\n"


def _origin(source: Path, made: Path) -> Origin | None:
    """None for the project's own."""
    if source in _installed():
        return _installed()[source]
    if source.is_relative_to(Path(sys.base_prefix).resolve()) and sys.base_prefix != "/usr":
        return _python()
    if source.is_relative_to(made) or source.is_relative_to(_ROOT):
        return None
    if source.is_relative_to(sysconfig.get_path("stdlib")):
        return _python()
    if _VISUAL_CPP.match(source.name):
        return Origin("Microsoft Visual C++ runtime", "Microsoft's", lambda: [_MICROSOFT])
    if shutil.which("dpkg-query"):
        return _debian(source)
    # Homebrew keeps a library's licence two folders above it.
    folder = source.parents[1]
    return Origin(f"{folder.parent.name} {folder.name}", "see below", lambda: _texts_in(folder))


@cache
def _installed() -> dict[Path, Origin | None]:
    """The files that conda and pip put there."""
    found: dict[Path, Origin | None] = {}
    prefix = Path(sys.base_prefix).resolve()
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(_read(record))
        found |= dict.fromkeys((prefix / file for file in package["files"]), _conda(package))
    for package in distributions():
        folder = Path(str(package.locate_file(""))).resolve()
        origin = None if package.name == "xai-desktop" else _wheel(package)
        found |= dict.fromkeys((folder / file for file in _files(package)), origin)
    return found


def _files(package: Distribution) -> list[str]:
    # `package.files` would look for each on the disk.
    return [row[0] for row in csv.reader((package.read_text("RECORD") or "").splitlines())]


def _wheel(package: Distribution) -> Origin:
    facts = package.metadata
    classes = [each for each in facts.get_all("Classifier", []) if each.startswith("License")]
    named = facts.get("License-Expression") or ", ".join(each.split(":: ")[-1] for each in classes)
    licence = named or facts.get("License", "see below").splitlines()[0]

    def texts() -> Iterator[str]:
        listed = [name for name in _files(package) if not name.startswith(("..", "share/"))]
        paths = [Path(str(package.locate_file(name))) for name in listed if _is_licence(name)]
        yield from map(_read, paths)
        if not paths:
            author = facts.get("Author") or facts.get("Author-email") or f"{package.name}'s makers"
            yield _QT if "LGPL" in licence else f"Copyright {author}. Under {licence}."
            standard = [names for word, names in _STANDARD.items() if word in licence]
            if not standard:
                sys.exit(f"{package.name} holds no licence. Add {licence} to packaging/licences.")
            yield from (_read(_HERE / "licences" / f"{name}.txt") for name in standard[0])
        if package.name == "QtAwesome":  # its icon fonts' licences are named only here
            yield str(facts["Description"]).partition("## License")[2].partition("## ")[0]
        for name in listed:
            if name.endswith(".cyclonedx.json"):
                yield _crates(json.loads(_read(Path(str(package.locate_file(name))))))

    return Origin(f"{package.name} {package.version}", licence, texts)


def _crates(bill: dict) -> str:
    lines = [f"The Rust crates in {bill['metadata']['component']['name']}:"]
    for crate in bill["components"]:
        licences = ", ".join(each.get("expression", "") for each in crate.get("licenses", []))
        lines.append(f"  {crate['name']} {crate['version']}: {licences}. {crate.get('author', '')}")
    return "\n".join(lines)


def _conda(package: dict) -> Origin:
    folder = Path(package["extracted_package_dir"], "info", "licenses")
    # SQLite's "blessing" is no text to pass on: it is in the public domain.
    free = ["In the public domain."] if package["license"] == "blessing" else []
    title = f"{package['name']} {package['version']}"
    return Origin(title, package["license"], lambda: _texts_in(folder) or free)


@cache
def _python() -> Origin:
    """Its own builds' file also covers the libraries that come with them."""
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    title = f"python {sys.version.split()[0]}"
    return Origin(title, "PSF-2.0", lambda: [text for each in folders for text in _texts_in(each)])


def _debian(library: Path) -> Origin:
    # A pattern, since /lib and /usr/lib are one folder, and a package may name either.
    owner = _dpkg("--search", f"*/{library.parent.name}/{library.name}").split(": ")[0]
    name, version = _dpkg("--show", "--showformat=${Package} ${Version}", owner).split()

    def texts() -> Iterator[str]:
        yield f"Its source code is in the distribution's archive: apt-get source {name}={version}"
        yield (text := _read(Path("/usr/share/doc", name, "copyright")))
        for common in sorted(set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))):
            if Path(common).exists():
                yield _read(Path(common))

    return Origin(f"{name} {version}", "see below", texts)


def _dpkg(*words: str) -> str:
    return subprocess.check_output(["dpkg-query", *words], text=True)


def _font_texts(fonts: list[Path]) -> Iterator[str]:
    for font in sorted(fonts, key=lambda path: path.name):
        names = TTFont(font)["name"]
        # The copyright, the licence, and its address.
        yield "\n".join([font.name, *filter(None, map(names.getDebugName, (0, 13, 14)))])
    yield _read(_ROOT / "resources" / "fonts" / "OFL.txt")
    yield "The icon fonts' licences are named under QtAwesome."


def _is_licence(name: str) -> bool:
    is_text = Path(name).suffix.lower() not in _NOT_TEXT
    # Qt's Windows wheels hold only the licence that we do not use.
    return bool(_LICENCE_FILE.search(name)) and is_text and "Qt-Commercial" not in name


def _texts_in(folder: Path) -> list[str]:
    paths = sorted(folder.glob("*"))
    return [_read(path) for path in paths if path.is_file() and _is_licence(path.name)]


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")
