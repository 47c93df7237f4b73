"""The search through all rows as earlier releases chose among equally near ones."""

from typing import Any

import numpy as np
from sklearn import neighbors
from sklearn.metrics import pairwise_distances_chunked
from sklearn.metrics._pairwise_distances_reduction import ArgKmin
from sklearn.utils.validation import validate_data


def _nearest(model: Any, X: Any, n_neighbors: Any = None, return_distance: bool = True) -> Any:
    count, squared = n_neighbors or model.n_neighbors, model.effective_metric_ == "euclidean"
    rows = validate_data(model, X, accept_sparse="csr", reset=False)
    if model._fit_method == "heap" and rows.dtype == model._fit_X.dtype:
        return ArgKmin.compute(rows, model._fit_X, count, return_distance=return_distance)

    def choose(distances: Any, _: int) -> Any:
        # For doubles, numpy now has a way of its own for each kind of processor. On Windows, long
        # doubles are doubles.
        places = np.argpartition(distances.astype(np.complex128), count - 1)[:, :count]
        chosen = np.take_along_axis(distances, places, axis=1)
        return np.sqrt(chosen) if squared else chosen, places

    chunks = pairwise_distances_chunked(
        rows,
        model._fit_X,
        reduce_func=choose,
        metric=model.effective_metric_,
        working_memory=64,
        **({"squared": True} if squared else model.effective_metric_params_),
    )
    distances, places = map(np.vstack, zip(*chunks, strict=True))
    return (distances, places) if return_distance else places


class KNeighborsClassifier(neighbors.KNeighborsClassifier):
    kneighbors = _nearest


class KNeighborsRegressor(neighbors.KNeighborsRegressor):
    kneighbors = _nearest
