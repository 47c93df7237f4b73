"""Upper bounds on the work of exact values, from the trees alone."""

from functools import cached_property

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.target_statistics.symmetric import SymmetricTrees


class Sizes:
    """With each column a player. Joining columns only leaves out some coalitions."""

    def __init__(self, trees: SymmetricTrees) -> None:
        tables = trees.tables
        splits, depths = tables.splits[tables.levels], np.diff(tables.starts)
        counts = splits["end"].astype(np.intp) - splits["first"]
        # For each term of each level of each tree.
        terms = tables.terms[_ranges(counts) + splits["first"].repeat(counts)]
        self._tree = np.arange(len(depths)).repeat(depths).repeat(counts)
        self._level = _ranges(depths).repeat(counts)
        self._classes = terms["class_count"]
        self._codes = np.array([len(cuts) + 2 for cuts in trees.cuts])[terms["column"]]
        width = len(trees.cuts)
        used, place = np.unique(self._tree * width + terms["column"], return_inverse=True)
        self._columns = np.bincount(used // width, minlength=len(depths))
        self._slot = _ranges(self._columns)[place]

        self.trees, self.depth = len(depths), int(depths.max())
        self.most_columns = int(self._columns.max())
        self.most_terms = int(np.bincount(self._tree).max())
        self.coalitions = int(np.exp2(self._columns).sum())
        nodes = np.exp2(depths[self._tree] - 1 - self._level)
        self.splits = np.bincount(terms["column"], nodes, width).astype(np.intp)

    def groups(self, rows: int) -> float:
        """Of so many rows, under all coalitions of all trees."""
        return sum(np.minimum(spans, rows).sum() for spans in self._spans)

    def pairs(self, rows: int, background_rows: int) -> float:
        return sum(
            (np.minimum(spans, rows) * np.minimum(spans[:, ::-1], background_rows)).sum()
            for spans in self._spans
        )

    def sorting(self, rows: int) -> float:
        """The steps that sort so many rows into kinds, and those into groups."""
        kinds = np.exp2(self._column_digits.sum(axis=1)).clip(max=rows)
        return rows * len(self._tree) + kinds @ np.exp2(self._columns)

    @cached_property
    def _column_digits(self) -> Floats:
        """trees × slots: the binary digits of the classes that a tree tells apart in a column."""
        digits, ceilings = np.zeros((2, self.trees, self.most_columns))
        np.add.at(digits, (self._tree, self._slot), np.log2(self._classes))
        ceilings[self._tree, self._slot] = np.log2(self._codes)
        return np.minimum(digits, ceilings)

    @cached_property
    def _spans(self) -> list[Floats]:
        """The groups that a side can have at most, as trees × sides for each number of columns."""
        reads, digits = np.zeros((2, self.depth, self.trees, self.most_columns))
        reads[self._level, self._tree, self._slot] = 1
        digits[self._level, self._tree, self._slot] = np.log2(self._classes)
        spans = []
        for count in np.unique(self._columns):
            trees = self._columns == count
            sides = np.arange(2**count) >> np.arange(self.most_columns)[:, None] & 1
            # A split that lies with the side passes on one digit.
            by_splits = sum(
                np.minimum(own @ sides, np.where(read @ (1 - sides), np.inf, 1))
                for read, own in zip(reads[:, trees], digits[:, trees], strict=True)
            )
            spans.append(np.exp2(np.minimum(by_splits, self._column_digits[trees] @ sides)).round())
        return spans


def _ranges(counts: Ints) -> Ints:
    """0, 1, … up to each count in turn."""
    return np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
