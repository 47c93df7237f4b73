"""A small mixed table, and the checks that every compiled copy must pass."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.oracle import shapley_of_row
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.compiled import compile_model
from xai_desktop.engine.compiled.mixes import Mixes
from xai_desktop.engine.data.schema import Schema

NUMBERS = ["income", "count", "gain"]
WORDS = ["city", "owner"]
ONE_HOT = OneHotEncoder(handle_unknown="ignore")


def mixed_table(rows=400, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "income": np.where(random.random(rows) < 0.15, np.nan, random.lognormal(8, 1, rows)),
            "city": random.choice(["Oslo", "Lima", "Rome", "Bern", "Kyiv", None], rows),
            "count": random.integers(6, size=rows),
            "gain": random.normal(size=rows) * (random.random(rows) < 0.6),
            "owner": random.random(rows) < 0.5,
        }
    )


TABLE = mixed_table()
VALUE = (
    np.log(TABLE["income"].fillna(50_000) / 3000)
    + TABLE["city"].isin(["Oslo", "Kyiv", "Bern"]) * (1 + TABLE["owner"])
    + (TABLE["count"] % 2) * (1 + TABLE["gain"])
    + (TABLE["gain"] == 0)
)
OUTCOMES = {
    "value": VALUE,
    "positive": np.exp(VALUE / 3),
    "two": (VALUE.rank(pct=True) > 0.6).astype(int),
    "three": np.digitize(VALUE.rank(pct=True), [0.6, 0.9]),
}


def encoded(final, numbers=(), words=ONE_HOT, **options):
    branches = (make_pipeline(SimpleImputer(), *numbers), NUMBERS), (words, WORDS)
    return clone(make_pipeline(make_column_transformer(*branches, **options), final))


def copy_of(estimator, table):
    model, schema = as_model(estimator), Schema.of(table)
    return model, schema, compile_model(model, schema, schema.encode(table))


def check_copy(estimator, table, fresh=None, tolerance=1e-5):
    """The copy equals the model on rows that it has not seen, and its values equal enumeration."""
    model, schema, compiled = copy_of(estimator, table)
    if fresh is None:
        fresh = mixed_table(seed=1)[table.columns].astype(table.dtypes)
        fresh = fresh if table.isna().any(axis=None) else fresh.dropna()
    cells = schema.encode(fresh)
    assert compiled.accepts(cells)
    close = {"rel": tolerance, "abs": tolerance}
    np.testing.assert_allclose(compiled.raw(cells), model.raw(fresh), tolerance, tolerance)
    np.testing.assert_allclose(compiled.scores(cells), model.scores(fresh), tolerance, tolerance)
    check_mixes(model, schema, compiled, cells, tolerance)
    if compiled.trees is None:
        return compiled

    players = np.arange(cells.shape[1]) % 3
    joined = {player: list(table.columns[players == player]) for player in range(3)}
    raw = model.raw(fresh[:20])
    for output in {0, raw.shape[1] - 1}:
        values, base = compiled.trees.shap(cells[:1], output, players, cells[1:9])
        expected = shapley_of_row(
            lambda rows, output=output: model.raw(rows)[:, output], fresh[:1], fresh[1:9], joined
        )
        assert values[0] == pytest.approx(list(expected.values()), **close)
        assert base == pytest.approx(raw[1:9, output].mean(), **close)
        against = None if compiled.trees.has_path_mode else cells[1:9]
        values, base = compiled.trees.shap(cells[:20], output, players, against)
        assert base + values.sum(axis=1) == pytest.approx(raw[:, output], **close)
    return compiled


def check_mixes(model, schema, compiled, cells, tolerance):
    """Every coalition, and chosen ones, give what the model says of the rows put together."""
    row, background = cells[0], cells[1:71] if cells[1:].size else cells
    players = np.array([1, 0, -1, 2, 0] * len(row))[: len(row)]
    players = np.zeros(1, int) if len(row) == 1 else players
    count = players.max() + 1
    every = np.array([[bool(at >> bit & 1) for bit in range(count)] for at in range(2**count)])
    held = [[player >= 0 and mask[player] for player in players] for mask in every]
    table = schema.decode(np.vstack([np.where(mask, row, background) for mask in held]))
    for raw, wanted in ((True, model.raw(table)), (False, model.scores(table))):
        wanted = wanted.reshape(len(every), len(background), -1)
        for output, masks, picked in ((0, None, wanted), (-1, every[::-2], wanted[::-2])):
            output %= wanted.shape[2]
            found = compiled.mixed(Mixes(row, background, players, masks), output, raw)
            np.testing.assert_allclose(found, picked[..., output].ravel(), tolerance, tolerance)
