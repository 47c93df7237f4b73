"""One row's Shapley values of wrapped models, against peers: python -m tests.benchmarks.wrapped

HMEQ, 100 background rows, exact values, one thread each, by CPU time. Arguments name models.
"""

import sys
import time
import warnings

import numpy as np
import shap
import shapiq
from threadpoolctl import threadpool_limits

from tests.benchmarks import workloads
from tests.benchmarks.tree_peers import timed
from xai_desktop import Explainer
from xai_desktop.engine.compiled import warm_up

BACKGROUND, ROWS, AGREEMENT = 100, 3, 1e-5


def with_exact(function, row, background):
    masker = shap.maskers.Independent(background, max_samples=len(background))
    explainer = shap.ExactExplainer(function, masker)
    return lambda: explainer(row[None], silent=True).values[0]


def with_kernel(function, row, background):
    explainer = shap.KernelExplainer(function, background)
    return lambda: explainer.shap_values(row, nsamples=2 ** len(row), l1_reg=False, silent=True)


def with_shapiq(function, row, background):
    explainer = shapiq.TabularExplainer(
        function, background, index="SV", max_order=1, sample_size=len(background)
    )
    return lambda: explainer.explain(row, budget=2 ** len(row)).get_n_order_values(1)


PEERS = {"shap Exact": with_exact, "shap Kernel": with_kernel, "shapiq": with_shapiq}


def in_columns(result):
    return np.array([part.weight for part in sorted(result.parts, key=lambda part: part.index)])


def first_waterfall(workload, background):
    start = time.process_time()
    explainer = Explainer(workload.model, workload.with_categories(workload.train))
    explainer.shap(workload.with_categories(workload.test).iloc[0], 1, background=background)
    return explainer, time.process_time() - start


def compare(name, plain_seconds):
    workload = workloads.hmeq(name)
    background = workload.with_categories(workload.train[:BACKGROUND])
    explainer, first = min(
        (first_waterfall(workload, background) for _ in "ab"), key=lambda x: x[1]
    )
    model = workload.model
    by_margin = explainer.model.raw_units != "probability"
    function = model.decision_function if by_margin else lambda x: model.predict_proba(x)[:, 1]
    seconds, errors = dict.fromkeys(["ours", *PEERS], 0.0), dict.fromkeys(PEERS, 0.0)
    for at in range(ROWS):
        row = workload.with_categories(workload.test).iloc[at]
        ours, taken = timed(lambda row=row: explainer.shap(row, 1, background=background))
        assert (ours.exact, ours.predictor) == (True, "compiled")
        seconds["ours"] += taken / ROWS
        if at == 0:  # a peer's cost is the same for every row
            arrays = workload.test.to_numpy(float)[0], workload.train[:BACKGROUND].to_numpy(float)
            for peer, make in PEERS.items():
                values, seconds[peer] = timed(make(function, *arrays))
                errors[peer] = np.abs(values - in_columns(ours)).max()
    ratios = [
        f"{peer} {seconds[peer] / seconds['ours']:.1f}×"
        + f" (differs by {errors[peer]:.0e})" * bool(errors[peer] > AGREEMENT)
        for peer in PEERS
    ]
    print(f"{name:<12}{1000 * seconds['ours']:7.1f} ms  {', '.join(ratios)}")
    print(f"{'':<12}first waterfall {first:.2f} s, {first / plain_seconds:.1f}× plain XGBoost's")


def main():
    warnings.simplefilter("ignore")
    warm_up()
    plain = workloads.hmeq("xgboost")
    with_exact(lambda rows: rows.sum(axis=1), np.ones(2), np.zeros((1, 2)))()  # compiles shap's own
    background = plain.with_categories(plain.train[:BACKGROUND])
    plain_seconds = min(first_waterfall(plain, background)[1] for _ in range(3))
    print(f"plain XGBoost: first waterfall {plain_seconds:.2f} s")
    for name in sys.argv[1:] or workloads.WRAPPED_MODELS:
        compare(name, plain_seconds)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
