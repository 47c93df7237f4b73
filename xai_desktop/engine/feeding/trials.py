"""Trying inputs on a model: against what it remembers, and by its scores against a target."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.adapters.steps import is_a, unwrap
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.feeding.misfit import Summary
from xai_desktop.engine.feeding.outcomes import on_scale
from xai_desktop.engine.feeding.scoring import as_spelled, tried_scores
from xai_desktop.engine.feeding.targets import Classes, Target, Values, overlooked
from xai_desktop.engine.feeding.traces import traces_of
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import CompanionStep, Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers, is_numeric
from xai_desktop.engine.preparation.chain import behind, levels_behind, links

MOST_ROWS = 50_000  # whose values are compared with what the model remembers
FEWEST_KNOWN = 30
Inputs = Sequence[Input]


class Sample:
    """Rows of the data, and what each input makes of them."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.rows, self.is_whole = np.arange(len(table)), len(table) <= MOST_ROWS
        if not self.is_whole:
            self.rows = np.sort(np.random.default_rng(0).permutation(len(table))[:MOST_ROWS])
        self.table = table.iloc[self.rows].reset_index(drop=True)
        self.order = np.random.default_rng(0).permutation(len(self.table))
        self._values: dict[Hashable, np.ndarray] = {}
        self._summaries: dict[Hashable, Summary] = {}

    def values(self, given: Input) -> np.ndarray:
        """Floats, or objects for what is not numbers."""
        if (key := given.key) not in self._values:
            found = pd.Series(given.values(self.table))
            if is_numeric(found) and found.dtype.kind != "b":
                self._values[key] = np.where(np.isfinite(found := as_numbers(found)), found, np.nan)
            else:
                self._values[key] = found.to_numpy()
        return self._values[key]

    def numbers(self, given: Input) -> Floats:
        values = self.values(given)
        return values if values.dtype == np.float64 else as_numbers(pd.Series(values))

    def gaps(self, given: Input) -> Mask:
        return np.asarray(pd.isna(self.values(given)))

    def summary(self, given: Input) -> Summary:
        if (key := given.key) not in self._summaries:
            self._summaries[key] = Summary(self.numbers(given))
        return self._summaries[key]

    def differ(self, one: Input, other: Input) -> np.ndarray:
        """The rows in which two inputs are not the same."""
        first, second = self.values(one), self.values(other)
        return (first != second) & ~(pd.isna(first) & pd.isna(second))


class ChainTrials:
    """A model behind some of its companions."""

    def __init__(
        self,
        sample: Sample,
        model: Model,
        names: Sequence[str],
        steps: tuple[CompanionStep, ...],
        target: Target | None = None,
    ) -> None:
        self.sample, self.steps, self.target, self.names = sample, steps, target, list(names)
        bare = Preparation(inputs=tuple(Input(name=n, column=n) for n in names), steps=steps)
        joints = links(model, bare)
        self.levels = levels_behind(model, bare)
        by_name = {names[at]: levels for at, levels in self.levels.items()}
        self.model = behind(model, joints, columns=tuple(names), levels=by_name)
        self.chain = [*joints, model.estimator]
        self.traces = traces_of(self.chain, len(names))
        transformers, self.final, _ = unwrap(model.estimator)
        self.has_steps = bool(transformers)
        self.fills_gaps = self.has_steps or any("Imputer" in step.kind for step in steps)
        # A fixed number of rows for each kind of model, so that no result depends on timing.
        slow = model.estimator is None or is_a(self.final, "BaseLibSVM", "NeighborsBase")
        self.is_quick = is_linear(model) and not slow
        half = 1500 if self.is_quick else 150 if slow else 300
        known = sample.order
        if target is not None:
            known = known[np.isfinite(target.truth[known])]
        if len(known) < FEWEST_KNOWN:
            self.target, known = None, sample.order
        middle = min(half, (len(known) + 1) // 2)
        self.halves = known[:middle], known[middle : middle + max(3 * half, 1500 * (not slow))]
        self._scored: dict[Hashable, Floats | None] = {}

    @property
    def classes(self) -> Floats | None:
        return self.target.truth if isinstance(self.target, Classes) else None

    @property
    def outcomes(self) -> Floats | None:
        return self.target.truth if isinstance(self.target, Classes | Values) else None

    def takes(self, inputs: Inputs, rows: Ints) -> bool:
        return self._ask([inputs], [rows]) is not None

    def scores(self, inputs: Inputs, half: int) -> Floats | None:
        key = (half, *(each.key for each in inputs))
        if key not in self._scored:
            self._scored[key] = self._ask([inputs], [self.halves[half]])
        return self._scored[key]

    def variations(self, base: Inputs, others: Sequence[Inputs], half: int) -> list[Floats | None]:
        """The scores of `others`, in one call. Only the rows that differ from `base` are asked."""
        rows, usual = self.halves[half], self.scores(base, half)
        if usual is None or not others:
            return [self.scores(each, half) for each in others]
        changed = []
        for inputs in others:
            differs = np.zeros(len(rows), dtype=bool)
            for old, new in zip(base, inputs, strict=True):
                if old is not new:
                    differs |= self.sample.differ(old, new)[rows]
            changed.append(np.flatnonzero(differs))
        sizes = [len(some) for some in changed]
        answers = self._ask(others, [rows[some] for some in changed]) if any(sizes) else usual[:0]
        if answers is None:
            return [self.scores(each, half) for each in others]
        found: list[Floats | None] = []
        for some, answer in zip(changed, np.split(answers, np.cumsum(sizes)[:-1]), strict=True):
            found.append(scores := usual.copy())
            scores[some] = answer
        return found

    def losses(self, scores: Floats | None, half: int, strict: bool = False) -> Floats:
        """For each row of that half. Without a target, only saturated scores count against it."""
        rows = self.halves[half]
        if scores is None:
            return np.full(len(rows), 50.0)
        if self.target is not None:
            return self.target.losses(scores, rows, strict)
        saturated = self.model.units == "probability" and strict and not any(self.traces)
        return 0.3 * (scores.max(axis=1) > 1 - 1e-9) * saturated

    def overlooked(self, inputs: Inputs) -> float | None:
        """How far a linear model's coefficients are from the best ones for these inputs."""
        if not self.is_quick or not isinstance(self.target, Classes | Values):
            return None
        halves = [self.scores(inputs, half) for half in (0, 1)]
        if halves[0] is None or halves[1] is None:
            return None
        rows, scores = np.concatenate(self.halves), np.vstack([halves[0], halves[1]])
        numbers = np.column_stack([self.sample.numbers(each)[rows] for each in inputs])
        truth = self.target.truth[rows]
        if isinstance(self.target, Values):
            truth = on_scale(truth, self.target.scale(scores, rows))
        return overlooked(self.model, numbers, scores, truth)

    def _ask(self, candidates: Sequence[Inputs], rows: Sequence[Ints]) -> Floats | None:
        columns = {}
        for name, inputs in zip(self.names, zip(*candidates, strict=True), strict=True):
            pieces = [
                self.sample.values(each)[some] for each, some in zip(inputs, rows, strict=True)
            ]
            columns[name] = np.concatenate(pieces)
        table = pd.DataFrame(columns, copy=False)
        return tried_scores(self.model, as_spelled(self.model, table) if self.levels else table)


def gain(before: Floats, after: Floats) -> float:
    """In nats, but no more than the rows' scatter bears out."""
    each = before - after
    total, scatter = float(each.sum()), float((each**2).sum())
    return (
        float(np.sign(total)) * min(abs(total), 2 * total**2 / scatter) if scatter > 1e-18 else 0.0
    )
