"""Models and tables for the tests of Compare, with a column that the models ignore."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.oracle import shapley_of_game

SLOPES = {"a": 2.0, "b": -1.0, "c": 0.5}
KINDS = {"x": 0.0, "y": 1.0, "z": -3.0, "new": 4.0}


def people(rows, seed=0, shift=0.0):
    random = np.random.default_rng(seed)
    a, b, c, unused = random.normal(size=(4, rows))
    kinds = random.choice(["x", "y", "z"], rows, p=[0.5 - shift / 4, 0.3, 0.2 + shift / 4])
    columns = {"a": a + shift, "b": b + 0.7 * a, "c": c * (1 + shift), "kind": kinds}
    return pd.DataFrame(columns | {"unused": unused + shift})


def terms(table):
    """Those of `linear`, which takes a gap as 5."""
    numbers = {name: slope * table[name].fillna(5) for name, slope in SLOPES.items()}
    return pd.DataFrame(numbers | {"kind": table["kind"].map(KINDS).astype(float), "unused": 0.0})


def linear(table):
    return terms(table).sum(axis=1).to_numpy()


def risk(table):
    a, b, c = (table[name].to_numpy() for name in "abc")
    return expit(a - 1 + b * c * (table["kind"] != "x").to_numpy())


def classifier(table):
    return np.column_stack([1 - (event := risk(table)), event])


def shapley_between(score, starts, ends, players=None):
    """{player: each pair's value}, from every coalition."""
    players = players or {name: [name] for name in starts}
    columns = list(players.values())

    def worths(members):
        changed = {name: ends[name].to_numpy() for at in members for name in columns[at]}
        return score(starts.assign(**changed))

    # The values are linear in the worths, so each coalition's weights can be found by itself.
    coalitions = [
        frozenset(at for at in range(len(columns)) if number >> at & 1)
        for number in range(2 ** len(columns))
    ]
    weights = [
        shapley_of_game(lambda each, own=own: each == own, len(columns)) for own in coalitions
    ]
    values = np.array(weights).T @ np.array([*map(worths, coalitions)])
    return dict(zip(players, values, strict=True))


def all_pairs(first, other):
    starts, ends = np.divmod(np.arange(len(first) * len(other)), len(other))
    return first.iloc[starts].reset_index(drop=True), other.iloc[ends].reset_index(drop=True)


def parts_of(display):
    """{name: weight}, once they are seen to add up."""
    parts = {part["name"]: part["weight"] for part in display.json["parts"]}
    assert abs(sum(parts.values()) - display.json["shift"]) < 1e-9
    return parts


def lines_of(display):
    return {str(line.values[0]): line for line in display.table.lines}


def said_in(display):
    return " ".join(str(conclusion.text) for conclusion in display.conclusions)
