"""Sorting a column's cells into a few bins."""

from itertools import pairwise

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.data.cuts import cuts_between
from xai_desktop.messages import tr
from xai_desktop.wording import cell

_FEW_VALUES = 6


def binned(cells: Floats, column: Column, bins: int) -> Ints:
    """From 0 for missing cells: a bin for each level, or up to `bins` of like size if ordered."""
    missing = np.isnan(cells)
    if isinstance(column, OrderedColumn) and not missing.all():
        cells = np.searchsorted(_cuts(cells[~missing], column, bins), cells).astype(np.float64)
    return np.where(missing, 0, cells + 1).astype(np.intp)


def named_bins(cells: Floats, column: Column, most: int) -> tuple[Ints, list[str]]:
    """Each cell's bin and the bins' names: quartiles, or the `most` commonest values."""
    missing = np.isnan(cells)
    distinct, counts = np.unique(cells[~missing], return_counts=True)
    if isinstance(column, OrderedColumn) and len(distinct) > _FEW_VALUES:
        cuts = _cuts(cells[~missing], column, 4)
        codes, ends = np.searchsorted(cuts, cells), [column.cut_text(cut) for cut in cuts]
        between = [column.above_text(low, high) for low, high in pairwise(ends)]
        names = [tr("up to {high}", high=ends[0]), *between, column.above_text(ends[-1])]
    else:
        common = distinct[np.argsort(-counts, kind="stable")[:most]]
        kept = np.sort(common) if isinstance(column, OrderedColumn) else common
        codes = np.full(len(cells), len(kept))
        for at, level in enumerate(kept):
            codes[cells == level] = at
        names = [cell(column.value(level)) for level in kept]
        if len(distinct) > most:
            names.append(others_text(len(distinct) - most))
    return np.where(missing, len(names), codes), names + [cell(None)] * bool(missing.any())


def others_text(count: int) -> str:
    return tr(("{count:,} other", "{count:,} others"), count=count)


def _cuts(present: Floats, column: OrderedColumn, bins: int) -> list[float]:
    """Round cuts that each have values on both sides."""
    distinct = np.unique(present).tolist()
    if len(distinct) <= bins:
        return [column.roundest(*neighbours) for neighbours in pairwise(distinct)]
    return cuts_between(np.sort(present), np.arange(1, bins) / bins, 0.02, column.roundest)
