"""The made-up data of the matrix, the same in every environment. Keeps to Python 3.8."""

import numpy as np
import pandas as pd

TRAINED, TRIED = slice(90), slice(80, None)
METHODS = ("predict_proba", "decision_function", "predict", "transform")

_random = np.random.RandomState(0)
_count = 100
_numbers = np.round(_random.normal(size=(_count, 4)) * [1, 2, 1, 3] + [0, 1, 0, 2], 2)
_gaps = np.where(_random.rand(_count, 4) < 0.12, np.nan, _numbers)
_homes = _random.choice(["own", "rent", "Zürich", "free"], _count, p=[0.45, 0.4, 0.08, 0.07])
_grades = _random.choice(["a", "b"], _count)
_signal = _numbers.dot([1, -0.5, 0.3, 0]) + (_homes == "rent") + _random.normal(size=_count)
_words = "the good bad Film café plot was not very dull fine and it's 42".split()  # noqa: SIM905
_named = pd.DataFrame(_numbers, columns=["age", "income", "debt", "years"])
_table = _named.assign(debt=_gaps[:, 2], home=_homes.tolist(), grade=_grades.tolist())
_texts = [" ".join(_random.choice(_words, 7)) + (" good" if s > 0 else "") for s in _signal]

INPUTS = {
    "numbers": _numbers,
    "named": _named,
    "gaps": _gaps,
    "one number": _numbers[:, 0],
    "counts": np.floor(np.abs(_numbers)).clip(0, 3),
    "whole counts": np.abs(_numbers).clip(0, 3).astype(np.int64),
    "table": _table,
    "cells": _table.values,
    "words": _table[["home", "grade"]],
    "words with gaps": _table[["home", "grade"]].astype(object).mask(np.isnan(_gaps[:, :2])),
    "categories": _table.astype({"home": "category", "grade": "category"}),
    "reviews": _named.assign(review=_texts),
    "texts": _texts,
    "dictionaries": _table.drop(columns="debt").to_dict("records"),
    "labels": _homes.tolist(),
}
OUTCOMES = {
    "two": (_signal > 0).astype(int),
    "named": np.where(_signal > 0, "yes", "no"),
    "three": np.digitize(_signal, [-1, 0.7]),
    "three named": np.array(["low", "mid", "high"], dtype=object)[np.digitize(_signal, [-1, 0.7])],
    "amount": np.round(np.exp(_signal / 3) * 10, 2),
    "none": None,
}


def rows(kind, part):
    whole = INPUTS[kind]
    return whole.iloc[part].copy() if hasattr(whole, "iloc") else whole[part].copy()


def trials(kind):
    """Rows like those of training; and the same with a gap, or with a new category."""
    usual, odd = rows(kind, TRIED), rows(kind, TRIED)
    if kind in ("numbers", "counts"):
        odd[::2, 0] = np.nan
    elif kind == "named":
        odd.iloc[::2, 0] = np.nan
    elif kind in ("table", "words", "words with gaps"):
        odd.loc[odd.index[::2], "home"] = "castle"
    else:
        return {"usual": usual}
    return {"usual": usual, "odd": odd}


def answer(model, method, batch):
    """As nested lists. A bare booster takes its own kind of matrix."""
    if type(model).__module__ == "xgboost.core":
        import xgboost

        batch = xgboost.DMatrix(batch)
    given = getattr(model, method)(batch.copy() if hasattr(batch, "copy") else batch)
    return np.asarray(given.toarray() if hasattr(given, "toarray") else given).tolist()
