"""Opening model files. Importing this package imports no numerical library."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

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
    import pandas as pd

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
    companions: Iterable[str | os.PathLike[str]] = (),
    data: "pd.DataFrame | None" = None,
    label: Any = None,
    preparation: str | os.PathLike[str] | None = None,
) -> "Model":
    """Open a model's file or folder or, as `hf:owner/name`, a model on the Hugging Face Hub.

    `trust` agrees, for this call only, that the files may run code. `python` is the interpreter
    to run the model in: the one that it was trained in. `companions` are the files that were
    saved with it, such as its scaler, and `preparation` is a TOML file that lists its inputs.
    With `data`, whose outcome column is `label`, the model takes that table's own columns.
    """
    from xai_desktop.files.models.opening import open_model

    return open_model(path, trust, python, companions, data, label, preparation)
