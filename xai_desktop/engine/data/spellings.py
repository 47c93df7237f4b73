"""Giving a model its categories in the spelling that it was trained on.

A table that was read before the model was known has " Private" trimmed, "$500" as a number and "?"
missing, while the model may have been trained on the raw cells. A model ignores what it does not
know, so nothing would fail.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.categories import stored_levels
from xai_desktop.engine.adapters.steps import library_of, unwrap
from xai_desktop.engine.data import gaps
from xai_desktop.engine.data.columns import CategoryColumn, OrderedColumn
from xai_desktop.engine.data.infinities import made_finite
from xai_desktop.engine.data.readings import level_key, trimmed, value_key
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import plain

_READ_AS_MISSING = ("none", "na", "n/a", "null", "nan")  # by pandas, unless told otherwise
_GAPS_AMONG_WORDS = (*gaps.ALWAYS, "NA", "None")
_NOTABLE_SHARE = 0.2


def respelled(
    schema: Schema, table: pd.DataFrame, model: Model
) -> tuple[Schema, tuple[Notice, ...]]:
    """The schema that gives the model what it knows. `table` has its columns, in its order."""
    columns, notices = list(schema.columns), []
    changed, marks = [], {}
    for at, known in _levels_of(model, table).items():
        column = columns[at]
        values = table[column.key]
        if column.numeric and not any(isinstance(level, str) for level in known):
            continue
        if isinstance(column, OrderedColumn):  # the model knows "3", "5%" or a date as a word
            present = tuple(sorted(values.dropna().unique()))
            column = CategoryColumn(column.key, column.dtype, present, column.blank)
        speller = Speller(column.name, known, column.levels)
        columns[at] = column = replace(column, spell=speller)
        if any(level is not None or values.hasnans for level in column.spellings):
            changed.append(column.name)
        if values.hasnans and None in column.spellings:
            marks[column.name] = column.spellings[None]
        notices += speller.doubts(values)
    if changed:
        notices.append(_respelled_notice(changed, marks))
    schema, infinite = made_finite(Schema(tuple(columns)), table, model)
    return schema, (*notices, *infinite)


class Speller:
    """Finds the level that a model knows for each value of one column."""

    def __init__(self, name: str, known: Iterable[UserValue], present: Sequence[UserValue]) -> None:
        """`present` are the column's own levels. What is among them was not changed in reading."""
        known = list(known)
        self._name, self._present = name, present
        self._known = dict.fromkeys(level for level in known if not pd.isna(level))
        self._words = [level for level in self._known if isinstance(level, str)]
        self._knows_gaps = any(pd.isna(level) for level in known)
        kept = set(present)
        self._absent = [word for word in self._words if word not in kept]
        typed = 0 if any(isinstance(level, str) for level in present) else len(present)
        self._marks = [
            word
            for word in self._absent
            if word.strip() in _GAPS_AMONG_WORDS or (typed and _is_gap_among(word.strip(), typed))
        ]

    def __call__(self, value: UserValue) -> UserValue:
        """What the model is given for a level, or for None, which is a gap."""
        if value is None:
            return self._marks[0] if len(self._marks) == 1 and not self._knows_gaps else None
        if value in self._known:
            return value
        found = self._alike(value)
        if len(found) > 1:
            raise XaiError(
                "In “{name}”, “{value:cell}” can be {found:quoted,4,or}, which the model tells "
                "apart. {remedy}",
                name=self._name,
                value=plain(value),
                found=found,
                remedy=_remedy(self._name),
            )
        if found:
            return found[0]
        if str(value).strip().casefold() in _READ_AS_MISSING:
            return np.nan
        return str(plain(value)) if self._words else value  # an encoder cannot compare the two

    def doubts(self, values: pd.Series) -> list[Notice]:
        notices = []
        unknown = [
            level
            for level in self._present
            if level not in self._known and not self._alike(level) and not pd.isna(self(level))
        ]
        if (share := values.isin(unknown).mean()) >= _NOTABLE_SHARE:
            notices.append(
                Notice(
                    "unknown-categories",
                    "The model does not know the value of “{name}” in {share:percent,0} of the "
                    "rows, such as “{example:cell}”. It knows {known:quoted,4}.",
                    name=self._name,
                    share=share,
                    example=plain(values[values.isin(unknown)].iloc[0]),
                    known=self._known,
                )
            )
        if merged := self._merged(values.hasnans):
            notices.append(
                Notice(
                    "ambiguous-levels",
                    "In “{name}”, the model tells apart {merged}, which are read as the same. "
                    "Its scores are wrong if the file has both. {remedy}",
                    name=self._name,
                    merged=merged,
                    remedy=_remedy(self._name),
                )
            )
        return notices

    def lacking(self, has_gaps: bool) -> list[str]:
        """Known levels that the column lacks, but that reading may turn into what it has."""
        return [*(self._marks if has_gaps else ()), *self._twins()]

    def _twins(self) -> list[str]:
        kept = set(self._present) & set(self._words)
        return [word for word in self._absent if trimmed(word) in kept]

    def _merged(self, has_gaps: bool) -> Message | None:
        """Known levels that the table may have held as one."""
        if has_gaps and len(self._marks) + self._knows_gaps > 1:
            marks = [Phrase("“{mark}”", mark=mark) for mark in self._marks]
            return Phrase("{marks:listing}", marks=marks + [Phrase("a blank")] * self._knows_gaps)
        twins = self._twins()
        return Phrase("{words:quoted}", words=[twins[0], trimmed(twins[0])]) if twins else None

    def _alike(self, value: UserValue) -> list[UserValue]:
        if not isinstance(value, str):
            return self._by_value.get(value_key(value), [])
        if found := self._by_text.get(trimmed(value)):
            return found
        # No reader changes case or digits of a text, so several of these are no doubt: just new.
        for found in (self._by_case.get(_folded(value)), self._by_value.get(value_key(value))):
            if found and len(found) == 1:
                return found
        return []

    @cached_property
    def _by_text(self) -> dict[UserValue, list[UserValue]]:
        return _grouped(self._words, map(trimmed, self._words))

    @cached_property
    def _by_case(self) -> dict[UserValue, list[UserValue]]:
        return _grouped(self._words, map(_folded, self._words))

    @cached_property
    def _by_value(self) -> dict[UserValue, list[UserValue]]:
        """By the convention for decimals and dates that explains the most. A tie keeps both."""
        wanted = {value_key(level) for level in self._present}
        tries = [
            _grouped(self._known, (level_key(level, european) for level in self._known))
            for european in (False, True)
        ]
        merits = [(len(wanted & one.keys()), sum(map(len, one.values()))) for one in tries]
        best = [one for one, merit in zip(tries, merits, strict=True) if merit == max(merits)]
        keys = {key for one in best for key in one}
        return {k: list(dict.fromkeys(x for one in best for x in one.get(k, ()))) for k in keys}


