"""From a path to a checked `Model`: format, consent, reading, trial."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from xai_desktop.engine.adapters import from_fields
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.companions import Companion, parts_of
from xai_desktop.engine.preparation.vectorizing import with_vectorizer
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path
from xai_desktop.files.models.companions import read_list, split_model, unused_notices
from xai_desktop.files.models.consent import has_consent, hashed_while_read, hashes_by_name
from xai_desktop.files.models.errors import ConsentNeeded
from xai_desktop.files.models.failures import failure
from xai_desktop.files.models.formats import TITLES, TORCH_FORMATS, format_of, hub_name, located
from xai_desktop.files.models.host.parent import open_hosted
from xai_desktop.files.models.hub_download import download
from xai_desktop.files.models.hub_network import has_pickled_weights
from xai_desktop.files.models.plain_formats import READERS
from xai_desktop.files.models.readers import fields_of, read
from xai_desktop.files.models.records import OutsideMatrix, Rebuilt, rebuilt
from xai_desktop.files.models.skops_file import unusual_types
from xai_desktop.files.models.soundness import opened_soundly
from xai_desktop.files.models.timm.config import timm_config
from xai_desktop.files.models.torch_runtime import TorchRuntime
from xai_desktop.files.models.trial import tried
from xai_desktop.messages import Message, Phrase, tr

Location = str | os.PathLike[str]


def load(
    given: Location, trust: bool, python: Location | None, companions: Iterable[Location] = ()
) -> Model:
    """The model as it was saved, with its companions beside it and the hashes of their files."""
    given_path(given, "a model file")
    if python is not None:
        given_path(python, "a Python program")
    if isinstance(trust, str):  # "no" would count as consent
        raise XaiError("trust must be True or False, not “{trust}”.", trust=trust)
    name = hub_name(given)
    path = located(given) if name is None else download(name)
    kind, hashes = _format(path), dict[str, str]()
    others: list[Companion] = []
    model = None
    try:
        with hashed_while_read(path) as digest:
            hashes[os.fspath(given if name else path)] = digest
            model, categories = _opened(given, path, kind, trust, python)
        if isinstance(model.runtime, TorchRuntime):
            from xai_desktop.files.models.onnx.copies import OnnxCopy

            model.runtime.copy_through(copy := OnnxCopy(path, digest))
            model.close = copy.stop
        for file in dict.fromkeys(located(given_path(one, "a companion")) for one in companions):
            with hashed_while_read(file) as hashes[str(file)]:
                others += read_companions(file, trust)
        parts = (*model.companions, *others)
        model = replace(
            model,
            companions=parts,
            hashes=hashes,
            beside=_hashes_beside(path) if model.network and path.is_file() else {},
            facts=((tr("Format"), str(TITLES[kind])), *model.facts),
            notices=(*model.notices, *unused_notices(parts)),
        )
        return tried(with_vectorizer(model), categories)
    except BaseException:
        if model and model.close:
            model.close()
        raise


def _hashes_beside(path: Path) -> dict[str, str]:
    from xai_desktop.files.models.onnx.sidecars import files_beside

    return hashes_by_name(files_beside(path))


def read_companions(path: Path, trust: bool) -> list[Companion]:
    """They always run in this process, also before a model that has its own Python."""
    kind = format_of(path)
    if kind not in ("pickle", "skops"):
        held = read_list(path)
    elif (found := _inert(path, path, kind, trust, None)) is not None:
        held = found.held
    else:
        held = read(path, kind, opened_soundly, lambda held: {"held": held})["held"]
    return [each for each in parts_of(path.name, held) if each.role != "model"]


def _opened(
    given: Location, path: Path, kind: str, trust: bool, python: Location | None
) -> tuple[Model, dict[str, Any]]:
    """The model, and known categories for its trial."""
    found = _inert(given, path, kind, trust, python)
    if kind == "onnx":  # the same in any Python
        from xai_desktop.files.models.onnx.opening import open_onnx

        return open_onnx(path), {}
    if found and isinstance(found.held, Model):  # a Keras network for pictures
        return found.held, {}
    if kind == "hub" and (config := timm_config(path)):
        from xai_desktop.files.models.timm.opening import open_timm

        if translated := open_timm(path, config):
            return translated, {}
    if kind in TORCH_FORMATS:
        from xai_desktop.files.models.torch_images import open_torch

        return open_torch(path, kind, python), {}
    # On macOS, PyTorch and the boosters each bring an OpenMP library, and two can crash a process.
    is_kept_apart = kind == "script" or (kind == "hub" and sys.platform == "darwin")
    if found is None and (python is not None or is_kept_apart):
        return open_hosted(path, kind, python)

    def taken_apart(held: Any) -> ModelFields:
        thing, companions = split_model(path.name, held)
        return fields_of(thing) | {"companions": tuple(companions)}

    if found is None:
        fields = read(path, kind, opened_soundly, taken_apart)
    else:
        try:
            fields = taken_apart(found.held)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise failure(path, kind, error) from error
        fields["facts"] = (*found.facts, *fields.get("facts", ()))
    categories = fields.pop("example", {})
    return from_fields(fields), categories


def _inert(
    given: Location, path: Path, kind: str, trust: bool, python: Location | None
) -> Rebuilt | None:
    """What the file holds, if that can be had as data. Otherwise its consent is checked."""
    reason = _why_it_can_run_code(path, kind, python)
    if kind in READERS:
        return Rebuilt(READERS[kind](path), ())
    if kind == "pickle" and python is None:
        try:
            return rebuilt(path)
        except OutsideMatrix as outside:
            reason = outside.reason
    if reason and not trust and not has_consent(path):
        raise ConsentNeeded(os.fspath(given), hub_name(given) or path.name, reason)
    return None


def _format(path: Path) -> str:
    kind = format_of(path)
    if kind == "torch-save" or (kind is None and path.suffix == ".safetensors"):
        raise XaiError(
            "“{name}” holds a state dict or a pickled module, which cannot run without the code "
            "that trained it. In that code, call model.eval() and then "
            'torch.export.save(torch.export.export(model, (example_batch,)), "model.pt2"), or '
            "export it to ONNX.",
            name=path.name,
        )
    if kind == "other-network":
        raise XaiError(
            "“{name}” is a TensorFlow Lite file, which does not say how to prepare its "
            "input. Export it to ONNX, or open a .py file with a predict function.",
            name=path.name,
        )
    if kind is None:
        raise XaiError(
            "“{name}” is not a model file, or is damaged. Open a model saved with joblib, pickle, "
            "skops, XGBoost, LightGBM, CatBoost, Keras or ONNX, or a .py file.",
            name=path.name,
        )
    return kind


def _why_it_can_run_code(path: Path, kind: str, python: Location | None) -> Message | None:
    if kind == "pickle":
        return Phrase("is a pickle")
    if kind == "script":
        return Phrase("is a Python program")
    if kind in TORCH_FORMATS:
        return Phrase("is a PyTorch program")
    if kind == "hub" and has_pickled_weights(path):
        return Phrase("has pickled weights")
    if kind == "skops":
        if types := unusual_types(path):
            return Phrase("uses {types:quoted,3}", types=types)
        if python is not None:
            return Phrase("will be read by another Python's skops, which may be less careful")
    return None
