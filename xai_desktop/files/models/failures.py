"""What to say when a model does not open. Keeps to Python 3.8."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.files.models.errors import OWN_PYTHON, MissingLibrary, NeedsOwnPython, Unsound

_INSTALLED_AS = {
    **{name: name for name in ("xgboost", "lightgbm", "catboost", "skops", "joblib", "pandas")},
    **{name: name for name in ("pyarrow", "dill", "cloudpickle", "statsmodels", "numpy")},
    "torch": "torch transformers",
    "transformers": "torch transformers",
    "huggingface_hub": "torch transformers",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "category_encoders": "category-encoders",
    "feature_engine": "feature-engine",
}
_RUNTIMES = (
    (r"\.dylib", "Install it with “brew install libomp”"),
    (r"\.dll", "Install the Microsoft Visual C++ Redistributable"),
    ("", "Install it, as with “apt install libgomp1” or “dnf install libgomp”"),
)


def missing_library(name: str, error: ModuleNotFoundError) -> MissingLibrary:
    needs = f"“{name}” needs “{error.name or error}”"
    if getattr(sys, "frozen", False):
        return MissingLibrary(
            f"{needs}, which this standalone app does not include. To explain it, {OWN_PYTHON}."
        )
    # Only well-known names get an install line: a stranger may have published any other.
    package = _INSTALLED_AS.get(error.name or "")
    install = f"Install it with “pip install {package}”, or" if package else "To explain it,"
    fault = MissingLibrary(f"{needs}, which this Python does not have. {install} {OWN_PYTHON}.")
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
            remedy = next(how for start, how in _RUNTIMES if re.search(start, lacking))
            return MissingLibrary(
                f"“{name}” needs the OpenMP library “{lacking}”, which could not be loaded on this "
                f"computer. The file is not at fault. {remedy}, and start the app again."
            )
    return None


def failure(path: Path, kind: str, error: BaseException) -> XaiError:
    runtime = missing_runtime(path.name, error)
    if runtime:
        return runtime
    said = str(error) if isinstance(error, Unsound) else f"{type(error).__name__}: {error}"
    cause = said.splitlines()[0][:300]
    if kind == "script":
        return XaiError(f"“{path.name}” stopped with an error ({cause}). Correct the file.")
    own = re.search(r"Can't get attribute '(\w+)' on <module '__main__'", str(error))
    own = own or re.search(r"module '__main__' has no attribute '(\w+)'", str(error))
    if own:
        return XaiError(
            f"“{path.name}” uses “{own.group(1)}”, which was defined in the script that trained it "
            "and is not stored in the file. Open a .py file that defines it, loads the model and "
            "has a predict function."
        )
    return NeedsOwnPython(
        f"“{path.name}” could not be opened ({cause}). If the file is damaged, get a new copy. If "
        f"other library versions saved it, {OWN_PYTHON}."
    )
