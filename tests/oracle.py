"""Shapley values straight from the definition. Shares no code with the engine."""

from itertools import combinations
from math import factorial

import numpy as np


def shapley_of_game(value, count):
    """`value` maps a frozenset of player numbers to a number."""
    worth = {
        frozenset(members): value(frozenset(members))
        for size in range(count + 1)
        for members in combinations(range(count), size)
    }
    shares = np.zeros(count)
    for members, without in worth.items():
        for player in set(range(count)) - members:
            size = len(members)
            weight = factorial(size) * factorial(count - size - 1) / factorial(count)
            shares[player] += weight * (worth[members | {player}] - without)
    return shares


def shapley_of_row(output, row, background, players=None):
    """{column: value} for a one-row DataFrame; `players` maps a name to several columns."""
    players = players or {name: [name] for name in background}
    columns = list(players.values())

    def value(members):
        mixed = background.copy()
        for member in members:
            for name in columns[member]:
                mixed[name] = row[name].array.repeat(len(mixed))
        return float(np.mean(output(mixed)))

    return dict(zip(players, shapley_of_game(value, len(players)), strict=True))
