"""Scoring many inputs, a batch at a time."""

from collections.abc import Callable, Generator

import numpy as np

from xai_desktop.engine.arrays import Floats


def scores_in_steps(
    count: int, step: int, ask: Callable[[slice], Floats]
) -> Generator[float, None, Floats]:
    """The model's own scores for `count` inputs; yields the share done after each batch."""
    answers = []
    for start in range(0, count, step):
        answers.append(ask(slice(start, start + step)))
        yield min((start + step) / count, 1.0)
    return np.concatenate(answers)
