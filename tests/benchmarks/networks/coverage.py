"""How often the pool's 95 % intervals hold the values of enumeration, on real networks.

`python -m tests.benchmarks.networks.coverage`. Each input has 11 parts, and is explained with ten
seeds. Once enumerated, it costs no more passes.
"""

import numpy as np

from tests.benchmarks.networks.inputs import opened, photos, sentences
from xai_desktop import Explainer, load_model
from xai_desktop.engine.neighborhoods.regions import segment

PARTS, SEEDS, SIZES = 11, 10, (60, 128, 320)
LIME = {"units": "log-odds", "features": PARTS, "surrogate": "least-squares"}


def cases():
    texts = Explainer(opened("distilbert"), kind="text")
    for sentence in sentences()[::2]:
        yield texts, " ".join(sentence.split()[:PARTS]), {}
    pictures = Explainer(load_model("hf:timm/resnet18.a1_in1k"), kind="image")
    for photo in photos()[:3]:
        yield pictures, photo, {"segments": np.minimum(segment(photo, "grid", 12), PARTS - 1)}


def main():
    covered = {}
    for explainer, instance, options in cases():
        exact = explainer.shap(instance, algorithm="exact", **options)
        long_run = explainer.lime(instance, samples=2**18, **LIME, **options)
        case = explainer.case(instance, **options)
        for size, seed in ((size, seed) for size in SIZES for seed in range(SEEDS)):
            *_, shap = case.shap(budget=size, seed=seed)
            *_, lime = case.lime(samples=size, seed=seed, **LIME)
            for result, truth in ((shap, exact), (lime, long_run)):
                values = {part.index: part.weight for part in truth.parts}
                inside = [abs(p.weight - values[p.index]) <= p.margin for p in result.parts]
                covered.setdefault((explainer.kind, result.method, size), []).extend(inside)
    for (kind, method, size), inside in sorted(covered.items()):
        print(f"{kind} {method} {size}: {np.mean(inside):.1%} of {len(inside)}")


if __name__ == "__main__":
    main()
