"""A stand-in model for a folder with one subfolder of pictures per class."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example
from xai_desktop.examples.baseline import class_labels, known_outcomes, rows_remark
from xai_desktop.examples.holdout import class_scores, split
from xai_desktop.examples.picture_model import SIZE, fit_picture_model, texture_colour_and_layout
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.files.images import list_images, read_image, read_resized
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import listing

_MOST_PICTURES = 2000


def train_image_baseline(folder: str | os.PathLike[str]) -> Example:
    """Learns each picture's subfolder from its colours and texture. The rows are all pictures."""
    rows = list_images(folder)
    if "class" not in rows:
        raise XaiError(
            "The pictures in “{name}” have no classes to learn. Sort them into one subfolder for "
            "each class, or open a model.",
            name=Path(folder).name,
        )
    paths = list(rows["path"])
    labelled = rows["class"].dropna()
    shuffled = labelled.sample(frac=1, random_state=0)
    chosen = shuffled.groupby(shuffled).head(max(_MOST_PICTURES // labelled.nunique(), 4))
    features: dict[int, Floats] = {}
    for at in sorted(chosen.index):
        with suppress(XaiError):
            features[at] = texture_colour_and_layout(read_resized(paths[at], SIZE)[None])[0]
    damaged = [Path(paths[at]).name for at in chosen.index if at not in features]
    readable = list(features)
    labels = class_labels(known_outcomes(labelled[readable])).to_numpy()
    trained, held = split(labels)
    model = fit_picture_model(
        "Stand-in colour and texture model",
        texture_colour_and_layout,
        np.array(list(features.values()))[trained],
        labels[trained],
        C=0.05,
    )
    scores = np.vstack([model.scores(read_resized(paths[readable[at]], SIZE)[None]) for at in held])
    remarks = [rows_remark(len(trained), len(held))]
    if damaged:
        remarks.append((Phrase("Could not be read"), listing(sorted(damaged))))
    return Example(
        name="baseline",
        title=tr("Stand-in for {outcome}", outcome=Path(folder).name),
        kind="image",
        model=StandIn.of(model, np.array(readable)[held]),
        rows=rows,
        outcome="class",
        scores=class_scores(scores, model.classes, labels[held]),
        remarks=remarks,
        picture=lambda at: read_image(paths[at]),
    )
