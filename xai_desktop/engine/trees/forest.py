"""An ensemble as its library defines it: splits on the features that the final step is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.protocols import Batch


class Mismatch(Exception):
    """A copy of the model cannot be trusted. The message says why."""


@dataclass(eq=False, kw_only=True)
class Tree:
    """Arrays over nodes. Node 0 is the root, and a leaf has a negative `left`."""

    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats  # a float64 at or below it goes left, whatever the library's own precision
    missing_left: Mask
    cover: Floats  # the training weight that reached the node
    values: Floats  # nodes × the outputs that this tree adds to
    gain: Floats | None = None
    output: int = 0  # the first of those outputs
    # Category splits: the codes that go left. All other codes go right.
    left_codes: dict[int, tuple[int, ...]] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class Forest:
    """The sum of `trees` and `intercepts`. A lone output of two classes is the second class's."""

    trees: list[Tree]
    intercepts: Floats
    feature_count: int
    # Turns the preprocessing's output into numbers, coding categories as the library does.
    prepare: Callable[[Batch], Batch] = lambda table: table
    categorical: Sequence[int] = ()
    # Features whose values within (low, high) count as missing.
    blanks: dict[int, tuple[float, float]] = field(default_factory=dict)
    absent_is_missing: bool = False  # of the entries that a sparse matrix leaves out
    single_precision: bool = False  # the library adds its leaves up in float32
    slope: float = 1.0  # of the logistic link


def float32_threshold(threshold: ArrayLike, strict: bool = False) -> Floats:
    """The greatest float64 whose float32 rounding is at most (if strict, below) `threshold`."""
    wanted = np.asarray(threshold, dtype=np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        near = wanted.astype(np.float32)
        too_high = near >= wanted if strict else near > wanted
        below = np.where(too_high, np.nextafter(near, np.float32(-np.inf)), near)
        middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
        return np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))


def set_bits(words: ArrayLike) -> tuple[int, ...]:
    """The members of a bit set that is stored as 32-bit words."""
    octets = np.ascontiguousarray(words, dtype="<u4").view(np.uint8)
    return tuple(np.flatnonzero(np.unpackbits(octets, bitorder="little")).tolist())


def join(forest: Forest) -> tuple[Tree, Ints]:
    """All trees in one set of arrays, each in preorder, and where each one starts.

    The kernels check no bounds, so every index is checked here.
    """
    trees = forest.trees
    for tree in trees:
        _check_shapes(tree, trees[0].values.shape[1], len(forest.intercepts))
    sizes = np.array([len(tree.left) for tree in trees])
    starts = np.cumsum(sizes) - sizes

    def joined(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees]).astype(dtype, copy=False)

    left, right, feature = (joined(name, np.intp) for name in ("left", "right", "feature"))
    splits = left >= 0
    if (splits & ((np.maximum(left, right) >= sizes.repeat(sizes)) | (right < 0))).any():
        raise Mismatch("a tree points to a node that it does not have")
    if (splits & ((feature < 0) | (feature >= forest.feature_count))).any():
        raise Mismatch("a tree splits on a feature that the model does not have")
    offsets = starts.repeat(sizes)
    left, right = (np.where(splits, child + offsets, -1) for child in (left, right))

    place = _preorder(left, right, starts)
    reached = np.flatnonzero(place >= 0)
    order = np.empty_like(reached)
    order[place[reached]] = reached
    whole = Tree(
        left=np.where(splits, place[left], -1)[order],
        right=np.where(splits, place[right], -1)[order],
        feature=feature[order],
        threshold=joined("threshold", np.float64)[order],
        missing_left=joined("missing_left", bool)[order],
        cover=joined("cover", np.float64)[order],
        values=joined("values", np.float64)[order],
        gain=None if trees[0].gain is None else joined("gain", np.float64)[order],
        left_codes={
            int(place[start + node]): codes
            for start, tree in zip(starts, trees, strict=True)
            for node, codes in tree.left_codes.items()
            if splits[start + node] and place[start + node] >= 0
        },
    )
    return whole, place[starts]


def _check_shapes(tree: Tree, width: int, outputs: int) -> None:
    count = len(tree.left)
    arrays = (tree.right, tree.feature, tree.threshold, tree.missing_left, tree.cover)
    even = all(len(array) == count for array in arrays) and tree.values.shape == (count, width)
    if not (count and even and 0 <= tree.output <= outputs - width):
        raise Mismatch("a tree is incomplete")


def _preorder(left: Ints, right: Ints, roots: Ints) -> Ints:
    """Each node's new position; −1 for the pruned nodes that some libraries leave behind."""
    splits = left >= 0
    if np.bincount(np.concatenate([roots, left[splits], right[splits]])).max() > 1:
        raise Mismatch("a tree reaches one of its nodes twice")
    levels, level = [], roots
    while len(level := level[splits[level]]):
        levels.append(level)
        level = np.concatenate([left[level], right[level]])
    size = np.ones(len(left), dtype=np.intp)
    for level in reversed(levels):
        size[level] += size[left[level]] + size[right[level]]
    place = np.full(len(left), -1)
    place[roots] = np.cumsum(size[roots]) - size[roots]
    for level in levels:
        place[left[level]] = place[level] + 1
        place[right[level]] = place[level] + 1 + size[left[level]]
    return place
