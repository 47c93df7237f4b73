"""`validate` and `compare`, against the models' own answers."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from xai_desktop.cli import main
from xai_desktop.workspace.saved.recovery import RecoveryFile

INPUTS = ["debt", "age"]


def sample(seed, shift=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({name: random.normal(50, 10, 400).round(1) for name in INPUTS})
    table["debt"] += shift
    table["region"] = random.choice(["north", "south"], 400)
    is_bad = random.logistic(size=400) < (table.debt - 55) / 6
    return table.assign(result=np.where(is_bad, "bad", "good"))


NOW, LATER = sample(0), sample(1, shift=5)
LINEAR = LogisticRegression().fit(NOW[INPUTS], NOW.result)
TREE = DecisionTreeClassifier(max_depth=2).fit(NOW[INPUTS], NOW.result)
IS_BAD = NOW.result == "bad"


def risk(model, table=NOW):
    return model.predict_proba(table[INPUTS])[:, 0]


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joblib.dump(LINEAR, "linear.pkl")
    joblib.dump(TREE, "tree.pkl")
    NOW.to_csv("now.csv", index=False)
    LATER.drop(columns="result").to_csv("later.csv", index=False)

    def run(words, code=0):
        command, *flags = words.split()
        source = "--model linear.pkl --data now.csv --label result --event bad --cutoff 0.3"
        found = main([command, *source.split(), *flags])
        out, error = capsys.readouterr()
        assert found == code, error
        return error if code else json.loads(out) if "--json" in flags else out

    return run


def test_validate(run):
    found, scores = run("validate --by region --json"), risk(LINEAR)
    auc = metrics.roc_auc_score(IS_BAD, scores)
    assert {name: each["value"] for name, each in found["metrics"].items()} == pytest.approx(
        {
            "auc": auc,
            "gini": 2 * auc - 1,
            "ks": ks_2samp(scores[IS_BAD], scores[~IS_BAD]).statistic,
            "brier": metrics.brier_score_loss(IS_BAD, scores),
            "log_loss": metrics.log_loss(IS_BAD, scores),
            "average_precision": metrics.average_precision_score(IS_BAD, scores),
        }
    )
    rates = pd.Series(scores < 0.3).groupby(NOW.region).mean()
    groups = {each["level"]: each["ratio"]["value"] for each in found["groups"]}
    assert groups == pytest.approx((rates / rates.max()).to_dict())
    assert (found["weak_segments"], found["notices"]) == ([], [])


def test_two_models(run):
    found, first, other = run("compare --other-model tree.pkl --json"), risk(LINEAR), risk(TREE)
    gain = metrics.roc_auc_score(IS_BAD, other) - metrics.roc_auc_score(IS_BAD, first)
    assert found["auc_difference"]["value"] == pytest.approx(gain)
    assert found["swaps"] == {
        "flagged_by_first_only": ((first >= 0.3) & (other < 0.3)).sum(),
        "flagged_by_other_only": ((first < 0.3) & (other >= 0.3)).sum(),
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "first", "other"),
    [
        ("--other-data later.csv", NOW, LATER),
        ("--split debt>50", NOW[NOW.debt <= 50], NOW[NOW.debt > 50]),
        ("--row 0 --other-row 9", NOW[:1], NOW[9:10]),
    ],
)
def test_the_parts_add_up_to_the_shift(run, flags, first, other):
    found = run(f"compare {flags} --json")
    assert found["shift"] == pytest.approx(risk(LINEAR, other).mean() - risk(LINEAR, first).mean())
    assert sum(part["weight"] for part in found["parts"]) == pytest.approx(found["shift"])
    assert found["parts"][0]["name"] == "debt"
    assert len(first) == 1 or found["psi"]["debt"] > 0.15 > found["psi"]["age"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("validate --by county", "no column “county”"),
        ("validate --where result=good", "“bad”"),
        ("validate --cutoff 30", "from 0 to 1"),
        ("validate --event ugly", "no class “ugly”"),
        ("validate --report now.csv", "now.csv"),
        ("compare --other-data thin.csv", "thin.csv: .*“age”"),
        ("compare --row 0 --other-row 400", "no row 400"),
        ("compare --other-row 4", "go together"),
    ],
)
def test_a_fault_is_named(run, words, cause):
    LATER.drop(columns="age").to_csv("thin.csv", index=False)
    assert pd.Series([run(words, code=2)]).str.contains(cause).item()


@pytest.mark.slow
def test_the_text_and_the_report_have_the_same_figure(run, tmp_path):
    auc = f"{metrics.roc_auc_score(IS_BAD, risk(LINEAR)):.3f}"
    assert auc in run("validate --report report.html")
    assert auc in (tmp_path / "report.html").read_text(encoding="utf-8")


def codes(found):
    return [notice["code"] for notice in found["notices"]]


@pytest.mark.slow
@pytest.mark.parametrize("dropped", [[], ["result"]])
def test_other_data_is_not_checked_against_an_outcome_of_its_own(run, dropped):
    other = LATER.assign(default=np.where(LATER.result == "bad", "good", "bad"))
    other.drop(columns=dropped).to_csv("other.csv", index=False)
    assert codes(run("compare --other-data other.csv --json")) == ["unshared-columns"] * (
        1 + len(dropped)
    )


@pytest.mark.slow
def test_an_outcome_of_1_and_2_is_told_in_its_own_codes(run):
    joblib.dump(LogisticRegression().fit(NOW[INPUTS], IS_BAD * 1), "linear.pkl")
    NOW.assign(result=IS_BAD + 1).to_csv("now.csv", index=False)
    text = run("validate --event 2")
    assert f"{IS_BAD.sum()} of them “result = 2”" in text
    errors = text[text.index("The largest errors") :].splitlines()[3:8]
    assert all({*line.split()[2:4]} == {"1", "2"} for line in errors)
    assert codes(run("validate --event 2 --json")) == []
    assert codes(run("validate --event 1 --json")) == ["event-spelling"]


@pytest.mark.slow
def test_too_few_rows_are_not_said_to_have_no_weak_segment(run):
    NOW[:30].to_csv("now.csv", index=False)
    found = run("validate --json")
    assert (found["weak_segments"], codes(found)) == ([], ["not-worked-out"])
    assert "takes 40 rows" in found["notices"][0]["text"]
    assert "Rules were sought" not in run("validate")


@pytest.mark.slow
def test_approvals_say_which_event_was_guessed(run, capsys):
    words = "validate --model linear.pkl --data now.csv --label result --by region --json"
    main(words.split())
    (notice,) = json.loads(capsys.readouterr().out)["notices"]
    assert notice["code"] == "event-guessed"
    assert "“bad”" in notice["text"]


@pytest.mark.slow
def test_without_groups_nothing_asks_for_them(run, capsys):
    source = "validate --model linear.pkl --data now.csv --label result"
    assert (main(source.split()), capsys.readouterr().err) == (0, "")


@pytest.mark.slow
def test_a_level_without_a_code_is_not_scored_in_silence(run):
    coded = NOW[INPUTS].assign(region=(NOW.region == "south") * 1)
    joblib.dump(DecisionTreeClassifier(random_state=0).fit(coded, NOW.result), "linear.pkl")
    LATER.assign(region=LATER.region.mask(LATER.index < 40, "west")).to_csv("new.csv", index=False)
    assert "unread-cells" in codes(run("compare --other-data new.csv --json"))


@pytest.mark.slow
def test_outcomes_that_are_not_known_yet_are_no_mismatch(run):
    LATER.assign(result=np.nan).to_csv("new.csv", index=False)
    assert codes(run("compare --other-data new.csv --json")) == []


@pytest.mark.slow
def test_a_command_leaves_no_unsaved_work_for_the_window_to_offer(run, monkeypatch):
    monkeypatch.setattr("xai_desktop.workspace.saved.saver._NEWS_SECONDS", 0)
    run("compare --other-model tree.pkl --report report.html")
    assert RecoveryFile.abandoned() is None


@pytest.mark.slow
def test_margins_are_compared_with_probabilities_by_rank_and_decision(run):
    joblib.dump(ridge := RidgeClassifier().fit(NOW[["debt"]], NOW.result), "ridge.pkl")
    found, margins = (
        run("compare --other-model ridge.pkl --json"),
        ridge.decision_function(NOW[["debt"]]),
    )
    gain = metrics.roc_auc_score(IS_BAD, -margins) - metrics.roc_auc_score(IS_BAD, risk(LINEAR))
    assert found["auc_difference"]["value"] == pytest.approx(gain)
    assert found["swaps"]["flagged_by_first_only"] == ((risk(LINEAR) >= 0.3) & (margins > 0)).sum()
    run("compare --other-model ridge.pkl --report both.html")


@pytest.mark.slow
def test_a_serial_number_has_no_drift(run):
    NOW.assign(loan_id=range(400)).to_csv("now.csv", index=False)
    LATER.assign(loan_id=range(400, 800)).to_csv("later.csv", index=False)
    assert "loan_id" not in run("compare --other-data later.csv --json")["psi"]
