"""Metrics with their intervals, beside scikit-learn's and scipy's without any.

`python -m tests.benchmarks.validation`. Times are CPU seconds, the best of three.
"""

from dataclasses import replace
from time import process_time

import numpy as np
from scipy.stats import ks_2samp
from sklearn import metrics as sk

from tests.populations import numbers, several_classes, two_classes
from xai_desktop.engine.choices import Choices
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.exhibit import Inquiry


def for_two_classes(cohort):
    truth, score = cohort.is_event, cohort.score
    for measure in (sk.roc_auc_score, sk.average_precision_score, sk.brier_score_loss, sk.log_loss):
        yield measure(truth, score)
    yield ks_2samp(score[truth], score[~truth], method="asymp")


def for_several_classes(cohort):
    truth, said = cohort.truth.astype(int), cohort.scores.argmax(axis=1)
    yield sk.accuracy_score(truth, said), sk.balanced_accuracy_score(truth, said)
    yield sk.f1_score(truth, said, average="macro"), sk.log_loss(truth, cohort.scores)
    yield sk.roc_auc_score(truth, cohort.scores, multi_class="ovr")


def for_numbers(cohort):
    for measure in (sk.root_mean_squared_error, sk.mean_absolute_error, sk.r2_score):
        yield measure(cohort.truth, cohort.score)


def timed(steps, *given):
    """The whole, and its longest step."""

    def once():
        marks = [process_time(), *(process_time() for _ in steps(*map(replace, given)))]
        return marks[-1] - marks[0], np.diff(marks).max()

    return min(once() for _ in range(3))


def exhibit(name):
    return lambda *cohorts: EXHIBITS[name].steps(Inquiry(Choices(), *cohorts))


OTHERS = "roc gains calibration score_bands at_cutoff precision_recall cost_curve cheapest_cutoff"
STUDIES = (
    (two_classes, for_two_classes, [*OTHERS.split(), "model_metrics", "both_rocs", "train_test"]),
    (several_classes, for_several_classes, ["class_metrics"]),
    (numbers, for_numbers, ["outcome_bands", "error_bands"]),
)


def main():
    for rows in (100_000, 1_000_000):
        for population, peer, names in STUDIES:
            cohorts = population(size=rows)
            theirs, _ = timed(peer, cohorts[0])
            print(f"\n{population.__name__}, {rows:,} rows: scikit-learn {theirs:.3f} s")
            for name in ("metrics", *names):
                ours, step = timed(exhibit(name), *cohorts)
                ratio = f", {ours / theirs:.2f} of its time" * (name == "metrics")
                print(f"  {name:18}{ours:.3f} s, longest step {step:.3f} s{ratio}")


if __name__ == "__main__":
    main()
