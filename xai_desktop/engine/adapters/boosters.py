"""XGBoost, LightGBM and CatBoost: their link functions, early stopping and categories."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import partial

import numpy as np

from xai_desktop.engine.adapters import categories
from xai_desktop.engine.adapters.catboost_words import CatBoostSpeller
from xai_desktop.engine.adapters.steps import is_a, not_trained, several_outcomes
from xai_desktop.engine.protocols import Batch, Estimator, ModelFields, Scorer, UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_XGBOOST_LOG = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")


def _xgboost(final: Estimator) -> ModelFields:
    import xgboost

    if not hasattr(xgboost.Booster, "num_boosted_rounds"):
        raise XaiError(
            "XGBoost {version} is too old to be read directly; 1.4 is the first that is. Open a "
            ".py file that loads the model and has a predict function.",
            version=xgboost.__version__,
        )
    try:
        booster = final if is_a(final, "Booster") else final.get_booster()
        learner = json.loads(booster.save_config())["learner"]
    except ValueError:
        raise not_trained(final) from None
    shape, objective = learner["learner_model_param"], learner["objective"]["name"]
    if int(shape.get("num_target", 1)) > 1:
        raise several_outcomes()
    linear = learner["gradient_booster"]["name"] == "gblinear"
    best = None if linear else booster.attr("best_iteration")
    rounds = (0, 0 if best is None else int(best) + 1)
    missing = getattr(final, "missing", None)
    options = {"iteration_range": rounds, "validate_features": False}
    encode, notices = categories.for_xgboost(booster)

    def run(batch: Batch, output: str) -> np.ndarray:
        rows, blank = encode(batch), np.nan if missing is None else missing
        if linear:
            matrix = xgboost.DMatrix(rows, missing=blank)
            return booster.predict(matrix, output_margin=output == "margin", **options)
        return booster.inplace_predict(rows, predict_type=output, missing=blank, **options)

    margin, predict = partial(run, output="margin"), partial(run, output="value")
    classifier = is_a(final, "XGBClassifier") or objective.startswith(("binary:", "multi:"))
    if classifier:
        classes = getattr(final, "classes_", range(max(int(shape["num_class"]), 2)))
        if objective in ("binary:logistic", "reg:logistic", "multi:softprob"):
            fields = _classifier(classes, predict, margin, "log-odds")
        elif objective in ("binary:logitraw", "multi:softmax"):
            fields = _classifier(classes, lambda rows: softmax(margin(rows)), margin, "log-odds")
        else:
            fields = _classifier(classes, None, margin, "margin")
    else:
        link = "log-odds" if objective == "reg:logistic" else None
        fields = _regressor(predict, margin, "log value" if objective in _XGBOOST_LOG else link)
    used = rounds[1] or booster.num_boosted_rounds()
    fields.update(_common(booster.feature_names, int(shape["num_feature"]), objective, used))
    fields["notices"] = notices
    return {**fields, "name": "Boosted linear model"} if linear else fields


def _lightgbm(final: Estimator) -> ModelFields:
    try:
        booster = final if is_a(final, "Booster") else final.booster_
    except ValueError:
        raise not_trained(final) from None
    header = booster.dump_model(num_iteration=1)
    objective, *options = (header.get("objective") or "custom").split()
    encode = categories.for_lightgbm(booster)
    forest = header.get("average_output")

    def margin(batch: Batch) -> np.ndarray:
        return booster.predict(encode(batch), raw_score=True)

    def predict(batch: Batch) -> np.ndarray:
        return booster.predict(encode(batch))

    # `predict` stops at the best iteration by itself.
    used = booster.best_iteration if booster.best_iteration > 0 else booster.current_iteration()
    raw = (lambda batch: margin(batch) / used) if forest else margin
    classes = getattr(final, "classes_", range(max(header["num_class"], 2)))
    if objective in ("binary", "multiclass", "multiclassova"):
        scaled = any(option.startswith("sigmoid:") and option != "sigmoid:1" for option in options)
        units = "margin" if scaled else "log-odds"
        scores = _shares(predict) if objective == "multiclassova" else predict
        fields = _classifier(classes, scores, raw, units)
    elif objective == "cross_entropy" and not is_a(final, "LGBMRegressor"):
        fields = _classifier(classes, predict, raw, "log-odds")
    elif is_a(final, "LGBMClassifier") or header["num_class"] > 1:
        fields = _classifier(classes, None, raw, "margin")
    else:
        links = dict.fromkeys(("poisson", "gamma", "tweedie"), "log value")
        links.update(cross_entropy="log-odds", cross_entropy_lambda="margin")
        fields = _regressor(predict, raw, "margin" if "sqrt" in options else links.get(objective))
    names = booster.feature_name()
    fields.update(_common(_unless_made_up(names, "Column_"), len(names), objective, used))
    return {**fields, "name": "Random forest"} if forest else fields


def _catboost(final: Estimator) -> ModelFields:
    if not is_a(final, "CatBoost"):
        raise XaiError("This is a {kind}, not a trained CatBoost model.", kind=type(final).__name__)
    if not final.is_fitted():
        raise not_trained(final)
    metadata = dict(final.get_metadata())
    if "params" in metadata:
        loss = str(final.get_all_params().get("loss_function", "custom")).partition(":")[0]
    else:  # a sum of models keeps only its loss
        loss = json.loads(metadata.get("loss_function", "{}")).get("type", "custom")
    if loss.startswith(("Multi", "RMSEWith")) and not loss.startswith("MultiClass"):
        raise several_outcomes()
    encode = CatBoostSpeller(final)

    def run(output: str) -> Scorer:
        return lambda batch: final.predict(encode(batch), prediction_type=output)

    margin = run("RawFormulaVal")
    classes = list(final.classes_)
    if loss == "MultiClassOneVsAll":
        fields = _classifier(classes, _shares(run("Probability")), margin, "log-odds")
    elif classes or loss in ("Logloss", "CrossEntropy"):
        fields = _classifier(classes or [0, 1], run("Probability"), margin, "log-odds")
        threshold = float(metadata.get("binclass_probability_threshold", 0.5))
        if threshold != 0.5 and len(fields["classes"]) == 2:
            fields["cutoff"] = float(np.nextafter(threshold, 2))  # it must be exceeded
    elif loss in ("Poisson", "Tweedie"):
        fields = _regressor(run("Exponent"), margin, "log value")
    else:
        fields = _regressor(margin, margin, None)
    names = final.feature_names_
    fields["hashed"] = [names[at] for at in final.get_cat_feature_indices()]
    return {**fields, **_common(_unless_made_up(names, ""), len(names), loss, final.tree_count_)}


def _classifier(
    classes: Iterable[UserValue], probabilities: Scorer | None, margin: Scorer, units: str
) -> ModelFields:
    fields = {"classes": list(classes), "predict": margin, "output": "margin"}
    if probabilities is not None:
        fields.update(predict=probabilities, output="probability")
        fields.update(margin=margin, margin_units=units)
    return fields


def _regressor(predict: Scorer, margin: Scorer, units: str | None) -> ModelFields:
    link = {"margin": margin, "margin_units": units} if units else {}
    return {"predict": predict, "output": "value", **link}


def _common(names: list[str] | None, count: int, objective: str, rounds: int) -> ModelFields:
    return {
        "name": "Boosted trees",
        "kind": "table",
        "columns": list(names) if names else None,
        "column_count": None if names else count,
        "facts": [
            (Phrase("Objective"), objective),
            (Phrase("Rounds", context="of boosting"), str(rounds)),
        ],
    }


def _unless_made_up(names: list[str], prefix: str) -> list[str] | None:
    """None for the names that a library gives to an array's columns."""
    return None if names == [f"{prefix}{at}" for at in range(len(names))] else names


def _shares(scores: Scorer) -> Scorer:
    """One-against-rest probabilities, scaled to add up to 1 as scikit-learn does."""

    def shares(batch: Batch) -> np.ndarray:
        each = scores(batch)
        return each / each.sum(axis=1, keepdims=True)

    return shares


def softmax(margins: np.ndarray) -> np.ndarray:
    """Class probabilities. A single column is the log-odds of the second of two classes."""
    margins = np.asarray(margins, dtype=np.float64).reshape(len(margins), -1)
    if margins.shape[1] == 1:
        margins = np.hstack([np.zeros_like(margins), margins])
    weights = np.exp(margins - margins.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


BOOSTERS = {"xgboost": _xgboost, "lightgbm": _lightgbm, "catboost": _catboost}
