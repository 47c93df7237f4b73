"""Exact Shapley values and interactions of a tree ensemble, in the model's raw units."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.trees.blocks import leaf_games, path_values, row_values, settled_values
from xai_desktop.engine.trees.exact import Importances
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.paths import Paths
from xai_desktop.engine.trees.sample import TreeSample

_BLOCK_ROWS = 2048  # enough for patterns to repeat, and for threads seldom to meet
_SCRATCH_NUMBERS = 4_000_000
_FEW_PATH_ROWS, _FEW_ROWS, _FEW_ROWS_OF_LARGE_TREES = 2, 6, 40
_LARGE_TREE_NODES = 2000


class TreeShapley:
    """An `ExactShapley` of trees that split on single columns."""

    has_path_mode = has_interactions = True
    most_rows: int | None = None

    def __init__(self, trees: FlatTrees, both_classes_total: float | None = None) -> None:
        """If one output stands for two classes, their raw scores add up to `both_classes_total`."""
        self._trees, self._total = trees, both_classes_total
        # The last call's preparation. Replaced whole, so threads need no lock.
        self._last_paths: Paths | None = None
        self._last_sample: TreeSample | None = None

    def affords(self, background_rows: int) -> bool:
        return True

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players, and the base."""
        trees, paths = self._trees, self._paths(players)
        tree_output, sign, sample, base = self._game(output, paths, background)
        one_by_one = _is_quicker_one_by_one(trees, len(cells), sample)

        def solve(block: Floats) -> Floats:
            if one_by_one:
                return sign * row_values(trees, paths, tree_output, block, sample).T
            if sample is None:
                return sign * path_values(trees, paths, tree_output, block).T
            return sign * leaf_games(trees, paths, tree_output, block, sample, pairs=False).T

        values = np.empty((len(cells), paths.player_count))
        _fill(values, solve, cells, _BLOCK_ROWS, threads)
        return values, base

    def interactions(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players × players, and the base.

        Each pair's effect is halved between its two places, and a player's line adds up to its
        Shapley value.
        """
        paths = self._paths(players)
        tree_output, sign, sample, base = self._game(output, paths, background)
        count = paths.player_count

        def solve(block: Floats) -> Floats:
            pairs = leaf_games(self._trees, paths, tree_output, block, sample, pairs=True)
            ordered = pairs.reshape(count, count, -1)
            halves = (ordered + ordered.swapaxes(0, 1)) * (sign / 2)
            singles, _ = self.shap(block, output, players, background)
            halves[range(count), range(count)] = singles.T - halves.sum(axis=1)
            return halves.transpose(2, 0, 1)

        values = np.empty((len(cells), count, count))
        _fill(values, solve, cells, min(_BLOCK_ROWS, _SCRATCH_NUMBERS // count**2 + 1), threads)
        return values, base

    def add_settled(
        self,
        total: Floats,
        row: Floats,
        output: int,
        players: Ints,
        background: Floats,
        settled: Ints,
        held: Mask,
    ) -> None:
        """Adds one row's `settled_values` to `total`, by player."""
        paths = self._paths(players)
        tree_output, sign, *_ = self._game(output, paths, None)
        for at in range(0, len(background), _BLOCK_ROWS):
            sample = TreeSample(self._trees, background[at : at + _BLOCK_ROWS])
            found = settled_values(self._trees, paths, tree_output, row, sample, settled, held)
            total[: len(found)] += sign * found / len(background)

    def base(self, output: int, players: Ints, background: Floats) -> float:
        return self._game(output, self._paths(players), background)[-1]

    def importances(self) -> Importances:
        trees = self._trees
        is_split = trees.nodes["inside"] > 0
        columns = trees.nodes["column"][is_split]
        splits = np.bincount(columns, minlength=len(trees.cuts))
        if trees.gain is None:
            return Importances(splits, None)
        total = np.bincount(columns, trees.gain[is_split], len(trees.cuts)).astype(np.float64)
        return Importances(splits, total)

    def _game(
        self, output: int, paths: Paths, background: Floats | None
    ) -> tuple[int, int, TreeSample | None, float]:
        """The trees' own output for a class, its sign, the prepared background and the base."""
        tree_output = output if self._total is None else 0
        sample = None if background is None else self._sample(background)
        base = float((sample or paths).means[tree_output])
        if self._total is not None and output == 0:
            return tree_output, -1, sample, self._total - base
        return tree_output, 1, sample, base

    def _paths(self, players: Ints) -> Paths:
        paths = self._last_paths
        if paths is None or not np.array_equal(paths.players, players):
            numbers = np.array(players, dtype=np.intp)
            if numbers.shape != (len(self._trees.cuts),) or numbers.min() < 0:
                raise ValueError("every column needs a player")
            paths = self._last_paths = Paths.of(self._trees, numbers)
        return paths

    def _sample(self, background: Floats) -> TreeSample:
        sample = self._last_sample
        if sample is None or not sample.holds(background):
            sample = self._last_sample = TreeSample(self._trees, background)
        return sample


def _is_quicker_one_by_one(trees: FlatTrees, rows: int, sample: TreeSample | None) -> bool:
    """A block visits every node once, where a lone row visits few of a large tree's nodes."""
    if sample is None:
        return rows <= _FEW_PATH_ROWS
    large = len(trees.nodes) > _LARGE_TREE_NODES * len(trees.outputs)
    return sample.fits_bit_sets and rows <= (_FEW_ROWS_OF_LARGE_TREES if large else _FEW_ROWS)


def _fill(
    out: Floats, solve: Callable[[Floats], Floats], cells: Floats, most_rows: int, threads: int
) -> None:
    """Blocks of even size, as many for each thread."""
    blocks = threads * max(-(-len(cells) // (most_rows * threads)), 1)
    size = max(-(-len(cells) // blocks), 1)
    size += -size % 16 if size > 16 else 0  # whole vectors

    def run(start: int) -> None:
        out[start : start + size] = solve(cells[start : start + size])

    starts = range(0, len(cells), size)
    if threads == 1 or len(starts) == 1:
        for start in starts:
            run(start)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, starts))
