"""Rows with one model's scores for them: what every validation and comparison starts from."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.data.matching import find_columns, match_columns
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.model import Model
from xai_desktop.engine.validation.copies import copies_among
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message
from xai_desktop.wording import cell


@dataclass(frozen=True, eq=False, kw_only=True)
class Cohort:
    """Its arrays have one entry for each of `rows`, all of which the model could score."""

    name: Message | str  # of the data, with any filter
    model_name: str
    model: Model
    domain: TableDomain | None  # None for texts and pictures
    table: pd.DataFrame  # the whole data set, with the outcome and any other columns
    outcome: object  # the key of its column, or None
    rows: Ints  # positions in `table`, rising
    scores: Floats  # rows × classes, or rows × 1
    # A class's position or the true value; NaN where it is unknown, or trained a stand-in.
    truth: Floats
    weights: Floats | None = None  # sampling weights, above 0
    event: int = 0  # the position of the class of interest
    cutoff: float | None = None  # None for a number, or where the likeliest of several classes wins
    # Rows that belong here but have no score. Drift must count them: new levels are often why.
    unscored: "Cohort | None" = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def score(self) -> Floats:
        """The event's, or the predicted value."""
        return self.scores[:, self.event]

    @property
    def event_name(self) -> object:
        return event_name(self.model, self.event, self.outcome) if self.model.classes else None

    @cached_property
    def flagged(self) -> Mask:
        if self.cutoff is None:
            return self.scores.argmax(axis=1) == self.event
        return self.score >= self.cutoff

    @cached_property
    def is_event(self) -> Mask:
        return self.truth == self.event

    @cached_property
    def is_copy(self) -> Mask:
        if self.domain is None:
            return np.zeros(len(self), bool)
        return copies_among(self.table, self.rows)

    def weights_at(self, kept: Mask | Ints) -> Floats | None:
        return None if self.weights is None else self.weights[kept]

    def only(self, kept: Mask | Ints) -> Self:
        arrays = {name: getattr(self, name)[kept] for name in ("rows", "scores", "truth")}
        return replace(self, weights=self.weights_at(kept), **arrays)

    @cached_property
    def labelled(self) -> Self:
        """The rows whose outcome is known. Raises if there are none."""
        known = ~np.isnan(self.truth)
        if self.outcome is None:
            raise XaiError(
                "This needs known outcomes, and {data} has no outcome column. "
                "Choose one in Explain's Model pane, or with --label.",
                data=self.name,
            )
        if not known.any():
            raise XaiError(
                "No row of {data} has a known outcome in “{outcome}”.",
                data=self.name,
                outcome=self.outcome,
            )
        return self if known.all() else self.only(known)

    def column(self, name: str) -> tuple[Column, Floats]:
        """Any of the data's columns, input or not, with its cells."""
        values = column_named(self.table, name, self.name).replace([np.inf, -np.inf], np.nan)
        column = Column.of(values.name, values)
        return column, column.encode(values.iloc[self.rows])

    @cached_property
    def inputs(self) -> tuple[Schema, Floats]:
        """The model's columns, and the rows as cells for `domain.fast_path(schema)`."""
        assert self.domain is not None
        table = self.domain.select(self.table).iloc[self.rows]
        schema = self.domain.schema.including(table)
        return schema, schema.encode(table)


def input_keys(cohort: Cohort) -> list[Hashable]:
    """The data's own names for the model's columns."""
    if cohort.domain is None:
        return []
    keys = [column.key for column in cohort.domain.schema.columns]
    return find_columns(keys, list(cohort.table.columns), "data")


def event_name(model: Model, event: int, outcome: object) -> str:
    return with_column(cell(model.outcome_names[event]), outcome)


def with_column(name: str, column: object) -> str:
    """A bare code says nothing in a sentence, so it comes with its column: "BAD = 1"."""
    return name if column is None or any(map(str.isalpha, name)) else f"{column} = {name}"


def column_named(table: pd.DataFrame, name: str, data: Message | str) -> pd.Series:
    if not (found := match_columns([name], table.columns)):
        raise XaiError(
            "There is no column “{name}” in {data}. Its columns are {names:quoted,8}.",
            name=name,
            data=data,
            names=list(table.columns),
        )
    return table[found[name]]
