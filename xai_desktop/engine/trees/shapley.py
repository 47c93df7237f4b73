"""Exact Shapley values and interactions of a tree ensemble, in the model's raw units."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.trees.blocks import settled_values
from xai_desktop.engine.trees.exact import Importances
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.game import TreeGame
from xai_desktop.engine.trees.kept import Kept
from xai_desktop.engine.trees.paths import Paths
from xai_desktop.engine.trees.sample import TreeSample
from xai_desktop.engine.trees.tables import Layout, LeafTables

_BLOCK_ROWS = 2048  # enough for patterns to repeat, and for threads seldom to meet
_SCRATCH_NUMBERS = 4_000_000
_LEAST_TABLED_ROWS = 400  # fewer are hardly slower without tables, and are often used just once


class TreeShapley:
    """An `ExactShapley` of trees that split on single columns."""

    has_path_mode = has_interactions = True
    most_rows: int | None = None

    def __init__(self, trees: FlatTrees, both_classes_total: float | None = None) -> None:
        """If one output stands for two classes, their raw scores add up to `both_classes_total`."""
        self._trees, self._total = trees, both_classes_total
        self._paths_kept, self._layouts = Kept[Paths](2), Kept[Layout](2)
        self._samples, self._tables = Kept[TreeSample](4), Kept[LeafTables](2)

    def affords(self, background_rows: int) -> bool:
        if background_rows < _LEAST_TABLED_ROWS:
            return True
        # Joining columns only shortens the paths.
        return self._layout(self._paths(np.arange(len(self._trees.cuts)))).affords(background_rows)

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players, and the base."""
        game = self._game(output, players, background)
        values = np.empty((len(cells), game.paths.player_count))
        _fill(values, lambda block: game.singles(block, len(cells)).T, cells, _BLOCK_ROWS, threads)
        return values, game.base

    def interactions(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players × players, and the base.

        Each pair's effect is halved between its two places, and a player's line adds up to its
        Shapley value.
        """
        game = self._game(output, players, background)
        count = game.paths.player_count

        def solve(block: Floats) -> Floats:
            ordered = game.pairs(block).reshape(count, count, -1)
            halves = (ordered + ordered.swapaxes(0, 1)) / 2
            singles = game.singles(block, len(block))
            halves[range(count), range(count)] = singles - halves.sum(axis=1)
            return halves.transpose(2, 0, 1)

        values = np.empty((len(cells), count, count))
        _fill(values, solve, cells, min(_BLOCK_ROWS, _SCRATCH_NUMBERS // count**2 + 1), threads)
        return values, game.base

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
        game = self._game(output, players, None)
        for at in range(0, len(background), _BLOCK_ROWS):
            sample = TreeSample(self._trees, background[at : at + _BLOCK_ROWS])
            found = settled_values(self._trees, game.paths, game.leaves, row, sample, settled, held)
            total[: len(found)] += game.sign * found / len(background)

    def base(self, output: int, players: Ints, background: Floats) -> float:
        return self._game(output, players, background, summarised=False).base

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
        self, output: int, players: Ints, background: Floats | None, summarised: bool = True
    ) -> TreeGame:
        paths, own_output = self._paths(players), output if self._total is None else 0
        sample = None if background is None else self._sample(background)
        tables = self._leaf_tables(paths, sample) if sample and summarised else None
        base, sign = float((tables or sample or paths).means[own_output]), 1
        if self._total is not None and output == 0:
            base, sign = self._total - base, -1
        leaves = self._trees.trees_of(own_output)
        return TreeGame(self._trees, paths, leaves, sample, tables, sign, base)

    def _paths(self, players: Ints) -> Paths:
        numbers = np.array(players, dtype=np.intp)
        return self._paths_kept.get(
            lambda paths: paths.players.tobytes() == numbers.tobytes(),
            lambda: Paths.of(self._trees, numbers),
        )

    def _layout(self, paths: Paths) -> Layout:
        return self._layouts.get(
            lambda kept: kept.paths is paths, lambda: Layout(self._trees, paths)
        )

    def _sample(self, background: Floats) -> TreeSample:
        return self._samples.get(
            lambda sample: sample.holds(background),
            lambda: TreeSample(self._trees, background),
            cost=len(background),
        )

    def _leaf_tables(self, paths: Paths, sample: TreeSample) -> LeafTables | None:
        if len(sample.cells) < _LEAST_TABLED_ROWS or not (layout := self._layout(paths)).entries:
            return None
        return self._tables.get(
            lambda tables: tables.layout is layout and tables.sample is sample,
            lambda: LeafTables(layout, sample),
            cost=len(sample.cells),
        )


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
