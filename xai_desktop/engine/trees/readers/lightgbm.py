"""LightGBM, from its text format: float64 values, `<=` at a split, three rules for missing."""

import re

import numpy as np

from xai_desktop.engine.adapters import categories
from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.trees.forest import Forest, Tree, set_bits

_ZERO = float(np.float32(1e-35))  # anything as small as this is read as 0
CATEGORY_SPLIT, _DEFAULT_LEFT = 1, 2  # bits of `decision_type`
_NOTHING_MISSING, _ZERO_MISSING = 0, 1  # its next two bits


def read_lightgbm(final: Estimator) -> Forest | None:
    booster = final if is_a(final, "Booster") else final.booster_
    text = booster.model_to_string().partition("\nend of trees")[0]  # up to the best iteration
    header, *blocks = (fields_of(block) for block in text.split("\nTree="))
    if any(block.get("is_linear") == "1" for block in blocks):
        return None
    outputs = int(header["num_tree_per_iteration"])
    scale = outputs / len(blocks) if "average_output" in header else 1.0
    trees = [_tree(block, scale, at % outputs) for at, block in enumerate(blocks)]

    features = np.concatenate([numbers_of(block, "split_feature", int) for block in blocks])
    kinds = np.concatenate([numbers_of(block, "decision_type", int) for block in blocks])
    native = kinds & CATEGORY_SPLIT > 0
    zero_missing = features[~native & (kinds >> 2 == _ZERO_MISSING)]
    coded = categories.lightgbm_lists(booster).possible_columns()
    slope = re.search(r"sigmoid:(\S+)", header.get("objective", ""))
    return Forest(
        trees=trees,
        intercepts=np.zeros(outputs),
        feature_count=int(header["max_feature_idx"]) + 1,
        prepare=categories.for_lightgbm(booster),
        categorical=sorted({*features[native].tolist(), *coded}),
        blanks=dict.fromkeys(zero_missing.tolist(), (-_ZERO, _ZERO)),
        slope=float(slope.group(1)) if slope else 1.0,
    )


def fields_of(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.split("\n"))


def numbers_of(block: dict[str, str], key: str, dtype: type = float) -> np.ndarray:
    return np.array(block.get(key, "").split(), dtype=dtype)


def _tree(block: dict[str, str], scale: float, output: int) -> Tree:
    """The splits come first, then the leaves."""
    kinds, stored = numbers_of(block, "decision_type", int), numbers_of(block, "threshold")
    leaves = numbers_of(block, "leaf_value")

    def padded(of_splits: np.ndarray, fill: int = 0) -> np.ndarray:
        return np.concatenate([of_splits, np.full(len(leaves), fill, dtype=of_splits.dtype)])

    def children(key: str) -> np.ndarray:
        child = numbers_of(block, key, int)
        return padded(np.where(child < 0, len(kinds) + ~child, child), -1)

    tiny = (stored >= -_ZERO) & (stored <= _ZERO)
    threshold = np.where(tiny, np.where(stored < 0, np.nextafter(-_ZERO, -1), _ZERO), stored)
    native = kinds & CATEGORY_SPLIT > 0
    # A feature that had no missing values in training reads one as 0.
    missing_left = np.where(kinds >> 2 == _NOTHING_MISSING, stored >= 0, kinds & _DEFAULT_LEFT > 0)
    words = np.split(
        numbers_of(block, "cat_threshold", int), numbers_of(block, "cat_boundaries", int)
    )
    counts = np.concatenate([numbers_of(block, "internal_count"), numbers_of(block, "leaf_count")])
    return Tree(
        left=children("left_child"),
        right=children("right_child"),
        feature=padded(numbers_of(block, "split_feature", int)),
        threshold=padded(threshold),
        missing_left=padded(missing_left & ~native),
        cover=counts if len(kinds) else np.ones(1),
        values=scale * np.concatenate([np.zeros(len(kinds)), leaves])[:, None],
        gain=padded(numbers_of(block, "split_gain")),
        output=output,
        left_codes={int(at): set_bits(words[int(stored[at]) + 1]) for at in np.flatnonzero(native)},
    )
