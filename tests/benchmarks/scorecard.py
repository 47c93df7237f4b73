"""A scorecard that is only a function, against peers: python -m tests.benchmarks.scorecard

HMEQ, one thread each, by CPU time. The scorecard bins each column and adds up points; its second
form gives the probability that the points stand for. Only values that agree are compared.
"""

import time
import warnings

import numpy as np
import pandas as pd
import shap
import shapiq
from scipy.special import expit
from threadpoolctl import threadpool_limits

from tests.benchmarks import workloads
from tests.benchmarks.tree_peers import timed
from tests.benchmarks.wrapped import AGREEMENT, in_columns, with_exact, with_kernel, with_shapiq
from xai_desktop import Explainer


def scorecard(table):
    random = np.random.default_rng(0)
    edges = {
        name: [-np.inf, *np.unique(table[name].quantile([0.2, 0.4, 0.6, 0.8])), np.inf]
        for name in table
    }
    points = {name: random.normal(0, 20, len(own)) for name, own in edges.items()}

    def score(rows):
        rows = pd.DataFrame(rows, columns=table.columns)
        return 600 + sum(points[name][pd.cut(rows[name], edges[name]).cat.codes] for name in edges)

    return score


def masker(background):
    return shap.maskers.Independent(background, max_samples=len(background))


def with_permutation(function, row, background):
    """One order and its reverse, which is exact for a sum, and checks nothing."""
    explainer = shap.PermutationExplainer(function, masker(background))
    return lambda: explainer(row[None], max_evals=2 * len(row) + 1, silent=True).values[0]


def with_additive(function, row, background):
    """Takes the user's word that the model is a sum."""
    explainer = shap.AdditiveExplainer(function, masker(background))
    return lambda: explainer(row[None], silent=True).values[0]


def with_few_coalitions(function, row, background):
    explainer = shapiq.TabularExplainer(
        function, background, index="SV", max_order=1, sample_size=len(background)
    )
    return lambda: explainer.explain(row, budget=4 * len(row)).get_n_order_values(1)


OF_ANY_MODEL = {"shap Exact": with_exact, "shap Kernel": with_kernel, "shapiq": with_shapiq}
OF_A_SUM = {
    "shap Permutation, one order": with_permutation,
    "shap Additive": with_additive,
    "shapiq, 48 coalitions": with_few_coalitions,
}


def compare(title, function, table, row, rows, peers):
    calls = []
    explainer = Explainer(lambda some: calls.append(len(some)) or function(some), table)
    given, domain = {"background": rows}, explainer.domain
    background = domain.background(rows, 0, domain.schema)  # the peers get the same draw
    start = time.process_time()
    explainer.shap(table.iloc[0], **given)
    first = time.process_time() - start
    ours, seconds = min((timed(lambda: explainer.shap(row, **given)) for _ in "abc"), key=_second)
    calls.clear()
    assert explainer.shap(row, **given).algorithm != "sampled"
    print(
        f"{title}, {len(background):,} rows: {1000 * seconds:.1f} ms, {len(calls)} calls of "
        f"{sum(calls)} rows in all; the first row {first:.2f} s"
    )
    for name, make in peers.items():
        values, theirs = timed(make(function, row.to_numpy(float), background))
        error = np.abs(values - in_columns(ours)).max() / np.abs(in_columns(ours)).max()
        verdict = f"{theirs / seconds:.1f}×" if error <= AGREEMENT else f"differs by {error:.0e}"
        print(f"  {name:<30}{verdict}")


def _second(pair):
    return pair[1]


def main():
    warnings.simplefilter("ignore")
    workload = workloads.hmeq("xgboost")
    table, row = workload.train.astype(float), workload.test.astype(float).iloc[0]
    score = scorecard(table)
    print(f"One call of the scorecard: {1000 * timed(lambda: score(table[:1]))[1]:.1f} ms")
    for make in (with_exact, with_permutation):  # compiles shap's own
        make(lambda rows: rows.sum(axis=1), np.ones(2), np.zeros((1, 2)))()
    compare("Points", score, table, row, 100, OF_ANY_MODEL | OF_A_SUM)
    compare("Points", score, table, row, "all", OF_A_SUM)
    compare(
        "Probability",
        lambda rows: expit((600 - score(rows)) / 50),
        table,
        row,
        100,
        OF_ANY_MODEL,
    )
    explainer, start = Explainer(score, table), time.process_time()
    explainer.shap_table(table, background="all")
    print(f"All {len(table):,} rows against all: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
