"""Which modules and files go into the bundle. tests/install/probe.py tries what is left."""

import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

WHOLE = [
    # A user's pickle or .py model may name any module of these, or of the standard library.
    *("catboost", "joblib", "lightgbm", "numpy", "pandas", "PIL", "scipy", "sklearn", "skops"),
    "xgboost",
    # These import their parts by name, or from compiled code.
    *("chardet", "h5py", "huggingface_hub", "icu4py", "tzdata", "xai_desktop"),
    "skimage._shared.geometry",
]
WITH_DATA = [
    *("latex2mathml", "lightgbm", "skimage", "tzdata", "xgboost", "ziafont", "ziamath"),
    "scipy",  # without it, the Sobol sampler only prints a warning, and then draws wrong points
    "docx",  # the blank document that a Word report starts from
]
WITH_BINARIES = ["lightgbm", "xgboost"]
OPENGL = ("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets")  # see without_opengl.py
LEFT_OUT = {
    # CatBoost asks for these, and uses them only to draw.
    *("graphviz", "matplotlib", "plotly"),
    *("antigravity", "ensurepip", "idlelib", "lib2to3", "pydoc_data", "readline", "test", "this"),
    *("_tkinter", "tkinter", "turtle", "turtledemo", "venv"),
    *("pip", "pkg_resources", "setuptools", "_distutils_hack"),
    *(["distutils"] if sys.version_info < (3, 12) else []),  # later it is only a name in setuptools
    # pyqtgraph and QtPy ask for these, and manage without.
    *("PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtDBus"),
    *OPENGL,
    # The app uses scikit-image only to cut a picture into regions.
    *(f"skimage.{name}" for name in ("feature", "filters", "morphology", "restoration")),
    "hf_xet",  # without it, the Hub's client downloads by plain HTTPS
    "wcwidth._wcwidth_c",  # a quicker copy of code that is there in Python
}
_NOT_MODULES = {"__main__", "_pyinstaller", "conftest", "distutils", "f2py", "test", "tests"}
_NOT_MODULES |= {"lib_lightgbm", "libxgboost"}
_UNUSED_FILES = (
    # For the libraries' own developers. scikit-image reads its stubs.
    r"/tests/|/include/|\.(a|c|cc|cpp|h|lib|pxd|pxi|pyx|tp)$|^(?!skimage/).*\.pyi$",
    # Arrow's clients for remote storage, and the copies of a library under its other names.
    r"arrow.*(flight|azure|gcs|s3)|^pyarrow/libarrow\w*\.so(\.\d+\.\d+\.\d+)?$",
    # Query plans, which on Linux the rest of Arrow is linked to.
    r"^pyarrow/(arrow_(substrait|acero|dataset)\.dll|_(substrait|acero|dataset)\w*\.)",
    # A search index that comes with CatBoost, and other interfaces of lxml.
    r"^catboost/hnsw/|^lxml/(objectify\.|html/|isoschematron/)",
    # NumPy's tests of processor instructions, and SciPy's reader of Matrix Market files.
    r"^numpy/_core/_simd\.|^scipy/io/_fast_matrix_market/",
    # The app has one font of icons, and its own logo.
    r"^qtawesome/fonts/(?!phosphor)|^pyqtgraph/icons/peegee/.*\.(png|svg)$",
    # For programs in C. The Python module holds the whole runtime itself.
    r"(^|/)(lib)?onnxruntime(\.dll|\.so[.\d]*|[.\d]*\.dylib)$",
    # Sample pictures, less the two that the sticker example is made from.
    r"^sklearn/datasets/images/.*\.jpg$|^skimage/data/(?!grass\.png|gravel\.png|.*\.pyi$)",
    # An unpacked copy of the blank Word document, and Qt's readers of what Pillow reads here.
    r"^docx/templates/default-docx-template/|/imageformats/(lib)?q(icns|tga|tiff|wbmp|webp)\.",
    # The app draws without OpenGL, and only Qt's base module shows words.
    r"opengl32sw\.dll$|^PySide6/.*translations/(?!qtbase_)",
    # Versions are read from METADATA. The notices hold the licences.
    r"\.dist-info/(?!METADATA$|entry_points\.txt$)",
    r"^hf_xet-",  # the Hub's client would take it for installed
)
_UNUSED = re.compile("|".join(_UNUSED_FILES))


def hidden_imports() -> list[str]:
    standard = sorted(name for name in sys.stdlib_module_names - LEFT_OUT if name[0] != "_")
    return [name for top in (*WHOLE, *standard) for name in _modules_of(top)]


def is_used(place: str) -> bool:
    return not _UNUSED.search(Path(place).as_posix())


def _modules_of(name: str) -> Iterator[str]:
    """Read from the disk, which is quicker than importing them. This system may lack `name`."""
    if (spec := find_spec(name)) is None:
        return
    yield name
    for folder in map(Path, spec.submodule_search_locations or ()):
        for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.so"), *folder.rglob("*.pyd")]):
            parts = [name, *file.parent.relative_to(folder).parts, file.name.split(".")[0]]
            if _NOT_MODULES.isdisjoint(parts):
                yield ".".join(parts).removesuffix(".__init__")
