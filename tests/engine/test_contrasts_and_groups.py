"""Shapley values of one class against another, and against a group of the reference rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from tests.oracle import shapley_of_game, shapley_of_row
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.comparison_group import FilteredGroup
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.steps import last
from xai_desktop.engine.summary import summarise

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(RANDOM.normal(size=(150, 4)), columns=list("wxyz"))
CLASSES = np.array(list("abc"))
LABELS = CLASSES[(ROWS.to_numpy() @ RANDOM.normal(size=(4, 3))).argmax(axis=1)]
ROW, HIGH = ROWS.iloc[[7]], (ROWS["w"] > 0.3).to_numpy()
MODELS = {
    "booster": lambda: HistGradientBoostingClassifier(max_iter=5, max_depth=3),
    "logistic": LogisticRegression,
    "forest": lambda: RandomForestClassifier(5, max_depth=3, random_state=0),
    "each against the rest": lambda: OneVsRestClassifier(LogisticRegression()),
}


def weights(result):
    return {part.name: part.weight for part in result.parts}


def shares(table):
    w, x, y, z = table.to_numpy().T
    return softmax(np.column_stack([w * x, y, z - w]), axis=1)


@pytest.mark.parametrize(
    ("name", "asked", "units", "algorithm"),
    [
        ("booster", "raw", "log-odds", "tree"),
        ("booster", "probability", "probability", "exact"),
        ("logistic", "raw", "log-odds", "linear"),
        ("forest", "raw", "probability", "tree"),
    ],
)
def test_a_contrast_is_the_shapley_value_of_the_difference(name, asked, units, algorithm):
    model = MODELS[name]().fit(ROWS, LABELS)

    def difference(table):
        scores = model.predict_proba(table)
        scores = np.log(scores) if units == "log-odds" else scores
        return scores[:, 2] - scores[:, 0]

    result = Explainer(model, ROWS).shap(ROW, "c", asked, "all", versus="a")
    assert (result.units, result.algorithm, result.exact) == (units, algorithm, True)
    assert weights(result) == pytest.approx(shapley_of_row(difference, ROW, ROWS), abs=1e-6)
    assert (result.base, result.prediction) == pytest.approx(
        (difference(ROWS).mean(), difference(ROW)[0])
    )
    assert (result.to_dict()["target"], result.to_dict()["versus"]) == ("c", "a")


def test_margins_that_no_softmax_joins_are_not_called_log_odds():
    model = MODELS["each against the rest"]().fit(ROWS, LABELS)
    result = Explainer(model, ROWS).shap(ROW, "c", background="all", versus="a")
    scores = model.decision_function if result.units == "margin" else model.predict_proba
    assert result.units != "log-odds"
    assert result.prediction == pytest.approx(scores(ROW)[0] @ [-1, 0, 1])


def test_words_are_contrasted_too():
    def topics(texts):
        counts = [[text.count(word) for word in ("goal", "vote", "bank")] for text in texts]
        return softmax(np.array(counts, float), axis=1)

    words = ["goal", "vote", "today"]
    result = Explainer(topics, kind="text").shap(" ".join(words), 0, versus=1)

    def worth(kept):
        return topics([" ".join(words[at] for at in kept)])[0] @ [1, -1, 0]

    assert weights(result) == pytest.approx(
        dict(zip(words, shapley_of_game(worth, 3), strict=True))
    )


def test_the_sentence_names_the_class_that_is_ahead_whichever_was_asked_about():
    case = Explainer(shares, ROWS, classes=CLASSES).case(ROW)
    first, second = (CLASSES[at] for at in case.predict().ranking[:2])
    said = {
        summarise(case.predict(), last(case.shap(one, other, background="all")))
        for one, other in ((first, second), (second, first))
    }
    assert len(said) == 1
    assert said.pop().startswith(f"“{first}” is ahead of “{second}”")
    with pytest.raises(XaiError, match="“a” is the class that is explained"):
        last(case.shap("a", "a"))


@pytest.mark.parametrize("name", ["booster", "logistic", "function"])
def test_a_group_is_the_background_and_leaves_no_trace_on_the_next_result(name):
    model = shares if name == "function" else MODELS[name]().fit(ROWS, LABELS)
    output = getattr(model, "decision_function", shares)
    case = Explainer(model, ROWS, classes=CLASSES).case(ROW)
    for members in (HIGH, None, ~HIGH):
        group = None if members is None else FilteredGroup.of("some", members)
        rows = ROWS if members is None else ROWS[members]
        result = last(case.shap("b", comparison=group, background="all"))
        assert (result.exact, result.background_rows) == (True, len(rows))
        wanted = shapley_of_row(lambda table: output(table)[:, 1], ROW, rows)
        assert weights(result) == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize("background", ["all", 20])
def test_a_result_verifies_and_one_of_another_class_or_group_does_not(background):
    case = Explainer(shares, ROWS, classes=CLASSES).case(ROW)
    group = FilteredGroup.of("w > 0.3", HIGH)
    result = last(case.shap("b", "c", group, background=background, seed=3))

    def faults(**changes):
        return list(METHODS["shap"].verify(case, replace(result, **changes)))

    assert result.reference_rows == HIGH.sum()
    assert faults() == []
    for changes in (
        {"versus": "a"},
        {"versus": None},
        {"comparison": None},
        {"comparison": FilteredGroup.of("w > 0.3", np.roll(HIGH, 1))},
        {"comparison": replace(group, size=group.size + 1)},
    ):
        assert faults(**changes)
    with pytest.raises(XaiError, match="is of other rows"):
        faults(comparison=FilteredGroup.of("w > 0.3", np.arange(200) > 160))


def test_path_mode_has_no_group():
    case = Explainer(MODELS["booster"]().fit(ROWS, LABELS), ROWS).case(ROW)
    with pytest.raises(XaiError, match=r"“w > 0\.3” needs a background"):
        last(case.shap(comparison=FilteredGroup.of("w > 0.3", HIGH), mode="path"))


@pytest.mark.slow
def test_the_intervals_of_a_contrast_against_a_sample_of_a_group_hold_their_rate():
    rows = pd.DataFrame(np.random.default_rng(1).normal(size=(3000, 4)), columns=list("wxyz"))
    case = Explainer(shares, rows, classes=CLASSES).case(ROW)
    group = FilteredGroup.of("w > 0.3", (rows["w"] > 0.3).to_numpy())
    exact = shapley_of_row(lambda table: shares(table) @ [1, 0, -1], ROW, rows[rows["w"] > 0.3])
    results = (last(case.shap("a", "c", group, background=100, seed=seed)) for seed in range(250))
    held = [abs(p.weight - exact[p.name]) <= p.margin for each in results for p in each.parts]
    print(f"coverage {np.mean(held):.3f} of {len(held)}")
    assert 0.93 <= np.mean(held) <= 0.99
