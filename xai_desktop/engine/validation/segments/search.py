"""A beam search for the short rule whose rows have the clearest excess."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import inf, log
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.segments.terms import RuleTerm, meeting

FEWEST_ROWS = 10  # of a segment, in each half
MOST_TERMS = 3
_BEAM, _REVISED = 4, 3
_SHARES = np.array([1, 2.5, 5, *range(10, 100, 10), 95, 97.5, 99]) / 100
_BINS = len(_SHARES) + 1
_STARTS, _STOPS = np.triu_indices(_BINS + 1, 1)  # every run of bins
_DISCOUNT = 0.9  # for each bound, so that many rows do not buy a longer rule for a slight gain
_ROUNDING = 6.0  # the most gain that is given up for a rounder cut

Terms = tuple[RuleTerm, ...]


class RuleGrid:
    """The search's rows in bins: runs of quantiles for a range, and a bin for each level or gap."""

    def __init__(self, columns: Sequence[Column], cells: Floats) -> None:
        self.columns, self.cells = columns, cells
        self.ordered = [at for at, each in enumerate(columns) if isinstance(each, OrderedColumn)]
        self.edges = np.full((len(self.ordered), _BINS + 1), inf)
        self.edges[:, 0] = -inf
        self.singles: list[RuleTerm] = []
        codes = np.empty(cells.shape, np.intp)
        for place, own in enumerate(cells):
            first, gaps = self.size, np.isnan(own)
            if place in self.ordered:
                line, cuts = self.ordered.index(place), _cuts(np.sort(own[~gaps]))
                self.edges[line, 1 : len(cuts) + 1] = cuts
                codes[place] = np.where(gaps, first, line * _BINS + np.searchsorted(cuts, own))
                levels = np.array([np.nan])
            else:
                levels, inverse = np.unique(own, return_inverse=True)
                codes[place] = first + inverse
            self.singles += [RuleTerm(place, level=level) for level in levels.tolist()]
        self.codes = np.ascontiguousarray(codes.T)
        self.owners = np.array([term.place for term in self.singles])
        closed = np.isfinite(self.edges)
        self.bounds = np.maximum(closed[:, _STARTS].astype(int) + closed[:, _STOPS], 1)

    @property
    def size(self) -> int:
        return len(self.ordered) * _BINS + len(self.singles)

    def totals(self, rows: Ints, values: Floats) -> Floats:
        """The sum of `values` in each bin, and the count."""
        codes, each = self.codes[rows].ravel(), np.repeat(values[rows], len(self.columns))
        return np.array([np.bincount(codes, by, self.size) for by in (each, None)], float)


def _cuts(present: Floats) -> Floats:
    cuts = present[:-1][present[:-1] < present[1:]]
    if len(cuts) >= _BINS:
        cuts = np.unique(np.minimum(present[(_SHARES * len(present)).astype(int)], cuts[-1]))
    return cuts


class Lead(NamedTuple):
    merit: float  # its gain, less the price of its bounds
    terms: Terms


