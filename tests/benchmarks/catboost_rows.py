"""CatBoost with target statistics, against its own: python -m tests.benchmarks.catboost_rows

One thread each, by CPU time. Its `ShapValues` plays another game, in which a combination's credit
is shared equally, so our values are compared with enumeration over its predictions instead.
"""

import argparse

import catboost
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tests.benchmarks.tree_peers import timed
from tests.oracle import shapley_of_row
from tests.real_data import dataset, shared
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.compiled import compile_model
from xai_desktop.engine.data.schema import Schema

ROWS, PLAYERS_CHECKED = 4000, 7
QUIET = {"thread_count": 1, "verbose": 0, "allow_writing_files": False}
# The data, the column to predict if not its own outcome, and what differs from the defaults.
MODELS = {
    "bank": ("bank", None, {}),
    "german": ("german", None, {}),
    "hmeq": ("hmeq", None, {}),
    "adult": ("adult", None, {}),
    "bank-small": ("bank", None, {"iterations": 200, "depth": 4}),
    "bank-deep": ("bank", None, {"iterations": 300, "depth": 8}),
    "bank-classes": ("bank", "education", {"iterations": 300}),
    "bank-regressor": ("bank", "age", {}),
    "bank-single": ("bank", None, {"max_ctr_complexity": 1}),
    "bank-depthwise": ("bank", None, {"iterations": 300, "grow_policy": "Depthwise"}),
}


def fitted(data, target, options):
    if data == "bank":
        inputs = pd.read_csv(shared("data/bank/bank.csv"), sep=";")
        outcome = inputs.pop("y")
    else:
        inputs, outcome = dataset(data)
    if target:
        inputs, outcome = inputs.drop(columns=target), inputs[target]
    words = list(inputs.select_dtypes(exclude="number"))
    inputs = inputs.fillna(dict.fromkeys(words, "nan"))
    kind = catboost.CatBoostRegressor if target == "age" else catboost.CatBoostClassifier
    return kind(**QUIET, **options, cat_features=words).fit(inputs, outcome), inputs, words


def worst_error(model, table, trees, cells, output):
    """Of one row, with the columns joined into few enough players to enumerate."""
    players = np.arange(cells.shape[1]) % PLAYERS_CHECKED
    joined = {at: list(table.columns[players == at]) for at in range(PLAYERS_CHECKED)}
    wanted = shapley_of_row(lambda rows: model.raw(rows)[:, output], table[:1], table[1:51], joined)
    values, _ = trees.shap(cells[:1], output, players, cells[1:51])
    return np.abs(values[0] - list(wanted.values())).max()


def measure(estimator, table, words):
    model, schema = as_model(estimator), Schema.of(table)
    cells, players = schema.encode(table), np.arange(table.shape[1])
    rows, pool = cells[:ROWS], catboost.Pool(table[:ROWS], cat_features=words)
    compiled, copying = timed(lambda: compile_model(model, schema, cells), runs=2)
    trees, classes = compiled.trees, len(model.classes or ())
    outputs = range(classes) if classes > 2 else [classes // 2]  # its own gives every class
    error = worst_error(model, table, trees, cells, outputs[0])

    def ours(some, background):
        return [trees.shap(some, output, players, background) for output in outputs]

    _, theirs = timed(
        lambda: estimator.get_feature_importance(pool, type="ShapValues", thread_count=1), runs=3
    )
    _, predicting = timed(lambda: compiled.raw(rows))
    _, asking = timed(lambda: estimator.predict(table[:ROWS], "RawFormulaVal", thread_count=1))
    yield f"copy and check {copying:.2f} s; predict {asking / predicting:.1f}×; error {error:.0e}"
    yield f"its ShapValues of {len(rows):,} rows: {theirs:.2f} s"
    random = np.random.default_rng(0)
    for count in (100, len(cells)):
        # Each draw is new to the trees, so its summary is timed too.
        _, first = timed(lambda n=count: ours(rows, random.permutation(cells)[:n]), runs=3)
        ours(rows[:1], background := random.permutation(cells)[:count])
        _, again = timed(lambda kept=background: ours(rows, kept), runs=3)
        _, one = timed(lambda kept=background: trees.shap(rows[:1], outputs[0], players, kept))
        yield (
            f"background of {count:,}: {first:.2f} s, {theirs / first:.1f}×; once summarised "
            f"{theirs / again:.1f}×; one row {1000 * one:.1f} ms; affords {trees.affords(count)}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=MODELS, choices=MODELS)
    with threadpool_limits(1):
        for name in parser.parse_args().only:
            print(name, *measure(*fitted(*MODELS[name])), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
