"""XGBoost's JSON and binary JSON, from version 1.0 on."""

import json
import re
from typing import Any

import numpy as np

from xai_desktop.files.models.soundness import ubjson
from xai_desktop.files.models.soundness.indices import (
    MOST,
    check_lengths,
    check_tree,
    check_values,
    require,
    whole,
    within,
)


def check_xgboost(content: bytes) -> None:
    if content.startswith(b"binf"):  # the old binary format, which XGBoost itself now refuses
        return
    if re.match(rb"\s*\{[LiU]", content):
        stored = ubjson.parse(content.lstrip())
    else:  # a name that holds \u is written without an escape
        stored = json.loads(re.sub(rb"\\+u", b"u", content), strict=False)
    learner = dict(stored.get("Model", stored))["learner"]
    shape = dict(learner["learner_model_param"])
    width = int(shape["num_feature"])
    counts = [width, int(shape["num_class"]), int(shape.get("num_target", 1))]
    require(within(counts, MOST) and width > 0, "its number of columns or classes is impossible")
    outputs = max(*counts[1:], 1)
    for key in ("feature_names", "feature_types"):
        check_lengths(width, *filter(len, [learner.get(key, ())]))
    booster = dict(learner["gradient_booster"])
    if booster["name"] == "gblinear":
        check_lengths((width + 1) * outputs, booster["model"]["weights"])
        return
    model = dict(dict(booster.get("gbtree", booster))["model"])
    trees = [dict(tree) for tree in model["trees"]]
    _check_rounds(model, len(trees), outputs)
    for holder in (booster, model):
        check_lengths(len(trees), holder.get("weight_drop", trees))
    require(sorted(tree["id"] for tree in trees) == list(range(len(trees))), "a tree is missing")
    for tree in trees:
        _check_tree(tree, width, outputs)
    if "cats" in model:
        _check_category_lists(model["cats"], width)


def _check_rounds(model: dict[str, Any], count: int, outputs: int) -> None:
    stated = dict(model["gbtree_model_param"])
    require(int(stated["num_trees"]) == count, "a tree is missing")
    require(0 < int(stated.get("num_parallel_tree", 1)) < MOST, "its rounds are out of order")
    check_lengths(count, model["tree_info"])
    require(within(whole(model["tree_info"]), outputs), "a tree points outside the classes")
    require(
        _rises_to(model.get("iteration_indptr", [0, count]), count), "its rounds are out of order"
    )


def _check_tree(tree: dict[str, Any], width: int, outputs: int) -> None:
    stated = tree["tree_param"]
    count, values = int(stated["num_nodes"]), int(stated["size_leaf_vector"]) or 1
    keys = ("left_children", "right_children", "parents", "split_indices")
    left, right, parents, features = (whole(tree[key]) for key in keys)
    others = ("split_conditions", "default_left", "sum_hessian", "loss_changes")
    check_lengths(count, left, right, parents, features, *(tree[key] for key in others))
    splits = left != -1
    check_tree(splits, left, right, features, width)
    nodes = np.flatnonzero(splits)
    require(
        within(parents[1:], count)
        and (parents[np.append(left[nodes], right[nodes])] == np.tile(nodes, 2)).all()
        # Prediction takes the right child to follow the left.
        and (right[nodes] == left[nodes] + 1).all(),
        "a tree's nodes are out of order",
    )
    require(values in (1, outputs), "a tree points outside the classes")
    if values > 1:
        leaves = count - len(nodes)
        check_lengths(leaves * values, tree["leaf_weights"])
        check_values(tree["leaf_weights"])
        require(within(right[~splits], leaves), "a tree points outside its leaves")
    else:
        check_values(np.asarray(tree["split_conditions"])[~splits])
    if "split_type" in tree:
        check_lengths(count, tree["split_type"])
        _check_category_splits(tree)


def _check_category_splits(tree: dict[str, Any]) -> None:
    kinds, codes = whole(tree["split_type"]), whole(tree["categories"])
    keys = ("categories_nodes", "categories_segments", "categories_sizes")
    nodes, starts, sizes = (whole(tree.get(key, ())) for key in keys)
    check_lengths(len(nodes), starts, sizes)
    require(
        within(kinds, 2)
        and np.array_equal(nodes, np.flatnonzero(kinds))
        and within(codes, MOST)
        and within(np.concatenate([starts, sizes - 1, starts + sizes - 1]), len(codes)),
        "a tree points outside its categories",
    )


def _check_category_lists(lists: Any, width: int) -> None:
    """The categories of each column, as texts with their offsets or as numbers."""
    sizes = []
    for column in lists["enc"]:
        offsets, size = dict(column).get("offsets", ()), len(column["values"])
        if "offsets" in column:
            require(_rises_to(offsets if len(offsets) else [0], size), "its categories are damaged")
        sizes.append(max(len(offsets) - 1, 0) if "offsets" in column else size)
    if any(sizes) or len(lists["sorted_idx"]):
        starts, order = whole(lists["feature_segments"]), whole(lists["sorted_idx"])
        places = [np.sort(part).tolist() for part in np.split(order, starts[1:-1])]
        require(
            len(sizes) == width
            and np.array_equal(starts, np.cumsum([0, *sizes]))
            and places == [list(range(size)) for size in sizes],
            "its categories are damaged",
        )


def _rises_to(offsets: Any, end: int) -> bool:
    found = whole(offsets)
    return bool(found[0] == 0 and found[-1] == end and (np.diff(found) >= 0).all())
