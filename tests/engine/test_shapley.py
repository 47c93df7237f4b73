from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from tests.oracle import shapley_of_game, shapley_of_row
from tests.real_data import pipeline
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.shapley.coalitions import draw_pairs
from xai_desktop.engine.shapley.exact import shapley_values
from xai_desktop.engine.shapley.regression import estimate


def weights(result):
    return {part.name: part.weight for part in result.parts}


def numbers(count, rows=200, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, count))
    return pd.DataFrame(values, columns=[f"x{at}" for at in range(count)])


@pytest.fixture(scope="module")
def mixed():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "income": random.normal(5000, 1500, 400),
            "children": random.integers(0, 4, 400),
            "housing": random.choice(["own", "rent", "free"], 400),
            "job": random.choice(["clerk", "cook"], 400),
        }
    )
    score = rows["income"] / 1500 * (rows["housing"] == "own") + rows["children"]
    rows.loc[::7, "income"] = np.nan
    rows.loc[::9, "job"] = np.nan
    return rows, np.where(score + random.normal(size=400) > 2.5, "good", "bad")


@pytest.mark.parametrize("algorithm", ["auto", "exact"])
@pytest.mark.parametrize("units", ["raw", "probability"])
@pytest.mark.parametrize(
    "final", [GradientBoostingClassifier(n_estimators=20), LogisticRegression()]
)
def test_a_pipeline_gets_the_defined_value_for_each_source_column(mixed, final, units, algorithm):
    rows, outcome = mixed
    model = pipeline(rows, final).fit(rows, outcome)
    row, background = rows.iloc[[63]], rows[:25]
    result = Explainer(model, rows).shap(row, "good", units, background, algorithm=algorithm)
    output = model.decision_function if units == "raw" else lambda r: model.predict_proba(r)[:, 1]
    assert weights(result) == pytest.approx(shapley_of_row(output, row, background), abs=1e-6)
    assert result.base == pytest.approx(output(background).mean(), abs=1e-6)
    assert result.prediction == pytest.approx(output(row)[0])
    assert result.exact
    assert result.units == ("log-odds" if units == "raw" else "probability")
    assert {part.name: part.value for part in result.parts}["income"] is None
    if (units, algorithm) == ("raw", "auto"):
        assert result.algorithm == ("linear" if isinstance(final, LogisticRegression) else "tree")


def test_the_other_class_gets_the_opposite_values(mixed):
    rows, outcome = mixed
    explainer = Explainer(pipeline(rows, LogisticRegression()).fit(rows, outcome), rows)
    good, bad = (weights(explainer.shap(rows.iloc[1], target)) for target in ("good", "bad"))
    assert good == pytest.approx({name: -weight for name, weight in bad.items()})


def test_a_linear_step_after_products_is_not_taken_for_a_sum():
    rows = numbers(4)
    model = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(rows, rows.x0 * rows.x1)
    result = Explainer(model, rows).shap(rows.iloc[[50]], background=rows[:10])
    expected = shapley_of_row(model.predict, rows.iloc[[50]], rows[:10])
    assert weights(result) == pytest.approx(expected, abs=1e-9)
    assert result.algorithm == "exact"


def test_classes_keep_the_models_own_order():
    rows, species = load_iris(return_X_y=True, as_frame=True)
    model = RandomForestClassifier(10, random_state=0).fit(rows, np.array(["c", "a", "b"])[species])
    explainer = Explainer(model, rows)
    for result in (explainer.shap(rows.iloc[0]), explainer.lime(rows.iloc[0])):
        assert result.target == "c"
        assert result.prediction == model.predict_proba(rows[:1])[0, 2]
    with pytest.raises(XaiError, match="no class “d”"):
        explainer.shap(rows.iloc[0], target="d")


@pytest.mark.parametrize("given", [True, False])
def test_a_background_of_a_thousand_rows_is_used_whole(given):
    rows = numbers(3, 1000)

    def model(batch):
        return batch.x0 * batch.x1 + np.exp(batch.x2)

    result = Explainer(model, rows).shap(rows.iloc[0], background=rows if given else 1000)
    assert result.base == pytest.approx(model(rows).mean())
    assert result.background_rows == 1000


def test_a_huge_target_adds_up():
    rows = numbers(14)
    result = Explainer(lambda r: 2e10 + 1e9 * r.x0 * r.x1 * r.x2, rows).shap(
        rows.iloc[0], budget=200
    )
    assert result.base + sum(weights(result).values()) == pytest.approx(
        result.prediction, rel=1e-12
    )


def test_sampling_keeps_all_fifteen_inputs_of_a_linear_model():
    rows, slopes = numbers(15), np.arange(1, 16)
    result = Explainer(lambda r: r @ slopes, rows).shap(
        rows.iloc[0], background=rows[1:9], algorithm="sampled", budget=100
    )
    expected = slopes * (rows.iloc[0] - rows[1:9].mean())
    assert weights(result) == pytest.approx(expected.to_dict())
    assert not result.exact
    assert result.model_rows <= 100 * 8 + 1


def test_joined_columns_are_one_player_and_silence_the_notice():
    rows = numbers(3)
    rows["twin"] = rows.x0 + 0.1 * rows.x1

    def model(batch):
        return batch.x0 * batch.twin * batch.x2

    explainer, row = Explainer(model, rows), rows.iloc[[40]]
    assert [notice.code for notice in explainer.shap(row).notices] == ["correlated"]
    joined = explainer.shap(row, background=rows[:9], groups=[["x0", "twin"]])
    players = {"x0 + twin": ["x0", "twin"], "x1": ["x1"], "x2": ["x2"]}
    assert weights(joined) == pytest.approx(shapley_of_row(model, row, rows[:9], players))
    assert not joined.notices


