"""The printed table is read back as a person would, and must give the model's own scores."""

import operator
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

from tests import hmeq_models, real_data
from tests.cohorts import of_model, shown
from xai_desktop.workspace.exhibits.exhibit import NothingChosen

SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


def meets(values, text):
    if text == "missing" or text == "any value":
        return values.isna() == (text == "missing")
    if values.dtype.kind not in "ifM":
        return values.astype(str) == text
    read = (
        pd.Timestamp
        if values.dtype.kind == "M"
        else lambda t: float(t.replace(",", "").replace("−", "-"))
    )
    if text[0] not in SIGNS:
        ends = text.split(" to ")
        return values.between(read(ends[0]), read(ends[-1]))
    return np.all([SIGNS[part[0]](values, read(part[2:])) for part in text.split(" and ")], axis=0)


def by_hand(display, data):
    card = display.json["scorecard"]
    total, met = np.full(len(data), card["base"]), {}
    for line in card["lines"]:
        values = data[line["input"]]
        if line["value"] == "for each unit":
            rows, total = values.notna(), total + line["points"] * values.fillna(0)
        else:
            rows = meets(values, line["value"])
            total = total + line["points"] * rows
        assert rows.sum() == line["rows"]
        met[line["input"]] = met.get(line["input"], 0) + np.asarray(rows, int)
    assert all((times == 1).all() for times in met.values())
    return np.asarray(total)


def scaled(probability, points=600, odds=50, doubling=20):
    return points + doubling * np.log2((1 - probability) / probability / odds)


def table(rows=300):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "debt": np.where(random.random(rows) < 0.1, np.nan, random.normal(30, 20, rows)),
            "age": random.integers(18, 80, rows),
            "job": random.choice(["a", "b", "c"], rows),
        }
    )


def values_of(display, name):
    return [line["value"] for line in display.json["scorecard"]["lines"] if line["input"] == name]


def test_a_function_gives_its_own_cuts_and_sides_on_the_chosen_scale():
    def model(t):
        odds = 0.7 * (t.debt >= 35.5) - 0.4 * (t.debt <= 0) + t.debt.isna() - 0.3 * (t.age > 40)
        p = expit(odds + 0.2 * (t.job == "b") - 2)
        return np.column_stack([1 - p, p])

    data, scale = table(), {"points": 500, "odds": 10, "doubling": 40}
    display = shown("points", of_model(model, data), **scale)
    assert values_of(display, "debt") == ["≤ 0", "> 0 and < 35.5", "≥ 35.5", "missing"]
    assert values_of(display, "age")[:2] == ["≤ 40", "≥ 41"]
    assert by_hand(display, data) == pytest.approx(scaled(model(data)[:, 1], **scale), abs=1e-6)
    assert f"{scaled(0.5, **scale):.1f} points or fewer" in str(display.conclusions[1].text)


def test_a_logistic_pipeline_gives_points_for_each_unit():
    data = table()
    outcome = (data.age + 20 * (data.job == "a") + np.arange(300) % 50 > 90).astype(int)
    model = real_data.pipeline(data, LogisticRegression()).fit(data, outcome)
    cohort = of_model(model, data.assign(y=outcome), "y")
    display = shown("points", cohort)
    assert values_of(display, "debt") == ["for each unit", "missing"]
    wanted = scaled(model.predict_proba(data)[:, cohort.event])
    assert by_hand(display, data) == pytest.approx(wanted, abs=1e-6)
    line = next(line for line in display.table.lines if line.values[:2] == ("job", "a"))
    assert line.rows.find().tolist() == data.index[data.job == "a"].tolist()
    assert line.values[4].value == pytest.approx((outcome == cohort.event)[data.job == "a"].mean())


@pytest.mark.parametrize("final", [LinearRegression(), PoissonRegressor()])
def test_a_regression_is_in_its_own_units(final):
    data = table()
    model = real_data.pipeline(data, final).fit(data, data.age + 9 * (data.job == "c"))
    display, wanted = shown("points", of_model(model, data)), model.predict(data)
    is_log = isinstance(final, PoissonRegressor)
    assert by_hand(display, data) == pytest.approx(np.log(wanted) if is_log else wanted, abs=1e-4)
    assert ("log value" in str(display.conclusions[1].text)) == is_log


