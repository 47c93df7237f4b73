"""Coding a table's categories as a booster was trained to read them.

Boosters split on the position of a category, so positions come from the list that the model
stores and never from the table at hand. A category that the model has not seen is missing.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import as_array, is_a, is_table, library_of
from xai_desktop.errors import XaiError

_UNRECORDED = (
    "categories-unrecorded",
    "This model does not record its categories. Predictions are right only if each such column "
    "holds the codes, or has the same categories in the same order, as in training.",
)


def stored_levels(final: Any, table: Any) -> dict[int, list[Any]]:
    """The categories that a booster records, by the position of their column in `table`."""
    if library_of(final) == "xgboost":
        return _xgboost_levels(final if is_a(final, "Booster") else final.get_booster())
    if library_of(final) == "lightgbm":
        return _lightgbm_levels(final if is_a(final, "Booster") else final.booster_)(table)
    return {}


def for_xgboost(booster: Any) -> tuple[Any, list[tuple[str, str]]]:
    """The function that codes a batch, and notices."""
    native = [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    stored = _xgboost_levels(booster)

    def encode(batch: Any) -> Any:
        if not is_table(batch):
            return batch
        levels = dict(stored)
        for at in native:
            column = batch.iloc[:, at]
            if at not in levels and column.dtype.name == "category":
                levels[at] = list(column.cat.categories)
            elif at not in levels and column.dtype.kind == "O":
                raise XaiError(
                    f"This model does not record the categories of “{column.name}”, so text cannot "
                    "be matched to them. Train it again with XGBoost 3.1 or later, or give the "
                    "column as the codes that it was trained on."
                )
        return _coded(batch, levels)

    return encode, [_UNRECORDED] if native and not stored else []


def _xgboost_levels(booster: Any) -> dict[int, list[Any]]:
    if "c" not in (booster.feature_types or ()) or not hasattr(booster, "get_categories"):
        return {}  # they are recorded since XGBoost 3.1
    lists = booster.get_categories(export_to_arrow=True).to_arrow() or ()
    return {at: pair[1].to_pylist() for at, pair in enumerate(lists) if pair[1] is not None}


def for_lightgbm(booster: Any) -> Any:
    levels = _lightgbm_levels(booster)
    return lambda batch: _coded(batch, levels(batch)) if is_table(batch) else batch


def _lightgbm_levels(booster: Any) -> Any:
    # The lists are in column order, but do not say which columns they belong to.
    lists = booster.pandas_categorical or []
    found = re.search(r"^\[categorical_feature: ([\d,]+)\]", booster.model_to_string(1), re.M)
    declared = sorted(map(int, found.group(1).split(","))) if found else []

    def levels(batch: Any) -> dict[int, list[Any]]:
        positions = [at for at, dtype in enumerate(batch.dtypes) if dtype.kind == "O"]
        if len(positions) != len(lists):
            positions = sorted({*positions, *declared}) if lists else []
        if len(positions) != len(lists):
            raise XaiError(
                f"The model was trained on {len(lists)} columns of categories, but the table has "
                f"{len(positions)}. Check the columns' types."
            )
        return {at: lists[order] for order, at in enumerate(positions)}

    return levels


def for_catboost(model: Any) -> Any:
    worded = [*model.get_cat_feature_indices(), *model.get_text_feature_indices()]

    def encode(batch: Any) -> Any:
        if not is_table(batch):
            return batch.copy()  # CatBoost makes its input read-only
        table = batch.copy()
        table.columns = model.feature_names_
        for at in worded:
            codes, distinct = table.iloc[:, at].factorize()
            words = np.array([*map(_spelling, distinct), "nan"], dtype=object)
            table[table.columns[at]] = words[codes]
        return table

    return encode


def _coded(table: Any, levels: dict[int, list[Any]]) -> Any:
    if not levels and all(dtype.kind in "biuf" for dtype in table.dtypes):
        return as_array(table)
    matrix = np.empty(table.shape)
    for at in range(table.shape[1]):
        column = table.iloc[:, at]
        if at in levels:
            positions = {_spelling(level): code for code, level in enumerate(levels[at])}
            codes, distinct = column.factorize()
            known = [positions.get(_spelling(value), np.nan) for value in distinct]
            matrix[:, at] = np.array([*known, np.nan])[codes]
        else:
            matrix[:, at] = column.to_numpy(np.float64, na_value=np.nan)
    return matrix


def _spelling(value: Any) -> str:
    """One spelling for 3, 3.0 and "3": a column of codes with a blank is read as floats."""
    whole = isinstance(value, (float, np.floating)) and float(value).is_integer()
    return str(int(value) if whole else value)
