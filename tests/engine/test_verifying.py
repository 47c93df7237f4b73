"""Each method tells a true result from a false one, whichever draws it came from."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.saved_work import later_engine
from xai_desktop import Explainer
from xai_desktop.engine.comparison_group import format_draw
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import last

ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 10)), columns=list("abcdefghij"))
TEXT = "the plot was not bad and the actors were really very good on the whole"


def smooth(table):
    x = table.to_numpy()
    return x @ np.linspace(1.5, 0, 10) + x[:, 0] * x[:, 1] + 1


def steps(table):
    x = table.to_numpy() > 0
    return 4.0 * (x[:, 0] & x[:, 1]) + 3.0 * x[:, 2:7].all(axis=1) - 2


def rare(table):
    """Hardly any sample meets it, so most runs state an error of 0."""
    return 9.0 * (table.to_numpy()[:, :8] > 0).all(axis=1) - 4


def words(texts):
    return np.array(
        [
            2.0 * ("good" in one) - 3 * ("bad" in one and "not" not in one) + len(one) / 40
            for one in texts
        ]
    )


def case_of(margin):
    def predict(batch):
        return expit(np.outer(margin(batch), [-1, 1]))

    if margin is words:
        return Explainer(predict, [TEXT, "good", "the plot"], kind="text").case(TEXT)
    return Explainer(predict, ROWS).case(dict.fromkeys(ROWS, 0.7))


RUNS = {
    "exact": ("shap", {"algorithm": "exact", "background": 5}),
    "sampled": ("shap", {"budget": 128, "background": 10}),
    "lime": ("lime", {"samples": 1024, "features": 4}),
    "few samples": ("lime", {"samples": 128, "features": 7}),
    "tree": ("lime", {"samples": 256, "surrogate": "tree"}),
    "anchor": ("anchor", {"budget": 6000}),
}


def result_of(case, run, seed=0):
    name, options = RUNS[run]
    return last(METHODS[name].run(case, seed=seed, **options))


def faults(case, result):
    found = METHODS[result.method].verify(case, result)
    return {each.code for each in found if not isinstance(each, Notice)}


@cache
def honest(run):
    return result_of(case_of(smooth), run)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("margin", [smooth, words])
def test_a_result_outlives_the_engine(margin, run, monkeypatch):
    before = result_of(case_of(margin), run, seed=1)
    later_engine(monkeypatch)
    assert faults(case_of(margin), before) == set()


@pytest.mark.slow
@pytest.mark.parametrize("run", ["sampled", "few samples", "anchor"])
@pytest.mark.parametrize("margin", [steps, rare])
def test_rare_effects_raise_no_false_alarm(margin, run, monkeypatch):
    results = [result_of(case_of(margin), run, seed) for seed in range(15)]
    later_engine(monkeypatch)
    case = case_of(margin)
    assert not any(faults(case, result) for result in results)


def test_a_sample_that_strays_by_eight_of_its_errors_is_no_fault(monkeypatch):
    result = result_of(case_of(words), "sampled", seed=1976)
    later_engine(monkeypatch)
    assert faults(case_of(words), result) == set()


def shifted(result):
    """Credit is moved between two parts, so that the sum stays true."""
    first, second, *rest = result.parts
    by = 20 * max(first.stderr, second.stderr) or 1e-3
    moved = replace(first, weight=first.weight + by), replace(second, weight=second.weight - by)
    return {"parts": (*moved, *rest)}


@pytest.mark.parametrize(
    ("run", "code", "change"),
    [
        *((run, "weight", shifted) for run in ("exact", "sampled", "lime")),
        ("sampled", "weight", lambda result: {"parts": result.parts[1:]}),
        ("sampled", "base", lambda result: {"base": result.base + 1e-3}),
        ("exact", "prediction", lambda result: {"prediction": result.prediction - 1e-3}),
        ("exact", "units", lambda result: {"units": "log-odds"}),
        ("exact", "weight", lambda result: {"target": 0}),
        ("lime", "sum", lambda result: {"local_prediction": result.local_prediction + 1e-2}),
        ("lime", "r2", lambda result: {"r2": 0.99}),
        ("tree", "base", lambda result: {"base": result.base + 0.3}),
        ("tree", "sum", lambda result: {"parts": result.parts[1:]}),
        ("anchor", "precision", lambda result: {"precision": 0.7}),
        ("anchor", "precision", lambda result: {"clauses": ()}),
        ("anchor", "precision_lower", lambda result: {"precision_lower": result.precision}),
        ("anchor", "certified", lambda result: {"certified": not result.certified}),
        ("anchor", "coverage", lambda result: {"coverage": result.coverage + 0.004}),
        ("anchor", "real_rows", lambda result: {"real_rows": result.real_rows + 1}),
        ("anchor", "target", lambda result: {"target": 0}),
    ],
)
def test_a_changed_figure_is_named(run, code, change, monkeypatch):
    result = honest(run)
    later_engine(monkeypatch)
    assert code in faults(case_of(smooth), replace(result, **change(result)))


@pytest.mark.parametrize("run", ["exact", "sampled", "lime", "tree", "anchor"])
def test_another_model_with_the_same_prediction_is_found_out(run):
    def other(table):
        return smooth(table) - 30 * np.abs(table["j"].to_numpy() - 0.7)

    assert faults(case_of(other), honest(run))


def test_a_rule_that_the_case_does_not_meet_is_named():
    first, *rest = (result := honest("anchor")).clauses
    first = replace(first, condition=first.condition._replace(above=0.8, at_most=None))
    assert faults(case_of(smooth), replace(result, clauses=(first, *rest))) == {"rule"}


def test_the_formats_background_is_the_one_that_released_files_used():
    assert format_draw(150, 5, 0).tolist() == [93, 75, 40, 46, 124]
    assert format_draw(20_000, 500, 3)[:3].tolist() == [12716, 15203, 6886]


def test_the_engine_draws_the_formats_background():
    """If it is to draw otherwise, files must say so, or those of that release will not verify."""
    domain = Explainer(smooth, ROWS).domain
    drawn = domain.background(20, 4, domain.schema)
    assert np.array_equal(drawn, ROWS.to_numpy()[format_draw(len(ROWS), 20, 4)])
