"""An ensemble's output on every coalition of one row with each background row, unpredicted."""

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.kernels.moebius import FORK, LANES, add_moebius_terms, sum_subsets


def coalition_outputs(trees: FlatTrees, row: Floats, background: Floats, players: Ints) -> Floats:
    """outputs × (coalitions × background rows). A column of player −1 is never the row's."""
    count = int(players.max()) + 1
    bits = np.where(players < 0, 0, 1 << players.clip(min=0)).astype(np.uint32)
    codes = trees.codes(np.vstack([background, row]))
    own = np.ascontiguousarray(codes[:, -1])
    tables = np.empty((len(trees.intercepts), 2**count, len(background)))
    # A split leaves at most two forks waiting, and no path is longer than its tree.
    scratch = np.empty(np.diff(trees.starts).max() + 3, dtype=FORK), np.empty(LANES)
    for start in range(0, len(background), LANES):
        lanes = np.ascontiguousarray(codes[:, :-1][:, start : start + LANES])
        terms = np.empty((2**count, lanes.shape[1]))
        for output, table in enumerate(tables):
            terms[0], terms[1:] = trees.intercepts[output], 0
            walk = trees.nodes, trees.lookups, bits, *trees.trees_of(output)
            add_moebius_terms(own, lanes, *walk, *scratch, terms)
            sum_subsets(terms)
            table[:, start : start + LANES] = terms
    return tables.reshape(len(tables), -1)
