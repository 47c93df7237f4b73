"""Exact Shapley values, from the worth of every coalition."""

from collections.abc import Generator, Iterator
from itertools import combinations

import numpy as np
from scipy.special import comb

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction
from xai_desktop.errors import XaiError

MOST_PLAYERS = 20


def enumerated(value_function: ValueFunction) -> Iterator[ShapleyEstimate | None]:
    table = yield from all_coalition_values(value_function)
    yield ShapleyEstimate(1.0, float(table[0]), shapley_values(table))


def all_coalition_values(
    value_function: ValueFunction,
) -> Generator[ShapleyEstimate | None, None, Floats]:
    """Indexed by coalition: bit i of the index says whether player i is in."""
    if value_function.count > MOST_PLAYERS:
        raise XaiError(
            "Exact enumeration doubles with each part, and takes at most {most_players}; this case "
            "has {count}. Use the algorithm “auto” or “sampled”.",
            most_players=MOST_PLAYERS,
            count=value_function.count,
        )
    table = np.empty(2**value_function.count)
    for start in range(0, len(table), value_function.step):
        coalitions = np.arange(start, min(start + value_function.step, len(table)))
        masks = (coalitions[:, None] >> np.arange(value_function.count) & 1).astype(bool)
        table[coalitions] = yield from value_function.of(masks)
        yield ShapleyEstimate(start / len(table))
    return table


def shapley_values(table: Floats) -> Floats:
    count, coalitions = len(table).bit_length() - 1, np.arange(len(table))
    weights = 1 / (count * comb(count - 1, np.arange(count)))
    values = np.empty(count)
    for player in range(count):
        without = coalitions[coalitions >> player & 1 == 0]
        gains = table[without | 1 << player] - table[without]
        values[player] = weights[np.bitwise_count(without)] @ gains
    return values


def interaction_values(table: Floats) -> Floats:
    """Each pair's effect in halves off the diagonal, so that a row adds up to a Shapley value."""
    count, coalitions = len(table).bit_length() - 1, np.arange(len(table))
    values = np.zeros((count, count))
    for first, second in combinations(range(count), 2):
        one, other = 1 << first, 1 << second
        rest = coalitions[coalitions & (one | other) == 0]
        joint = table[rest | one | other] - table[rest | one] - table[rest | other] + table[rest]
        weights = 1 / (2 * (count - 1) * comb(count - 2, np.bitwise_count(rest).astype(int)))
        values[first, second] = values[second, first] = weights @ joint
    return values + np.diag(shapley_values(table) - values.sum(axis=1))
