"""Processor time of Compare's cards: python -m tests.benchmarks.comparing [ROWS ...]"""

import sys
from dataclasses import replace
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tests import hmeq_models
from tests.cohorts import of_model
from xai_desktop.engine.choices import Choices
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Inquiry

NAMES = "score_drift psi novelties mean_shift group_gap swaps model_gap model_gap_for_row row_gap"


def measure(table, rows):
    """The peer is XGBoost, scoring the rows once."""
    models = [hmeq_models.booster(half, n_estimators=100) for half in (table[::2], table[1::2])]
    table = table.astype(dict.fromkeys(hmeq_models.WORDS, "category"))
    old, new = (
        table.sample(rows, replace=True, random_state=at, ignore_index=True) for at in (0, 1)
    )
    new["DEBTINC"] += 4
    first = of_model(models[0], old, "BAD")
    others = {"data": of_model(models[0], new, "BAD"), "model": of_model(models[1], old, "BAD")}
    for cohort in (first, *others.values()):
        cohort.domain.fast_path(cohort.domain.schema)
    started = process_time()
    models[0].predict_proba(old.drop(columns="BAD"))
    peer = process_time() - started
    print(f"{rows:,} rows, {table.shape[1] - 1} columns; XGBoost scores them in {peer:.2f} s")
    for name in NAMES.split():
        other = others.get(EXHIBITS[name].against)
        inquiry = Inquiry(Choices(by="JOB"), replace(first), other and replace(other))
        started = process_time()
        steps = [(process_time() - started, step) for step in EXHIBITS[name].steps(inquiry)]
        shown = [seconds for seconds, step in steps if isinstance(step, Display)]
        longest = np.diff([0, *(seconds for seconds, _ in steps)]).max()
        print(
            f"  {name:18} first {shown[0]:5.2f} s, final {shown[-1]:5.2f} s "
            f"({shown[-1] / peer:4.1f}× the peer), longest step {longest:.2f} s"
        )


def main():
    with threadpool_limits(1):
        measure(hmeq_models.wide_table(), 100_000)
        for rows in map(int, sys.argv[1:] or (100_000, 1_000_000)):
            measure(pd.concat(hmeq_models.halves(), ignore_index=True), rows)


if __name__ == "__main__":
    main()
