"""Recovering a lost scaler exactly, from the rows that it was fitted on.

Most people split their data with one of a few seeds and shares. Each such split is tried, and
taken only if the model itself bears it out.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.misfit import Summary, explained
from xai_desktop.engine.feeding.scaling import Kind, Scaling, center_and_scale, pinned
from xai_desktop.engine.feeding.targets import Classes, Values
from xai_desktop.engine.feeding.traces import Trace
from xai_desktop.engine.feeding.trials import Inputs, Trials
from xai_desktop.engine.preparation import Input, Source

_SEEDS, _SHARES = (42, 0, 1, 2, 123, 101, 10, 7), (0.2, 0.25, 0.3, 0.33, 0.1)
_MOST_CELLS = 400_000
_LOST = "The scaler was not saved."
_WORDS = {"standard": "standardised", "min-max": "scaled from 0 to 1"}


def recovered(scaling: Scaling, inputs: Inputs, trials: Trials) -> list[Input]:
    """`inputs` with their scaling, each saying how sure that is."""
    sample, kind = trials.sample, scaling.kind
    found = scaling.of_all(inputs, sample)
    slots = [at for at, each in enumerate(inputs) if scaling.is_lost(at, each, sample)]
    if kind is None or not slots:
        return found
    values = np.column_stack([sample.numbers(each) for each in inputs])
    rows = _training_rows(kind, values, slots, trials) if values.size <= _MOST_CELLS else None
    for at in slots:
        numbers: Any = None
        why = "The model bears out this scaling exactly."
        if rows is not None:
            numbers = center_and_scale(kind, values[rows, at])
        elif trace := next((each for each in trials.traces[at] if each.of_predictor), None):
            numbers = pinned(trace, values[:, at], kind) or _on_its_cut(
                found[at], trace, values[:, at]
            )
        sure = numbers is not None and (rows is not None or len(trials.traces[at][0].marks) > 4)
        if numbers is not None:
            found[at] = replace(found[at], center=float(numbers[0]), scale=float(numbers[1]))
        if not sure:
            why = (
                f"The values are {_WORDS[kind]} by this file's own statistics; those of the "
                "training rows would move the scores a little."
            )
        source: Source = "matched" if sure and found[at].source != "guessed" else "guessed"
        kept = found[at].why if found[at].source == "guessed" else ""
        found[at] = replace(found[at], source=source, why=f"{kept} {_LOST} {why}".strip())
    return found


def _on_its_cut(given: Input, trace: Trace, values: Floats) -> tuple[float, float] | None:
    """A lone cut that is near a value is XGBoost's, and lies on it."""
    marks = trace.marks
    if len(marks) != 1:
        return None
    place = given.center + given.scale * marks[0]
    nearest = values[np.nanargmin(np.abs(values - place))]
    if abs(nearest - place) > 0.25 * np.diff(np.unique(values)).min(initial=np.inf):
        return None
    return nearest - given.scale * (marks[0] + 2e-6), given.scale


def _training_rows(kind: Kind, values: Floats, slots: list[int], trials: Trials) -> Ints | None:
    marked = [
        (at, trace)
        for at in slots
        for trace in trials.traces[at]
        if trace.kind in ("cuts", "rows") and trace.on_grid and len(trace.marks) > 4
    ]
    marked = sorted(marked, key=lambda pair: -len(pair[1].marks))[:4]
    distinct = {at: Summary(values[:, at]).distinct for at, _ in marked}

    def is_borne_out(rows: Ints) -> bool:
        for at, trace in marked:
            center, scale = center_and_scale(kind, values[rows, at])
            if explained(trace, Summary((distinct[at] - center) / scale)).mean() < 0.6:
                return False
        return True

    splits = _splits(trials)
    if marked:
        return next((rows for rows in splits if is_borne_out(rows)), None)
    return _by_optimum(kind, values, slots, trials, splits)


def _by_optimum(
    kind: Kind, values: Floats, slots: list[int], trials: Trials, splits: Iterator[Ints]
) -> Ints | None:
    """On its own training rows, rightly scaled, the gradient of a linear model's loss is zero."""
    final, target = trials.final, trials.target
    logistic = is_a(final, "LogisticRegression") and isinstance(target, Classes)
    if not (logistic or (is_a(final, "LinearRegression", "Ridge") and isinstance(target, Values))):
        return None
    weights = np.ravel(final.coef_)
    if target is None or len(weights) != values.shape[1] or np.isnan(values).any():
        return None
    penalty = weights * (1 / final.C if logistic else getattr(final, "alpha", 0.0))

    def gradient(scaled: Floats, rows: Ints) -> float:
        margins = scaled[rows] @ weights + np.ravel(final.intercept_)[0]
        errors = target.truth[rows] - (expit(margins) if logistic else margins)
        size = np.abs(scaled[rows].T @ errors - penalty) / (scaled[rows].std(axis=0) + 1e-9)
        return float(size.max() / (errors.std() * math.sqrt(len(rows)) + 1e-300))

    def scaled_by(rows: Ints) -> Floats:
        center, scale = center_and_scale(kind, values[rows][:, slots])
        scaled = values.copy()
        scaled[:, slots] = (values[:, slots] - center) / scale
        return scaled

    every = np.arange(len(values))
    whole = scaled_by(every)  # many scale first, and split afterwards
    for rows in splits:
        if np.isfinite(target.truth[rows]).all():
            fits = {gradient(whole, rows): every, gradient(scaled_by(rows), rows): rows}
            if min(fits) < 0.02:
                return fits[min(fits)]
    return None


def _splits(trials: Trials) -> Iterator[Ints]:
    """Positions of training rows, the likeliest first."""
    from sklearn.model_selection import StratifiedShuffleSplit

    table, target = trials.sample.table, trials.target
    kept = [np.ones(len(table), bool), table.notna().all(axis=1).to_numpy()]
    kept += [np.isfinite(target.truth)] if target else []
    populations = [np.flatnonzero(mask) for mask in np.unique(kept, axis=0)[::-1] if mask.sum() > 9]
    yield from populations
    for seed, share, rows in product(_SEEDS, _SHARES, populations):
        yield rows[
            np.random.RandomState(seed).permutation(len(rows))[math.ceil(share * len(rows)) :]
        ]
        if isinstance(target, Classes) and seed in _SEEDS[:4] and share != 0.33:
            with suppress(ValueError):  # a class of one row, or an unknown outcome
                split = StratifiedShuffleSplit(1, test_size=share, random_state=seed)
                yield rows[next(split.split(rows, target.truth[rows]))[0]]
