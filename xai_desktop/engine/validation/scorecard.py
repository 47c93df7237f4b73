"""The table of a model that is a sum of one term a column, checked against its own scores.

A column's term is what it adds to one real row, the anchor. Nothing is read from coefficients, so
any library, preparation or function serves.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.results import Units
from xai_desktop.engine.shapley.dealing import rare_rows
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.monotonicity import round_cells
from xai_desktop.engine.validation.pieces import Piecewise, as_curve, read_term
from xai_desktop.engine.validation.varying import Varied, rounding_of
from xai_desktop.errors import XaiError

_TRIAL_ROWS, _ROUNDS = 128, 6
_ROUNDINGS = 20  # that a sum may be off by; a booster rounds once for each tree
_TINY, _NEAR = 1e-15, 2e-7  # of probabilities


@dataclass(frozen=True, eq=False)
class Adding:
    """A scale on which the model may be a sum."""

    sample: Varied
    units: Units
    raw: bool = False  # whether it is the model's margin
    logistic: bool = False  # whether it is the log-odds of its probability

    def read(self, outputs: Floats) -> Floats:
        scores = outputs[:, self.sample.cohort.event]
        return logit(scores.clip(_TINY, 1 - _TINY)) if self.logistic else scores

    def own(self, cells: Floats) -> Work[Floats]:
        """From the model itself, and never from its copy."""
        fast = self.sample.fast
        itself = replace(self.sample, fast=FastPath(fast.model, fast.schema, None))
        return (yield from itself.ask(cells, self.raw))

    @cached_property
    def place(self) -> int:
        """The anchor's. Its score is far from the ends, where a probability has few digits."""
        cohort, scores = self.sample.cohort, self.sample.cohort.score[self.sample.places[:5000]]
        middle = 0.5 if cohort.model.units == "probability" else np.median(scores)
        return int(np.abs(scores - middle).argmin())

    @property
    def anchor(self) -> Floats:
        return self.sample.cells[self.place]

    @cached_property
    def level(self) -> float:
        outputs = self.sample.tried(self.anchor[None], self.raw)
        return np.nan if outputs is None else float(self.read(outputs)[0])

    def measure(self, at: int, values: Floats) -> Floats | None:
        outputs = self.sample.tried(self._varied(at, values), self.raw)
        return None if outputs is None else self.read(outputs) - self.level

    def terms(self, at: int, values: Floats) -> Work[Floats]:
        """NaN where the model refuses."""
        distinct, places = np.unique(values, return_inverse=True)
        found = [np.empty(0)]
        for start in range(0, len(distinct), 50_000):
            cells = self._varied(at, distinct[start : start + 50_000])
            found.append(self.read((yield from self.sample.ask(cells, self.raw))))
        return np.concatenate(found)[places] - self.level

    def excess(self, sums: Floats, own: Floats, rounding: float) -> Floats:
        """How far each sum is from the model's own; 0 if rounding explains it."""
        errors = np.abs(sums - own)
        if self.logistic:
            errors[np.abs(expit(sums) - expit(own)) < _NEAR] = 0
        return np.where(errors <= _ROUNDINGS * rounding, 0, np.nan_to_num(errors, nan=np.inf))

    def _varied(self, at: int, values: Floats) -> Floats:
        cells = np.tile(self.anchor, (len(values), 1))
        cells[:, at] = values
        return cells


@dataclass(frozen=True, eq=False)
class Characteristic:
    """One column of a scorecard. Its lines are its steps or values, and last a gap."""

    column: Column
    term: Piecewise
    gap: float  # its term; NaN if the model refuses a gap

    def lines(self, cells: Floats) -> Ints:
        term = self.term
        if term.form == "steps":
            lines = np.searchsorted([edge.last for edge in term.edges], cells)
        else:
            lines = np.searchsorted(term.cells[:-1], cells) * (term.form == "values")
        return np.where(np.isnan(cells), len(term.terms), lines)

    def of(self, cells: Floats) -> Floats:
        """The terms by the table alone."""
        term = self.term
        if term.form != "line":
            return np.append(term.terms, self.gap)[self.lines(cells)]
        along = term.terms[0] + term.slope * (cells - term.cells[0])
        return np.where(np.isnan(cells), self.gap, along)


class PointsTable(NamedTuple):
    adding: Adding
    characteristics: list[Characteristic]
    sums: Floats  # for each row, by the table
    own: Floats  # the model's
    rounding: float

    @property
    def readable(self) -> Mask:
        """False for rows whose probability is matched, but too near 0 or 1 to give its log-odds."""
        return np.abs(self.sums - self.own) <= _ROUNDINGS * self.rounding


class Interplay(NamedTuple):
    """Why a model is no sum: one change of a column has different effects in two rows."""

    adding: Adding
    at: int
    cells: tuple[float, float]  # before and after
    effects: tuple[float, float]  # in the anchor, and in the other row
    other: int | None  # that row's place in the sample, unless it is a mix of rows


def tabulate(sample: Varied) -> Work[PointsTable | Interplay]:
    first = None
    for adding in _scales(sample):
        if isinstance(found := (yield from _on_scale(adding)), PointsTable):
            return found
        first = first or found
    assert first is not None
    return first


