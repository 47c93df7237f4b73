import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest, ttest_1samp
from sklearn import metrics
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.inspection import permutation_importance

from tests import oracle
from tests.benchmarks.overview import held_out_anchors
from tests.real_data import shared
from tests.small_pictures import redness
from xai_desktop import Explainer, read_table
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.compiled import warm_up
from xai_desktop.engine.overview.effects import effect_steps
from xai_desktop.engine.overview.importance import REPEATS, disagreements, measures
from xai_desktop.engine.overview.rule_book import rule_book_steps
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.speed import ModelSpeed
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.examples.loans import ID, INPUTS, OUTCOME, applicants
from xai_desktop.workspace.images.pairing import images_from_files
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.overview.groups import Grouping, compare
from xai_desktop.workspace.overview.quality import Answers, quality, quality_findings
from xai_desktop.workspace.state import Source


def surveyed(source, model=None, table=None):
    warm_up()
    return Survey.of(advance(Pieces(source, model, table))[1])


def fitted(table, outcome=OUTCOME):
    model = GradientBoostingClassifier(n_estimators=25, random_state=0)
    model.fit(table.drop(columns=outcome), table[outcome])
    return surveyed(Source(model="m", data="d", outcome=outcome), as_model(model), table)


def result(steps):
    return last(step for step in steps if step is not None)


def review(survey):
    effects = result(survey.effects(survey.pairing.event, ()))
    return {each.code: each for each in result(survey.review(effects)).findings}


def answers(survey):
    count = len(survey.pairing.table)
    return Answers(last(survey.pairing.score_steps()), np.arange(count), count)


@pytest.fixture(scope="module")
def small():
    return fitted(applicants(800).drop(columns=ID))


@pytest.mark.slow
def test_spending_takes_credit_but_is_not_needed():
    survey = surveyed(Source(example="loans"))
    effects, at = result(survey.effects(0, ())), INPUTS.index("Total spending")
    found = measures(effects, survey.trees, last(survey.permutation(())))
    shares = {each.key: each.shares[at] for each in found}
    assert min(shares["shap"], shares["gain"]) > 0.05 > 0.02 > shares["permutation"]
    assert "gains little" in disagreements(effects.names, found)[at]
    noted = review(survey)
    assert set(noted) == {"shared", "clean"}
    assert noted["shared"].join == ("Monthly income", "Total spending")


@pytest.mark.slow
def test_duration_dominates_the_bank_model():
    path = shared("data/bank/bank.csv")
    noted = review(surveyed(Source(data=str(path), outcome="y"), table=read_table(path)))
    assert "“duration”" in noted["dominant"].title
    assert "clean" not in noted


@pytest.mark.parametrize("kind", ["noisy", "copied"])
def test_a_planted_leak_is_found(kind):
    table, random = applicants(800).drop(columns=ID), np.random.default_rng(1)
    bad = (table[OUTCOME] == "default").to_numpy()
    leak = (
        bad + random.normal(0, 0.3, 800) if kind == "noisy" else bad ^ (random.random(800) < 0.05)
    )
    assert "“Reminders”" in review(fitted(table.assign(Reminders=leak * 1.0)))["leak"].title


def test_a_leak_with_a_copy_is_found():
    table = applicants(800).drop(columns=ID)
    leak = (table[OUTCOME] == "default") + np.random.default_rng(1).normal(0, 0.4, 800)
    assert "leak" in review(fitted(table.assign(Reminders=leak, Fees=5 * leak)))


def test_clean_models_raise_no_leak(small):
    assert "clean" in review(small)
    for load in (load_iris, load_breast_cancer):  # easy problems, where single columns do well
        assert not {"leak", "id"} & set(review(fitted(load(as_frame=True).frame, "target")))


def test_an_id_and_an_ignored_column_are_named():
    table = applicants(800).drop(columns=ID).sort_values("Debt-to-income ratio")
    table = table.drop(columns="Debt-to-income ratio").assign(Ticket=np.arange(800), Branch=7)
    noted = review(fitted(table.sample(frac=1, random_state=0).reset_index(drop=True)))
    assert noted["id"].title == "“Ticket” looks like an ID"
    assert noted["ignored"].title == "The model ignores “Branch”"


def test_permutation_importance_is_scikit_learns(small):
    rows, model = small.pairing.table.iloc[small.labelled()], small.pairing.model.estimator
    options = {"scoring": "roc_auc", "n_repeats": 1}
    wanted = [
        permutation_importance(model, rows[INPUTS], rows[OUTCOME], random_state=seed, **options)
        for seed in range(REPEATS)
    ]
    found = [drop.value for drop in last(small.permutation(())).drops]
    np.testing.assert_allclose(found, np.mean([w.importances_mean for w in wanted], 0), atol=1e-5)


def test_streamed_values_belong_to_their_rows(small):
    table, explainer = small.pairing.table, small.pairing.explainer
    effects = result(small.effects(0, (tuple(INPUTS[1:3]),)))
    wanted = explainer.shap_table(table, "default", groups=[INPUTS[1:3]], background="all").values
    np.testing.assert_allclose(effects.values, wanted.iloc[effects.rows], atol=1e-9)
    assert sorted(effects.rows) == list(range(800))


