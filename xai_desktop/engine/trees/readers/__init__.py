"""Reading a fitted ensemble. No library is imported here: the model has brought its own."""

from xai_desktop.engine.adapters.steps import library_of
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.trees.forest import Forest
from xai_desktop.engine.trees.readers.catboost import read_catboost
from xai_desktop.engine.trees.readers.lightgbm import read_lightgbm
from xai_desktop.engine.trees.readers.sklearn import read_sklearn
from xai_desktop.engine.trees.readers.xgboost import read_xgboost

_READERS = {
    "sklearn": read_sklearn,
    "xgboost": read_xgboost,
    "lightgbm": read_lightgbm,
    "catboost": read_catboost,
}


def read_forest(final: Estimator) -> Forest | None:
    """None unless `final` is a sum of trees with constant leaves."""
    reader = _READERS.get(library_of(final) or "")
    forest = reader(final) if reader else None
    return forest if forest and forest.trees else None
