"""LightGBM's text format."""

import re
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.trees.readers.lightgbm import CATEGORY_SPLIT, fields_of, numbers_of
from xai_desktop.files.models.soundness.indices import (
    MOST,
    check_lengths,
    check_tree,
    check_values,
    require,
    within,
)

_LINES = re.compile(r"\d+(?:\n\w+=[-+.\w ]*)+\s*", re.A)  # a blank line would end the tree early
_OF_SPLITS = ("split_gain", "internal_value", "internal_weight", "internal_count")


def check_lightgbm(content: bytes) -> None:
    """A file, whose `tree_sizes` the reader leaves out."""
    _checked(content)


def check_embedded_lightgbm(content: bytes) -> None:
    """Inside a pickle, LightGBM finds each tree by the stated sizes of those before it."""
    sizes, blocks = _checked(content)
    exact = not sizes or sizes == [len("Tree=\n") + len(block) for block in blocks]
    require(exact, "a tree is not of its stated size")


def _checked(content: bytes) -> tuple[list[int], list[str]]:
    """The stated sizes, and the trees."""
    text = "\n".join(line.decode() for line in content.splitlines())
    model, end, rest = text.partition("\nend of trees")
    require(end and "\0" not in text, "the file is cut short, or is not all text")
    top, *blocks = model.split("\nTree=")
    header = fields_of(top)
    width = int(header["max_feature_idx"]) + 1
    outputs = int(header["num_class"])
    objective = header.get("objective", "")
    classes = re.search(r"num_class:(\S*)", objective)
    require(
        0 < outputs < MOST
        and outputs == int(header.get("num_tree_per_iteration", outputs))
        and (not objective or outputs == (int(classes[1]) if classes else 1))
        and ("objective" not in header or objective.strip()),
        "its classes do not agree with its objective",
    )
    sizes = numbers_of(header, "tree_sizes", int).tolist()
    stated = len(sizes) or len(blocks)
    require(blocks and len(blocks) == stated and stated % outputs == 0, "a tree is missing")
    for block in blocks:
        require(_LINES.fullmatch(block), "a tree holds something other than numbers")
        _check_tree(fields_of(block), width)
    _check_parameters(rest)
    return sizes, blocks


def _check_tree(tree: dict[str, str], width: int) -> None:
    count = int(tree["num_leaves"]) - 1  # of splits
    values = numbers_of(tree, "leaf_value")
    check_lengths(count + 1, values)
    check_values(np.append(values, numbers_of(tree, "shrinkage")))
    require(count >= 0 and int(tree["num_cat"]) >= 0, "a tree has no leaves")
    if tree.get("is_linear", "0") != "0":
        _check_linear_leaves(tree, count + 1, width)
    if count == 0:
        return
    keys = ("left_child", "right_child", "split_feature", "decision_type")
    left, right, features, kinds = (numbers_of(tree, key, int) for key in keys)
    thresholds = numbers_of(tree, "threshold")
    check_lengths(count, left, right, features, kinds, thresholds)
    check_lengths(count, *(numbers_of(tree, key) for key in _OF_SPLITS if key in tree))
    check_lengths(
        count + 1, *(numbers_of(tree, k) for k in ("leaf_weight", "leaf_count") if k in tree)
    )

    def nodes(children: Ints) -> Ints:
        """The leaves, which are written −1, −2, …, follow the splits."""
        placed = np.where(children < 0, count + ~children, np.where(children < count, children, -1))
        return np.resize(placed, 2 * count + 1)

    splits = np.arange(2 * count + 1) < count
    check_tree(splits, nodes(left), nodes(right), np.resize(features, len(splits)), width)
    _check_category_splits(tree, thresholds[kinds & CATEGORY_SPLIT > 0])


def _check_category_splits(tree: dict[str, str], sets_used: Any) -> None:
    count = int(tree["num_cat"])
    require(within(sets_used, count), "a tree points outside its categories")
    if count:
        ends = numbers_of(tree, "cat_boundaries", int)
        check_lengths(count + 1, ends)
        check_lengths(ends[-1], numbers_of(tree, "cat_threshold", int))
        require((np.diff(ends, prepend=0) >= 0).all(), "a tree points outside its categories")


def _check_linear_leaves(tree: dict[str, str], leaves: int, width: int) -> None:
    sizes, features = (numbers_of(tree, key, int) for key in ("num_features", "leaf_features"))
    constants, slopes = (numbers_of(tree, key) for key in ("leaf_const", "leaf_coeff"))
    check_lengths(leaves, sizes, constants)
    check_lengths(sizes.sum(), features, slopes)
    check_values(np.append(constants, slopes))
    require(
        within(sizes, width + 1) and within(features, width), "a leaf points outside its columns"
    )


def _check_parameters(text: str) -> None:
    """The categories follow them, so a file that ends among them would predict wrongly."""
    if "\nparameters:" in text:
        listed, end, _ = text.partition("\nparameters:")[2].partition("\nend of parameters\n")
        lines = filter(None, listed.split("\n"))
        sound = end and all(re.fullmatch(r"\[\w+: .*\]", line) for line in lines)
        require(sound, "its list of parameters is cut short or damaged")
