"""CatBoost on numbers: float32 values, `>` at a split, and missing below or above everything.

Its category features are target statistics over combinations of columns, so that one split reads
several columns. Models with category, text or embedding features are therefore not read.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from xai_desktop.engine.trees.forest import Forest, Tree, float32_threshold

_MOST_NODES = 5_000_000  # a symmetric tree doubles with each level when it is written out


def read_catboost(final: Any) -> Forest | None:
    if len(final.get_cat_feature_indices()) or 2 * final.get_tree_leaf_counts().sum() > _MOST_NODES:
        return None
    with TemporaryDirectory() as folder:  # the only export that holds the splits goes to a file
        path = Path(folder, "model.json")
        final.save_model(str(path), format="json")
        model = json.loads(path.read_bytes())
    features = model["features_info"].get("float_features", [])
    if len(features) != len(final.feature_names_):
        return None
    missing_left = np.array([feature["nan_value_treatment"] != "AsTrue" for feature in features])
    scale, intercepts = model["scale_and_bias"]

    trees = []
    layouts = [*map(_symmetric, model.get("oblivious_trees", ()))]
    for left, splits, leaves, weights in layouts or map(_nested, model.get("trees", ())):
        is_leaf = left < 0
        feature, border = np.zeros(len(left), dtype=np.intp), np.zeros(len(left))
        feature[~is_leaf], border[~is_leaf] = np.reshape(splits, (-1, 2)).T
        values, cover = np.zeros((len(left), np.size(leaves) // len(weights))), np.zeros(len(left))
        values[is_leaf], cover[is_leaf] = np.reshape(leaves, (len(weights), -1)), weights
        for node in np.flatnonzero(~is_leaf)[::-1].tolist():
            cover[node] = cover[left[node]] + cover[left[node] + 1]
        tree = Tree(
            left=left,
            right=left + 1,
            feature=feature,
            threshold=float32_threshold(border.astype(np.float32)),
            missing_left=missing_left[feature],
            cover=cover,
            values=scale * values,
        )
        trees.append(tree)
    outputs = trees[0].values.shape[1] if trees else 1
    return Forest(
        trees=trees, intercepts=np.broadcast_to(intercepts, outputs), feature_count=len(features)
    )


def _symmetric(tree: dict[str, Any]) -> tuple[Any, ...]:
    """Left children, splits, leaf values and leaf weights, level by level."""
    levels = [_split(split) for split in reversed(tree["splits"] or [])]  # the last is the root
    count = 2 ** len(levels)
    left = np.concatenate([2 * np.arange(count - 1) + 1, np.full(count, -1)])
    splits = np.repeat(np.reshape(levels, (-1, 2)), 2 ** np.arange(len(levels)), axis=0)
    return left, splits, tree["leaf_values"], tree["leaf_weights"]


def _nested(root: dict[str, Any]) -> tuple[Any, ...]:
    nodes, left = [root], []
    for node in nodes:
        left.append(len(nodes) if "split" in node else -1)
        nodes.extend(node[side] for side in ("left", "right") if side in node)
    splits = [_split(node["split"]) for node in nodes if "split" in node]
    leaves = [node for node in nodes if "split" not in node]
    values, weights = ([leaf[key] for leaf in leaves] for key in ("value", "weight"))
    return np.array(left), splits, values, weights


def _split(split: dict[str, Any]) -> tuple[int, float]:
    return split["float_feature_index"], split["border"]
