"""Turning whatever a user calls a model into a `Model`.

The other modules of this package also run in the model host, inside the user's own Python. They
keep to Python 3.8, and import only numpy, each other, `errors` and `messages`.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from xai_desktop.engine.adapters.estimators import describe
from xai_desktop.engine.adapters.statsmodels_fit import StatsmodelsFit, is_statsmodels
from xai_desktop.engine.adapters.steps import library_of, unwrap
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import Estimator, ModelFields, UserValue
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.wording import plain

_LINEAR = ("LinearSVC", "LinearSVR", "LinearDiscriminantAnalysis")


def as_model(thing: Any, classes: Iterable[UserValue] | None = None) -> Model:
    """A `Model` for a model, a function, or a fitted estimator or booster.

    `classes` names the classes, in the model's own order.
    """
    model = thing if isinstance(thing, Model) else from_fields(describe(_quickest(thing)))
    return model if classes is None else _renamed(model, classes)


def from_fields(fields: ModelFields) -> Model:
    """The `Model` for what `describe` found, in this process or in the host."""
    fields = dict(fields)
    fields["notices"] = tuple(Notice(each.code, each) for each in fields.get("notices", ()))
    fields["facts"] = tuple((str(title), str(text)) for title, text in fields.get("facts", ()))
    for key in ("classes", "columns"):
        if fields.get(key) is not None:
            fields[key] = tuple(plain(label) for label in fields[key])
    return Model(**fields)


def is_linear(model: Model) -> bool:
    """Whether `model.raw` is a linear function of what the final step is given."""
    if model.estimator is None or model.raw_units == "probability":
        return False
    return has_linear_scores(unwrap(model.estimator).final)


def has_linear_scores(final: Estimator) -> bool:
    if library_of(final) != "sklearn" or not hasattr(final, "coef_"):
        return False
    if getattr(final, "kernel", None) == "linear":  # several classes are decided by votes
        return len(getattr(final, "classes_", ())) <= 2
    kinds = type(final).__mro__
    return any(kind.__name__ in _LINEAR or ".linear_model." in kind.__module__ for kind in kinds)


def _quickest(thing: Any) -> Any:
    """statsmodels' results as an estimator, if that can be, so that the fast paths serve them."""
    if not is_statsmodels(thing) or isinstance(thing, type) or not hasattr(thing, "model"):
        return thing
    from xai_desktop.engine.regressions import Unsupported, translated

    try:
        return translated(StatsmodelsFit(thing))
    except Unsupported:
        return thing


def _renamed(model: Model, classes: Iterable[UserValue]) -> Model:
    listed = isinstance(classes, Iterable) and not isinstance(classes, str)
    names = tuple(plain(label) for label in classes) if listed else ()
    if len(names) < 2 or len(set(map(str, names))) < len(names):
        raise XaiError("Give the classes as a list of at least two different names.")
    if model.output == "value":
        raise XaiError("This model predicts a number, so it has no classes to name.")
    if model.classes is not None and len(names) != len(model.classes):
        raise XaiError(
            "{count} class names were given, but the model has {classes_count}: {classes:quoted}. "
            "Give one name for each, in that order.",
            count=len(names),
            classes_count=len(model.classes),
            classes=model.classes,
        )
    return replace(model, classes=names)
