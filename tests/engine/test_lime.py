from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.tree import DecisionTreeRegressor

from xai_desktop import Explainer, XaiError
from xai_desktop.engine.lime.samples import Moments, SampleBlock
from xai_desktop.engine.lime.selection import select
from xai_desktop.engine.lime.surrogates import fit_linear


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "x": random.normal(size=2000),
            "y": random.normal(50, 10, size=2000),
            "gappy": np.where(random.random(2000) < 0.2, np.nan, random.normal(size=2000)),
            "colour": random.choice(["red", "green", "rare"], 2000, p=[0.5, 0.495, 0.005]),
            "constant": 7.0,
        }
    )


ROW = {"x": 2.0, "y": 50.0, "gappy": None, "colour": "rare", "constant": 7.0}


def parts(result):
    return {part.name: part for part in result.parts}


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.fixture(scope="module")
def block():
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 7)) @ (np.eye(7) + 0.3 * random.normal(size=(7, 7)))
    outputs = features @ random.normal(size=7) + random.normal(size=300)
    return SampleBlock(features, outputs, random.random(300))


@pytest.mark.parametrize(("penalty", "peer"), [(1.0, Ridge(alpha=1)), (0.0, LinearRegression())])
def test_surrogates_equal_scikit_learns(block, penalty, peer):
    found = fit_linear(Moments([block]), np.arange(7), penalty)
    peer.fit(block.features, block.outputs, sample_weight=block.weights)
    assert found.weights == pytest.approx(peer.coef_)
    assert found.base == pytest.approx(peer.intercept_)


def test_forward_selection_adds_what_raises_r2_most(block):
    def r2(chosen):
        data = block.features[:, chosen], block.outputs, block.weights
        return LinearRegression().fit(*data).score(*data)

    expected = []
    for _ in range(4):
        expected.append(max(set(range(7)) - set(expected), key=lambda at: r2([*expected, at])))
    assert select(Moments([block]), 4, "forward").tolist() == expected


def test_lasso_selection_lies_on_the_weighted_path(block):
    supports = [
        set(
            np.flatnonzero(
                Lasso(alpha, max_iter=100_000)
                .fit(block.features, block.outputs, block.weights)
                .coef_
            )
        )
        for alpha in np.geomspace(5, 0.01, 120)
    ]
    assert set(select(Moments([block]), 3, "lasso")) == [s for s in supports if len(s) == 3][-1]


def test_missing_and_rare_levels_get_their_true_effect_and_a_constant_none(rows):
    result = Explainer(lambda r: 3.0 * r.gappy.isna() - 2.0 * (r.colour == "rare"), rows).lime(ROW)
    found = parts(result)
    assert found["gappy"].weight == pytest.approx(3, abs=0.02)
    assert found["gappy"].label == "gappy is missing"
    assert found["colour"].weight == pytest.approx(-2, abs=0.1)
    assert (found["constant"].weight, found["constant"].stderr) == (0, 0)
    assert result.r2 > 0.99
    assert result.local_prediction == pytest.approx(1, abs=0.1)
    assert result.local_prediction == pytest.approx(
        result.base + sum(p.weight for p in result.parts)
    )


def test_a_quartile_gets_the_gap_between_its_mean_and_the_rest(rows):
    part = Explainer(lambda r: r.x, rows).lime(ROW).parts[0]
    cut = float(part.label.removeprefix("x > "))
    assert (rows.x > cut).mean() == pytest.approx(0.25, abs=0.01)
    assert part.weight == pytest.approx(
        rows.x[rows.x > cut].mean() - rows.x[rows.x <= cut].mean(), abs=0.01
    )


@pytest.mark.parametrize("sampling", ["around-instance", "around-mean"])
@pytest.mark.parametrize("distance", ["euclidean", "hamming", "gower"])
def test_gaussian_sampling_gives_the_slope_for_each_deviation(rows, sampling, distance):
    result = Explainer(lambda r: 2 * r.x - 0.5 * r.y, rows).lime(
        ROW, sampling=sampling, distance=distance, surrogate="least-squares"
    )
    assert parts(result)["x"].weight == pytest.approx(2 * rows.x.std(ddof=0))
    assert parts(result)["y"].weight == pytest.approx(-0.5 * rows.y.std(ddof=0))
    assert result.local_prediction == pytest.approx(result.prediction)


def test_a_narrow_kernel_finds_the_local_slope(rows):
    explainer = Explainer(lambda r: r.x**2, rows[["x"]])
    narrow, wide = (
        explainer.lime({"x": 1.0}, sampling="around-mean", width=width, surrogate="least-squares")
        .parts[0]
        .weight
        for width in (0.2, 50)
    )
    assert narrow == pytest.approx(2, abs=0.1)
    assert wide == pytest.approx(0, abs=0.1)


