"""What to say when a model does not open. Keeps to Python 3.8."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.files.models.errors import USE_ITS_PYTHON, MissingLibrary, NeedsOwnPython, Unsound
from xai_desktop.messages import Message, Phrase

_INSTALLED_AS = {
    **{name: name for name in ("xgboost", "lightgbm", "catboost", "skops", "joblib", "pandas")},
    **{name: name for name in ("pyarrow", "dill", "cloudpickle", "statsmodels", "numpy")},
    "torch": "torch transformers",
    "transformers": "torch transformers",
    "timm": "timm",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "category_encoders": "category-encoders",
    "feature_engine": "feature-engine",
}
_RUNTIMES = (
    (r"\.dylib", Phrase("Install it with “brew install libomp”")),
    (r"\.dll", Phrase("Install the Microsoft Visual C++ Redistributable")),
    ("", Phrase("Install it, as with “apt install libgomp1” or “dnf install libgomp”")),
)


def missing_library(name: str, error: ModuleNotFoundError) -> MissingLibrary:
    needs = Phrase("“{name}” needs “{library}”", name=name, library=error.name or error)
    if getattr(sys, "frozen", False):
        return MissingLibrary(
            "{needs}, which this standalone app does not include. To explain it, {remedy}.",
            needs=needs,
            remedy=USE_ITS_PYTHON,
        )
    # Only well-known names get an install line: a stranger may have published any other.
    package = _INSTALLED_AS.get(error.name or "")
    fault = MissingLibrary(
        "{needs}, which this Python does not have. Install it with “pip install {package}”, or "
        "{remedy}."
        if package
        else "{needs}, which this Python does not have. To explain it, {remedy}.",
        needs=needs,
        package=package,
        remedy=USE_ITS_PYTHON,
    )
    fault.packages = package or ""
    return fault


def missing_runtime(name: str, error: BaseException) -> MissingLibrary | None:
    """For a booster that is installed, but whose compiled part lacks OpenMP."""
    text = str(error)
    if isinstance(error, OSError) or type(error).__name__ == "XGBoostError":
        # XGBoost lists every system's library as a likely cause, before the real message.
        said = text.rpartition("Error message(s):")[2]
        found = re.search(r"lib[gi]?omp[\w.]*\w|vcomp\d+\.dll", said)
        # Windows does not say which dependency it missed.
        unnamed = re.search(r"(?i)(xgboost|lightgbm)\.dll.*one of its dependencies", said)
        if found or unnamed:
            lacking = found.group() if found else "vcomp140.dll"
            install = next(how for start, how in _RUNTIMES if re.search(start, lacking))
            return MissingLibrary(
                "“{name}” needs the OpenMP library “{lacking}”, which could not be loaded on this "
                "computer. The file is not at fault. {install}, and start the app again.",
                name=name,
                lacking=lacking,
                install=install,
            )
    return None


def cause_of(error: BaseException) -> Message | str:
    if isinstance(error, Unsound):
        return error.message
    return f"{type(error).__name__}: {error}".splitlines()[0][:300]


def damaged(name: str, cause: Message | str) -> XaiError:
    return XaiError(
        "“{name}” could not be opened ({cause}). If the file is damaged, get a new copy.",
        name=name,
        cause=cause,
    )


def failure(path: Path, kind: str, error: BaseException) -> XaiError:
    runtime = missing_runtime(path.name, error)
    if runtime:
        return runtime
    cause = cause_of(error)
    if kind == "script":
        return XaiError(
            "“{name}” stopped with an error ({cause}). Correct the file.",
            name=path.name,
            cause=cause,
        )
    lacking = re.search(r"Can't get attribute '(\w+)' on <module '__main__'", str(error))
    lacking = lacking or re.search(r"module '__main__' has no attribute '(\w+)'", str(error))
    if lacking:
        return XaiError(
            "“{name}” uses “{definition}”, which was defined in the script that trained it and is "
            "not stored in the file. Open a .py file that defines it, loads the model and has a "
            "predict function.",
            name=path.name,
            definition=lacking[1],
        )
    return NeedsOwnPython(
        "“{name}” could not be opened ({cause}). If the file is damaged, get a new copy. If other "
        "library versions saved it, {remedy}.",
        name=path.name,
        cause=cause,
        remedy=USE_ITS_PYTHON,
    )
