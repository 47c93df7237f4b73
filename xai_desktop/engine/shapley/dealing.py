"""The rows that a model is probed with, and how their cells are dealt between two of them."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.shapley.strata import strata_of

MOST_PARTNERS = 256
_MOST_SENTINELS = 128


class Partners(NamedTuple):
    """What each explained row is mixed with."""

    anchor: Floats  # one row of middling values
    rows: Floats  # of rare values
    dealt: Mask  # for each of those, the columns that it takes from the explained row
    sentinels: Floats  # of each column's distinct values; their answers show if a function changes


_KEPT: WeakKeyDictionary[Reference, dict[bytes, Partners]] = WeakKeyDictionary()


def partners_of(reference: Reference, groups: Sequence[Sequence[int]], owners: Ints) -> Partners:
    kept = _KEPT.setdefault(reference, {})
    if (key := owners.tobytes()) not in kept:
        random, middle = np.random.default_rng(0), reference.count // 2
        sources = np.array([(reference.ranks[group[0]] == middle).argmax() for group in groups])
        kept[key] = Partners(
            reference.cells[sources[owners], np.arange(len(owners))],
            rare_rows(reference, groups, MOST_PARTNERS, random),
            deals(owners, MOST_PARTNERS, random),
            _sentinels(reference, groups),
        )
    return kept[key]


def _sentinels(reference: Reference, groups: Sequence[Sequence[int]]) -> Floats:
    firsts = [np.unique(column, return_index=True)[1] for column in reference.cells.T]
    sources = [np.concatenate([firsts[column] for column in group]) for group in groups]
    count = min(max(map(len, sources)), _MOST_SENTINELS)
    rows = np.empty((count, reference.cells.shape[1]))
    for group, own in zip(groups, sources, strict=True):
        picked = own[np.linspace(0, len(own) - 1, count).round().astype(np.intp)]
        rows[:, group] = reference.cells[picked[:, None], group]
    return rows


def rare_rows(
    reference: Reference, groups: Sequence[Sequence[int]], count: int, random: np.random.Generator
) -> Floats:
    """Each player takes every stratum of its columns equally often, however rare it is."""
    rows = np.empty((count, reference.cells.shape[1]))
    for group in groups:
        for turn, column in enumerate(group):
            strata = strata_of(reference)[column]
            places = random.random(len(range(turn, count, len(group))))
            sources = strata.rows(random.integers(len(strata.shares), size=len(places)), places)
            rows[turn :: len(group), group] = reference.cells[sources[:, None], group]
    return rows


def deals(owners: Ints, count: int, random: np.random.Generator) -> Mask:
    """Random halves of the players, by column."""
    return (random.random((count, owners.max() + 1)) < 0.5)[:, owners]


def unusual(reference: Reference, rows: Floats) -> Mask:
    """Rows with a gap, a level or a size that no reference row has."""
    found = np.zeros(len(rows), bool)
    for cells, present, column in zip(
        rows.T, reference.present, reference.schema.columns, strict=True
    ):
        above, below = present.searchsorted(cells, "right"), present.searchsorted(cells)
        new = above == below if column.nominal else (above == 0) | (below == len(present))
        found |= np.where(np.isnan(cells), len(present) == reference.count, new)
    return found
