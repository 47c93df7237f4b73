"""The levels that a model knows for each of its columns. Keeps to Python 3.8.

Columns are followed through the steps that hand them on unchanged, until an encoder takes them.
A NaN or None among the levels means that the encoder saw gaps.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from xai_desktop.engine.adapters.categories import lightgbm_lists, stored_levels
from xai_desktop.engine.adapters.steps import is_a, library_of, unwrap
from xai_desktop.engine.protocols import Estimator, UserValue

if TYPE_CHECKING:
    _ByPosition = dict[int, tuple[UserValue, ...]]


def model_levels(
    thing: Estimator, columns: Sequence[UserValue] | None = None
) -> dict[UserValue, tuple[UserValue, ...]]:
    """By name if the model's `columns` are given, else by position."""
    return _keyed([thing], columns)


def known_levels(steps: list[Estimator]) -> dict[UserValue, tuple[UserValue, ...]]:
    """For fitted steps that run one after the other; by name if the first has names."""
    return _keyed(steps, getattr(steps[0], "feature_names_in_", None)) if steps else {}


def _keyed(
    steps: Sequence[object], names: Sequence[UserValue] | None
) -> dict[UserValue, tuple[UserValue, ...]]:
    first, *rest = _flat(steps)
    if hasattr(first, "levels_by_column"):
        inner = _keyed(rest, None) if rest else {}
        return {key: tuple(levels) for key, levels in first.levels_by_column(inner).items()}
    found = _by_position(steps)
    return found if names is None else {names[at]: levels for at, levels in found.items()}


def _flat(steps: Sequence[object]) -> list[Estimator]:
    parts = [unwrap(step) for step in steps]
    return [step for part in parts for step in (*part.transformers, part.final)]


def _by_position(steps: Sequence[object]) -> _ByPosition:
    found: _ByPosition = {}
    for step in reversed(_flat(steps)):
        found = _before(step, found)
    return dict(sorted(found.items()))


def _before(step: Estimator, after: _ByPosition) -> _ByPosition:
    """The levels of a step's inputs, given those that later steps know for its outputs."""
    if step is None or (isinstance(step, str) and step == "passthrough"):
        return after
    if is_a(step, "FunctionTransformer") and step.func is None:
        return after
    if is_a(step, "_BaseEncoder"):
        return _plain(dict(enumerate(getattr(step, "categories_", ()))))
    if is_a(step, "LabelEncoder", "LabelBinarizer"):
        return _plain({0: step.classes_})
    if is_a(step, "SimpleImputer"):
        return _before_imputer(step, after)
    if is_a(step, "ColumnTransformer"):
        return _before_branches(step, after)
    if library_of(step) in ("xgboost", "lightgbm"):
        return _plain(_of_booster(step))
    return _joined([_by_position([member]) for member in _members(step)])


def _before_imputer(step: Estimator, after: _ByPosition) -> _ByPosition:
    # It drops the columns that were empty in training.
    keeps_all = getattr(step, "keep_empty_features", False)
    fills = getattr(step, "statistics_", ())
    kept = [at for at, fill in enumerate(fills) if keeps_all or not _is_nan(fill)]
    passed = {at: after[out] for out, at in enumerate(kept) if out in after}
    marks = (step.missing_values,) if isinstance(step.missing_values, str) else ()
    return _joined([passed, dict.fromkeys(passed, marks)])


def _of_booster(final: Estimator) -> dict[int, list[UserValue]]:
    if library_of(final) == "lightgbm":
        return lightgbm_lists(final if is_a(final, "Booster") else final.booster_).evident()
    try:
        import pandas as pd
    except ImportError:
        return {}
    return stored_levels(final, pd.DataFrame())


def _before_branches(step: Estimator, after: _ByPosition) -> _ByPosition:
    found = []
    for name, branch, columns in getattr(step, "transformers_", ()):
        inputs = _inputs_of(step, name, columns)
        span = getattr(step, "output_indices_", {}).get(name, slice(0, 0))
        levels = {at - span.start: after[at] for at in range(span.start, span.stop) if at in after}
        for inner in reversed(_flat([branch])):
            levels = _before(inner, levels)
        found.append({at: levels[order] for order, at in enumerate(inputs) if order in levels})
    return _joined(found)


def _inputs_of(step: Estimator, name: str, columns: Any) -> list[int]:
    if hasattr(step, "_transformer_to_input_indices"):
        return list(step._transformer_to_input_indices.get(name, ()))
    # Before scikit-learn 1.0, the columns are kept only as they were given.
    names = getattr(step, "feature_names_in_", getattr(step, "_feature_names_in", None))
    names = [] if names is None else list(names)
    given = [] if isinstance(columns, slice) or callable(columns) else np.ravel(columns).tolist()
    if all(isinstance(one, str) for one in given):
        return [names.index(one) for one in given] if set(given) <= set(names) else []
    if isinstance(given[0], bool):
        return np.flatnonzero(given).tolist()
    return given if min(given) >= 0 else []


def _members(step: Estimator) -> list[object]:
    """The parts of a step that are each given all of its input."""
    if is_a(step, "FeatureUnion"):
        return [member for _, member in step.transformer_list]
    if is_a(step, "_BaseHeterogeneousEnsemble", "OneVsRestClassifier", "OneVsOneClassifier"):
        return list(getattr(step, "estimators_", ()))
    if is_a(step, "CalibratedClassifierCV"):
        folds = getattr(step, "calibrated_classifiers_", ())
        return [vars(one).get("estimator", vars(one).get("base_estimator")) for one in folds]
    if is_a(step, "TransformedTargetRegressor"):
        return [getattr(step, "regressor_", None)]
    return [getattr(step, "_preprocessor", None)] if is_a(step, "BaseHistGradientBoosting") else []


def _joined(parts: list[_ByPosition]) -> _ByPosition:
    joined: dict[int, dict[UserValue, None]] = {}
    for part in parts:
        for at, levels in part.items():
            joined.setdefault(at, {}).update(dict.fromkeys(levels))
    return {at: tuple(levels) for at, levels in joined.items()}


def _plain(found: Mapping[int, Sequence[UserValue]]) -> _ByPosition:
    """As Python's own values. Columns of anything else, such as dates, are left out."""
    plain = {}
    for at, levels in found.items():
        if getattr(levels, "dtype", np.dtype(object)).kind in "mM":
            continue
        values = [level.item() if isinstance(level, np.generic) else level for level in levels]
        if all(value is None or isinstance(value, (str, int, float)) for value in values):
            plain[at] = tuple(math.nan if _is_nan(value) else value for value in values)
    return plain


def _is_nan(value: object) -> bool:
    return isinstance(value, (float, np.floating)) and math.isnan(value)
