"""How well scores follow the outcome."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.verdict import OutcomeFit
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.estimates import share_of
from xai_desktop.engine.validation.ranking import Ranking
from xai_desktop.engine.validation.residuals import error_metrics
from xai_desktop.messages import Message, Phrase


def quality_of(model: Model, scores: Floats, truth: Floats) -> OutcomeFit | None:
    """None if too few rows have both a score and an outcome, or all outcomes are the same."""
    known = np.isfinite(truth) & np.isfinite(scores[:, 0])
    scores, truth, count = scores[known], truth[known], int(known.sum())
    if count < 10 or not np.ptp(truth):
        return None
    if model.classes is None:
        return OutcomeFit("R²", *error_metrics(scores[:, 0], truth)["r2"].estimate)
    if len(model.classes) > 2:
        right = share_of(model.predicted(scores) == truth)
        return right and OutcomeFit("accuracy", *right)
    return OutcomeFit("AUC", *Ranking(scores[:, 1], truth == 1).auc().estimate)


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
