"""Exact interventional Shapley values and interactions of `SymmetricTrees`, in raw units."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.exact import Importances
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.kept import Kept
from xai_desktop.engine.trees.shapley import TreeShapley
from xai_desktop.engine.trees.target_statistics.background import (
    MOST_KEPT_GROUPS,
    GroupedBackground,
    piece_rows,
)
from xai_desktop.engine.trees.target_statistics.sizes import Sizes
from xai_desktop.engine.trees.target_statistics.symmetric import SymmetricTrees

_MOST_COLUMNS, _MOST_COALITIONS = 12, 2**20  # of one tree, and of all
_BLOCK_ROWS, _SCRATCH_NUMBERS = 4096, 4_000_000
_MANY_ROWS = 128
_GROUPS_A_COALITION = 25  # cost as much as it does
_MOST_LIVE_SORTING = 2 * 10**9  # about two seconds, once for each background
_MOST_PAIRS_A_CALL = 2 * 10**9  # about as long


def shapley_of(trees: SymmetricTrees, total: float | None) -> "SymmetricShapley | None":
    """None for trees of too many columns: each one more doubles a tree's work."""
    sizes = Sizes(trees)
    if sizes.most_columns > _MOST_COLUMNS or sizes.coalitions > _MOST_COALITIONS:
        return None
    return SymmetricShapley(trees, sizes, total)


class SymmetricShapley:
    """An `ExactShapley` of trees whose splits may read several columns."""

    has_path_mode = False  # counts at such a split do not say what one of its columns does alone
    has_interactions = True

    def __init__(self, trees: SymmetricTrees, sizes: Sizes, total: float | None) -> None:
        self._trees, self._sizes, self._total = trees, sizes, total
        self._backgrounds = Kept[GroupedBackground](3)
        largest, rows = next(filter(self.affords, (100_000, 10_000, 1000)), 100), _BLOCK_ROWS
        while rows > 1 and sizes.pairs(rows, largest) > _MOST_PAIRS_A_CALL:
            rows //= 2
        self.most_rows = rows if rows < _BLOCK_ROWS else None

    def affords(self, background_rows: int) -> bool:
        """By upper bounds, so it errs towards no: the summary is soon made, and all kept."""
        sizes = self._sizes
        rows = min(background_rows, piece_rows(sizes))
        pieces = -(-background_rows // max(rows, 1))
        groups = sizes.groups(rows) + _GROUPS_A_COALITION * sizes.coalitions
        is_soon_made = pieces * sizes.sorting(rows) <= _MOST_LIVE_SORTING
        return bool(is_soon_made and pieces * groups <= MOST_KEPT_GROUPS)

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players, and the base."""
        values, base = self._solve(cells, output, players, background, threads, pairs=False)
        return values[:, :, 0], base

    def interactions(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """rows × players × players, and the base, as `TreeShapley` gives them."""
        values, base = self._solve(cells, output, players, background, threads, pairs=True)
        own = np.arange(values.shape[1])
        singles = values[:, own, own]
        values += values.swapaxes(1, 2)
        values /= 2
        values[:, own, own] += singles - values.sum(axis=2)
        return values, base

    def importances(self) -> Importances:
        """A split counts for each of its columns, and once for each node that makes it."""
        return Importances(self._sizes.splits, None)

    def _solve(
        self,
        cells: Floats,
        output: int,
        players: Ints,
        background: Floats | None,
        threads: int,
        pairs: bool,
    ) -> tuple[Floats, float]:
        numbers = np.array(players, dtype=np.intp)
        if numbers.shape != (len(self._trees.cuts),) or numbers.min() < 0:
            raise ValueError("every column needs a player")
        if background is None or not len(background):
            raise ValueError("these trees need a background")
        against = self._backgrounds.get(
            lambda kept: kept.holds(numbers, background),
            lambda: GroupedBackground(self._trees, self._sizes, numbers, background),
            cost=len(background),
        )
        count, rows = numbers.max() + 1, cells if len(cells) else background[:1]  # for the base
        values = np.empty((len(rows), count, count if pairs else 1))
        step = min(_BLOCK_ROWS, _SCRATCH_NUMBERS // values[0].size + 1, -(-len(rows) // threads))

        def solve(start: int) -> float:
            own_output = output if self._total is None else 0
            found, base = against.solve(rows[start : start + step], own_output, pairs)
            values[start : start + step] = found.transpose(2, 0, 1)
            return float(base)

        starts = range(0, len(rows), step)
        with ThreadPoolExecutor(threads) as pool:
            base, *_ = (pool.map if threads > 1 and len(starts) > 1 else map)(solve, starts)
        if self._total is not None and output == 0:
            return -values[: len(cells)], self._total - base
        return values[: len(cells)], base


class PlainSymmetricShapley(TreeShapley):
    """Symmetric trees whose splits read one column each. Many rows are quicker by coalitions."""

    def __init__(
        self, trees: FlatTrees, total: float | None, symmetric: SymmetricShapley | None
    ) -> None:
        super().__init__(trees, total)
        self._symmetric = symmetric

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        quick, are_many = self._symmetric, len(cells) >= _MANY_ROWS
        if quick and are_many and background is not None and quick.affords(len(background)):
            return quick.shap(cells, output, players, background, threads)
        return super().shap(cells, output, players, background, threads)
