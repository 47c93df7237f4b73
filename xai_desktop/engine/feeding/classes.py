"""Reading the outcome as the model's classes, or on its scale, by what the scores show."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding import outcomes
from xai_desktop.engine.feeding.quality import quality_of
from xai_desktop.engine.feeding.targets import Values
from xai_desktop.engine.feeding.verdict import Evidence
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.messages import Phrase

MATCHED, UNCLEAR = "outcome-classes", "outcome-unclear"


def with_outcome(
    model: Model,
    preparation: Preparation,
    scores: Floats,
    values: pd.Series,
    every: pd.Series,
) -> tuple[Preparation, list[Evidence]]:
    """With the class that each outcome stands for. `values` are those of the scored rows."""
    taken = np.isfinite(scores[:, 0])
    if model.classes is None:
        rows = np.flatnonzero(taken & np.isfinite(as_numbers(values)))
        if preparation.outcome_scale or len(rows) < 10:
            return preparation, []
        scale = Values(as_numbers(values)).scale(scores[rows], rows)
        return replace(preparation, outcome_scale=scale) if scale else preparation, []
    reading = outcomes.reading_of(model, every)
    if reading is None or reading.firmness == np.inf:
        return preparation, []
    positions, why = reading.positions, reading.why
    truth = outcomes.positions_of(values, positions)
    best = _best_order(model, scores[taken], truth[taken])
    if best is None and reading.firmness <= 2:
        return preparation, [
            Evidence(
                UNCLEAR,
                "It is not clear which of {positions:quoted} in “{outcome}” stands for which of "
                "the model's classes, {classes:quoted}. Say so in the preparation.",
                positions=positions,
                outcome=values.name,
                classes=model.classes,
            )
        ]
    if best is not None and best != sorted(best):
        # An encoder outweighs the scores, and the words' meaning outweighs a weak model's.
        weak = (quality := quality_of(model, scores, truth)) is None or quality.high > 0.4
        if reading.firmness >= 20 or (reading.firmness == 10 and weak):
            best = sorted(best)
        else:
            why = Phrase("as the scores show")
        positions = {level: best[at] for level, at in positions.items()}
    pairs = [
        Phrase("“{level}” as class {label:cell}", level=level, label=model.classes[at])
        for level, at in positions.items()
    ]
    read = Phrase(
        "“{outcome}” is read {why}: {pairs:listing}.", outcome=values.name, why=why, pairs=pairs
    )
    # Yes as class 0 is so rare that a reversed code among the inputs is as likely.
    odd = reading.firmness == 10 and positions != reading.positions
    return replace(preparation, outcomes=positions), [
        Evidence(MATCHED, read, "open" if odd else "passed")
    ]


def _best_order(model: Model, scores: Floats, truth: Floats) -> list[int] | None:
    """For each outcome's position, the class that the scores clearly give it."""
    if scores.shape[1] == 2:
        quality = quality_of(model, scores, truth)
        if quality is None or abs(quality.value - 0.5) < 0.8 * (quality.high - quality.low):
            return None
        return [0, 1] if quality.value > 0.5 else [1, 0]
    known = np.isfinite(truth)
    counts = np.zeros((scores.shape[1],) * 2)
    np.add.at(counts, (truth[known].astype(np.intp), model.predicted(scores[known])), 1)
    beyond = counts - np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    best = linear_sum_assignment(beyond + 1e-6 * np.eye(len(counts)), maximize=True)[1]
    noise, lead = 2 * np.sqrt(counts.sum()), beyond[np.arange(len(best)), best].sum()
    if lead - np.trace(beyond) > noise:
        return best.tolist()
    return sorted(best.tolist()) if np.trace(beyond) > noise / 2 else None
