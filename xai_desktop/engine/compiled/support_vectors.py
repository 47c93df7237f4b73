"""Reading support vector machines, with any of their kernels.

Probabilities: Wu, Lin and Weng, "Probability Estimates for Multi-class Classification by Pairwise
Coupling", JMLR 5, 2004, second method. It is stopped where libsvm stops it, even for two classes.
"""

from itertools import combinations

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.estimators import Features, dense, linear_layers
from xai_desktop.engine.compiled.graph import Combined, Layers, Learner, Node, Unreadable
from xai_desktop.engine.compiled.links import logistic
from xai_desktop.engine.protocols import Estimator

_MOST_WEIGHTS = 20_000_000
_LEAST_CHANCE, _SETTLED, _MOST_SWEEPS = 1e-7, 0.005, 100
_COUPLED_AT_ONCE = 8192


def read_support_vectors(final: Estimator, method: str, features: Features) -> Node:
    classes = len(getattr(final, "classes_", ()))
    layers = linear_layers(final) if final.kernel == "linear" else _kernel_layers(final, classes)
    real = final._decision_function if classes else final.predict
    pairs = Learner(features.front, layers, real, total=0.0 if classes == 2 else None)
    if method == "predict_proba":
        return Combined(lambda scores: _probabilities(final, scores), [pairs], 3e-8 * classes**2)
    if classes <= 2:
        return pairs
    # Only the scores break ties between votes, unless the model was asked to.
    breaks_ties = method == "decision_function" or final.break_ties
    return Combined(lambda scores: _votes(scores, classes, breaks_ties), [pairs], 1e-8 * classes**2)


def _kernel_layers(final: Estimator, classes: int) -> Layers:
    vectors = final.support_vectors_
    if final.kernel not in ("rbf", "poly", "sigmoid") or np.prod(vectors.shape) > _MOST_WEIGHTS:
        raise Unreadable
    gamma, duals = final._gamma, _duals(final, classes)
    # One more vector, whose kernel is constant, carries the intercepts.
    vectors = np.vstack([dense(vectors), np.zeros(vectors.shape[1])]).T
    seconds, intercepts = 2e-9 * vectors.shape[1], final.intercept_[:, None]
    if final.kernel == "rbf":
        factors, squares = np.hstack([duals, intercepts]), np.full(vectors.shape, -gamma)
        squares[:, -1] = 0
        constants = -gamma * (vectors**2).sum(axis=0)

        def radial(sums: Floats) -> Floats:
            return factors @ np.exp(sums, out=sums)

        return Layers(2 * gamma * vectors, constants, squares, radial, seconds, factors)

    def rest(sums: Floats) -> Floats:
        kernel = (
            np.tanh(sums, out=sums) if final.kernel == "sigmoid" else _power(sums, final.degree)
        )
        return duals @ kernel + intercepts

    return Layers(
        gamma * vectors[:, :-1], np.full(duals.shape[1], final.coef0), None, rest, seconds
    )


def _power(numbers: Floats, degree: int) -> Floats:
    """Far quicker than `**`, which takes logarithms."""
    product = np.ones_like(numbers)
    for _ in range(degree):
        product *= numbers
    return product


def _duals(final: Estimator, classes: int) -> Floats:
    """pairs of classes × support vectors."""
    stored = dense(final.dual_coef_)
    if classes <= 2:
        return stored
    owners = np.repeat(np.arange(classes), final.n_support_)
    return np.array(
        [
            stored[second - 1] * (owners == first) + stored[first] * (owners == second)
            for first, second in combinations(range(classes), 2)
        ]
    )


def _votes(scores: Floats, classes: int, breaks_ties: bool) -> Floats:
    votes, sums = np.zeros((2, classes, scores.shape[1]))
    for score, (first, second) in zip(scores, combinations(range(classes), 2), strict=True):
        votes[first] += score >= 0
        votes[second] += score < 0
        sums[first] += score
        sums[second] -= score
    return votes + sums / (3 * (np.abs(sums) + 1)) if breaks_ties else votes


def _probabilities(final: Estimator, scores: Floats) -> Floats:
    classes = len(final.classes_)
    for_first = -scores if classes == 2 else scores
    chances = logistic(-(final._probA[:, None] * for_first + final._probB[:, None]))
    chances = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    starts = range(0, scores.shape[1], _COUPLED_AT_ONCE)
    shares = np.hstack([_coupled(chances[:, at : at + _COUPLED_AT_ONCE], classes) for at in starts])
    return shares[1:] if classes == 2 else shares


def _coupled(chances: Floats, classes: int) -> Floats:
    """The shares p that minimise pᵀQp, one coordinate after another."""
    wins = np.zeros((classes, classes, chances.shape[1]))
    firsts, seconds = np.triu_indices(classes, 1)
    wins[firsts, seconds], wins[seconds, firsts] = chances, 1 - chances
    form = -wins * wins.swapaxes(0, 1)
    form[range(classes), range(classes)] = (wins**2).sum(axis=0)
    shares = np.full(wins.shape[1:], 1 / classes)

    def excess() -> Floats:
        slopes = np.einsum("ijn,jn->in", form, shares)
        return slopes - np.einsum("in,in->n", shares, slopes)

    for _ in range(max(_MOST_SWEEPS, classes)):
        gaps = excess()
        if not (moving := np.abs(gaps).max(axis=0) >= _SETTLED / classes).any():
            break
        for at in range(classes):
            step = moving * (excess() if at else gaps)[at] / form[at, at]
            shares[at] -= step
            shares /= 1 - step
    return shares
