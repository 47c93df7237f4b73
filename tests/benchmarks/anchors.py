"""Anchors on Adult beside anchor-exp: certified rules, true precision, coverage and CPU time."""

import sys
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks.workloads import adult
from tests.oracle import true_precision
from xai_desktop import Explainer


def cases(work):
    predicted = work.model.predict(work.test.to_numpy(float))
    return [(at, label) for label in (0, 1) for at in np.flatnonzero(predicted == label)[:10]]


def ours(work):
    """For each case: seconds, coverage, and whether it is certified and holds on fresh draws."""
    explainer = Explainer(work.model, work.with_categories(work.train))
    explainer.anchor(work.test.iloc[-1])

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
    for at, _ in cases(work):
        started = process_time()
        found = explainer.explain_instance(work.test.to_numpy(float)[at], work.model.predict, 0.95)
        yield process_time() - started, found.coverage()


def main(with_peer):
    everything = []
    for kind in ("xgboost", "logistic", "forest"):
        found = np.array(list(ours(adult(kind))))
        everything.append(found)
        seconds, coverage, good, _ = found.mean(axis=0)
        line = f"{kind:9} {good * 20:.0f} of 20 hold, coverage {coverage:.1%}, {seconds:.3f} s"
        if with_peer:
            theirs, their_coverage = np.mean(list(peer(adult(kind))), axis=0)
            line += f"; anchor-exp {their_coverage:.1%}, {theirs:.2f} s: {theirs / seconds:.1f}×"
        print(line, flush=True)
    _, coverage, good, false = np.concatenate(everything).T
    print(
        f"all       {good.sum():.0f} of 60 certified and true on 20,000 fresh draws, "
        f"{false.sum():.0f} certified and not; mean coverage {coverage.mean():.1%}"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(with_peer="--no-peer" not in sys.argv)
