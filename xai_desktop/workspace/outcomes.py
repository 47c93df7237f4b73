"""Which column of a table holds the outcomes that a model predicts."""

from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.wording import quoted
from xai_desktop.files.roles import guess_outcome, unfit_reason
from xai_desktop.workspace.rows import truth_of

_SAMPLE = 2000
_MOSTLY = 0.9


def choices(model: Model, table: pd.DataFrame) -> tuple[Any, ...]:
    """The columns that the model does not take."""
    if model.column_count == len(table.columns) and model.columns is None:
        return ()
    taken = set(match_columns(model.columns or (), table.columns).values())
    return tuple(key for key in table.columns if key not in taken)


def guess(model: Model, table: pd.DataFrame) -> Any:
    """A spare column whose values the model could give; None if there is none."""
    if model.columns is None:
        one_over = model.column_count == len(table.columns) - 1
        return guess_outcome(table) if one_over else None
    return guess_among(model, table[list(choices(model, table))])


def guess_among(model: Model, spare: pd.DataFrame) -> Any:
    spare = spare.head(_SAMPLE)
    fitting = [key for key in spare if not unfit_reason(spare[key]) and _fits(model, spare[key])]
    return guess_outcome(spare[fitting]) if fitting else None


def notices(model: Model, outcomes: pd.Series) -> tuple[Notice, ...]:
    if _fits(model, outcomes.head(_SAMPLE)):
        return ()
    wanted = f"the model's classes, {quoted(model.classes)}" if model.classes else "numbers"
    text = (
        f"Values of “{outcomes.name}” are not {wanted}, so mistakes cannot be told for those "
        "rows. Choose another outcome column, or recode this one."
    )
    return (Notice("outcome-mismatch", text),)


def _fits(model: Model, values: pd.Series) -> bool:
    known = values.dropna()
    return len(known) > 0 and bool(np.isfinite(truth_of(model, known)).mean() >= _MOSTLY)
