"""Predictions and known outcomes for all rows, and which rows to list in what order."""

import operator
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from xai_desktop.catalogue import in_english
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.data.columns.numbers import read_number
from xai_desktop.engine.data.filter_text import COMPARISON
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.model import Model
from xai_desktop.engine.selection import RowFilter
from xai_desktop.errors import XaiError
from xai_desktop.wording import MISSING, cell

ROW, PREDICTION, ACTUAL = range(3)  # the listing's first columns; the table's own follow
_BORDERLINE = 0.1  # how near to the cutoff, in probability
_RARE = 0.4
_NOTABLE_SHARE = 0.1  # of rows, where there is no natural limit

_OPERATORS = {
    **dict.fromkeys(("=", "=="), operator.eq),
    **dict.fromkeys(("!=", "≠"), operator.ne),
    **dict.fromkeys(("<=", "≤"), operator.le),
    **dict.fromkeys((">=", "≥"), operator.ge),
    "<": operator.lt,
    ">": operator.gt,
}


@dataclass(frozen=True, eq=False)
class Scored:
    """What the model says about every row. One that it cannot score has NaN, and is not judged."""

    model: Model
    scores: Floats
    predicted: Ints
    truth: Floats | None

    @classmethod
    def of(cls, model: Model, scores: Floats, outcomes: pd.Series | None) -> "Scored":
        truth = None if outcomes is None else truth_of(model, outcomes)
        return cls(model, scores, model.predicted(scores), truth)

    @cached_property
    def taken(self) -> Mask:
        return ~np.isnan(self.scores[:, 0])

    def decided_by(self, model: Model) -> "Scored":
        """The same scores, for the same model with another cutoff or other class names."""
        if model is self.model:
            return self
        return Scored(model, self.scores, model.predicted(self.scores), self.truth)

    def only(self, rows: Ints) -> "Scored":
        truth = None if self.truth is None else self.truth[rows]
        return Scored(self.model, self.scores[rows], self.predicted[rows], truth)

    def is_mistake(self, row: int) -> bool:
        if self.truth is None or self.model.classes is None or not self.taken[row]:
            return False
        return not np.isnan(self.truth[row]) and bool(self.truth[row] != self.predicted[row])

    def mistakes(self) -> Ints:
        """Wrong classes, surest first; for regression, the tenth with the largest errors."""
        if self.truth is None:
            return np.empty(0, np.intp)
        known = np.flatnonzero(~np.isnan(self.truth) & self.taken)
        if self.model.classes is None:
            error = np.abs(self.scores[known, 0] - self.truth[known])
            return known[_first_tenth(-error)]
        wrong = known[self.truth[known] != self.predicted[known]]
        return wrong[np.argsort(-self.scores[wrong, self.predicted[wrong]], kind="stable")]

    def gaps(self) -> Floats:
        """How far each row's score is from giving another class."""
        if self.model.cutoff is not None:
            return np.abs(self.scores[:, self.model.event] - self.model.cutoff)
        second, best = np.partition(self.scores, -2, axis=1)[:, -2:].T
        return (best - second) / 2

    def borderline(self) -> Ints:
        """Rows that nearly got another class, closest first."""
        if self.model.classes is None:
            return np.empty(0, np.intp)
        gap = self.gaps()
        if self.model.units != "probability":
            return np.flatnonzero(self.taken)[_first_tenth(gap[self.taken])]
        near = np.flatnonzero(gap <= _BORDERLINE)
        return near[np.argsort(gap[near], kind="stable")]


def usual_event(model: Model, truth: Floats | None) -> int:
    """Of two classes the second, unless the first is clearly the rare one. Else the first seen."""
    known = np.empty(0) if truth is None or not model.classes else truth[~np.isnan(truth)]
    if len(model.classes or ()) != 2:
        return int(known.min()) if len(known) else 0
    return 0 if len(known) and (known == 0).mean() < _RARE else 1


