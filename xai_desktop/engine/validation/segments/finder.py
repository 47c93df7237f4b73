"""Finds rules on a random half of the rows, then tests and measures them on the other half."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.overview.estimates import Estimate, effective_rows, mean_of
from xai_desktop.engine.rules import Clause, all_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.engine.validation.fairness import figure_of
from xai_desktop.engine.validation.multiplicity import reach_after_test
from xai_desktop.engine.validation.segments import terms as ruling
from xai_desktop.engine.validation.segments.search import FEWEST_ROWS, RuleGrid, RuleSearch, Terms
from xai_desktop.engine.validation.segments.symptoms import Symptom, SymptomKind

FALSE_ALARMS = 0.01  # the chance of any segment, where there is none
FEWEST_TO_SPLIT = 4 * FEWEST_ROWS
_MOST_SEARCHED, _MOST_CELLS, _MOST_CONFIRMING = 20_000, 800_000, 100_000
_SLIGHT = 0.1  # standard deviations: with many rows, a smaller excess is sure but of no account
_NEARLY = 0.6  # of the best gain, with which a more telling symptom takes a rule

Examination = Callable[[Ints], Sequence[Symptom]]  # of positions in the cohort


class ConfirmedSegment(NamedTuple):
    kind: SymptomKind
    clauses: tuple[Clause, ...]
    met: Mask  # of all the cohort's rows
    # These are of the confirming rows only.
    found: Estimate
    expected: Estimate | None
    elsewhere: Estimate | None

    @property
    def text(self) -> str:
        return all_of(clause.text for clause in self.clauses)


class _Suspect(NamedTuple):
    terms: Terms
    symptom: int


@dataclass(eq=False)
class SegmentFinder:
    cohort: Cohort
    searched: Ints  # positions in the cohort
    confirming: Ints
    grid: RuleGrid | None = None  # None without a column for a rule
    leaks: list[str] = field(default_factory=list)  # the columns left out as such

    def segments(
        self, examine: Examination, most: int, beside: Sequence[ConfirmedSegment] = ()
    ) -> Work[list[ConfirmedSegment]]:
        """The clearest first. Each stands out without the rows of `beside` and those before."""
        fresh = np.ones(len(self.cohort), bool)
        for segment in beside:
            fresh &= ~segment.met
        suspects = yield from self._suspects(examine, most, fresh[self.searched])
        confirmed = []
        whole = examine(self.confirming) if suspects else ()
        for place, (terms, at) in enumerate(suspects):
            yield None
            clauses, met = self._applied(terms)
            left = self.confirming[fresh[self.confirming]]
            inside, new = met[self.confirming], met[left]
            if min(new.sum(), (~new).sum()) < FEWEST_ROWS:
                continue
            yield None
            rest = whole[at] if len(left) == len(self.confirming) else examine(left)[at]
            # Bonferroni, with each rule given half the share of the one before.
            level = FALSE_ALARMS * 0.5**place / (2 - 0.5 ** (len(suspects) - 1))
            # Over the model's own claim, in the whole rule; and over like scores, in its new rows.
            lead = min(
                _lead(_over_claim(whole[at]), inside, self._weights(self.confirming), level),
                _lead(_over_claim(rest), new, self._weights(left), level),
                _lead(rest, new, self._weights(left), level),
            )
            if lead > 0:
                figures = _figures(whole[at], inside, self._weights(self.confirming), lead)
                confirmed.append(ConfirmedSegment(whole[at].kind, clauses, met, *figures))
                fresh &= ~met
        return confirmed

    def _suspects(self, examine: Examination, most: int, active: Mask) -> Work[list[_Suspect]]:
        suspects: list[_Suspect] = []
        for _ in range(most):
            if self.grid is None or active.sum() < 2 * FEWEST_ROWS:
                break
            rows, searches, leads = self.searched[active], [], []
            for symptom in examine(rows):
                values = symptom.sign * symptom.excess * self._weights(rows)
                searches.append(RuleSearch(self.grid, values, active))
                leads.append((yield from searches[-1].best()))
            ranked = [(lead.merit, -at, lead.terms) for at, lead in enumerate(leads) if lead]
            if not ranked:
                break
            _, at, terms = max(ranked)
            terms = searches[-at].rounded(terms)
            gains = np.array([search.gain(terms) for search in searches])
            met = ruling.meeting(terms, self.grid.cells)
            is_new = 2 * (met & active).sum() >= met.sum()
            if gains.any() and is_new and not any(self._widens(terms, each) for each in suspects):
                suspects.append(_Suspect(terms, int((gains >= _NEARLY * gains.max()).argmax())))
            active = active & ~met
        return suspects

    def _widens(self, terms: Terms, earlier: _Suspect) -> bool:
        """Whether it is the same rule again, with looser cuts."""
        assert self.grid is not None
        if {term.place for term in terms} != {term.place for term in earlier.terms}:
            return False
        cells = self.grid.cells
        return bool(ruling.meeting(terms, cells)[ruling.meeting(earlier.terms, cells)].mean() > 0.5)

    def _applied(self, terms: Terms) -> tuple[tuple[Clause, ...], Mask]:
        assert self.grid is not None
        cohort, clauses, met = self.cohort, [], np.ones(len(self.cohort), bool)
        for term in sorted(terms, key=lambda term: term.place):
            column = self.grid.columns[term.place]
            cells = ruling.cells_of(column, cohort.table[column.key], cohort.rows)
            clauses.append(term.clause(column, cells))
            met &= term.holds(cells)
        return tuple(clauses), met

    def _weights(self, rows: Ints) -> Floats:
        weights = self.cohort.weights
        return np.ones(len(rows)) if weights is None else weights[rows] / weights[rows].max()


def looks(cohort: Cohort) -> list[float]:
    """The shares of the full effort for each answer: a large table gets a quick one first."""
    cells = min(len(cohort) // 2, _MOST_SEARCHED) * len(cohort.table.columns)
    return [0.15, 1.0] if cells > _MOST_CELLS / 4 else [1.0]


def finder_for(
    cohort: Cohort,
    seed: int,
    barred: Collection[str] = (),
    effort: float = 1.0,
    by_outcomes: bool = True,
) -> Work[SegmentFinder]:
    """With `by_outcomes`, on the rows that have one, and without the columns that give it away."""
    keys, inputs = ruling.rule_keys(cohort, barred), input_keys(cohort)
    # A row in one half and its copy in the other would confirm a chance pattern.
    usable = np.flatnonzero(~(cohort.is_copy | (by_outcomes & np.isnan(cohort.truth))))
    usable = np.random.default_rng(seed).permutation(usable)
    most = min(_MOST_SEARCHED, max(_MOST_CELLS // max(len(keys), 1), 2000))
    half = min(len(usable) // 2, int(most * effort))
    searched = np.sort(usable[:half])
    confirming = np.sort(usable[half:][: int(_MOST_CONFIRMING * effort)])
    finder, kept = SegmentFinder(cohort, searched, confirming), []
    truth, of_classes = cohort.truth[searched], cohort.model.classes is not None
    for key in keys:
        values = cohort.table[key]
        if (found := ruling.described(values, cohort.rows[searched])) is None:
            continue
        if ruling.is_identifier(found[0], values):
            continue
        if by_outcomes and key not in inputs and ruling.is_leak(*found, truth, of_classes):
            finder.leaks.append(str(key))
        else:
            kept.append(found)
        yield None
    if kept:
        finder.grid = RuleGrid([each for each, _ in kept], np.array([cells for _, cells in kept]))
    return finder


def _over_claim(symptom: Symptom) -> Symptom:
    if symptom.expected is None:
        return symptom
    excess = symptom.found - symptom.expected
    if excess.dtype == symptom.found.dtype:  # of numbers, where one wild value would hide the rest
        limit = np.abs(symptom.excess).max()
        excess = np.clip(excess, -limit, limit)
    return symptom._replace(excess=excess)


def _lead(symptom: Symptom, inside: Mask, weights: Floats, level: float) -> float:
    """By how many standard errors the mean excess passes a one-sided test."""
    shares, excess = weights[inside] / weights[inside].sum(), symptom.sign * symptom.excess[inside]
    mean, rows = float(shares @ excess), effective_rows(shares)
    # Alone, the rows' own spread would be 0 where a rare event happens not to occur.
    variance = max(shares**2 @ (excess - mean) ** 2, shares**2 @ symptom.variance[inside])
    if rows < 3 or mean <= _SLIGHT * sqrt(np.average(symptom.variance, weights=weights)):
        return -inf
    return mean / sqrt(variance) + float(stdtrit(rows - 1, level)) if variance else inf


def _figures(
    symptom: Symptom, inside: Mask, weights: Floats, lead: float
) -> tuple[Estimate, Estimate | None, Estimate | None]:
    found, elsewhere = (figure_of(symptom.found[at], weights[at]) for at in (inside, ~inside))
    claimed = symptom.expected
    expected = None if claimed is None else mean_of(claimed[inside], weights=weights[inside])
    usual = expected or elsewhere
    assert found is not None
    assert usual is not None
    # A figure that only just passed was probably lucky, and the truth is nearer to the usual.
    more = reach_after_test(min(lead, 10.0)) * (found.high - found.low) / 4
    if symptom.sign > 0:
        found = found._replace(low=min(found.low, max(found.low - more, usual.value)))
    else:
        found = found._replace(high=max(found.high, min(found.high + more, usual.value)))
    return found, expected, elsewhere
