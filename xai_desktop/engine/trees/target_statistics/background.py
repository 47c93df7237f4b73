"""A background as each tree sees it under each coalition, and the rows' games against it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import beta

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.coalitions import add_coalitions, summarise_background
from xai_desktop.engine.trees.kernels.numbering import TABLE_PLACES
from xai_desktop.engine.trees.target_statistics.sizes import Sizes
from xai_desktop.engine.trees.target_statistics.symmetric import SymmetricTrees

MOST_KEPT_GROUPS = 2**24  # of 10 bytes. Those beyond are worked out again for each call
_PIECE_GROUPS, _PIECE_ROWS = 2**23, 2**17

_LEVEL = np.dtype([("split", np.int64), ("slots", np.int64)], align=True)
_TERM_FIELDS = [(name, np.uint32) for name in ("column", "class_count", "codes")]
_READ = np.dtype([*_TERM_FIELDS, ("slot", np.int32), ("level", np.int32)], align=True)


class GroupScratch(NamedTuple):
    """Scratch for sorting one tree's rows into kinds, and those into groups."""

    players: Array  # of each slot
    levels: Array  # of _LEVEL, with a bit for each slot that the split reads
    reads: Array  # of _READ: the terms of those splits
    classes: Array  # reads × kinds
    keys: Array
    table: Array
    leaves: Array  # of each kind
    row_kinds: Array
    kind_rows: Array  # the first of each
    sizes: Array  # of each kind
    ids: Array  # each kind's group
    firsts: Array  # each group's first kind


class BackgroundGroups(NamedTuple):
    """The background's groups, coalition after coalition."""

    starts: Array
    rows: Array  # one of the group
    bits: Array  # of the splits that lie with the background
    counts: Array


class Mixing(NamedTuple):
    """Scratch for the groups of the rows (`ours`) against those of the background (`theirs`)."""

    shares: Array  # entries × kinds
    worths: Array
    rows: Array
    bits: Array
    ours: Array  # levels × groups: each side's part of a straddling split's key
    theirs: Array
    places: Array
    reached: Array


class _Piece(NamedTuple):
    trees: tuple[int, int]
    start: int  # its first row
    codes: Array
    summary: BackgroundGroups


def piece_rows(sizes: Sizes) -> int:
    """Few enough for any one tree's groups to fit in a piece."""
    return min(_PIECE_ROWS, _PIECE_GROUPS >> sizes.most_columns)


class GroupedBackground:
    def __init__(self, trees: SymmetricTrees, sizes: Sizes, players: Ints, cells: Floats) -> None:
        self._trees, self._sizes, self._players, self._cells = trees, sizes, players, cells.copy()
        self._kept: list[_Piece] = []
        self._rest: tuple[int, int] | None = None  # the row and tree of the first piece not kept
        groups = 0
        for piece in self._pieces(0, 0):
            if (groups := groups + len(piece.summary.rows)) > MOST_KEPT_GROUPS:
                self._rest = piece.start, piece.trees[0]
                break
            self._kept.append(piece)

    def holds(self, players: Ints, cells: Floats) -> bool:
        same = cells.shape == self._cells.shape and cells.tobytes() == self._cells.tobytes()
        return same and np.array_equal(players, self._players)

    def solve(self, cells: Floats, output: int, pairs: bool) -> tuple[Floats, float]:
        """players × 1 × rows, and the base.

        With `pairs` it is players × players × rows. The diagonal has each one's value, and a pair's
        interaction is split between its two orders.
        """
        trees, count, players = self._trees, len(cells), self._players.max() + 1
        codes, work = trees.codes(cells), self._work(count)
        weights = _weights(self._sizes.most_columns, pairs and players > 1)
        sums, base = np.zeros((players, players if pairs else 1, count)), 0.0
        for pieces in (self._kept, self._pieces(*self._rest) if self._rest else ()):
            for piece in pieces:
                depth, others = len(work.levels), piece.codes.shape[1]
                mixing = Mixing(
                    shares=np.empty((weights.shape[1], count)),
                    worths=np.empty(count),
                    rows=np.empty(count, dtype=np.uint32),
                    bits=np.empty(count, dtype=np.uint16),
                    ours=np.empty((depth, count), dtype=np.uint64),
                    theirs=np.empty((depth, others), dtype=np.uint64),
                    places=np.empty(others, dtype=np.uint64),
                    reached=np.empty(others, dtype=np.uint16),
                )
                ours = trees.tables, self._players, piece.trees, codes, work
                game = piece.summary, piece.codes, trees.values[output], weights
                base += add_coalitions(*ours, *game, mixing, sums)
        return sums / len(self._cells), trees.intercepts[output] + base / len(self._cells)

    def _pieces(self, row: int, first: int) -> Iterator[_Piece]:
        """From that row and tree on."""
        trees, sizes = self._trees, self._sizes
        step = piece_rows(sizes)
        for start in range(row, len(self._cells), step):
            codes = trees.codes(self._cells[start : start + step])
            work, most = self._work(codes.shape[1]), sizes.coalitions * codes.shape[1]
            types = np.uint32, np.uint16, np.float32
            lists = [np.empty(min(most, _PIECE_GROUPS), dtype=each) for each in types]
            room = BackgroundGroups(np.zeros(sizes.coalitions + 1, dtype=np.intp), *lists)
            while first < len(trees.tables.starts) - 1:
                end, games = summarise_background(
                    trees.tables, self._players, first, codes, work, room
                )
                filled = (each[: room.starts[games]].copy() for each in lists)
                summary = BackgroundGroups(room.starts[: games + 1].copy(), *filled)
                yield _Piece((first, end), start, codes, summary)
                first = end
            first = 0

    def _work(self, rows: int) -> GroupScratch:
        sizes = self._sizes
        return GroupScratch(
            np.empty(sizes.most_columns + 1, dtype=np.intp),
            np.empty(sizes.depth, dtype=_LEVEL),
            np.empty(sizes.most_terms, dtype=_READ),
            np.empty((sizes.most_terms, rows), dtype=np.uint32),
            np.empty(rows, dtype=np.uint64),
            np.empty(TABLE_PLACES * rows, dtype=np.uint32),
            np.empty(rows, dtype=np.uint16),
            *np.empty((5, rows), dtype=np.uint32),
        )


@cache
def _weights(most: int, pairs: bool) -> Floats:
    """As `add_coalitions` takes them, for trees of up to `most` players.

    A worth counts a!·b! / (a + b + 1)!, where a of the players outside the entry are held and b are
    not. Its sign turns for each of the entry's own that is not held.
    """
    entries = [{a, b} for a in range(most) for b in range(0 if pairs else a, a + 1)]
    weights = np.zeros((2 << most, len(entries)))
    for slots in range(most + 1):
        held = np.arange(2**slots)[:, None] >> np.arange(slots) & 1
        for at, entry in enumerate(entries):
            if max(entry) < slots:
                inside = held[:, list(entry)].sum(axis=1)
                others = held.sum(axis=1) - inside
                size = beta(others + 1, slots - len(entry) - others + 1)
                weights[2**slots : 2 << slots, at] = (-1) ** (len(entry) - inside) * size
    return weights
