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

    Parameters
    ----------
    path : str or path
        Where the model is.
    trust : bool
        Agrees, for this call only, that the files may run code, as a pickle can.
    python : str or path, optional
        The interpreter to run the model in: the one that it was trained in.
    companions : iterable of str or path
        The files that were saved with it, such as its scaler.
    data : DataFrame, optional
        With it, the model takes this table's own columns, in their own units.
    label : column name, optional
        The outcome column of `data`.
    preparation : str or path, optional
        A TOML file that lists the model's inputs. Without one, they are worked out from `data`.

    Returns
    -------
    Model
        For `Explainer`.

    Raises
    ------
    XaiError
        If the file cannot be read, or could run code and is not trusted.

    Examples
    --------
    >>> import pandas as pd, skops.io
    >>> from sklearn.linear_model import LinearRegression
    >>> rows = pd.DataFrame({"rooms": [1, 2, 3]})
    >>> skops.io.dump(LinearRegression().fit(rows, [10, 20, 30]), "rent.skops")
    >>> round(Explainer(load_model("rent.skops"), rows).shap({"rooms": 4}).prediction)
    40
    """
    from xai_desktop.files.models.opening import open_model

    return open_model(path, trust, python, companions, data, label, preparation)
