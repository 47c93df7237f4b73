"""Exact Shapley values, from the worth of every coalition."""

from collections.abc import Generator, Iterator
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import comb

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction
from xai_desktop.errors import XaiError

MOST_PLAYERS = 20
_MOST_TABULATED = 14


def enumerated(value_function: ValueFunction) -> Iterator[ShapleyEstimate | None]:
    table, shares = (yield from all_coalition_values(value_function)), value_function.shares
    by_band = shapley_values(table)
    # The products round, where a player that changes nothing is worth exactly 0.
    by_band[np.abs(by_band) <= 1e-14 * np.abs(table[[0, -1]]).max()] = 0
    yield ShapleyEstimate(1.0, float(table[0] @ shares), by_band @ shares, None, by_band)


def all_coalition_values(
    value_function: ValueFunction,
) -> Generator[ShapleyEstimate | None, None, Floats]:
    """coalitions × bands. Bit i of a coalition's number says whether player i is in."""
    if value_function.count > MOST_PLAYERS:
        raise XaiError(
            "Exact enumeration doubles with each part, and takes at most {most_players}; this case "
            "has {count}. Use the algorithm “auto” or “sampled”.",
            most_players=MOST_PLAYERS,
            count=value_function.count,
        )
    work = value_function.every_coalition()
    while True:
        try:
            progress = next(work)
        except StopIteration as end:
            return end.value
        yield None if progress is None else ShapleyEstimate(progress)


def shapley_values(table: Floats) -> Floats:
    """Of the game in `table`, or of one for each of its columns."""
    count = len(table).bit_length() - 1
    if count <= _MOST_TABULATED:
        return _tabulated(count) @ table
    return np.array([weights @ table for weights in _weights(count)])


def _weights(count: int) -> Iterator[Floats]:
    """For each player, what each coalition's worth adds to its value."""
    coalitions = np.arange(2**count)
    sizes = np.bitwise_count(coalitions).astype(np.intp)
    by_size = np.append(1 / (count * comb(count - 1, np.arange(count))), 0)
    joined, left = by_size[sizes - 1], -by_size[sizes]
    return (np.where(coalitions >> player & 1, joined, left) for player in range(count))


@cache
def _tabulated(count: int) -> Floats:
    return np.array(list(_weights(count))).reshape(count, 2**count)


def interaction_values(table: Floats) -> Floats:
    """Each pair's effect in halves off the diagonal, so that a row adds up to a Shapley value."""
    count, coalitions = len(table).bit_length() - 1, np.arange(len(table))
    values = np.zeros((count, count, *table.shape[1:]))
    for first, second in combinations(range(count), 2):
        one, other = 1 << first, 1 << second
        rest = coalitions[coalitions & (one | other) == 0]
        joint = table[rest | one | other] - table[rest | one] - table[rest | other] + table[rest]
        weights = 1 / (2 * (count - 1) * comb(count - 2, np.bitwise_count(rest).astype(int)))
        values[first, second] = values[second, first] = weights @ joint
    values[range(count), range(count)] = shapley_values(table) - values.sum(axis=1)
    return values
