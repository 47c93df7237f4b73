"""Cohorts whose faults are known: python -m tests.planted prints the finder's rates."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.cohorts import of_scores
from xai_desktop.engine.model import Model
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.segments.weakness import weaknesses


def table_of(random, rows, numbers=6):
    table = pd.DataFrame(random.normal(size=(rows, numbers))).add_prefix("x")
    table["kind"] = random.choice(list("abcde"), rows)
    table["day"] = pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 1400, rows), "D")
    table["gappy"] = np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows))
    return table


def corner(table):
    """7.7 % of the rows. The model leans on `x0`."""
    return ((table["x0"] > 0.5) & (table["x3"] <= -0.67)).to_numpy()


def classified(seed, rows, chance=None, offset=-1.0, numbers=6, weighted=False):
    """`chance(table, score)` is the event's true chance; without it, the scores are right."""
    random = np.random.default_rng(seed)
    table = table_of(random, rows, numbers)
    score = expit(2 * table["x0"] + 1.5 * table["x1"] - table["x2"] + offset).to_numpy()
    table["y"] = (random.random(rows) < (chance(table, score) if chance else score)).astype(int)
    weights = random.lognormal(0, 1, rows) if weighted else None
    return of_scores(score, table["y"], weights, table=table)


def along_one_column(seed, rows):
    """Right scores, which near the boundary are as good as a guess."""
    random = np.random.default_rng(seed)
    table = table_of(random, rows)
    score = expit(5 * table["x0"]).to_numpy()
    table["y"] = (random.random(rows) < score).astype(int)
    return of_scores(score, table["y"], table=table)


def of_values(score, truth, table):
    cohort = of_scores(score, truth, table=table.assign(y=truth))
    model = Model(predict=None, output="value")
    return replace(cohort, model=model, scores=np.asarray(score)[:, None], event=0, cutoff=None)


def regressed(seed, rows, error=lambda table, noise: noise):
    random = np.random.default_rng(seed)
    table = table_of(random, rows)
    score = (2 * table["x0"] + table["x1"]).to_numpy()
    return of_values(score, score + error(table, random.normal(size=rows)), table)


def flipped(table, score, region=corner):
    return np.where(region(table), 1 - score, score)


def noisy(table, score):
    return np.where(corner(table), 0.5, score)


def shifted(table, noise):
    return noise + corner(table)


def scattered(table, noise):
    return noise * (1 + 2 * corner(table))


SOUND = {
    "right scores": classified,
    "right scores, along one column": along_one_column,
    "right scores, rare event": lambda *at: classified(*at, offset=-6),
    "right scores, weights": lambda *at: classified(*at, weighted=True),
    "a tenth of all labels flipped": lambda *at: classified(*at, lambda _, p: 0.1 + 0.8 * p),
    "outcomes are pure noise": lambda *at: classified(*at, lambda _, p: 0.3),
    "numbers, normal errors": regressed,
    "numbers, skewed errors": lambda *at: regressed(*at, lambda _, noise: np.exp(1.5 * noise)),
}
FAULTY = {
    "labels flipped": lambda *at: classified(*at, flipped),
    "labels at random": lambda *at: classified(*at, noisy),
    "numbers, shifted by one deviation": lambda *at: regressed(*at, shifted),
    "numbers, errors three times as large": lambda *at: regressed(*at, scattered),
}


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def false_alarms(make, rows, seeds):
    found = (finish(weaknesses(make(seed, rows), 0)) for seed in range(seeds))
    return sum(bool(each.weak or each.mild) for each in found)


def recoveries(make, rows, seeds):
    """How often the first segment shares half of its union with the corner, and how many follow."""
    hits = more = 0
    for cohort in (make(seed, rows) for seed in range(seeds)):
        found = finish(weaknesses(cohort, 0))
        hits += bool(found.weak) and bool(overlap(found.weak[0].met, corner(cohort.table)) >= 0.5)
        more += len(found.weak + found.mild) > 1
    return hits, more


if __name__ == "__main__":
    for name, make in SOUND.items():
        print(name, [false_alarms(make, rows, 200) for rows in (500, 4000)], "of 200", flush=True)
    for name, make in FAULTY.items():
        counts = [recoveries(make, rows, 100) for rows in (500, 1000, 2000, 4000)]
        print(name, counts, "of 100", flush=True)
