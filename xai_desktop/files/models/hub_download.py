"""Fetching a Hugging Face model by name: the product's only use of the network."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.files.models import hub_extra
from xai_desktop.files.models.formats import HUB_WEIGHTS

# Settings and vocabularies. Code and other frameworks' weights are left behind.
_SMALL_FILES = ("*.json", "*.txt", "*.model")


def is_hub_name(name: str) -> bool:
    return re.fullmatch(r"(?!.*(\.\.|--))\w[\w.-]*/\w[\w.-]*", name, re.ASCII) is not None


def download(name: str, bar: type | None = None) -> Path:
    """The model's folder. One that was fetched before is used as it is, without the network.

    `bar` is a tqdm class that is told of each file's progress.
    """
    hub = _client(name)
    cached = _cached(hub, name)
    if cached is not None:
        return cached
    try:
        files = [file for file in hub.list_repo_files(name) if "/" not in file]
        choices = [[file for file in files if fnmatch(file, pattern)] for pattern in HUB_WEIGHTS]
        weights = next((choice for choice in choices if choice), None)
        if weights is None or "config.json" not in files:
            raise XaiError(
                "“{name}” is not a transformers model. Choose a classifier that is.", name=name
            )
        small = [file for file in files if any(fnmatch(file, kind) for kind in _SMALL_FILES)]
        # The configuration comes last, so that its presence marks a finished download.
        for file in sorted({*small, *weights}, key=lambda file: file == "config.json"):
            fetched = hub.hf_hub_download(name, file, tqdm_class=bar)
    except XaiError:
        raise
    except Exception as error:
        raise XaiError(
            "“{name}” could not be fetched from Hugging Face ({kind}). Check the name and the "
            "network connection. A private model needs “hf auth login” first.",
            name=name,
            kind=type(error).__name__,
        ) from error
    return Path(fetched).parent


def downloaded(name: str) -> Path:
    folder = _cached(_client(name), name)
    if folder is None:
        raise XaiError("“{name}” is not on this computer. Open it by name to fetch it.", name=name)
    return folder


def _cached(hub: Any, name: str) -> Path | None:
    config = hub.try_to_load_from_cache(name, "config.json")
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and any(any(folder.glob(kind)) for kind in HUB_WEIGHTS) else None


def _client(name: str) -> Any:
    if not is_hub_name(name):
        raise XaiError(
            "“{name}” is not a model's name. Spell it like hf:microsoft/resnet-50.", name=name
        )
    try:
        import huggingface_hub
    except ModuleNotFoundError as error:
        # No `MissingLibrary`: the download runs here, so another Python would not help.
        raise hub_extra.not_installed() from error
    return huggingface_hub
