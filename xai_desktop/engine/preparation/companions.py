"""What was saved with a model: scalers, imputers, encoders, vectorizers and lists of columns."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.steps import is_a, library_of, unwrap
from xai_desktop.engine.preparation.cells import spelled
from xai_desktop.engine.protocols import Estimator, UserValue

Role = Literal["model", "vectorizer", "encoder", "transformer", "names", "table", "other"]
_DEEPEST = 3


@dataclass(frozen=True, eq=False)
class Companion:
    name: str  # "scaler.pkl", or "parts.pkl[scaler]"
    thing: Any
    key: str = ""  # what its author called it, which may name its column

    @property
    def kind(self) -> str:
        return type(self.thing).__name__

    @cached_property
    def role(self) -> Role:
        thing = self.thing
        if hasattr(thing, "predict") or is_a(thing, "Booster"):
            return "model"
        if hasattr(thing, "transform") and not isinstance(thing, pd.Series | pd.DataFrame):
            if is_a(self._first, "_VectorizerMixin"):
                return "vectorizer"
            coding = ("LabelEncoder", "LabelBinarizer", "OneHotEncoder", "OrdinalEncoder")
            return "encoder" if is_a(thing, *coding) else "transformer"
        if isinstance(thing, Mapping | pd.Series):
            numbers = all(isinstance(value, Real) for _, value in thing.items())
            return "table" if numbers and len(thing) > 1 else "other"
        return "names" if _is_names(thing) else "other"

    @property
    def names(self) -> list[str] | None:
        """The columns that it lists, or that it was fitted on."""
        if self.role == "names":
            return [str(name) for name in self.thing]
        names = getattr(self._first, "feature_names_in_", None)
        return None if names is None else [str(name) for name in names]

    @property
    def width(self) -> int:
        """How many features it takes."""
        return int(getattr(self._first, "n_features_in_", 0))

    @cached_property
    def width_out(self) -> int:
        try:
            return len(self.thing.get_feature_names_out())
        except (AttributeError, ValueError):
            return self.width

    @property
    def code_tables(self) -> Iterator[tuple[str, dict[str, float]]]:
        """For each column that it codes, a hint at its name, and its levels' codes in order."""
        if self.role == "table":
            yield self.key, {spelled(level): float(code) for level, code in self.thing.items()}
        for hint, levels in self.level_lists:
            yield hint, {spelled(level): float(code) for code, level in enumerate(levels)}

    @property
    def level_lists(self) -> list[tuple[str, Iterable[UserValue]]]:
        """An encoder's levels for each of its columns, with a hint at the column's name."""
        if self.role != "encoder":
            return []
        lists = getattr(self.thing, "categories_", None) or [getattr(self.thing, "classes_", ())]
        return list(zip(self.names or [self.key] * len(lists), lists, strict=True))

    @property
    def _first(self) -> Estimator:
        steps = unwrap(self.thing)
        return [*steps.transformers, steps.final][0]


def parts_of(name: str, held: object, key: str = "", depth: int = 0) -> Iterator[Companion]:
    """All that a file holds, with its dictionaries and tuples taken apart."""
    whole = Companion(name, held, key or name.rpartition(".")[0])
    if isinstance(held, pd.DataFrame):  # the training rows, kept for their columns
        yield Companion(name, held.columns, whole.key)
    elif whole.role != "other" or depth == _DEEPEST or library_of(held):
        yield whole
    elif isinstance(held, Mapping):
        for place, member in held.items():
            yield from parts_of(f"{name}[{place}]", member, str(place), depth + 1)
    elif isinstance(held, list | tuple) and not any(map(np.isscalar, held[100:101])):
        for place, member in enumerate(held):
            yield from parts_of(f"{name}[{place}]", member, whole.key, depth + 1)
    else:
        yield whole


def _is_names(thing: Any) -> bool:
    listed = isinstance(thing, list | tuple | pd.Index) or getattr(thing, "ndim", 0) == 1
    return listed and len(thing) > 0 and all(isinstance(name, str) for name in thing)