@pytest.mark.parametrize(("players", "count"), [(5, 12), (6, 30), (9, 200), (60, 100)])
def test_no_coalition_is_drawn_twice_and_the_budget_holds(players, count):
    masks = draw_pairs(players, count, np.random.default_rng(0)).masks
    assert len(np.unique(np.vstack([masks, ~masks]), axis=0)) == 2 * len(masks) == 2 * count


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("budget", "refine"), [(128, True), (400, True), (400, False)])
@pytest.mark.parametrize("kind", ["network", "trees"])
@pytest.mark.slow
def test_standard_errors_cover_the_truth_at_their_nominal_rate(kind, budget, refine):
    rows, outcome = load_breast_cancer(return_X_y=True)
    rows, bits = StandardScaler().fit_transform(rows[:, :13]), 1 << np.arange(13)
    model = {
        "network": MLPClassifier((16,), max_iter=60, learning_rate_init=0.02, random_state=0),
        "trees": GradientBoostingClassifier(n_estimators=30, random_state=0),
    }[kind].fit(rows, outcome)
    masks, misses = np.arange(2**13)[:, None] & bits > 0, []
    for case in range(8):
        mixes = np.where(masks[:, None], rows[30 * case], rows[100::100]).reshape(-1, 13)
        worth = model.predict_proba(mixes)[:, 1].reshape(2**13, -1).mean(axis=1)
        for seed in range(4):
            pairs = draw_pairs(13, budget // 2 - 1, np.random.default_rng([case, seed]))
            inside = pairs.masks @ bits
            gaps, total = worth[inside] - worth[::-1][inside], worth[-1] - worth[0]
            fit = estimate(pairs, gaps, total, refine)
            misses += list(np.abs(fit.values - shapley_values(worth)) / fit.stderr)
    assert 0.92 <= np.mean(np.array(misses) <= 1.96) <= 0.99


def test_error_bars_hold_with_forty_players():
    random = np.random.default_rng(0)
    teams = [random.choice(40, random.integers(1, 6), replace=False) for _ in range(60)]
    prizes = random.normal(size=60)
    # A prize that needs its whole team is shared equally among that team.
    truth = sum(
        np.bincount(t, minlength=40) * p / len(t) for t, p in zip(teams, prizes, strict=True)
    )
    zeros = pd.DataFrame(np.zeros((1, 40)))
    explainer = Explainer(
        lambda r: sum(
            p * r.to_numpy()[:, t].prod(axis=1) for t, p in zip(teams, prizes, strict=True)
        ),
        zeros,
    )
    covered = [
        abs(part.weight - truth[part.index]) <= part.margin
        for seed in range(8)
        for part in explainer.shap(zeros + 1, budget=600, seed=seed).parts
    ]
    assert 0.92 <= np.mean(covered) <= 0.99


def test_many_rows_equal_single_rows(mixed):
    rows, outcome = mixed
    for final in (LogisticRegression(), GradientBoostingClassifier(n_estimators=10)):
        explainer = Explainer(pipeline(rows, final).fit(rows, outcome), rows)
        table = explainer.shap_table(rows[5:9], background=20)
        assert table.target == "good"
        for label, values in table.values.iterrows():
            single = explainer.shap(rows.loc[label], "good", background=20)
            assert values.to_dict() == pytest.approx(weights(single), abs=1e-6)
            assert table.base == pytest.approx(single.base)


def test_interactions_of_a_function_follow_the_definition():
    rows = numbers(4, 6)

    def model(batch):
        return batch.x0 * batch.x1 * batch.x2 + np.sin(batch.x3)

    def worth(members):
        return model(rows.assign(**{f"x{at}": rows.iloc[0, at] for at in members})).mean()

    found = Explainer(model, rows).interactions(rows[:1]).values[0]
    for one, other in combinations(range(4), 2):
        rest = [at for at in range(4) if at != one]

        def gain_of_one(members, one=one, rest=rest):
            others = {rest[at] for at in members}
            return worth(others | {one}) - worth(others)

        expected = shapley_of_game(gain_of_one, 3)[rest.index(other)] / 2
        assert found[one, other] == found[other, one] == pytest.approx(expected, abs=1e-12)
    assert found.sum(axis=1) == pytest.approx(shapley_of_game(worth, 4))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"units": "probability"}, "no probabilities"),
        ({"mode": "path"}, "cannot be read as trees"),
        ({"algorithm": "tree"}, "cannot be read as trees"),
        ({"algorithm": "exact"}, "at most 20"),
        ({"budget": 10}, "at least 81"),
        ({"background": 0}, "background must be"),
        ({"background": np.zeros((9, 25))}, "a DataFrame, or"),
        ({"groups": 3}, "group must be"),
        ({"target": 1}, "predicts a number"),
        ({"seed": -1}, "seed must be"),
        ({"groups": [["x0", "nope"]]}, "group must be"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(keywords, cause):
    rows = numbers(25)
    with pytest.raises(XaiError, match=cause):
        Explainer(lambda r: r.x0, rows).shap(rows.iloc[0], **keywords)
