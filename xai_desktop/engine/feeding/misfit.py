"""How far a column's values are from what a model remembers of one input.

A misfit is in nats, roughly minus the log of a likelihood, so that it adds to the other evidence.
"""

import math
from functools import cached_property

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.feeding.traces import Trace

FEWEST_ROWS = 30  # for a column to be called too narrow
_NEIGHBOURS = 12  # a cut deep in a tree lies between values that are this far apart
_BEYOND_CHANCE = 5.0  # standard errors


class Summary:
    def __init__(self, values: Floats) -> None:
        self.values = np.sort(values[np.isfinite(values)])
        self.count = len(self.values)

    @cached_property
    def distinct(self) -> Floats:
        return self.values[np.diff(self.values, prepend=-np.inf) > 0]

    @cached_property
    def moments(self) -> tuple[float, float, float]:
        """Mean, deviation and kurtosis."""
        mean = float(self.values.mean())
        squares = (self.values - mean) ** 2
        variance = float(squares.mean())
        return mean, math.sqrt(variance), float(np.mean((squares / (variance or 1)) ** 2))

    def quantile(self, share: float) -> float:
        return float(self.values[round(share * (self.count - 1))])


def misfit(trace: Trace, data: Summary, roughly: bool = False) -> float:
    """`roughly`: the scale of `data` is itself an estimate, so marks need not hit its values."""
    if not data.count:
        return 30.0
    if trace.kind in ("moments", "quartiles"):
        # Student's t, since the file may not be the one that the training rows were drawn from.
        drawn_from_it = abs(1 / (trace.count or 0.8 * data.count) - 1 / data.count)
        errors = _errors(trace, data, drawn_from_it + 1e-12 + 1e-3 * roughly)
        return sum(2 * math.log1p(error**2 / 3) for error in errors)
    low, high = data.values[0], data.values[-1]
    first, last = trace.marks[0], trace.marks[-1]
    if trace.kind == "range":
        apart = (abs(first - low) + abs(last - high)) / (max(last - first, high - low) or 1)
        return 4 * math.log1p(10 * apart) + 3 * float((~explained(trace, data)).sum())
    margin = np.max(trace.slack) + 0.05 * (high - low) * roughly
    outside = float(np.mean((trace.marks < low - margin) | (trace.marks > high + margin)))
    start = max(int(data.distinct.searchsorted(first - margin)) - 1, 0)
    stop = min(int(data.distinct.searchsorted(last + margin)), len(data.distinct) - 1)
    reached = np.mean((data.values >= data.distinct[start]) & (data.values <= data.distinct[stop]))
    total = 15 * outside + min(trace.count, 30) / 3 * (1 - float(reached))
    if trace.on_grid and not roughly:
        missed = ~explained(trace, data)
        total += 6 * float(missed.mean()) + 3 * math.log1p(missed.sum())
    return total


def explained(trace: Trace, data: Summary, shift: float = 0.0) -> Mask:
    """The marks that are values of the data or, for cuts, lie midway between two."""
    marks, slack, values = trace.marks + shift, trace.slack, data.distinct
    found = _near(values, marks, slack)
    if trace.kind == "cuts":
        places = values.searchsorted(marks) - np.arange(1, _NEIGHBOURS + 1)[:, None]
        below = values[places.clip(0)]
        found |= _near(values, 2 * marks - below, 2 * slack + 2e-7 * np.abs(below)).any(axis=0)
    return found


def proves_origin(trace: Trace, data: Summary) -> bool:
    """Whether the marks hit these values too well for the model not to have seen them."""
    if trace.kind == "moments":
        return data.count > 0 and trace.count == data.count and misfit(trace, data) < 1
    if trace.kind not in ("cuts", "rows") or min(len(trace.marks), len(data.distinct)) < 10:
        return False
    by_chance = explained(trace, data, float(np.diff(data.distinct).min())).mean()
    return bool(explained(trace, data).mean() >= 0.95 and by_chance < 0.7)