def test_interaction_values_are_xgboosts_own():
    xgboost = pytest.importorskip("xgboost")
    table = applicants(500)
    rows = table[INPUTS]
    model = xgboost.XGBClassifier(n_estimators=20, max_depth=4, n_jobs=1)
    model.fit(rows, table[OUTCOME] == "default")
    steps = effect_steps(
        Explainer(model, rows).domain, rows, 1, ShapSettings(mode="path"), pairs=True
    )
    found = result(steps)
    wanted = model.get_booster().predict(xgboost.DMatrix(rows), pred_interactions=True)
    np.testing.assert_allclose(found.values, wanted[found.rows, :-1, :-1], atol=2e-5)


def test_the_partner_is_the_column_that_interacts():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)), columns=[*"abc"])
    domain = Explainer(lambda t: t["a"] * t["c"] + 3 * t["b"], rows).domain
    effects, pairs = (
        result(effect_steps(domain, rows, None, ShapSettings(background=10), pairs=both))
        for both in (False, True)
    )
    assert effects.partner(0, pairs) == effects.partner(0, None) == 2
    assert effects.partner(1, pairs) is None


def test_quality_equals_scikit_learns(small):
    table, model = small.pairing.table, small.pairing.model.estimator
    found, risk = quality(answers(small), 0), model.predict_proba(table[INPUTS])[:, 0]
    bad = table[OUTCOME] == "default"
    own = metrics.confusion_matrix(table[OUTCOME], model.predict(table[INPUTS]))
    np.testing.assert_array_equal(found.confusion(), own)
    np.testing.assert_array_equal(found.confusion(0.2), metrics.confusion_matrix(~bad, risk < 0.2))
    assert found.auc.value == pytest.approx(metrics.roc_auc_score(bad, risk))
    assert found.rates(0.2)["recall"].value == pytest.approx(metrics.recall_score(bad, risk >= 0.2))
    assert sum(seen.value * seen.rows for _, seen in found.calibration) == pytest.approx(bad.sum())


def test_a_model_that_guesses_is_called_out():
    table = applicants(600).drop(columns=ID).assign(Noise=np.random.default_rng(0).normal(size=600))

    def guess(rows):
        return np.column_stack([expit(3 * rows["Noise"]), expit(-3 * rows["Noise"])])

    model = as_model(guess, ["default", "repaid"])
    survey = surveyed(Source(model="m", data="d", outcome=OUTCOME), model, table)
    codes = [each.code for each in quality_findings(quality(answers(survey), 0))]
    assert codes == ["no-skill", "miscalibrated"]


def test_groups_match_the_table(small):
    table, effects = small.pairing.table, result(small.effects(0, ()))
    table = table.assign(Region=np.resize(["north", "south", None], 800))
    found = compare(table, Grouping("Region", text="Age > 40"), answers(small), 0, effects)
    groups = {group.name: group for group in found.groups}
    assert set(groups) == {"north", "south", "missing", "The rest"}
    north = (table["Region"] == "north") & (table["Age"] > 40)
    group, bad = groups["north"], int((table[OUTCOME][north] == "default").sum())
    assert group.size == north.sum()
    exact = binomtest(bad, group.size).proportion_ci()
    assert group.figures[1][:3] == pytest.approx((bad / group.size, *exact))
    pushes = small.pairing.explainer.shap_table(table[north], "default", background="all").values[
        "Age"
    ]
    assert group.effects[0][1:3] == pytest.approx(ttest_1samp(pushes, 0).confidence_interval())


def test_rules_are_tested_on_rows_that_did_not_find_them(small):
    table, model = small.pairing.table, small.pairing.model.estimator
    book = result(rule_book_steps(small.pairing.domain, table, searches=3, beam=1))
    order = np.random.default_rng(0).permutation(800)
    finding, testing = table.iloc[order[:400]], table.iloc[order[400:]]
    assert book.entries
    for entry in book.entries:
        anchor, meets = entry.anchor, oracle.meets(entry.anchor.rule, testing)
        assert anchor.certified
        assert entry.row in finding.index
        assert anchor.coverage == pytest.approx(oracle.meets(anchor.rule, finding).mean())
        assert entry.coverage.value == pytest.approx(meets.mean())
        kept = model.predict(testing[INPUTS])[meets] == anchor.target
        assert not meets.any() or entry.precision.value == pytest.approx(kept.mean())
    together = np.any([oracle.meets(each.anchor.rule, testing) for each in book.entries], axis=0)
    assert book.totals()[0].value == book.covered[-1] == together.mean()


@pytest.mark.slow
def test_anchors_on_adult_hold_on_held_out_rows():
    precision, _ = held_out_anchors(20)
    assert np.nanmean(precision) >= 0.95


def test_accuracy_is_set_against_always_giving_the_commonest_class():
    table = applicants(600).drop(columns=ID)

    def timid(rows):
        return np.column_stack([low := rows["Debt-to-income ratio"] / 2, 1 - low])

    source = Source(model="m", data="d", outcome=OUTCOME)
    survey = surveyed(source, as_model(timid, ["default", "repaid"]), table)
    codes = [each.code for each in quality_findings(quality(answers(survey), 0))]
    assert codes[:2] == ["skill", "no-gain"]


def test_a_survey_without_rows_says_what_it_needs():
    with pytest.raises(XaiError, match="on many pictures, and none are open"):
        Survey.of(images_from_files(Source(), redness()))


def test_a_speed_that_is_known_is_not_measured_again():
    pairing, speed = advance(Pieces(Source(example="iris")))[1], ModelSpeed(99.0, slow=True)
    assert Survey.of(pairing, speed).speed is speed
