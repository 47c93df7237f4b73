"""An ensemble that has been read, as a copy on the source columns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.trees.exact import ExactShapley
from xai_desktop.engine.trees.forest import Forest
from xai_desktop.engine.trees.target_statistics.splits import CombinedForest

if TYPE_CHECKING:
    from xai_desktop.engine.trees.flat import FlatTrees


class TreeCopy(NamedTuple):
    predict: Callable[[Floats], Floats]  # rows × outputs
    cuts: list[Floats]  # for each column, the cells at which an answer may change
    shapley: ExactShapley | None  # None if the trees are too large for it
    flat: "FlatTrees | None"  # if every split is on one column


def copy_trees(forest: Forest, encoding: Encoding, domain: Domain, total: float | None) -> TreeCopy:
    """If one output stands for two classes, their raw scores add up to `total`."""
    # These import numba.
    from xai_desktop.engine.compiled.combinations import rewrite_combinations
    from xai_desktop.engine.compiled.rewrite import rewrite
    from xai_desktop.engine.trees.shapley import TreeShapley
    from xai_desktop.engine.trees.target_statistics.shapley import shapley_of

    total = total if len(forest.intercepts) == 1 else None
    if isinstance(forest, CombinedForest):
        trees = rewrite_combinations(forest, encoding, domain)
        return TreeCopy(trees.predict, trees.cuts, shapley_of(trees, total), None)
    flat = rewrite(forest, encoding, domain)
    shapley = TreeShapley(flat, total)
    return TreeCopy(flat.predict, flat.cuts, shapley, flat)
