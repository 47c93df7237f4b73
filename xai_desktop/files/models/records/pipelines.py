"""Pipelines, unions and column transformers."""

from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.record import Record
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved

# These act only in training.
_SAMPLERS = ("imblearn.over_sampling.", "imblearn.under_sampling.", "imblearn.combine.")


def _step(saved: Saved, stored: Any, nothing: str) -> Any:
    if stored is None or (isinstance(stored, str) and stored in ("passthrough", "drop")):
        return stored or nothing
    return saved.rebuilding.estimator(stored)


@rebuilds("sklearn.pipeline", "Pipeline", learns=False)
@rebuilds("imblearn.pipeline", "Pipeline")
def _pipeline(saved: Saved) -> Estimator:
    from sklearn.pipeline import Pipeline

    steps = [
        (str.__str__(name), _step(saved, step, "passthrough"))
        for name, step in saved.state["steps"]
        if not (type(step) is Record and step.module.startswith(_SAMPLERS))
    ]
    return saved.new(Pipeline, steps=steps)


@rebuilds("sklearn.pipeline", "FeatureUnion", learns=False)
def _union(saved: Saved) -> Estimator:
    stored = saved.state["transformer_list"]
    branches = [(str.__str__(name), _step(saved, step, "drop")) for name, step in stored]
    return saved.new(transformer_list=branches)


@rebuilds("sklearn.compose", "ColumnTransformer")
def _columns(saved: Saved) -> Estimator:
    saved.choice("verbose_feature_names_out", (True, False), True)
    branches = [
        (str.__str__(name), _step(saved, step, "drop"), _selection(saved, columns))
        for name, step, columns in saved.state["transformers_"]
    ]
    listed = [branch for branch in branches if branch[0] != "remainder"]
    rest = branches[-1] if len(branches) > len(listed) else ("remainder", "drop", [])
    width = saved.get("n_features_in_", "_n_features")
    made = saved.new(width=width, transformers=listed, remainder=rest[1])
    made._columns, made._remainder = [columns for _, _, columns in listed], rest
    saved.copy(made, "sparse_output_")
    if saved.release < (1, 0):
        _find_places(saved, made, [*listed, rest])
    else:
        saved.copy(made, "_transformer_to_input_indices output_indices_")
    made.transformers_ = [
        (name, _passthrough(made, name) if step == "passthrough" else step, columns)
        for name, step, columns in branches
    ]
    return made


def _selection(saved: Saved, columns: Any) -> Any:
    if type(columns) is Record and columns.name == "_RemainderColsList":  # of 1.5 and 1.6
        columns = columns.state["data"]
    found = saved.rebuilding.data(columns)
    return found.tolist() if isinstance(found, np.ndarray) else found


def _passthrough(made: Estimator, name: str) -> Any:
    """Since 1.4, a fitted step stands in for the word."""
    from sklearn.preprocessing import FunctionTransformer

    step = FunctionTransformer(accept_sparse=True, feature_names_out="one-to-one")
    taken = made._transformer_to_input_indices[name]
    step.n_features_in_ = len(taken)
    if hasattr(made, "feature_names_in_"):
        step.feature_names_in_ = made.feature_names_in_[taken]
    output = getattr(made, "_sklearn_output_config", None)
    return step.set_output(**output) if output else step


def _find_places(saved: Saved, made: Estimator, branches: list[Any]) -> None:
    """Before 1.0, it did not note which columns each branch reads and writes."""
    import pandas as pd
    from sklearn.utils._indexing import _get_column_indices

    names, empty = saved["_feature_names_in"], np.empty((0, made.n_features_in_))
    if names is not None and all(isinstance(name, str) for name in names):
        made.feature_names_in_, empty = names, pd.DataFrame(empty, columns=names)
    made._transformer_to_input_indices, made.output_indices_, start = {}, {}, 0
    for name, step, columns in branches:
        taken = _get_column_indices(empty, columns)
        made._transformer_to_input_indices[name] = taken
        count = _count_out(step, len(taken)) if taken else 0
        made.output_indices_[name] = slice(start, start + count) if count else slice(0, 0)
        start += count
        if hasattr(made, "feature_names_in_") and taken and not np.isscalar(columns):
            _name_inputs(step, names[taken])


def _count_out(step: Estimator, count: int) -> int:
    if isinstance(step, str):
        return 0 if step == "drop" else count
    if is_a(step, "Pipeline"):
        for _, inner in step.steps:
            count = _count_out(inner, count)
        return count
    if is_a(step, "FeatureUnion"):
        return sum(_count_out(inner, count) for _, inner in step.transformer_list)
    if is_a(step, "FunctionTransformer", "Normalizer", "Binarizer", "TfidfTransformer"):
        return count
    return step.n_features if is_a(step, "HashingVectorizer") else len(step.get_feature_names_out())


def _name_inputs(step: Estimator, names: Any) -> None:
    """A branch's first step is given a table, and today's warns if it does not know the names."""
    while is_a(step, "Pipeline"):
        step = step.steps[0][1]
    if "n_features_in_" in getattr(step, "__dict__", ()):
        step.feature_names_in_ = names
