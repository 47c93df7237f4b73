"""How often the intervals of docs/methods/validation.md hold the truth, in percent.

`python -m tests.benchmarks.coverage [runs] [words of a title]`
"""

import sys
from functools import partial

import pandas as pd

from tests.populations import (
    cutoff_coverage,
    error_band_coverage,
    metric_coverage,
    numbers,
    several_classes,
    two_classes,
)

# A title, then the population, the rows in a sample and its weights.
TWO_CLASSES = {
    "50 rows": (two_classes, 50, None),
    "300 rows": (two_classes, 300, None),
    "3,000 rows": (two_classes, 3000, None),
    "10 events in 1,000": (partial(two_classes, 0.01), 1000, None),
    "no skill, 100 rows": (partial(two_classes, apart=0), 100, None),
    "no skill, 2,000 rows": (partial(two_classes, 0.05, 0), 2000, None),
    "weak": (partial(two_classes, apart=0.35), 500, None),
    "strong, 100 rows": (partial(two_classes, apart=2.8), 100, None),
    "strong, 1,000 rows": (partial(two_classes, 0.05, 2.8), 1000, None),
    "mostly separated": (partial(two_classes, 0.3, 4.5), 60, None),
    "some events hidden": (partial(two_classes, 0.2, 5, hidden=0.1), 100, None),
    "ties": (partial(two_classes, ties=0.7), 300, None),
    "twin models": (partial(two_classes, blur=0.05), 300, None),
    "uneven weights": (two_classes, 300, "uneven"),
    "events oversampled": (partial(two_classes, 0.03), 400, "events"),
}
RARE = {key: TWO_CLASSES[key] for key in ("10 events in 1,000", "events oversampled")}
SEVERAL_CLASSES = {
    "60 rows": (several_classes, 60, None),
    "1,000 rows": (several_classes, 1000, None),
    "strong": (partial(several_classes, apart=3.5), 100, None),
    "no skill": (partial(several_classes, apart=0), 200, None),
    "a rare class": (partial(several_classes, (0.7, 0.27, 0.03)), 300, None),
    "ten classes": (partial(several_classes, (0.1,) * 10, 2), 150, None),
    "uneven weights": (several_classes, 300, "uneven"),
}
NUMBERS = {
    f"{noise}, {rows:,} rows{', weights' * bool(weights)}": (partial(numbers, noise), rows, weights)
    for noise in ("normal", "skewed", "heavy", "lognormal")
    for rows, weights in ((30, None), (200, None), (2000, None), (200, "uneven"))
}
STUDIES = {
    "two classes": (metric_coverage, TWO_CLASSES),
    "several classes": (metric_coverage, SEVERAL_CLASSES),
    "numbers": (metric_coverage, NUMBERS),
    "cutoffs": (cutoff_coverage, TWO_CLASSES),
    "rare cutoffs": (partial(cutoff_coverage, miss=50.0), RARE),
    "error bands": (error_band_coverage, NUMBERS),
}


def main(runs=600, words=""):
    for study, (measure, cases) in STUDIES.items():
        found = {
            title: measure(population(), rows, runs, weights)
            for title, (population, rows, weights) in cases.items()
            if words in f"{study}: {title}"
        }
        if found:
            table = 100 * pd.DataFrame(found).T
            table = pd.concat([table, table.agg(["min", "max"])])
            print(f"\n{study}\n{table.round(1).to_string()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), " ".join(sys.argv[2:])) if sys.argv[1:] else main()
