"""The benchmarks' data and models. Fitted models are kept under the temporary folder."""

import getpass
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd
import sklearn
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from tests.real_data import dataset
from xai_desktop.examples import loans

ADULT_MODELS = ("xgboost", "logistic", "forest", "forest-8")
WRAPPED_MODELS = ("isotonic", "sigmoid", "stack", "vote", "adaboost", "mlp", "svm")


class Workload(NamedTuple):
    """Categories are stored as integer codes, which every peer can read."""

    model: Any  # fitted on `train.to_numpy()`, so it takes arrays and tables alike
    train: pd.DataFrame
    test: pd.DataFrame
    levels: dict[str, list[str]]  # the names of each category column's codes

    def with_categories(self, table):
        """`table` with its codes typed as categories, as this project wants them."""
        types = {name: pd.CategoricalDtype(range(len(own))) for name, own in self.levels.items()}
        return table.astype(types)


@cache
def credit():
    """10,000 × 6 simulated applicants, and XGBoost with 300 trees of depth 3."""
    table = loans.applicants()
    train, test, outcome, _ = train_test_split(
        table[loans.INPUTS], table[loans.OUTCOME] == "default", test_size=0.25, random_state=0
    )
    return Workload(_fitted("credit", _boosted(), train, outcome), train, test, {})


@cache
def adult(kind):
    """`kind` is one of ADULT_MODELS; `forest` has no limit on depth."""
    inputs, income = dataset("adult")
    words = {
        name: inputs[name].fillna("?").astype("category")
        for name in inputs.select_dtypes(exclude="number")
    }
    coded = inputs.assign(**{name: own.cat.codes.astype("int64") for name, own in words.items()})
    train, test, outcome, _ = train_test_split(
        coded, income == ">50K", test_size=0.2, random_state=0
    )
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), [inputs.columns.get_loc(name) for name in words]),
        remainder=StandardScaler(),
    )
    model = {
        "xgboost": _boosted(),
        "logistic": make_pipeline(encode, LogisticRegression(max_iter=1000)),
        "forest": RandomForestClassifier(100, random_state=0),
        "forest-8": RandomForestClassifier(100, max_depth=8, random_state=0),
    }[kind]
    levels = {name: list(own.cat.categories) for name, own in words.items()}
    return Workload(_fitted(f"adult-{kind}", model, train, outcome), train, test, levels)


@cache
def hmeq(kind):
    """`kind` is `xgboost` or one of WRAPPED_MODELS. Gaps are filled, for the peers."""
    inputs, defaulted = dataset("hmeq")
    words = {name: inputs[name].fillna("?").astype("category") for name in ("REASON", "JOB")}
    coded = inputs.assign(**{name: own.cat.codes.astype("int64") for name, own in words.items()})
    train, test, outcome, _ = train_test_split(
        coded.fillna(coded.median()), defaulted, test_size=0.25, random_state=0
    )

    def scaled(final):
        places = [inputs.columns.get_loc(name) for name in words]
        encode = OneHotEncoder(handle_unknown="ignore"), places
        return make_pipeline(make_column_transformer(encode, remainder=StandardScaler()), final)

    members = [
        ("boosted", _boosted()),
        ("forest", RandomForestClassifier(100, max_depth=8, random_state=0)),
        ("logistic", scaled(LogisticRegression())),
    ]
    model = {
        "xgboost": _boosted(),
        "isotonic": CalibratedClassifierCV(_boosted(), method="isotonic", cv=3),
        "sigmoid": CalibratedClassifierCV(_boosted(), cv=3),
        "stack": StackingClassifier(members, cv=3),
        "vote": VotingClassifier(members, voting="soft"),
        "adaboost": AdaBoostClassifier(n_estimators=100, random_state=0),
        "mlp": scaled(MLPClassifier((32, 16), random_state=0)),
        "svm": scaled(SVC()),
    }[kind]
    levels = {name: list(own.cat.categories) for name, own in words.items()}
    return Workload(_fitted(f"hmeq-{kind}", model, train, outcome), train, test, levels)


@cache
def german():
    """1,000 × 20 applicants, mostly categories, and a forest of 100 trees."""
    inputs, defaulted = dataset("german")
    words = {
        name: own.astype("category") for name, own in inputs.select_dtypes(exclude="number").items()
    }
    coded = inputs.assign(**{name: own.cat.codes.astype("int64") for name, own in words.items()})
    train, test, outcome, _ = train_test_split(
        coded, defaulted == defaulted.max(), test_size=0.25, random_state=0
    )
    levels = {name: list(own.cat.categories) for name, own in words.items()}
    forest = RandomForestClassifier(100, random_state=0)
    return Workload(_fitted("german", forest, train, outcome), train, test, levels)


def _boosted():
    return xgboost.XGBClassifier(n_estimators=300, max_depth=3, learning_rate=0.05, n_jobs=1)


def _fitted(name, model, inputs, outcome):
    folder = Path(tempfile.gettempdir(), f"xai-desktop-benchmarks-{getpass.getuser()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    rows, labels = inputs.to_numpy(float), outcome.to_numpy(int)
    key = joblib.hash((repr(model), rows, labels, sklearn.__version__, xgboost.__version__))
    path = folder / f"{name}-{key}.joblib"
    if not path.exists():
        joblib.dump(model.fit(rows, labels), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return joblib.load(path)
