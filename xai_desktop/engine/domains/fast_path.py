"""Predictions on cells: from a compiled copy of the model where one has been shown to match."""

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.compiled import Compiled, Mismatch, compile_model, widened
from xai_desktop.engine.compiled.mixes import Mixes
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
            outputs = self.compiled.raw(cells) if raw else self.compiled.scores(cells)
            if np.isfinite(outputs).all():
                return outputs
        table = self.schema.decode(cells)
        with naming_the_cause(self.model, table, varied=True):
            return self.model.raw(table) if raw else self.model.scores(table)

    def mixed(
        self,
        row: Floats,
        background: Floats,
        players: Ints,
        masks: Mask | None,
        output: int,
        raw: bool = False,
    ) -> Floats | None:
        """masks × background rows: one output for `row` mixed with each, if the copy can give it.

        `players` gives each column's place in a mask, or −1 where the background's cell always
        stays. Without masks it is every coalition, with player i as bit i.
        """
        mixes = Mixes(row, background, players, masks)
        outputs = self.compiled.mixed(mixes, output, raw) if self.compiled else None
        if outputs is None or not np.isfinite(outputs).all():
            return None
        return outputs.reshape(-1, len(background))

    def mix_seconds(self, enumerated: bool) -> float | None:
        """The nominal cost of one entry of `mixed`, from the copy's size and never from a clock."""
        return self.compiled.mix_seconds(enumerated) if self.compiled else None

    def admit(self, cells: Floats) -> None:
        """Behind a step of unknown shape, the copy knows only the numbers that it has met."""
        if self.compiled:
            try:
                self.compiled = widened(self.compiled, cells)
            except Mismatch:
                self.give_up()

    def give_up(self) -> None:
        self.compiled = None
        text = (
            "A fast copy of the model did not match the model's own predictions, so the model "
            "itself is asked throughout. Results are right, but slower."
        )
        self.notices = (Notice("black-box", text),)
