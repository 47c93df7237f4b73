"""Finding the texts, and their labels, among a table's columns."""

import pandas as pd

from xai_desktop.engine.data.roles import MOST_CLASSES, Unfit, guess_outcome, unfit_reason
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError

_SAMPLE = 2000


def is_text_table(table: pd.DataFrame) -> bool:
    """Whether the table is sentences with little else, rather than inputs with a remarks column."""
    reasons = [unfit_reason(values) for _, values in table.items()]
    return Unfit.FREE_TEXT in reasons and reasons.count(None) <= 2


def text_column(table: pd.DataFrame, besides: UserValue = None) -> UserValue:
    """The column with the longest texts."""
    lengths = {
        key: values.dropna().head(_SAMPLE).astype(str).str.len().mean()
        for key, values in table.items()
        if key != besides and values.dtype.kind == "O" and values.notna().any()
    }
    if not lengths:
        raise XaiError("This table has no column of text. Open a file with one text in each row.")
    return max(lengths, key=lambda key: lengths[key])


def label_column(table: pd.DataFrame, text: UserValue) -> UserValue:
    """The column most likely to hold each text's class; None if the texts are unlabelled."""
    most = max(2, min(MOST_CLASSES, len(table) // 3))
    fitting = [key for key in table.columns if key != text and 2 <= table[key].nunique() <= most]
    return guess_outcome(table[fitting]) if fitting else None
