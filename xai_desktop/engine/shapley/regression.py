"""Shapley values and their standard errors from sampled pairs of coalitions.

The values are the weighted least-squares fit of a coalition's worth less its complement's.
What that line misses are interactions of odd order, and they are all of its sampling noise. So
terms for three and five players join the fit, each shifted to have Shapley values of zero: they
soak up noise and leave the target unchanged. Their ridge penalties are learnt from the sample.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.shapley.coalitions import Pairs

_TRIPLE_PLAYERS = 17
_QUINTUPLE_PLAYERS = 16
_MOST_QUINTUPLES = 1500
_MOST_PAIRS = 8192  # beyond this the terms cost more time and memory than they are worth
_UPDATES = 3
_OWN_SAY = 0.3  # how far a triple's own fit, and not its players', sets its penalty
_FIFTH_ORDER_SHARE = 0.9  # of what the triples leave unexplained
_CALIBRATION = 1.2  # brings 95 % intervals to their nominal rate on trees and networks
# Of the largest value. Where the terms explain everything, what is left is the ridge's own bias and
# rounding, which no residual shows.
_RESOLUTION = 3e-5


class InteractionTerms(NamedTuple):
    shifts: Floats  # players × terms: the line that fits each term
    columns: Floats  # pairs × terms: what that line leaves
    variances: Floats  # the prior of each term's coefficient


class Line:
    """The weighted fit of one number a player, with their sum held fixed."""

    def __init__(self, pairs: Pairs) -> None:
        self.signs = np.where(pairs.masks, 1.0, -1.0)
        self.roots = np.sqrt(pairs.weights)[:, None]
        self.design = (self.signs - self.signs.mean(axis=1, keepdims=True)) * self.roots
        self.solver = np.linalg.pinv(self.design, rtol=1e-9)
        self.leverage = np.einsum("ij,ji->i", self.design, self.solver)

    def terms(self, members: Ints, variances: Floats) -> InteractionTerms:
        holds = np.zeros((self.signs.shape[1], len(members)))
        holds[members.T, np.arange(len(members))] = 1
        sums, order = self.signs @ holds, members.shape[1]
        products = 1 - 2.0 * ((order - sums).astype(np.int8) >> 1 & 1)
        columns = (products - sums / order) * self.roots
        shifts = self.solver @ columns
        return InteractionTerms(shifts, columns - self.design @ shifts, variances)


class Fit(NamedTuple):
    values: Floats
    covariance: Floats
    line: Line
    solver: Floats

    @property
    def stderr(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    def of(self, gaps: Floats, totals: Floats) -> Floats:
        """The values that the same fit gives other games, one for each column of `gaps`."""
        targets = (gaps - self.line.signs.mean(axis=1, keepdims=True) * totals) * self.line.roots
        return totals / len(self.values) + self.solver @ targets


def estimate(pairs: Pairs, gaps: Floats, total: float, refine: bool) -> Fit:
    """`gaps` is each coalition's worth less its complement's; the values add up to `total`."""
    line = Line(pairs)
    count, players = line.signs.shape
    target = (gaps - total * line.signs.mean(axis=1)) * line.roots[:, 0]
    residuals = target - line.design @ (line.solver @ target)
    values, unsampled = total / players + line.solver @ target, 1 - pairs.chances
    noisy = residuals @ residuals > 1e-20 * (target @ target + total**2)
    if not (refine and noisy and players > 3 and 2 * players <= count <= _MOST_PAIRS):
        left_out = residuals / np.maximum(1 - line.leverage, 1e-6)
        return Fit(
            values, line.solver * (left_out**2 * unsampled) @ line.solver.T, line, line.solver
        )

    # Scaled to unit noise, so that the size of the model's output does not matter.
    terms, noise = _learn(line, residuals / residuals.std(), np.abs(values))
    ridge = _ridge(terms.columns, terms.variances / noise)
    correction = terms.shifts @ ridge
    solver = line.solver - correction
    freedom = (1 - line.leverage - np.einsum("ij,ji->i", terms.columns, ridge)).clip(min=1e-6)
    left_out = (residuals - terms.columns @ (ridge @ residuals)) / freedom
    together = solver * (left_out**2 * unsampled) @ solver.T
    jackknife = together.diagonal()
    unexplained = (terms.shifts - correction @ terms.columns) ** 2 @ (terms.variances / noise)
    scale = (left_out**2 * freedom) @ unsampled / max(unsampled.sum(), 1e-300)
    posterior = (unexplained + solver**2 @ unsampled) * scale
    # The jackknife overstates an error that falls this fast, and the posterior understates it.
    variance = np.sqrt(jackknife * posterior) * _CALIBRATION * count / (count - players)
    scales = np.sqrt(variance / np.maximum(jackknife, 1e-300))
    values, covariance = total / players + solver @ target, together * np.outer(scales, scales)
    covariance[np.diag_indices(players)] += (_RESOLUTION * np.abs(values).max()) ** 2
    return Fit(values, covariance, line, solver)


def _learn(line: Line, residuals: Floats, sizes: Floats) -> tuple[InteractionTerms, float]:
    """Empirical Bayes, where a term's prior variance is the product of its players' strengths."""
    count, players = line.signs.shape
    strengths = sizes / (sizes.mean() or 1) + 0.2
    members = _teams(strengths, _TRIPLE_PLAYERS, 3)
    triples = line.terms(members, strengths[members].prod(axis=1))
    variances, noise = _scaled(triples, 0.7 * count), 0.3
    for _ in range(_UPDATES):
        ridge = _ridge(triples.columns, variances / noise)
        fitted = ridge @ residuals
        used = np.einsum("ij,ji->i", ridge, triples.columns).clip(min=1e-12)
        left = residuals - triples.columns @ fitted
        noise = max(float(left @ left) / max(count - players - float(used.sum()), 1), 1e-8)
        found, expected = (
            np.bincount(members.ravel(), np.repeat(share / share.sum(), 3), players) + 1e-9
            for share in (fitted**2 / variances + 1e-300, used)
        )
        strengths = strengths * (found / expected) ** 0.7
        shared = strengths[members].prod(axis=1) + 1e-12
        shared *= (fitted**2 / shared).sum() / used.sum()
        variances = (_OWN_SAY * fitted**2 + shared) / (_OWN_SAY * used + 1) + 1e-12 * noise
    triples = triples._replace(variances=variances)
    if players < 6:
        return triples, noise
    members = _teams(strengths, _QUINTUPLE_PLAYERS, 5)
    priors = strengths[members].prod(axis=1) + 1e-300
    best = np.argsort(-priors, kind="stable")[:_MOST_QUINTUPLES]
    fives = line.terms(members[best], priors[best])
    fives = fives._replace(variances=_scaled(fives, _FIFTH_ORDER_SHARE * noise * count))
    both = InteractionTerms(
        *(np.concatenate(pair, axis=-1) for pair in zip(triples, fives, strict=True))
    )
    return both, (1 - _FIFTH_ORDER_SHARE) * noise


def _teams(strengths: Floats, pool: int, size: int) -> Ints:
    strongest = np.argsort(-strengths, kind="stable")[:pool]
    return np.array(list(combinations(strongest.tolist(), size)))


def _scaled(terms: InteractionTerms, explained: float) -> Floats:
    """The terms' variances, scaled so that together they explain this sum of squares."""
    return terms.variances * explained / (terms.variances @ (terms.columns**2).sum(axis=0))


def _ridge(columns: Floats, variances: Floats) -> Floats:
    """The matrix from residuals to coefficients, solved on whichever side is smaller."""
    roots = np.sqrt(variances)
    scaled = columns * roots
    if len(roots) <= len(columns):
        return roots[:, None] * (_inverse_plus_identity(scaled.T @ scaled) @ scaled.T)
    return roots[:, None] * (scaled.T @ _inverse_plus_identity(scaled @ scaled.T))


def _inverse_plus_identity(gram: Floats) -> Floats:
    gram[np.diag_indices_from(gram)] += 1
    lower = lapack.dpotri(lapack.dpotrf(gram, lower=True)[0], lower=True)[0]
    return lower + np.tril(lower, -1).T
