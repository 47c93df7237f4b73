"""Exact Shapley values of a weighted sum of trees and lines: the same sum of their own values."""

from collections.abc import Iterator, Mapping

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.compiled.graph import Layers, Learner, Node, rounded, same
from xai_desktop.engine.compiled.learners import ForestCopy, LayersCopy, LearnerCopy
from xai_desktop.engine.compiled.linear import Additive
from xai_desktop.engine.trees.exact import ExactShapley, Importances


def exact_shapley(
    node: Node, copies: Mapping[Learner, LearnerCopy], total: float | None
) -> ExactShapley | None:
    """None unless `node` is a sum with trees in it."""
    if isinstance(node, Learner):
        copy = copies[node]
        adds_up = node.link in (same, rounded)
        return copy.trees.shapley if isinstance(copy, ForestCopy) and adds_up else None
    trees, lines, constant = [], [], 0.0
    for factor, term in _terms(node, 1.0):
        if term is None:
            constant += factor
        elif not isinstance(term, Learner):
            return None
        elif shapley := exact_shapley(term, copies, term.total):
            trees.append((factor, shapley))
        elif isinstance(copy := copies[term], LayersCopy) and _is_line(term):
            lines.append((factor, copy.first))
        else:
            return None
    return SummedShapley(trees, lines, constant, total) if trees else None


def _terms(node: Node, factor: float) -> Iterator[tuple[float, Node | None]]:
    """None stands for the number 1."""
    if isinstance(node, Learner) or node.affine is None:
        yield factor, node
        return
    factors, constant = node.affine
    yield factor * constant, None
    for each, member in zip(factors, node.members, strict=True):
        yield from _terms(member, factor * each)


def _is_line(learner: Learner) -> bool:
    return isinstance(learner.core, Layers) and learner.core.rest is same and learner.link is same


class SummedShapley:
    has_path_mode = has_interactions = False

    def __init__(
        self,
        trees: list[tuple[float, ExactShapley]],
        lines: list[tuple[float, Additive]],
        constant: float,
        total: float | None,
    ) -> None:
        self._trees, self._lines, self._constant, self._total = trees, lines, constant, total
        self.most_rows = min(filter(None, (each.most_rows for _, each in trees)), default=None)

    def affords(self, background_rows: int) -> bool:
        return all(each.affords(background_rows) for _, each in self._trees)

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        assert background is not None
        if self._total is not None and output == 0:
            values, base = self.shap(cells, 1, players, background, threads)
            return -values, self._total - base
        values, base = np.zeros((len(cells), players.max() + 1)), self._constant
        for factor, trees in self._trees:
            own_values, own_base = trees.shap(cells, output, players, background, threads)
            values, base = values + factor * own_values, base + factor * own_base
        for factor, line in self._lines:
            place = output if self._total is None else 0
            means = line.effects(background)[:, :, place].mean(axis=1)
            np.add.at(
                values.T, players, factor * (line.effects(cells)[:, :, place] - means[:, None])
            )
            base += factor * (means.sum() + line.intercepts[place])
        return values, float(base)

    def importances(self) -> Importances:
        """Libraries measure gain each in their own way, and a line has no splits."""
        splits = np.sum([each.importances().splits for _, each in self._trees], axis=0)
        return Importances(splits, None)
