"""CatBoost: float32 values, `>` at a split, and missing below or above everything.

One-hot categories are read. Target statistics (CTRs) are not, because one may combine several
columns, and nor are text and embedding features.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.catboost_words import CatBoostSpeller
from xai_desktop.engine.adapters.steps import is_table
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.trees.forest import Forest, Tree, float32_threshold

_MOST_NODES = 5_000_000  # a symmetric tree doubles with each level when it is written out


class _Layout(NamedTuple):
    """A tree's nodes, level by level. A right child follows its left."""

    left: Ints
    splits: list[tuple[Ints, dict[str, Any]]]  # each with the nodes that make it
    leaves: list[Any]
    weights: list[float]


def read_catboost(final: Estimator) -> Forest | None:
    if 2 * final.get_tree_leaf_counts().sum() > _MOST_NODES:
        return None
    model = _export(final)
    info = model["features_info"]
    numbers, words = (info.get(f"{kind}_features", []) for kind in ("float", "categorical"))
    if info.get("ctrs") or len(numbers) + len(words) != len(final.feature_names_):
        return None
    scale, intercepts = model["scale_and_bias"]
    layouts = [
        *map(_symmetric, model.get("oblivious_trees", ())),
        *map(_nested, model.get("trees", ())),
    ]
    trees = [_tree(layout, numbers, words, scale) for layout in layouts]
    forest = Forest(
        trees=trees,
        intercepts=np.broadcast_to(intercepts, trees[0].values.shape[1] if trees else 1),
        feature_count=len(final.feature_names_),
        categorical=[feature["flat_feature_index"] for feature in words],
    )
    if words:
        forest.prepare = _Hasher(final)
    return forest


def _export(final: Estimator, pool: Any = None) -> dict[str, Any]:
    with TemporaryDirectory() as folder:  # the only export that holds the splits goes to a file
        path = Path(folder, "model.json")
        final.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


class _Hasher:
    """Splits name a category by its hash, which CatBoost tells only in an export with data."""

    def __init__(self, final: Estimator) -> None:
        self._final, self._columns = final, final.get_cat_feature_indices()
        self._spell = CatBoostSpeller(final)
        self._hashes: dict[str, int] = {}

    def __call__(self, batch: Batch) -> Floats:
        table = self._spell(batch if is_table(batch) else pd.DataFrame(batch))
        words = table.iloc[:, self._columns]
        if not words.isin(self._hashes.keys()).all(axis=None):
            from catboost import Pool

            info = _export(self._final, Pool(table, cat_features=self._columns))["features_info"]
            self._hashes |= {one["value"]: one["hash"] for one in info["cat_features_hash"]}
        hashed = table.assign(**{name: words[name].map(self._hashes) for name in words})
        return hashed.to_numpy(np.float64, na_value=np.nan)


def _tree(
    layout: _Layout, numbers: list[dict[str, Any]], words: list[dict[str, Any]], scale: float
) -> Tree:
    left, splits, leaves, weights = layout
    count, is_leaf = len(left), left < 0
    values, cover = np.zeros((count, np.size(leaves) // len(weights))), np.zeros(count)
    values[is_leaf], cover[is_leaf] = np.reshape(leaves, (len(weights), -1)), weights
    for node in np.flatnonzero(~is_leaf)[::-1].tolist():
        cover[node] = cover[left[node]] + cover[left[node] + 1]
    tree = Tree(
        left=left,
        right=left + 1,
        feature=np.zeros(count, dtype=np.intp),
        threshold=np.zeros(count),
        missing_left=np.zeros(count, dtype=bool),
        cover=cover,
        values=scale * values,
    )
    for nodes, split in splits:
        if split["split_type"] == "OneHotFeature":  # the category goes right, so this is mirrored
            feature = words[split["cat_feature_index"]]
            tree.left[nodes], tree.right[nodes] = tree.right[nodes], tree.left[nodes]
            tree.left_codes |= dict.fromkeys(nodes.tolist(), (split["value"] % 2**32,))
        else:
            feature = numbers[split["float_feature_index"]]
            tree.threshold[nodes] = split["border"]
            tree.missing_left[nodes] = feature["nan_value_treatment"] != "AsTrue"
        tree.feature[nodes] = feature["flat_feature_index"]
    tree.threshold = float32_threshold(tree.threshold.astype(np.float32))
    return tree


def _symmetric(tree: dict[str, Any]) -> _Layout:
    levels = (tree["splits"] or [])[::-1]  # the last is the root's
    count = 2 ** len(levels)
    left = np.concatenate([2 * np.arange(count - 1) + 1, np.full(count, -1)])
    splits = [(np.arange(2**at - 1, 2 ** (at + 1) - 1), split) for at, split in enumerate(levels)]
    return _Layout(left, splits, tree["leaf_values"], tree["leaf_weights"])


def _nested(root: dict[str, Any]) -> _Layout:
    nodes, left = [root], []
    for node in nodes:
        left.append(len(nodes) if "split" in node else -1)
        nodes.extend(node[side] for side in ("left", "right") if side in node)
    splits = [(np.array([at]), node["split"]) for at, node in enumerate(nodes) if "split" in node]
    leaves = [node for node in nodes if "split" not in node]
    values, weights = ([leaf[key] for leaf in leaves] for key in ("value", "weight"))
    return _Layout(np.array(left), splits, values, weights)
