from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import KNNImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from tests.authors import NUMBERS, coded, dummies, fed, findings, inputs_of, outcome_of, people
from tests.real_data import pipeline
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.feeding.pairing import paired, paired_texts
from xai_desktop.engine.preparation import Input, Preparation

AS_THEY_ARE = Preparation(inputs=tuple(Input(name=name, column=name) for name in NUMBERS))


def tidy(table, final=None, outcome=None):
    model = pipeline(inputs_of(table), final or LogisticRegression())
    return model.fit(inputs_of(table), outcome_of(table) if outcome is None else outcome)


def on_scaled(final, table):
    scaled = StandardScaler().set_output(transform="pandas").fit_transform(table[NUMBERS])
    return final.fit(scaled, outcome_of(table))


@pytest.mark.parametrize("rows", [500, 24])
@pytest.mark.parametrize(
    "final", [LogisticRegression(), RandomForestClassifier(10, random_state=0)]
)
def test_raw_values_for_a_model_of_scaled_ones_are_doubtful(final, rows):
    table = people()
    feeding, _ = fed(on_scaled(final, table), table[:rows], preparation=AS_THEY_ARE)
    assert feeding.verdict == "doubtful"
    assert "scaled" in feeding.cause


def test_results_of_a_doubtful_pairing_say_so():
    table = people()
    model = paired(as_model(on_scaled(LogisticRegression(), table)), table, preparation=AS_THEY_ARE)
    result = Explainer(model, table).shap(table.iloc[0])
    assert not result.exact
    assert "doubtful-input" in [each.code for each in result.notices]


@pytest.mark.parametrize("factor", [1000, 12, 0.1, 0.001])
def test_other_units_are_doubtful(factor):
    table = people()
    feeding, _ = fed(tidy(table), table.assign(Income=table["Income"] * factor))
    assert feeding.verdict == "doubtful"
    assert "“Income”" in feeding.cause


@pytest.mark.parametrize(
    "rows",
    [
        lambda t: t,
        lambda t: people(seed=1, gaps=True),
        lambda t: t[:12],
        lambda t: t.nsmallest(60, "Income"),
        lambda t: t[t["Default"] == "Yes"],
        lambda t: t.drop(columns="Default"),
    ],
    ids=["own", "others", "few", "poorest", "one class", "no outcome"],
)
def test_a_tidy_pipeline_is_never_doubted_or_changed(rows):
    model, table = tidy(people(gaps=True)), rows(people(gaps=True))
    feeding, scores = fed(model, table)
    np.testing.assert_allclose(scores, model.predict_proba(table)[:, 1])
    assert feeding.verdict != "doubtful"


def test_a_pipelines_own_imputer_keeps_the_gaps():
    table = people(gaps=True)
    model = make_pipeline(KNNImputer(), RandomForestClassifier(10, random_state=0))
    feeding, scores = fed(model.fit(table[NUMBERS], outcome_of(table)), table)
    np.testing.assert_array_equal(scores, model.predict_proba(table[NUMBERS])[:, 1])
    assert feeding.verdict == "confirmed"


def test_cuts_in_the_tail_of_a_column_of_zeros():
    table = people().assign(Debt=lambda t: (t["Debt"] + 5000).where(t.index % 4 == 0, 0))
    table["Default"] = np.where(table["Debt"].between(5400, 5700), "Yes", table["Default"])
    model = GradientBoostingClassifier(n_estimators=30, random_state=0)
    assert fed(model.fit(table[NUMBERS], outcome_of(table)), table)[0].verdict == "confirmed"


@pytest.mark.parametrize("seed", range(4))
def test_a_weak_model_is_honest(seed):
    table = people()
    noise = np.random.default_rng(seed).permutation(outcome_of(table))
    assert fed(tidy(table, outcome=noise), table)[0].verdict != "doubtful"


@pytest.mark.parametrize(
    "model", [MultinomialNB(), LogisticRegression(class_weight={0: 1, 1: 50}, max_iter=2000)]
)
def test_no_scaler_is_invented_for_an_overconfident_model(model):
    table = people()
    feeding, scores = fed(model.fit(table[NUMBERS], outcome_of(table)), table)
    np.testing.assert_allclose(scores, model.predict_proba(table[NUMBERS])[:, 1])
    assert feeding.verdict != "doubtful"


def test_nothing_confirms_a_model_that_remembers_nothing_and_has_no_outcome():
    table = people()
    feeding, _ = fed(on_scaled(Ridge(), table), table[NUMBERS])
    assert "unconfirmed" in findings(feeding, "open")


def test_two_scalers_that_fit_alike_are_a_guess():
    rows = people()[NUMBERS]
    scalers = {"a.pkl": StandardScaler().fit(rows), "b.pkl": MinMaxScaler().fit(rows)}
    model = LogisticRegression().fit(scalers["a.pkl"].transform(rows), outcome_of(people()))
    assert fed(model, rows, scalers)[0].verdict == "plausible"


