"""Predictions of symmetric trees whose splits read several columns."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part


@kernel
def add_symmetric_leaves(
    tables: Array,
    values: Array,
    codes: Array,
    sides: Array,
    keys: Array,
    leaves: Array,
    sums: Array,
) -> None:
    """Adds to sums[output, row]. Trees share their splits, so each is made once."""
    count = len(keys)
    for at in range(len(tables.splits)):
        split, found = tables.splits[at], sides[at]
        if split.end - split.first == 1:  # its two classes are the sides
            term = tables.terms[split.first]
            classes, own = tables.classes[term.codes :], codes[term.column]
            for row in range(count):
                found[row] = classes[own[row]]
            continue
        for row in range(count):
            keys[row] = 0
        for term in tables.terms[split.first : split.end]:
            addends, own = tables.addends[term.codes :], codes[term.column]
            for row in range(count):
                keys[row] += addends[own[row]]
        if split.shift:
            find_hashes(tables.directory, tables.known, split, np.uint64(0), keys, keys)
        table = tables.sides[split.sides :]
        for row in range(count):
            found[row] = table[keys[row]]
    for tree in range(len(tables.starts) - 1):
        for row in range(count):
            leaves[row] = 0
        for at in range(tables.starts[tree + 1] - 1, tables.starts[tree] - 1, -1):
            found = sides[tables.levels[at]]
            for row in range(count):
                leaves[row] += leaves[row] + found[row]
        for output in range(len(sums)):
            total, own_values = sums[output], values[output, tables.leaves[tree] :]
            for row in range(count):
                total[row] += own_values[leaves[row]]


@part
def find_hashes(
    directory: Array, known: Array, split: Array, offset: int, keys: Array, places: Array
) -> None:
    """The place of each key + `offset` among the split's known hashes. The last is above all."""
    directory, known = directory[split.directory :], known[split.known :]
    shift, unseen = np.uint64(split.shift), np.uint64(split.unseen)
    for at in range(len(keys)):
        key = keys[at] + offset
        place = np.uint64(directory[key >> shift])
        while known[place] < key:
            place += np.uint64(1)
        places[at] = place if known[place] == key else unseen
