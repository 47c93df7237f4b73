"""CatBoost: float32 values, `>` at a split, and missing below or above everything.

A target statistic (CTR) of one category makes an ordinary split on a set of its levels. One of
several features is held only by a `SymmetricForest`. Text and embedding features are not read.
"""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.catboost_words import CatBoostSpeller
from xai_desktop.engine.adapters.steps import is_table
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.trees.forest import Forest, Mismatch, Tree
from xai_desktop.engine.trees.readers.catboost_splits import Splits
from xai_desktop.engine.trees.target_statistics.splits import CombinationSplit, SymmetricForest

_MOST_NODES = 5_000_000  # a symmetric tree doubles with each level when it is written out
_MOST_BYTES = 10**8  # in its own format; the export takes ten times that in memory


class _Layout(NamedTuple):
    """A tree's nodes, level by level. A right child follows its left."""

    left: Ints
    splits: list[tuple[Ints, dict[str, Any]]]  # each with the nodes that make it
    leaves: list[Any]
    weights: list[float]


def read_catboost(final: Estimator) -> Forest | None:
    if 2 * final.get_tree_leaf_counts().sum() > _MOST_NODES or _saved_bytes(final) > _MOST_BYTES:
        return None
    model = _export(final)
    splits = Splits(model)
    if len(splits.numbers) + len(splits.words) != len(final.feature_names_):
        return None
    scale, intercepts = model["scale_and_bias"]
    symmetric, nested = model.get("oblivious_trees") or [], model.get("trees") or []
    layouts = [*map(_symmetric, symmetric), *map(_nested, nested)]
    trees, places = (
        [_tree(layout, splits, scale) for layout in layouts],
        dict[CombinationSplit, int](),
    )
    levels = [
        [places.setdefault(splits[each], len(places)) for each in tree["splits"] or ()]
        for tree in symmetric
    ]
    if nested and any(statistic["elements"][1:] for statistic in splits.statistics):
        return None  # CatBoost itself grows combinations only in symmetric trees
    make: Any = partial(SymmetricForest, splits=list(places), levels=levels) if places else Forest
    forest = make(
        trees=trees,
        intercepts=np.broadcast_to(intercepts, trees[0].values.shape[1] if trees else 1),
        feature_count=len(final.feature_names_),
        categorical=[feature["flat_feature_index"] for feature in splits.words],
    )
    if splits.words:
        forest.prepare = _Hasher(final)
    return forest


def _saved_bytes(final: Estimator) -> int:
    with TemporaryDirectory() as folder:
        final.save_model(str(path := Path(folder, "model.cbm")))
        return path.stat().st_size


def _export(final: Estimator, pool: Any = None) -> dict[str, Any]:
    with TemporaryDirectory() as folder:  # the only export that holds the splits goes to a file
        path = Path(folder, "model.json")
        final.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


class _Hasher:
    """Gives each category as its hash, by which the splits name it."""

    def __init__(self, final: Estimator) -> None:
        self._columns, self._spell = final.get_cat_feature_indices(), CatBoostSpeller(final)
        self._hashes: dict[str, int] = {}

    def __call__(self, batch: Batch) -> Floats:
        table = self._spell(batch if is_table(batch) else pd.DataFrame(batch))
        words = table.iloc[:, self._columns]
        new = set(words.to_numpy().ravel()) - self._hashes.keys()
        while new:  # of two words with one hash, an export names only one
            found = _hashes_of(new)
            if new.isdisjoint(found):
                raise Mismatch("the hashes of its categories could not be read")
            self._hashes |= found
            new -= found.keys()
        hashed = table.assign(**{name: words[name].map(self._hashes) for name in words})
        return hashed.to_numpy(np.float64, na_value=np.nan)


def _hashes_of(words: set[str]) -> dict[str, int]:
    """CatBoost tells them only in an export with data. That of a stump is the quickest."""
    from catboost import CatBoost, Pool

    quiet = {"logging_level": "Silent", "allow_writing_files": False, "thread_count": 1}
    stump = CatBoost({"iterations": 1, "depth": 1, **quiet})
    stump.fit(Pool([["a"], ["b"]], [0, 1], cat_features=[0]))
    info = _export(stump, Pool([[word] for word in words], cat_features=[0]))["features_info"]
    return {one["value"]: one["hash"] for one in info["cat_features_hash"]}


def _tree(layout: _Layout, splits: Splits, scale: float) -> Tree:
    left, made, leaves, weights = layout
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
    for nodes, each in made:
        split = splits[each]
        element, *others = split.combination.elements
        tree.feature[nodes] = element.feature
        if others:
            continue
        if element.threshold is not None:
            tree.threshold[nodes] = element.threshold
            tree.missing_left[nodes] = not element.missing_is_above
            continue
        levels = split.exceptions if element.level is None else (element.level,)
        tree.left_codes |= dict.fromkeys(nodes.tolist(), levels)
        if not split.goes_right[-1]:  # the listed levels go right, so this is mirrored
            tree.left[nodes], tree.right[nodes] = tree.right[nodes], tree.left[nodes]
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
