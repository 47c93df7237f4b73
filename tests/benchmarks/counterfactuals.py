"""Counterfactuals beside DiCE's: how many are valid, how much they change, and CPU time."""

import contextlib
import io
import sys
import warnings
from collections import Counter
from itertools import combinations, product
from time import process_time

import dice_ml
import numpy as np
import pandas as pd
from raiutils.exceptions import UserConfigValidationException
from threadpoolctl import threadpool_limits

from tests.benchmarks.workloads import adult, german, hmeq
from xai_desktop import Explainer

ROWS, COUNT, BRUTE_FORCE_ROWS = 20, 3, 100
WORKLOADS = {
    "hmeq-xgboost": lambda: hmeq("xgboost"),
    "hmeq-mlp": lambda: hmeq("mlp"),
    "german-forest": german,
    "adult-xgboost": lambda: adult("xgboost"),
    "adult-logistic": lambda: adult("logistic"),
}


class Coded:
    """DiCE hands a category's code back as text."""

    def __init__(self, model):
        self.model = model

    def predict_proba(self, table):
        return self.model.predict_proba(np.asarray(table, float))


def ours(work):
    explainer = Explainer(work.model, work.with_categories(work.train))

    def find(row):
        found = explainer.counterfactual(row, count=COUNT).options
        return [(row.iloc[0].to_dict() | option.changes).values() for option in found]

    return find


def dice(work, method):
    def spelled(table):
        return table.astype(dict.fromkeys(work.levels, str)).astype(
            dict.fromkeys(work.levels, object)
        )

    table = spelled(work.train).assign(outcome=work.model.predict(work.train.to_numpy(float)))
    numbers = [name for name in work.train if name not in work.levels]
    data = dice_ml.Data(dataframe=table, continuous_features=numbers, outcome_name="outcome")
    peer = dice_ml.Dice(data, dice_ml.Model(Coded(work.model), backend="sklearn"), method=method)
    seeded = {"random_seed": 0} if method == "random" else {}

    def find(row):
        try:
            with (
                contextlib.redirect_stderr(io.StringIO()),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                found = peer.generate_counterfactuals(spelled(row), COUNT, "opposite", **seeded)
        except UserConfigValidationException:  # it has found none
            return []
        example = found.cf_examples_list[0]
        sparse = example.final_cfs_df_sparse
        return (example.final_cfs_df if sparse is None else sparse)[list(row)].to_numpy(float)

    return find


def measured(work, find):
    """For each row: the share of valid options, the best valid one's size, and the time."""
    find(work.test.iloc[[-1]])
    spread = work.train.std().to_numpy()
    coded, records = work.train.columns.isin(list(work.levels)), []
    for at in range(ROWS):
        row, started = work.test.iloc[[at]], process_time()
        found = find(row)
        record = {"seconds": process_time() - started, "options": len(found), "valid": 0}
        if len(found):
            cells, own = np.array([list(each) for each in found], float), row.to_numpy(float)
            valid = work.model.predict(cells) != work.model.predict(own)
            differs = ~np.isclose(cells, own, rtol=1e-6, atol=0)[valid]
            apart = np.where(coded, differs, np.abs(cells - own)[valid] / spread).sum(axis=1)
            best = min(zip(differs.sum(axis=1), apart, strict=True), default=(np.nan, np.nan))
            record |= {"valid": valid.sum(), "columns": best[0], "distance": best[1]}
        records.append(record)
    return pd.DataFrame(records)


def summary(found):
    return (
        f"{found['columns'].count()}/{ROWS} rows, {found['valid'].sum()}/{found['options'].sum()} "
        f"valid, {found['columns'].mean():.2f} columns, distance {found['distance'].mean():.2f}, "
        f"{1000 * found['seconds'].mean():.0f} ms (median {1000 * found['seconds'].median():.0f})"
    )


def fewer_would_do(work, own, count):
    """By brute force: each value that occurs in one column, or 40 quantiles in each of two."""
    columns = [np.unique(values) for values in work.train.to_numpy(float).T]
    blocks = [((at,), values[:, None]) for at, values in enumerate(columns)]
    if count > 2:
        shares = np.linspace(0, 1, 40)
        some = [np.unique(np.quantile(values, shares, method="nearest")) for values in columns]
        pairs = combinations(range(len(some)), 2)
        blocks += [((a, b), np.array(list(product(some[a], some[b])))) for a, b in pairs]
    rows = [np.tile(own, (len(values), 1)) for _, values in blocks]
    for block, (places, values) in zip(rows, blocks, strict=True):
        block[:, places] = values
    return (work.model.predict(np.vstack(rows)) != work.model.predict(own)).any()


def fewest(work):
    explainer = Explainer(work.model, work.with_categories(work.train))
    rows = [work.test.iloc[[at]] for at in range(BRUTE_FORCE_ROWS)]
    found = [explainer.counterfactual(row).options for row in rows]
    counts = [len(options[0].changes) if options else np.inf for options in found]
    beaten = sum(
        count > 1 and fewer_would_do(work, row.to_numpy(float), count)
        for row, count in zip(rows, counts, strict=True)
    )
    return f"columns changed {sorted(Counter(counts).items())}; fewer would do in {beaten} rows"


def main():
    """The arguments pick workloads. With `fewest`, the peer is brute force."""
    warnings.simplefilter("ignore")
    for name in [each for each in sys.argv if each in WORKLOADS] or WORKLOADS:
        work = WORKLOADS[name]()
        if "fewest" in sys.argv:
            print(f"{name:15} {fewest(work)}", flush=True)
            continue
        own = measured(work, ours(work))
        print(f"{name:15} ours     {summary(own)}", flush=True)
        for method in ("random", "genetic"):
            peer = measured(work, dice(work, method))
            print(
                f"{'':15} {method:8} {summary(peer)}; ours is "
                f"{peer['seconds'].sum() / own['seconds'].sum():.1f}× as fast, and changes more "
                f"columns in {(own['columns'].fillna(np.inf) > peer['columns']).sum()} rows",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
