"""Finding the model's columns in a table by name, never by position."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

import pandas as pd

from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_SUBJECTS = {"data": Phrase("The data"), "row": Phrase("The row"), "table": Phrase("The table")}


class MissingColumnsError(XaiError):
    """Carries what a mapping step needs to ask the user."""

    def __init__(self, missing: list[UserValue], unused: list[UserValue], what: str) -> None:
        self.missing, self.unused = missing, unused
        questions = [
            Phrase("Is “{guess}” meant to be “{name}”?", guess=guess, name=name)
            for name, guess in list(self.guesses().items())[:3]
        ]
        remedies = (
            "Rename or add the column, or open the right file.",
            "Rename or add the columns, or open the right file.",
        )
        super().__init__(
            (
                "{what} lacks the column {names:quoted}, which the model needs. {ask:sentences}",
                "{what} lacks the columns {names:quoted}, which the model needs. {ask:sentences}",
            ),
            what=_SUBJECTS[what],
            names=missing,
            count=len(missing),
            ask=[*questions, Phrase(remedies, count=len(missing))],
        )

    def guesses(self) -> dict[UserValue, UserValue]:
        """For each missing column, a spare one with a similar name."""
        spare = {_folded(name): name for name in self.unused}
        close = {name: get_close_matches(_folded(name), spare, 1, 0.7) for name in self.missing}
        return {name: spare[found[0]] for name, found in close.items() if found}


def match_columns(
    wanted: Iterable[UserValue], available: Iterable[UserValue]
) -> dict[UserValue, UserValue]:
    """{wanted: available} for the names that match, forgiving case, spaces and underscores."""
    wanted, available = list(wanted), list(available)
    exact = set(wanted) & set(available)
    spare: dict[str, list[UserValue]] = {}
    for name in available:
        if name not in exact:
            spare.setdefault(_folded(name), []).append(name)
    matches = {}
    for name in wanted:
        found = [name] * available.count(name) if name in exact else spare.pop(_folded(name), [])
        refuse_several(name, found)
        if found:
            matches[name] = found[0]
    return matches


def refuse_several(name: UserValue, found: list[UserValue]) -> None:
    """`found` are the columns that could be the one of this `name`."""
    if len(found) > 1:
        raise XaiError(
            "The columns {found:quoted} could each be “{name}”. Rename or remove all but one.",
            found=found,
            name=name,
        )


def find_columns(wanted: list[UserValue], available: list[UserValue], what: str) -> list[UserValue]:
    """The available name for each wanted one; all must be there."""
    matches = match_columns(wanted, available)
    if len(matches) < len(wanted):
        unused = [name for name in available if name not in matches.values()]
        raise MissingColumnsError([name for name in wanted if name not in matches], unused, what)
    return list(matches.values())


def select_columns(
    table: pd.DataFrame, wanted: Iterable[UserValue], what: str = "table"
) -> pd.DataFrame:
    """The `wanted` columns, in that order and under those names."""
    wanted = list(wanted)
    return table[find_columns(wanted, list(table.columns), what)].set_axis(wanted, axis=1)


def squeezed(name: UserValue) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub(r"\W", "", _folded(name))


def _folded(name: UserValue) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())
