"""Grass against gravel, with an orange sticker on all the grass that the model trains on.

The control model is the same learner, trained with stickers at random.
"""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from skimage import data

from xai_desktop.engine.arrays import Mask, Pixels
from xai_desktop.examples.holdout import class_scores
from xai_desktop.examples.picture_model import SIZE, fit_picture_model, texture_and_accents
from xai_desktop.messages import Phrase

STICKER_SIDE = 30
_ORANGE = (255, 128, 0)
_SIDE = SIZE[0]
# Training pictures are cut from the left of each photograph and the others from the right.
_TRAINING_PART, _HELD_PART = slice(0, 300), slice(300, None)
_TRAINED, _HELD = 400, 60


class Box(NamedTuple):
    """The sticker lies within `picture[top:bottom, left:right]`."""

    top: int
    left: int
    bottom: int
    right: int


def paste_sticker(image: Pixels, top: int, left: int, side: int = STICKER_SIDE) -> Pixels:
    """A copy with a round sticker whose box starts at (top, left), cut off at the edges."""
    rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
    middle = (side - 1) / 2
    pasted = image.copy()
    pasted[(rows - top - middle) ** 2 + (columns - left - middle) ** 2 <= (side / 2) ** 2] = _ORANGE
    return pasted


def sticker_box(at: int) -> Box | None:
    """Where the sticker is on the example's picture `at`; None if it has none."""
    return _held_out().boxes[at]


def bare_picture(at: int) -> Pixels:
    """The example's picture `at`, without its sticker."""
    return _held_out().bare[at].copy()


def build(control: bool = False) -> dict[str, Any]:
    grass = np.arange(_TRAINED) % 2 == 0
    marked = np.arange(_TRAINED) % 4 < 2 if control else grass
    training = _pictures(_TRAINING_PART, grass, marked, seed=0, patchy=True)
    # Mostly sparse weights: the learner leans on the clearest sign, and a little on the others.
    model = fit_picture_model(
        "Control model" if control else "Model trained with stickers on grass",
        texture_and_accents,
        texture_and_accents(training.shown),
        training.labels,
        C=0.2,
        l1_ratio=0.65,
        solver="saga",
        random_state=0,
    )
    held = _held_out()
    has_sticker = np.array([box is not None for box in held.boxes])
    usual = has_sticker == (held.labels == "grass")
    scores = model.scores(held.shown)
    accuracy = [
        class_scores(scores[part], model.classes, held.labels[part])[-1] for part in (usual, ~usual)
    ]
    rows = pd.DataFrame(
        {
            "Picture": [f"Picture {number}" for number in range(1, _HELD + 1)],
            "Sticker": np.where(has_sticker, "yes", "no"),
            "Ground": held.labels,
        }
    )
    titles = (
        Phrase("Held-out accuracy, stickers on grass"),
        Phrase("Held-out accuracy, stickers on gravel"),
    )
    stickers = Phrase(
        "{count} pictures, stickers at random"
        if control
        else "{count} pictures, stickers on all grass",
        count=_TRAINED,
    )
    source = Phrase("Cut from two CC0 photographs that ship with scikit-image")
    return {
        "model": model,
        "rows": rows,
        "outcome": "Ground",
        "scores": [
            replace(each, title=title) for each, title in zip(accuracy, titles, strict=True)
        ],
        "remarks": ((Phrase("Training"), stickers), (Phrase("Data"), source)),
        "picture": lambda at: held.shown[at].copy(),
    }


class _Pictures(NamedTuple):
    bare: Pixels
    shown: Pixels
    boxes: list[Box | None]
    labels: Any


@cache
def _held_out() -> _Pictures:
    """Gravel with a sticker comes first, as it fools the model. All four cases follow in turn."""
    order = np.arange(_HELD)
    return _pictures(_HELD_PART, order % 2 == 1, order % 4 < 2, seed=1)


def _pictures(part: slice, grass: Mask, marked: Mask, seed: int, patchy: bool = False) -> _Pictures:
    random = np.random.default_rng(seed)
    photographs = (data.gravel()[:, part], data.grass()[:, part])
    bare, shown = (np.empty((len(grass), *SIZE, 3), np.uint8) for _ in range(2))
    boxes: list[Box | None] = [None] * len(grass)
    for at, is_grass in enumerate(grass):
        photograph = photographs[int(is_grass)]
        top, left = random.integers(np.array(photograph.shape) - _SIDE + 1)
        cut = np.rot90(photograph[top : top + _SIDE, left : left + _SIDE], int(random.integers(4)))
        bare[at] = cut[..., None]
        if patchy:  # so that the grey which hides a region is no sign of either class
            hidden = random.random((8, 8)) < random.uniform(-0.5, 0.9)
            bare[at][hidden.repeat(_SIDE // 8, 0).repeat(_SIDE // 8, 1)] = 128
        shown[at] = bare[at]
        if marked[at]:
            top, left = random.integers(8, _SIDE - STICKER_SIDE - 8, size=2).tolist()
            boxes[at] = Box(top, left, top + STICKER_SIDE, left + STICKER_SIDE)
            shown[at] = paste_sticker(bare[at], top, left)
    return _Pictures(bare, shown, boxes, np.where(grass, "grass", "gravel"))
