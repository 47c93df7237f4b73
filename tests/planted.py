"""Cohorts whose faults are known."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.cohorts import of_scores
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.estimates import share_of
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.fairness import ratios_to_highest
from xai_desktop.engine.validation.groups import grouped
from xai_desktop.engine.validation.multiplicity import clearest_contrast
from xai_desktop.engine.validation.proxies import ProxySearch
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
    schema = SimpleNamespace(columns=[Column.of("x0", table["x0"])])  # an input is no leak
    return replace(of_scores(score, table["y"], table=table), domain=SimpleNamespace(schema=schema))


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


def shown_errors(rows, seeds):
    """For shifted numbers: each segment's shown bias, and the true one of the rows that it has."""
    for cohort in (regressed(seed, rows, shifted) for seed in range(seeds)):
        found = finish(weaknesses(cohort, 0))
        for segment in found.weak:
            if segment.kind == "too_low":
                judged = found.finder.confirming[segment.met[found.finder.confirming]]
                yield segment.found, -corner(cohort.table)[judged].mean()


def drawn_rates(random, chances, sizes, weighted):
    return [
        share_of(random.random(size) < chance, random.lognormal(0, 1, size) if weighted else None)
        for chance, size in zip(chances, sizes, strict=True)
    ]


def ratio_coverage(chances, sizes, runs, weighted=False):
    """Of the group whose interval covers least often."""
    random, covered = np.random.default_rng(0), np.zeros(len(sizes))
    for _ in range(runs):
        ratios = ratios_to_highest(drawn_rates(random, chances, sizes, weighted))
        pairs = zip(ratios, np.divide(chances, max(chances)), strict=True)
        covered += [each is None or each.low <= true <= each.high for each, true in pairs]
    return covered.min() / runs


def false_gaps(chance, sizes, runs):
    random = np.random.default_rng(0)
    rates = (drawn_rates(random, [chance] * len(sizes), sizes, False) for _ in range(runs))
    return sum(clearest_contrast(each).difference.low > 0 for each in rates)


def false_proxies(rows, seeds):
    alarms = 0
    for cohort in (classified(seed, rows) for seed in range(seeds)):
        keys = [key for key in cohort.table if key != "kind"]
        search = ProxySearch(cohort, grouped(*cohort.column("kind")), keys, 0)
        proxies = finish(search.singly())
        proxies.append(finish(search.together(proxies[0].group)))
        alarms += any(each.is_clear for each in proxies)
    return alarms


RATES = {
    "two equal groups": ([0.8, 0.8], [200, 200]),
    "eight equal groups": ([0.7] * 8, [100] * 8),
    "one below five that tie": ([0.6, *[0.8] * 5], [2000, *[100] * 5]),
    "tiny groups among large": ([0.9, 0.7, 0.85, 0.85], [1000, 500, 5, 8]),
    "few are approved": ([0.05, 0.1, 0.08], [100, 60, 300]),
}
