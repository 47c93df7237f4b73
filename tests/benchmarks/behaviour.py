"""The exhibits that vary a model's inputs: python -m tests.benchmarks.behaviour

One thread, by CPU time, once the rows have their scores. HMEQ is resampled to each size.
"""

import time
import warnings

import numpy as np
from sklearn.inspection import partial_dependence
from threadpoolctl import threadpool_limits

from tests import hmeq_models
from tests.cohorts import of_model
from xai_desktop.engine.choices import Choices
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Inquiry

NAMES = ["input_effects", "partial_dependence", "local_effects", "monotonicity"]
NAMES += ["noise", "noise_by_column", "gaps_by_column"]
TRENDS = ("DEBTINC", "rising"), ("DELINQ", "rising"), ("CLAGE", "falling")


def timed(name, cohort, **choices):
    """Seconds to the first display and to the last, those of the longest step, and that display."""
    times, displays = [time.process_time()], []
    for step in EXHIBITS[name].steps(Inquiry(Choices(**choices), cohort)):
        times.append(time.process_time())
        displays += [(times[-1] - times[0], step)] * isinstance(step, Display)
    return displays[0][0], displays[-1][0], np.diff(times).max(), displays[-1][1]


def report(title, model, table, rows, names):
    table = table.sample(rows, replace=True, random_state=0, ignore_index=True)
    cohort = of_model(model, table, hmeq_models.OUTCOME)
    timed(names[0], cohort.only(np.arange(50)))  # makes the model's copy
    for name in names:
        first, last, step, _ = timed(name, cohort, trends=TRENDS)
        print(f"{title}, {rows:,} rows, {name}: {first:.2f} s, {last:.2f} s, step {step:.2f} s")


def against_scikit_learn(model, table):
    cohort = of_model(model, table, hmeq_models.OUTCOME)
    _, ours, _, display = timed("partial_dependence", cohort, column="CLAGE")
    curve = display.json["partial_dependence"]["curve"]
    values = {"CLAGE": np.array([point["at"] for point in curve], float)}
    inputs, start = table.drop(columns=hmeq_models.OUTCOME), time.process_time()
    found = partial_dependence(model, inputs, ["CLAGE"], custom_values=values, kind="both")
    ratio = (time.process_time() - start) / ours
    apart = np.abs(found.average[0] - [point["score"]["value"] for point in curve]).max()
    print(f"Partial dependence: {ours:.2f} s, {ratio:.1f}× scikit-learn's speed, {apart:.0e} apart")


def main():
    warnings.simplefilter("ignore")
    kinds = dict.fromkeys(hmeq_models.WORDS, "category")
    table, wide = hmeq_models.halves()[1].astype(kinds), hmeq_models.wide_table().astype(kinds)
    booster, stumps = hmeq_models.booster(), hmeq_models.booster(max_depth=1)
    for rows in (100_000, 1_000_000):
        report("Booster", booster, table, rows, NAMES)
        report("Stumps", stumps, table, rows, ["points"])
    report("93 columns", hmeq_models.booster(wide), wide, 100_000, NAMES)
    report("Bins", hmeq_models.scorecard(), hmeq_models.halves()[1], 100_000, [*NAMES, "points"])
    against_scikit_learn(booster, table)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
