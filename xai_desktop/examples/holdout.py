"""Setting rows aside, and scoring a model on them with a 95 % interval."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.examples import Notes
from xai_desktop.wording import number, percent

_Z = 1.959964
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


def score_notes(estimator: Any, inputs: Any, truth: Any) -> Notes:
    """How well a fitted estimator does on rows that it has not seen."""
    truth = np.asarray(truth)
    if not hasattr(estimator, "classes_"):
        return _regression_notes(estimator.predict(inputs), truth.astype(np.float64))
    return class_notes(estimator.predict_proba(inputs), estimator.classes_, truth)


def class_notes(scores: Floats, classes: Any, truth: Any) -> Notes:
    classes, truth = np.asarray(classes), np.asarray(truth)
    accuracy = float((classes[scores.argmax(axis=1)] == truth).mean())
    low, high = _wilson(accuracy, len(truth))
    notes = [("Held-out accuracy", _with_interval(*(percent(x) for x in (accuracy, low, high))))]
    positive = truth == classes[-1]
    if len(classes) == 2 and 1 < positive.sum() < len(truth) - 1:
        shown = (f"{x:.3f}" for x in auc_interval(scores[:, 1], positive))
        notes.insert(0, ("Held-out AUC", _with_interval(*shown)))
    return tuple(notes)


def auc_interval(scores: Floats, positive: Mask) -> tuple[float, float, float]:
    """The AUC, and a Wilson interval for as many trials as give DeLong's variance."""
    ranks = rankdata(scores)
    beaten = [
        (ranks[side] - rankdata(scores[side])) / (~side).sum() for side in (positive, ~positive)
    ]
    auc = float(beaten[0].mean())
    variance = sum(shares.var(ddof=1) / len(shares) for shares in beaten)
    trials = auc * (1 - auc) / variance if variance > 0 else min(map(len, beaten))
    return auc, *_wilson(auc, trials)


def _wilson(share: float, trials: float) -> tuple[float, float]:
    pull = _Z**2 / trials
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side) / (1 + pull) for side in (-half, half))
    return (0.0 if share == 0 else low), (1.0 if share == 1 else high)


def _regression_notes(predicted: Floats, truth: Floats) -> Notes:
    errors = predicted - truth
    draws = np.random.default_rng(0).integers(len(truth), size=(200, len(truth)))
    sizes = np.percentile(np.abs(errors)[draws].mean(axis=1), [2.5, 97.5])
    shown = (number(x, 3) for x in (np.abs(errors).mean(), *sizes))
    notes = [("Held-out mean error", _with_interval(*shown))]
    spreads = truth[draws].var(axis=1)
    if spreads.min() > 0:
        fits = np.percentile(1 - (errors[draws] ** 2).mean(axis=1) / spreads, [2.5, 97.5])
        shown = (
            f"{x:.2f}".replace("-", "−") for x in (1 - (errors**2).mean() / truth.var(), *fits)
        )
        notes.insert(0, ("Held-out R²", _with_interval(*shown)))
    return tuple(notes)


def _with_interval(value: str, low: str, high: str) -> str:
    return f"{value} (95 % interval {low} to {high})"


def trained_example(
    estimator: Any, table: pd.DataFrame, inputs: list[str], outcome: str, source: str
) -> dict[str, Any]:
    """The parts of a table example: fitted on three quarters, with the rest to browse."""
    labelled = not pd.api.types.is_numeric_dtype(table[outcome])
    trained, held = split(table[outcome] if labelled else np.zeros(len(table)))
    estimator.fit(table[inputs].iloc[trained], table[outcome].iloc[trained])
    rows = table.iloc[held].reset_index(drop=True)
    notes = (
        *score_notes(estimator, rows[inputs], rows[outcome]),
        ("Rows", f"{len(held):,} held out; trained on {len(trained):,} others"),
        ("Data", source),
    )
    return {"model": estimator, "rows": rows, "outcome": outcome, "notes": notes}
