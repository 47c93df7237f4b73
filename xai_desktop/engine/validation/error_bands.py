"""The errors in a predicted number, by the size of the prediction."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.bands import MOST_BANDS, band_starts
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import mean_influence, shares_of, unbounded

_ROWS_A_BAND = 30  # errors are often skewed, and a mean of fewer has a poor interval
_FEWEST_ROWS = 3


class ErrorBand(NamedTuple):
    """Rows with like predictions of a number."""

    start: float
    predicted: float
    bias: Estimate
    error: Estimate
    surely_off: float  # how far the bias lies beyond chance, given the number of bands

    @property
    def actual(self) -> Estimate:
        value, low, high, rows = self.bias
        return Estimate(self.predicted - value, self.predicted - high, self.predicted - low, rows)


def error_band_steps(cohort: Cohort) -> Work[list[ErrorBand]]:
    """Rising. A band with too few rows for an interval joins the one below."""
    count = int(np.clip(len(cohort) // _ROWS_A_BAND, 2, MOST_BANDS))
    starts = band_starts(cohort.score, cohort.weights, count)
    spread = sqrt(np.cov(cohort.score - cohort.truth, aweights=cohort.weights, ddof=0))
    yield None
    counts = np.bincount(np.searchsorted(starts, cohort.score, "right") - 1)
    starts = np.append(starts[0], starts[counts >= _FEWEST_ROWS][1:])
    band, bands = np.searchsorted(starts, cohort.score, "right") - 1, []
    for at, start in enumerate(starts.tolist()):
        yield None
        own = cohort.only(np.flatnonzero(band == at))
        shares, errors = shares_of(own.weights, len(own)), own.score - own.truth
        bias, influence = unbounded(*mean_influence(errors, shares))
        error = unbounded(*mean_influence(np.abs(errors), shares), floor=0).estimate
        usual, strict = -stdtrit(influence.freedom, [0.025, 0.025 / len(starts)])
        reach = (bias.value - bias.low if bias.value > 0 else bias.high - bias.value) / usual
        # A band that happens to lack large errors looks both biased and sure of it.
        reach = strict * max(reach, spread * sqrt(shares @ shares))
        off = max(float(abs(bias.value) - reach), 0.0)
        bands.append(ErrorBand(start, float(shares @ own.score), bias, error, off))
    return bands
