"""Memory and time for a one-hot column of very many levels: python -m tests.benchmarks.levels"""

import time
import tracemalloc

import numpy as np
import pandas as pd
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import threadpool_limits

from xai_desktop import Explainer
from xai_desktop.engine.compiled import warm_up

FINALS = {
    "logistic": LogisticRegression,
    "XGBoost": lambda: xgboost.XGBClassifier(n_estimators=50, min_child_weight=0, n_jobs=1),
}


def workload(levels, final):
    """Two rows a level."""
    random, codes = np.random.default_rng(0), np.arange(2 * levels) % levels
    table = pd.DataFrame({"postcode": codes.astype(str), "x": random.normal(size=len(codes))})
    outcome = table["x"] + 2 * random.normal(size=levels)[codes] > 0
    encode = OneHotEncoder(handle_unknown="ignore"), ["postcode"]
    steps = make_column_transformer(encode, remainder="passthrough")
    return make_pipeline(steps, final).fit(table, outcome), table


def explain(model, table):
    explainer, row = Explainer(model, table), table.iloc[0]
    results = explainer.shap(row, background="all"), explainer.lime(row), explainer.anchor(row)
    assert all(result.predictor == "compiled" for result in results)


def main():
    warm_up()
    for name, final in FINALS.items():
        for levels in (1500, 15_000):
            model, table = workload(levels, final())
            tracemalloc.start()
            explain(model, table)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            start = time.process_time()
            explain(model, table)
            seconds = time.process_time() - start
            print(f"{name:<9}{levels:>7,} levels  {seconds:5.2f} s  {peak / 2**20:4.0f} MB at most")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
