"""The arrays that the kernels read.

A split has a *term* for each source column that it reads. A term sorts that column's codes into
the classes that the split can tell apart, and gives each an addend. The addends' sum is a place in
the split's table of sides, or, where that table would be too large, CatBoost's own hash.
"""

from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.trees.forest import Mismatch
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.target_statistics.splits import (
    Combination,
    CombinationSplit,
    Hashes,
)

# `codes` is where its classes and addends start.
TERM = np.dtype([(name, np.uint32) for name in ("column", "class_count", "codes")], align=True)
# Its terms run from `first` to `end`. A hash, less its lowest `shift` bits, is a place in
# `directory`; a `shift` of 0 means that the sum is no hash.
_SPLIT_FIELDS = ("first", "end", "sides", "shift", "directory", "known", "unseen")
SPLIT = np.dtype([(name, np.uint32) for name in _SPLIT_FIELDS], align=True)

_MOST_TABULATED, _MOST_TABULATED_IN_ALL = 2**19, 2**25  # tuples of levels
_MOST_BYTES = 2**29


class Tables(NamedTuple):
    levels: Array  # the trees' splits, tree after tree
    starts: Array  # of each tree's levels, and then their number
    leaves: Array  # each tree's first
    splits: Array  # of SPLIT
    terms: Array  # of TERM
    classes: Array
    addends: Array
    sides: Array  # 1 for the right
    directory: Array  # where to start looking among the combination's known hashes
    known: Array


def write_tables(
    splits: list[CombinationSplit], levels: list[list[int]], features: dict[int, tuple[int, Floats]]
) -> Tables:
    """`features` gives each one's source column, and its value for each code of that."""
    writer = _TableWriter(features)
    written = [writer.write(split) for split in splits]
    depths = np.array([len(own) for own in levels])
    return Tables(
        levels=np.array([at for own in levels for at in own], dtype=np.intp),
        starts=np.append(0, np.cumsum(depths)),
        leaves=np.append(0, np.cumsum(2**depths)),
        splits=np.array(written, dtype=SPLIT),
        terms=np.array(writer.terms, dtype=TERM),
        **{name: np.frombuffer(writer.buffers[name], kind) for name, kind in _BUFFERS.items()},
    )


_BUFFERS = {
    "classes": np.uint32,
    "addends": np.uint64,
    "sides": np.uint8,
    "directory": np.uint32,
    "known": np.uint64,
}


class _Shares(NamedTuple):
    """One column's part in a combination's hash."""

    column: int
    distinct: Hashes
    of_codes: Ints  # places in `distinct`


class _TableWriter:
    def __init__(self, features: dict[int, tuple[int, Floats]]) -> None:
        self.terms: list[tuple[int, int, int]] = []
        self.buffers = {name: bytearray() for name in _BUFFERS}
        self._features, self._tabulated = features, 0
        self._shares: dict[Combination, list[_Shares]] = {}
        self._places: dict[Combination, Ints] = {}
        self._indexes: dict[Combination, tuple[int, int, int, int]] = {}

    def write(self, split: CombinationSplit) -> tuple[int, ...]:
        if sum(map(len, self.buffers.values())) > _MOST_BYTES:
            raise Mismatch("its splits are too many to copy")
        combination, first = split.combination, len(self.terms)
        if combination not in self._shares:
            self._shares[combination] = self._share_out(combination)
        shares = self._shares[combination]
        size = prod(len(each.distinct) for each in shares)
        affordable = size <= min(_MOST_TABULATED, _MOST_TABULATED_IN_ALL - self._tabulated)
        if len(shares) == 1 or affordable:
            self._tabulated += size
            sides, index = self._tabulate(split, shares), (0, 0, 0, 0)
        else:
            for column, distinct, of_codes in shares:
                self._term(column, len(distinct), of_codes, distinct[of_codes])
            sides, index = split.goes_right, self._index(combination)
        return first, len(self.terms), self._append("sides", sides), *index

    def _share_out(self, combination: Combination) -> list[_Shares]:
        sums: dict[int, Hashes] = {}
        for at, element in enumerate(combination.elements):
            column, values = self._features[element.feature]
            sums[column] = sums.get(column, np.uint64(0)) + combination.share(at, values)
        return [_Shares(at, *np.unique(each, return_inverse=True)) for at, each in sums.items()]

    def _tabulate(self, split: CombinationSplit, shares: list[_Shares]) -> Mask:
        """The side of each tuple of classes. Levels that act alike in all tuples are one class."""
        combination = split.combination
        if combination not in self._places:
            hashes = reduce(np.add.outer, [each.distinct for each in shares])
            self._places[combination] = combination.find(hashes).astype(np.int32)
        sides = split.goes_right[self._places[combination]]
        if len(shares) == 1:
            is_right = sides[shares[0].of_codes]
            self._term(shares[0].column, 2, is_right, is_right)
            return np.array([False, True])
        stride = 1
        for axis, (column, _, of_codes) in reversed(list(enumerate(shares))):
            lines = np.packbits(sides.swapaxes(0, axis).reshape(sides.shape[axis], -1), axis=1)
            packed = np.ascontiguousarray(lines).view(f"V{lines.shape[1]}").ravel()
            _, kept, alike = np.unique(packed, return_index=True, return_inverse=True)
            classes = alike[of_codes]
            self._term(column, len(kept), classes, classes * stride)
            sides, stride = sides.take(kept, axis), stride * len(kept)
        return sides

    def _index(self, combination: Combination) -> tuple[int, int, int, int]:
        if combination not in self._indexes:
            known = combination.known
            shift = 63 - len(known).bit_length()
            directory = known.searchsorted(np.arange(2 ** (64 - shift), dtype=np.uint64) << shift)
            starts = self._append("directory", directory), self._append("known", known)
            self._indexes[combination] = shift, *starts, len(known) - 1
        return self._indexes[combination]

    def _term(self, column: int, class_count: int, classes: Array, addends: Array) -> None:
        self.terms.append((column, class_count, self._append("classes", classes)))
        self._append("addends", addends)

    def _append(self, name: str, numbers: Array) -> int:
        buffer, typed = self.buffers[name], numbers.astype(_BUFFERS[name])
        start = len(buffer) // typed.itemsize
        buffer += typed.tobytes()
        return start
