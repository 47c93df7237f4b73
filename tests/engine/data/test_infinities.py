"""One infinite value does not keep a table from being explained."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from xai_desktop import Explainer
from xai_desktop.engine.steps import finish

CLEAN = pd.DataFrame({"ratio": np.arange(60) / 7, "age": np.arange(60) % 9})
DIRTY = CLEAN.assign(ratio=CLEAN["ratio"].replace({1.0: np.inf, 2.0: -np.inf}))
OUTCOME = 3 * CLEAN["ratio"] + CLEAN["age"]
GAPS = DIRTY.replace([np.inf, -np.inf], np.nan)


def blanking(rows):
    return rows["ratio"].replace([np.inf, -np.inf], 4.0).fillna(4.0)


@pytest.mark.parametrize(
    ("model", "given", "said"),
    [
        (LGBMRegressor(n_estimators=5, verbose=-1), DIRTY, "finite value of its column, which the"),
        (blanking, DIRTY, "a gap, which the model scores alike"),
        (make_pipeline(SimpleImputer(), LinearRegression()), GAPS, "a gap, as the model cannot"),
        (LinearRegression(), DIRTY.clip(0, 59 / 7), "finite value of its column, as the model"),
    ],
)
def test_the_model_gets_what_it_can_take(model, given, said):
    predict = model.fit(CLEAN, OUTCOME).predict if hasattr(model, "fit") else model
    explainer, expected = Explainer(model, DIRTY), np.asarray(predict(given))
    assert finish(explainer.domain.score_steps(DIRTY))[:, 0] == pytest.approx(expected)
    for method in (explainer.shap, explainer.lime):
        result = method(DIRTY.iloc[7])
        assert result.prediction == pytest.approx(expected[7])
        assert result.notices[0].text.startswith("2 rows have an infinite value in “ratio”")
        assert said in result.notices[0].text


def test_it_is_said_when_no_finite_value_scores_alike():
    explainer = Explainer(lambda rows: np.arctan(rows["ratio"]), DIRTY)
    assert "changes the model's scores there" in explainer.domain.notices[0].text
