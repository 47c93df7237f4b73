"""Figures that rest on training rows, or on copies of rows, say so. Others do not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from tests.cohorts import of_model, shown
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.feeding.pairing import paired
from xai_desktop.workspace.overview.quality import Answers, quality, quality_findings
from xai_desktop.workspace.rows import Scored

MODELS = {
    "forest": lambda: RandomForestClassifier(30, random_state=0),
    "boosting": lambda: GradientBoostingClassifier(n_estimators=20, random_state=0),
    "logistic": LogisticRegression,
}


def people(rows, seed, levels=None):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, levels, (rows, 6)) - 1 if levels else rng.normal(size=(rows, 6))
    table = pd.DataFrame(values, columns=list("abcdef"))
    return table.assign(target=(table["a"] + table["b"] + rng.normal(size=rows) > 0).astype(int))


def trained(name, table):
    rows = train_test_split(table, test_size=0.2, random_state=42)[0]
    return MODELS[name]().fit(rows.drop(columns="target"), rows["target"])


def warnings_in(display):
    return " ".join(str(each.text) for each in display.conclusions if each.gravity == "warn")


@pytest.mark.parametrize("levels", [None, 3])
@pytest.mark.parametrize("name", MODELS)
def test_training_rows_are_found_with_any_preparation_and_never_among_many_others(name, levels):
    own = people(1000, 0, levels)
    model = as_model(trained(name, own))
    for table, holds in ((own, True), (people(20_000, 1, levels), False)):
        feeding = paired(model, table).feeding
        assert feeding.holds_training_rows is holds
        saved = paired(model, table, preparation=feeding.preparation).feeding
        assert saved.holds_training_rows is holds


def test_many_other_rows_cannot_tell_two_unnamed_inputs_apart():
    own = people(1000, 0, 3)
    estimator = MODELS["boosting"]().fit(own.drop(columns="target").to_numpy(), own["target"])
    swapped = people(20_000, 1, 3)[[*"bacdef", "target"]]
    inputs = paired(as_model(estimator), swapped).feeding.preparation.inputs
    assert [each.source for each in inputs[:2]] == ["guessed", "guessed"]


@pytest.mark.parametrize(("seed", "warns"), [(0, True), (1, False)])
def test_every_view_of_quality_warns_of_training_rows(seed, warns):
    estimator, table = trained("logistic", people(500, 0)), people(500, seed)
    model = paired(as_model(estimator), table)
    cohort = replace(of_model(estimator, table, "target"), model=model)
    assert ("training rows" in warnings_in(shown("metrics", cohort))) is warns
    assert ("training rows" in warnings_in(shown("model_metrics", cohort, cohort))) is warns
    found = quality(Answers.of(Scored.of(model, cohort.scores, table["target"])), 1)
    assert ("training-rows" in [each.code for each in quality_findings(found)]) is warns


def test_the_overview_does_not_call_a_perfect_ranking_good():
    table = people(1000, 0)
    estimator = MODELS["forest"]().fit(table.drop(columns="target"), table["target"])
    cohort = of_model(estimator, table, "target")
    found = quality(Answers.of(Scored.of(cohort.model, cohort.scores, table["target"])), 1)
    verdict = quality_findings(found)[0]
    assert (verdict.tone, verdict.title) == ("warn", "It ranks almost perfectly")


def test_copied_rows_are_counted_but_those_alike_by_chance_are_not():
    estimator = trained("logistic", people(500, 0))
    copied = of_model(estimator, pd.concat([people(200, 1)] * 3, ignore_index=True), "target")
    assert copied.is_copy.tolist() == copied.table.duplicated().tolist()
    for name in ("metrics", "weak_segments"):
        (notice,) = shown(name, copied).notices
        assert "400 of the 600 rows repeat" in notice.text
    coarse = people(2000, 1, levels=3)
    assert coarse.duplicated().mean() > 0.5
    assert not shown("metrics", of_model(estimator, coarse, "target")).notices
