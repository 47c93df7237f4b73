"""Choosing the few parts that LIME's simple model may use."""

import numpy as np

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.lime.samples import Moments


def select(moments: Moments, count: int, method: str) -> Ints:
    if method == "none" or count >= len(moments.varying):
        return moments.varying
    if method == "auto":
        method = "forward" if count <= 6 else "highest"
    return {"forward": _forward, "highest": _highest, "lasso": _lasso}[method](moments, count)


def _highest(moments: Moments, count: int) -> Ints:
    weights = moments.solve(moments.varying, penalty=0.01)
    return moments.varying[np.argsort(-np.abs(weights), kind="stable")[:count]]


def _forward(moments: Moments, count: int) -> Ints:
    """Adds the feature that raises R² most, then takes its share out of all the others."""
    pool = moments.varying
    gram, cross = moments.gram[np.ix_(pool, pool)], moments.cross[pool]
    floor, chosen = 1e-9 * gram.diagonal(), []
    for _ in range(count):
        usable = gram.diagonal() > floor
        if not usable.any():
            break
        best = np.where(usable, cross**2 / np.maximum(gram.diagonal(), floor), -1).argmax()
        share = gram[best] / gram[best, best]
        gram, cross = gram - np.outer(share, gram[best]), cross - share * cross[best]
        chosen.append(best)
    return pool[chosen]


def _lasso(moments: Moments, count: int) -> Ints:
    """The last point of the weighted LASSO path that has at most `count` features."""
    from sklearn.linear_model import lars_path_gram  # slow to import, and seldom needed

    pool = moments.varying
    gram, cross = moments.gram[np.ix_(pool, pool)], moments.cross[pool]
    # The path ends at an absolute tolerance, so it is given numbers near 1.
    gram, cross = gram / gram.diagonal().max(), cross / (np.abs(cross).max() or 1)
    _, _, path = lars_path_gram(cross, gram, n_samples=1, method="lasso", max_iter=3 * count + 10)
    small_enough = np.flatnonzero(np.count_nonzero(path, axis=0) <= count)
    return pool[np.flatnonzero(path[:, small_enough[-1]])]
