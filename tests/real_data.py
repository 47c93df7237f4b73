"""Public data sets in `../shared`, read without the product's own reader, and models for them."""

from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

SHARED = Path(__file__).resolve().parents[2] / "shared"
ADULT_COLUMNS = [
    *("age", "workclass", "fnlwgt", "education", "education-num", "marital-status"),
    *("occupation", "relationship", "race", "sex", "capital-gain", "capital-loss"),
    *("hours-per-week", "native-country", "income"),
]


def shared(relative):
    """The path of a shared file; skips the test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs the public file ../shared/{relative}")
    return path


@cache
def dataset(name):
    """Inputs and outcome of `german`, `hmeq` or `adult`."""
    if name == "adult":
        table = pd.read_csv(
            shared("data/adult/adult.data"),
            names=ADULT_COLUMNS,
            skipinitialspace=True,
            na_values="?",
        )
        return table.drop(columns=["fnlwgt", "education-num", "income"]), table["income"]
    file, outcome = {"german": ("credit.csv", "default"), "hmeq": ("hmeq.csv", "BAD")}[name]
    table = pd.read_csv(shared(f"data/{name}/{file}"))
    return table.drop(columns=outcome), table[outcome]


def pipeline(inputs, final):
    """Imputer, scaler and one-hot encoder in front of `final`, not yet fitted."""
    numbers = list(inputs.select_dtypes("number"))
    categories = [name for name in inputs if name not in numbers]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encode = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot), categories),
    )
    return make_pipeline(encode, final)


@cache
def boosted_pipeline(name):
    inputs, outcome = dataset(name)
    trees = GradientBoostingClassifier(n_estimators=60, learning_rate=0.2, random_state=0)
    return pipeline(inputs, trees).fit(inputs[:5000], outcome[:5000])
