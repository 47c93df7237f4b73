"""Running a Shapley kernel on one block of rows, with the scratch memory that it needs."""

from typing import NamedTuple

import numpy as np
from scipy.special import beta

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.trees.flat import FlatTrees, Leaves
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.lanes import aligned_zeros
from xai_desktop.engine.trees.kernels.patterns import GROUPED_SLOTS, add_leaf_games
from xai_desktop.engine.trees.kernels.quadrature import add_path_values
from xai_desktop.engine.trees.kernels.row_background import BRANCH, LEFT_OUT, add_row_values
from xai_desktop.engine.trees.kernels.row_path import add_row_path_values
from xai_desktop.engine.trees.paths import Paths
from xai_desktop.engine.trees.sample import TreeSample

_PATH_ROWS = 128  # few enough for the first-level cache
_BACKGROUND_ROWS = 4096  # at a time


class Side(NamedTuple):
    fails: Array  # depth × word × row
    patterns: Array  # word × group
    groups: Array  # each row's


class Background(NamedTuple):
    codes: Array
    weights: Floats
    betas: Floats
    side: Side
    alive: Array  # depth × the rows still in play
    counts: Ints  # of those
    sources: Array  # their places one level up
    totals: Floats  # each group's weight


class Work(NamedTuple):
    players: Ints  # of each slot
    shares: Floats  # of each slot
    members: Ints
    seen: Array  # 1 + the group of each pattern
    failed: Floats  # slot × group
    sizes: Array  # each group's count of failed slots
    live: Floats
    table: Floats


def path_values(trees: FlatTrees, paths: Paths, leaves: Leaves, cells: Floats) -> Floats:
    """players × rows."""
    lanes = min(len(cells), _PATH_ROWS)
    met = np.ones((paths.depth + 1, lanes))
    down, up = np.ones((2, paths.depth + 1, paths.rule.shape[1], lanes))
    out = np.zeros((paths.player_count, len(cells)))
    add_path_values(*_walk(trees, paths, leaves, cells), paths.rule, met, down, up, out)
    return out


def row_path_values(trees: FlatTrees, paths: Paths, leaves: Leaves, cells: Floats) -> Floats:
    """players × rows, one row at a time."""
    out, levels = np.zeros((len(cells), paths.player_count)), paths.depth + 1
    walk = trees.nodes, trees.lookups, paths.edges, *leaves
    state = aligned_zeros(5 * levels + paths.player_count)
    scratch = np.empty(levels), np.empty(levels, dtype=np.uint32), state
    for codes, total in zip(np.ascontiguousarray(trees.codes(cells).T), out, strict=True):
        for rule in paths.rule_in_lanes:
            add_row_path_values(codes, *walk, rule, *scratch, total)
    return out.T


def row_values(
    trees: FlatTrees, paths: Paths, leaves: Leaves, cells: Floats, sample: TreeSample
) -> Floats:
    """players × rows, one row at a time."""
    out, levels = np.zeros((len(cells), paths.player_count)), paths.depth + 1
    sets = np.tile(sample.everyone, (2 * levels, 1))
    scratch = sets, np.empty(2 * levels, dtype=BRANCH), np.zeros(paths.player_count, dtype=np.int8)
    walk = trees.nodes, trees.lookups, paths.players, *leaves, sample.insiders, paths.betas
    for codes, total in zip(np.ascontiguousarray(trees.codes(cells).T), out, strict=True):
        add_row_values(codes, *walk, *scratch, total)
    return out.T / len(sample.cells)


def settled_values(
    trees: FlatTrees,
    paths: Paths,
    leaves: Leaves,
    row: Floats,
    sample: TreeSample,
    settled: Ints,
    held: Mask,
) -> Floats:
    """The part of each player's value, summed over the sample, that comes from the coalitions with
    just the `held` ones of the `settled` players. The sample has those players' values."""
    count, levels = max(paths.player_count, settled.max() + 1), paths.depth + 1
    out, roles = np.zeros(count), np.zeros(count, dtype=np.int8)
    roles[settled] = LEFT_OUT
    sizes = np.arange(paths.slots + 3) - 1.0
    inside, outside = sizes[:, None] + held.sum(), sizes + (~held).sum()
    betas = np.where((inside > 0) & (outside > 0), beta(inside.clip(1), outside.clip(1)), 0.0)
    scratch = np.tile(sample.everyone, (2 * levels, 1)), np.empty(2 * levels, dtype=BRANCH), roles
    codes = np.ascontiguousarray(trees.codes(row[None])[:, 0])
    walk = trees.nodes, trees.lookups, paths.players, *leaves
    gains, losses = add_row_values(codes, *walk, sample.insiders, betas, *scratch, out)
    out[settled] = np.where(held, gains, -losses)
    return out


def leaf_games(
    trees: FlatTrees,
    paths: Paths,
    leaves: Leaves,
    cells: Floats,
    sample: TreeSample | None,
    pairs: bool,
) -> Floats:
    """players × rows; for pairs, players² × rows, with each pair split between its two orders."""
    count, slots = len(cells), paths.slots + 1
    work = Work(
        players=np.empty(slots, dtype=np.intp),
        shares=np.empty(slots),
        members=np.empty(slots, dtype=np.intp),
        seen=np.zeros(2 ** min(slots, GROUPED_SLOTS), dtype=np.uint32),
        failed=np.empty((slots, count)),
        sizes=np.empty(count, dtype=np.uint32),
        live=np.empty(count),
        table=np.empty((slots * (slots + 1) // 2 + 1 if pairs else slots, count)),
    )
    out = np.zeros((paths.player_count ** (1 + pairs), count))
    walk = (*_walk(trees, paths, leaves, cells), _side(paths, count))
    stride = paths.player_count if pairs else None
    if sample is None:
        add_leaf_games(*walk, None, paths.rule, stride, work, out)
    else:
        for at in range(0, len(sample.distinct.weights), _BACKGROUND_ROWS):
            background = _background(paths, sample, slice(at, at + _BACKGROUND_ROWS))
            add_leaf_games(*walk, background, None, stride, work, out)
    return out


def _walk(trees: FlatTrees, paths: Paths, leaves: Leaves, cells: Floats) -> tuple[Array, ...]:
    return trees.codes(cells), trees.nodes, trees.lookups, paths.edges, *leaves


def _side(paths: Paths, count: int) -> Side:
    words = paths.slots // 64 + 1
    return Side(
        fails=np.zeros((paths.depth + 1, words, count), dtype=np.uint64),
        patterns=np.empty((words, count), dtype=np.uint64),
        groups=np.empty(count, dtype=np.uint32),
    )


def _background(paths: Paths, sample: TreeSample, rows: slice) -> Background:
    weights = sample.distinct.weights[rows]
    count = len(weights)
    return Background(
        codes=np.ascontiguousarray(sample.distinct.codes[:, rows]),
        weights=weights,
        betas=paths.betas,
        side=_side(paths, count),
        alive=np.tile(np.arange(count, dtype=np.uint32), (paths.depth + 1, 1)),
        counts=np.full(paths.depth + 1, count),
        sources=np.empty(count, dtype=np.uint32),
        totals=np.empty(count),
    )
