"""Scaling that is done in the preparation: from a scaler of some columns, or one that was lost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

import numpy as np

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.adapters.steps import is_a, unwrap
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.misfit import Summary, contradicts, misfit
from xai_desktop.engine.feeding.traces import Trace
from xai_desktop.engine.feeding.trials import ChainTrials, Inputs, Sample
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Input

Kind = Literal["standard", "min-max"]
_FARTHEST = 30.0  # of a standardised value


@dataclass(frozen=True, eq=False)
class Scaling:
    kind: Kind | None = None  # of the lost scaler
    slots: frozenset[int] | None = None  # those that it took; None: by `amounts_only`
    amounts_only: bool = False  # else dummies and codes too
    prior: float = 0.0
    stated: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # by column
    stated_by: str = ""
    rows: Ints | None = None  # that the lost scaler was fitted on, if they have been found

    def is_lost(self, slot: int, given: Input, sample: Sample) -> bool:
        if self.kind is None or not given.settled:
            return False
        if self.slots is not None:
            return slot in self.slots
        coded = given.codes is not None or given.equals is not None
        return not self.amounts_only or (not coded and len(sample.summary(given).distinct) > 2)

    def center_and_scale(self, slot: int, given: Input, sample: Sample) -> tuple[float, float]:
        if given.equals is None and len(given.columns) == 1 and given.columns[0] in self.stated:
            return self.stated[given.columns[0]]
        if not (self.kind and self.is_lost(slot, given, sample) and sample.summary(given).count):
            return given.center, given.scale
        rows = slice(None) if self.rows is None else self.rows
        center, scale = center_and_scale(self.kind, sample.numbers(given)[rows])
        return (float(center), float(scale)) if np.isfinite(center) else (0.0, 1.0)

    def of(self, slot: int, given: Input, sample: Sample) -> Input:
        center, scale = self.center_and_scale(slot, given, sample)
        same = (center, scale) == (given.center, given.scale)
        return given if same else replace(given, center=center, scale=scale)

    def of_all(self, inputs: Inputs, sample: Sample) -> list[Input]:
        return [self.of(slot, each, sample) for slot, each in enumerate(inputs)]


def center_and_scale(kind: Kind, values: Floats) -> tuple[Floats, Floats]:
    """Along the first axis, as scikit-learn's scalers have them."""
    if kind == "standard":
        center, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    else:
        center = np.nanmin(values, axis=0)
        scale = np.nanmax(values, axis=0) - center
    return center, np.where(scale > 1e-12 * np.abs(center), scale, 1.0)


def lost_scalings(trials: ChainTrials) -> Iterator[Scaling]:
    """Those that the model's own numbers leave possible."""
    traces = [next((one for one in kept if one.of_predictor), None) for kept in trials.traces]
    if is_a(trials.final, "_BaseDiscreteNB"):  # of counts or flags
        return
    if not any(traces):
        yield Scaling("standard", prior=10.0)
        yield Scaling("standard", amounts_only=True, prior=10.5)
        yield Scaling("min-max", prior=11.0)
        yield Scaling("min-max", amounts_only=True, prior=12.0)
        return
    remembered = {at: trace for at, trace in enumerate(traces) if trace}
    standard = {at for at, trace in remembered.items() if _looks_standardised(trace)}
    if any(remembered[at].marks[0] < 0 or remembered[at].kind == "moments" for at in standard):
        yield Scaling("standard", frozenset(standard), prior=6.0)
    within = {
        at for at, one in remembered.items() if -1e-6 <= min(one.marks) <= max(one.marks) < 1.01
    }
    if any(len(remembered[at].marks) > 2 or remembered[at].kind == "moments" for at in within):
        yield Scaling("min-max", frozenset(within), prior=6.0)


