import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_error, roc_auc_score

from tests.cohorts import of_model, shown
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.robustness import noisy, upset
from xai_desktop.engine.validation.varying import Varied


def table(rows=400):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, rows))
    y = (random.random(rows) < expit(2 * a + b - 1)).astype(int)
    return pd.DataFrame({"a": a, "b": b, "y": y, "w": random.lognormal(0, 0.6, rows)})


def filling(t):
    a, b = np.nan_to_num(t[["a", "b"]].to_numpy(), nan=0.5).T
    p = expit(2 * a + b - 1)
    return np.column_stack([1 - p, p])


def test_noise_keeps_values_real_and_has_the_stated_size():
    random, rows = np.random.default_rng(0), 6000
    data = pd.DataFrame(
        {
            "amount": np.where(random.random(rows) < 0.1, np.nan, random.normal(0, 50, rows)),
            "term": random.choice([12, 24, 60], rows),
            "day": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(900, size=rows), "D"),
            "job": random.choice(list("abcd"), rows),
        }
    )
    sample = Varied.of(of_model(lambda t: t.term * 1.0, data), 0)
    moved = np.column_stack([noisy(sample, at, 0.2) for at in range(4)])
    assert (np.isnan(moved) == np.isnan(sample.cells)).all()
    for new, old in zip(moved.T, sample.cells.T, strict=True):
        assert np.isin(new[~np.isnan(new)], old).all()
    changes = moved - sample.cells
    assert np.nanstd(changes[:, 0]) == pytest.approx(10, rel=0.05)
    assert 0.05 < (changes[:, 1] != 0).mean() < 0.2
    assert (changes[:, 3] != 0).mean() == pytest.approx(0.2 * 0.75, abs=0.02)
    for at in range(4):
        np.testing.assert_array_equal(noisy(sample, at, 0), sample.cells[:, at])


def test_the_figures_for_a_gap_are_the_models_own():
    data = table()
    display = shown("gaps_by_column", of_model(filling, data, "y", ["a", "b"], weights="w"))
    before, after = filling(data)[:, 1], filling(data.assign(a=np.nan))[:, 1]
    flipped = (before >= 0.5) != (after >= 0.5)
    aucs = [roc_auc_score(data.y, each, sample_weight=data.w) for each in (before, after)]
    means = [np.average(x, weights=data.w) for x in (flipped, abs(after - before), after - before)]
    found = display.json["gaps_by_column"]["a"]
    assert [each["value"] for each in found.values()] == pytest.approx([*means, aucs[1] - aucs[0]])
    rows = display.conclusions[0].rows.find()
    assert sorted(rows) == np.flatnonzero(flipped).tolist()
    assert (np.diff(abs(after - before)[rows]) <= 0).all()


def test_a_regression_is_judged_by_its_error():
    data = table().assign(y=lambda t: 3 * t.a + t.w)
    model = LinearRegression().fit(data[["a", "b"]], data.y)
    cohort = of_model(model, data, "y", ["a", "b"])
    sample = Varied.of(cohort, 4)
    moved = pd.DataFrame({name: noisy(sample, at, 0.3) for at, name in enumerate("ab")})
    errors = (
        mean_absolute_error(data.y[sample.rows], model.predict(moved)),
        mean_absolute_error(data.y, model.predict(data[["a", "b"]])),
    )
    found = shown("noise", cohort, noise=0.3, seed=4).json["noise"]
    assert (found["flips"], found["error_change"]["value"]) == (
        None,
        pytest.approx(errors[0] - errors[1]),
    )
    assert [*shown("noise_by_column", cohort).json["noise_by_column"]] == ["a", "b"]


def test_a_model_that_refuses_gaps_is_a_finding():
    data = table()
    model = LogisticRegression().fit(data[["a", "b"]], data.y)
    display = shown("gaps_by_column", of_model(model, data, "y", ["a", "b"]))
    assert "a gap in any input" in str(display.conclusions[0].text)

    cohort = of_model(lambda t: t.a + t.b.fillna(0), data, inputs=["a", "b"])
    display = shown("gaps_by_column", cohort)
    assert "no score with a gap in a." in str(display.conclusions[1].text)
    assert display.json["gaps_by_column"]["b"]["size"]["value"] == pytest.approx(
        data.b.abs().mean()
    )


def test_of_several_classes_any_change_of_the_winner_is_a_flip():
    def model(t):
        return np.eye(3)[np.digitize(t.a.fillna(0), [-1, 1])]

    data = table()
    found = shown("gaps_by_column", of_model(model, data, inputs=["a"])).json["gaps_by_column"]
    assert found["a"]["flips"]["value"] == pytest.approx((data.a.abs() > 1).mean())


@pytest.mark.slow
@pytest.mark.parametrize("weights", ["", "w"])
def test_intervals_cover(weights):
    data = table(200_000)
    everyone = Varied.of(of_model(filling, data, "y", ["a", "b"], weights=weights), 0, len(data))
    cells = np.column_stack([noisy(everyone, at, 0.2) for at in range(2)])

    def figures(some):
        sample = everyone.only(some)
        found = finish(upset(sample, sample.cohort.scores[sample.places], cells[some]))
        return np.array([found.flips, found.size, found.shift, found.quality_change])

    truth = figures(slice(None))[:, 0]
    found = np.array([figures(slice(at, at + 500)) for at in range(0, len(data), 500)])
    covered = ((found[..., 1] <= truth) & (truth <= found[..., 2])).mean(axis=0)
    print(covered)
    assert covered.min() > 0.92