def differs(trace: Trace, data: Summary, same_origin: bool) -> bool:
    """Whether chance cannot explain the misfit. `same_origin`: the model saw rows of this file."""
    if not data.count:
        return False
    if trace.kind in ("moments", "quartiles"):
        trained, sampled = 1 / (trace.count or data.count), 1 / data.count
        exact = same_origin and trace.count == data.count
        errors = _errors(trace, data, 1e-10 if exact else trained + sampled)
        return max(errors) > _BEYOND_CHANCE
    if trace.kind == "range":
        reach = 0.02 * np.ptp(trace.marks)
        beyond = (data.values < trace.marks[0] - reach) | (data.values > trace.marks[1] + reach)
        return bool(beyond.sum() > 3 + 10 * data.count / max(trace.count, 1))
    return same_origin and trace.on_grid and (~explained(trace, data)).mean() > 0.1


def contradicts(trace: Trace, data: Summary) -> bool:
    """Whether these cannot be the values that the model knows, not even of other people."""
    if not data.count:
        return False
    first, last = trace.marks[0], trace.marks[-1]
    low, middle, high = data.values[0], data.quantile(0.5), data.values[-1]
    width, varied = last - first, data.count >= FEWEST_ROWS and len(data.distinct) > 5
    usual = (middle, data.quantile(0.75), data.quantile(0.25)) if varied else (middle,)
    if trace.kind in ("moments", "quartiles"):
        reach = (5 if trace.kind == "moments" else 12) * (1 if data.count >= FEWEST_ROWS else 4)
        far = any(abs(at - first) > reach * width * (1 + (at != middle)) for at in usual)
        small = max(abs(low), abs(high)) < max(abs(first) / 5, width / 3)
        # In other units the center shrinks as the spread does; in a slice of the data it does not.
        mean, spread, _ = data.moments
        in_step = first != 0 and abs(spread * first - mean * width) < 0.3 * abs(mean * width)
        narrow = varied and (small or in_step) and spread < width / 8
        return bool(width and (far or narrow))
    if trace.kind == "cuts" and len(trace.marks) < 5:
        apart = max(low - last, first - high) - np.max(trace.slack)
        spans = trace.count >= 3 and len(data.distinct) > 1 and data.count >= FEWEST_ROWS
        return bool(spans and apart > max((high - low) / 2, width) and not trace.saw_gaps)
    among = int(((data.distinct >= first) & (data.distinct <= last)).sum())
    if trace.kind == "cuts" and among >= max(3, len(data.distinct) / 10):
        # Trees may cut only in a column's tail, such as the few losses among many zeros.
        return bool(varied and high - low < width / 8 and np.mean(trace.marks > high) > 0.95)
    reach = (3 if trace.kind == "cuts" else 1) * (1 if data.count >= FEWEST_ROWS else 10)
    far = any(max(first - at, at - last) > reach * width * (1 + (at != middle)) for at in usual)
    narrow = varied and high - low < width / 100
    if trace.kind != "range":
        narrow = varied and high - low < width / 8 and np.mean(trace.marks > high) > 0.95
    return bool(width and (far or narrow))


def _errors(trace: Trace, data: Summary, variance: float) -> tuple[float, float]:
    """Of the center and of the spread, in standard errors."""
    center, spread = trace.marks[0], trace.marks[1] - trace.marks[0]
    mean, deviation, kurtosis = data.moments
    if trace.kind == "quartiles":  # these jump by a whole step in a column of few values
        mean, deviation = data.quantile(0.5), data.quantile(0.75) - data.quantile(0.25) or 1.0
        variance, kurtosis = variance + 1 / len(data.distinct) ** 2, 7.0
    unit = (max(spread, deviation) or 1.0) * math.sqrt(variance)
    ratio = math.log((deviation + 1e-9 + unit) / (spread + 1e-9 + unit))
    return abs(mean - center) / unit, abs(ratio) / math.sqrt(variance * max(kurtosis - 1, 1) / 4)


def _near(values: Floats, wanted: Floats, slack: Floats) -> Mask:
    return values.searchsorted(wanted - slack) < values.searchsorted(wanted + slack, "right")
