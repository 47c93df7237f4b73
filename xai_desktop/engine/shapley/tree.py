"""When the compiled tree algorithm may answer, and the check that its answer adds up."""

from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.domains.fast_path import FastPath, agree
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase


def trees_for(fast: FastPath | None, settings: ShapSettings, *cells: Floats | None) -> Any:
    """The compiled trees if they can give what `settings` ask for on these cells, else None."""
    compiled = fast.compiled if fast else None
    if settings.algorithm not in ("auto", "tree"):
        return None
    if not fast or not compiled or not compiled.trees:
        obstacle = Phrase("this model cannot be read as trees over the columns of a table")
    elif settings.units_of(fast.model) != fast.model.raw_units:
        obstacle = Phrase(
            "these trees add up in {units}, not in probability", units=fast.model.raw_units
        )
    elif settings.mode == "path" and not compiled.trees.has_path_mode:
        obstacle = Phrase("the trees' counts say nothing of the single columns in a formula")
    elif not all(rows is None or compiled.accepts(rows) for rows in cells):
        obstacle = Phrase("a value here is one that the trees cannot be checked on")
    else:
        return compiled.trees
    if settings.needs_trees:
        raise XaiError(
            "The tree algorithm and path mode are not available: {obstacle}. Use the algorithm "
            "“auto” in interventional mode.",
            obstacle=obstacle,
        )
    return None


def adds_up(values: Floats, base: float, predictions: Floats) -> bool:
    """Whether each row's values lead from the base to the model's own output."""
    flat = values.reshape(len(predictions), -1)
    return agree(base + flat.sum(axis=1), predictions, abs(base) + np.abs(flat).sum(axis=1))
