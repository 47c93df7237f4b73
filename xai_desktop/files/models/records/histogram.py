"""scikit-learn's histogram boosting."""

from typing import Any

import numpy as np

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.records.trees import RENAMED, fields_as, width_of
from xai_desktop.files.models.soundness.indices import require, within

_LOSSES = ("log_loss", "squared_error", "absolute_error", "poisson", "gamma", "quantile")


@rebuilds("sklearn.ensemble", "HistGradientBoostingClassifier HistGradientBoostingRegressor")
def _histogram_boosting(saved: Saved) -> Estimator:
    from sklearn.ensemble._hist_gradient_boosting.binning import _BinMapper

    loss = RENAMED.get(saved["loss"]) or saved.choice("loss", _LOSSES)
    native = saved.get("is_categorical_")
    made = saved.new(width=width_of(saved), loss=loss, categorical_features=native)
    saved.copy(made, "classes_" if saved.name.endswith("Classifier") else "")
    made._baseline_prediction = np.array(saved["_baseline_prediction"], float).reshape(1, -1)
    made.n_trees_per_iteration_ = made._baseline_prediction.size
    made._loss = made._get_loss(None)
    made._bin_mapper = mapper = _BinMapper()
    made.is_categorical_ = made._preprocessor = None
    mapper.is_categorical_ = np.zeros(made.n_features_in_, dtype=bool)
    mapper.bin_thresholds_ = []
    stages = saved.state["_predictors"]
    made._predictors = [[_predictor(saved, tree.state) for tree in stage] for stage in stages]
    if native is not None:
        require(native.shape == mapper.is_categorical_.shape, "its categories are damaged")
        _add_categories(saved, made, np.flatnonzero(native))
    first = mapper.is_categorical_.sum()
    for tree in (tree for stage in made._predictors for tree in stage):
        features = tree.nodes["feature_idx"][tree.nodes["is_categorical"] != 0]
        require(within(features, first), "a tree points outside its categories")
    return made


def _predictor(saved: Saved, stored: dict[str, Any]) -> Any:
    from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
    from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor

    nodes = fields_as(stored["nodes"], PREDICTOR_RECORD_DTYPE)
    if saved.release < (0, 24):
        nodes["num_threshold"] = stored["nodes"]["threshold"]
    sets = np.array(stored.get("raw_left_cat_bitsets", np.zeros((0, 8))), np.uint32, order="C")
    saved.rebuilding.spend(steps=100, size=nodes.nbytes + 32 * sets.nbytes)
    return TreePredictor(nodes, sets, sets)


def _add_categories(saved: Saved, made: Estimator, native: Any) -> None:
    """Today's model codes its categories itself, and moves their columns to the front."""
    import pandas as pd

    if saved.release < (1, 4):
        levels = [saved.state["_bin_mapper"].state["bin_thresholds_"][at] for at in native]
        _recode(made, native, levels)
    else:
        encoder = saved.state["_preprocessor"].state["transformers_"][0][1]
        levels = saved.rebuilding.estimator(encoder).categories_
    require(all(len(each) <= 256 for each in levels), "its categories are damaged")
    saved.rebuilding.spend(size=8 * 256 * made.n_features_in_)
    table = pd.DataFrame(np.zeros((256, made.n_features_in_)))
    for at, each in zip(native, levels, strict=True):
        table[at] = pd.Series(np.resize(each, 256), dtype=each.dtype)
    if hasattr(made, "feature_names_in_"):
        table.columns = made.feature_names_in_
    _, known = made._preprocess_X(table, reset=True)
    made._bin_mapper.is_categorical_ = made._is_categorical_remapped
    made._bin_mapper.bin_thresholds_ = known


def _recode(made: Estimator, native: Any, levels: list[Any]) -> None:
    """Before 1.4, columns stayed in place, and the trees held the categories' own numbers."""
    others = np.setdiff1d(np.arange(made.n_features_in_), native)
    places = np.argsort(np.append(native, others))
    for tree in (tree for stage in made._predictors for tree in stage):
        nodes, sets = tree.nodes, tree.raw_left_cat_bitsets
        require(within(nodes["feature_idx"], len(places)), "a tree points outside its columns")
        nodes["feature_idx"] = places[nodes["feature_idx"]]
        for node in nodes[nodes["is_categorical"] != 0]:
            packed = sets[node["bitset_idx"]].view(np.uint8)
            codes = levels[node["feature_idx"]].astype(np.intp)
            left = np.unpackbits(packed, bitorder="little")[codes]
            packed[:] = np.packbits(np.pad(left, (0, 256 - len(left))), bitorder="little")
