"""The fields of a `Model`, read from a function, a scikit-learn estimator or a booster."""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.boosters import BOOSTERS
from xai_desktop.engine.adapters.levels import model_levels
from xai_desktop.engine.adapters.statsmodels_fit import is_statsmodels
from xai_desktop.engine.adapters.statsmodels_results import describe_results
from xai_desktop.engine.adapters.steps import (
    METHODS,
    Steps,
    as_array,
    has_own_prediction,
    is_a,
    library_fact,
    library_of,
    not_trained,
    several_outcomes,
    transformed,
    unwrap,
)
from xai_desktop.engine.model_names import kind_words, plain_name
from xai_desktop.engine.protocols import Estimator, ModelFact, ModelFields, Scorer, UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase

VOTES_NOTICE = Message(
    "votes-only",
    "This model gives only its decision, so every score is 0 or 1 and explanations are coarse. "
    "A model that gives probabilities can be explained more finely.",
)
_SVC_NOTICE = Message(
    "probability-differs",
    "This model's probabilities are explained. Near the boundary its own predict can name "
    "another class than the likeliest; train it without probability=True to explain that.",
)


def describe(thing: Any) -> ModelFields:
    if isinstance(thing, type):
        raise XaiError(
            "{kind} is a class, not a trained model. Make one and fit it.", kind=thing.__name__
        )
    if is_statsmodels(thing):
        return describe_results(thing)
    steps = unwrap(thing)
    library = library_of(steps.final)
    if library == "sklearn":
        _check_trained(steps.final)
    booster = None if has_own_prediction(steps.final) else BOOSTERS.get(library or "")
    if booster:
        fields = booster(steps.final)
    elif any(hasattr(steps.final, method) for method in METHODS):
        fields = _estimator(steps.final)
    elif callable(thing):
        return {"predict": thing, "network": None}
    else:
        raise XaiError(
            "This is a {kind}, which cannot predict. Give a trained model, or a function from a "
            "batch of inputs to probabilities or numbers.",
            kind=type(steps.final).__name__,
        )
    if len(fields.get("classes") or ()) > 2 and fields.get("margin_units") == "log-odds":
        fields["margin_units"] = "margin"  # a class's probability depends on the others' scores too
    fields.update(getattr(steps.final, "converted_from_", {}))
    if steps.threshold is not None:
        _add_cutoff(fields, steps.threshold, steps.final)
    if steps.transformers:
        fields.update(_inputs(steps.transformers[0]))
    fields["levels"] = fields.get("levels") or model_levels(thing, fields["columns"])
    # A booster on its own reads tables itself, to find their categories.
    reads_tables = booster is not None and not steps.transformers
    unnamed = fields["column_count"] is not None and not reads_tables
    _put_steps_in_front(fields, steps.transformers, unnamed)
    return {**fields, "estimator": thing, "facts": _facts(fields, steps, library)}


def _estimator(final: Estimator) -> ModelFields:
    classes = _classes(final)
    if _outcome_count(final, classes) > 1:
        raise several_outcomes()
    fields = {"name": plain_name(final), "classes": classes, **_inputs(final)}
    if hasattr(final, "predict_proba"):
        fields.update(
            predict=final.predict_proba, output=None if classes is None else "probability"
        )
        if is_a(final, "BaseSVC"):
            fields.update(notices=[_SVC_NOTICE])
        units = None if has_own_prediction(final) else _margin_units(final, classes)
        if units:
            fields.update(margin=final.decision_function, margin_units=units)
    elif classes is None:
        regressor = is_a(final, "RegressorMixin")
        predict = getattr(final, "predict", None) or final.decision_function
        fields.update(predict=predict, output="value" if regressor else None)
        if _has_log_link(final) and not has_own_prediction(final):
            fields.update(margin=lambda batch: np.log(predict(batch)), margin_units="log value")
    elif hasattr(final, "decision_function"):
        fields.update(predict=_one_against_rest(final).decision_function, output="margin")
    else:
        fields.update(predict=_votes(final, classes), output="probability", notices=[VOTES_NOTICE])
    return fields


def _check_trained(final: Estimator) -> None:
    if not type(final).__module__.startswith("sklearn.") or not hasattr(final, "fit"):
        return  # someone's own class need not follow the conventions
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(final)
    except NotFittedError:
        raise not_trained(final) from None


def _classes(final: Estimator) -> list[UserValue] | None:
    if is_a(final, "OutlierMixin"):
        return [-1, 1]
    if hasattr(final, "cluster_centers_"):
        return list(range(len(final.cluster_centers_)))
    classes = getattr(final, "classes_", None)
    return None if classes is None else list(classes)


def _outcome_count(final: Estimator, classes: list[UserValue] | None) -> int:
    if is_a(final, "_MultiOutputEstimator", "_BaseChain"):
        return len(final.estimators_)
    binarizer = getattr(final, "label_binarizer_", getattr(final, "_label_binarizer", None))
    if str(getattr(binarizer, "y_type_", "")).startswith("multilabel"):
        return len(classes or ())
    if classes is not None:
        return len(classes) if np.ndim(classes[0]) else 1
    weights = getattr(final, "coef_", ())
    return len(weights) if np.ndim(weights) == 2 else getattr(final, "n_outputs_", 1)


