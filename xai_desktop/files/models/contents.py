"""Looking into the object that a file held. Keeps to Python 3.8."""

from __future__ import annotations

from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import is_a, library_of, unwrap
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message


def only_model(thing: Any, notices: list[Message]) -> Any:
    """People often save a model in a dictionary, beside its scores and column names."""
    if not isinstance(thing, (dict, list, tuple)):
        return thing
    members = list(thing.values() if isinstance(thing, dict) else thing)
    fitted = [member for member in members if library_of(member) or hasattr(member, "predict")]
    if len(fitted) > 1:
        kinds = ", ".join(type(member).__name__ for member in fitted[:6])
        raise XaiError(
            "The file holds several parts ({kinds}) and does not say how they work together. Save "
            "them as one pipeline, or open a .py file whose predict function uses them.",
            kinds=kinds,
        )
    if fitted and len(members) > 1:
        notices.append(
            Message(
                "bundle",
                "The file holds other things beside the model, and they are not used. If they "
                "prepare its input or move its threshold, open a .py file whose predict function "
                "does that.",
            )
        )
    return fitted[0] if fitted else thing


def known_categories(thing: Any) -> dict[str, Any]:
    """A category that the encoders have seen, for each column that they read."""
    first: Any = next(iter(unwrap(thing).transformers), None)
    columns = getattr(first, "feature_names_in_", ())
    branches = first.transformers_ if is_a(first, "ColumnTransformer") else [("", first, columns)]
    known = {}
    for _, branch, names in branches:
        steps = unwrap(branch)
        for step in (*steps.transformers, steps.final):
            lists = getattr(step, "categories_", ())
            if len(lists) and isinstance(names, (list, np.ndarray)) and len(lists) == len(names):
                known.update({str(name): lists[at][0] for at, name in enumerate(names)})
    return known
