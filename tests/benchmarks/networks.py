"""ResNet-50 on scikit-image's cat: `python -m tests.benchmarks.networks` (needs the extra `hub`).

Processor seconds on one thread. The peer is transformers' own pipeline, on the same pictures.
"""

from time import process_time

import numpy as np
import skimage.data
import torch
import transformers
from PIL import Image

from xai_desktop import Explainer, load_model
from xai_desktop.engine.speed import measure
from xai_desktop.files.models.hub_download import downloaded

NAME = "microsoft/resnet-50"
PICTURES = 16


def timed(action):
    started = process_time()
    result = action()
    return process_time() - started, result


def first_heat_map(model, picture, method):
    case = Explainer(model, kind="image").case(picture)
    options = measure(case).options(method)
    return next(step for step in getattr(case, method)(None, **options) if step.parts)


def main():
    torch.set_num_threads(1)
    cat, model = skimage.data.chelsea(), load_model(f"hf:{NAME}")
    peer = transformers.pipeline("image-classification", str(downloaded(NAME)), device="cpu")
    peer(Image.fromarray(cat))
    ours, _ = timed(lambda: model.scores(np.stack([cat] * PICTURES)))
    theirs, _ = timed(lambda: peer([Image.fromarray(cat)] * PICTURES))
    print(f"{ours / PICTURES * 1000:.0f} ms a picture, {model.batch_rows} pictures a call")
    print(f"{ours / theirs:.2f} times the pipeline's time")
    for method in ("lime", "shap"):
        seconds, step = timed(lambda method=method: first_heat_map(model, cat, method))
        print(f"first {method} heat map: {seconds:.1f} s, from {step.model_rows} pictures")


if __name__ == "__main__":
    main()
