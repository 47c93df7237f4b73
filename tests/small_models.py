"""A small table with a five-level category, and quick boosters to fit on it."""

import copy
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost

_random = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "age": _random.integers(18, 80, 300),
        "home": _random.choice(["own", "rent", "boat", "attic", "family"], 300),
        "net income": _random.normal(size=300).round(3),
    }
)
NUMBERS = TABLE.drop(columns="home")
# Not in alphabetical order, so that no one can guess the codes.
CODED = TABLE.astype({"home": pd.CategoricalDtype(["rent", "attic", "own", "family", "boat"])})
_score = TABLE["net income"] + TABLE["age"] / 40 + 2 * TABLE["home"].isin(["rent", "boat"])
TWO = (_score > 2).to_numpy(int)
THREE = np.digitize(_score, [1, 3.5])
AMOUNT = np.exp(_score / 4).to_numpy()


class NeedsConsent:
    """Its pickle gives back the model, but through a call, so it does not open as data."""

    def __init__(self, model):
        self.model = model

    def __reduce__(self):
        return copy.copy, (self.model,)


def xgb(kind=xgboost.XGBClassifier, **options):
    return kind(**{"n_estimators": 6, "enable_categorical": True, "n_jobs": 1, **options})


def lgb(kind=lightgbm.LGBMClassifier, **options):
    quick = {"n_estimators": 6, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}
    return kind(**{**quick, **options})


def cat(kind=catboost.CatBoostClassifier, **options):
    quick = {"iterations": 6, "depth": 3, "thread_count": 1, "cat_features": ["home"]}
    return kind(**{**quick, **options}, verbose=False, allow_writing_files=False)


def save_booster(fitted, path, **keywords):
    """In its library's own format. On Windows, LightGBM writes to no path that is not ASCII."""
    booster = getattr(fitted, "booster_", fitted)
    if hasattr(booster, "model_to_string"):
        Path(path).write_bytes(booster.model_to_string().encode())
    else:
        booster.save_model(str(path), **keywords)
