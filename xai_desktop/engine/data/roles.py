"""Guessing what a column is for: an input, the outcome, an ID, or nothing a model can use."""

import re
from enum import StrEnum
from typing import Literal

import pandas as pd

from xai_desktop.engine.protocols import UserValue
from xai_desktop.messages import Message, Phrase

Role = Literal["input", "outcome", "id", "ignore"]

MOST_CLASSES = 50
_SAMPLE = 5000
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|index|key)$|^id[\W_]|^unnamed: 0$)|[a-z]I[dD]$")
_OUTCOME_NAMES = ("outcome", "target", "label", "class", "y", "default", "bad", "sentiment")


class Unfit(StrEnum):
    """Why a model should not learn from a column."""

    EMPTY = "empty"
    CONSTANT = "always the same"
    DATES = "dates"
    ID = "an ID"
    NUMBERS_AS_TEXT = "numbers as text"
    FREE_TEXT = "free text"

    @property
    def words(self) -> Message:
        return _WORDS[self]


_WORDS = {
    Unfit.EMPTY: Phrase("empty"),
    Unfit.CONSTANT: Phrase("always the same"),
    Unfit.DATES: Phrase("dates"),
    Unfit.ID: Phrase("an ID"),
    Unfit.NUMBERS_AS_TEXT: Phrase("numbers as text"),
    Unfit.FREE_TEXT: Phrase("free text"),
}


def unfit_reason(values: pd.Series) -> Unfit | None:
    """None if a model can learn from this column."""
    present = values.dropna()
    if present.empty:
        return Unfit.EMPTY
    if values.dtype.kind in "mM":
        return Unfit.DATES
    if len(present) == len(values) and (present == present.iloc[0]).all():
        return Unfit.CONSTANT
    sample = present if len(present) <= _SAMPLE else present.sample(_SAMPLE, random_state=0)
    distinct = sample.nunique()
    varied = distinct > 10 and distinct > len(sample) / 2
    if pd.api.types.is_numeric_dtype(values):
        if not varied or (sample % 1 != 0).any():
            return None
        counts_up = len(present) >= 20 and (present.diff().iloc[1:] == 1).all()
        return Unfit.ID if counts_up or _ID_NAME.search(str(values.name)) else None
    if not varied:
        return None
    texts = sample.astype(str)
    if texts.str.match(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b").all():
        return Unfit.DATES
    amounts = texts.str.extract(r"^[-+]?(?!0\d)\d[\d.,]*( ?\D*)$")[0]
    amounts = amounts.mask(amounts.str.match(r" ?[A-Z][a-z]+ [A-Z][a-z]", na=False))  # a street
    if amounts.notna().mean() > 0.8 and amounts.nunique() <= 4 and amounts.ne("").any():
        return Unfit.NUMBERS_AS_TEXT
    sentences = texts.str.count(" ").mean() >= 3 or texts.str.contains("[，。]").mean() > 0.3
    return Unfit.FREE_TEXT if sentences else Unfit.ID


def guess_outcome(table: pd.DataFrame) -> UserValue:
    """The column most likely to be the outcome: one with a usual name, or else the last."""
    names = {str(key).strip().casefold(): key for key in table.columns}
    return next((names[name] for name in _OUTCOME_NAMES if name in names), table.columns[-1])


def guess_roles(table: pd.DataFrame) -> dict[UserValue, Role]:
    roles: dict[UserValue, Role] = {}
    for key in table.columns:
        reason = unfit_reason(table[key])
        roles[key] = "input" if reason is None else "id" if reason is Unfit.ID else "ignore"
    return roles | {guess_outcome(table): "outcome"}
