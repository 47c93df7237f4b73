"""Setting rows aside, and scoring a model on them with a 95 % interval."""

from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.overview.estimates import share_of
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.validation.ranking import Ranking
from xai_desktop.engine.validation.residuals import error_metrics
from xai_desktop.examples import HeldOutScore
from xai_desktop.messages import Message, Phrase

_MOST_SCORED = 20_000


def split(groups: Any, most_trained: int | None = None) -> tuple[Ints, Ints]:
    """Positions to train on and to hold out, 3 to 1 in each group. Every group is trained on."""
    codes = pd.factorize(np.asarray(groups))[0]
    order = np.random.default_rng(0).permutation(len(codes))
    used = 1.0 if most_trained is None else min(1.0, most_trained / (0.75 * len(codes)))
    trained, held = [], []
    for code in range(codes.max() + 1):
        members = order[codes[order] == code]
        quarter = round(len(members) / 4)
        held.append(members[: round(quarter * min(1.0, 4 * _MOST_SCORED / len(codes)))])
        trained.append(members[quarter:][: int(np.ceil((len(members) - quarter) * used))])
    return np.sort(np.concatenate(trained)), np.sort(np.concatenate(held))


def held_out_scores(estimator: Estimator, inputs: Batch, truth: Any) -> list[HeldOutScore]:
    """How well a fitted estimator does on rows that it has not seen."""
    truth = np.asarray(truth)
    if not hasattr(estimator, "classes_"):
        return _regression_scores(estimator.predict(inputs), truth.astype(np.float64))
    return class_scores(estimator.predict_proba(inputs), estimator.classes_, truth)


def class_scores(scores: Floats, classes: Any, truth: Any) -> list[HeldOutScore]:
    classes, truth = np.asarray(classes), np.asarray(truth)
    right = share_of(classes[scores.argmax(axis=1)] == truth)
    assert right is not None
    found = [HeldOutScore("accuracy", *right[:3], Phrase("Held-out accuracy"))]
    positive = truth == classes[-1]
    if len(classes) == 2 and 1 < positive.sum() < len(truth) - 1:
        found.insert(
            0, HeldOutScore("auc", *auc_interval(scores[:, 1], positive), Phrase("Held-out AUC"))
        )
    return found


def auc_interval(scores: Floats, positive: Mask) -> tuple[float, float, float]:
    return Ranking(scores, positive).auc().estimate[:3]


def _regression_scores(predicted: Floats, truth: Floats) -> list[HeldOutScore]:
    metrics = error_metrics(predicted, truth)
    found = [
        HeldOutScore("mean-error", *metrics["mae"].estimate[:3], Phrase("Held-out mean error"))
    ]
    if "r2" in metrics:
        found.insert(0, HeldOutScore("r2", *metrics["r2"].estimate[:3], Phrase("Held-out R²")))
    return found


def trained_example(
    estimator: Estimator, table: pd.DataFrame, inputs: list[str], outcome: str, source: Message
) -> dict[str, Any]:
    """The parts of a table example: fitted on three quarters, with the rest to browse."""
    labelled = not pd.api.types.is_numeric_dtype(table[outcome])
    trained, held = split(table[outcome] if labelled else np.zeros(len(table)))
    return fitted_example(estimator, table.iloc[trained], table.iloc[held], inputs, outcome, source)


def fitted_example(
    estimator: Estimator,
    trained: pd.DataFrame,
    held: pd.DataFrame,
    inputs: str | list[str],
    outcome: str,
    source: Message,
) -> dict[str, Any]:
    estimator.fit(trained[inputs], trained[outcome])
    sizes = Phrase(
        "{held:,} held out; trained on {trained:,} others", held=len(held), trained=len(trained)
    )
    return {
        "model": estimator,
        "rows": held.reset_index(drop=True),
        "outcome": outcome,
        "scores": held_out_scores(estimator, held[inputs], held[outcome]),
        "remarks": ((Phrase("Rows"), sizes), (Phrase("Data"), source)),
    }
