"""A few of the data's values for each line, with what the model is given for them."""

from collections.abc import Hashable
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.data.matching import MissingColumnsError, select_columns
from xai_desktop.engine.preparation import Input
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.wording import cell

_MOST, _SEARCHED_ROWS = 4, 20_000


class Shown(NamedTuple):
    pairs: tuple[tuple[str, str], ...] = ()  # in the data, and as the input
    fault: str = ""


class Examples:
    """Keeps what it has found, so that a change costs only its own line."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table.head(_SEARCHED_ROWS)
        self._known: dict[Hashable, Shown] = {}

    def of(self, line: Input) -> Shown:
        if line.key not in self._known:
            try:
                self._known[line.key] = Shown(self._pairs(line) if line.settled else ())
            except XaiError as error:
                self._known[line.key] = Shown(fault=str(error))
        return self._known[line.key]

    def _pairs(self, line: Input) -> tuple[tuple[str, str], ...]:
        rows = cells_of(line, self._table).drop_duplicates()
        fed = pd.Series(line.values(rows))
        # One of each result, and a gap early on, since that is where preparations go wrong.
        gaps = rows.isna().any(axis=1).to_numpy() | fed.isna().to_numpy()
        if line.missing:
            plain = Input(name="", column=line.columns[0], missing=line.missing)
            gaps = gaps | np.asarray(pd.isna(plain.values(rows)))
        order = [*np.flatnonzero(~gaps & ~fed.duplicated().to_numpy())[:_MOST]]
        order[2:2] = np.flatnonzero(gaps)[:1]
        order = list(dict.fromkeys([*order, *range(min(len(rows), _MOST))]))[:_MOST]
        if not line.columns:
            return ((tr("always"), _shown(fed.iloc[0])),)
        given = ("; ".join(_shown(rows[key].iloc[at]) for key in rows) for at in order)
        return tuple(zip(given, (_shown(fed.iloc[at]) for at in order), strict=True))


def _shown(value: object) -> str:
    return tr("a gap") if pd.isna(value) else cell(value)


def cells_of(line: Input, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that it reads."""
    if all(name in table.columns for name in line.columns):
        return table[line.columns]
    try:
        return select_columns(table, line.columns)
    except MissingColumnsError as error:
        name = error.missing[0]
        close = get_close_matches(name, list(table.columns), 1)
        hint = Phrase("Is “{guess}” meant?", guess=close[0]) if close else None
        raise XaiError(
            joined(Phrase("The data has no column “{name}”.", name=name), hint)
        ) from error
