"""What the checks of all libraries ask of counts, positions and trees."""

from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Ints, Mask
from xai_desktop.files.models.errors import Unsound

MOST = 2**24  # columns, classes or category codes; memory is reserved for each


def require(met: object, template: str, /) -> None:
    if not met:
        raise Unsound(template)


def whole(numbers: Any) -> Ints:
    found = np.asarray(numbers, dtype=np.int64)
    require(found.ndim == 1, "a list of the model is no list")
    return found


def within(positions: Any, size: int) -> bool:
    found = np.asarray(positions)
    return bool(((found >= 0) & (found < size)).all())


def check_lengths(count: int, *lists: Any) -> None:
    require(all(len(each) == count for each in lists), "a list of the model has the wrong length")


def check_values(values: Any) -> None:
    """They must add up without overflow."""
    usable = np.abs(np.asarray(values, dtype=np.float64)) < 1e150
    require(usable.all(), "a value of the model is not a usable number")


def check_tree(splits: Mask, left: Ints, right: Ints, features: Ints, width: int) -> None:
    """Arrays over nodes, the root first. With no node reached twice, no walk can loop."""
    children = np.concatenate([left[splits], right[splits]])
    require(len(splits) and within(children, len(splits)), "a tree points outside itself")
    require(np.bincount(np.append(children, 0)).max() == 1, "a tree reaches a node twice")
    require(within(features[splits], width), "a tree points outside its columns")
