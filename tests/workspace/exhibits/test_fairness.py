import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix

from tests import planted
from tests.cohorts import of_model, of_scores, shown
from tests.compared import said_in
from tests.planted import classified, regressed
from xai_desktop.errors import XaiError
from xai_desktop.workspace.exhibits.exhibit import NothingChosen

pytestmark = pytest.mark.filterwarnings("error")
OF_CLASSES = ["approval_by_group", "error_rates_by_group", "calibration_by_group"]


def groups(cohort, by):
    return json.loads(json.dumps(shown("approval_by_group", cohort, by=by).json, allow_nan=False))[
        "groups"
    ]


def with_rates(**counts):
    """Each level's approved rows and all its rows. There are no outcomes."""
    levels = np.repeat([*counts], [rows for _, rows in counts.values()])
    score = np.concatenate([np.arange(rows) >= approved for approved, rows in counts.values()])
    cohort = of_scores(score, np.full(len(score), np.nan), table=pd.DataFrame({"g": levels}))
    return replace(cohort, outcome=None)


@pytest.mark.parametrize("weighted", [False, True])
def test_rates_and_ratios_follow_their_definitions(weighted):
    cohort = replace(classified(0, 1000, weighted=weighted), cutoff=0.2)
    table = cohort.table.assign(w=1 if cohort.weights is None else cohort.weights)
    approved = (table["w"] * (cohort.score < 0.2)).groupby(table["kind"]).sum()
    rates = approved / table.groupby("kind")["w"].sum()
    errors = shown("error_rates_by_group", cohort, by="kind").json["group_errors"]
    calibration = shown("calibration_by_group", cohort, by="kind").json["group_calibration"]
    for group, error, fit in zip(groups(cohort, "kind"), errors, calibration, strict=True):
        own = (table["kind"] == group["level"]).to_numpy()
        weights, truth = table["w"][own], table["y"][own]
        assert group["rows"] == own.sum()
        assert group["approval_rate"]["value"] == pytest.approx(rates[group["level"]])
        assert group["ratio"]["value"] == pytest.approx(rates[group["level"]] / rates.max())
        assert group["ratio"]["low"] <= group["ratio"]["value"] <= group["ratio"]["high"] <= 1
        shares = confusion_matrix(
            truth, cohort.flagged[own], sample_weight=weights, normalize="true"
        )
        assert error["false_positive_rate"]["value"] == pytest.approx(shares[0, 1])
        assert error["false_negative_rate"]["value"] == pytest.approx(shares[1, 0])
        assert fit["excess"]["value"] == pytest.approx(
            np.average(truth - cohort.score[own], weights=weights)
        )


def test_the_rate_has_the_exact_interval_and_needs_no_outcomes():
    cohort = with_rates(a=(30, 100), b=(80, 100))
    rate = groups(cohort, "g")[0]["approval_rate"]
    assert (rate["low"], rate["high"]) == pytest.approx(binomtest(30, 100).proportion_ci())
    with pytest.raises(XaiError, match="needs known outcomes"):
        shown("error_rates_by_group", cohort, by="g")


@pytest.mark.parametrize(
    ("counts", "said"),
    [
        ({"a": (30, 100), "b": (80, 100)}, "That is below four fifths"),
        ({"a": (62, 100), "b": (80, 100)}, "do not settle"),
        ({"a": (780, 1000), "b": (800, 1000)}, "only a rule of thumb"),
        ({"a": (0, 100), "b": (0, 100)}, "no rates to compare"),
        ({"a": (0, 100), "b": (50, 100)}, "a ratio of 0.000"),
        ({"a": (500, 1000), "b": (510, 1000), "c": (2, 2)}, "of “b”: a ratio of 0.980"),
        ({"a": (1, 1), "b": (0, 1)}, "Fewer than 30 rows to judge by: “a” and “b”"),
    ],
)
def test_the_verdict_is_no_surer_than_the_interval(counts, said):
    assert said in said_in(shown("approval_by_group", with_rates(**counts), by="g"))


def test_gaps_set_no_standard_in_words_but_are_judged():
    for approved, said in ((990, "of “b”: a ratio of 0.875"), (100, "of “missing” are approved")):
        cohort = with_rates(a=(700, 1000), b=(800, 1000), gap=(approved, 1000))
        cohort.table.loc[cohort.table["g"] == "gap", "g"] = None
        assert said in said_in(shown("approval_by_group", cohort, by="g"))
        assert groups(cohort, "g")[0]["ratio"]["value"] == pytest.approx(700 / max(approved, 800))