def test_a_code_that_one_row_holds_and_a_date_get_their_lines():
    data = pd.DataFrame({"n": np.arange(2000), "day": pd.date_range("2020-01-01", periods=2000)})

    def model(t):
        return 7.0 * (t.n == 999) + 2 * (t.day >= "2021-03-01")

    display = shown("points", of_model(model, data))
    assert values_of(display, "n")[:3] == ["≤ 998", "999", "≥ 1000"]
    assert values_of(display, "day")[:2] == ["≤ 2021-02-28", "≥ 2021-03-01"]
    assert by_hand(display, data) == pytest.approx(model(data))


def test_a_curve_is_said_to_be_one():
    data = table().dropna()
    display = shown("points", of_model(lambda t: np.tanh(t.debt / 30) + t.age, data))
    assert "debt follow a curve" in str(display.conclusions[2].text)
    lines = [line for line in display.json["scorecard"]["lines"] if line["input"] == "debt"]
    at = np.array([float(line["value"][3:].replace("−", "-")) for line in lines])
    assert np.ptp([line["points"] for line in lines] - np.tanh(at / 30)) < 1e-9


@pytest.mark.parametrize("rare", [False, True])
def test_a_model_that_is_no_sum_gets_true_evidence(rare):
    data = pd.DataFrame(np.random.default_rng(0).integers(1, 60, (3000, 2)), columns=["a", "b"])

    def model(t):
        return (
            t.a
            + t.b
            + 100.0
            * ((t.a == 30) & (t.b == data.b[data.a == 30].iloc[0]) if rare else t.a * t.b > 900)
        )

    with pytest.raises(NothingChosen, match="not a sum") as raised:
        shown("points", of_model(model, data))
    text = str(raised.value).replace("−", "-")
    pattern = (
        r"Changing (\w) from (\d+) to (\d+) adds (\S+) .* row (\d+), but (\S+) to that of (.*)\. On"
    )
    name, before, after, one, row, two, other = re.search(pattern, text).groups()
    claims = [(row, one)] + [(other[4:], two)] * other.startswith("row")
    for at, effect in claims:
        scores = model(data.iloc[[int(at)] * 2].assign(**{name: [int(before), int(after)]}))
        assert scores.iloc[1] - scores.iloc[0] == float(effect)
    assert one != two


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Bins whose width")
@pytest.mark.parametrize("kind", ["bins", "stumps", "lightgbm", "statsmodels"])
def test_models_of_hmeq_add_up(kind):
    train, data = hmeq_models.halves()
    if kind == "statsmodels":
        formula = pytest.importorskip("statsmodels.formula.api")
        data = data[["BAD", "JOB", "CLAGE", "DELINQ"]].dropna().reset_index(drop=True)
        model = formula.logit("BAD ~ JOB + CLAGE + I(DELINQ > 0)", train).fit(disp=0)
        wanted = model.predict(data).to_numpy()
    else:
        model = hmeq_models.scorecard()
        if kind != "bins":
            train, data = (
                t.astype(dict.fromkeys(hmeq_models.WORDS, "category")) for t in (train, data)
            )
            model = hmeq_models.booster(max_depth=1, learning_rate=0.4)
        if kind == "lightgbm":
            model = pytest.importorskip("lightgbm").LGBMClassifier(
                num_leaves=2, verbose=-1, n_jobs=1
            )
            model.fit(train.drop(columns="BAD"), train.BAD)
        wanted = model.predict_proba(data.drop(columns="BAD"))[:, 1].astype(float)
    display = shown("points", of_model(model, data, "BAD"))
    readable = np.abs(logit(wanted)) < 6  # beyond that, a float32 probability has few digits
    assert by_hand(display, data)[readable] == pytest.approx(scaled(wanted)[readable], abs=5e-3)
    assert display.json["scorecard"]["largest_error"] < 1e-3


def test_values_with_the_fewest_points_have_exactly_none():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"kind": rng.choice(list("abcd"), 400), "age": rng.normal(size=400)})

    def model(rows):
        ties = rows["kind"].map({"a": 0.1 + 0.2, "b": 0.3, "c": -0.7, "d": 0.7 - 0.4}).astype(float)
        return (ties + rows["age"]).to_numpy() * -1

    lines = shown("points", of_model(model, table)).json["scorecard"]["lines"]
    points = {each["value"]: each["points"] for each in lines if each["input"] == "kind"}
    assert [points[level] for level in "abd"] == [0, 0, 0]
