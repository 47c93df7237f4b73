"""Opening model files. Importing this package imports no numerical library."""

import os
from typing import TYPE_CHECKING

from xai_desktop.files.models.consent import file_hash, remember_consent
from xai_desktop.files.models.errors import (
    ConsentNeeded,
    HostStopped,
    MissingLibrary,
    NeedsOwnPython,
    VersionMismatch,
)
from xai_desktop.files.models.formats import SUFFIXES, looks_like_model

if TYPE_CHECKING:
    from xai_desktop.engine.model import Model

__all__ = [
    "SUFFIXES",
    "ConsentNeeded",
    "HostStopped",
    "MissingLibrary",
    "NeedsOwnPython",
    "VersionMismatch",
    "file_hash",
    "load_model",
    "looks_like_model",
    "remember_consent",
]


def load_model(
    path: str | os.PathLike[str],
    trust: bool = False,
    python: str | os.PathLike[str] | None = None,
) -> "Model":
    """Open a model file, a Hugging Face folder or, as `hf:owner/name`, a model on the Hub.

    `trust` agrees, for this call only, that the file may run code. `python` is the interpreter
    to run the model in: the one that it was trained in.
    """
    from xai_desktop.files.models.loading import load

    return load(path, trust, python)
