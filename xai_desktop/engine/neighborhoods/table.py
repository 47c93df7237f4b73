"""A table row, varied by mixing it with reference rows.

Joined columns are one part, and always come from one row. A condition bounds one column; the
columns joined with it follow, and `Part.columns` names them after it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.caching import cached_property
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.neighborhoods.base import (
    Coverage,
    Effort,
    Game,
    Neighborhood,
    Perturbation,
    Recipes,
)
from xai_desktop.engine.neighborhoods.table_conditions import RowConditions
from xai_desktop.engine.neighborhoods.table_perturbation import RowSampler
from xai_desktop.engine.protocols import Batch
from xai_desktop.engine.results import Notice, Part
from xai_desktop.engine.rules import Condition, Rule
from xai_desktop.engine.steps import Work
from xai_desktop.engine.unscored import lost_values, naming_the_cause
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.wording import series

if TYPE_CHECKING:
    from xai_desktop.engine.domains.table import TableDomain


class TableNeighborhood(Neighborhood):
    kind = "table"
    effort = Effort(coalitions=2048, lime_samples=16_384, anchor_draws=400_000, beam=2)

    def __init__(
        self, domain: "TableDomain", schema: Schema, row: Floats, groups: list[list[int]]
    ) -> None:
        self.domain = domain
        self.model = domain.model
        self.schema = schema
        self.origin = row[None, :]
        self.groups = groups  # the columns of each player, joined or alone
        self.fast = domain.fast_path(schema)
        self._joined = {at: tuple(group) for group in groups if group[1:] for at in group}
        self.parts = tuple(map(self._column_part, range(len(row))))
        if self._joined:
            names = [[schema.names[at] for at in group] for group in groups if group[1:]]
            self.settings = {"groups": tuple(map(tuple, names))}
        self.conditions = RowConditions(domain.reference, row)
        self.notices = domain.notices + self.fast.notices + tuple(self._unusual_values())

    @property
    def predictor(self) -> str:
        return "compiled" if self.fast.compiled else "model"

    def answer(self, recipes: Recipes, raw: bool = False) -> Floats:
        return self.fast.outputs(recipes, raw)

    def ask_model(self, recipes: Recipes, raw: bool = False) -> Floats:
        table = self.render(recipes)
        with naming_the_cause(self.model, table):
            return self.model.raw(table) if raw else self.model.scores(table)

    def render(self, recipes: Recipes) -> Batch:
        return self.schema.decode(recipes)

    def describe(self, recipe: Recipes) -> dict[str, Any]:
        return self.schema.values(recipe)

    def game(self, background: Any, seed: int) -> Game:
        rows = self.domain.background(background, seed, self.schema)
        owners = player_numbers(self.groups)
        same = ((rows == self.origin) | (np.isnan(rows) & np.isnan(self.origin))).all(axis=0)

        def compose(masks: Mask) -> Recipes:
            return np.where(masks[:, None, owners], self.origin, rows).reshape(-1, len(owners))

        idle = np.array([same[group].all() for group in self.groups])
        return Game(self.players, compose, idle, rows)

    @cached_property
    def players(self) -> tuple[Part, ...]:
        if len(self.groups) == len(self.parts):
            return self.parts
        return tuple(self._part(at, group) for at, group in enumerate(self.groups))

    def shap_notices(self) -> tuple[Notice, ...]:
        return self.domain.correlation_notices(self.groups)

    def unjoined(self) -> "TableNeighborhood":
        if not self._joined:
            return self
        return TableNeighborhood(
            self.domain, self.schema, self.origin[0], self.domain.players(None)
        )

    def perturbation(self, sampling: str, boost: float, distance: str | None) -> Perturbation:
        sampler = RowSampler(self.conditions, self.parts, self.players, sampling, boost, distance)
        return sampler.perturbation()

    def default_condition(self, part: int) -> Condition:
        return self.conditions.default(part)

    def extensions(self, rule: Rule) -> list[Condition]:
        return self.conditions.extensions(rule)

    def widenings(self, rule: Rule) -> list[Condition]:
        return [wider for condition in rule for wider in self.conditions.widenings(condition)]

    def holds(self, condition: Condition) -> bool:
        return self.conditions.holds(condition)

    def sample(self, rules: Sequence[Rule], uniforms: Floats) -> Recipes:
        reference = self.domain.reference
        rows = self.conditions.drawn_rows(uniforms)
        drawn = reference.cells.take(rows, axis=0)[None]
        drawn = drawn.repeat(len(rules), axis=0) if rules[1:] else drawn
        users: dict[Condition, list[int]] = {}
        joint_users: dict[Rule, list[int]] = {}
        for number, rule in enumerate(rules):
            by_group: dict[tuple[int, ...], Rule] = {}
            for condition in rule:
                if group := self._joined.get(condition.part):
                    by_group[group] = (*by_group.get(group, ()), condition)
                else:
                    users.setdefault(condition, []).append(number)
            for conditions in by_group.values():
                joint_users.setdefault(conditions, []).append(number)
        for conditions, numbers in joint_users.items():
            group = self._joined[conditions[0].part]
            cells = self._drawn_together(conditions, group, rows, uniforms[:, group[0]])
            for column, values in zip(group, cells.T, strict=True):
                drawn[numbers, :, column] = values
        for condition, numbers in users.items():
            values = self.conditions.drawn_cells(condition, rows, uniforms)
            for number in numbers:
                drawn[number, :, condition.part] = values
        return drawn.reshape(-1, len(self.parts))

    def coverage(self, measure: str | None) -> Work[Coverage]:
        if measure is not None:
            raise XaiError("A table's coverage is always counted on its reference rows.")
        yield None
        return Coverage("reference rows", self.conditions.coverage)

    @property
    def row_conditions(self) -> RowConditions:
        return self.conditions

    def real_rows(self, rule: Rule) -> Recipes:
        return self.domain.reference.cells[self.conditions.meeting(rule)]

    def instance_notices(self) -> tuple[Notice, ...]:
        if self.model.feeding is None:
            return ()
        return tuple(dict.fromkeys(lost_values(self.model, self.render(self.origin))))

    def _drawn_together(
        self, conditions: Rule, group: tuple[int, ...], rows: Ints, uniforms: Floats
    ) -> Floats:
        """Joined columns of `rows`, or of another row where one does not meet their conditions."""
        meets = self.conditions.meeting(conditions)
        if not len(members := np.flatnonzero(meets)):
            return self.origin[:, group]
        rows = np.where(meets[rows], rows, members[(uniforms * len(members)).astype(np.intp)])
        return self.domain.reference.cells[rows[:, None], group]

    def _column_part(self, at: int) -> Part:
        part = self._part(at, [at])
        others = [other for other in self._joined.get(at, ()) if other != at]
        return replace(part, columns=(at, *others)) if others else part

    def column_label(self, at: int) -> str:
        """A column with its value, as notices name it, whether or not it is in a group."""
        return self._part(at, [at]).label

    def _part(self, index: int, group: list[int]) -> Part:
        name = " + ".join(self.schema.columns[at].name for at in group)
        values = [self.schema.columns[at].value(self.origin[0, at]) for at in group]
        value = values if len(group) > 1 else values[0]
        texts = (
            tr("missing") if each is None else self.schema.columns[at].text(self.origin[0, at])
            for at, each in zip(group, values, strict=True)
        )
        label = (
            tr("{column} is missing", column=name) if value is None else f"{name} = {series(texts)}"
        )
        return Part(index=index, name=name, value=value, label=label, columns=tuple(group))

    def _unusual_values(self) -> list[Notice]:
        notices = []
        for part, column, cell in zip(self.parts, self.schema.columns, self.origin[0], strict=True):
            values = self.domain.reference.present[part.index]
            start, end = self.domain.reference.level_span(part.index, cell)
            if start < end:
                continue
            if part.index not in self.conditions.ranged or not len(values):
                text = (
                    "No reference row has “{label}”, so the model may never have seen it. "
                    "Check the value."
                )
                notices.append(Notice("unseen-value", text, label=part.label))
            elif not values[0] <= cell <= values[-1]:
                text = (
                    "{label} is outside the reference range ({low} to {high}). "
                    "The model may be guessing there."
                )
                low, high = column.text(values[0]), column.text(values[-1])
                notices.append(Notice("out-of-range", text, label=part.label, low=low, high=high))
        return notices


def player_numbers(groups: list[list[int]]) -> np.ndarray:
    """For each column, the number of the group that holds it."""
    owners = np.empty(sum(map(len, groups)), dtype=np.intp)
    for number, group in enumerate(groups):
        owners[group] = number
    return owners
