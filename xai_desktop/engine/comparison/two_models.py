"""Each column's share in the difference of two models' scores: that difference's Shapley values.

The background is the data itself. Over all of its rows a column's values average exactly 0, so
their size is given, and their signed mean on chosen sets of rows.
"""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.comparison.matched import Population
from xai_desktop.engine.comparison.scorer import Joined, Scorer, cells_of_rows
from xai_desktop.engine.comparison.shift import MeanShift, shift_steps
from xai_desktop.engine.comparison.walks import drawn, means_of, stages, walked
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import shares_of

_BACKGROUNDS, _MOST_DRAWS = 3, 6000


class Divergence(NamedTuple):
    names: tuple[str, ...]
    sizes: list[Estimate]  # root mean squares
    means: list[list[Estimate] | None]  # by set; None for one that is empty
    draws: int
    progress: float


def divergence_steps(
    first: Cohort, other: Cohort, sets: Sequence[Ints], groups: Joined, seed: int
) -> Iterator[Divergence | None]:
    """`sets` hold positions in the cohorts."""
    inputs = []
    for cohort in (first, other):
        inputs.append(cohort.inputs)
        yield None
    scorer = Scorer.of_difference(first, other, [schema for schema, _ in inputs], groups)
    random, shares = np.random.default_rng(seed), shares_of(first.weights, len(first))
    filled = [rows for rows in sets if len(rows)]
    planned = [*stages(scorer, _MOST_DRAWS, _BACKGROUNDS + len(filled))]
    count = planned[-1].stop
    ends = [drawn(shares, count, random)] * _BACKGROUNDS
    ends += [rows[drawn(shares_of(shares[rows], len(rows)), count, random)] for rows in filled]
    gains = np.empty((len(ends), count, len(scorer.names)))
    for stage in planned:
        for at, rows in enumerate(ends):
            pair = (drawn(shares, stage.stop - stage.start, random), rows[stage])
            one, two = (np.hstack([cells[some] for _, cells in inputs]) for some in pair)
            scorer.admit(np.vstack([one, two]))
            gains[at, stage] = yield from walked(scorer, one, two, random)
        means = (means_of(each[: stage.stop]) for each in gains[_BACKGROUNDS:])
        yield Divergence(
            scorer.names,
            _sizes(gains[:_BACKGROUNDS, : stage.stop]),
            [next(means) if len(rows) else None for rows in sets],
            stage.stop,
            stage.stop / count,
        )


def one_row_steps(
    first: Cohort, other: Cohort, row: int, groups: Joined, seed: int
) -> Iterator[tuple[Floats, MeanShift] | None]:
    """Both models' scores for a row of the table, and the way from their mean difference to its."""
    found = []
    for cohort in (first, other):
        cells_of_rows(cohort, [row])  # before the work on all rows, it may name a fault
    for cohort in (first, other):
        found.append(cells_of_rows(cohort, [row], cohort.inputs[0]))
        yield None
    schemas, cells, by_model = zip(*found, strict=True)
    scores = np.concatenate(by_model)
    everyone = Population(
        np.hstack([first.inputs[1], other.inputs[1]]),
        other.score - first.score,
        shares_of(first.weights, len(first)),
    )
    alone = Population(np.hstack(cells), np.diff(scores), np.ones(1))
    scorer = Scorer.of_difference(first, other, schemas, groups)
    for step in shift_steps(scorer, everyone, alone, seed):
        yield step and (scores, step)


def _sizes(gains: Floats) -> list[Estimate]:
    """One row's walks from separate background rows err apart, so their products are unbiased."""
    products = (gains.sum(axis=0) ** 2 - (gains**2).sum(axis=0)) / (len(gains) * (len(gains) - 1))
    return [
        Estimate(sqrt(max(value, 0)), sqrt(max(low, 0)), sqrt(max(high, 0)), rows)
        for value, low, high, rows in means_of(products)
    ]
