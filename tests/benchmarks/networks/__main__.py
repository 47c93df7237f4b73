"""All methods on three real networks: `make bench-networks`. See docs/performance.md.

Processor seconds, on one thread if OMP_NUM_THREADS=1.
"""

import argparse
from dataclasses import replace
from time import process_time

import numpy as np
from scipy.stats import spearmanr

from tests.benchmarks.networks import reference
from tests.benchmarks.networks.inputs import NETWORKS, inputs, kind_of, opened
from tests.benchmarks.networks.peers import peer_runs
from xai_desktop import Explainer

TOP = 5


def counted(model):
    """The model, and a list that holds how many inputs it was asked about."""
    passes = [0]

    def predict(batch):
        passes[0] += len(batch)
        return model.predict(batch)

    return replace(model, predict=predict), passes


def explained(explainer, passes, instance, options):
    """The three results, and what they cost."""
    passes[0], started, first = 0, process_time(), None
    case = explainer.case(instance, **options)
    for lime in case.lime(units="log-odds", features=len(case.parts)):
        first = first or (lime.parts and passes[0])
    *_, shap = case.shap()
    *_, anchor = case.anchor()
    costs = {"first": first, "passes": passes[0], "seconds": process_time() - started}
    return lime, shap, anchor, costs


def agreement(name, found, truth):
    tops = (set(np.argsort(-np.abs(each))[:TOP]) for each in (found, truth))
    return {name: spearmanr(found, truth)[0], f"{name} top": len(set.intersection(*tops))}


def weights(result):
    return np.array([part.weight for part in sorted(result.parts, key=lambda part: part.index)])


def measured(network, at, explainer, passes, instance, options):
    lime, shap, anchor, row = explained(explainer, passes, instance, options)
    around, target = explainer.case(instance, **options).neighborhood, shap.target
    kept, target = reference.evaluations(network, at, around), around.model.class_index(target)
    row |= {"parts": len(around.parts), "certified": anchor.certified, "rule": len(anchor.rule)}
    for result, long_run in ((shap, reference.shapley), (lime, reference.lime)):
        row |= agreement(result.method, weights(result), long_run(kept, target))
        halves = (long_run(kept, target, half) for half in (0, 1))
        row[f"{result.method} halves"] = spearmanr(*halves)[0]
    if around.kind == "image":
        row["rounding"] = reference.rounding(around, kept, target)
    return row, target


def line(row):
    return "  ".join(f"{key} {value:.3g}" for key, value in row.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(NETWORKS))
    parser.add_argument("--peers", metavar="PYTHON", help="one that has lime, shap and alibi")
    parser.add_argument("--with-peers", type=int, default=1, help="how many inputs they get")
    arguments = parser.parse_args()
    for network in arguments.networks:
        model, passes = counted(opened(network))
        cases, rows = inputs(network), []
        Explainer(model, kind=kind_of(network)).shap(cases[-1][0], budget=8, **_coarse(network))
        for at, (instance, options) in enumerate(cases):
            explainer = Explainer(model, kind=kind_of(network))
            row, target = measured(network, at, explainer, passes, instance, options)
            rows.append(row)
            print(f"{network} {at}: {line(row)}", flush=True)
            if arguments.peers and at < arguments.with_peers:
                runs = list(peer_runs(arguments.peers, model, instance, options, target))
                ratio = sum(run[2] for run in runs) / row["seconds"]
                told = ", ".join(
                    f"{n} {p}{'' if ended else ' (stopped)'}" for n, p, _, ended in runs
                )
                print(
                    f"  {ratio:.1f} times as fast as the peers, whose passes are: {told}",
                    flush=True,
                )
        print(f"{network} mean: {line({k: np.mean([r[k] for r in rows]) for k in rows[0]})}")
        print(f"{network} most passes: {max(row['passes'] for row in rows)}", flush=True)


def _coarse(network):
    """For the warm-up."""
    return {"unit": "sentence"} if kind_of(network) == "text" else {"segments": "grid", "detail": 2}


if __name__ == "__main__":
    main()
