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


def failure(path: Path, kind: str, error: BaseException) -> XaiError:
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
