"""A whole preparation: the inputs in order, the companions after them, and the outcome's names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from xai_desktop.engine.preparation.inputs import Input
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError

OutcomeScale = Literal["log", "log1p", "log10", "sqrt"]


@dataclass(frozen=True)
class CompanionStep:
    """A companion that transforms inputs."""

    companion: str  # its file's name, with its place in a dictionary or tuple
    kind: str = ""  # its class, by which it is found if the file has been renamed
    inputs: tuple[str, ...] = ()  # those that it takes, in its order, if not all


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """Also a fitted transformer, which can be the first step of a pipeline."""

    inputs: tuple[Input, ...] = ()
    steps: tuple[CompanionStep, ...] | None = None  # None: every companion that transforms
    classes: tuple[str, ...] = ()  # the user's names for them, in the model's order
    # The position of the class that each value of the outcome column stands for.
    outcomes: Mapping[str, int] = field(default_factory=dict, hash=False)
    outcome_scale: OutcomeScale | None = None  # the model predicts this of the outcome

    def __post_init__(self) -> None:
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise XaiError(
                "The preparation has two inputs called {twice:quoted}. Rename one.", twice=twice
            )

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def changed_inputs(self) -> list[Input]:
        """Those that are not simply the column of their name."""
        return [each for each in self.inputs if each != Input(name=each.name, column=each.name)]

    @property
    def columns(self) -> list[str]:
        """Those of the data that it reads."""
        return list(dict.fromkeys(name for each in self.inputs for name in each.columns))

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(self.columns, dtype=object)

    def fit(self, *_: object) -> "Preparation":
        return self

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        # A column's dummies share the work of finding its levels.
        counts = Counter(each.column for each in self.inputs if each.equals is not None)
        found = {
            name: table[name].astype("category") for name, n in counts.items() if name and n > 1
        }
        arrays = {
            each.name: each.values(
                found if each.equals is not None and each.column in found else table
            )
            for each in self.inputs
        }
        return pd.DataFrame(arrays, copy=False)

    def levels_by_column(
        self, inner: Mapping[int, tuple[UserValue, ...]]
    ) -> dict[str, Sequence[UserValue]]:
        """`inner` holds the levels that later steps know, by the position of the input."""
        kept = [(self.inputs[at], levels) for at, levels in inner.items() if at < len(self.inputs)]
        return {each.columns[0]: levels for each, levels in kept if each.keeps_cells}
