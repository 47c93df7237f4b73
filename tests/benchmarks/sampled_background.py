"""How often the 95 % interval against a sample of rows holds the value against all of them.

`python -m tests.benchmarks.sampled_background [most seeds]`
"""

import sys

from tests.engine.test_background import coverage, hmeq_booster, skewed_sigmoid


def main(most_seeds=100):
    booster, skewed = hmeq_booster(), skewed_sigmoid()
    studies = [
        *(("XGBoost on HMEQ", booster, 16, 100, {"background": n}) for n in (10, 100, 1000)),
        ("The same in probability", booster, 4, 25, {"algorithm": "sampled", "budget": 256}),
        ("Skewed columns and rare levels", skewed, 4, 60, {}),
    ]
    for title, (explainer, rows), count, seeds, options in studies:
        units = "probability" if "budget" in options else "raw"
        some = rows.sample(count, random_state=0)
        found = coverage(explainer, some, min(seeds, most_seeds), units, **options)
        print(f"{title}, {options}: {found.mean():.1%}, worst column {found.min():.0%}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
