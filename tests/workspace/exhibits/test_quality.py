"""The exhibits on a model's quality and its cutoff: figures, verdicts, rows and refusals."""

import json
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from tests.cohorts import of_scores, shown
from tests.compared import said_in
from tests.populations import numbers, of_classes, of_values, several_classes, two_classes
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.errors import XaiError
from xai_desktop.workspace.exhibits.display import LinePlot
from xai_desktop.workspace.exhibits.exhibit import NothingChosen
from xai_desktop.workspace.exhibits.notation import as_text

FOR_ALL = ["metrics", "model_metrics", "train_test", "data_metrics"]
FOR_CLASSES = ["roc", "gains", "both_rocs", "score_bands", "at_cutoff", "precision_recall"]
FOR_CLASSES += ["cost_curve", "cheapest_cutoff", "class_metrics"]
FOR_NUMBERS = ["outcome_bands", "error_bands"]
STEPS = np.arange(40)


def sound(rows=2000):
    return two_classes(size=rows)[0]


def margins(cohort):
    margin = logit(cohort.score)
    return replace(
        of_classes(np.column_stack([-margin, margin]), cohort.truth, output="margin"), cutoff=0.0
    )


AWKWARD = {
    "two rows": lambda: of_scores([0.2, 0.7], [0, 1]),
    "one score": lambda: of_scores(np.full(40, 0.3), STEPS % 2),
    "hard answers": lambda: of_scores(STEPS % 3 == 0, STEPS % 2),
    "perfect": lambda: of_scores(STEPS % 2, STEPS % 2),
    "reversed": lambda: of_scores(1 - STEPS / 40, STEPS > 20),
    "one event": lambda: of_scores(STEPS / 1e9, STEPS == 7),
    "one heavy row": lambda: of_scores(STEPS / 40, STEPS % 2, np.where(STEPS == 7, 1e12, 1.0)),
    "gaps": lambda: of_scores(STEPS / 40, np.where(STEPS % 5, STEPS % 2, np.nan)),
    "margins": lambda: margins(sound(60)),
    "a class that never occurs": lambda: (c := several_classes(size=60)[0]).only(c.truth != 2),
    "three numbers": lambda: of_values([1, 2, 3], [1, 2, 5]),
    "one outcome": lambda: of_values(STEPS, np.ones(40)),
    "one prediction": lambda: of_values(np.ones(40), STEPS),
    "no errors": lambda: of_values(STEPS, STEPS),
    "huge numbers": lambda: of_values(STEPS * 1e60, STEPS[::-1] * 1e60, scale="log"),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_rows_give_whole_displays(case):
    cohort = AWKWARD[case]()
    names = FOR_ALL + (FOR_CLASSES if cohort.model.classes else FOR_NUMBERS)
    for name in names + ["calibration"] * (cohort.model.units == "probability"):
        with warnings.catch_warnings(action="error"):
            display = shown(name, cohort, cohort)
        assert 1 <= len(display.conclusions) <= 3
        assert "nan" not in f"{as_text(display.table)} {said_in(display)} {display.note}".split()
        json.dumps(display.json, allow_nan=False)
        for value in (each for line in display.table.lines for each in line.values):
            if isinstance(value, Estimate):
                slack = 1e-9 * max(abs(value.value), 1)
                assert value.low - slack <= value.value <= value.high + slack, name
        for each in (*display.conclusions, *display.table.lines[:3]):
            assert each.rows is None or {*each.rows.find()} <= {*cohort.labelled.rows}
        if isinstance(display.drawing, LinePlot):
            assert all(np.isfinite([each.x, each.y]).all() for each in display.drawing.series)


def test_the_promised_keys():
    cohort, other = two_classes(size=2000)
    aucs = [roc_auc_score(cohort.truth, each.score) for each in (cohort, other)]
    found = shown("metrics", margins(cohort)).json["metrics"]
    assert found.keys() == {"auc", "gini", "ks", "brier", "log_loss", "average_precision"}
    assert found["auc"]["value"] == pytest.approx(aucs[0])
    assert found["brier"] is found["log_loss"] is None
    compared = shown("model_metrics", cohort, replace(other, model_name="blurred"))
    assert compared.json["auc_difference"]["value"] == pytest.approx(aucs[1] - aucs[0])
    assert "“model” is better" in said_in(compared)
    assert "neither is clearly better" in said_in(shown("model_metrics", cohort, cohort))


def test_the_other_model_may_order_its_classes_differently():
    cohort = sound(300)
    turned = replace(cohort, scores=cohort.scores[:, ::-1], truth=1 - cohort.truth, event=0)
    found = shown("model_metrics", cohort, turned).json["model_metrics"]
    assert [each["difference"]["value"] for each in found.values()] == pytest.approx([0] * 6)


def test_verdicts_follow_the_intervals():
    cohort = sound()
    noise = two_classes(apart=0, size=2000)[0]
    assert shown("metrics", cohort).conclusions[0].gravity == "good"
    assert "not clearly better than guessing" in said_in(shown("metrics", noise))
    assert "wrong way round" in said_in(shown("metrics", of_scores(1 - cohort.score, cohort.truth)))
    assert "warn" not in [each.gravity for each in shown("calibration", cohort).conclusions]
    timid = shown("calibration", of_scores(expit(logit(cohort.score) + 1), cohort.truth))
    assert [each.gravity for each in timid.conclusions] == ["warn", "warn"]
    hump = of_scores(np.where(cohort.score > 0.5, 0.0, cohort.score), cohort.truth)
    assert "order is reversed" in said_in(shown("score_bands", hump))
    values = numbers(size=500)[0]
    assert "too high" in said_in(shown("metrics", of_values(values.score + 1, values.truth)))


def test_bands_open_their_own_rows():
    whole = sound()
    cohort = of_scores(whole.score.round(1), whole.truth).only(np.arange(500, 2000))
    lines = shown("score_bands", cohort).table.lines
    opened = [line.rows.find() for line in lines]
    assert sorted(np.concatenate(opened)) == [*cohort.rows]
    for line, rows in zip(lines, opened, strict=True):
        assert line.values[1] == len(rows)
        assert line.values[2].value == pytest.approx(whole.truth[rows].mean())


def test_the_cutoff_itself_is_flagged():
    cohort = of_scores([0.1, 0.3, 0.3, 0.8, 0.2], [0, 1, 0, 1, 1], cutoff=0.3)
    lines = shown("at_cutoff", cohort).table.lines
    assert [line.values[1].value for line in lines] == pytest.approx([3 / 5, 2 / 3, 2 / 3, 1 / 2])
    assert [line.rows.find().tolist() for line in lines] == [[3, 1, 2], [3, 1], [4], [2]]


def test_precision_is_not_drawn_across_a_gap_in_the_scores():
    cohort = of_scores(np.where(STEPS % 4, 0.01, 0.99), STEPS % 4 == 0)
    precision = shown("precision_recall", cohort).drawing.series[0]
    assert np.interp([0.1, 0.5, 0.9], precision.x, precision.y).tolist() == [1, 1, 1]


def test_the_cheapest_cutoff_can_be_chosen():
    cohort = sound(20_000)
    display = shown("cheapest_cutoff", cohort, miss_cost=4)
    best, low, high = (line.chooses["cutoff"] for line in display.table.lines if line.chooses)
    assert low < 0.2 < high  # where a calibrated model breaks even
    assert "would save" in said_in(display)
    near = replace(cohort, cutoff=(best + high) / 2)
    assert "may be the cheapest" in said_in(shown("cheapest_cutoff", near, miss_cost=4))
    with pytest.raises(NothingChosen):
        shown("cost_curve", cohort, alarm_cost=0)


def test_class_by_class():
    cohort = several_classes(size=300)[0]
    precision, recall, _, rows = precision_recall_fscore_support(
        cohort.truth, cohort.scores.argmax(1)
    )
    lines = [line.values for line in shown("class_metrics", cohort).table.lines]
    assert [int(line[0]) for line in lines] == [*np.argsort(recall)]
    for name, count, *shares in lines:
        at = int(name)
        assert [count, *(each.value for each in shares)] == pytest.approx(
            [rows[at], precision[at], recall[at]]
        )


def test_training_against_test():
    test = replace(sound(), name="“test.csv”")
    train = replace(two_classes(apart=2.5, size=2000)[0], name="“train.csv”")
    for first, other in ((train, test), (test, train)):
        verdict = shown("train_test", first, other).conclusions[0]
        assert "worse on “test.csv”" in str(verdict.text)
        assert "trained on “train.csv”" in str(verdict.text)
        assert verdict.rows.in_other == (other is test)
    assert shown("train_test", test, test).conclusions[0].gravity == "muted"


def test_what_is_lacking_is_named():
    cohort = sound(100)
    later = replace(cohort, name="“later.csv”", truth=np.full(100, np.nan), outcome=None)
    with pytest.raises(NothingChosen, match=r"no known outcomes in “later\.csv” yet"):
        shown("data_metrics", cohort, later)
    with pytest.raises(XaiError, match=r"No row of “data\.csv” has the outcome “y = 1”"):
        shown("metrics", cohort.only(~cohort.is_event))
    with pytest.raises(XaiError, match=r"Every known outcome in “data\.csv”"):
        shown("roc", cohort.only(cohort.is_event))