def list_rows(
    table: pd.DataFrame, outcome: Hashable, scored: Scored | None, query: RowFilter
) -> Ints:
    """The positions of the rows that `query` asks for."""
    rows = np.arange(len(table))
    if scored and query.subset != "all":
        rows = scored.mistakes() if query.subset == "mistakes" else scored.borderline()
    if query.picked:
        picked = query.picked.rows
        rows = picked if query.subset == "all" else rows[np.isin(rows, picked)]
    for term in filter(None, map(str.strip, query.text.split(";"))):
        rows = rows[_matches(table, term)[rows]]
    if query.sort is None:
        return rows
    keys = _sort_keys(table, outcome, scored, query.sort)[rows]
    return rows[np.argsort(-keys if query.descending else keys, kind="stable")]


def outcome_name(model: Model, outcome: object, position: float) -> str:
    """A known outcome under the name of its class, which is at `position` unless that is NaN."""
    is_class = model.classes is not None and not np.isnan(position)
    return cell(model.class_names[int(position)] if is_class else outcome)


def other_columns(table: pd.DataFrame, outcome: Hashable) -> list[Hashable]:
    return [key for key in table.columns if key != outcome]


def _first_tenth(keys: Floats) -> Ints:
    return np.argsort(keys, kind="stable")[: int(np.ceil(len(keys) * _NOTABLE_SHARE))]


def _sort_keys(
    table: pd.DataFrame, outcome: Hashable, scored: Scored | None, column: int
) -> Floats:
    if column == PREDICTION and scored:
        if scored.scores.shape[1] <= 2:
            return scored.scores[:, -1]
        score = scored.scores.max(axis=1)
        return scored.predicted + (score - np.nanmin(score)) / (np.ptp(score[scored.taken]) + 1)
    key = None if column < ACTUAL else [outcome, *other_columns(table, outcome)][column - ACTUAL]
    if key is None:
        return np.arange(len(table), dtype=np.float64)
    if ordered := _ordered(table[key]):
        return ordered.encode(table[key])
    codes, texts = _spellings(table[key])
    return np.append(texts.rank().to_numpy(np.float64), np.nan)[codes]


@in_english()
def _matches(table: pd.DataFrame, term: str) -> Mask:
    comparison = COMPARISON.fullmatch(term)
    if comparison and (found := match_columns([comparison[1]], table.columns)):
        return _compare(table[found[comparison[1]]], comparison[2], comparison[3])
    matches, wanted = np.zeros(len(table), bool), read_number(term)
    if wanted is not None and wanted % 1 == 0 and 0 <= wanted < len(table):
        matches[int(wanted)] = True
    for _, values in table.items():
        if values.dtype.kind not in "iuf":
            codes, texts = _spellings(values)
            matches |= np.append(texts.str.contains(term.casefold(), regex=False), False)[codes]
        elif wanted is not None:
            matches |= values.to_numpy(np.float64, na_value=np.nan) == wanted
    if comparison and not matches.any():
        raise XaiError(
            "There is no column “{name}”. Try {names:quoted,4,or}.",
            name=comparison[1],
            names=list(table.columns),
        )
    return matches


def _compare(values: pd.Series, sign: str, text: str) -> Mask:
    compare = _OPERATORS[sign]
    if not text:  # still being typed
        return np.ones(len(values), bool)
    if text.casefold() == MISSING and compare in (operator.eq, operator.ne):
        return compare(values.isna().to_numpy(), True)
    if not (column := _ordered(values)):
        codes, texts = _spellings(values)
        return np.append(compare(texts, text.casefold()), False)[codes]
    if (wanted := column.parse(text)) is None:
        raise XaiError(
            "Column “{name}” holds {type}, and “{text}” is not one.",
            name=column.name,
            type=column.holds,
            text=text,
        )
    column, wanted = column.encode_one(wanted)
    cells = column.encode(values)
    if compare in (operator.eq, operator.ne):
        return compare(column.equal(cells, wanted), True) & ~np.isnan(cells)
    return compare(cells, wanted)


def _ordered(values: pd.Series) -> OrderedColumn | None:
    if not issubclass(kind := Column.type_of(values), OrderedColumn):
        return None
    return replace(kind.describing(values.name, values), infinite=(-np.inf, np.inf))


def _spellings(values: pd.Series) -> tuple[Ints, pd.Series]:
    """Codes into the column's distinct values in lower case; −1 where one is missing."""
    codes, distinct = pd.factorize(values)
    return codes, pd.Series(distinct).astype(str).str.casefold()
