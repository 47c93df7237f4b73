"""statsmodels' regressions as scikit-learn estimators, which need no statsmodels to predict."""

import numpy as np
from sklearn.pipeline import Pipeline

from xai_desktop.engine.adapters.statsmodels_fit import StatsmodelsFit
from xai_desktop.engine.adapters.steps import converted
from xai_desktop.engine.protocols import Estimator
from xai_desktop.engine.regressions.design import read_design
from xai_desktop.engine.regressions.estimators import estimator_for
from xai_desktop.engine.regressions.terms import Unsupported

__all__ = ["Unsupported", "translated"]


def translated(fit: StatsmodelsFit) -> Estimator:
    """Raises `Unsupported` where only the model's own predict will do."""
    if not fit.link:
        raise Unsupported(fit.kind or "a class of its author's own")
    weights = fit.weights
    if weights.ndim != 1 or not np.isfinite(weights).all():
        raise Unsupported("coefficients that are not one number each")
    if fit.formula:
        design = read_design(fit)
        names, constant = design.preparation.names, design.constant
        count = len(names) - design.guards
    else:
        names, count, constant = fit.inputs()  # type: ignore[assignment]
    if not count or len(weights) != count + (constant is not None):
        raise Unsupported("no inputs, or coefficients that do not match them")
    slopes = weights if constant is None else np.delete(weights, constant)
    slopes = np.append(slopes, np.zeros(len(names or slopes) - count))
    final = estimator_for(fit, slopes, 0.0 if constant is None else float(weights[constant]))
    final.n_features_in_ = len(slopes)
    if names:
        final.feature_names_in_ = np.array(names, dtype=object)
    converted(final, *fit.described())
    if not fit.formula:
        return final
    final.converted_from_["levels"] = design.levels
    return Pipeline([("formula", design.preparation), ("model", final)])
