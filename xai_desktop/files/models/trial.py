"""The last step of loading: a prediction on made-up input, and checks on the answer."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.model import Batch, Model
from xai_desktop.engine.results import Notice
from xai_desktop.files.models.errors import HostStopped
from xai_desktop.messages import tr

_UNSTEADY = Notice(
    "unsteady-model",
    "The model gave two different answers for the same input, so explanations will be noisier "
    "than they say. Switch off its randomness, such as dropout.",
)


def tried(model: Model, categories: dict[str, Any]) -> Model:
    """The model, with the outcome among its facts. Raises if its answers make no sense."""
    batch = made_up_input(model, categories)
    if batch is None or (model.kind == "table" and not _accepts(model, batch)):
        return replace(model, facts=(*model.facts, (tr("Trial prediction"), tr("needs your data"))))
    first = model.scores(batch)
    model.raw(batch)
    steady = np.allclose(first, model.scores(batch), rtol=1e-4, atol=1e-6)
    return replace(
        model,
        facts=(*model.facts, (tr("Trial prediction"), tr("passed"))),
        notices=model.notices if steady else (*model.notices, _UNSTEADY),
    )


def made_up_input(model: Model, categories: dict[str, Any]) -> Batch | None:
    if model.kind == "text":
        return ["This is good.", "A second, somewhat longer sentence."]
    if model.kind == "image":
        height, width = model.image_size or (224, 224)
        return np.random.default_rng(0).integers(0, 256, (1, height, width, 3), dtype=np.uint8)
    names = model.columns or range(model.column_count or 0)
    rows = {name: categories.get(str(name), [1.0, 2.0]) for name in names}
    return pd.DataFrame(rows, index=range(2)) if rows else None


def _accepts(model: Model, table: pd.DataFrame) -> bool:
    """A sound model may still reject made-up rows, which proves nothing against it."""
    try:
        answer = np.asarray(model.predict(table))
    except HostStopped:
        raise
    except (Exception, SystemExit):
        return False
    return answer.dtype.kind != "f" or bool(np.isfinite(answer).all())
