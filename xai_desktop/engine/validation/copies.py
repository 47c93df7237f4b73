"""Rows that are copies of others, as after oversampling. Each would count as fresh evidence."""

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Ints, Mask

_MANY, _BY_CHANCE = 0.2, 0.01  # shares of the rows


def copies_among(table: pd.DataFrame, rows: Ints) -> Mask:
    """Which repeat an earlier one in every column: none, if few do or chance explains them."""
    alike, chance = np.zeros(len(rows), np.intp), float(len(rows))
    none = np.zeros(len(rows), bool)
    for _, values in table.items():
        levels, found = pd.factorize(values.iloc[rows], use_na_sentinel=False)
        alike, kinds = pd.factorize(alike * len(found) + levels)
        if len(kinds) > (1 - _MANY) * len(rows):  # most tables stop here, after a column or two
            return none
        chance *= ((np.bincount(levels) / len(rows)) ** 2).sum()
    return pd.Series(alike).duplicated().to_numpy() if chance <= _BY_CHANCE else none
