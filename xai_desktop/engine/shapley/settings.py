"""What a user can set about Shapley values."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from xai_desktop.engine.checks import one_of, whole
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import Effort
from xai_desktop.engine.results import Units
from xai_desktop.engine.settings import (
    TABLES,
    Choice,
    Number,
    background_setting,
    seed_setting,
    setting,
)
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_UNITS = {"raw": Phrase("The model's raw units"), "probability": Phrase("Probability")}
_MODES = {
    "interventional": Phrase("Background (interventional)"),
    "path": Phrase("Tree counts (path-dependent)"),
}
_ALGORITHMS = {
    "auto": Phrase("Automatic"),
    "exact": Phrase("Every coalition"),
    "tree": Phrase("Tree"),
    "sampled": Phrase("Sampled"),
}

_SCALE = Phrase("The scale on which the parts add up.")
_MODE = Phrase(
    "Path-dependent values use the trees' training counts in place of background rows. "
    "They answer a different question, and need a tree model."
)
_ALGORITHM = Phrase("Automatic samples only where no other algorithm is fast enough.")
_BUDGET = Phrase("The most coalitions that sampling may try. More give narrower error bars.")


@dataclass(frozen=True, kw_only=True)
class ShapSettings:
    units: str = setting(
        "raw", Choice(Phrase("Units"), _SCALE, _UNITS, cases=frozenset({"probability"})), flag=True
    )
    background: Any = background_setting()  # noqa: RUF009
    mode: str = setting(
        "interventional", Choice(Phrase("Compare with"), _MODE, _MODES, cases=TABLES), flag=True
    )
    algorithm: str = setting(
        "auto", Choice(Phrase("Algorithm"), _ALGORITHM, _ALGORITHMS), flag=True
    )
    budget: int | None = setting(
        None, Number(Phrase("Coalitions"), _BUDGET, 2, 2**20, 256), flag=True
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        one_of("units", self.units, (*_UNITS, "log-odds"))
        one_of("mode", self.mode, _MODES)
        one_of("algorithm", self.algorithm, _ALGORITHMS)
        whole("seed", self.seed, 0)
        if not isinstance(self.background, pd.DataFrame):
            if pd.api.types.is_list_like(self.background):
                raise XaiError(
                    "background must be a DataFrame, or a number of rows to draw, or “all”."
                )
            if self.background != "all":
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
        return "log-odds" if self.units == "log-odds" else "probability"


def recorded(settings: object) -> dict[str, Any]:
    """As a result keeps them: without the rows of a background that was given."""
    values = dict(vars(settings))
    return (
        values | {"background": "given"}
        if isinstance(values["background"], pd.DataFrame)
        else values
    )
