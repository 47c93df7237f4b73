"""A pass of three real networks, against transformers' own pipeline. Give it one thread."""

import sys
import time

import numpy as np
import skimage.data
import transformers
from PIL import Image

from tests.benchmarks.networks.inputs import NETWORKS, kind_of
from xai_desktop import load_model

SENTENCE = "The plot is thin and the jokes are old, but the two leads are a joy to watch."
PICTURES, SENTENCES = 4, 48


def hidden_inputs(model):
    """What an explanation asks about: the case, with some of its parts hidden."""
    random = np.random.default_rng(0)
    if model.kind == "text":
        words = np.array(SENTENCE.split())
        kept = random.random((SENTENCES, len(words))) < random.random((SENTENCES, 1))
        return [" ".join(words[each]) for each in kept]
    photo = skimage.data.chelsea()
    rows, columns = np.indices(photo.shape[:2]) // 76
    kept = random.random((PICTURES, 24)) < 0.7
    return np.where(kept[:, rows * 6 + columns, None], photo, np.uint8(128))


def timed(function, inputs):
    """Processor milliseconds an input, the better of two runs."""
    seconds = []
    for _ in range(2):
        started = time.process_time()
        answer = function(inputs)
        seconds.append(time.process_time() - started)
    return 1000 * min(seconds) / len(inputs), answer


def compare(network):
    model = load_model(f"hf:{NETWORKS[network]}")
    model.runtime.settle()
    inputs = hidden_inputs(model)
    ours, scores = timed(model.scores, inputs)
    task = f"{kind_of(network)}-classification"
    pipeline = transformers.pipeline(task, NETWORKS[network], device="cpu")
    given = inputs if model.kind == "text" else [Image.fromarray(each) for each in inputs]
    alone, answers = timed(pipeline, given)
    batched, _ = timed(lambda some: pipeline(some, batch_size=16), given)
    tops = [(each if model.kind == "text" else each[0])["score"] for each in answers]
    print(
        f"{network}: {ours:.1f} ms on {model.runtime}. The pipeline takes {alone / ours:.1f} times "
        f"as long, or {batched / ours:.1f} in batches. "
        f"The top scores differ by {np.abs(scores.max(axis=1) - tops).max():.0e}."
    )


if __name__ == "__main__":
    for network in sys.argv[1:] or NETWORKS:
        compare(network)
