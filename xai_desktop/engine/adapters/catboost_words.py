"""Spelling a table's categories as CatBoost learnt them.

It takes them as text, and keeps only hashes. A table holds 2.0 as a number, where the model may
know "2" or "2.0". A spelling that it knows leads to other leaves than a word that it has not seen.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_table, spelling

_UNSEEN = "\x01 no category"
_GAPS = ("nan", "None", "<NA>", "", "?", " ?", "NA", "N/A", "-")


class Speller:
    def __init__(self, model: Any) -> None:
        self._model, self._categories = model, model.get_cat_feature_indices()
        self._worded = [*self._categories, *model.get_text_feature_indices()]
        # By column. The place of each value's known spelling among its options, or None.
        self._found: dict[int, dict[Any, int | None]] = {at: {} for at in self._worded}
        # The same for each kind of value, for those whose own effect did not show.
        self._habits: dict[int, dict[str, int]] = {at: {} for at in self._worded}

    def __call__(self, batch: Any) -> Any:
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

    def _write(self, table: Any, at: int, codes: Any, keys: list[tuple[str, str]]) -> None:
        words = []
        for key in keys:
            place = self._found[at].get(key)
            place = self._habits[at].get(key[0], 0) if place is None else place
            words.append(_options(*key)[place] if place else key[1])
        table[table.columns[at]] = np.array(words, dtype=object)[codes]

    def _learn(self, table: Any, at: int, codes: Any, keys: list[tuple[str, str]]) -> bool:
        """Tries the values that are new, each in its first row. Whether there were any."""
        found, new = self._found[at], {}
        present, rows = np.unique(codes, return_index=True)
        for order, code in enumerate(present.tolist()):
            if keys[code] not in found and keys[code][0] != "other":
                new[keys[code]] = rows[order]
        if not new:
            return False
        unknown = self._raw(table.iloc[list(new.values())], at, _UNSEEN)
        trials = [
            (order, key, place, word)
            for order, key in enumerate(new)
            for place, word in enumerate(_options(*key))
        ]
        orders, tried, _, words = map(list, zip(*trials))  # noqa: B905
        answers = self._raw(table.iloc[[new[key] for key in tried]], at, words)
        found.update(dict.fromkeys(new))
        for hit in np.flatnonzero((answers != unknown[orders]).any(axis=1)):
            _, key, place, _ = trials[hit]
            if found[key] is None:
                found[key] = place
                self._habits[at].setdefault(key[0], place)
        return True

    def _raw(self, rows: Any, at: int, words: Any) -> Any:
        rows = rows.assign(**{rows.columns[at]: words})
        return self._model.predict(rows, prediction_type="RawFormulaVal").reshape(len(rows), -1)


def _keys(column: Any) -> tuple[Any, list[tuple[str, str]]]:
    """Each row's code, and the kind and usual spelling of each code. A gap's is −1."""
    codes, distinct = column.factorize()
    return codes, [*((_kind(value), spelling(value)) for value in distinct), ("gap", _GAPS[0])]


def _kind(value: Any) -> str:
    if isinstance(value, (str, bool, np.bool_)):
        return "word" if isinstance(value, str) else "flag"
    return "whole" if spelling(value).lstrip("-").isdigit() else "other"


def _options(kind: str, text: str) -> tuple[str, ...]:
    """How a file or a training script may have had the value, the usual way first."""
    if kind == "whole":
        return (text, f"{text}.0", f"{text}.00", *(text.zfill(width) for width in range(2, 6)))
    if kind == "flag":
        return text, str(int(text == "True")), text.lower(), text.upper()
    return _GAPS if kind == "gap" else (text, f" {text}", f"{text} ")
