"""Grad-CAM and Integrated Gradients of trained networks, beside Captum's.

`python -m tests.benchmarks.networks.gradients [OUR STEPS] [CAPTUM'S STEPS]`
"""

import sys
import time

import numpy as np
import skimage.data
import torch
import transformers
from captum import attr
from PIL import Image
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from tests.benchmarks.networks.inputs import NETWORKS, opened
from tests.files.models.test_torch_gradients import by_index, log_odds
from xai_desktop import Explainer
from xai_desktop.engine.neighborhoods.regions import segment

SENTENCE = "the plot is thin but the actors are a joy"  # each word is one token


def timed(function):
    started = time.process_time()
    return function(), time.process_time() - started


def compared(result, theirs):
    seen = theirs != 0
    misses = np.abs(by_index(result) - theirs)
    held = (misses <= by_index(result, "margin"))[seen].sum()
    change = result.prediction - result.base
    return (
        f"{result.steps} steps; {held} of {seen.sum()} parts have Captum's weight in their "
        f"interval; largest weight {np.abs(by_index(result)).max():.1f}, largest difference "
        f"{misses.max():.2f}; gap {result.gap:.3f} of {change:.2f}, Captum's "
        f"{change - theirs.sum():.3f}"
    )


def picture(steps, their_steps):
    name, cat = NETWORKS["resnet"], skimage.data.chelsea()
    network = transformers.AutoModelForImageClassification.from_pretrained(name)
    processor, regions = AutoImageProcessor.from_pretrained(name), segment(cat)

    def prepared(pixels, **options):
        return processor(Image.fromarray(pixels), return_tensors="pt", **options)["pixel_values"]

    pixels, grey = prepared(cat), prepared(np.full_like(cat, 128))
    with torch.no_grad():
        target = int(network(pixels).logits.argmax())
        _, one_pass = timed(lambda: network(pixels))
    explainer = Explainer(opened("resnet"), kind="image")
    explainer.gradcam(cat[::-1], segments=regions)  # the warm-up

    ours, seconds = timed(lambda: explainer.gradcam(cat, segments=regions))
    oracle = attr.LayerGradCam(lambda x: network(x).logits, network.resnet.encoder.stages[-1])
    theirs = oracle.attribute(pixels, target, relu_attributions=True)[0, 0].detach().numpy()
    error = np.abs(ours.heat.cells - theirs).max() / theirs.max()
    yield f"Grad-CAM: within {error:.0e} of the hottest cell, in {seconds / one_pass:.1f} passes"

    ours, seconds = timed(
        lambda: explainer.integrated_gradients(cat, segments=regions, fill="grey", steps=steps)
    )
    oracle = attr.IntegratedGradients(lambda x: log_odds(network(x).logits, target))
    heat = oracle.attribute(pixels, grey, n_steps=their_steps, internal_batch_size=4)[0].sum(0)
    plain = {"do_rescale": False, "do_normalize": False}
    masks = (np.uint8(255) * np.dstack([regions == at] * 3) for at in range(regions.max() + 1))
    theirs = np.array([float((prepared(mask, **plain)[0, 0] / 255 * heat).sum()) for mask in masks])
    cost = seconds / ours.steps / one_pass
    yield f"ResNet-50: {compared(ours, theirs)}; {cost:.1f} passes a step"


def text(steps, their_steps):
    name = NETWORKS["distilbert"]
    network = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    ids = tokenizer(SENTENCE, return_tensors="pt")["input_ids"]
    blank, target = ids.clone(), int(network(ids).logits.argmax())
    blank[0, 1:-1] = tokenizer.pad_token_id
    ours = Explainer(opened("distilbert"), kind="text").integrated_gradients(SENTENCE, steps=steps)
    oracle = attr.LayerIntegratedGradients(
        lambda x: log_odds(network(x).logits, target), network.get_input_embeddings()
    )
    theirs = oracle.attribute(ids, blank, n_steps=their_steps, internal_batch_size=32)
    yield f"DistilBERT: {compared(ours, theirs[0, 1:-1].sum(1).detach().numpy())}"


def main(steps=128, their_steps=200):
    for lines in (picture, text):
        for line in lines(steps, their_steps):
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
