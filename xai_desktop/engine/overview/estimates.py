"""Shares and means with their 95 % intervals."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.results import Z95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    rows: int


def share_of(hits: Mask) -> Estimate | None:
    """Clopper and Pearson's exact interval; None without rows."""
    rows, count = len(hits), int(hits.sum())
    if not rows:
        return None
    low = betaincinv(count, rows - count + 1, 0.025) if count else 0.0
    high = betaincinv(count + 1, rows - count, 0.975) if count < rows else 1.0
    return Estimate(count / rows, float(low), float(high), rows)


def mean_of(values: Floats, shared_stderr: float = 0.0) -> Estimate | None:
    """Student's interval; None with fewer than two values.

    Shapley values share one background and one sample of coalitions, so their errors may not
    average out. With their mean `shared_stderr`, it allows for their all erring together.
    """
    rows = len(values)
    if rows < 2:
        return None
    mean = float(values.mean())
    margin = float(stdtrit(rows - 1, 0.975) * values.std(ddof=1) / np.sqrt(rows))
    margin = float(np.hypot(margin, Z95 * shared_stderr))
    return Estimate(mean, mean - margin, mean + margin, rows)
