"""From a path to a checked `Model`: format, consent, reading, trial."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from xai_desktop.engine.adapters import from_fields
from xai_desktop.engine.model import Model
from xai_desktop.engine.wording import quoted
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path
from xai_desktop.files.models.consent import has_consent
from xai_desktop.files.models.errors import ConsentNeeded
from xai_desktop.files.models.formats import TITLES, format_of, hub_name, located
from xai_desktop.files.models.host.parent import open_hosted
from xai_desktop.files.models.hub_download import download
from xai_desktop.files.models.hub_network import has_pickled_weights
from xai_desktop.files.models.readers import read
from xai_desktop.files.models.skops_file import unusual_types
from xai_desktop.files.models.soundness import opened_soundly
from xai_desktop.files.models.trial import tried

Location = str | os.PathLike[str]


def load(given: Location, trust: bool, python: Location | None) -> Model:
    given_path(given, "a model file")
    if python is not None:
        given_path(python, "a Python program")
    if isinstance(trust, str):  # "no" would count as consent
        raise XaiError(f"trust must be True or False, not “{trust}”.")
    name = hub_name(given)
    path = located(given) if name is None else download(name)
    kind = _format(path)
    reason = _why_it_can_run_code(path, kind, python)
    if reason and not trust and not has_consent(path):
        raise ConsentNeeded(os.fspath(given), name or path.name, reason)
    categories: dict[str, Any]
    if kind == "onnx":  # the same in any Python
        from xai_desktop.files.models.onnx.opening import open_onnx

        model, categories = open_onnx(path), {}
    elif python is not None or kind == "script":
        model, categories = open_hosted(path, kind, python)
    else:
        fields = read(path, kind, opened_soundly)
        categories = fields.pop("example", {})
        model = from_fields(fields)
    try:
        return tried(replace(model, facts=(("Format", TITLES[kind]), *model.facts)), categories)
    except BaseException:
        if model.close:
            model.close()
        raise


def _format(path: Path) -> str:
    kind = format_of(path)
    if kind == "other-network":
        raise XaiError(
            f"“{path.name}” is a PyTorch, Keras or TensorFlow file, which does not say how to "
            "prepare its input. Export it to ONNX, or open a .py file with a predict function."
        )
    if kind is None and path.is_dir():
        raise XaiError(
            f"The folder “{path.name}” is not a Hugging Face model, which has config.json and "
            "weights. Open the model's file itself."
        )
    if kind is None:
        raise XaiError(
            f"“{path.name}” is not a model file, or is damaged. Open a model saved with joblib, "
            "pickle, skops, XGBoost, LightGBM, CatBoost or ONNX, or a .py file."
        )
    return kind


def _why_it_can_run_code(path: Path, kind: str, python: Location | None) -> str | None:
    if kind == "pickle":
        return "is a pickle"
    if kind == "script":
        return "is a Python program"
    if kind == "hub" and has_pickled_weights(path):
        return "has pickled weights"
    if kind == "skops":
        if types := unusual_types(path):
            return f"uses {quoted(types, most=3)}"
        if python is not None:
            return "will be read by another Python's skops, which may be less careful"
    return None
