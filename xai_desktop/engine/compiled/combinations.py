"""Rewriting splits on combinations of features as look-ups by the source columns' codes."""

import numpy as np

from xai_desktop.engine.compiled.cuts import find_cuts
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.trees.target_statistics.splits import CombinedForest
from xai_desktop.engine.trees.target_statistics.symmetric import SymmetricTrees
from xai_desktop.engine.trees.target_statistics.tables import write_tables


def rewrite_combinations(
    forest: CombinedForest, encoding: Encoding, domain: Domain
) -> SymmetricTrees:
    thresholds: list[list[float]] = [[] for _ in range(forest.feature_count)]
    for split in forest.splits:
        for element in split.combination.elements:
            if element.threshold is not None:
                thresholds[element.feature].append(element.threshold)
    cuts = find_cuts(encoding, domain, [np.unique(each) for each in thresholds])
    samples = [np.hstack([np.nan, each, domain.high[at]]) for at, each in enumerate(cuts)]
    for at, each in enumerate(samples):
        each[~domain.holds(at, each)] = each[1] if domain.holds(at, each)[1] else encoding.usual[at]
    read = {element.feature for split in forest.splits for element in split.combination.elements}
    features = {
        int(feature): (column, encoding.feature(encoded, place))
        for column, encoded in enumerate(encoding.encode(samples))
        for place, feature in enumerate(encoding.features[column])
        if feature in read
    }
    return SymmetricTrees(cuts, write_tables(forest, features), forest.leaves, forest.intercepts)