def test_levels_are_the_users_own_and_numbers_and_dates_are_binned():
    cohort = classified(0, 900)
    cohort.table["code"] = np.resize([1, 2, 7, np.nan], 900)
    cohort.table["flag"] = np.resize([True, False], 900)
    cohort.table["many"] = np.resize(np.arange(400), 900).astype(str)
    assert [each["level"] for each in groups(cohort, "code")] == [1, 2, 7, None]
    assert [each["level"] for each in groups(cohort, "FLAG")] == [False, True]
    assert groups(cohort, "many")[-1]["level"] == "341 others"
    assert groups(cohort, "day")[-1]["level"].startswith("after 202")
    binned = groups(cohort, "gappy")
    assert (len(binned), binned[-1]["rows"]) == (5, cohort.table["gappy"].isna().sum())


@pytest.mark.parametrize("name", OF_CLASSES)
def test_what_is_lacking_is_named(name):
    cohort = classified(0, 400)
    with pytest.raises(NothingChosen):
        shown(name, cohort)
    with pytest.raises(XaiError, match="no column “sex”"):
        shown(name, cohort, by="sex")
    kinds = cohort.table["kind"].to_numpy()
    with pytest.raises(XaiError, match="“kind” is a in every row"):
        shown(name, cohort.only(kinds == "a"), by="kind")
    assert "No rows to judge by: “e”" in said_in(shown(name, cohort.only(kinds != "e"), by="kind"))
    odd = replace(cohort, truth=np.where(kinds == "b", np.nan, 0.0))
    json.dumps(shown(name, odd, by="kind").json, allow_nan=False)


def test_calibration_tells_a_groups_fault_from_everyones():
    def verdict(chance):
        return said_in(shown("calibration_by_group", classified(0, 8000, chance), by="kind"))

    assert verdict(None).startswith("No group's share")
    assert "At like scores" not in verdict(lambda _, p: p**0.5)
    assert "more common in “c”" in verdict(
        lambda table, p: np.where(table["kind"] == "c", p**0.5, p)
    )
    # Its mean is right, as the two sides of the cutoff cancel.
    assert "rows of “d”" in verdict(lambda table, p: np.where(table["kind"] == "d", p.mean(), p))


def test_numbers_by_group():
    cohort = regressed(0, 1000, lambda table, noise: noise + (table["kind"] == "e"))
    frame = cohort.table.assign(score=cohort.score, error=cohort.score - cohort.truth)
    means = frame.groupby("kind")[["score", "error"]].mean()
    predicted = shown("prediction_by_group", cohort, by="kind")
    assert [each["mean_prediction"]["value"] for each in predicted.json["groups"]] == pytest.approx(
        means["score"].tolist()
    )
    assert "no gap" in said_in(predicted)
    errors = shown("errors_by_group", cohort, by="kind")
    assert [each["mean_error"]["value"] for each in errors.json["group_errors"]] == pytest.approx(
        means["error"].tolist()
    )
    assert "for “e”, a gap of" in said_in(errors)


def test_proxies_alone_together_and_none():
    random = np.random.default_rng(0)
    table = planted.table_of(random, 2000)
    inputs = [key for key in table if key != "day"]
    table["echo"] = table["x2"] + random.normal(size=2000) > 0
    table["pair"] = table["x0"] * table["x1"] * (table["x0"] > -1) > 0
    table["noise"] = random.choice(["f", "m"], 2000)
    table["tiny"] = np.arange(2000) < 8
    cohort = of_model(lambda rows: rows["x0"].to_numpy(), table, inputs=inputs)
    (echo,) = shown("proxies", cohort, by="echo").json["proxies"]
    assert echo["name"] == "x2"
    assert echo["auc"]["value"] == pytest.approx(5 / 6, abs=0.04)  # for a correlation of √½
    assert shown("proxies", cohort, by="pair").json["all_inputs_auc"]["low"] > 0.9
    noise = shown("proxies", cohort, by="noise")
    assert noise.json["proxies"] == []
    assert "Together" not in said_in(noise)
    assert "“kind” is itself an input" in said_in(shown("proxies", cohort, by="kind"))
    with pytest.raises(XaiError, match="“tiny” are too small"):
        shown("proxies", cohort, by="tiny")


@pytest.mark.slow
@pytest.mark.parametrize("name", planted.RATES)
def test_the_ratio_is_covered_whichever_group_comes_out_highest(name):
    assert planted.ratio_coverage(*planted.RATES[name], 400) >= 0.93
    assert planted.ratio_coverage(*planted.RATES[name], 400, weighted=True) >= 0.92


@pytest.mark.slow
def test_chance_seldom_makes_a_gap_or_a_proxy():
    assert planted.false_gaps(0.3, [30, 100, 100, 300, 1000, 1000], 400) <= 24
    assert planted.false_proxies(600, 30) <= 1


def test_a_group_that_is_a_bare_code_is_named_with_its_column():
    verdict = shown("approval_by_group", with_rates(**{"0": (30, 100), "1": (60, 100)}), by="g")
    assert "of “g = 0” are approved, against 60.0" in str(verdict.conclusions[0].text)