def test_boost_keeps_the_own_category_more_often(rows):
    seen = []
    explainer = Explainer(lambda r: seen.append(r.colour) or r.x, rows)
    explainer.lime({**ROW, "colour": "red"}, boost=0.5)
    assert (pd.concat(seen) == "red").mean() == pytest.approx(0.75, abs=0.02)


def test_a_tree_reads_as_rules(rows):
    explainer = Explainer(lambda r: 10.0 * (r.gappy.isna() & (r.colour == "red")), rows)
    result = explainer.lime({**ROW, "colour": "red"}, surrogate="tree")
    assert result.rules[0] == "IF gappy is missing AND colour = red THEN about 10"
    assert result.base + sum(part.weight for part in result.parts) == pytest.approx(10)
    assert result.r2 == pytest.approx(1)


@pytest.mark.parametrize("selection", ["auto", "forward", "highest", "lasso"])
def test_each_selection_keeps_the_parts_that_matter(rows, selection):
    explainer = Explainer(lambda r: 1e-6 * (r.x + r.gappy.isna()), rows)
    result = explainer.lime({**ROW, "colour": "red"}, features=2, selection=selection)
    assert set(parts(result)) == {"x", "gappy"}


def test_a_poor_fit_and_a_flat_model_raise_notices(rows):
    assert codes(Explainer(lambda r: np.sin(9 * r.x * r.y), rows).lime(ROW)) == ["poor-fit"]
    assert codes(Explainer(lambda r: r.constant, rows).lime(ROW)) == ["flat"]


def test_samples_that_all_miss_the_instance_are_no_perfect_fit(rows):
    result = Explainer(lambda r: 1.0 * (r.x > 10), rows).lime({**ROW, "x": 20})
    assert (result.r2, codes(result)) == (0, ["out-of-range", "poor-fit"])


def test_r2_is_not_flattered_by_fitting_noise():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 60)))
    result = Explainer(lambda r: np.sin(99 * r.sum(axis=1)), noise).lime(noise.iloc[0], samples=128)
    assert result.r2 < 0


def test_error_bars_match_the_spread_between_seeds(rows):
    explainer = Explainer(lambda r: np.tanh(r.x * (r.y - 50) / 10 + r.gappy.fillna(1)), rows)
    runs = [parts(explainer.lime(ROW, samples=1024, seed=seed)) for seed in range(30)]
    for name in ("x", "y", "gappy", "colour"):
        stated = np.sqrt(np.mean([run[name].stderr ** 2 for run in runs]))
        assert 0.65 < stated / np.std([run[name].weight for run in runs], ddof=1) < 1.5


def test_a_compiled_model_gets_the_weights_and_errors_of_its_black_box(rows):
    inputs = rows[["x", "y"]]
    tree = DecisionTreeRegressor(max_depth=5, random_state=0).fit(inputs, rows.x * rows.y)
    fast, slow = (
        Explainer(model, inputs).lime(inputs.iloc[0], samples=1001)
        for model in (tree, lambda r: tree.predict(r))
    )
    assert (fast.predictor, slow.predictor) == ("compiled", "model")
    assert fast.r2 == pytest.approx(slow.r2)
    for found, wanted in zip(fast.parts, slow.parts, strict=True):
        assert (found.weight, found.stderr) == pytest.approx((wanted.weight, wanted.stderr))


def test_two_words_have_the_weights_of_the_definition():
    def model(texts):
        return [float("not" in text and "bad" in text) for text in texts]

    masks = np.array(
        [[a in kept for a in range(2)] for n in range(3) for kept in combinations(range(2), n)]
    )
    chances = np.where(masks.sum(axis=1) == 1, 1 / 6, 1 / 3)
    closeness = np.exp(-(((1 - np.sqrt(masks.mean(axis=1))) / (0.25 * 2**0.5)) ** 2))
    expected = LinearRegression().fit(masks, masks.all(axis=1), chances * closeness).coef_
    result = Explainer(model, kind="text").lime("not bad", surrogate="least-squares")
    assert [part.weight for part in result.parts] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    "keywords",
    [
        {"features": 0},
        {"samples": 3},
        {"width": 1e-9, "sampling": "around-mean"},
        {"distance": "cosine"},
        {"boost": 2},
    ],
)
def test_bad_settings_are_named(rows, keywords):
    with pytest.raises(XaiError, match=next(iter(keywords))):
        Explainer(lambda r: r.x, rows).lime(ROW, **keywords)