def _levels_of(model: Model, table: pd.DataFrame) -> dict[int, Sequence[UserValue]]:
    if model.levels:
        keys = model.columns or range(len(table.columns))
        return {at: model.levels[key] for at, key in enumerate(keys) if key in model.levels}
    steps = unwrap(model.estimator)
    # LightGBM does not always record which columns its lists belong to; the table may tell.
    by_table = library_of(steps.final) == "lightgbm" and not steps.transformers
    return dict(stored_levels(steps.final, table)) if by_table else {}


def _respelled_notice(changed: list[str], marks: dict[str, UserValue]) -> Notice:
    spelled = Phrase(
        "Some values of {names:quoted,3} are passed in the model's own spelling, which differs in "
        "spaces, case, type or the mark for unknown.",
        names=changed,
    )
    gap = "Every gap in “{name}” is passed as “{mark}”, also one that was blank."
    marked = [Phrase(gap, name=name, mark=mark) for name, mark in marks.items()]
    return Notice("respelled", joined(spelled, *marked[:1]))


def _remedy(name: str) -> Message:
    text = "Read the table with that column's type set to text: types={types}."
    return Phrase(text, types=repr({name: "text"}))


def _grouped(
    levels: Iterable[UserValue], keys: Iterable[UserValue]
) -> dict[UserValue, list[UserValue]]:
    groups: dict[UserValue, list[UserValue]] = {}
    for level, key in zip(levels, keys, strict=True):
        if key is not None:
            groups.setdefault(key, []).append(level)
    return groups


def _is_gap_among(text: str, values: int) -> bool:
    """Whether it is read as a gap among so many different numbers, dates or booleans."""
    stray = values > gaps.FEW_VALUES and not re.search(r"\d", text) and value_key(text) is None
    return stray or text in gaps.AMONG_VALUES or gaps.means_unknown(text)


def _folded(text: str) -> str:
    return trimmed(text).casefold()
