"""Looking through searches, pipelines and thresholds to the step that predicts."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from xai_desktop.engine.protocols import Batch, Estimator, ModelFact, Transformer, UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase

LIBRARIES = {
    "sklearn": "scikit-learn",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
}
METHODS = ("predict_proba", "decision_function", "predict")


class Steps(NamedTuple):
    transformers: list[Estimator]
    final: Estimator
    threshold: Estimator | None  # the wrapper that moves the decision threshold, if there is one


def transformed(steps: Iterable[Transformer | Estimator], batch: Batch) -> Batch:
    for step in steps:
        batch = step.transform(batch)
    return batch


def unwrap(estimator: Any) -> Steps:
    transformers, threshold = [], None
    while not has_own_prediction(estimator):
        if is_a(estimator, "Pipeline") and estimator.steps:
            *before, estimator = (step for _, step in estimator.steps)
            # "passthrough", and the samplers of imbalanced-learn, do nothing at prediction time.
            transformers += [step for step in before if hasattr(step, "transform")]
        elif is_a(estimator, "FrozenEstimator"):
            estimator = estimator.estimator
        elif is_a(estimator, "BaseThresholdClassifier"):
            threshold, estimator = estimator, getattr(estimator, "estimator_", estimator.estimator)
        elif is_a(estimator, "BaseSearchCV"):
            if not hasattr(estimator, "best_estimator_"):
                raise XaiError("This search holds no trained model. Fit it, with refit=True.")
            estimator = estimator.best_estimator_
        else:
            break
    return Steps(transformers, estimator, threshold)


def has_own_prediction(thing: object) -> bool:
    """Whether a user's class defines how it predicts, so that no shortcut around it is safe."""
    return any(
        base.__module__.partition(".")[0] not in (*LIBRARIES, "imblearn")
        and any(method in vars(base) for method in METHODS)
        for base in type(thing).__mro__
    )


def is_a(thing: object, *class_names: str) -> bool:
    """`isinstance` for the known libraries' classes, without importing them."""
    return any(
        base.__name__ in class_names and base.__module__.partition(".")[0] in LIBRARIES
        for base in type(thing).__mro__
    )


def library_of(thing: object) -> str | None:
    """The known library that an object's class comes from, or derives from."""
    roots = [base.__module__.partition(".")[0] for base in type(thing).__mro__]
    return next((root for root in roots if root in LIBRARIES), None)


def library_fact(library: str) -> ModelFact:
    return (Phrase("Library"), f"{LIBRARIES[library]} {sys.modules[library].__version__}")


def converted(
    final: Estimator, name: str, facts: list[ModelFact], notices: Iterable[Message] = ()
) -> Estimator:
    """Marks an estimator that computes another library's model, to be described as that one."""
    final.converted_from_ = {"name": name, "facts": facts, "notices": list(notices)}
    return final


def is_table(batch: Batch) -> bool:
    return hasattr(batch, "iloc") and batch.ndim == 2


def as_array(batch: Batch) -> Batch:
    """A table without its names: floats if it can be, else objects."""
    if not is_table(batch):
        return batch
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in batch.dtypes):
        return batch.to_numpy(np.float64)
    if all(dtype.kind in "biuf" for dtype in batch.dtypes):
        return batch.to_numpy(np.float64, na_value=np.nan)
    return batch.to_numpy(object)


def spelling(value: UserValue) -> str:
    """One spelling for 3, 3.0 and "3": a column of codes with a blank is read as floats."""
    whole = isinstance(value, (float, np.floating)) and float(value).is_integer()
    return str(int(value) if whole else value)


def several_outcomes() -> XaiError:
    return XaiError(
        "This model predicts several outcomes at once. Explain a model of one outcome, or wrap "
        "it in a function that returns just one."
    )


def not_trained(estimator: Estimator) -> XaiError:
    return XaiError(
        "This {kind} has not been trained. Fit it first.", kind=type(estimator).__name__
    )
