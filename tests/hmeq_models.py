"""A validator's files, made from HMEQ: python -m tests.hmeq_models FOLDER"""

import sys
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder

from tests.real_data import shared

OUTCOME = "BAD"
WORDS, COUNTS = ["REASON", "JOB"], ["DEROG", "DELINQ", "NINQ"]


@cache
def halves():
    """The rows for training and for testing."""
    table = pd.read_csv(shared("data/hmeq/hmeq.csv"))
    parts = train_test_split(table, test_size=0.35, random_state=0, stratify=table[OUTCOME])
    return [part.reset_index(drop=True) for part in parts]


def booster(table=None, **settings):
    """XGBoost with its own categories and gaps."""
    from xgboost import XGBClassifier

    table = halves()[0] if table is None else table
    inputs = table.drop(columns=OUTCOME).astype(dict.fromkeys(WORDS, "category"))
    usual = {"n_estimators": 200, "max_depth": 4, "learning_rate": 0.1, "n_jobs": 1}
    return XGBClassifier(enable_categorical=True, **usual | settings).fit(inputs, table[OUTCOME])


def scorecard():
    """A logistic regression on bins, with a term for each column's gaps."""
    train = halves()[0]
    amounts = [name for name in train if name not in (OUTCOME, *WORDS, *COUNTS)]
    fifths = KBinsDiscretizer(5, encode="onehot-dense", quantile_method="averaged_inverted_cdf")
    clusters = KBinsDiscretizer(4, encode="onehot-dense", strategy="kmeans", random_state=0)
    encode = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), fifths), amounts),
        (make_pipeline(SimpleImputer(strategy="median"), clusters), COUNTS),
        (MissingIndicator(error_on_new=False), amounts + COUNTS),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), WORDS),
    )
    model = make_pipeline(encode, LogisticRegression(max_iter=1000))
    return model.fit(train.drop(columns=OUTCOME), train[OUTCOME])


def later_sample():
    """The test rows with larger loans, more debt, more gaps in YOJ and a new JOB."""
    table, random = halves()[1].copy(), np.random.default_rng(0)
    table["LOAN"] = (table["LOAN"] * 1.3).round(-2).astype(int)
    table["DEBTINC"] += 4
    table.loc[random.random(len(table)) < 0.25, "YOJ"] = np.nan
    table.loc[random.random(len(table)) < 0.08, "JOB"] = "Gig"
    return table


def wide_table():
    """93 inputs: HMEQ's 12, noisy echoes of its numbers, and noise with long names."""
    table, random = pd.concat(halves(), ignore_index=True), np.random.default_rng(0)
    rows, added = len(table), {}
    for name in table.columns.drop([OUTCOME, *WORDS]):
        for months in (3, 6, 12):
            echo = table[name] * random.lognormal(0, months / 20, rows)
            added[f"{name}_{months}_months_ago"] = echo.round(0 if name in COUNTS else 2)
    for at in range(51):
        if at % 3:
            added[f"bureau_revolving_balance_ratio_{at:02}"] = random.beta(2, 5, rows).round(3)
        else:
            added[f"enquiries_{at:02}"] = random.poisson(2, rows)
    return table.assign(**added)


def write(folder):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (train, test), wide = halves(), wide_table()
    for name, table in {
        "train": train,
        "test": test,
        "later": later_sample(),
        "wide": wide,
    }.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    booster().save_model(folder / "booster.json")
    booster(wide[: len(train)]).save_model(folder / "wide.json")
    joblib.dump(scorecard(), folder / "scorecard.joblib")
    return folder


if __name__ == "__main__":
    write(sys.argv[1])
