"""The simple models that LIME fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.lime.samples import Moments, SampleBlock
from xai_desktop.engine.protocols import Estimator


@dataclass(frozen=True)
class Leaf:
    tests: tuple[tuple[int, float, bool], ...]  # feature, cut, and whether it is above the cut
    value: float


@dataclass(frozen=True)
class Surrogate:
    base: float
    weights: Floats  # of all features; 0 for those that were not chosen
    predict: Callable[[Floats], Floats]
    leaves: tuple[Leaf, ...] = ()


def fit_linear(moments: Moments, chosen: Ints, penalty: float) -> Surrogate:
    weights = np.zeros(len(moments.cross))
    chosen = np.sort(chosen[moments.varies[chosen]])
    weights[chosen] = moments.solve(chosen, penalty)
    base = moments.output_mean - float(weights @ moments.feature_means)
    return Surrogate(base, weights, lambda features: base + features @ weights)


def fit_tree(blocks: Sequence[SampleBlock], chosen: Ints, origin: Floats) -> Surrogate:
    """A feature's weight is how far its splits move the mean on the instance's way down."""
    from sklearn.tree import DecisionTreeRegressor  # slow to import, and seldom needed

    features = np.concatenate([block.features for block in blocks])[:, chosen]
    outputs = np.concatenate([block.outputs for block in blocks])
    fitted = DecisionTreeRegressor(
        max_depth=3,
        min_weight_fraction_leaf=0.01,
        min_impurity_decrease=1e-4 * outputs.var(),
        random_state=0,
    )
    fitted.fit(features, outputs, np.concatenate([block.weights for block in blocks]))
    tree, path = fitted.tree_, fitted.decision_path(origin[None, chosen]).indices
    means = tree.value[:, 0, 0]
    weights = np.bincount(chosen[tree.feature[path[:-1]]], np.diff(means[path]), len(origin))
    leaves = _leaves(tree, chosen, 0, ())
    instance_first = (leaves.pop(path[-1]), *leaves.values())
    return Surrogate(
        float(means[0]),
        weights.astype(np.float64),
        lambda rows: fitted.predict(rows[:, chosen]),
        instance_first,
    )


def _leaves(tree: Estimator, chosen: Ints, node: int, tests: tuple[Any, ...]) -> dict[int, Leaf]:
    if tree.children_left[node] < 0:
        return {node: Leaf(tests, float(tree.value[node, 0, 0]))}
    split = (int(chosen[tree.feature[node]]), float(tree.threshold[node]))
    return {
        **_leaves(tree, chosen, tree.children_left[node], (*tests, (*split, False))),
        **_leaves(tree, chosen, tree.children_right[node], (*tests, (*split, True))),
    }
