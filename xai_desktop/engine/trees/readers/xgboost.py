"""XGBoost: float32 values, `<` at a split, and a stored direction for missing values."""

import json
from typing import Any

import numpy as np

from xai_desktop.engine.adapters import categories
from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.trees.forest import Forest, Tree, float32_threshold


def read_xgboost(final: Estimator) -> Forest | None:
    booster = final if is_a(final, "Booster") else final.get_booster()
    learner = json.loads(booster.save_raw("json"))["learner"]
    ensemble, shape = learner["gradient_booster"], learner["learner_model_param"]
    if ensemble["name"] == "gblinear":
        return None
    model = ensemble.get("gbtree", ensemble)["model"]
    best = booster.attr("best_iteration")
    count = len(model["trees"]) if best is None else model["iteration_indptr"][int(best) + 1]
    weights = ensemble.get("weight_drop") or model.get("weight_drop") or [1.0] * count
    trees = [_tree(model["trees"][at], weights[at], model["tree_info"][at]) for at in range(count)]

    features = int(shape["num_feature"])
    missing = getattr(final, "missing", None)
    blanks = {}
    if missing is not None and not np.isnan(missing):
        stored = np.float32(missing)
        low = np.nextafter(float32_threshold(stored, strict=True), np.inf)
        blanks = dict.fromkeys(range(features), (float(low), float(float32_threshold(stored))))
    intercepts = _margin_of(shape["base_score"], learner["objective"]["name"])
    return Forest(
        trees=trees,
        intercepts=np.broadcast_to(intercepts, max(int(shape["num_class"]), 1)),
        feature_count=features,
        prepare=categories.for_xgboost(booster)[0],
        categorical=[at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"],
        blanks=blanks,
        absent_is_missing=True,
        single_precision=True,
    )


def _margin_of(base_score: str, objective: str) -> Floats:
    """The intercept is stored on the scale of the prediction."""
    score = np.array(base_score.strip("[]").split(","), dtype=np.float32).astype(np.float64)
    if objective.endswith(":logistic"):
        return np.log(score / (1 - score))
    logged = objective.endswith((":poisson", ":gamma", ":tweedie", ":cox", ":aft"))
    return np.log(score) if logged else score


def _tree(tree: dict[str, Any], weight: float, output: int) -> Tree:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    conditions = np.array(tree["split_conditions"], dtype=np.float32).astype(np.float64)
    values = conditions[:, None]
    width = int(tree["tree_param"]["size_leaf_vector"])
    if width > 1:  # a leaf's `right` is then its row among the leaf weights
        values = np.zeros((len(left), width))
        values[left < 0] = np.reshape(tree["leaf_weights"], (-1, width))[right[left < 0]]

    # Listed categories go right, so those nodes are mirrored.
    mirrored = np.zeros(len(left), dtype=bool)
    mirrored[tree["categories_nodes"]] = True
    mirrored &= left >= 0
    spans = zip(*(tree[f"categories_{key}"] for key in ("nodes", "segments", "sizes")), strict=True)
    return Tree(
        left=np.where(mirrored, right, left),
        right=np.where(mirrored, left, right),
        feature=np.array(tree["split_indices"]),
        threshold=float32_threshold(conditions, strict=True),
        missing_left=np.array(tree["default_left"], dtype=bool) ^ mirrored,
        cover=np.array(tree["sum_hessian"]),
        values=values * weight,
        gain=np.array(tree["loss_changes"]),
        output=output,
        left_codes={node: tuple(tree["categories"][at : at + size]) for node, at, size in spans},
    )
