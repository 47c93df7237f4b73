"""A regression, in the units in which the patients were measured."""

from typing import Any

import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor

from xai_desktop.examples.holdout import trained_example
from xai_desktop.messages import Phrase

_INPUTS = [
    *("Age", "Sex", "Body mass index", "Blood pressure", "Total cholesterol", "LDL", "HDL"),
    *("Cholesterol / HDL", "Triglycerides (log)", "Blood sugar"),
]
_OUTCOME = "Progression after a year"


def build() -> dict[str, Any]:
    patients = load_diabetes(scaled=False)
    table = pd.DataFrame(patients.data, columns=_INPUTS).round(2)
    table[_OUTCOME] = patients.target
    table = table.astype({name: "int64" for name in table if (table[name] % 1 == 0).all()})
    trees = GradientBoostingRegressor(
        n_estimators=150,
        max_depth=2,
        learning_rate=0.04,
        subsample=0.6,
        min_samples_leaf=8,
        random_state=0,
    )
    source = Phrase(
        "442 patients, from Efron, Hastie, Johnstone and Tibshirani (2004), "
        "as shipped with scikit-learn"
    )
    return trained_example(trees, table, _INPUTS, _OUTCOME, source)
