"""An ensemble that has been read, as a copy on the source columns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.trees.exact import ExactShapley
from xai_desktop.engine.trees.forest import Forest
from xai_desktop.engine.trees.target_statistics.splits import SymmetricForest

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
    from xai_desktop.engine.compiled.rewrite import rewrite
    from xai_desktop.engine.compiled.rewrite_symmetric import rewrite_symmetric
    from xai_desktop.engine.trees.shapley import TreeShapley
    from xai_desktop.engine.trees.target_statistics.shapley import PlainSymmetricShapley, shapley_of

    total = total if len(forest.intercepts) == 1 else None
    if not isinstance(forest, SymmetricForest):
        flat = rewrite(forest, encoding, domain)
        return TreeCopy(flat.predict, flat.cuts, TreeShapley(flat, total), flat)
    plain = rewrite(forest, encoding, domain) if forest.is_plain else None
    trees = rewrite_symmetric(forest, encoding, domain, plain.cuts if plain else None)
    symmetric = shapley_of(trees, total)
    shapley = PlainSymmetricShapley(plain, total, symmetric) if plain else symmetric
    return TreeCopy(trees.predict, trees.cuts, shapley, plain)
