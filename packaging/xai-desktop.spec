"""Builds dist/xai-desktop with PyInstaller, for the system that it runs on."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PIL import Image
from PyInstaller.utils import hooks
from PySide6.QtGui import QImageReader

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path[:0] = [str(ROOT), str(HERE)]

from bundling import contents
from bundling.file_types import file_types
from bundling.notices import notices
from bundling.slimming import slimmed

NAME, TITLE = "xai-desktop", "XAI Desktop"
DRAWING = ROOT / "resources" / "icons" / "app.svg"
WORK = Path(workpath)
NOTICES = WORK / "Licences.txt"


def icon():
    """PyInstaller turns a PNG into the format of macOS."""
    picture = WORK / f"{NAME}.png"
    assert QImageReader(str(DRAWING)).read().save(str(picture))
    if sys.platform == "win32":
        Image.open(picture).save(picture := picture.with_suffix(".ico"))
    return str(picture)


def kernels():
    """Compiled for most processors, and not for this one. The app checks before it loads them."""
    from xai_desktop.engine.trees.kernel_cache import SHIPPED, cache_folder, portable_cpu

    if not (cpu := portable_cpu()):
        sys.exit("This processor is too old to compile the bundle's kernels. Build it on another.")
    folder = WORK / "kernels"
    setting = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-m", "xai_desktop.engine.compiled.warming"]
    subprocess.run(command, cwd=ROOT, env=os.environ | setting, check=True)
    place = SHIPPED.relative_to(ROOT)
    made = filter(Path.is_file, (folder / cache_folder().name).rglob("*"))
    return [(str(place / file.relative_to(folder)), str(file), "DATA") for file in made]


def program(name, console):
    own = {} if sys.platform == "linux" else {"icon": icon()}
    if sys.platform == "win32":
        own["version"] = windows.version_resource(TITLE, version(NAME), f"{name}.exe")
    elif sys.platform == "darwin":
        own["argv_emulation"] = True  # a double-clicked file comes as an event
    first = [("modules_beside", str(HERE / "modules_beside.py"), "PYSOURCE")]
    return EXE(
        first, PYZ([]), found.scripts, exclude_binaries=True, name=name, console=console, **own
    )


found = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    hiddenimports=contents.hidden_imports(),
    datas=[
        (str(ROOT / "resources"), "xai_desktop/resources"),
        *(file for package in contents.WITH_DATA for file in hooks.collect_data_files(package)),
        *sorted(hooks.copy_metadata(NAME, recursive=True)),
    ],
    binaries=[file for name in contents.WITH_BINARIES for file in hooks.collect_dynamic_libs(name)],
    # PyInstaller would add the last itself, and so find its earlier analysis outdated.
    excludes=[*sorted(contents.LEFT_OUT), "__main__"],
    # Another Python imports the model host from these sources, and numba's cache reads its own.
    # python-docx finds its templates by way of "parts/..", so that folder must exist.
    module_collection_mode={
        "xai_desktop": "pyz+py",
        **{
            f"xai_desktop.{name}": "pyz"
            for name in ("cli", "lending", "lessons", "ui", "workspace")
        },
        "xai_desktop.engine.trees.kernels": "py",
        "docx.parts": "pyz+py",
    },
)
found.pure += [(name, str(HERE / "without_opengl.py"), "PYMODULE") for name in contents.OPENGL]
files = [file for file in (*found.binaries, *found.datas) if contents.is_used(file[0])]
if sys.platform == "win32":
    from bundling import windows

    files = windows.with_one_runtime(files)

sources = [
    (place, source)
    for place, source, kind in (*files, *found.pure, *found.scripts)
    if kind != "SYMLINK" and source != "-"  # a package that is only a folder
]
NOTICES.write_text(notices(sources, WORK), "utf-8")
files = [slimmed(*file, WORK / "slim") for file in files] + kernels()
files.append(("modules.pyz", PYZ(found.pure).name, "DATA"))
files.append((f"xai_desktop/resources/{NOTICES.name}", str(NOTICES), "DATA"))

programs = [program(NAME, console=sys.platform != "darwin")]
if sys.platform == "win32":  # there a program either has a console or cannot print
    programs.append(program(TITLE, console=False))
    files.append((f"{NAME}.ico", icon(), "DATA"))  # for the installer
folder = COLLECT(*programs, files, name=NAME)
shutil.copy(NOTICES, folder.name)

if sys.platform == "darwin":
    documents = [
        {
            "CFBundleTypeName": kind.names["en"],
            "CFBundleTypeExtensions": [kind.extension],
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
        }
        for kind in file_types()
    ]
    facts = {"CFBundleDocumentTypes": documents, "LSMinimumSystemVersion": "14.0"}
    BUNDLE(folder, name=f"{TITLE}.app", icon=icon(), version=version(NAME), info_plist=facts)
elif sys.platform == "linux":
    shutil.copy(DRAWING, Path(folder.name, f"{NAME}.svg"))
    for name in (f"{NAME}.desktop", f"{NAME}.xml", "add-to-menu.sh"):
        shutil.copy(HERE / name, folder.name)
