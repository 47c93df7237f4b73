"""scikit-learn's trees, wherever they lie in an object that has been loaded."""

from numbers import Integral
from types import ModuleType
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_a, library_of
from xai_desktop.files.models.soundness.indices import check_tree, require, within


def check_sklearn(model: Any) -> None:
    waiting: list[tuple[Any, Any]] = [(model, 0)]  # each with the number of columns it is given
    seen = {}  # holds the objects too, so that no id is used again
    while waiting:
        thing, width = waiting.pop()
        if isinstance(thing, str | int | float | ModuleType) or (id(thing), width) in seen:
            continue
        seen[id(thing), width] = thing
        if library_of(thing) == "sklearn":
            _check(thing, width)
        width = getattr(thing, "__dict__", {}).get("n_features_in_", width)
        waiting += [
            (member, int(width) if isinstance(width, Integral) else 0) for member in _members(thing)
        ]


def _members(thing: Any) -> list[Any]:
    if isinstance(thing, dict):
        return list(thing.values())
    if isinstance(thing, np.ndarray):
        return list(thing.flat) if thing.dtype == object else []
    if isinstance(thing, list | tuple | set):
        return list(thing)
    state = getattr(thing, "__dict__", None)
    members = list(state.values()) if isinstance(state, dict) else []
    if is_a(thing, "BaseGradientBoosting"):  # it walks its trees without asking their width
        members += [stage.tree_ for stage in np.ravel(getattr(thing, "estimators_", []))]
    return members


def _check(thing: Any, width: int) -> None:
    if is_a(thing, "Tree"):
        left = thing.children_left
        check_tree(left != -1, left, thing.children_right, thing.feature, width)
    elif is_a(thing, "TreePredictor"):
        _check_histogram_tree(thing, width)
    elif is_a(thing, "KDTree", "BallTree"):
        _check_search_tree(thing)


def _check_histogram_tree(tree: Any, width: int) -> None:
    nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
    splits = nodes["is_leaf"] == 0
    check_tree(splits, nodes["left"], nodes["right"], nodes["feature_idx"], width)
    used = nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)]
    fits = bitsets.shape[1:] == (8,) and within(used, len(bitsets))
    require(fits, "a tree points outside its categories")


def _check_search_tree(tree: Any) -> None:
    data, order, nodes, bounds = map(np.asarray, tree.get_arrays())
    inner = np.flatnonzero(nodes["is_leaf"] == 0)
    layers = 2 if is_a(tree, "KDTree") else 1
    require(
        bounds.shape == (layers, len(nodes), data.shape[1])
        and within(np.append(2 * inner + 2, 0), len(nodes))
        and within(order, len(data))
        and within(np.append(nodes["idx_start"], nodes["idx_end"]), len(order) + 1),
        "a tree points outside its rows",
    )
