"""The preparation that makes a formula's design matrix, read from the names of its columns.

Results keep their training rows and that matrix, even with remove_data=True. So each input is
checked against the column that patsy made, and a name that meant something else is found out.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.statsmodels_fit import StatsmodelsFit
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers, spelled
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.regressions.terms import Factor, Unsupported
from xai_desktop.errors import XaiError

MOST_TERMS = 5000
_PIECE = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|.""", re.S)
# Sum, Helmert or Diff with a level; Poly; a matrix.
_CONTRAST = re.compile(r"\[[SHD]\.(?P<level>.*)\]|\.[A-Z]\w+|\^\d+|\[\w+\]", re.S)
_TOLERANCE = 1e-6  # patsy computes in the columns' own precision


class Design(NamedTuple):
    preparation: Preparation
    constant: int | None  # its place among the coefficients
    # The last inputs have no coefficient. They make a gap of a level that training did not have.
    guards: int
    levels: dict[str, tuple[UserValue, ...]]


def read_design(fit: StatsmodelsFit) -> Design:
    frame, matrix = fit.stored("frame"), fit.stored("orig_exog")
    if not isinstance(frame, pd.DataFrame) or not isinstance(matrix, pd.DataFrame):
        raise Unsupported("a formula without a table")
    if matrix.shape[1] > MOST_TERMS:
        raise Unsupported("a formula of more than {most_terms:,} terms", most_terms=MOST_TERMS)
    kept = np.delete(np.arange(len(frame)), np.array(fit.stored("missing_row_idx") or [], int))
    if len(kept) != len(matrix) or not len(kept):
        raise Unsupported("a formula whose table was changed after fitting")
    terms, inputs, constant = _Terms(frame, kept), [], None
    for at, (name, column) in enumerate(matrix.items()):
        made = column.to_numpy(np.float64)
        if name == "Intercept" and constant is None and (made == 1).all():
            constant = at
        else:
            inputs.append(terms.checked(str(name), made))
    guards = [
        Input(name=f"Known {factor.text}", codes=dict.fromkeys(map(spelled, known), 0), **origin)
        for factor, known, origin in terms.categories()
    ]
    levels = {each["column"]: known for _, known, each in terms.categories() if "column" in each}
    return Design(Preparation(inputs=(*inputs, *guards), steps=()), constant, len(guards), levels)


class _Terms:
    def __init__(self, frame: pd.DataFrame, kept: Any) -> None:
        self._frame, self._kept = frame, kept
        self._factors: dict[str, Factor] = {}
        self._levels: dict[str, dict[str, Any]] = {}

    def checked(self, name: str, made: Any) -> Input:
        try:
            found = self._input(name, made)
            ours = as_numbers(pd.Series(found.values(self._frame)))[self._kept]
            if np.allclose(ours, made, _TOLERANCE, _TOLERANCE * np.median(np.abs(made))):
                return found
        except XaiError:
            pass
        raise Unsupported("the term “{name:.80}”", name=name)

    def categories(self) -> Iterator[tuple[Factor, tuple[UserValue, ...], dict[str, Any]]]:
        for text, levels in self._levels.items():
            factor = self._factors[text]
            # patsy drops a row with the text "nan" as it does one with a gap.
            used = set(factor.values().iloc[self._kept])
            kept = (one for one in levels.values() if one in used or str(one).lower() != "nan")
            yield factor, tuple(dict.fromkeys(kept)), factor.origin

    def _input(self, name: str, made: Any) -> Input:
        parts: list[tuple[Factor, Any]] = []
        rest = name
        while rest:
            factor, rest = self._factor(rest)
            level = None
            if rest[:1] not in ("", ":"):
                level, after = self._level(factor, rest)
                if level is None and not parts and self._is_lone_contrast(factor, rest):
                    cells = factor.values().iloc[self._kept]
                    codes = dict(zip(map(spelled, cells), made.tolist(), strict=True))
                    return Input(name=name, codes=codes, **factor.origin)
                if level is None:
                    raise Unsupported("the term “{name:.80}”", name=name)
                rest = after
            parts.append((factor, level))
            rest = rest[1:]
        if len(parts) == 1:
            return Input(name=name, equals=level, **factor.origin)
        tests = (each.formula if level is None else each.test(level) for each, level in parts)
        return Input(name=name, formula=" * ".join(tests))

    def _is_lone_contrast(self, factor: Factor, suffix: str) -> bool:
        found = _CONTRAST.fullmatch(suffix) if factor.is_declared else None
        return found is not None and found["level"] in (None, *self._levels[factor.text])

    def _factor(self, text: str) -> tuple[Factor, str]:
        """The one that `text` starts with, and what follows it."""
        depth, end = 0, len(text)
        for piece in _PIECE.finditer(text):
            closed = text[: piece.start()].endswith(")")
            if not depth and (piece[0] in (":", "[") or (closed and piece[0] in (".", "^"))):
                end = piece.start()
                break
            depth += (piece[0] == "(") - (piece[0] == ")")
        if text[:end] not in self._factors:
            self._factors[text[:end]] = Factor(text[:end], self._frame)
        return self._factors[text[:end]], text[end:]

    def _level(self, factor: Factor, text: str) -> tuple[Any, str]:
        """The one that `text` starts with as [T.level] or [level], and what follows it."""
        if factor.text not in self._levels:
            self._levels[factor.text] = factor.levels()
        levels = self._levels[factor.text]
        for end in re.finditer(r"\](?=:|$)", text):  # a level may hold these signs itself
            word = text[1 : end.start()]
            for each in (word.removeprefix("T."), word):
                if each in levels:
                    return levels[each], text[end.end() :]
        return None, text
