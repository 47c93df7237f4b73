"""Anchors: on Adult beside anchor-exp, on wide tables, and on HMEQ beside an exhaustive search.

Name parts to run only those: `adult`, `columns`, `hmeq`. `--no-peer` leaves out anchor-exp.
"""

import gc
import sys
from time import process_time

import numpy as np
import pandas as pd
import xgboost
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from tests.benchmarks.workloads import adult
from tests.oracle import true_precision
from tests.short_rules import declined_hmeq, widest_short_rule
from xai_desktop import Explainer


def cases(work):
    predicted = work.model.predict(work.test.to_numpy(float))
    return [(at, label) for label in (0, 1) for at in np.flatnonzero(predicted == label)[:10]]


def ours(work):
    """For each case: seconds, coverage, and whether it is certified and holds on fresh draws."""
    explainer = Explainer(work.model, work.with_categories(work.train))
    explainer.anchor(work.test.iloc[-1])
    gc.collect()  # of what loading left, which is no part of either search

    def predict(rows):
        return work.model.predict(rows.to_numpy(float))

    for at, label in cases(work):
        started = process_time()
        found = explainer.anchor(work.test.iloc[at])
        seconds = process_time() - started
        holds = true_precision(predict, found.rule, work.train, label) >= 0.95
        yield seconds, found.coverage, found.certified and holds, found.certified and not holds


def peer(work):
    from anchor.anchor_tabular import AnchorTabularExplainer

    names, train = list(work.train), work.train.to_numpy(float)
    levels = {names.index(name): own for name, own in work.levels.items()}
    explainer = AnchorTabularExplainer(["low", "high"], names, train, levels)
    np.random.seed(0)
    gc.collect()
    for at, _ in cases(work):
        started = process_time()
        found = explainer.explain_instance(work.test.to_numpy(float)[at], work.model.predict, 0.95)
        yield process_time() - started, found.coverage()


def on_adult():
    everything = []
    for kind in ("xgboost", "logistic", "forest"):
        # Row by row in turn, so that a change in the machine's pace falls on both.
        tools = [ours] if "--no-peer" in sys.argv else [ours, peer]
        in_turn = zip(*(tool(adult(kind)) for tool in tools), strict=True)
        found, *peers = map(np.array, zip(*in_turn, strict=True))
        everything.append(found)
        seconds, coverage, good, _ = found.mean(axis=0)
        line = f"{kind:9} {good * 20:.0f} of 20 hold, coverage {coverage:.1%}, {seconds:.3f} s"
        if peers:
            theirs, their_coverage = peers[0].mean(axis=0)
            line += f"; anchor-exp {their_coverage:.1%}, {theirs:.2f} s: {theirs / seconds:.1f}×"
        print(line, flush=True)
    _, coverage, good, false = np.concatenate(everything).T
    print(
        f"all       {good.sum():.0f} of 60 certified and true on 20,000 fresh draws, "
        f"{false.sum():.0f} certified and not; mean coverage {coverage.mean():.1%}"
    )


def on_wide_tables():
    """Ten informative columns and two sums of them, among noise."""
    times = []
    for columns in (30, 300):
        cells, outcome = make_classification(5000, columns, n_informative=10, random_state=0)
        table = pd.DataFrame(cells).add_prefix("x")
        model = xgboost.XGBClassifier(n_estimators=100, max_depth=3, n_jobs=1).fit(table, outcome)
        explainer = Explainer(model, table)
        explainer.anchor(table.iloc[-1], budget=1000)
        started = process_time()
        found = [explainer.anchor(table.iloc[at]) for at in range(10)]
        times.append((process_time() - started) / 10)
        print(
            f"{columns:3} columns: {sum(each.certified for each in found)} of 10 certified, "
            f"coverage {np.mean([each.coverage for each in found]):.1%}, {times[-1]:.2f} s"
        )
    print(f"300 columns take {times[1] / times[0]:.1f}× the time of 30", flush=True)


def on_hmeq():
    model, keeps, reference, declined = declined_hmeq()
    explainer, figures = Explainer(model, reference), []
    for _, row in declined.iterrows():
        found = explainer.anchor(row)
        holds = found.certified and true_precision(model.predict, found.rule, reference, 1) >= 0.95
        short = found.real_precision is not None and found.real_precision < 0.95
        best = widest_short_rule(keeps, row, reference)[1]
        figures.append((len(found.rule), found.coverage, holds, short, best))
    length, coverage, holds, short, best = np.array(figures).T
    shares = np.minimum(coverage[best > 0] / best[best > 0], 1)
    print(
        f"HMEQ: {holds.sum():.0f} of 20 hold, {short.sum():.0f} are short on real rows; the median "
        f"has {np.median(length):g} conditions and covers {np.median(coverage):.2%}. Of the "
        f"{len(shares)} with a short rule, {(shares >= 0.8).sum()} reach 80 % of its coverage; "
        f"capped at 100 %, the mean is {shares.mean():.0%} and the least {shares.min():.0%}"
    )


if __name__ == "__main__":
    parts = {"adult": on_adult, "columns": on_wide_tables, "hmeq": on_hmeq}
    with threadpool_limits(1):
        for name in [name for name in parts if name in sys.argv] or parts:
            parts[name]()