def _scales(sample: Varied) -> list[Adding]:
    model = sample.cohort.model
    plain, raw = Adding(sample, model.units), Adding(sample, model.raw_units, raw=True)
    margins = [raw] * (model.margin is not None)
    if model.units != "probability":
        return [plain, *margins]
    outputs = sample.tried(sample.cells[:_TRIAL_ROWS], raw=True) if margins else None
    scores = sample.cohort.score[sample.places[:_TRIAL_ROWS]]
    if outputs is not None and np.allclose(expit(raw.read(outputs)), scores, 0, 1e-5):
        return [replace(raw, units="log-odds"), plain]
    others = [replace(each, units="margin") for each in margins]
    return [Adding(sample, "log-odds", logistic=True), *others, plain]


def _on_scale(adding: Adding) -> Work[PointsTable | Interplay]:
    sample = adding.sample
    assert sample.cohort.domain is not None
    outputs = yield from adding.own(sample.cells[:_TRIAL_ROWS])
    rounding = rounding_of(outputs)
    if adding.logistic:
        rounding = 4 * rounding_of(adding.read(outputs)[:, None])
    trial = np.arange(len(outputs))
    if found := (yield from _interplay(adding, sample.cells[trial], rounding, trial)):
        return found
    # Real rows may hide an interaction, where columns move together.
    alone = [[at] for at in range(len(sample.columns))]
    random = np.random.default_rng(sample.seed)
    mixes = rare_rows(sample.cohort.domain.reference, alone, _TRIAL_ROWS, random)
    if found := (yield from _interplay(adding, mixes, rounding, None)):
        return found

    own = sample.cohort.scores[sample.places]
    own = adding.read((yield from adding.own(sample.cells)) if adding.raw else own)
    parts: dict[int, Characteristic] = {}
    hints = [np.empty(0)] * len(alone)
    for attempt in range(_ROUNDS + 1):
        sums = np.full(len(sample), adding.level)
        for at, cells in enumerate(sample.cells.T):
            if at not in parts:
                parts[at] = yield from _read(adding, at, hints[at], rounding, attempt == _ROUNDS)
            is_curve = parts[at].term.form == "curve"
            sums += (yield from adding.terms(at, cells)) if is_curve else parts[at].of(cells)
            yield None
        excess = adding.excess(sums, own, rounding)
        missed = np.argsort(-excess, kind="stable")[
            : min(np.count_nonzero(excess), 4 * _TRIAL_ROWS)
        ]
        if not len(missed):
            return PointsTable(adding, [parts[at] for at in range(len(alone))], sums, own, rounding)
        if found := (yield from _interplay(adding, sample.cells[missed], rounding, missed)):
            return found
        # A sum after all, so some step was too narrow to be met, such as a code like 999.
        for at, cells in enumerate(sample.cells[missed].T):
            wrong = np.abs(parts[at].of(cells) - (yield from adding.terms(at, cells))) > rounding
            if wrong.any() and parts[at].term.form != "curve":
                hints[at] = np.union1d(hints[at], cells[wrong & ~np.isnan(cells)])
                del parts[at]
    raise XaiError(
        "No table of points gives the model's score for row {row}. "
        "Check that the model always gives a row the same score.",
        row=sample.rows[missed[0]],
    )


def _read(
    adding: Adding, at: int, hints: Floats, rounding: float, give_up: bool
) -> Work[Characteristic]:
    column, values = adding.sample.columns[at], adding.sample.values(at)
    measure, term = partial(adding.measure, at), None
    if isinstance(column, OrderedColumn) and len(values):
        if len(cuts := adding.sample.jumps(at).cuts):
            reach = max(np.ptp(values), 1.0)
            span = min(values[0], cuts[0] - reach), max(values[-1], cuts[-1] + reach)
            beside = np.nextafter(cuts, [[-np.inf], [np.inf]]).ravel()  # these save the search
            if column.whole:
                beside, cuts = np.hstack([np.ceil(cuts) - 1, np.floor(cuts) + 1]), np.floor(cuts)
            hints = np.unique(
                np.hstack([hints, round_cells(column, np.unique(cuts), span), cuts, beside])
            )
        term = as_curve(column, values, measure) if give_up else None
        term = term or (yield from read_term(column, values, hints, measure, rounding))
    if term is None:
        terms = yield from adding.terms(at, values)
        term = Piecewise("values", values[~np.isnan(terms)], terms[~np.isnan(terms)])
    gap = measure(np.full(1, np.nan))
    return Characteristic(column, term, np.nan if gap is None else float(gap[0]))


def _interplay(
    adding: Adding, rows: Floats, rounding: float, places: Ints | None
) -> Work[Interplay | None]:
    """None if these rows are the sums of their terms. Those that the model refuses do not count."""
    sample, anchor = adding.sample, adding.anchor
    alone = np.eye(len(anchor), dtype=bool)
    cells = np.where(alone, rows[:, None], anchor).reshape(-1, len(anchor))
    terms = adding.read((yield from sample.ask(cells, adding.raw))).reshape(rows.shape)
    terms -= adding.level
    own = adding.read((yield from sample.ask(rows, adding.raw)))
    sums = adding.level + terms.sum(axis=1)
    excess = np.where(np.isnan(sums + own), 0, adding.excess(sums, own, rounding))
    if not excess.any():
        return None
    worst = int(excess.argmax())
    without = yield from sample.ask(np.where(alone, anchor, rows[worst]), adding.raw)
    in_row = own[worst] - adding.read(without)
    at = int(np.nan_to_num(np.abs(in_row - terms[worst])).argmax())
    other = None if places is None else int(places[worst])
    return Interplay(
        adding, at, (anchor[at], rows[worst, at]), (terms[worst, at], in_row[at]), other
    )
