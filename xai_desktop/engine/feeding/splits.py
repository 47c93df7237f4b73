"""The rows that a model may have been trained on. Most people use one of a few seeds and shares."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations, islice, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from xai_desktop.engine.arrays import Floats, Ints, Mask

_USUAL_SEEDS = (42, 0, 1, 2, 123, 101, 10, 7, 3, 4, 5, 100)
_SEEDS = tuple(dict.fromkeys((*_USUAL_SEEDS, 1234, 111, 200, 99, *range(60), *range(2018, 2027))))
_SHARES = (0.2, 0.25, 0.3, 0.33, 0.1, 0.15, 0.4, 0.35, 0.5, 1 / 3, 0.05)
_MOST_SPLITS, _MOST_ROWS, _MOST_GAPPED = 400, 1_500_000, 7


class Split(NamedTuple):
    training: Ints  # positions in the table, in the order in which the model met them
    kept: Ints  # those that were split: the table without the rows that its author dropped
    by_likeness: bool = False  # so a wrong input may have led to a neighbouring row


def splits(table: pd.DataFrame, classes: Floats | None, count: int = 0) -> Iterator[Split]:
    """The likeliest first. `classes` are for stratifying; `count` is of training rows, if known."""
    return islice(
        _all(table, classes, count),
        min(_MOST_SPLITS if count else _MOST_SPLITS // 2, _MOST_ROWS // len(table)),
    )


def _all(table: pd.DataFrame, classes: Floats | None, count: int) -> Iterator[Split]:
    kept = _kept_rows(table, classes, thoroughly=count > 0)
    yield from (Split(rows, rows) for rows in kept if count in (0, len(rows)))
    sizes = {
        (at, size): rows
        for share in (_SHARES if count else _SHARES[:5])
        for at, rows in enumerate(kept)
        if count in (0, size := len(rows) - math.ceil(share * len(rows)))
    }
    for seed, ((_, size), rows) in product(_SEEDS, sizes.items()):
        yield Split(rows[np.random.RandomState(seed).permutation(len(rows))[-size:]], rows)
        if classes is not None and (count or seed in _USUAL_SEEDS[:6]):
            with suppress(ValueError):  # a class of one row, or an unknown outcome
                splitter = StratifiedShuffleSplit(1, train_size=size, random_state=seed)
                yield Split(rows[next(splitter.split(rows, classes[rows]))[0]], rows)


def _kept_rows(table: pd.DataFrame, classes: Floats | None, thoroughly: bool) -> list[Ints]:
    """All rows; or without those that have gaps, in all columns or in some; or without repeats."""
    filled = table.notna().to_numpy()
    gapped = np.flatnonzero(~filled.all(axis=0) & filled.any(axis=0)).tolist()
    sizes = range(1, len(gapped) if len(gapped) <= _MOST_GAPPED else 2) if thoroughly else ()
    subsets = chain([[], gapped], *(combinations(gapped, size) for size in sizes))
    known: Mask = np.ones(len(table), bool) if classes is None else np.isfinite(classes)
    firsts = ~table.duplicated().to_numpy()
    masks = (filled[:, list(some)].all(axis=1) & known for some in subsets)
    distinct = {one.tobytes(): one for mask in masks for one in (mask, mask & firsts)}
    return [np.flatnonzero(mask) for mask in distinct.values() if mask.sum() > 9]
