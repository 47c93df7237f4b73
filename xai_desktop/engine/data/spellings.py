"""Giving a model its categories in the spelling that it was trained on.

A file that is read with care has " Private" trimmed and "?" missing, while a model may have been
trained on the raw cells. A model ignores what it does not know, so nothing would fail.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.categories import stored_levels
from xai_desktop.engine.adapters.steps import is_a, unwrap
from xai_desktop.engine.data.schema import Column, Schema
from xai_desktop.engine.results import Notice
from xai_desktop.engine.wording import cell, percent, plain, quoted

_READ_AS_MISSING = ("none", "na", "n/a", "null", "nan")  # by pandas, unless told otherwise
_NOTABLE_SHARE = 0.2


def respelled(
    schema: Schema, table: pd.DataFrame, estimator: Any
) -> tuple[Schema, tuple[Notice, ...]]:
    columns, changed, notices = list(schema.columns), [], []
    for at, known in _levels_of(estimator, table).items():
        column = columns[at]
        values = table[column.key]
        if column.numeric and not any(isinstance(level, str) for level in known):
            continue
        if column.numeric:  # the model knows "3" or "5%" as a word
            column = Column(
                column.key, "category", column.dtype, tuple(sorted(values.dropna().unique()))
            )
        spellings, unknown = _spellings(column, known, values.hasnans)
        if spellings:
            columns[at] = replace(column, spellings=spellings)
            changed.append(column.name)
        if (share := values.isin(unknown).mean()) >= _NOTABLE_SHARE:
            text = (
                f"The model does not know the value of “{column.name}” in {percent(share, 0)} of "
                f"the rows, such as “{cell(unknown[0])}”. It knows {quoted(known, 4)}."
            )
            notices.append(Notice("unknown-categories", text))
    if changed:
        text = (
            f"Some values of {quoted(changed, 3)} are passed in the model's own spelling, which "
            "differs in spaces, case, type or the mark for unknown."
        )
        notices.append(Notice("respelled", text))
    return Schema(tuple(columns)), tuple(notices)


def _levels_of(estimator: Any, table: pd.DataFrame) -> dict[int, list[Any]]:
    if estimator is None:
        return {}
    transformers, final, _ = unwrap(estimator)
    if is_a(final, "BaseHistGradientBoosting"):
        transformers = [*transformers, final._preprocessor]
    if transformers:
        return _known_levels(transformers, list(range(len(table.columns))))
    return stored_levels(final, table)


def _known_levels(steps: list[Any], positions: list[int]) -> dict[int, list[Any]]:
    """The categories of each column that reaches an encoder as it is."""
    for step in steps:
        if is_a(step, "Pipeline"):
            return _known_levels([inner for _, inner in step.steps], positions)
        if is_a(step, "ColumnTransformer"):
            inputs = getattr(step, "_transformer_to_input_indices", {})
            return {
                at: levels
                for name, branch, _ in step.transformers_
                for at, levels in _known_levels(
                    [branch], [positions[index] for index in inputs.get(name, ())]
                ).items()
            }
        if positions and is_a(step, "_BaseEncoder") and len(step.categories_) == len(positions):
            return dict(zip(positions, map(list, step.categories_), strict=True))
        if not is_a(step, "SimpleImputer"):
            break
    return {}


def _spellings(column: Column, known: list[Any], gaps: bool) -> tuple[dict[Any, Any], list[Any]]:
    """{level, or None for missing: the model's spelling}, and the levels that have none."""
    exact = {level for level in known if not pd.isna(level)}
    alike: dict[str, list[Any]] = {}
    for level in exact:
        alike.setdefault(_loose(level), []).append(level)
    spellings, unknown = {}, []
    for level in (level for level in column.levels if level not in exact):
        if len(found := alike.get(_loose(level), [])) == 1:
            spellings[level] = found[0]
        elif _loose(level) in _READ_AS_MISSING:
            spellings[level] = np.nan
        else:
            unknown.append(level)
            if not isinstance(level, str) and any(isinstance(word, str) for word in exact):
                spellings[level] = cell(level)  # an encoder cannot compare words with numbers
    if gaps and len(exact) == len(known) and "?" in alike.keys() - map(_loose, column.levels):
        spellings[None] = min(alike["?"])
    return spellings, unknown


def _loose(level: Any) -> str:
    text = str(plain(level)).strip().casefold()
    with suppress(ValueError):
        return f"{float(text[:-1]) / 100 if text.endswith('%') else float(text):.15g}"
    return text
