"""Against all reference rows, or against a sample whose error is in the intervals."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from xgboost import XGBClassifier

from tests.engine.test_shapley import numbers, weights
from tests.oracle import shapley_of_row
from tests.real_data import dataset
from xai_desktop import Explainer
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.shapley.background import affordable_background
from xai_desktop.engine.summary import summarise

ROWS = numbers(3, 400)


def product(rows):
    return rows.x0 * rows.x1 + rows.x2


@pytest.fixture(scope="module")
def boosted():
    return GradientBoostingRegressor(n_estimators=10, random_state=0).fit(ROWS, product(ROWS))


def in_order(result, field):
    return np.array([getattr(part, field) for part in sorted(result.parts, key=lambda p: p.index)])


def coverage(explainer, rows, seeds, units="raw", **options):
    """For each column, the share of intervals that hold the value against all rows."""
    truth = explainer.shap_table(rows, units=units, background="all").values
    tables = [
        explainer.shap_table(rows, units=units, seed=seed, **options) for seed in range(seeds)
    ]
    return pd.concat([(t.values - truth).abs() <= 1.96 * t.stderr + 1e-12 for t in tables]).mean()


@pytest.mark.parametrize(
    "background", ["all", 400, 5000, ROWS], ids=["all", "400", "more", "given"]
)
def test_a_whole_background_is_exact(boosted, background):
    row = ROWS.iloc[[3]]
    for model, output in ((boosted, boosted.predict), (product, product)):
        explainer = Explainer(model, ROWS)
        result = explainer.shap(row, background=background)
        assert weights(result) == pytest.approx(shapley_of_row(output, row, ROWS), abs=1e-9)
        assert (result.exact, result.background_rows, result.reference_rows) == (True, 400, 400)
        assert not any(part.stderr or part.tied for part in result.parts)
        for table in (explainer.shap_table, explainer.interactions):
            found = table(row, background=background)
            assert (found.exact, found.stderr, found.base) == (
                True,
                None,
                pytest.approx(result.base),
            )


def test_a_sample_keeps_its_draw_and_has_the_error_of_a_mean(boosted):
    row, drawn = ROWS.iloc[[3]], ROWS.iloc[np.random.default_rng(0).choice(400, 100, False)]
    explainer = Explainer(boosted, ROWS)
    result = explainer.shap(row)
    assert weights(result) == pytest.approx(shapley_of_row(boosted.predict, row, drawn))
    assert (result.exact, result.algorithm, result.reference_rows) == (False, "tree", 400)
    enumerated = explainer.shap(row, algorithm="exact")
    assert in_order(enumerated, "stderr") == pytest.approx(in_order(result, "stderr"))
    spread = boosted.predict(drawn).std(ddof=1)
    assert result.base_stderr == pytest.approx(spread * np.sqrt(1 / 100 - 1 / 400), rel=0.25)


@pytest.mark.parametrize("count", [100, 360])
def test_the_error_shrinks_as_the_sample_nears_the_whole(count):
    explainer = Explainer(LinearRegression().fit(ROWS, ROWS @ [1, 2, 3]), ROWS)
    result = explainer.shap(ROWS.iloc[0], background=count)
    expected = ROWS.std() * [1, 2, 3] * np.sqrt(1 / count - 1 / 400)
    assert in_order(result, "stderr") == pytest.approx(expected.to_numpy(), rel=0.2)


def test_a_rare_level_that_the_sample_missed_is_in_the_interval():
    drawn = np.random.default_rng(0).choice(400, 100, False)
    rows = ROWS.assign(flag="no")
    rows.loc[np.setdiff1d(rows.index, drawn)[-4:], "flag"] = "yes"
    result = Explainer(lambda t: product(t) + 50 * (t.flag == "yes"), rows).shap(rows.iloc[0])
    (flag,) = (part for part in result.parts if part.name == "flag")
    assert flag.weight == 0
    assert 0.5 < flag.margin < 1  # against all rows, it weighs −50 × 4 / 400


def test_ranks_are_judged_by_the_error_of_the_difference():
    rows = numbers(3, 2000).assign(twin=lambda t: t.x0)
    explainer = Explainer(lambda t: t.x0 + t.twin + t.x1 + t.x2, rows)
    middle = rows.iloc[np.random.default_rng(0).choice(2000, 100, False)].mean()
    case = explainer.case(middle + np.array([3, 1.1, 1, 2.9]))
    *_, result = case.shap()
    # The twins' errors are the same error, so their order is settled though their intervals meet.
    assert [(part.name, part.tied) for part in result.parts] == [
        *(("x0", False), ("twin", False), ("x1", True), ("x2", False))
    ]
    assert result.parts[0].margin > 0.1
    assert [part.get("tied") for part in result.to_dict()["parts"]] == [None, None, True, None]
    lines = METHODS["shap"].describe(case.predict(), result)
    assert [line[0] for line in lines if "x2 =" in line or "x1 =" in line] == [" ", "≈"]
    assert "a sample of 100 of the 2,000 rows" in summarise(case.predict(), result)


def test_a_tables_errors_are_worked_out_when_read(boosted, monkeypatch):
    explainer = Explainer(boosted, ROWS)
    trees, calls = explainer.domain.fast_path(explainer.domain.schema).compiled.trees, []
    solve = trees.shap
    monkeypatch.setattr(trees, "shap", lambda *given: calls.append(1) or solve(*given))
    table = explainer.shap_table(ROWS[:40])
    assert (table.exact, table.algorithm, len(calls)) == (False, "tree", 1)
    single = np.array([in_order(explainer.shap(ROWS.iloc[at]), "stderr") for at in range(5)])
    assert table.stderr[:5].to_numpy() == pytest.approx(single, rel=0.4)
    assert pickle.loads(pickle.dumps(explainer.shap_table(ROWS[:40]))).stderr.equals(table.stderr)


def test_interactions_against_a_sample_have_errors(boosted):
    explainer = Explainer(product, ROWS)
    truth = explainer.interactions(ROWS[:2], background="all").values
    found = [explainer.interactions(ROWS[:2], seed=seed) for seed in range(20)]
    covered = [np.abs(each.values - truth) <= 1.96 * each.stderr for each in found]
    assert 0.85 <= np.mean(covered, axis=0)[:, :2, :2].mean() < 1
    trees, enumerated = (
        Explainer(boosted, ROWS).interactions(ROWS[:2], algorithm=way) for way in ("tree", "exact")
    )
    assert not trees.exact
    assert trees.stderr == pytest.approx(enumerated.stderr, rel=0.4, abs=1e-9)


def test_the_samples_error_excuses_no_change_to_a_saved_weight(boosted):
    case = Explainer(boosted, ROWS).case(ROWS.iloc[3])
    *_, result = case.shap()
    first, second, third = result.parts
    shift = first.stderr / 2
    parts = (
        replace(first, weight=first.weight + shift),
        replace(second, weight=second.weight - shift),
        third,
    )
    *_, whole = case.shap(background="all")
    assert not [*METHODS["shap"].verify(case, result), *METHODS["shap"].verify(case, whole)]
    faults = METHODS["shap"].verify(case, replace(result, parts=parts))
    assert [each.code for each in faults] == ["weight", "weight"]


def test_all_rows_are_offered_wherever_the_model_allows(boosted):
    def offered(model, rows, **options):
        return affordable_background(
            Explainer(model, rows).case(rows.iloc[0]).neighborhood, **options
        )

    wide = numbers(10, 3000)
    assert offered(boosted, numbers(3, 20_000)) == "all"
    assert offered(lambda t: np.sin(t).sum(axis=1), wide) == "all"
    assert offered(product, ROWS) == offered(product, wide[:80]) == "all"
    assert offered(product, wide) == 100
    assert offered(product, wide, budget=64) == 500


def test_a_wide_slow_model_gives_up_coalitions_before_background_rows():
    rows = numbers(60, 300)
    case = Explainer(product, rows).case(rows.iloc[0])
    for affordable, least in ((3000, 20), (20_000, 50), (40_000, 100)):
        budget = METHODS["shap"].budget(case, affordable)
        assert budget.options["background"] >= least
        assert budget.rows <= 1.3 * affordable


def hmeq_booster():
    rows, outcome = dataset("hmeq")
    rows = rows.astype({"REASON": "category", "JOB": "category"})
    model = XGBClassifier(n_estimators=60, max_depth=4, enable_categorical=True, n_jobs=1)
    return Explainer(model.fit(rows, outcome), rows), rows


@pytest.mark.slow
@pytest.mark.parametrize(("count", "options"), [(12, {}), (40, {}), (12, {"background": 1000})])
def test_intervals_cover_the_whole_datas_values_on_hmeq(count, options):
    explainer, rows = hmeq_booster()
    found = coverage(explainer, rows.sample(count, random_state=0), 30, **options)
    assert 0.93 <= found.mean() <= 0.985
    assert found.min() >= 0.85


def skewed_sigmoid():
    random, count = np.random.default_rng(0), 4000
    rows = pd.DataFrame(
        {
            "skewed": random.lognormal(0, 1.5, count),
            "rare": random.choice(list("abcd"), count, p=[0.96, 0.025, 0.01, 0.005]),
            "counts": random.poisson(0.05, count),
            "normal": random.normal(size=count),
            "flag": random.random(count) < 0.02,
            "gaps": np.where(random.random(count) < 0.015, np.nan, random.random(count)),
        }
    )

    def model(t):
        rare = t.rare.map({"a": 0, "b": 2, "c": -3, "d": 6}).astype(float)
        rest = (1 + t.counts) * t.normal + 3 * t.flag + t.gaps.fillna(5)
        return expit(0.3 * t.skewed + rare + rest - 2)

    return Explainer(model, rows), rows


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"algorithm": "sampled", "budget": 40}])
def test_intervals_cover_with_skewed_columns_and_rare_levels(options):
    explainer, rows = skewed_sigmoid()
    found = coverage(explainer, rows[:3], 40, **options)
    assert 0.93 <= found.mean() <= 0.99
    assert found.min() >= 0.87
