"""A table with an ID, words and gaps, and the things that people do to it before training."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.feeding.pairing import paired
from xai_desktop.engine.feeding.scoring import all_scores
from xai_desktop.engine.preparation.companions import parts_of

NUMBERS = ["Age", "Income", "Debt"]


def people(count=500, seed=0, gaps=False):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "ID": [f"P{at:05}" for at in range(count)],
            "Age": random.integers(20, 70, count),
            "Married": random.choice(["Yes", "No"], count, p=[0.7, 0.3]),
            "Income": random.lognormal(8, 0.5, count).round(),
            "Area": random.choice(["Rural", "Town", "Urban"], count, p=[0.2, 0.5, 0.3]),
            "Debt": random.gamma(2, 300, count).round(1),
        }
    )
    risk = (
        (45 - table["Age"]) / 10
        + 2 * (8 - np.log(table["Income"]))
        + (table["Debt"] - 600) / 300
        + table["Area"].map({"Rural": 1, "Town": -1, "Urban": 0})
        + (table["Married"] == "No")
    )
    table["Default"] = np.where(risk + random.logistic(size=count) > 0, "Yes", "No")
    if gaps:
        table.loc[random.random(count) < 0.12, "Debt"] = np.nan
        table.loc[random.random(count) < 0.03, "Married"] = np.nan
    return table


def inputs_of(table):
    return table.drop(columns=["ID", "Default"])


def outcome_of(table):
    return (table["Default"] == "Yes").astype(int)


def coded(table, **codes):
    """Alphabetical codes, unless others are given."""
    usual = {"Married": {"No": 0, "Yes": 1}, "Area": {"Rural": 0, "Town": 1, "Urban": 2}}
    columns = {name: table[name].map(own) for name, own in (usual | codes).items()}
    return inputs_of(table).assign(**columns)


def dummies(table, **options):
    return pd.get_dummies(inputs_of(table), dtype=float, **options)


def training_rows(table, seed=42):
    return train_test_split(table.index, test_size=0.2, random_state=seed)[0]


def fed(estimator, table, companions=None, **options):
    """The verdict, and each row's score for the last class."""
    parts = [part for name, one in (companions or {}).items() for part in parts_of(name, one)]
    model = paired(replace(as_model(estimator), companions=tuple(parts)), table, **options)
    return model.feeding, all_scores(model, table, model.feeding.preparation)[:, -1]


def findings(feeding, finding):
    return {each.code for each in feeding.evidence if each.finding == finding}