def is_called_for(scaling: Scaling, inputs: Inputs, trials: ChainTrials) -> bool:
    """Whether the values as a whole need it. One column in other units is no lost scaler."""
    sample = trials.sample
    amounts = [
        slot
        for slot, each in enumerate(inputs)
        if scaling.is_lost(slot, each, sample) and len(sample.summary(each).distinct) > 2
    ]
    if scaling.slots is not None:
        off = [at for at in amounts if _is_off(trials.traces[at], sample.summary(inputs[at]))]
        return len(off) >= max(len(amounts) / 2, min(2, len(inputs)))
    spreads = {at: sample.summary(inputs[at]).moments[1] for at in amounts}
    return bool(amounts) and may_be_scaled(trials.model, spreads, len(inputs))


def may_be_scaled(model: Model, spreads: Mapping[int, float], width: int) -> bool:
    """A coefficient that is tiny beside the others was fitted on large values."""
    final = unwrap(model.estimator).final
    if not is_linear(model) or final.coef_.shape[-1] != width:
        return True
    weights = np.abs(np.atleast_2d(final.coef_)).max(axis=0)
    widest = max(spreads, key=lambda at: weights[at] * spreads[at])
    return bool(weights[widest] > min(0.003, 100 / spreads[widest] + 0.001) * weights.max())


def _is_off(traces: Sequence[Trace], data: Summary) -> bool:
    return any(contradicts(each, data) or misfit(each, data, True) > 6 for each in traces)


def pinned(trace: Trace, values: Floats, kind: Kind) -> tuple[float, float] | None:
    """The center and scale that put a model's marks on these distinct values, or between them."""
    marks = trace.marks
    if trace.kind not in ("cuts", "rows") or not trace.on_grid or len(marks) < 2:
        return None
    center, scale = map(float, center_and_scale(kind, values))
    distinct = np.unique(values[np.isfinite(values)])
    grids: Sequence[Floats] = [distinct]
    if trace.kind == "cuts":
        grids = [distinct, (distinct[1:] + distinct[:-1]) / 2]
    # Among dense values only the outermost marks can be placed; among rare ones they may be new.
    insets = dict.fromkeys((len(marks) // 8, 0))
    best: tuple[float, float, float, float] = (0.0, 0.0, center, scale)
    for grid, inset in product(filter(len, grids), insets):
        ends = marks[[inset, -1 - inset]]
        low, high = (grid[np.argsort(np.abs(grid - center - scale * end))[:40]] for end in ends)
        scales = (high[None] - low[:, None]).ravel() / (ends[1] - ends[0])
        centers = low.repeat(len(high)) - scales * ends[0]
        apart = np.abs(scales / scale - 1) + np.abs(centers - center) / scale
        near = apart < 0.5
        centers, scales, apart = centers[near], scales[near], apart[near]
        places = centers[:, None] + scales[:, None] * marks[:: len(marks) // 40 + 1]
        hits = (np.abs(_nearest(grid, places) - places) < 1e-5 * scale).mean(axis=1)
        for found in zip(hits, -apart, centers, scales, strict=True):
            if found[:2] > best[:2]:
                best, on = found, grid
    if best[0] < (0.5 if len(marks) > 4 else 1):
        return None
    places = best[2] + best[3] * marks
    hit = np.abs(_nearest(on, places) - places) < 1e-5 * scale
    scale, center = np.polyfit(marks[hit], _nearest(on, places)[hit], 1)
    # A value that is on a cut goes above it, so rounding must not leave it just below.
    return float(center - 2e-6 * scale * (trace.kind == "cuts" and on is distinct)), float(scale)


def _nearest(grid: Floats, places: Floats) -> Floats:
    above = grid.searchsorted(places).clip(0, len(grid) - 1)
    below = (above - 1).clip(0)
    return np.where(places - grid[below] < grid[above] - places, grid[below], grid[above])


def _looks_standardised(trace: Trace) -> bool:
    if trace.kind == "moments":
        return bool(abs(trace.marks[0]) < 0.5 and 0.5 < np.ptp(trace.marks) < 1.5)
    hundredths = trace.marks * 200
    round_ones = np.abs(hundredths - hundredths.round()) < 200 * trace.slack + 1e-9
    return bool(np.abs(trace.marks).max() < _FARTHEST and round_ones.mean() < 0.5)
