"""A fast copy of a whole model, and its check against the model itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Protocol

import numpy as np

from xai_desktop.engine.adapters.steps import transformed
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.graph import (
    Combined,
    Layers,
    Learner,
    Node,
    as_outputs,
    evaluate,
    for_each_class,
    walk,
)
from xai_desktop.engine.compiled.learners import ForestCopy, LearnerCopy, copy_of
from xai_desktop.engine.compiled.mixes import Mixes
from xai_desktop.engine.compiled.probe import PLAIN_ROWS, agree
from xai_desktop.engine.compiled.sums import exact_shapley
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.trees.exact import ExactShapley
from xai_desktop.engine.trees.forest import Mismatch

_DOUBLE_TOLERANCE, _SINGLE_TOLERANCE = 1e-9, 1e-5
LINK_TOLERANCE = 1e-4  # the links differ from each other by far more


class Jumps(NamedTuple):
    """The cells of one column at which the answer may jump. Each belongs to the range below."""

    cuts: Floats = np.empty(0)
    complete: bool = False  # whether the answer is known to stay the same between them


class Compiled(Protocol):
    """A copy that has matched the model. It reads cells, and threads may share it."""

    @property
    def trees(self) -> ExactShapley | None: ...

    def raw(self, cells: Floats) -> Floats:
        """As `Model.raw`."""

    def scores(self, cells: Floats) -> Floats: ...

    def accepts(self, cells: Floats) -> bool:
        """False where only the model itself can say."""

    def mixed(self, mixes: Mixes, output: int, raw: bool) -> Floats | None:
        """One output of each mix; None unless it accepts them all."""

    def mix_seconds(self, enumerated: bool) -> float:
        """The nominal cost of one mix, from the copy's size."""

    def jumps(self, column: int) -> Jumps: ...

    def including(self, cells: Floats) -> "Compiled":
        """A copy that holds for these rows' numbers too, if one can be made; else itself.

        Raises `Mismatch` if the model departs from it around them.
        """


@dataclass(frozen=True, eq=False)
class Plan:
    """A model as it was read."""

    model: Model
    schema: Schema
    raw: Node
    scores: Node
    encodings: Mapping[Learner, Encoding]
    # If a step was only seen to work column by column: rows to mix each explained row with.
    partners: Floats | None = None

    def ask(self, cells: Floats, raw: bool = True) -> Floats:
        """The model itself, in batches whose features fit in memory."""
        answer = self.model.raw if raw else self.model.scores
        return self._in_steps(cells, lambda some: answer(self.schema.decode(some)))

    def ask_learner(self, learner: Learner, cells: Floats) -> Floats:
        def answer(some: Floats) -> Floats:
            features = transformed(learner.front, self.schema.decode(some))
            return as_outputs(learner.real(features), learner.total).T

        return self._in_steps(cells, answer).T

    def total(self, raw: bool) -> float | None:
        units = self.model.raw_units if raw else self.model.units
        return float(units == "probability") if len(self.model.classes or ()) == 2 else None

    def _in_steps(self, cells: Floats, answer: Callable[[Floats], Floats]) -> Floats:
        step = min(encoding.step for encoding in self.encodings.values())
        return np.vstack([answer(cells[at : at + step]) for at in range(0, len(cells), step)])


