"""How well scores follow the outcome."""

import math

import numpy as np
from scipy.stats import rankdata

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.verdict import OutcomeFit
from xai_desktop.engine.model import Model
from xai_desktop.messages import Message, Phrase

_Z95 = 1.959964


def quality_of(model: Model, scores: Floats, truth: Floats) -> OutcomeFit | None:
    """None if too few rows have both a score and an outcome, or all outcomes are the same."""
    known = np.isfinite(truth) & np.isfinite(scores[:, 0])
    scores, truth, count = scores[known], truth[known], int(known.sum())
    if count < 10 or not np.ptp(truth):
        return None
    if model.classes is None:
        errors, spread = (scores[:, 0] - truth) ** 2, (truth - truth.mean()) ** 2
        left = errors.mean() / spread.mean()
        margin = _Z95 * np.std(errors - left * spread) / spread.mean() / math.sqrt(count)
        return OutcomeFit("R²", 1 - left, 1 - left - margin, min(1 - left + margin, 1.0), count)
    if len(model.classes) > 2:
        right = float(np.mean(model.predicted(scores) == truth))
        return OutcomeFit("accuracy", right, *wilson(right, count), count)
    # DeLong's variance, from each row's share of the other class that it is ranked rightly against.
    ranks, sides = rankdata(scores[:, 1]), [truth == 1, truth == 0]
    shares = [(ranks[side] - rankdata(scores[side, 1])) / (~side).sum() for side in sides]
    auc = float(shares[0].mean())
    margin = _Z95 * math.sqrt(sum(each.var() / max(len(each) - 1, 1) for each in shares))
    if not margin or min(map(len, shares)) < 10:  # too few to tell their own scatter
        return OutcomeFit("AUC", auc, *wilson(auc, min(map(len, shares))), count)
    return OutcomeFit("AUC", auc, max(auc - margin, 0.0), min(auc + margin, 1.0), count)


def in_words(quality: OutcomeFit) -> Message:
    if quality.measure == "accuracy":
        return Phrase(
            "accuracy {value:percent} (95 % interval {low:percent} to {high:percent}) on {rows:,} "
            "rows",
            **quality._asdict(),
        )
    rounded = {key: round(getattr(quality, key), 3) for key in ("value", "low", "high")}
    return Phrase(
        "{measure} {value:number} (95 % interval {low:number} to {high:number}) on {rows:,} rows",
        **quality._asdict() | rounded,
    )


def wilson(share: float, count: float) -> tuple[float, float]:
    pull = _Z95**2 / count
    margin = math.sqrt(pull * (share * (1 - share) + pull / 4))
    low, high = ((share + pull / 2 + side) / (1 + pull) for side in (-margin, margin))
    return (0.0 if share == 0 else low), (1.0 if share == 1 else high)