def _margin_units(final: Estimator, classes: list[UserValue] | None) -> str | None:
    """The units of `decision_function`, for the models that add up on it."""
    binary = len(classes or ()) == 2
    loss = getattr(final, "loss", None)
    if is_a(final, "GradientBoostingClassifier", "HistGradientBoostingClassifier"):
        return "margin" if loss == "exponential" else "log-odds"
    if is_a(final, "AdaBoostClassifier"):
        return "log-odds" if binary else "margin"
    if is_a(final, "LogisticRegression", "LogisticRegressionCV", "LinearDiscriminantAnalysis"):
        halved = binary and getattr(final, "multi_class", None) == "multinomial"
        return "margin" if halved else "log-odds"
    return "log-odds" if is_a(final, "SGDClassifier") and loss in ("log", "log_loss") else None


def _has_log_link(final: Estimator) -> bool:
    if is_a(final, "HistGradientBoostingRegressor"):
        return final.loss in ("poisson", "gamma")
    if is_a(final, "TweedieRegressor"):
        return bool(final.link == "log" or (final.link == "auto" and final.power > 0))
    return is_a(final, "PoissonRegressor", "GammaRegressor")


def _one_against_rest(final: Estimator) -> Estimator:
    """With three classes, pairwise scores have the shape of class scores but not their meaning."""
    if getattr(final, "decision_function_shape", None) == "ovo":
        final = copy.copy(final)
        final.decision_function_shape = "ovr"
    return final


def _votes(final: Estimator, classes: list[UserValue]) -> Scorer:
    labels = np.array(classes, dtype=object)
    return lambda batch: np.asarray(final.predict(batch), dtype=object).reshape(-1, 1) == labels


def _inputs(first: Any) -> ModelFields:
    while is_a(first, "Pipeline", "FeatureUnion"):
        members = getattr(first, "steps", None) or first.transformer_list
        first = next((step for _, step in members if hasattr(step, "transform")), None)
    if is_a(first, "_VectorizerMixin"):
        return {"kind": "text", "columns": None, "column_count": None}
    names, count = getattr(first, "feature_names_in_", None), getattr(first, "n_features_in_", None)
    if names is None:  # where a ColumnTransformer kept them before scikit-learn 1.0
        names = getattr(first, "_feature_names_in", None)
    if names is not None:
        return {"kind": "table", "columns": list(names), "column_count": None}
    return {"kind": "table" if count else None, "columns": None, "column_count": count or None}


def _put_steps_in_front(fields: ModelFields, front: list[Estimator], unnamed: bool) -> None:
    def whole(last: Scorer) -> Scorer:
        return lambda batch: last(transformed(front, as_array(batch) if unnamed else batch))

    for key in ("predict", "margin"):
        if fields.get(key) is not None:
            fields[key] = whole(fields[key])


def _add_cutoff(fields: ModelFields, wrapper: Estimator, final: Estimator) -> None:
    if is_a(wrapper, "TunedThresholdClassifierCV"):
        if not hasattr(wrapper, "best_threshold_"):
            raise not_trained(wrapper)
        cut, positive = wrapper.best_threshold_, wrapper._curve_scorer._get_pos_label()
    else:
        cut, positive = wrapper.threshold, wrapper.pos_label
    if cut == "auto":
        return
    if wrapper.response_method == "decision_function" and fields["output"] == "probability":
        if fields.get("margin_units") == "log-odds":
            cut = (1 + math.tanh(cut / 2)) / 2
        else:
            fields.update(predict=final.decision_function, output="margin", margin=None)
    if positive is not None and positive == fields["classes"][0]:
        mirrored = 1 - cut if fields["output"] == "probability" else -cut
        cut = np.nextafter(mirrored, np.inf)
    fields["cutoff"] = float(cut)


def _facts(fields: ModelFields, steps: Steps, library: str | None) -> list[ModelFact]:
    chain = [type(step).__name__ for step in (*steps.transformers, steps.final)]
    if hasattr(steps.final, "converted_from_"):  # its own facts name the library and type
        before, last = " → ".join(chain[:-1]), kind_words(fields["name"])
        ending = Phrase("{steps} → {model}", steps=before, model=last)
        facts: list[ModelFact] = (
            [(Phrase("Steps", context="of a pipeline"), ending)] if chain[:-1] else []
        )
    else:
        facts = [library_fact(library)] if library else []
        title = Phrase("Steps", context="of a pipeline") if steps.transformers else Phrase("Type")
        facts.append((title, " → ".join(chain)))
    if fields.get("cutoff") is not None:
        facts.append((Phrase("Decision threshold"), Phrase("{value:.4g}", value=fields["cutoff"])))
    return [*facts, *fields.get("facts", ())]
