"""Coding a table's categories as a booster was trained to read them.

Boosters split on the position of a category, so positions come from the list that the model
stores and never from the table at hand. A category that the model has not seen is missing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from xai_desktop.engine.adapters.lightgbm_lists import StoredLists
from xai_desktop.engine.adapters.steps import as_array, is_a, is_table, library_of, spelling
from xai_desktop.engine.adapters.xgboost_names import StoredNames
from xai_desktop.engine.protocols import Batch, Estimator, UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message

_UNRECORDED = Message(
    "categories-unrecorded",
    "This model does not record its categories. Predictions are right only if each such column "
    "holds the codes, or has the same categories in the same order, as in training.",
)
# What a whole table has shown about a booster's categories also serves its later, smaller batches.
_SHOWN: WeakKeyDictionary[Estimator, dict[Any, Any]] = WeakKeyDictionary()


def stored_levels(final: Estimator, table: Batch) -> dict[int, list[UserValue]]:
    """The categories that a booster records, by the position of their column in `table`."""
    if library_of(final) == "xgboost":
        stored = _xgboost_levels(final if is_a(final, "Booster") else final.get_booster())
        return {at: names for at, names in _listed(stored, table).items() if None not in names}
    if library_of(final) == "lightgbm":
        return lightgbm_lists(final if is_a(final, "Booster") else final.booster_).levels(table)
    return {}


def for_xgboost(booster: Estimator) -> tuple[Callable[[Batch], Batch], list[Message]]:
    """The function that codes a batch, and notices."""
    native = [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    stored = _xgboost_levels(booster)

    def encode(batch: Batch) -> Batch:
        if not is_table(batch):
            return batch
        levels = _listed(stored, batch)
        for at in native:
            column = batch.iloc[:, at]
            if at not in levels and column.dtype.name == "category":
                levels[at] = list(column.cat.categories)
            elif at not in levels and column.dtype.kind == "O":
                raise XaiError(
                    "This model does not record the categories of “{name}”, so text cannot be "
                    "matched to them. Train it again with XGBoost 3.1 or later, or give the column "
                    "as the codes that it was trained on.",
                    name=column.name,
                )
        return _coded(batch, levels)

    return encode, [_UNRECORDED] if native and not stored else []


def _xgboost_levels(booster: Estimator) -> dict[int, list[UserValue] | StoredNames]:
    """A list for each column, or `StoredNames` where they are not all ASCII."""
    if "c" not in (booster.feature_types or ()) or not hasattr(booster, "get_categories"):
        return {}  # they are recorded since XGBoost 3.1
    lists = booster.get_categories(export_to_arrow=True).to_arrow() or ()
    return {at: _names(booster, pair[1]) for at, pair in enumerate(lists) if pair[1] is not None}


def _names(booster: Estimator, stored: Any) -> list[UserValue] | StoredNames:
    if str(stored.type) != "string" or not len(stored):
        return stored.to_pylist()
    offsets, content = (part.to_pybytes() for part in stored.buffers()[1:])
    if content.isascii():
        return stored.to_pylist()
    ends = np.frombuffer(offsets, np.int32, len(stored) + 1).tolist()
    return _SHOWN.setdefault(booster, {}).setdefault(
        (offsets, content), StoredNames(ends, content[: ends[-1]])
    )


def _listed(
    stored: dict[int, list[UserValue] | StoredNames], table: Batch
) -> dict[int, list[UserValue]]:
    return {
        at: names.levels(table.iloc[:, at]) if isinstance(names, StoredNames) else names
        for at, names in stored.items()
        if at < table.shape[1] or not isinstance(names, StoredNames)
    }


def for_lightgbm(booster: Estimator) -> Callable[[Batch], Batch]:
    lists = lightgbm_lists(booster)
    return lambda batch: _coded(batch, lists.levels(batch)) if is_table(batch) else batch


def lightgbm_lists(booster: Estimator) -> StoredLists:
    lists = StoredLists(booster)
    return _SHOWN.setdefault(booster, {}).setdefault(lists.key, lists)


def _coded(table: Batch, levels: dict[int, list[UserValue]]) -> Batch:
    if not levels and all(dtype.kind in "biuf" for dtype in table.dtypes):
        return as_array(table)
    matrix = np.empty(table.shape)
    for at in range(table.shape[1]):
        column = table.iloc[:, at]
        if at in levels:
            positions = {
                spelling(level): code for code, level in enumerate(levels[at]) if level is not None
            }
            codes, distinct = column.factorize()
            known = [positions.get(spelling(value), np.nan) for value in distinct]
            matrix[:, at] = np.array([*known, np.nan])[codes]
        else:
            matrix[:, at] = column.to_numpy(np.float64, na_value=np.nan)
    return matrix
