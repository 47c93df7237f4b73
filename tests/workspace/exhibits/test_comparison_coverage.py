"""How often the intervals of Compare hold the truth. With `-s`, the figures are printed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

from tests import hmeq_models
from tests.cohorts import of_model
from tests.compared import all_pairs, shapley_between
from xai_desktop.engine.comparison import shift, two_models, two_rows
from xai_desktop.engine.comparison.matched import Population
from xai_desktop.engine.comparison.novelties import novelties_of
from xai_desktop.engine.comparison.scorer import Scorer
from xai_desktop.engine.comparison.shared_columns import SharedColumn
from xai_desktop.engine.comparison.stability import FLOOR, ColumnSample, stability_of
from xai_desktop.engine.comparison.walks import walked
from xai_desktop.engine.data.columns import CategoryColumn, NumberColumn
from xai_desktop.engine.steps import finish, last
from xai_desktop.engine.validation.influence import shares_of
from xai_desktop.workspace.exhibits.distributions import reading

pytestmark = pytest.mark.slow
NUMBERS, LEVELS = NumberColumn("x", np.dtype(float)), CategoryColumn("c", object, (*range(200),))


def risk(rows):
    a, b, c, d = np.asarray(rows).T
    return expit(a - 2 + b * c * (d > 0))


def drawn(random, rows, moved=0.0):
    a, b, c, d = random.normal(size=(4, rows))
    return np.column_stack([a + moved, b + 0.7 * a, c * (1 + moved), d - moved])


def table(cells):
    return pd.DataFrame(cells, columns=list("abcd"))


class Direct(Scorer):
    """Spares the simulation the making of DataFrames."""

    def scores(self, cells):
        return risk(cells)


@pytest.fixture(scope="module")
def scorer():
    cohort = of_model(risk, table(drawn(np.random.default_rng(0), 20)))
    usual = Scorer.of(cohort, cohort.inputs[0])
    return Direct(usual.summands, usual.owners, usual.names)


def covered(name, estimates, truths):
    """`estimates` are runs × figures."""
    low, high = np.moveaxis(np.array(estimates)[..., 1:3], -1, 0)
    print(f"\n{name}: {(share := np.mean((low <= truths) & (truths <= high))):.3f}")
    return share


@pytest.mark.parametrize(
    ("rows", "pairs", "kind"),
    [
        ((30, 30), 600, "plain"),
        ((2000, 40), 600, "plain"),
        ((5000, 5000), 200, "plain"),
        ((300, 300), 600, "weighted"),
        ((200, 200), 600, "matched"),
    ],
)
def test_a_mean_shifts_parts_cover_the_populations(scorer, monkeypatch, rows, pairs, kind):
    monkeypatch.setattr(shift, "_MOST_PAIRS", pairs)
    random = np.random.default_rng(1)

    def samples(sizes):
        first = drawn(random, sizes[0])
        moved = first + np.array([0.4, 0.4, 0, -0.4])
        return first, moved if kind == "matched" else drawn(random, sizes[1], 0.4)

    truths = [*shapley_between(risk, *map(table, samples((400_000, 400_000)))).values()]
    truths, runs = np.mean([*truths, sum(truths)], axis=1), []
    for seed in range(150):
        weights = [random.lognormal(size=n) if kind == "weighted" else None for n in rows]
        sides = zip(samples(rows), weights, strict=True)
        populations = [Population(x, risk(x), shares_of(w, len(x))) for x, w in sides]
        found = last(shift.shift_steps(scorer, *populations, seed))
        runs.append([*found.parts, found.shift])
    varied = np.abs(truths) > 1e-12
    assert 0.92 <= covered(f"{rows} {kind}", np.array(runs)[:, varied], truths[varied]) <= 0.99


def test_a_boosters_parts_cover_those_of_the_files_that_were_sampled(monkeypatch):
    monkeypatch.setattr(shift, "_MOST_PAIRS", 1000)
    loans = pd.concat(hmeq_models.halves(), ignore_index=True)
    loans = loans.astype(dict.fromkeys(hmeq_models.WORDS, "category"))
    cohort = of_model(hmeq_models.booster(n_estimators=50), loans, "BAD")
    (schema, cells), random = cohort.inputs, np.random.default_rng(6)
    scorer, large = Scorer.of(cohort, schema), (loans["LOAN"] > 16_000).to_numpy()
    files = np.flatnonzero(~large), np.flatnonzero(large)
    pairs = (cells[random.choice(rows, 60_000)] for rows in files)
    truths, runs = finish(walked(scorer, *pairs, random)).mean(axis=0), []
    for seed in range(60):
        samples = (random.choice(rows, 400) for rows in files)
        sides = [shift.population(cohort.only(rows), cells[rows]) for rows in samples]
        runs.append(last(shift.shift_steps(scorer, *sides, seed)).parts)
    assert covered("HMEQ", runs, truths) >= 0.92


def test_two_rows_sampled_parts_cover_the_exact_ones(scorer, monkeypatch):
    monkeypatch.setattr(two_rows, "_MOST_ENUMERATED", 0)
    monkeypatch.setattr(two_rows, "_MOST_WALKS", 200)
    random = np.random.default_rng(2)
    starts, ends = drawn(random, 300), drawn(random, 300)
    starts[:, 3], ends[:, 3] = -1, 1
    truths = np.column_stack([*shapley_between(risk, table(starts), table(ends)).values()])
    runs = [
        last(two_rows.row_gap_steps(scorer, cells, risk(cells), seed)).parts
        for seed, cells in enumerate(np.stack([starts, ends], axis=1))
    ]
    assert 0.93 <= covered("two rows", runs, truths) <= 0.98


def test_two_models_sizes_and_means_cover_those_on_all_rows(monkeypatch):
    monkeypatch.setattr(two_models, "_MOST_DRAWS", 200)
    rows = table(drawn(np.random.default_rng(3), 600))
    first, other = of_model(lambda t: expit(t["a"].to_numpy() - 2), rows), of_model(risk, rows)
    by_pair = shapley_between(lambda t: risk(t) - expit(t["a"] - 2), *all_pairs(rows, rows))
    values = np.array([each.reshape(600, 600).mean(axis=0) for each in by_pair.values()])
    higher = np.flatnonzero(other.score > first.score)
    runs = [
        last(two_models.divergence_steps(first, replace(other), [higher], (), seed))
        for seed in range(100)
    ]
    assert covered("sizes", [run.sizes for run in runs], np.sqrt((values**2).mean(axis=1))) >= 0.92
    assert covered("means", [run.means[0] for run in runs], values[:, higher].mean(axis=1)) >= 0.92


def psi(p, q):
    p, q = np.maximum(p, FLOOR), np.maximum(q, FLOOR)
    return np.sum((q - p) * np.log(q / p))


@pytest.mark.parametrize("sizes", [(200, 200), (3000, 50), (2000, 2000)])
def test_psi_covers_the_populations_on_the_same_bins(sizes):
    random, runs, truths = np.random.default_rng(4), [], []
    for seed, moved in enumerate([0, 0.15, 0.35, 1] * 75):
        samples = (
            ColumnSample(random.normal(size=sizes[0])),
            ColumnSample(random.normal(moved, size=sizes[1])),
        )
        runs.append((found := stability_of(NUMBERS, *samples, seed)).psi)
        edges = np.array([-np.inf, *found.binning.cuts, np.inf])
        truths.append(psi(np.diff(norm.cdf(edges)), np.diff(norm.cdf(edges - moved))) + 1e-12)
    assert covered(f"PSI {sizes}", runs, np.array(truths)) >= 0.92


@pytest.mark.parametrize(("column", "rows"), [(NUMBERS, 100), (LEVELS, 1000)])
def test_noise_seldom_passes_its_level_and_raises_no_alarm(column, rows):
    random, beyond, alarms, marked = np.random.default_rng(5), 0, 0, 0
    shares = 1 / np.arange(1, 201) ** 1.2
    for seed in range(runs := 200):
        levels = random.choice(200, (2, rows), p=shares / shares.sum()) * 1.0
        first, other = map(
            ColumnSample, levels if column is LEVELS else random.normal(size=(2, rows))
        )
        found = stability_of(column, first, other, seed)
        beyond += found.psi.value > found.noise
        alarms += reading(found, 12)[0] in ("bad", "warn")
        novelties = novelties_of(SharedColumn(column, first, other, True))
        marked += any(each.chance < 0.05 / 3 for each in novelties)
    print(f"\n{column.kind}: {beyond} beyond noise, {alarms} alarms, {marked} novelties of {runs}")
    assert 2 <= beyond <= 20
    assert alarms <= 2
    assert marked <= 10
