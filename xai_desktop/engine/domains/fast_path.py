"""Predictions on cells: from a compiled copy of the model where one has been shown to match."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled import Compiled, Mismatch, compile_model
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.unscored import naming_the_cause

# Boosting libraries add up in single precision.
_TOLERANCE = 5e-5


def agree(found: Floats | float, wanted: Floats | float, scale: Floats | float = 0.0) -> bool:
    """Equal up to rounding, relative to the numbers that were summed."""
    return bool(np.all(np.abs(found - wanted) <= _TOLERANCE * (np.abs(wanted) + scale) + 1e-12))


class FastPath:
    def __init__(self, model: Model, schema: Schema, cells: Floats | None) -> None:
        """Without `cells` to probe with, the model stays a black box."""
        self.model, self.schema = model, schema
        self.compiled: Compiled | None = None
        self.notices: tuple[Notice, ...] = ()
        if cells is not None:
            try:
                self.compiled = compile_model(model, schema, cells)
            except Mismatch:
                self.give_up()

    def outputs(self, cells: Floats, raw: bool = False) -> Floats:
        if self.compiled and self.compiled.accepts(cells):
            return self.compiled.raw(cells) if raw else self.compiled.scores(cells)
        table = self.schema.decode(cells)
        with naming_the_cause(self.model, table, varied=True):
            return self.model.raw(table) if raw else self.model.scores(table)

    def give_up(self) -> None:
        self.compiled = None
        text = (
            "A fast copy of the model did not match the model's own predictions, so the model "
            "itself is asked throughout. Results are right, but slower."
        )
        self.notices = (Notice("black-box", text),)
