"""Which column holds the outcome, and which of its values stands for which class."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.cells import as_numbers, by_level, is_numeric, spelled
from xai_desktop.engine.protocols import UserValue
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import cell_key

MOSTLY = 0.9
_NAMES = re.compile(
    r"^(outcome|target|label|class|y|default|bad|sentiment|output|result|response|category)$"
    r"|target|churn|attrition|exited|default|status$|surviv|disease|diagnos|approv|fraud|stroke"
    r"|death|risk|price|charges|salary|cost|value$|sales|quality|species|placed|purchased"
)
_YES = ("yes", "y", "true", "t", "positive", "pos", "presence", "present", "1")
_NO = ("no", "n", "false", "f", "negative", "neg", "absence", "absent", "0")


class Reading(NamedTuple):
    """The class of each value of the outcome, and the cost in nats of reading it another way."""

    positions: dict[str, int]
    firmness: float
    why: Message | None = None


def truth_of(model: Model, outcomes: pd.Series) -> Floats:
    """Each row's class position, or its value for regression; NaN where it is unknown."""
    if model.classes is None:
        return on_scale(as_numbers(outcomes), model.outcome_scale)
    known = {cell_key(label): at for at, label in enumerate(model.classes)} | dict(model.aliases)
    return positions_of(outcomes, known)


def positions_of(outcomes: pd.Series, known: dict[str, int]) -> Floats:
    folded = {name.strip().casefold(): at for name, at in known.items()}

    def position(value: UserValue) -> float:
        return folded.get(spelled(value).casefold(), folded.get(cell_key(value).casefold(), np.nan))

    return by_level(outcomes, position)


def on_scale(values: Floats, scale: str | None) -> Floats:
    with np.errstate(all="ignore"):
        values = values if scale is None else getattr(np, scale)(values)
    return np.where(np.isfinite(values), values, np.nan)


def fits(model: Model, outcomes: pd.Series) -> bool:
    known = outcomes.dropna()
    return len(known) > 0 and bool(np.isfinite(truth_of(model, known)).mean() >= MOSTLY)


def reading_of(model: Model, outcomes: pd.Series) -> Reading | None:
    """The likeliest one before the scores are looked at; None if the values cannot be classes."""
    assert model.classes is not None
    present = outcomes.dropna().unique()
    if fits(model, outcomes):
        truth = truth_of(model, pd.Series(present))
        pairs = zip(present, truth, strict=True)
        return Reading({spelled(value): int(at) for value, at in pairs if at >= 0}, np.inf)
    if len(present) != len(model.classes):
        return None
    levels = [
        spelled(value) for value in sorted(present, key=None if is_numeric(outcomes) else str)
    ]
    labels = [spelled(label) for label in model.classes]
    for each in model.companions:
        for _, codes in each.code_tables:
            if {*codes} == {*levels} and sorted(map(spelled, codes.values())) == sorted(labels):
                positions = {level: labels.index(spelled(codes[level])) for level in levels}
                return Reading(positions, 20.0, Phrase("as “{name}” codes them", name=each.name))
    sides = [_sides(levels), _sides(labels)]
    if sides[0] and sides[1]:
        positions = {
            level: sides[1].index(side) for level, side in zip(levels, sides[0], strict=True)
        }
        return Reading(positions, 10.0, Phrase("by the meaning of the words"))
    return Reading(
        {level: at for at, level in enumerate(levels)}, 2.0, Phrase("in alphabetical order")
    )


def candidates(model: Model, table: pd.DataFrame, spare: Sequence[UserValue]) -> list[UserValue]:
    """Those of the `spare` columns that can be the outcome, the likeliest first."""

    def possible(values: pd.Series) -> bool:
        if model.classes is None:
            return values.dtype.kind in "iuf" and values.nunique() > 2
        return values.nunique() <= 2 * len(model.classes) and bool(reading_of(model, values))

    def rank(key: UserValue) -> tuple[int, bool, int]:
        found = _NAMES.search(str(key).strip().casefold())
        named = 2 if found is None else 0 if found[1] else 1
        return named, key != table.columns[-1], -list(table.columns).index(key)

    return sorted((key for key in spare if possible(table[key].head(20_000))), key=rank)


def is_usual_name(key: UserValue) -> bool:
    return _NAMES.search(str(key).strip().casefold()) is not None


def _sides(levels: list[str]) -> list[bool] | None:
    """For two words that mean yes and no, which is which."""
    words = [re.sub(r"^label_", "", level.casefold()) for level in levels]
    if len(words) != 2:
        return None
    for yes, no in (words, words[::-1]):
        if (yes in _YES and no in _NO) or re.fullmatch(rf"no[tn]?[\W_]*{re.escape(yes)}", no):
            return [word == yes for word in words]
    return None
