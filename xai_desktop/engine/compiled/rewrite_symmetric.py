"""Rewriting the splits of symmetric trees as look-ups by the source columns' codes."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.cuts import cells_of_codes, find_cuts
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.trees.target_statistics.splits import SymmetricForest
from xai_desktop.engine.trees.target_statistics.symmetric import SymmetricTrees
from xai_desktop.engine.trees.target_statistics.tables import write_tables


def rewrite_symmetric(
    forest: SymmetricForest, encoding: Encoding, domain: Domain, cuts: list[Floats] | None
) -> SymmetricTrees:
    """`cuts` spares the search for them."""
    elements = {element for split in forest.splits for element in split.combination.elements}
    thresholds: list[list[float]] = [[] for _ in range(forest.feature_count)]
    for element in elements:
        if element.threshold is not None:
            thresholds[element.feature].append(element.threshold)
    cuts = cuts or find_cuts(encoding, domain, [np.unique(each) for each in thresholds])
    samples = cells_of_codes(encoding, domain, cuts)
    read = {element.feature for element in elements}
    features = {
        int(feature): (column, encoding.feature(encoded, place))
        for column, encoded in enumerate(encoding.encode(samples))
        for place, feature in enumerate(encoding.features[column])
        if feature in read
    }
    tables = write_tables(forest.splits, forest.levels, features)
    return SymmetricTrees(cuts, tables, forest.leaves, forest.intercepts)
