"""Fejér's second rule on the way from 0 to 1, with an estimate of its error.

Its points crowd toward both ends, where a network changes fastest, but leave out the ends
themselves, where a blank input may have no gradient. Doubling the intervals keeps every point.
"""

import numpy as np

from xai_desktop.engine.arrays import Floats


def points(intervals: int) -> Floats:
    """One fewer than `intervals`. Every second one is a point of half as many intervals."""
    return (1 - np.cos(_angles(intervals))) / 2


def integral(values: Floats) -> Floats:
    """`values` has a row for each of the points."""
    orders = np.arange(1, len(values) + 1, 2)
    return np.tensordot((2 / orders) @ _waves(orders, len(values) + 1), values, 1)


def error(values: Floats) -> tuple[Floats, int]:
    """The integral's standard error, and its degrees of freedom.

    The rule errs by the waves that are too fast for its points. They are taken to be as strong as
    the fastest that it does see: true of a ragged slope, and cautious for a smooth one.
    """
    intervals = len(values) + 1
    orders = np.arange(intervals // 2, intervals)
    strengths = _waves(orders, intervals) @ values
    return np.pi * np.sqrt(np.mean(strengths**2, axis=0) / 2), len(orders)


def _angles(intervals: int) -> Floats:
    return np.pi * np.arange(1, intervals) / intervals


def _waves(orders: np.ndarray, intervals: int) -> Floats:
    """From the values to the sine coefficients of the integrand, as a function of the angle."""
    angles = _angles(intervals)
    return np.sin(np.outer(orders, angles)) * np.sin(angles) / intervals
