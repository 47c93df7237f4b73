"""The rows that a filter chooses, where its terms may also ask about the prediction."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from xai_desktop.catalogue import in_english
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.columns.numbers import read_number
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.model import Model
from xai_desktop.engine.selection import RowFilter
from xai_desktop.errors import XaiError
from xai_desktop.wording import cell_key
from xai_desktop.workspace.rows import list_rows

PREDICTED = ("predicted", "prediction", "decision")  # a column of the data may take any of them
_TERM = re.compile(rf"({'|'.join(PREDICTED)}|score)\s*(<=|>=|!=|==|[=<>≤≥≠])\s*(.+)", re.IGNORECASE)
_EQUAL, _UNEQUAL = ("=", "=="), ("!=", "≠")


def asks_model(table: pd.DataFrame, text: str) -> bool:
    return any(_about_prediction(table, term) for term in text.split(";"))


def passing(
    table: pd.DataFrame, text: str, model: Model, event: int, scores: Callable[[], Floats]
) -> Mask:
    """`predicted` is the class at the cutoff, and `score` the event's. Either is a number's."""
    passes = np.ones(len(table), bool)
    for term in text.split(";"):
        if not (found := _about_prediction(table, term)):
            passes &= _listed(table, term)
            continue
        name, sign, wanted = found.groups()
        if name.casefold() == "score" or model.classes is None:
            column = pd.DataFrame({name: scores()[:, event]})
            passes &= _listed(column, f"{name} {sign} {_number(wanted, model)}")
        elif sign in _EQUAL + _UNEQUAL:
            passes &= (model.predicted(scores()) == _class_at(model, wanted)) == (sign in _EQUAL)
        else:
            raise XaiError(
                "A class is compared with = or ≠. For its score, write “{example}”.",
                example=f"score {sign} …",
            )
    return passes


def _about_prediction(table: pd.DataFrame, term: str) -> re.Match[str] | None:
    found = _TERM.fullmatch(term.strip())
    return found if found and not match_columns([found[1]], table.columns) else None


def _listed(table: pd.DataFrame, term: str) -> Mask:
    listed = np.zeros(len(table), bool)
    listed[list_rows(table, None, None, RowFilter(text=term))] = True
    return listed


@in_english()
def _number(text: str, model: Model) -> str:
    """Probabilities are shown as percentages, so they may be typed so."""
    if model.units != "probability" or (number := read_number(text.removesuffix("%"))) is None:
        return text
    if not 0 <= (share := round(number / 100, 12) if text.endswith("%") else number) <= 1:
        raise XaiError(
            "A score runs from 0 to 1, or from 0 % to 100 %. “{text}” does not.", text=text
        )
    return repr(share)


def _class_at(model: Model, text: str) -> int:
    for labels in (model.class_names, model.classes or ()):
        for spelled in (str, str.casefold):
            if spelled(text) in (known := [spelled(cell_key(each).strip()) for each in labels]):
                return known.index(spelled(text))
    raise XaiError(
        "The model has no class “{target}”. Its classes: {classes:quoted,12}.",
        target=text,
        classes=model.class_names,
    )
