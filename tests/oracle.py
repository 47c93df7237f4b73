"""Shapley values and anchor precision straight from their definitions, with no engine code."""

from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd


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


def meets(rule, rows):
    """Which rows meet a rule in its JSON form."""
    found = pd.Series(True, index=rows.index)
    for condition in rule:
        values = rows[condition["name"]]
        if condition.get("missing"):
            found &= values.isna()
        if "equals" in condition:
            found &= values == condition["equals"]
        if condition.get("above") is not None:
            found &= values > condition["above"]
        if condition.get("at_most") is not None:
            found &= values <= condition["at_most"]
    return found.to_numpy()


def true_precision(predict, rule, reference, label, draws=20_000):
    """Reference rows, with each cell that breaks the rule redrawn from those that meet it."""
    random = np.random.default_rng(12345)
    rows = reference.iloc[random.integers(len(reference), size=draws)].reset_index(drop=True)
    for condition in rule:
        allowed = reference[condition["name"]][meets([condition], reference)].to_numpy()
        broken = ~meets([condition], rows)
        rows.loc[broken, condition["name"]] = random.choice(allowed, broken.sum())
    return float(np.mean(np.asarray(predict(rows)) == label))
