"""Reading the formats that need Python libraries, here or in the host. Keeps to Python 3.8.

Consent has been settled before anything in this module is called.
"""

from __future__ import annotations

import importlib.util
import pickle
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.estimators import describe
from xai_desktop.engine.adapters.steps import is_a, library_of, unwrap
from xai_desktop.errors import XaiError
from xai_desktop.files.models.errors import OWN_PYTHON, MissingLibrary, NeedsOwnPython, Unsound
from xai_desktop.files.models.formats import without_bom
from xai_desktop.files.models.hub_network import describe_network
from xai_desktop.files.models.skops_file import read_skops
from xai_desktop.files.models.versions import check_scikit_learn, check_xgboost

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


def read(path: Path, kind: str, guard: Callable[..., Any] | None = None) -> dict[str, Any]:
    """The fields of a `Model`, and under "example" known categories for a trial prediction.

    A `guard` is given the path, the kind and the function that opens the file, and calls that.
    """
    try:
        notices = check_scikit_learn(path, kind)
        if kind == "hub":
            return describe_network(path)
        if kind == "script":
            return _script(path)
        try:
            with warnings.catch_warnings():  # these become notices
                warnings.filterwarnings("ignore", "Trying to unpickle|.*serialized model")
                held = guard(path, kind, _READERS[kind]) if guard else _READERS[kind](path)
            thing = _only_model(held, notices)
            fields = describe(thing)
        except (AttributeError, ValueError):
            check_xgboost(path, kind, opened=False)
            raise
        notices += check_xgboost(path, kind, opened=True)
        example = _known_categories(thing)
    except XaiError:
        raise
    except ModuleNotFoundError as error:
        raise _missing_library(path.name, error) from error
    except (Exception, SystemExit) as error:
        raise _failure(path, kind, error) from error
    notices += fields.get("notices", ())
    return {**fields, "notices": notices, "example": example}


def _missing_library(name: str, error: ModuleNotFoundError) -> MissingLibrary:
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


def _failure(path: Path, kind: str, error: BaseException) -> XaiError:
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


def _pickle(path: Path) -> Any:
    if importlib.util.find_spec("joblib") is None:
        return pickle.loads(path.read_bytes())
    import joblib

    return joblib.load(path)


def _xgboost(path: Path) -> Any:
    import xgboost

    # From bytes, XGBoost goes by the content and not by the suffix.
    return xgboost.Booster(model_file=bytearray(without_bom(path.read_bytes()).lstrip()))


def _lightgbm(path: Path) -> Any:
    import lightgbm

    text = b"\n".join(without_bom(path.read_bytes()).splitlines()).decode()
    if "\nend of trees" not in text:
        raise ValueError("the file is cut short")
    # With these byte offsets LightGBM parses in threads, where any flaw ends the whole process.
    return lightgbm.Booster(model_str=re.sub(r"\ntree_sizes=.*", "", text, count=1))


def _catboost(path: Path, form: str = "cbm") -> Any:
    import catboost

    return catboost.CatBoost().load_model(str(path), format=form)


def _script(path: Path) -> dict[str, Any]:
    """Runs the file as a module. Only the host calls this, since it changes the process."""
    module = type(sys)("model_file")
    module.__file__ = str(path)
    # Pickles made by the same code in a script or notebook look for its classes in __main__.
    sys.modules["model_file"] = sys.modules["__main__"] = module
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    if not callable(getattr(module, "predict", None)):
        raise XaiError(
            f"“{path.name}” has no function called predict. Add one that takes a batch of inputs "
            "and returns class probabilities or numbers."
        )
    fields = {"predict": module.predict, "kind": getattr(module, "KIND", None)}
    for key in ("classes", "columns"):
        names = getattr(module, key.upper(), None)
        if isinstance(names, str):
            raise XaiError(f"In “{path.name}”, {key.upper()} must be a list of names.")
        fields[key] = None if names is None else list(names)
    if fields["kind"] not in (None, "table", "text", "image"):
        raise XaiError(f'In “{path.name}”, KIND must be "table", "text" or "image".')
    return {**fields, "kind": fields["kind"] or ("table" if fields["columns"] else None)}


def _only_model(thing: Any, notices: list[tuple[str, str]]) -> Any:
    """People often save a model in a dictionary, beside its scores and column names."""
    if not isinstance(thing, (dict, list, tuple)):
        return thing
    members = list(thing.values() if isinstance(thing, dict) else thing)
    fitted = [member for member in members if library_of(member) or hasattr(member, "predict")]
    if len(fitted) > 1:
        kinds = ", ".join(type(member).__name__ for member in fitted[:6])
        raise XaiError(
            f"The file holds several parts ({kinds}) and does not say how they work together. Save "
            "them as one pipeline, or open a .py file whose predict function uses them."
        )
    if fitted and len(members) > 1:
        text = (
            "The file holds other things beside the model, and they are not used. If they prepare "
            "its input or move its threshold, open a .py file whose predict function does that."
        )
        notices.append(("bundle", text))
    return fitted[0] if fitted else thing


def _known_categories(thing: Any) -> dict[str, Any]:
    """A category that the encoders have seen, for each column that they read."""
    first: Any = next(iter(unwrap(thing).transformers), None)
    columns = getattr(first, "feature_names_in_", ())
    branches = first.transformers_ if is_a(first, "ColumnTransformer") else [("", first, columns)]
    known = {}
    for _, branch, names in branches:
        steps = unwrap(branch)
        for step in (*steps.transformers, steps.final):
            lists = getattr(step, "categories_", ())
            if len(lists) and isinstance(names, (list, np.ndarray)) and len(lists) == len(names):
                known.update({str(name): lists[at][0] for at, name in enumerate(names)})
    return known


_READERS = {
    "pickle": _pickle,
    "skops": read_skops,
    "xgboost": _xgboost,
    "lightgbm": _lightgbm,
    "catboost": _catboost,
    "catboost-json": lambda path: _catboost(path, "json"),
}
