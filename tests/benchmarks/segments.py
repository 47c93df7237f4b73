"""False alarms, power and coverage of weak segments and of fairness by group.

`python -m tests.benchmarks.segments [runs]`. Each run has new data.
"""

import sys

import numpy as np

from tests import planted


def main(runs=100):
    for name, (chances, sizes) in planted.RATES.items():
        shares = [planted.ratio_coverage(chances, sizes, 10 * runs, each) for each in (False, True)]
        print(f"ratio covered, {name}: {shares[0]:.1%}, weighted {shares[1]:.1%}", flush=True)
    gaps = planted.false_gaps(0.3, [30, 100, 100, 300, 1000, 1000], 10 * runs)
    print(f"false gaps among six equal groups: {gaps} of {10 * runs}", flush=True)
    print(f"false proxies: {planted.false_proxies(1000, runs)} of {runs}", flush=True)
    for name, make in planted.FAULTY.items():
        counts = [planted.recoveries(make, rows, runs // 2) for rows in (1000, 2000, 4000)]
        print(f"{name}: (found, with a second) {counts} of {runs // 2}", flush=True)
    for name, make in planted.SOUND.items():
        counts = [planted.false_alarms(make, rows, runs // 2) for rows in (500, 4000)]
        print(f"{name}: false alarms {counts} of {runs // 2}", flush=True)
    shown = list(planted.shown_errors(1000, 2 * runs))
    covered = np.mean([each.low <= true <= each.high for each, true in shown])
    ratio = np.mean([each.value for each, _ in shown]) / np.mean([true for _, true in shown])
    print(f"{len(shown)} segments shown: covered {covered:.1%}, shown over true {ratio:.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
