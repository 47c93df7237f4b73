"""Recovering a lost scaler from the marks that it left in the model."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.misfit import Summary, explained
from xai_desktop.engine.feeding.scaling import Kind, Scaling, center_and_scale, pinned
from xai_desktop.engine.feeding.splits import splits
from xai_desktop.engine.feeding.traces import Trace
from xai_desktop.engine.feeding.trials import ChainTrials, Inputs
from xai_desktop.engine.preparation import Input, Source
from xai_desktop.engine.preparation.grounds import grounds
from xai_desktop.messages import Phrase

_MOST_CELLS = 400_000
_LOST = Phrase("The scaler was not saved.")
_BY_THIS_FILE = {
    "standard": Phrase(
        "The values are standardised by this file's own statistics; those of the training rows "
        "would move the scores a little."
    ),
    "min-max": Phrase(
        "The values are scaled from 0 to 1 by this file's own statistics; those of the training "
        "rows would move the scores a little."
    ),
}


def recovered(
    scaling: Scaling, inputs: Inputs, trials: ChainTrials, proven: Collection[int]
) -> list[Input]:
    """`inputs` with their scaling, each saying how sure that is."""
    sample, kind = trials.sample, scaling.kind
    found = scaling.of_all(inputs, sample)
    slots = [at for at, each in enumerate(inputs) if scaling.is_lost(at, each, sample)]
    for at in (at for at in slots if at in proven and found[at].is_scaled):
        found[at] = replace(found[at], why=grounds(_LOST, found[at].why))
    if kind is None or not (slots := [at for at in slots if at not in proven]):
        return found
    values = np.column_stack([sample.numbers(each) for each in inputs])
    rows = _training_rows(kind, values, slots, trials) if values.size <= _MOST_CELLS else None
    for at in slots:
        numbers: Any = None
        if rows is not None:
            numbers = center_and_scale(kind, values[rows, at])
        elif trace := next((each for each in trials.traces[at] if each.of_predictor), None):
            numbers = pinned(trace, values[:, at], kind) or _on_its_cut(
                found[at], trace, values[:, at]
            )
        sure = numbers is not None and (rows is not None or len(trials.traces[at][0].marks) > 4)
        if numbers is not None:
            found[at] = replace(found[at], center=float(numbers[0]), scale=float(numbers[1]))
        why = Phrase("The model bears out this scaling exactly.") if sure else _BY_THIS_FILE[kind]
        source: Source = "matched" if sure and found[at].source != "guessed" else "guessed"
        kept = found[at].why if found[at].source == "guessed" else ""
        found[at] = replace(found[at], source=source, why=grounds(kept, _LOST, why))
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


def _training_rows(
    kind: Kind, values: Floats, slots: list[int], trials: ChainTrials
) -> Ints | None:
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

    possible = splits(trials.sample.table, trials.classes) if marked else ()
    return next((split.training for split in possible if is_borne_out(split.training)), None)
