"""A sequential test that a rule's precision exceeds a threshold, valid however often we look.

The evidence is a likelihood ratio against the threshold, averaged over all precisions above it.
If the true precision is at or below the threshold, that is a supermartingale starting at 1, so
by Ville's inequality it ever reaches 1/δ with a chance of at most δ.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

from scipy.special import betainc, betaln

from xai_desktop.engine.anchors.bounds import kl

_MOST_DRAWS = 2**24


def log_evidence(hits: int, draws: int, threshold: float, flawless: float = 0.0) -> float:
    """`flawless` is the share of the average that is given to a precision of exactly 1."""
    misses = draws - hits
    above = betainc(misses + 1, hits + 1, 1 - threshold)
    if above == 0:
        return -math.inf
    mixture = betaln(hits + 1, misses + 1) + math.log(above) - math.log1p(-threshold)
    mixture += math.log1p(-flawless)
    if flawless and not misses:
        mixture = math.log(flawless + math.exp(mixture))
    return float(mixture - hits * math.log(threshold) - misses * math.log1p(-threshold))


def share_of_delta(attempt: int) -> float:
    """What attempt 1, 2, … may spend of δ. The shares of all attempts add up to 1."""
    return 4 / ((attempt + 3) * (attempt + 4))


@dataclass
class Certificate:
    """Takes only fresh draws: ones that played no part in choosing the rule."""

    threshold: float
    delta: float
    hits: int = 0
    draws: int = 0
    flawless: float = 0.0  # see `log_evidence`

    def add(self, hits: int, draws: int) -> None:
        self.hits += hits
        self.draws += draws

    @property
    def precision(self) -> float:
        return self.hits / max(self.draws, 1)

    @property
    def granted(self) -> bool:
        return self._rules_out(self.threshold)

    @property
    def lower(self) -> float:
        """The highest threshold that these draws would certify."""
        low, high = (self.threshold if self.granted else 0.0), self.precision
        for _ in range(24 if high > low else 0):
            middle = (low + high) / 2
            low, high = (middle, high) if self._rules_out(middle) else (low, middle)
        return low

    def hits_wanting(self) -> int:
        """How many more draws would grant it, if all were hits."""

        def would_grant(more: int) -> bool:
            return replace(self, hits=self.hits + more, draws=self.draws + more).granted

        return bisect_left(range(_MOST_DRAWS), True, key=would_grant)

    def hopeless(self, most_draws: int) -> bool:
        """Whether even a generous guess at the precision needs more than `most_draws`."""
        if self.draws >= most_draws:
            return True
        spread = math.sqrt(self.threshold * (1 - self.threshold) / max(self.draws, 1))
        generous = min(self.precision + 1.5 * spread, 1.0)
        gain, needed = float(kl(generous, self.threshold)), math.log(1 / self.delta) + 1.5
        return generous <= self.threshold or most_draws * gain < needed

    def _rules_out(self, threshold: float) -> bool:
        evidence = log_evidence(self.hits, self.draws, threshold, self.flawless)
        return evidence >= math.log(1 / self.delta)
