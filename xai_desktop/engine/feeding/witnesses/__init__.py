"""Fitted steps that can tell their own training rows, and so whether those are rightly prepared.

Each gives an error for each of its features, which is zero only for the values that it was
fitted on. That is far sharper than comparing distributions.
"""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.witnesses.moments import ScalerMoments
from xai_desktop.engine.feeding.witnesses.node_counts import EnoughRows, SameRows
from xai_desktop.engine.feeding.witnesses.optimum import Optimum
from xai_desktop.engine.feeding.witnesses.stored_rows import StoredRows
from xai_desktop.engine.feeding.witnesses.witness import Witness
from xai_desktop.engine.protocols import Estimator

__all__ = ["Witness", "witnesses_of"]


def witnesses_of(step: Estimator, truth: Floats | None) -> Iterator[Witness]:
    """The quickest first. `truth` has each row's outcome."""
    if is_a(step, "StandardScaler") and step.var_ is not None:
        yield ScalerMoments(step)
    elif is_a(step, "NeighborsBase") and isinstance(step._fit_X, np.ndarray):
        yield StoredRows(step._fit_X, np.arange(len(step._fit_X)), len(step._fit_X))
    elif is_a(step, "BaseLibSVM") and isinstance(step.support_vectors_, np.ndarray):
        yield StoredRows(step.support_vectors_, step.support_, step.shape_fit_[0])
    elif is_a(step, "BaseDecisionTree", "BaseForest", "BaseGradientBoosting"):
        yield EnoughRows(step, truth)
        yield SameRows(step)
    elif truth is not None and is_a(step, "LogisticRegression", "LinearRegression", "Ridge"):
        steps = getattr(step, "n_iter_", None)
        if steps is None or np.max(steps) < (step.max_iter or np.inf):  # else it stopped short
            yield Optimum(step, truth)
