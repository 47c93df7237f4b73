"""Which column each feature of someone's own step comes from, found by moving columns about.

If a step works column by column, then moving one column's cells to other rows moves that column's
features to the same rows, and leaves all other features where they are.
"""

from dataclasses import replace

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.origins import UNTRACED, Entangled

_MOST_ROWS, _MOST_NUMBERS = 8192, 8_000_000
_SHUFFLES = 3


def traced(encoding: Encoding, cells: Floats) -> Encoding:
    """With a column for each untraced feature. `cells` are rows that the steps take."""
    random = np.random.default_rng(0)
    count = min(_MOST_ROWS, _MOST_NUMBERS // len(encoding.origins))
    rows = varied_rows(cells, min(count, max(2048, *(len(np.unique(each)) for each in cells.T))))
    features = encoding.dense(encoding.of_rows(rows))
    columns = np.arange(rows.shape[1])
    found = np.zeros(len(encoding.origins), dtype=np.intp)
    # Each round settles one binary digit of every feature's column.
    for digit in range(int(columns[-1]).bit_length()):
        order = random.permutation(len(rows))
        mixed = np.where(columns >> digit & 1, rows[order], rows)
        found |= ~_same(encoding.dense(encoding.of_rows(mixed)), features) << digit
    origins = [
        origin._replace(column=int(column)) if origin.column == UNTRACED.column else origin
        for origin, column in zip(encoding.origins, found, strict=True)
    ]
    sources = np.array([origin.column for origin in origins])
    if sources.max() > columns[-1]:
        raise Entangled
    for _ in range(_SHUFFLES):
        orders: Ints = random.random(rows.shape).argsort(axis=0)
        mixed = encoding.dense(encoding.of_rows(np.take_along_axis(rows, orders, 0)))
        if not _same(mixed, np.take_along_axis(features, orders[:, sources], 0)).all():
            raise Entangled
    return replace(encoding, origins=origins)


def varied_rows(cells: Floats, count: int) -> Floats:
    """`count` rows spread over each column's distinct values; then usual ones, and extreme ones."""
    random, columns = np.random.default_rng(0), []
    for column in cells.T:
        values = np.unique(column)
        spread = random.permutation(np.resize(random.permutation(values), count))
        ends = np.append(values[:1], values[-2:])  # a gap sorts last
        some = (random.choice(each, count // 4) for each in (column, ends))
        columns.append(np.concatenate([spread, *some]))
    return np.column_stack(columns)


def _same(found: Floats, wanted: Floats) -> Mask:
    return np.asarray(np.isclose(found, wanted, rtol=1e-12, atol=0, equal_nan=True).all(axis=0))
