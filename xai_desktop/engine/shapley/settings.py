"""What a user can set about Shapley values."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from xai_desktop.engine.checks import one_of, whole
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import Effort
from xai_desktop.engine.results import Units
from xai_desktop.errors import XaiError


@dataclass(frozen=True, kw_only=True)
class ShapSettings:
    units: str = "raw"
    background: Any = 100  # how many reference rows to draw, or a DataFrame
    mode: str = "interventional"
    algorithm: str = "auto"
    budget: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("units", self.units, ("raw", "probability"))
        one_of("mode", self.mode, ("interventional", "path"))
        one_of("algorithm", self.algorithm, ("auto", "exact", "tree", "sampled"))
        whole("seed", self.seed, 0)
        if not isinstance(self.background, pd.DataFrame):
            if pd.api.types.is_list_like(self.background):
                raise XaiError("background must be a DataFrame, or a number of rows to draw.")
            whole("background", self.background, 1)
        if self.budget is not None:
            whole("budget", self.budget, 2, 2**20)
        if self.mode == "path" and self.algorithm in ("exact", "sampled"):
            raise XaiError("Path mode is computed from the trees. Use the algorithm “tree”.")

    @property
    def needs_trees(self) -> bool:
        return self.mode == "path" or self.algorithm == "tree"

    def coalitions(self, players: int, effort: Effort) -> int:
        return self.budget or max(effort.coalitions, 12 * players)

    def enumerates(self, players: int, effort: Effort) -> bool:
        # Left to itself, it spends twice the default budget rather than give an estimate.
        stretch = 2 if self.algorithm == "auto" and not self.budget else 1
        return self.algorithm == "exact" or 2**players <= stretch * self.coalitions(players, effort)

    def units_of(self, model: Model) -> Units:
        if self.units == "raw":
            return model.raw_units
        if model.units != "probability":
            raise XaiError(
                "This model gives no probabilities, so it can be explained in raw units only."
            )
        return "probability"

    def recorded(self) -> dict[str, Any]:
        given = isinstance(self.background, pd.DataFrame)
        return {**vars(self), "background": "given" if given else self.background}