def test_an_open_order_stays_doubtful_when_its_preparation_is_used_again():
    table = people()
    model = LogisticRegression(max_iter=2000).fit(coded(table).to_numpy(), outcome_of(table))
    rows = inputs_of(table).assign(Other=np.arange(len(table)) % 7)
    feeding, _ = fed(model, rows, outcome="")
    again, _ = fed(
        model, rows, outcome="", preparation=replace(feeding.preparation, classes=("a", "b"))
    )
    assert "input-order" in findings(feeding, "failed") & findings(again, "failed")


def test_marks_that_were_read_as_one_gap():
    table = people().assign(Area=lambda t: t["Area"].replace({"Rural": "?", "Town": "-"}))
    model = RandomForestClassifier(10, random_state=0).fit(dummies(table), outcome_of(table))
    feeding, _ = fed(model, table.assign(Area=table["Area"].where(table["Area"] == "Urban")))
    assert "unread-cells" in findings(feeding, "failed")


def test_quality_is_the_auc():
    table = people()
    feeding, scores = fed(tidy(table), table)
    assert feeding.quality.value == pytest.approx(roc_auc_score(outcome_of(table), scores))
    assert feeding.quality.low < feeding.quality.value < feeding.quality.high


@pytest.mark.parametrize(
    ("written", "classes", "expected"),
    [
        (("No", "Yes"), (0, 1), {"No": 0, "Yes": 1}),
        (("Repaid", "Lost"), (0, 1), {"Repaid": 0, "Lost": 1}),
        ((0, 1), ("good", "bad"), {"0": 1, "1": 0}),
    ],
)
def test_outcomes_match_classes_with_other_names(written, classes, expected):
    table = people()
    model = tidy(table, outcome=np.array(classes)[outcome_of(table)])
    feeding, _ = fed(model, table.assign(Default=np.array(written)[outcome_of(table)]))
    assert feeding.preparation.outcomes == expected
    assert feeding.quality.value > 0.8


def test_a_model_of_the_log_of_its_outcome():
    table = people()[NUMBERS].assign(Price=lambda t: np.exp(t["Age"] / 10 + np.sin(t.index) / 9))
    model = LinearRegression().fit(table[NUMBERS], np.log(table["Price"]))
    feeding, _ = fed(model, table)
    assert (feeding.preparation.outcome_scale, feeding.verdict) == ("log", "confirmed")


def test_production_scores_confirm_or_list_the_rows():
    table = people()
    model = tidy(table)
    table["Live"] = (100 * model.predict_proba(table)[:, 1]).round(2)
    assert fed(model, table)[0].against == "Live"
    table.loc[[7, 31], "Live"] += 0.02
    feeding, _ = fed(model, table, against="Live")
    assert (feeding.verdict, [each.row for each in feeding.differences]) == ("doubtful", [7, 31])


def test_a_vocabulary_of_stems():
    words = ["happy", "sorry", "mobile", "reply", "message", "prize"]
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(words, 4)) for _ in range(300)]
    stems = {"happy": "happi", "sorry": "sorri", "mobile": "mobil", "message": "messag"}
    stemmed = [" ".join(stems.get(word, word) for word in text.split()) for text in texts]
    model = make_pipeline(CountVectorizer(), LogisticRegression())
    model = as_model(model.fit(stemmed, ["prize" in text for text in texts]))
    others = people(300)[[]]
    assert "stems" in paired_texts(model, texts, others).feeding.cause
    assert paired_texts(model, stemmed, others).feeding.verdict == "confirmed"


def test_production_scores_must_be_there_to_confirm():
    table = people()
    model, wrong = tidy(table), table.assign(Income=table["Income"] * 1000)
    with pytest.raises(XaiError, match="holds no numbers"):
        fed(model, wrong.assign(Live=np.nan), against="Live")
    with pytest.raises(XaiError, match="is an input"):
        fed(model, wrong, against="Age")
    one = np.where(table.index == 0, model.predict_proba(wrong)[:, 1].round(2), np.nan)
    assert fed(model, wrong.assign(Live=one), against="Live")[0].verdict == "doubtful"


@pytest.mark.parametrize("bare", [False, True])
def test_a_level_under_another_name(bare):
    table = people()
    forest = RandomForestClassifier(10, random_state=0)
    model = forest.fit(dummies(table), outcome_of(table)) if bare else tidy(table)
    feeding, _ = fed(model, table.replace({"Urban": "Village"}))
    assert "unknown-levels" in findings(feeding, "open")


def test_gaps_that_were_a_level_in_training():
    table = people(gaps=True)[["Married", "Area", "Default"]]
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
    model.fit(table[["Married", "Area"]].fillna("Unknown"), outcome_of(table))
    assert "unmet-gaps" in findings(fed(model, table)[0], "open")


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ({"column": "Debt", "fill": "median"}, "“Debt” is filled with “median”"),
        ({"column": "Area"}, "“Debt” is text"),
        ({"formula": "log([Area])"}, "“Debt” has no value"),
    ],
)
def test_a_mistaken_line_is_named(steps, words):
    model = LogisticRegression().fit(people()[NUMBERS], outcome_of(people()))
    lines = Preparation(inputs=(*AS_THEY_ARE.inputs[:2], Input(name="Debt", **steps)))
    with pytest.raises(XaiError, match=words):
        fed(model, people(gaps=True), preparation=lines)