class ModelCopy:
    def __init__(self, plan: Plan, domain: Domain) -> None:
        self._plan, self._domain = plan, domain
        self._checked = b""  # the rows that it last took in
        self._copies = {
            learner: copy_of(learner, each, domain) for learner, each in plan.encodings.items()
        }

    @cached_property
    def trees(self) -> ExactShapley | None:
        return exact_shapley(self._plan.raw, self._copies, self._plan.total(raw=True))

    @property
    def cuts(self) -> list[Floats]:
        by_column = zip(*(copy.cuts for copy in self._copies.values()), strict=True)
        return [np.unique(np.concatenate(cuts)) for cuts in by_column]

    def raw(self, cells: Floats) -> Floats:
        return self._rows(self._outputs(True, lambda copy: copy.predict(cells)), True)

    def scores(self, cells: Floats) -> Floats:
        return self._rows(self._outputs(False, lambda copy: copy.predict(cells)), False)

    def accepts(self, cells: Floats) -> bool:
        return self._domain.accepts(cells)

    def mixed(self, mixes: Mixes, output: int, raw: bool) -> Floats | None:
        if not self.accepts(mixes.row[None]) or not self.accepts(mixes.background):
            return None
        outputs, total = self._outputs(raw, lambda copy: copy.mixed(mixes)), self._plan.total(raw)
        if total is None or len(outputs) > 1:
            return outputs[output]
        return outputs[0] if output else total - outputs[0]

    def mix_seconds(self, enumerated: bool) -> float:
        return sum(
            node.seconds if isinstance(node, Combined) else self._copies[node].seconds(enumerated)
            for node in walk(self._plan.scores)
        )

    def jumps(self, column: int) -> Jumps:
        if column in self._domain.listed:
            marks = [encoding.marks(column) for encoding in self._plan.encodings.values()]
            return Jumps(np.unique(np.concatenate(marks)))
        copies = self._copies.values()
        cuts = np.unique(np.concatenate([copy.cuts[column] for copy in copies]))
        return Jumps(cuts, all(isinstance(copy, ForestCopy) for copy in copies))

    def including(self, cells: Floats) -> "ModelCopy":
        plan, copy = self._plan, self
        encoding = next(iter(plan.encodings.values()))
        if not self.accepts(cells):
            wider = self._domain.including(plan.ask, encoding, cells)
            copy = self if wider is self._domain else ModelCopy(plan, wider)
        if copy is self and (plan.partners is None or self._checked == cells.tobytes()):
            return self
        rows = cells
        if plan.partners is not None:
            count, random = max(len(plan.partners), 2 * len(cells)), np.random.default_rng(0)
            own, others = (each[np.arange(count) % len(each)] for each in (cells, plan.partners))
            rows = np.vstack([cells, np.where(random.random(own.shape) < 0.5, own, others)])
        taken = np.column_stack([copy._domain.holds(at, each) for at, each in enumerate(rows.T)])
        copy.check(np.where(taken, rows, encoding.usual))
        copy._checked = cells.tobytes()
        return copy

    def check(self, rows: Floats) -> None:
        """Each learner must match its own part of the model, and what joins them must match too.

        They are checked apart because a steep calibrator magnifies a booster's own rounding.
        """
        plan = self._plan
        wanted = plan.ask(rows)
        copied = cache(lambda learner: learner.link(self._copies[learner].predict(rows)))
        real = cache(
            lambda learner: wanted.T if learner is plan.raw else plan.ask_learner(learner, rows)
        )
        tolerances = [_tolerance(plan.schema, learner) for learner in self._copies]
        for learner, tolerance in zip(self._copies, tolerances, strict=True):
            found, own = (for_each_class(each(learner), learner.total) for each in (copied, real))
            if not agree(found, own, tolerance):
                raise Mismatch("its copy gave other answers on the test rows")
        if isinstance(plan.raw, Combined):
            if not agree(self._rows(evaluate(plan.raw, real), True), wanted, max(tolerances)):
                raise Mismatch("its parts do not combine in the way that was read")
            errors = np.abs(self._rows(evaluate(plan.raw, copied), True) - wanted)[:PLAIN_ROWS]
            if not errors.mean() <= _SINGLE_TOLERANCE * np.abs(wanted).mean():
                raise Mismatch("it magnifies the rounding of its parts")
        if plan.scores is not plan.raw:
            scores = self._rows(evaluate(plan.scores, copied), False)
            if not agree(scores, plan.ask(rows, raw=False), LINK_TOLERANCE):
                raise Mismatch("its predictions do not follow from its raw scores in a known way")

    def _outputs(self, raw: bool, sums_of: Callable[[LearnerCopy], Floats]) -> Floats:
        node = self._plan.raw if raw else self._plan.scores
        with np.errstate(all="ignore"):
            return evaluate(node, lambda learner: learner.link(sums_of(self._copies[learner])))

    def _rows(self, outputs: Floats, raw: bool) -> Floats:
        return for_each_class(outputs, self._plan.total(raw)).T


def _tolerance(schema: Schema, learner: Learner) -> float:
    """What rounding in the model's own arithmetic can explain."""
    if not isinstance(learner.core, Layers):
        single = max(_SINGLE_TOLERANCE, 2e-8 * len(learner.core.trees))
        return single if learner.core.single_precision else _DOUBLE_TOLERANCE
    dtypes = [column.dtype for column in schema.columns if column.numeric]
    narrow = learner.core.single_precision or any(getattr(one, "itemsize", 8) < 8 for one in dtypes)
    return _SINGLE_TOLERANCE if narrow else _DOUBLE_TOLERANCE
