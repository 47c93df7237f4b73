"""A model that the app trained, which knows the rows that it must not be judged on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Ints, Mask
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice

STAND_IN = Notice(
    "stand-in",
    "This model is a stand-in that the app trained on your data. Its explanations show patterns in "
    "the data, not how any model of yours decides. Open your own model to explain that.",
)


@dataclass(eq=False, kw_only=True)
class StandIn(Model):
    held_out: Ints  # positions in the table that it was trained from

    @classmethod
    def of(cls, model: Model, held_out: Any, **changes: Any) -> "StandIn":
        fields = {**vars(model), "notices": (STAND_IN,), **changes}
        return cls(**fields, held_out=np.asarray(held_out, np.intp))


def may_judge(model: Model, rows: Ints) -> Mask:
    """Which of `rows` can show how good the model is: for a stand-in, the held-out ones."""
    return np.isin(rows, model.held_out) if isinstance(model, StandIn) else np.ones(len(rows), bool)
