"""What `load_model` does with its arguments."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.chain import prepared, settled_steps
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path
from xai_desktop.files.models.feeding import fed
from xai_desktop.files.models.folders import found_in, is_plain_folder
from xai_desktop.files.models.loading import Location, load
from xai_desktop.files.preparations import read_preparation


def open_model(
    path: Location,
    trust: bool,
    python: Location | None,
    companions: Iterable[Location],
    data: Any,
    label: Any,
    preparation: Location | None,
) -> Model:
    if isinstance(companions, str | os.PathLike) or not isinstance(companions, Iterable):
        companions = [] if companions is None else [companions]
    if data is not None and (not isinstance(data, pd.DataFrame) or data.empty):
        raise XaiError("data must be a DataFrame with at least one row, as read_table gives.")
    if label is not None and data is None:
        raise XaiError("label names a column of the data. Give data too.")
    folder = Path(os.path.expanduser(given_path(path, "a model file")))
    if path and is_plain_folder(folder):  # "" does not name the current folder
        found = found_in(folder.absolute())
        path, companions = found.model, [*found.companions, *companions]
        preparation = preparation or found.preparation
    given = None if preparation is None else read_preparation(preparation)
    model = load(path, trust, python, companions)
    try:
        if data is not None:
            return fed(model, data, preparation=given, outcome=label)
        if given is None:
            return model
        ready = prepared(model, settled_steps(model, given))
        return replace(ready, companions=()) if given.inputs else ready
    except BaseException:
        if model.close:
            model.close()
        raise
