"""The levels that decide how a table is read for a model."""

import re
from collections.abc import Sequence

from xai_desktop.engine.adapters.levels import known_levels
from xai_desktop.engine.data import gaps
from xai_desktop.engine.data.readings import level_key
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import UserValue

_KEPT = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|True|False|nan|")  # as pandas names its dummies


def known_by_name(model: Model) -> dict[UserValue, Sequence[UserValue]]:
    """Those that the model or its companions know, by the name of their column."""
    known: dict[UserValue, Sequence[UserValue]] = {}
    for names in (model.columns, *(each.names for each in model.companions)):
        known |= _of_dummies([str(name) for name in names or ()])
    for each in model.companions:
        if each.role == "transformer":
            known |= known_levels([each.thing])
        elif each.role == "encoder":
            known |= {hint: tuple(levels) for hint, levels in each.level_lists}
    return known | dict.fromkeys(model.hashed, ()) | dict(model.levels)


def _of_dummies(names: list[str]) -> dict[str, list[str]]:
    """From names such as "job_?" and "band_$500", where reading would change a level."""
    found: dict[str, list[str]] = {}
    for name in names:
        for mark in re.finditer("_", name):
            found.setdefault(name[: mark.start()], []).append(name[mark.end() :])
    inputs = set(names)
    return {
        key: one for key, one in found.items() if key not in inputs and any(map(_is_changed, one))
    }


def _is_changed(level: str) -> bool:
    marked = level.strip() in (*gaps.ALWAYS, *gaps.AMONG_VALUES)
    return not _KEPT.fullmatch(level) and (marked or level_key(level, False) is not None)
