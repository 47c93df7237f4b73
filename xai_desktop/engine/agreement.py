"""Whether saved figures are the model's: to rounding if they are exact, else within chance."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xai_desktop.engine.results import Part
from xai_desktop.messages import Message

Area = Literal["model", "data", "policy", "result"]

RUNS = 16
# In standard errors. With the spread of 16 runs alone, chance gives 7 to one figure in 200,000.
BEYOND_CHANCE = 7.0
# Sampled Shapley values have heavy tails: with few coalitions, one run in 1,000 strays beyond 7.
BEYOND_SHAPLEY_CHANCE = 14.0
_PLAINLY_CHANCE = 3.0  # needs no second run
_ROUNDING = 1e-4  # libraries add up in single precision
_UNSEEN = 1e-3  # of the largest weight: an effect so rare that no run met it


class Difference(NamedTuple):
    area: Area
    message: Message

    @property
    def text(self) -> str:
        return self.message.text


class Measurement(NamedTuple):
    value: float
    stderr: float = 0.0


class Rerun(NamedTuple):
    """The figures of one calculation. A figure that it lacks is 0."""

    figures: Mapping[Hashable, Measurement]
    sampled: bool


def agree(then: ArrayLike, now: ArrayLike, scale: float = 0.0) -> bool:
    """Equal up to rounding. `scale` is the size of the numbers that were summed."""
    close = (_ROUNDING, _ROUNDING * scale + 1e-7)
    return np.shape(then) == np.shape(now) and np.allclose(then, now, *close, equal_nan=True)


def place_of(part: Part) -> Hashable:
    """Which part it is, whatever it is called."""
    return part.columns, part.spans, part.segment


def disagreements(
    saved: Mapping[Hashable, Measurement], runs: Iterable[Rerun], scale: float, errors: float
) -> dict[Hashable, float]:
    """The saved figures that independent `runs` refute by so many `errors`, with their values now.

    One run can clear a figure. Only `RUNS` sampled ones can refute it, because the error that a
    single run states for itself may be far too small.
    """
    runs = iter(runs)
    seen = [next(runs)]
    if seen[0].sampled:
        if not any(_beyond(saved, seen, _PLAINLY_CHANCE, scale)):
            return {}
        seen += islice(runs, RUNS - 1)
    return dict(_beyond(saved, seen, errors, scale))


def _beyond(
    saved: Mapping[Hashable, Measurement], runs: Sequence[Rerun], errors: float, scale: float
) -> Iterator[tuple[Hashable, float]]:
    for key, then in saved.items():
        values, stated = np.array([run.figures.get(key, Measurement(0.0)) for run in runs]).T
        now, spread = float(values.mean()), values.std(ddof=1) if runs[1:] else 0.0
        stderr = max(then.stderr, np.sqrt(np.mean(stated**2)), spread)
        allowed = errors * stderr * np.sqrt(1 + 1 / len(runs)) + _UNSEEN * scale * runs[0].sampled
        if not (abs(then.value - now) <= allowed < np.inf or agree(then.value, now, scale)):
            yield key, now
