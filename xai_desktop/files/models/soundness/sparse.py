"""Sparse rows, whose indices scipy's compiled code follows without looking."""

from typing import Any

import numpy as np

from xai_desktop.files.models.soundness.indices import require, within


def checked_csr(parts: list[Any], shape: Any) -> Any:
    from scipy.sparse import csr_matrix

    data, indices, starts = parts
    rows, columns = map(int, shape)
    require(
        data.dtype.kind in "biuf"
        and indices.dtype.kind == starts.dtype.kind == "i"
        and data.shape == indices.shape == (starts[-1],)
        and starts.shape == (rows + 1,)
        and starts[0] == 0
        and within(starts, len(data) + 1)
        and (np.diff(starts) >= 0).all()
        and within(indices, columns),
        "a sparse matrix points outside itself",
    )
    # A copy, because scipy sorts in place, and the file may use one array twice.
    return csr_matrix((data, indices, starts), shape=(rows, columns), copy=True)