class RuleSearch:
    """A rule's gain is the squared z of its rows' mean against the other `active` rows'."""

    def __init__(self, grid: RuleGrid, values: Floats, active: Mask) -> None:
        """`values` has an entry for each active row."""
        self._grid, self._active, self._count = grid, active, len(values)
        self._values = np.zeros(len(active))
        if values.std() > 0:
            self._values[active] = (values - values.mean()) / values.std()
        self._known: dict[frozenset[RuleTerm], list[Lead]] = {}
        self._price = 2 * log(4 * len(grid.columns))  # about what a bound gains by chance

    def best(self) -> Work[Lead | None]:
        # A corner shows only faintly along either of its columns, where a chance sliver beats it.
        beam = [*_leading(self._longer(())), *_leading(self._extended((), broad=True))]
        leads = [*beam]
        for _ in range(1, MOST_TERMS):
            yield None
            beam = _leading(each for lead in beam for each in self._longer(lead.terms))
            yield None
            beam = _leading(map(self._revised, beam[:_REVISED]))
            leads += beam
            leads += [self.lead(rest) for lead in beam for rest in _shorter(lead.terms)]
        best = min(leads, key=_rank, default=None)
        return best if best and best.merit > 0 else None

    def _revised(self, lead: Lead) -> Lead:
        """An early term was chosen without the later ones, so each is chosen again."""
        for _ in lead.terms:
            rest = lead.terms[1:]
            lead = min([Lead(lead.merit, (*rest, lead.terms[0])), *self._longer(rest)], key=_rank)
        return lead

    def gain(self, terms: Terms) -> float:
        rows = self._rows(terms)
        return float(self._gains(self._values[rows].sum(), np.array(len(rows))))

    def lead(self, terms: Terms) -> Lead:
        bounds = sum(term.bounds for term in terms)
        return Lead(float(self._merits(self.gain(terms), bounds)), terms)

    def rounded(self, terms: Terms) -> Terms:
        """With each bound moved to the roundest place near its best."""
        moved = list(terms)
        for at, term in enumerate(terms):
            for side in ("above", "at_most"):
                if abs(getattr(term, side)) < inf:
                    cut = self._round_cut(moved, at, side)
                    moved[at] = _with_bound(moved[at], side, cut)
        return tuple(moved)

    def _round_cut(self, terms: list[RuleTerm], at: int, side: str) -> float:
        term, column = terms[at], self._grid.columns[terms[at].place]
        assert isinstance(column, OrderedColumn)
        opened = _with_bound(term, side, -inf if side == "above" else inf)
        rows = self._rows((*terms[:at], opened, *terms[at + 1 :]))
        distinct, codes = np.unique(self._grid.cells[term.place, rows], return_inverse=True)
        if len(distinct) < 2:
            return float(getattr(term, side))
        below = np.array([np.bincount(codes, by).cumsum() for by in (self._values[rows], None)])
        gains = self._gains(*(below[:, -1:] - below if side == "above" else below)[:, :-1])
        peak = int(gains.argmax())
        worse = np.flatnonzero(gains < gains[peak] - min(_ROUNDING, gains[peak] / 10))
        first, last = (
            worse[worse < peak].max(initial=-1),
            worse[worse > peak].min(initial=len(gains)),
        )
        return column.roundest(float(distinct[first + 1]), float(distinct[last]))

    def _rows(self, terms: Terms) -> Ints:
        return np.flatnonzero(self._active & meeting(terms, self._grid.cells))

    def _gains(self, sums: Floats | float, counts: Floats) -> Floats:
        others = self._count - counts
        gains = np.maximum(sums, 0) ** 2 * self._count / np.maximum(counts * others, 1)
        return np.where((counts >= FEWEST_ROWS) & (others >= FEWEST_ROWS), gains, 0.0)

    def _merits(self, gains: Floats | float, bounds: Ints | int) -> Floats:
        return np.asarray(gains * _DISCOUNT**bounds - self._price * bounds)

    def _longer(self, terms: Terms) -> list[Lead]:
        """The best few with one more term, each on another column."""
        if (key := frozenset(terms)) not in self._known:
            self._known[key] = self._extended(terms)
        return self._known[key]

    def _extended(self, terms: Terms, broad: bool = False) -> list[Lead]:
        grid, used = self._grid, sum(term.bounds for term in terms)
        totals, split = grid.totals(self._rows(terms), self._values), len(grid.ordered) * _BINS
        running = np.zeros((2, len(grid.ordered), _BINS + 1))
        running[..., 1:] = totals[:, :split].reshape(2, -1, _BINS).cumsum(axis=2)
        sums, counts = running[..., _STOPS] - running[..., _STARTS]
        runs = self._merits(self._gains(sums, counts), used + grid.bounds)
        if broad:
            runs[(counts < self._count / 5) | (counts > self._count * 0.6)] = -inf
        singles = self._merits(self._gains(*totals[:, split:]), used + 1)
        taken = [term.place for term in terms]
        runs[np.isin(grid.ordered, taken)] = singles[np.isin(grid.owners, taken)] = -inf
        found = [(singles[at], grid.singles[at]) for at in _largest(singles)]
        for line in _largest(runs.max(axis=1)):
            run = runs[line].argmax()
            above, at_most = grid.edges[line, [_STARTS[run], _STOPS[run]]].tolist()
            found.append((runs[line, run], RuleTerm(grid.ordered[line], above, at_most)))
        return [Lead(float(merit), (*terms, term)) for merit, term in found if merit > -inf]


def _with_bound(term: RuleTerm, side: str, cut: float) -> RuleTerm:
    return term._replace(above=cut) if side == "above" else term._replace(at_most=cut)


def _leading(leads: Iterable[Lead]) -> list[Lead]:
    return list({frozenset(lead.terms): lead for lead in sorted(leads, key=_rank)}.values())[:_BEAM]


def _shorter(terms: Terms) -> Iterable[Terms]:
    return combinations(terms, len(terms) - 1)


def _largest(values: Floats) -> Ints:
    return np.argsort(-values, kind="stable")[:_BEAM]


def _rank(lead: Lead) -> float:
    return -lead.merit
