"""Builds dist/xai-desktop with PyInstaller, for the system that it runs on."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils import hooks
from PySide6.QtGui import QImageReader

HERE = Path(SPECPATH)
ROOT = HERE.parent
NAME = "xai-desktop"
DRAWING = ROOT / "resources" / "icons" / "app.svg"

WHOLE = [
    # A user's pickle or .py model may name any module of these, or of the standard library.
    *"catboost joblib lightgbm numpy pandas PIL scipy sklearn skops xgboost".split(),
    # These import their parts by name, or from compiled code.
    *"chardet h5py huggingface_hub icu4py tzdata xai_desktop".split(),
]
# Without its data, SciPy's Sobol sampler only prints a warning, and then draws wrong points.
WITH_DATA = "latex2mathml lightgbm onnxruntime scipy skimage tzdata xgboost ziafont ziamath".split()
WITH_DATA.append("docx")  # the blank document that a Word report starts from
WITH_BINARIES = "lightgbm xgboost".split()
LEFT_OUT = {
    # CatBoost asks for these, and uses them only to draw.
    *("graphviz", "matplotlib", "plotly"),
    *("antigravity", "ensurepip", "idlelib", "lib2to3", "pydoc_data", "readline", "test", "this"),
    *("_tkinter", "tkinter", "turtle", "turtledemo", "venv"),
    *("pip", "pkg_resources", "setuptools", "distutils"),
}
NOT_MODULES = {"__main__", "_pyinstaller", "conftest", "distutils", "f2py", "test", "tests"}
NOT_MODULES |= {"lib_lightgbm", "libxgboost"}
# Arrow's clients for remote storage, and what only the libraries' own developers need.
UNUSED_FILES = re.compile(r"arrow.*(flight|azure|gcs|s3|/include/)|/tests/")


def modules_of(name):
    """Read from the disk, which is quicker than importing them. This system may lack `name`."""
    if (spec := find_spec(name)) is None:
        return
    yield name
    for folder in map(Path, spec.submodule_search_locations or ()):
        for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.so"), *folder.rglob("*.pyd")]):
            parts = [name, *file.parent.relative_to(folder).parts, file.name.split(".")[0]]
            if NOT_MODULES.isdisjoint(parts):
                yield ".".join(parts).removesuffix(".__init__")


def icon():
    """PyInstaller turns a PNG into the format of Windows or macOS."""
    picture = Path(workpath, f"{NAME}.png")
    assert QImageReader(str(DRAWING)).read().save(str(picture))
    return str(picture)


def kernels():
    """Compiled for most processors, and not for this one. The app checks before it loads them."""
    from xai_desktop.engine.trees.kernel_cache import SHIPPED, portable_cpu

    if not (cpu := portable_cpu()):
        sys.exit("This processor is too old to compile the bundle's kernels. Build it on another.")
    folder = Path(workpath, "kernels")
    shutil.rmtree(folder, ignore_errors=True)
    setting = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-m", "xai_desktop.engine.compiled.warming"]
    subprocess.run(command, cwd=ROOT, env=os.environ | setting, check=True)
    return str(folder), str(SHIPPED.relative_to(ROOT))


def program(name, console):
    picture = None if sys.platform == "linux" else icon()
    return EXE(
        archive, found.scripts, exclude_binaries=True, name=name, console=console, icon=picture
    )


sys.path.insert(0, str(ROOT))
standard = sorted(name for name in sys.stdlib_module_names - LEFT_OUT if name[0] != "_")
found = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    hiddenimports=[name for top in (*WHOLE, *standard) for name in modules_of(top)],
    datas=[
        (str(ROOT / "resources"), "xai_desktop/resources"),
        kernels(),
        *(file for package in WITH_DATA for file in hooks.collect_data_files(package)),
        *hooks.copy_metadata(NAME, recursive=True),  # versions and licences
    ],
    binaries=[file for package in WITH_BINARIES for file in hooks.collect_dynamic_libs(package)],
    excludes=sorted(LEFT_OUT),
    # Another Python imports the model host from these sources, and numba's cache reads its own.
    # python-docx finds its templates by way of "parts/..", so that folder must exist.
    module_collection_mode={
        "xai_desktop": "pyz+py",
        "xai_desktop.engine.trees.kernels": "py",
        "docx.parts": "pyz+py",
    },
)
archive = PYZ(found.pure)

programs = [program(NAME, console=sys.platform != "darwin")]
if sys.platform == "win32":  # there a program either has a console or cannot print
    programs.append(program("XAI Desktop", console=False))
files = [*found.binaries, *found.datas]
files = [file for file in files if not UNUSED_FILES.search(Path(file[0]).as_posix())]
folder = COLLECT(*programs, files, name=NAME)

if sys.platform == "darwin":
    BUNDLE(folder, name="XAI Desktop.app", icon=icon())
elif sys.platform == "linux":
    shutil.copy(DRAWING, Path(folder.name, f"{NAME}.svg"))
    for name in (f"{NAME}.desktop", "add-to-menu.sh"):
        shutil.copy(HERE / name, folder.name)
