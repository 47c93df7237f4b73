"""What every witness answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.feeding.splits import Split
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.inputs import Source
from xai_desktop.messages import Message, Phrase


class Witness(ABC):
    what: Message  # that the training rows reproduce
    count = 0  # of training rows, if it knows
    tolerance = 1e-6
    separate = True  # whether one feature's error is free of the others'
    needs_split = True
    is_sharp = True  # whether the slightest change that matters to the model shows
    effort = 1  # of one trial, for each cell
    tested: Mask | bool = True  # for each feature, whether its error means anything

    @abstractmethod
    def errors(self, features: Floats, rows: Ints) -> Floats:
        """`features` are those of `rows`, which are taken for the training rows, in order."""

    @abstractmethod
    def located(self, features: Floats, splits: Iterable[Split]) -> tuple[list[Split], bool]:
        """The likeliest splits, though some features are wrong; and whether the first is sure."""

    def verdict(self, rows: int) -> tuple[Source, Message]:
        """On an input that leaves no error in a table of so many rows, and has no rival."""
        return "matched", Phrase("On the training rows it reproduces {what}.", what=self.what)

    def solved(
        self, feature: int, given: Input, cells: pd.Series, to_input: Callable[[Floats], Floats]
    ) -> list[Input]:
        """Codes and fills that no habit gives. `cells` are the column's training rows."""
        return []
