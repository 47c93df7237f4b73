"""Rows that a prepared model cannot score: which they are, and why, in the data's own terms."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from xai_desktop.engine.feeding.scoring import refused, tried_scores
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase

# Stands in a table where the prediction would. Files for programs have the English.
NO_SCORE_WORDS = Phrase("cannot be scored")
NO_SCORE = str(NO_SCORE_WORDS.template)


@contextmanager
def naming_the_cause(model: Model, table: pd.DataFrame, varied: bool = False) -> Iterator[None]:
    """A library's error about a gap names no column, or one that the user has never seen.

    `table` is what the model is asked about: the user's own row or, if `varied`, made-up ones.
    """
    try:
        yield
    except XaiError as error:
        causes = _causes(model, table) if type(error) is XaiError else []
        if not causes:
            raise
        if varied:
            raise XaiError(
                "This needs the row's values mixed with those of other rows, and the model cannot "
                "score one such mix: {causes:listing,4}. Say in the preparation what stands in for "
                "it.",
                causes=causes,
            ) from error
        raise XaiError(
            "The model cannot score this row: {causes:listing,4}. Change the value, or say in the "
            "preparation what stands in for it.",
            causes=causes,
        ) from error


def lost_values(model: Model, row: pd.DataFrame) -> Iterator[Notice]:
    """Values that the user sees, and that reach the model as gaps. Some models take those."""
    preparation = model.feeding.preparation if model.feeding else Preparation()
    if list(row.columns) != preparation.columns:
        return
    risky = (one for one in preparation.inputs if one.codes is not None or one.formula is not None)
    for given in risky:
        if pd.isna(given.values(row)[0]) and row[given.columns].notna().all(axis=None):
            cause = _gap(given, {name: row[name].iloc[0] for name in given.columns})
            yield Notice(
                "value-lost", "{cause}, so the model is given a gap. Check the value.", cause=cause
            )


def _causes(model: Model, table: pd.DataFrame) -> list[Message]:
    if model.feeding is None or not isinstance(table, pd.DataFrame):
        return []
    preparation = model.feeding.preparation
    at = np.flatnonzero(refused(model, table, preparation) if len(table) > 1 else [True])[:1]
    row = table.iloc[at]
    if not len(row) or tried_scores(model, row) is not None:
        return []
    return list(dict.fromkeys(_faults(model, preparation, row)))


def _faults(model: Model, preparation: Preparation, row: pd.DataFrame) -> Iterator[Message]:
    values: dict[UserValue, UserValue] = {key: cells.iloc[0] for key, cells in row.items()}
    unknown = [
        key
        for key, levels in model.levels.items()
        if key in values and not pd.isna(values[key]) and values[key] not in levels
    ]
    yield from (
        Phrase("it does not know “{value:quantity}” in “{column}”", value=values[key], column=key)
        for key in unknown
    )
    if list(row.columns) == preparation.columns:
        made = preparation.transform(row)
        yield from (_gap(one, values) for one in preparation.inputs if made[one.name].hasnans)
    else:
        yield from (
            Phrase("“{column}” is missing", column=key)
            for key, value in values.items()
            if pd.isna(value)
        )


def _gap(given: Input, values: dict[UserValue, UserValue]) -> Message:
    if empty := [name for name in given.columns if pd.isna(values[name])]:
        return Phrase("“{column}” is missing", column=empty[0])
    if given.formula is not None:
        held = (
            Phrase("{column} is {value:quantity}", column=name, value=values[name])
            for name in given.columns
        )
        return Phrase(
            "{formula} has no value where {held:listing}", formula=given.formula, held=held
        )
    value, column = values[given.column], given.column
    if given.codes is not None:
        return Phrase("“{value:quantity}” in “{column}” has no code", value=value, column=column)
    return Phrase("“{value:quantity}” in “{column}” is read as a gap", value=value, column=column)
