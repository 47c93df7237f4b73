"""Spelling a table's categories as CatBoost learnt them.

It takes them as text, and keeps only hashes. A table holds 2.0 as a number, where the model may
know "2" or "2.0". A spelling that it knows leads to other leaves than a word that it has not seen.
"""

from __future__ import annotations

import re

import numpy as np

from xai_desktop.engine.adapters.steps import is_table, spelling
from xai_desktop.engine.protocols import Batch, Estimator

_ENOUGH_ROWS = 64  # a category may have an effect in only some rows
_UNSEEN = "\x01 no category"
_GAPS = ("nan", "None", "<NA>", "", "?", " ?", "NA", "N/A", "-")
_MARKS = ("NA", "N/A", "n/a", "NaN", "nan", "None", "NULL", "null", "#N/A", "?")  # often made gaps


class CatBoostSpeller:
    def __init__(self, model: Estimator) -> None:
        self._model, self._categories = model, model.get_cat_feature_indices()
        self._worded = [*self._categories, *model.get_text_feature_indices()]
        # By column. The place of each value's known spelling among its options.
        self._found: dict[int, dict[tuple[str, str], int]] = {at: {} for at in self._worded}
        # The rows that were tried.
        self._spent: dict[int, dict[tuple[str, str], int]] = {at: {} for at in self._worded}
        # The same for each kind of value, for those whose own effect did not show.
        self._habits: dict[int, dict[str, int]] = {at: {} for at in self._worded}

    def __call__(self, batch: Batch) -> Batch:
        if not is_table(batch):
            return batch.copy()  # CatBoost makes its input read-only
        table = batch.copy()
        table.columns = self._model.feature_names_
        columns = {at: _keys(table.iloc[:, at]) for at in self._worded}
        for at in self._worded:
            self._write(table, at, *columns[at])
        for at in self._categories:
            if self._learn(table, at, *columns[at]):
                self._write(table, at, *columns[at])
        return table

    def _write(self, table: Batch, at: int, codes: np.ndarray, keys: list[tuple[str, str]]) -> None:
        words = []
        for key in keys:
            place = self._found[at].get(key, self._habits[at].get(key[0], 0))
            words.append(_options(*key)[place] if place else key[1])
        table[table.columns[at]] = np.array(words, dtype=object)[codes]

    def _learn(self, table: Batch, at: int, codes: np.ndarray, keys: list[tuple[str, str]]) -> bool:
        """Tries the values that are not yet found, in some rows. Whether there were any."""
        found, spent = self._found[at], self._spent[at]
        present = [keys[code] for code in np.unique(codes).tolist() if keys[code][0] != "other"]
        if not all(key in spent for key in present):
            self._forget_clashes(at, present)
        new = [key for key in present if key not in found and spent.get(key, 0) < _ENOUGH_ROWS]
        if not new:
            return False
        count = max(min(len(table), _ENOUGH_ROWS, 2000 // len(new)), 1)
        spent.update({key: spent.get(key, 0) + max(count, _ENOUGH_ROWS // 4) for key in new})
        rows = np.linspace(0, len(table) - 1, count).astype(int)
        trials = [(key, place, word) for key in new for place, word in enumerate(_options(*key))]
        words = np.repeat(np.array([word for _, _, word in trials], dtype=object), count)
        answers = self._raw(table.iloc[np.tile(rows, len(trials))], at, words)
        unknown = self._raw(table.iloc[rows], at, _UNSEEN)
        taken = {text for kind, text in spent if kind != "gap"}
        for hit in np.flatnonzero(
            (answers.reshape(len(trials), -1) != unknown.ravel()).any(axis=1)
        ):
            key, place, _ = trials[hit]
            if key not in found and not _clashes(key, place, taken):
                found[key] = place
                self._habits[at].setdefault(key[0], place)
        return True

    def _forget_clashes(self, at: int, present: list[tuple[str, str]]) -> None:
        taken = {text for kind, text in present if kind != "gap"}
        for key, place in list(self._found[at].items()):
            if _clashes(key, place, taken):
                del self._found[at][key], self._spent[at][key]
                self._habits[at].pop(key[0], None)

    def _raw(self, rows: Batch, at: int, words: object) -> np.ndarray:
        rows = rows.assign(**{rows.columns[at]: words})
        return self._model.predict(rows, prediction_type="RawFormulaVal").reshape(len(rows), -1)


def _clashes(key: tuple[str, str], place: int, taken: set[str]) -> bool:
    """Whether this spelling is another value's own: a gap is not "None" if that occurs too."""
    return bool(place) and _options(*key)[place] in taken


def _keys(column: Batch) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """Each row's code, and the kind and usual spelling of each code. A gap's is −1."""
    codes, distinct = column.factorize()
    return codes, [*((_kind(value), spelling(value)) for value in distinct), ("gap", _GAPS[0])]


def _kind(value: object) -> str:
    if isinstance(value, str):
        digits = re.fullmatch(r"\s*-?\d{1,18}(\.0*)?\s*", value)
        return "digits" if digits else "mark" if value.strip() in _MARKS else "word"
    if isinstance(value, (bool, np.bool_)):
        return "flag"
    return "whole" if spelling(value).lstrip("-").isdigit() else "other"


def _options(kind: str, text: str) -> tuple[str, ...]:
    """How a file or a training script may have had the value, the usual way first."""
    if kind == "whole":
        return (text, f"{text}.0", f"{text}.00", *(text.zfill(width) for width in range(2, 6)))
    if kind == "flag":
        return text, str(int(text == "True")), text.lower(), text.upper()
    spaced = (text, f" {text}", f"{text} ", text.strip())
    if kind == "digits":
        return (*spaced, *_options("whole", str(int(text.partition(".")[0]))))
    return {"gap": _GAPS, "mark": (*spaced, *_GAPS[:3])}.get(kind, spaced)
