"""Cells to codes, the one test that every split makes on a code, and counting those who pass."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part


@kernel
def find_codes(cells: Array, cuts: Array, starts: Array, codes: Array) -> None:
    """codes[column, row] is 0 for a missing cell, else 1 + the number of cuts below the cell."""
    for column in range(len(codes)):
        column_cuts, found = cuts[starts[column] : starts[column + 1]], codes[column]
        size = len(column_cuts) + 1
        for row in range(len(found)):
            found[row] = 0
        while size > 1:
            half = size >> 1
            for row in range(len(found)):
                found[row] += half * (
                    column_cuts[np.uint32(found[row] + half - 1)] < cells[row, column]
                )
            size -= half
        for row in range(len(found)):
            found[row] = 0 if np.isnan(cells[row, column]) else found[row] + 1


@part
def is_inside(low: int, high: int, lookup: int, lookups: Array, code: int) -> bool:
    """Kernels pass the node's fields, so that they are read once and not for each row."""
    if lookup:
        return lookups[np.uint32(lookup + code)] != 0
    return (low <= code) & (code <= high)


@part
def count_bits(word: Array) -> int:
    """The compiler knows this loop, and replaces it with the processor's own count of bits."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count
