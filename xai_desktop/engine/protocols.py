"""What the engine relies on in a user's objects. The model host imports this: keep to 3.8."""

from __future__ import annotations

from typing import Any, Callable, Dict, Protocol, Tuple  # noqa: UP035

from numpy import ndarray

# A cell, a class label or a column's name, as the user's table or model has it.
UserValue = Any
# What a step takes or gives: a DataFrame, an array, a sparse matrix or a list of texts.
Batch = Any
Scorer = Callable[[Batch], ndarray]
# Arguments of `Model`, in the form that can cross from the host.
ModelFields = Dict[str, Any]  # noqa: UP006
# A title and its text. They are messages until they reach the app, which knows the language.
ModelFact = Tuple[object, object]  # noqa: UP006


class Transformer(Protocol):
    def transform(self, features: Batch, /) -> Batch: ...


class Estimator(Protocol):
    """A library's estimator, step or booster. Its class, as `is_a` tells it, sets its members."""

    def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: Any) -> None: ...
