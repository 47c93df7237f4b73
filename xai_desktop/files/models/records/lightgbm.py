"""LightGBM, whose pickles hold its text format."""

import re
from importlib import import_module

import numpy as np

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.readers import lightgbm_booster
from xai_desktop.files.models.records.record import OutsideMatrix
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.soundness.lightgbm import check_lightgbm

# LightGBM prints a warning for each of these that it no longer knows.
_TRAINING = re.compile(rb"^\[(?!boosting:|objective:|categorical_feature:)\w+: .*\]\n", re.M)


@rebuilds("lightgbm", "Booster")
def _booster(saved: Saved) -> Estimator:
    from lightgbm.basic import LightGBMError

    content = saved.get("_handle", "handle").encode()
    if not content.startswith((b"tree\nversion=v3\n", b"tree\nversion=v4\n")):
        raise OutsideMatrix("was saved by a LightGBM before 2.3 or after 4")
    saved.rebuilding.spend(size=10 * len(content))
    check_lightgbm(content)
    try:
        booster = lightgbm_booster(_TRAINING.sub(b"", content))
    except LightGBMError as error:
        raise Unsound(str(error)[:100]) from error
    booster.best_iteration = int(saved["best_iteration"])
    booster.pandas_categorical = saved["pandas_categorical"]
    return booster


@rebuilds("lightgbm", "LGBMClassifier LGBMRegressor")
def _estimator(saved: Saved) -> Estimator:
    if saved.state["_Booster"] is None:
        return saved.today()
    if any(key.startswith("pred") for key in saved.state):
        raise saved.outside("settings for prediction")
    kind = saved.today
    if saved.name == "LGBMClassifier" and "_fitted_with_feature_names" not in saved.state:
        kind = import_module(".former_lightgbm", __package__).LGBMClassifier
    made = kind(objective=str.__str__(saved["_objective"]), verbose=-1)
    made._Booster = booster = saved.part("_Booster")
    made._objective, made._best_iteration = made.objective, booster.best_iteration
    made._n_features = made._n_features_in = booster.num_feature()
    made_up = [f"Column_{at}" for at in range(booster.num_feature())]
    made.fitted_, made._fitted_with_feature_names = True, booster.feature_name() != made_up
    if saved.name == "LGBMClassifier":
        made._le, made._classes = saved.part("_le"), np.asarray(saved["_classes"])
        made._n_classes = len(made._classes)
    return made
