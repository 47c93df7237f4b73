"""XGBoost. Each of the three forms in its pickles is turned into the JSON that today's reads."""

import json
import math
from functools import cache, partial
from typing import Any

import numpy as np

from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.records import xgboost_binary
from xai_desktop.files.models.records.record import OutsideMatrix
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved
from xai_desktop.files.models.soundness import ubjson
from xai_desktop.files.models.soundness.indices import within
from xai_desktop.files.models.soundness.xgboost import check_xgboost

RELEASES = (*((1, n) for n in range(8)), (2, 0), (2, 1), *((3, n) for n in range(5)))
OBJECTIVES = (
    *("binary:logistic", "binary:logitraw", "binary:hinge", "multi:softprob", "multi:softmax"),
    *("reg:squarederror", "reg:logistic", "reg:gamma", "reg:tweedie", "count:poisson"),
    *("reg:squaredlogerror", "reg:absoluteerror", "reg:pseudohubererror"),
)
_CATEGORY_KEYS = ("split_type", "categories")


@rebuilds("xgboost", "Booster")
def _booster(saved: Saved) -> object:
    import xgboost

    content = memoryview(saved["handle"]).tobytes()
    saved.rebuilding.spend(size=20 * len(content))
    model = _model(saved, content)
    text = json.dumps(model, ensure_ascii=False, default=np.ndarray.tolist).encode()
    check_xgboost(text)
    try:
        booster = xgboost.Booster(model_file=bytearray(text))
        booster.save_config()  # it reads its settings only when it first needs them
    except xgboost.core.XGBoostError as error:
        raise Unsound("XGBoost cannot read its trees") from error
    names = saved.get("feature_names")  # kept beside the model before 1.4
    if names is not None and list(names) != [f"f{at}" for at in range(len(names))]:
        booster.feature_names = list(names)
    return booster


def _model(saved: Saved, content: bytes) -> dict[str, Any]:
    if content.startswith(xgboost_binary.START):
        stored = xgboost_binary.parse(content)
    elif content.startswith(b"{L"):
        stored = ubjson.parse(content)
    elif content.startswith(b'{"'):
        stored = json.loads(content, strict=False)
    else:
        raise OutsideMatrix("was saved by an XGBoost before 1.0")
    model, settings = stored["Model"], stored["Config"]["learner"]["gradient_booster"]
    release = tuple(map(int, model["version"]))
    writer = "XGBoost {}.{}.{}".format(*release)
    if release[:2] not in RELEASES:
        raise OutsideMatrix("was saved by {writer}", writer=writer)
    saved.rebuilding.writers.add(writer)
    learner = model["learner"]
    if learner["objective"]["name"] not in OBJECTIVES:
        raise saved.outside("the objective {name:.40}", name=learner["objective"]["name"])
    learner["attributes"].pop("scikit_learn", None)
    booster = learner["gradient_booster"]
    forest = booster.get("gbtree", booster)["model"]
    if release < (1, 3, 1) and learner["objective"]["name"] == "binary:logitraw":
        share = float(learner["learner_model_param"]["base_score"])  # which is now a margin
        learner["learner_model_param"]["base_score"] = repr(math.log(share / (1 - share)))
    if release < (1, 6):
        model["version"] = [1, 6, 0]
        if "trees" in forest:
            _modernise(saved, forest, settings.get("gbtree", settings))
        else:  # absent before 1.5. With no rounds, today's takes the base score for a margin
            forest.setdefault("boosted_rounds", 1)
    _check_spelling(saved, forest, release)
    return model


def _check_spelling(saved: Saved, forest: dict[str, Any], release: tuple[int, ...]) -> None:
    """3.4 changed how it stores categories with letters beyond ASCII."""
    import xgboost

    running = tuple(map(int, xgboost.__version__.split(".")[:2]))
    texts = [each["values"] for each in forest.get("cats", {}).get("enc", ()) if "offsets" in each]
    if (release < (3, 4)) != (running < (3, 4)) and not all(within(text, 128) for text in texts):
        raise saved.outside("categories that this XGBoost spells in another way")


def _modernise(saved: Saved, forest: dict[str, Any], settings: dict[str, Any]) -> None:
    side_by_side = settings["gbtree_train_param"]["num_parallel_tree"]
    forest["gbtree_model_param"]["num_parallel_tree"] = side_by_side
    for tree in forest["trees"]:
        if any(tree.get("split_type", ())):
            raise saved.outside("the first form of its categories")
        for key in [key for key in tree if key.startswith(_CATEGORY_KEYS)]:
            del tree[key]


@rebuilds("xgboost", "XGBClassifier XGBRegressor XGBRFClassifier XGBRFRegressor")
def _estimator(saved: Saved) -> Estimator:
    if saved.state.get("_Booster") is None:
        return saved.today()
    saved.choice("objective", (*OBJECTIVES, "reg:linear"))
    booster, missing = saved.part("_Booster"), saved["missing"]
    labels = saved.get("classes_")  # before 1.6, these could be anything
    named = labels is not None and list(labels) != list(range(len(labels)))
    made = (_with_labels(saved.today) if named else saved.today)(
        missing=np.nan if missing is None else float(missing),
        enable_categorical="c" in (booster.feature_types or ()),
    )
    made._Booster = booster
    made._load_model_attributes(json.loads(booster.save_config()))
    if named:
        # On the object, so that the class is still known to predict as XGBoost does.
        made.labels, made.predict = labels, partial(_label_of, made)
    return made


@cache
def _with_labels(kind: type) -> type:
    return type(kind.__name__, (kind,), {"classes_": property(lambda self: self.labels)})


def _label_of(model: Any, rows: Batch) -> Any:
    return model.labels[type(model).predict(model, rows)]
