"""A tree keeps how many of its training rows reached each node."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.splits import Split
from xai_desktop.engine.feeding.witnesses.witness import Witness
from xai_desktop.engine.preparation.inputs import Source
from xai_desktop.engine.protocols import Estimator
from xai_desktop.messages import Message, Phrase

_MOST_TREES, _MOST_NODES = 100, 10_000
_MOST_SURPLUS = 4  # a forest's tree sees a third of a table that was split in half


class _Trees(Witness):
    what = Phrase("the number of rows in each branch of the trees")
    separate = False

    def __init__(self, model: Estimator) -> None:
        members = np.ravel(getattr(model, "estimators_", [None]))[:_MOST_TREES].tolist()
        members = [model] if members == [None] else members
        sizes = np.cumsum([each.tree_.node_count for each in members])
        self._members = members[: max(int((sizes <= _MOST_NODES).sum()), 3)]
        self._trees = trees = [each.tree_ for each in self._members]
        self._starts = np.append(0, sizes)[: len(trees)]
        feature, self._counts, left, right = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("feature", "n_node_samples", "children_left", "children_right")
        )
        offsets = np.repeat(self._starts, [tree.node_count for tree in trees])
        self._forks = forks = np.flatnonzero(left >= 0)
        self._lefts, self._rights = (left + offsets)[forks], (right + offsets)[forks]
        self._below = _descendants(forks, self._lefts, self._rights, len(left))
        self._features, self._width = feature[forks], model.n_features_in_
        self._first: tuple[np.ndarray, Ints] | None = None
        self.tested = np.bincount(self._features, minlength=self._width) >= 3
        self.tolerance, self.effort = 0.01, 1 + 2 * len(trees) // self._width

    def _leaves(self, features: Floats) -> Ints:
        """Most trials change few rows, so the others keep the leaves of the first."""
        single = np.ascontiguousarray(features, np.float32)
        if self._first is None or self._first[0].shape != single.shape:
            self._first = single, self._applied(single)
        leaves, changed = self._first[1].copy(), (single != self._first[0]).any(axis=1)
        leaves[:, changed] = self._applied(single[changed])
        return leaves

    def _applied(self, features: np.ndarray) -> Ints:
        return np.array([tree.apply(features) for tree in self._trees]) + self._starts[:, None]

    def _reached(self, leaves: Iterable[Ints]) -> Floats:
        arrived = np.bincount(np.concatenate([*leaves]), minlength=len(self._counts))
        return np.asarray(self._below @ arrived)


class EnoughRows(_Trees):
    """However the data was split, all of it fills each node at least as full as training did."""

    needs_split = False

    def __init__(self, model: Estimator, truth: Floats | None) -> None:
        super().__init__(model)
        self._resampled = False
        if truth is not None and getattr(model, "class_weight", 0) is None:
            roots = np.mean([tree.value[0, 0] / tree.value[0, 0].sum() for tree in self._trees], 0)
            had = np.array([(truth == at).sum() for at in range(len(roots))])
            drawn = roots * self._trees[0].weighted_n_node_samples[0]
            self._resampled = bool((drawn > 1.1 * had + 20).any())

    def errors(self, features: Floats, rows: Ints) -> Floats:
        short = np.maximum(self._counts - self._reached(self._leaves(features)), 0)
        caused = short[self._lefts] + short[self._rights] - short[self._forks]
        return np.bincount(self._features, caused, self._width).astype(np.float64)

    def located(self, features: Floats, splits: Iterable[Split]) -> tuple[list[Split], bool]:
        every = np.arange(len(features))
        possible = len(every) >= self._counts.max() and not self._resampled
        return [Split(every, every)] if possible else [], False

    def verdict(self, rows: int) -> tuple[Source, Message]:
        if rows > _MOST_SURPLUS * self._counts.max():
            return "guessed", Phrase(
                "It fills each branch of the trees, but with so many rows other readings may too."
            )
        return "matched", Phrase("It fills each branch of the trees at least as training did.")


class SameRows(_Trees):
    """Given the split, and the seeds by which a forest drew its rows, the counts are equal."""

    def __init__(self, model: Estimator) -> None:
        super().__init__(model)
        self.count = int(self._counts[0])
        self._drawn: list[slice | Ints] = [slice(None)] * len(self._trees)
        if getattr(model, "bootstrap", False):
            self.count = count = round(self._trees[0].weighted_n_node_samples[0])
            draws = (np.random.RandomState(each.random_state) for each in self._members)
            self._drawn = [np.unique(draw.randint(0, count, count)) for draw in draws]

    def errors(self, features: Floats, rows: Ints) -> Floats:
        reached = self._drawn_to(self._leaves(features))
        shares = self._counts[self._lefts] / self._counts[self._forks]
        apart = np.abs(reached[self._lefts] - shares * reached[self._forks])
        return np.bincount(self._features, apart, self._width).astype(np.float64)

    def located(self, features: Floats, splits: Iterable[Split]) -> tuple[list[Split], bool]:
        leaves, large = self._leaves(features), self._counts[self._forks] >= 20
        hits: list[tuple[int, Split]] = []
        for split in splits:
            same = self._drawn_to([each[split.training] for each in leaves]) == self._counts
            hits.append((int((same[self._forks] & same[self._lefts] & large).sum()), split))
            if hits[-1][0] > max(large.sum() / 3, 10):
                return [split], True
        hits.sort(key=lambda pair: -pair[0])
        sure = len(hits) > 10 and hits[0][0] > 2 * hits[1][0] + 8
        return [split for _, split in hits[: int(sure)]], sure

    def _drawn_to(self, leaves: Iterable[Ints]) -> Floats:
        return self._reached(
            [reached[rows] for reached, rows in zip(leaves, self._drawn, strict=True)]
        )


def _descendants(forks: Ints, lefts: Ints, rights: Ints, count: int) -> sparse.csr_array:
    """nodes × nodes: 1 for each node itself, and for all below it."""
    pairs = (np.tile(forks, 2), np.concatenate([lefts, rights]))
    children = sparse.csr_array((np.ones(2 * len(forks)), pairs), (count, count))
    found = level = sparse.eye_array(count, format="csr")
    while (level := level @ children).nnz:
        found = found + level
    return found
