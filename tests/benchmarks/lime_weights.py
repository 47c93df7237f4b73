"""LIME beside the lime package: spread between seeds, agreement and CPU time."""

import tracemalloc
from time import process_time

import numpy as np
from lime.lime_image import LimeImageExplainer
from lime.lime_tabular import LimeTabularExplainer
from skimage.data import chelsea
from threadpoolctl import threadpool_limits

from tests.benchmarks.workloads import adult
from xai_desktop import Explainer
from xai_desktop.engine.neighborhoods.regions import segment

ROWS, SEEDS = 6, 12


def timed(function, *arguments, **keywords):
    started = process_time()
    return function(*arguments, **keywords), process_time() - started


def table(kind):
    work = adult(kind)
    names, train = list(work.train), work.train.to_numpy(float)
    explainer = Explainer(work.model, work.with_categories(work.train))
    explainer.lime(work.test.iloc[-1])
    categories = [names.index(name) for name in work.levels]
    peer = LimeTabularExplainer(train, categorical_features=categories, random_state=0)
    weights, seconds = np.zeros((2, ROWS, SEEDS, len(names))), np.zeros(2)
    for at, seed in np.ndindex(ROWS, SEEDS):
        row = work.test.iloc[at]
        ours, our_time = timed(explainer.lime, row, target=1, seed=seed)
        theirs, their_time = timed(
            peer.explain_instance, row.to_numpy(float), work.model.predict_proba
        )
        seconds += our_time, their_time
        for side, pairs in enumerate(
            [[(p.index, p.weight) for p in ours.parts], theirs.as_map()[1]]
        ):
            for column, weight in pairs:
                weights[side, at, seed, column] = weight
    spread = np.sqrt(weights.var(axis=2, ddof=1).mean(axis=(1, 2)))
    means = weights.mean(axis=2).reshape(2, -1)
    print(
        f"{kind:9} spread {spread[0] / spread[1]:.2f} of lime's; mean weights correlate "
        f"{np.corrcoef(means)[0, 1]:.3f}; {seconds[0] / ROWS / SEEDS * 1000:.0f} ms, "
        f"{seconds[1] / seconds[0]:.1f}× lime",
        flush=True,
    )


def photo():
    def model(images):
        red = np.asarray(images)[:, 150, 225, 0] / 255
        return np.column_stack([1 - red, red])

    cat = chelsea()
    segments, explainer = segment(cat), Explainer(model, kind="image")
    explainer.lime(cat, samples=64, segments=segments)
    _, ours = timed(explainer.lime, cat, samples=1000, segments=segments)
    _, theirs = timed(
        LimeImageExplainer(random_state=0).explain_instance,
        cat,
        model,
        hide_color=128,
        num_samples=1000,
        segmentation_fn=lambda _: segments,
    )
    tracemalloc.start()
    explainer.lime(cat, samples=1000, segments=segments)
    peak = tracemalloc.get_traced_memory()[1]
    print(f"photo     {ours:.2f} s, {theirs / ours:.0f}× lime; {peak / 1e6:.0f} MB at most")


if __name__ == "__main__":
    with threadpool_limits(1):
        for name in ("xgboost", "forest", "logistic"):
            table(name)
        photo()
