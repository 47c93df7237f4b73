"""The error that comes of comparing with a sample of the reference rows, and not with all.

A Shapley value is the mean of the values against each background row, so it has the error of a
mean. The first rows, the *witnesses*, give the spread. They can miss a rare level or a far tail
that holds most of it, so *scouts* from the reference stand in for the kinds of row that they lack.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.results import Z95
from xai_desktop.engine.shapley.strata import strata_of
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError

MOST_WITNESSES = 128
_BANDS = 20
_MOST_SCOUTS = 8  # for a column
_WELL_SEEN = 8  # witnesses that a stratum is expected to have
_MORE_OF_THE_SAME = 1.25
_MIXES_AT_ONCE = 65_536

Ask = Callable[[Floats], Work[Floats]]  # one output for each row of cells


@dataclass(frozen=True, eq=False)
class Scouts:
    cells: Floats
    players: Ints  # whose error each one tells of
    shares: Floats  # of the reference, that each stands for


def unless_refused(work: Work[Floats]) -> Work[Floats | None]:
    """For rows that only a check needs: a model may refuse them, and still be explained."""
    try:
        return (yield from work)
    except XaiError as error:
        if type(error) is not XaiError:  # its process has stopped
            raise
        return None


@dataclass(frozen=True, eq=False)
class BackgroundSample:
    """A background of `rows` that were drawn from `among`, without replacement."""

    rows: int
    among: int
    witnesses: Floats
    scouts: Scouts
    owners: Ints  # each column's player

    @property
    def bands(self) -> list[Floats]:
        """The witnesses in a few runs, where it is too dear to take each by itself."""
        return np.array_split(self.witnesses, min(_BANDS, len(self.witnesses)))

    def gains(self, ask: Ask, rows: Floats, outputs: Floats) -> Work[Floats | None]:
        """rows × scouts: about the player's value against its scout. None if the model refuses.

        It is the mean of the player's gains on joining first and last, which is exact for a model
        whose columns interact in pairs at most.
        """
        scouts, own = self.scouts.cells, self.owners == self.scouts.players[:, None]
        gains, count = np.empty((len(rows), len(own))), len(own)
        step = max(_MIXES_AT_ONCE // max(2 * count, 1), 1)
        for at in range(0, len(rows) if count else 0, step):
            some = rows[at : at + step, None]
            mixes = [np.where(own, some, scouts), np.where(own, scouts, some)]
            cells = np.vstack([scouts, *(each.reshape(-1, own.shape[1]) for each in mixes)])
            if (found := (yield from unless_refused(ask(cells)))) is None:
                return None
            first, last = found[count:].reshape(2, -1, count)
            gains[at : at + step] = (
                first - found[:count] + outputs[at : at + step, None] - last
            ) / 2
        return gains

    def covariance(self, against: Floats, sizes: np.ndarray, gains: Floats | None) -> Floats:
        """Of one row's values, from those `against` each band of witnesses: players × bands."""
        centred = against - (against @ sizes / sizes.sum())[:, None]
        spread = centred * sizes @ centred.T / max(len(sizes) - 1, 1)
        spread *= self._factor(len(sizes), gains)
        stderr = self.stderr(against[None], sizes, gains)[0]
        # A little that the scouts add is more of the same; much is another kind of row, whose
        # values need not move together as the witnesses' do.
        seen = np.sqrt(spread.diagonal())
        growth = np.minimum(stderr, _MORE_OF_THE_SAME * seen) / np.where(seen > 0, seen, 1)
        spread *= np.outer(growth, growth)
        np.fill_diagonal(spread, stderr**2)
        return spread

    def stderr(self, against: Floats, sizes: np.ndarray, gains: Floats | None) -> Floats:
        """Of many rows' values, from those `against` each band of witnesses, on the last axis."""
        means = against @ sizes / sizes.sum()
        spread = (against - means[..., None]) ** 2 @ sizes / max(len(sizes) - 1, 1)
        if gains is not None:
            players, shares = self.scouts.players, self.scouts.shares
            weights = (players[:, None] == np.arange(means.shape[1])) * shares[:, None]
            unseen = (gains - means[:, players]) ** 2 @ weights
            spread = np.maximum(spread, (1 - weights.sum(axis=0)) * spread + unseen)
        return np.sqrt(spread * self._factor(len(sizes), gains))

    def _factor(self, bands: int, gains: Floats | None) -> float:
        """From the spread between rows to the variance of their mean, widened as Student's t is."""
        scouts = 0 if gains is None else gains.shape[1] // (int(self.owners.max()) + 1)
        return (1 / self.rows - 1 / self.among) * _widening(max(bands - 1 + scouts, 2)) ** 2


@cache
def _widening(freedom: int) -> float:
    return float(stdtrit(freedom, 0.975)) / Z95


def sample_of(
    reference: Reference, background: Floats, among: int, owners: Ints, most: int
) -> BackgroundSample:
    witnesses = background[:most]
    kept = _KEPT.setdefault(reference, {})
    if (key := witnesses.tobytes()) not in kept:
        if len(kept) >= 8:
            kept.clear()
        kept[key] = _scouts(reference, witnesses)
    rows, columns, shares = kept[key]
    scouts = Scouts(reference.cells[rows], owners[columns], shares)
    return BackgroundSample(len(background), among, witnesses, scouts, owners)


_KEPT: WeakKeyDictionary[Reference, dict[bytes, tuple[Ints, Ints, Floats]]] = WeakKeyDictionary()


def _scouts(reference: Reference, witnesses: Floats) -> tuple[Ints, Ints, Floats]:
    """Their reference rows, their columns and their shares."""
    found = []
    for column, strata in enumerate(strata_of(reference)):
        lacking = strata.shares - strata.counts(witnesses[:, column]) / len(witnesses)
        short = np.flatnonzero((lacking > 1e-12) & (strata.shares * len(witnesses) < _WELL_SEEN))
        shares = lacking[short]
        if len(short) > _MOST_SCOUTS and reference.schema.columns[column].nominal:
            marks = (np.arange(_MOST_SCOUTS) + 0.5) / _MOST_SCOUTS * shares.sum()
            picks, times = np.unique(shares.cumsum().searchsorted(marks), return_counts=True)
            short, shares = short[picks], times * shares.sum() / _MOST_SCOUTS
        found.append((strata.rows(short), np.full(len(short), column), shares))
    rows, columns, shares = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, shares
