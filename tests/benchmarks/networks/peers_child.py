"""Runs lime, shap and alibi with their defaults, in their own environment: alibi needs numpy 1.

The network stays in the parent, which answers each batch that is sent to it.
"""

import os
import pickle
import sys
from time import process_time

import numpy as np

MOST_FOR_ALIBI = 3000  # passes


class SpentError(Exception):
    pass


def main():
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def ask(*message):
        pickle.dump(message, pipe)
        pipe.flush()
        return pickle.load(sys.stdin.buffer)

    def predict(batch):
        passes[0] += len(batch)
        if name == "alibi" and passes[0] > MOST_FOR_ALIBI:
            raise SpentError
        rows = [np.asarray(each, np.uint8).tobytes() if segments else str(each) for each in batch]
        return np.array(ask("predict", rows))

    instance, segments, target = pickle.load(sys.stdin.buffer)
    peers = for_photo if segments else for_sentence
    for name, run in peers(predict, instance, segments, target).items():
        passes, started, ended = [0], process_time(), True
        try:
            run()
        except SpentError:
            ended = False
        ask("done", (name, process_time() - started, ended))


def for_photo(predict, photo, segments, target):
    import shap
    from alibi.explainers import AnchorImage
    from lime.lime_image import LimeImageExplainer

    photo, segments = np.array(photo, np.uint8), np.array(segments)
    count = segments.max() + 1

    def of_masks(masks):
        return np.array(
            [predict([np.where(m[segments, None], photo, 128)])[0, target] for m in masks]
        )

    return {
        "lime": lambda: LimeImageExplainer(random_state=0).explain_instance(
            photo, predict, hide_color=128, segmentation_fn=lambda _: segments
        ),
        "shap": lambda: shap.KernelExplainer(of_masks, np.zeros((1, count))).shap_values(
            np.ones(count), l1_reg=False
        ),
        "alibi": lambda: AnchorImage(
            predict,
            photo.shape,
            segmentation_fn=lambda _: segments,
            images_background=np.full((1, *photo.shape), 128),
            seed=0,
        ).explain(photo),
    }


def for_sentence(predict, text, _, target):
    import shap
    import spacy
    from alibi.explainers import AnchorText
    from lime.lime_text import LimeTextExplainer

    words = np.array(text.split())

    def of_masks(masks):
        return predict([" ".join(words[mask > 0]) for mask in masks])[:, target]

    language = spacy.blank("en")
    AnchorText(lambda texts: np.zeros(len(texts)), "unknown", language)  # loads tables, untimed
    return {
        "lime": lambda: LimeTextExplainer(random_state=0).explain_instance(text, predict),
        "shap": lambda: shap.KernelExplainer(of_masks, np.zeros((1, len(words)))).shap_values(
            np.ones(len(words)), l1_reg=False
        ),
        "alibi": lambda: AnchorText(predict, "unknown", language, seed=0).explain(text),
    }


if __name__ == "__main__":
    main()
