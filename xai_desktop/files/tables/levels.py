"""Reading a column by the levels that a model knows for it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from xai_desktop.engine.data import gaps
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.spellings import Speller
from xai_desktop.engine.protocols import UserValue
from xai_desktop.files.tables.cells import Texts, all_match, blanked, pc

# By the model's name for a column. None are listed if it knows them only by their hashes.
Levels = Mapping[UserValue, Sequence[UserValue]]
_PLAIN = r"(-?(0|[1-9]\d*)(\.(0|\d*[1-9]))?|True|False)?"  # reading these loses nothing


def levels_by_name(levels: Levels | None, names: Iterable[str]) -> dict[str, Sequence[UserValue]]:
    """Under the file's own names. Levels that are all numbers change nothing in reading."""
    worded = {
        key: known
        for key, known in (levels or {}).items()
        if isinstance(key, str) and (not known or any(isinstance(level, str) for level in known))
    }
    return {name: worded[key] for key, name in match_columns(worded, names).items()}


def as_levels(name: str, cells: Texts, known: Sequence[UserValue], missing: tuple[str, ...]) -> Any:
    """A cell that is a level stays as written, and others are tidied. None if no cell is one."""
    stated = gaps.spellings(missing)
    if not known:
        blank = pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(("", *stated)))
        texts = blanked(cells, blank)
        return None if all_match(texts, _PLAIN) else pd.array(texts, dtype="str")
    words = [level for level in known if isinstance(level, str) and level.strip() not in stated]
    exact = pc.is_in(cells, pa.array(words, pa.string()))
    trimmed = pc.utf8_trim_whitespace(cells)
    kept = pc.or_(exact, pc.is_in(trimmed, pa.array([w.strip() for w in words], pa.string())))
    if not pc.any(pc.and_(kept, pc.not_equal(trimmed, ""))).as_py():
        return None
    unknown = pc.and_not(pc.is_in(trimmed, pa.array(gaps.ALWAYS + stated)), kept)
    texts = blanked(pc.if_else(exact, cells, trimmed), unknown)
    return as_written(name, pd.array(texts, dtype="str"), known)


def as_written(name: str, values: Any, known: Sequence[UserValue]) -> Any:
    """Lists “?” as a category that no row has, so that blanks are not later taken for it."""
    present = values.dropna().unique().tolist()
    lacking = Speller(name, known, present).lacking(values.isna().any())
    return pd.Categorical(values, sorted([*present, *lacking])) if lacking else values
