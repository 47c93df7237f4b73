"""Scoring rows of which the model may refuse some."""

import warnings

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.matching import select_columns
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.data.spellings import respelled
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Preparation
from xai_desktop.errors import XaiError

_TRIED_ALONE = 3


def all_scores(model: Model, table: pd.DataFrame, preparation: Preparation) -> Floats:
    """NaN for the rows that cannot be scored. `model` has the preparation in front."""
    given = as_spelled(model, select_columns(table, model.columns or table.columns, "data"))
    return scores_with_gaps(model, given, suspects(model, given, preparation), piecemeal=True)


def refused(model: Model, table: pd.DataFrame, preparation: Preparation) -> Mask:
    """The rows that cannot be scored, from one of each kind. `table` is as the model gets it."""
    reasons = suspects(model, table, preparation)
    if not reasons.any():
        return np.zeros(len(table), bool)
    _, firsts, kinds = np.unique(np.packbits(reasons, 1), True, True, axis=0)
    scores = scores_with_gaps(model, table.iloc[firsts], reasons[firsts])
    return np.isnan(scores[kinds.ravel(), 0]) & reasons.any(axis=1)


def as_spelled(model: Model, table: pd.DataFrame) -> pd.DataFrame:
    """`table` has the model's columns, in its order. Its values as the explainers pass them."""
    schema, _ = respelled(Schema.of(table), table, model)
    return schema.decode(schema.encode(table))


def tried_scores(model: Model, table: pd.DataFrame) -> Floats | None:
    """None if the model refuses these rows."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return model.scores(table)
    except XaiError as error:
        if type(error) is not XaiError:  # its process has stopped, which no row is to blame for
            raise
        return None


def suspects(model: Model, table: pd.DataFrame, preparation: Preparation) -> Mask:
    """rows × reasons for which a model may refuse a row: gaps, and levels that it does not know."""
    inputs = preparation.transform(table) if list(table.columns) == preparation.columns else table
    known = [(key, levels) for key, levels in model.levels.items() if key in table.columns]
    unknown = [~table[key].isin(levels).to_numpy() for key, levels in known]
    return np.column_stack([inputs.isna().to_numpy(), *unknown])


def scores_with_gaps(
    model: Model, table: pd.DataFrame, reasons: Mask, piecemeal: bool = False
) -> Floats:
    """NaN for each row that the model refuses. If it refuses all, its error is raised.

    So it is if it refuses a batch and none of its rows, unless `piecemeal` answers will do.
    """
    if (scores := tried_scores(model, table)) is not None:
        return scores
    answers: list[tuple[Ints, Floats]] = []

    def ask(rows: Ints) -> Floats | None:
        return tried_scores(model, table.iloc[rows])

    def halve(rows: Ints) -> None:
        halves = np.array_split(rows, 2) if len(rows) > 1 else []
        found = [ask(half) for half in halves]
        if halves and not piecemeal and all(each is not None for each in found):
            model.scores(table.iloc[rows])
        for half, scores in zip(halves, found, strict=True):
            if scores is None:
                halve(half)
            else:
                answers.append((half, scores))

    patterns = np.unique(np.packbits(reasons, 1), axis=0, return_inverse=True)[1].ravel()
    for pattern in range(patterns.max() + 1):
        rows = np.flatnonzero(patterns == pattern)
        if (scores := ask(rows)) is not None:
            answers.append((rows, scores))
            continue
        # Rows with the same reasons are refused alike, unless one of them shows otherwise.
        tries = min(len(rows), _TRIED_ALONE * (1 if reasons[rows[0]].any() else 10))
        if any(ask(some[:1]) is not None for some in np.array_split(rows, tries)):
            halve(rows)
    if not answers:
        return model.scores(table)
    scores = np.full((len(table), answers[0][1].shape[1]), np.nan)
    for rows, answer in answers:
        scores[rows] = answer
    return scores
