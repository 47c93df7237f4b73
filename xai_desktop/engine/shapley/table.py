"""The Shapley values of many rows, whole or in chunks. Errors are worked out when first read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.caching import cached_property
from xai_desktop.engine.results import Result, Units


class _WhenRead:
    """A field that may be given as a function, which its first reader calls."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return None
        if callable(held := vars(instance)[self._name]):
            held = vars(instance)[self._name] = held()
        return held

    def __set__(self, instance: object, value: Any) -> None:
        vars(instance)[self._name] = value


@dataclass(frozen=True, kw_only=True)
class ShapTable(Result):
    method = "shap"
    units: Units
    algorithm: str
    exact: bool
    base: float
    names: tuple[str, ...]
    values: Any  # a DataFrame like the rows; for interactions, rows × columns × columns
    stderr: Any = _WhenRead()  # like `values`, or None where they are exact
    predictions: Floats

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"stderr": self.stderr}

    def to_dict(self) -> dict[str, Any]:
        return {
            **super().to_dict(),
            "units": self.units,
            "algorithm": self.algorithm,
            "exact": self.exact,
            "base": self.base,
            "names": list(self.names),
            "values": _listed(self.values),
            "stderr": None if self.stderr is None else _listed(self.stderr),
            "predictions": _listed(self.predictions),
        }


def _listed(numbers: Any) -> list[Any]:
    """With None for the rows that cannot be scored."""
    numbers = np.asarray(numbers)
    return np.where(np.isnan(numbers), np.array(None), numbers).tolist()


@dataclass(frozen=True)
class Chunk:
    """The values of rows `start` up to `end`; NaN for a row that cannot be scored."""

    start: int
    values: Floats
    errors: Callable[[], Floats] | None  # None where they are exact
    predictions: Floats
    base: float
    algorithm: str
    model_rows: int

    @property
    def end(self) -> int:
        return self.start + len(self.values)

    @cached_property
    def stderr(self) -> Floats | None:
        """For trees against a sample, these take far longer than the values."""
        return self.errors() if self.errors else None

    def spread(self, start: int, taken: Mask) -> "Chunk":
        """With NaN in the places of the rows that were passed over."""

        def filled(numbers: Floats) -> Floats:
            if taken.all():
                return numbers
            whole = np.full((len(taken), *numbers.shape[1:]), np.nan)
            whole[taken] = numbers
            return whole

        errors = self.errors
        return replace(
            self,
            start=start,
            values=filled(self.values),
            errors=(lambda: filled(errors())) if errors else None,
            predictions=filled(self.predictions),
        )
