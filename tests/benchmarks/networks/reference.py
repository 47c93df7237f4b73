"""Long runs of KernelSHAP and LIME on transformers' own network, with no surrogate.

They take hours in all, so their evaluations are kept in `build/networks`. The image networks run
in bfloat16 for that reason; `rounding` measures how far that moves their log-odds.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from scipy.special import logsumexp
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from tests.benchmarks.networks.inputs import NETWORKS, inputs, kind_of
from xai_desktop import Explainer
from xai_desktop.engine.lime import scrambles
from xai_desktop.engine.model import Model
from xai_desktop.engine.shapley.coalitions import Pairs, draw_pairs
from xai_desktop.engine.shapley.regression import estimate

KEPT = Path("build/networks")
# Coalitions for Shapley, and samples for LIME.
SIZES = {"distilbert": (3000, 2048), "resnet": (2048, 1536), "vit": (1536, 1024)}
SEED = 1000  # none that the product is run with


@cache
def plain_network(network, rounded=False):
    """From a batch to logits, as transformers' documentation has it."""
    name, dtype = NETWORKS[network], torch.bfloat16 if rounded else torch.float32
    if kind_of(network) == "text":
        reader = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    else:
        reader = AutoImageProcessor.from_pretrained(name)
        model = transformers.AutoModelForImageClassification.from_pretrained(name, dtype=dtype)
        model = model.to(memory_format=torch.channels_last) if rounded else model

    @torch.inference_mode()
    def logits(batch):
        if kind_of(network) == "text":
            return model(**reader(list(batch), padding=True, return_tensors="pt")).logits.numpy()
        pixels = reader([Image.fromarray(each) for each in batch], return_tensors="pt")
        return model(pixels["pixel_values"].to(dtype)).logits.float().numpy()

    return logits


def log_odds(logits, target):
    return logits[:, target] - logsumexp(np.delete(logits, target, axis=1), axis=1)


def neighborhood(network, instance, options):
    explainer = Explainer(Model(predict=len, image_size=(224, 224)), kind=kind_of(network))
    return explainer.case(instance, **options).neighborhood


def evaluations(network, at, around):
    path = KEPT / f"{network}-{at}.npz"
    if not path.exists():
        coalitions, samples = SIZES[network]
        pairs = draw_pairs(len(around.parts), coalitions // 2, np.random.default_rng(SEED))
        uniforms = np.concatenate(list(scrambles(samples, around.dimensions, SEED)))
        near = around.perturbation("reference", 0.0, None).draw(uniforms).recipes
        masks = np.vstack([around.origin, ~around.origin, pairs.masks, ~pairs.masks, near])
        distinct, copies = np.unique(masks, axis=0, return_inverse=True)
        order, step = np.argsort(distinct.sum(axis=1)), 32 if around.kind == "text" else 4
        ask = plain_network(network, rounded=around.kind == "image")
        batches = np.split(distinct[order], range(step, len(order), step))
        logits = np.concatenate([ask(around.render(batch)) for batch in batches])
        KEPT.mkdir(parents=True, exist_ok=True)
        np.savez(path, masks=masks, logits=logits[np.argsort(order)][copies], kernel=pairs.weights)
    return np.load(path)


def shapley(kept, target, half=None):
    """By the regression that serves all models that are no networks. `half` is 0 or 1."""
    values, count = log_odds(kept["logits"], target), len(kept["kernel"])
    pairs = draw_pairs(kept["masks"].shape[1], count, np.random.default_rng(SEED))
    gaps = values[2 : 2 + count] - values[2 + count : 2 + 2 * count]
    if half is not None:
        pairs = Pairs(pairs.masks[half::2], 2 * pairs.weights[half::2], pairs.chances[half::2] / 2)
        gaps = gaps[half::2]
    return estimate(pairs, gaps, values[0] - values[1], True).values


def lime(kept, target, half=None):
    """Ridge regression under the default kernel on cosine distance."""
    start = 2 + 2 * len(kept["kernel"])
    masks, values = kept["masks"][start:], log_odds(kept["logits"], target)[start:]
    if half is not None:
        masks, values = np.split(masks, 2)[half], np.split(values, 2)[half]
    weights = np.exp(-((1 - np.sqrt(masks.mean(axis=1))) ** 2) / 0.125)
    centred = masks - np.average(masks, axis=0, weights=weights)
    gram = centred.T @ (centred * weights[:, None]) + np.eye(masks.shape[1])
    return np.linalg.solve(gram, centred.T @ (weights * values))


def rounding(around, kept, target, count=8):
    """The root mean square of the kept log-odds less those of the app's unrounded network."""
    exact = log_odds(np.log(around.answer(kept["masks"][-count:])), target)
    return float(np.sqrt(np.mean((log_odds(kept["logits"], target)[-count:] - exact) ** 2)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for each in sys.argv[1:]:
        for place, (instance, options) in enumerate(inputs(each)):
            evaluations(each, place, neighborhood(each, instance, options))
