"""Reading the formats that need Python libraries, here or in the host. Keeps to Python 3.8.

Consent has been settled before anything in this module is called.
"""

from __future__ import annotations

import importlib.util
import pickle
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from xai_desktop.engine.adapters.estimators import describe
from xai_desktop.engine.protocols import Estimator, ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.contents import known_categories, only_model
from xai_desktop.files.models.failures import failure, missing_library
from xai_desktop.files.models.formats import TORCH_FORMATS, without_bom
from xai_desktop.files.models.hub_network import describe_network
from xai_desktop.files.models.script import run_script
from xai_desktop.files.models.skops_file import read_skops
from xai_desktop.files.models.timm.config import timm_config
from xai_desktop.files.models.timm.library import describe_timm
from xai_desktop.files.models.versions import check_scikit_learn, check_xgboost
from xai_desktop.messages import Message


def fields_of(thing: Any) -> ModelFields:
    """Those of a `Model`, and under "example" known categories for a trial prediction."""
    notices: list[Message] = []
    thing = only_model(thing, notices)
    fields = describe(thing)
    notices += fields.get("notices", ())
    return {**fields, "notices": notices, "example": known_categories(thing)}


def read(
    path: Path,
    kind: str,
    guard: Callable[..., Any] | None = None,
    use: Callable[[Any], ModelFields] = fields_of,
) -> ModelFields:
    """What `use` makes of the object in a file, with the notices about its version.

    A `guard` is given the path, the kind and the function that opens the file, and calls that.
    """
    try:
        notices = check_scikit_learn(path, kind)
        if kind == "hub":
            config = timm_config(path)
            return describe_timm(path, config) if config else describe_network(path)
        if kind in TORCH_FORMATS:
            from xai_desktop.files.models.torch_files import describe_module

            return describe_module(path, kind)
        if kind == "script":
            return run_script(path)
        try:
            with warnings.catch_warnings():  # these become notices
                warnings.filterwarnings("ignore", "Trying to unpickle|.*serialized model")
                held = guard(path, kind, _READERS[kind]) if guard else _READERS[kind](path)
            fields = use(held)
        except (AttributeError, ValueError):
            check_xgboost(path, kind, opened=False)
            raise
        notices += check_xgboost(path, kind, opened=True)
    except XaiError:
        raise
    except ModuleNotFoundError as error:
        raise missing_library(path.name, error) from error
    except (Exception, SystemExit) as error:
        raise failure(path, kind, error) from error
    notices += fields.get("notices", ())
    return {**fields, "notices": notices}


def _pickle(path: Path) -> Any:
    if importlib.util.find_spec("joblib") is None:
        return pickle.loads(path.read_bytes())
    import joblib

    return joblib.load(path)


def _xgboost(path: Path) -> object:
    import xgboost

    # From bytes, XGBoost goes by the content and not by the suffix.
    return xgboost.Booster(model_file=bytearray(without_bom(path.read_bytes()).lstrip()))


def lightgbm_booster(content: bytes) -> Any:
    import lightgbm

    text = b"\n".join(without_bom(content).splitlines()).decode()
    if "\nend of trees" not in text:
        raise ValueError("the file is cut short")
    # With these byte offsets LightGBM parses in threads, where any flaw ends the whole process.
    return lightgbm.Booster(model_str=re.sub(r"\ntree_sizes=.*", "", text, count=1))


def _catboost(path: Path, form: str = "cbm") -> Estimator:
    import catboost

    return catboost.CatBoost().load_model(str(path), format=form)


_READERS = {
    "pickle": _pickle,
    "skops": read_skops,
    "xgboost": _xgboost,
    "lightgbm": lambda path: lightgbm_booster(path.read_bytes()),
    "catboost": _catboost,
    "catboost-json": lambda path: _catboost(path, "json"),
}
