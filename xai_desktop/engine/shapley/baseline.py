"""What the rows of a table are compared with, and the quick algorithms that can do it."""

from collections import deque
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.caching import cached_property
from xai_desktop.engine.comparison_group import FilteredGroup, format_draw
from xai_desktop.engine.compiled import Compiled
from xai_desktop.engine.compiled.formulas import tied_columns
from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.neighborhoods.table import TableNeighborhood, player_numbers
from xai_desktop.engine.shapley.additive import Probe
from xai_desktop.engine.shapley.contrast import Output
from xai_desktop.engine.shapley.sample import MOST_WITNESSES, BackgroundSample, sample_of
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.shapley.tree import tree_values, trees_for
from xai_desktop.errors import XaiError

_MOST_WORTHS = 2**23  # coalitions × witnesses
_BEYOND_CHANCE = 3.5  # standard errors
_ROWS_TO_REPAY = 8  # a probe is worth its cost if so many explanations would cost as much

# Backgrounds that a copy is known to hold for. Reading a large one takes longer than a row does.
_ACCEPTED: WeakKeyDictionary[Compiled, deque[Floats]] = WeakKeyDictionary()
# The last group of each reference, since what is known about a background is kept by identity.
_MEMBERS: WeakKeyDictionary[Reference, tuple[FilteredGroup, Reference]] = WeakKeyDictionary()


class Baseline:
    def __init__(
        self,
        domain: TableDomain,
        schema: Schema,
        groups: list[list[int]],
        settings: ShapSettings,
        among: int | None = None,
        comparison: FilteredGroup | None = None,
    ) -> None:
        """With `among`, a background that was given is a sample of so many rows."""
        if settings.units == "log-odds":
            raise XaiError("A table's units are “raw” or “probability”.")
        self._domain, self._schema, self._groups, self._settings = domain, schema, groups, settings
        self.fast, self.owners = domain.fast_path(schema), player_numbers(groups)
        self.cells: Floats | None = None
        self.comparison, self._reference = comparison, domain.reference
        if comparison:
            self._reference = _members(domain.reference, comparison, settings)
            self.cells, among = self._reference.cells, comparison.size
            if settings.background != "all" and settings.background < len(self.cells):
                drawn = format_draw(len(self.cells), settings.background, settings.seed)
                self.cells = self.cells[drawn]
        elif settings.mode != "path":
            self.cells = domain.background(settings.background, settings.seed, schema)
        self.rows = 0 if self.cells is None else len(self.cells)
        self._given = isinstance(settings.background, pd.DataFrame)
        self.among = among or (self.rows if self._given or not self.rows else domain.total)

    @property
    def background(self) -> Any:
        """As `Neighborhood.game` takes it."""
        if self.comparison and self.cells is not None:
            return self._schema.decode(self.cells)
        return self._settings.background

    @cached_property
    def sample(self) -> BackgroundSample | None:
        """None for a background that is whole."""
        if self.cells is None or self.rows >= self.among:
            return None
        players, most = min(len(self._groups), 20), MOST_WITNESSES
        if self._settings.enumerates(players, TableNeighborhood.effort):
            most = min(most, _MOST_WORTHS >> players)
        # The rest of a given sample's rows are not at hand, so it supplies its own scouts.
        reference = Reference(self._schema, self.cells) if self._given else self._reference
        return sample_of(reference, self.cells, self.among, self.owners, most)

    @property
    def coalitions(self) -> int:
        """The most that one row takes, if no quicker algorithm answers."""
        players, effort = len(self._groups), TableNeighborhood.effort
        if self._settings.enumerates(players, effort):
            return 1 << min(players, 62)
        return self._settings.coalitions(players, effort)

    @property
    def sum_name(self) -> str:
        return "linear" if is_linear(self.fast.model) else "additive"

    def trees(self, *cells: Floats) -> Any:
        """The compiled trees, if they can explain these rows."""
        return self._trees_against(self.cells, *cells)

    def unless_belied(
        self, cells: Floats, output: Output, values: Floats, stderr: Floats
    ) -> Floats:
        """A sample can miss a rare combination altogether, and then its own spread shows nothing.

        Where trees can take all rows, an error far beyond `stderr` is known, and takes its place.
        """
        whole = self._reference.cells
        if self._given or self.rows >= len(whole):
            return stderr
        trees = self._trees_against(whole, cells)
        if not trees or not trees.affords(len(whole)):
            return stderr
        errors = np.abs(values - tree_values(trees, cells, output, self.owners, whole)[0])
        rounding = 1e-9 * np.abs(values).max(axis=1, keepdims=True)
        return np.where(errors > _BEYOND_CHANCE * stderr + rounding, errors, stderr)

    def _trees_against(self, background: Floats | None, *cells: Floats) -> Any:
        if (compiled := self.fast.compiled) is None or background is None:
            return trees_for(self.fast, self._settings, *cells)
        known = _ACCEPTED.setdefault(compiled, deque(maxlen=4))
        if any(rows is background for rows in tuple(known)):
            return trees_for(self.fast, self._settings, *cells)
        needed = replace(self._settings, algorithm="auto") if background is not self.cells else None
        if trees := trees_for(self.fast, needed or self._settings, *cells, background):
            known.append(background)
        return trees

    def probe(self, output: Output, raw: bool, explained: int = 1) -> Probe | None:
        """None where finding out whether the model is a sum would cost more than it could save."""
        if self._settings.algorithm != "auto" or self.cells is None:
            return None
        if tied_columns(self.fast.model) and is_linear(self.fast.model):
            return None
        probe = Probe(self._domain.reference, self.fast, self._groups, output, raw)
        # A budget that was given is one for each row, and is kept to.
        repaid_by = explained if self._settings.budget else max(explained, _ROWS_TO_REPAY)
        each = self.coalitions * self.rows
        return (
            probe if each > 4 * probe.rows_each and each * repaid_by >= probe.first_cost else None
        )


def _members(whole: Reference, group: FilteredGroup, settings: ShapSettings) -> Reference:
    if settings.mode == "path" or isinstance(settings.background, pd.DataFrame):
        raise XaiError(
            "The comparison group “{group}” needs a background that is drawn from the data. "
            "Compare with all rows, or use interventional mode.",
            group=shown_filter(group.text),
        )
    kept = _MEMBERS.get(whole)
    if kept is None or kept[0] != group:
        if (positions := group.positions)[-1] >= whole.count:
            raise XaiError(
                "The comparison group “{group}” is of other rows.", group=shown_filter(group.text)
            )
        kept = _MEMBERS[whole] = group, Reference(whole.schema, whole.cells[positions])
    return kept[1]
