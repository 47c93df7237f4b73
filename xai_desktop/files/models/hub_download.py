"""Fetching a Hugging Face model by name: the product's only use of the network."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.files.models import hub_extra
from xai_desktop.files.models.formats import HUB_SETTINGS, HUB_WEIGHTS

_EXPORTS = ("model.onnx", "onnx/model.onnx")  # never a quantised copy, which is another model


def is_hub_name(name: str) -> bool:
    return re.fullmatch(r"(?!.*(\.\.|--))\w[\w.-]*/\w[\w.-]*", name, re.ASCII) is not None


def download(name: str, bar: type | None = None) -> Path:
    """The model's folder or ONNX file. One that was fetched before is used without the network.

    `bar` is a tqdm class that is told of each file's progress.
    """
    hub = _client(name)
    cached = _cached(hub, name)
    if cached is not None:
        return cached
    try:
        # With no network this fails at once, where `list_repo_files` tries again for 23 seconds.
        listed = [file.rfilename for file in hub.model_info(name).siblings]
        for file in _wanted(name, listed):
            fetched = Path(hub.hf_hub_download(name, file, tqdm_class=bar))
    except XaiError:
        raise
    except Exception as error:
        raise XaiError(
            "“{name}” could not be fetched from Hugging Face ({kind}). Check the name and the "
            "network connection. A private model needs “hf auth login” first.",
            name=name,
            kind=type(error).__name__,
        ) from error
    return fetched if fetched.suffix == ".onnx" else fetched.parent


def downloaded(name: str) -> Path:
    found = _cached(_client(name), name)
    if found is None:
        raise XaiError("“{name}” is not on this computer. Open it by name to fetch it.", name=name)
    return found


def _wanted(name: str, listed: list[str]) -> list[str]:
    """The last is the configuration or the export, so that its presence marks a whole download."""
    top = [file for file in listed if "/" not in file]
    choices = [[file for file in top if fnmatch(file, pattern)] for pattern in HUB_WEIGHTS]
    weights = next(filter(None, choices), []) if "config.json" in top else []
    small = [file for file in listed if any(fnmatch(file, kind) for kind in HUB_SETTINGS)]
    export = next((file for file in _EXPORTS if file in listed), None)
    if export and not (weights and hub_extra.is_installed()):
        beside = [file for file in small if file.removeprefix("onnx/") == Path(file).name]
        data = [file for file in (f"{export}_data", f"{export}.data") if file in listed]
        return [*beside, *data, export]
    if not weights:
        raise XaiError(
            "“{name}” is not a model of transformers, timm or ONNX. Choose a classifier that is.",
            name=name,
        )
    return sorted({*small, *weights}.intersection(top), key=lambda file: file == "config.json")


def _cached(hub: Any, name: str) -> Path | None:
    found = [hub.try_to_load_from_cache(name, file) for file in ("config.json", *_EXPORTS)]
    config, *exports = (Path(file) if isinstance(file, str) else None for file in found)
    export = next(filter(None, exports), None)
    whole = config and any(any(config.parent.glob(kind)) for kind in HUB_WEIGHTS)
    if config and whole and (not export or hub_extra.is_installed()):
        return config.parent
    return export


def _client(name: str) -> Any:
    if not is_hub_name(name):
        raise XaiError(
            "“{name}” is not a model's name. Spell it like hf:timm/resnet50.a1_in1k.", name=name
        )
    import huggingface_hub

    return huggingface_hub
