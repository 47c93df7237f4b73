"""A Gaussian process over keep-masks: the surrogate that the pooled methods read.

Its kernel adds a constant, a line, a product with one factor for each part, and white noise. The
product stands for interactions of every order; the noise, for what is too fine to be learnt.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.special import comb

from xai_desktop.engine.arrays import Floats

_RATE_SPREAD = 0.8  # of the prior on each part's log rate, around the common one
_EVALUATIONS = 20  # of the likelihood
_MOST_LEARNT_FROM = 512
_MOST_NODES = 64
_SIZE_BANDWIDTH = 0.05  # as a share of the parts


class Kernel(NamedTuple):
    """Variances, as multiples of the product's."""

    line: float
    noise: float
    rates: Floats  # two masks that differ in a part are exp(−rate) times as alike

    def product(self, first: Floats, second: Floats) -> Floats:
        exponents = (2 * first * self.rates) @ second.T
        exponents -= (first @ self.rates)[:, None]
        exponents -= second @ self.rates
        return np.exp(exponents, out=exponents)

    def smooth(self, first: Floats, second: Floats) -> Floats:
        return self.product(first, second) + self.line * _lines(first, second) + 1


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """It passes through every value. No mask may come twice."""

    masks: Floats
    values: Floats
    kernel: Kernel

    @classmethod
    def fitted(cls, masks: Floats, values: Floats) -> "GaussianProcess":
        return cls(masks, values, _learnt(masks[:_MOST_LEARNT_FROM], values[:_MOST_LEARNT_FROM]))

    @cached_property
    def precision(self) -> Floats:
        return _inverse(self.kernel.smooth(self.masks, self.masks), self.kernel.noise)[0]

    @cached_property
    def level(self) -> float:
        """Written so that it is exact for a constant."""
        return float(self.values[0] + (self.values - self.values[0]).mean())

    @cached_property
    def coefficients(self) -> Floats:
        return self.precision @ (self.values - self.level)

    @cached_property
    def residuals(self) -> Floats:
        """Each value, less what the others predict for it."""
        return self.coefficients / self.precision.diagonal()

    @cached_property
    def errors_by_size(self) -> Floats:
        """The typical residual for each count of kept parts: a nearly whole input has less."""
        count = self.masks.shape[1]
        gaps = (np.arange(count + 1)[:, None] - self.masks.sum(axis=1)) / count
        nearness = np.exp(-np.abs(gaps) / _SIZE_BANDWIDTH)
        return np.sqrt(nearness @ self.residuals**2 / nearness.sum(axis=1))

    def sections(self, masks: Floats) -> Floats:
        """masks × its own. `level` plus these times `coefficients` is the prediction."""
        sections = self.kernel.smooth(masks, self.masks)
        places = {row.tobytes(): at for at, row in enumerate(_packed(self.masks))}
        for row, packed in zip(sections, _packed(masks), strict=True):
            if (at := places.get(packed.tobytes())) is not None:
                row[at] += self.kernel.noise
        return sections

    def with_each_switched(self, masks: Floats) -> tuple[Floats, Floats]:
        """The smooth prediction for each mask, and masks × parts with that one part switched."""
        kernel, count = self.kernel, masks.shape[1]
        weighted = kernel.product(masks, self.masks) * self.coefficients
        whole, among_kept = weighted.sum(axis=1, keepdims=True), weighted @ self.masks
        alike = np.where(masks, among_kept, whole - among_kept)
        slopes = kernel.line * 4 / count * (self.coefficients @ (self.masks - 0.5))
        line = self.level + self.coefficients.sum() + (masks - 0.5) @ slopes
        switched = alike * np.exp(-kernel.rates) + (whole - alike) * np.exp(kernel.rates)
        return line + whole[:, 0], line[:, None] + (1 - 2 * masks) * slopes + switched

    def shapley_sections(self) -> Floats:
        """parts × its masks: the Shapley values of each section, by Owen's integral."""
        kept, gone, count = self.masks, 1 - self.masks, self.masks.shape[1]
        nodes, shares = np.polynomial.legendre.leggauss(min(count // 2 + 1, _MOST_NODES))
        chance, apart = (nodes[:, None] + 1) / 2, np.exp(-self.kernel.rates)
        if_kept, if_gone = chance + (1 - chance) * apart, 1 - chance + chance * apart
        products = np.exp(kept @ np.log(if_kept).T + gone @ np.log(if_gone).T) * shares / 2
        product = (1 - apart) * (
            kept * (products @ (1 / if_kept)) - gone * (products @ (1 / if_gone))
        )
        sizes = kept.sum(axis=1, keepdims=True)
        others = comb(count - 1, sizes - kept)
        noise = (kept - gone) / (count * others)
        return (product + self.kernel.line * 4 / count * (kept - 0.5) + self.kernel.noise * noise).T


def _packed(masks: Floats) -> np.ndarray:
    return np.packbits(masks.astype(bool), axis=1)


def _lines(first: Floats, second: Floats) -> Floats:
    return (first - 0.5) @ (second - 0.5).T * (4 / first.shape[1])


def _inverse(smooth: Floats, noise: float) -> tuple[Floats, float]:
    """Of the covariance, with the logarithm of its determinant."""
    smooth.flat[:: len(smooth) + 1] += noise
    factor, _ = lapack.dpotrf(smooth, lower=True, overwrite_a=True)
    log_determinant = 2 * float(np.log(factor.diagonal()).sum())
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    return lower + np.tril(lower, -1).T, log_determinant


def _learnt(masks: Floats, values: Floats) -> Kernel:
    """The kernel of the highest posterior density, with its overall scale profiled out."""
    count, parts = masks.shape
    lines, centred = _lines(masks, masks), values - values.mean()

    def kernel_at(point: Floats) -> Kernel:
        line, noise, rate = np.exp(point[:3])
        return Kernel(line, noise, rate * np.exp(_RATE_SPREAD * point[3:]))

    def loss(point: Floats) -> tuple[float, Floats]:
        kernel = kernel_at(point)
        product = kernel.product(masks, masks)
        precision, log_determinant = _inverse(product + kernel.line * lines + 1, kernel.noise)
        coefficients = precision @ centred
        misfit = float(centred @ coefficients)
        slopes = (precision - np.outer(coefficients, coefficients * count / misfit)) / 2
        product *= slopes
        by_rate = (
            2 * kernel.rates * ((product @ masks * masks).sum(axis=0) - product.sum(axis=1) @ masks)
        )
        shared = kernel.line * np.vdot(slopes, lines), kernel.noise * slopes.trace(), by_rate.sum()
        value = (log_determinant + count * np.log(misfit) + point[3:] @ point[3:]) / 2
        return value, np.append(shared, _RATE_SPREAD * by_rate + point[3:])

    start = np.append([0.0, -4.0, np.log(min(2 / parts, 0.5))], np.zeros(parts))
    if np.ptp(values) == 0:
        return kernel_at(start)
    centred /= centred.std()
    bounds = [(-6, 10), (-9, 4), (-9, 0), *[(-4, 4)] * parts]
    limits = {"maxfun": _EVALUATIONS, "maxiter": _EVALUATIONS}
    return kernel_at(minimize(loss, start, jac=True, bounds=bounds, options=limits).x)
