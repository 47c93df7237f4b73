"""Shapley values: exact where that is possible, with error bars where it is not."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.domains.fast_path import agree
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.pool.design import is_pooled, pool_size
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import ShapResult
from xai_desktop.engine.shapley.baseline import Baseline
from xai_desktop.engine.shapley.contrast import ClassContrast, Output, is_softmax, output_in
from xai_desktop.engine.shapley.exact import enumerated
from xai_desktop.engine.shapley.ignored import ignored_players
from xai_desktop.engine.shapley.intervals import with_values
from xai_desktop.engine.shapley.linear import closed_form
from xai_desktop.engine.shapley.noise import Noise, noise_of
from xai_desktop.engine.shapley.pooled import pooled
from xai_desktop.engine.shapley.sampled import sampled
from xai_desktop.engine.shapley.settings import ShapSettings, recorded
from xai_desktop.engine.shapley.sums import Sums
from xai_desktop.engine.shapley.tree import adds_up, against_each, tree_values, trees_for
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction
from xai_desktop.engine.steps import Work

__all__ = ["ShapSettings", "shap_steps"]

_MAGNIFIED_ROUNDING = 20  # times the usual: a calibrator may be very steep at one row

Steps = Generator[ShapResult | None, None, bool]  # returns whether it gave the result


def shap_steps(
    query: Query,
    output: Output,
    prediction: float,
    settings: ShapSettings,
    baseline: Baseline | None,
    sums: Sums | None = None,
    probed: bool = False,
) -> Iterator[ShapResult | None]:
    """`prediction` is the model's own output for the instance, in the units asked for.

    Only a table has a `baseline`. Its row's `sums` are given if it has been `probed` for them.
    """
    return _Explanation(query, output, prediction, settings, baseline, sums, probed).steps()


class _Explanation:
    """Tries the algorithms, the quickest first."""

    def __init__(
        self,
        query: Query,
        output: Output,
        prediction: float,
        settings: ShapSettings,
        baseline: Baseline | None,
        sums: Sums | None,
        probed: bool,
    ) -> None:
        self.query, self.output, self.prediction = query, output, prediction
        self.settings, self.sums, self.probed = settings, sums, probed
        self.around = around = query.neighborhood
        model, units = around.model, settings.units_of(around.model)
        self.baseline, self.sample = baseline, baseline.sample if baseline else None
        self.gains: Floats | None = None  # of the sample's scouts
        first, second = output if isinstance(output, ClassContrast) else (output, None)
        if second is not None and query.raw:
            units = "log-odds" if is_softmax(around) else "margin"
        is_binary = len(model.classes or ()) == 2
        self.blank = ShapResult(
            target=model.classes[first] if model.classes else None,
            versus=model.classes[second] if model.classes and second is not None else None,
            comparison=baseline.comparison if baseline else None,
            seed=settings.seed,
            model_rows=0,
            notices=around.notices + around.shap_notices(),
            settings={**around.settings, **recorded(settings)},
            predictor=around.predictor,
            done=False,
            progress=0.0,
            units=units,
            prediction=prediction,
            base=prediction,
            exact=False,
            parts=(),
            algorithm="tree",
            mode=settings.mode,
            background_rows=baseline.rows if baseline else 0,
            reference_rows=baseline.among if baseline else 0,
            sigmoid=units == "log-odds" and second is None and (is_binary or not query.raw),
        )

    def steps(self) -> Iterator[ShapResult | None]:
        around, baseline = self.around, self.baseline
        if not (isinstance(around, TableNeighborhood) and baseline):
            trees_for(None, self.settings)  # raises if only trees could have answered
        elif (yield from self._by_trees(around, baseline)) or (
            yield from self._by_sums(around, baseline)
        ):
            return
        yield from self._by_coalitions()

    def _by_trees(self, around: TableNeighborhood, baseline: Baseline) -> Steps:
        if not (trees := baseline.trees(around.origin)):
            return False
        values, base = tree_values(
            trees, around.origin, self.output, baseline.owners, baseline.cells
        )
        if not adds_up(values, base, np.array([self.prediction])):
            self._give_up_copy()
            return False
        spread = None
        if sample := self.sample:
            against, sizes = against_each(
                trees, around.origin, self.output, baseline.owners, sample
            )
            yield from self._scout(Query(around, self.query.raw))  # trees are read, and not asked
            spread = sample.covariance(against[0], sizes, self.gains)
            stderr = np.sqrt(spread.diagonal())[None]
            stderr = baseline.unless_belied(around.origin, self.output, values, stderr)
            np.fill_diagonal(spread, stderr[0] ** 2)
        found = ShapleyEstimate(1.0, float(base), values[0])
        yield with_values(self.blank, around.players, found, spread)
        return True

    def _by_sums(self, around: TableNeighborhood, baseline: Baseline) -> Steps:
        if not self.probed and (probe := baseline.probe(self.output, self.query.raw)):
            yield replace(self.blank, algorithm=baseline.sum_name)
            self.sums = yield from probe.sums(around.origin, baseline.cells, self.sample)
            self.query.rows += probe.rows
        if not (sums := self.sums) or not sums.lead_to(np.array([self.prediction])).all():
            self.sums = None
            return False
        if sums.logistic:
            return False
        found = ShapleyEstimate(1.0, sums.base, sums.values()[0])
        blank = replace(self.blank, algorithm=baseline.sum_name)
        yield with_values(blank, around.players, found, sums.covariance())
        return True

    def _by_coalitions(self) -> Iterator[ShapResult | None]:
        settings, effort, worth = self.settings, self.around.effort, self._value_function()
        budget = settings.coalitions(worth.count, effort)
        every = settings.enumerates(worth.count, effort)
        if from_pool := is_pooled(self.around, settings.budget):
            budget = settings.budget or pool_size(self.around)
            every = settings.algorithm == "exact" or 2**worth.count <= budget
        self.blank = replace(self.blank, algorithm="exact" if every else "sampled")
        yield self.blank
        yield from self._scout(self.query)
        if settings.algorithm == "auto" and not self.sums and (yield from self._linear(worth)):
            return
        # A budget that was given is kept to, so no rows are spent on these two checks.
        noise, unasked = None, self.around.predictor == "model" and not self.sums
        if self.baseline and not settings.budget:
            noise = (yield from noise_of(worth, self.prediction)) if unasked else None
            if not every and not noise:
                worth.leave_out((yield from ignored_players(worth, settings.seed)))
                every = 2**worth.count <= budget
        if self.blank.algorithm == "sampled":
            self.blank = replace(self.blank, settings={**self.blank.settings, "budget": budget})
        while True:
            worth.noisy = noise is not None
            latest = self.blank
            if every:
                estimates = enumerated(worth)
            elif from_pool and not noise:
                estimates = pooled(worth, budget, settings.seed, settles=not settings.budget)
            else:
                estimates = sampled(worth, budget, settings.seed)
            for found in estimates:
                if found and found.values is not None:
                    if self.around.predictor == "compiled":
                        if not self._leads_to_prediction(found, _MAGNIFIED_ROUNDING):
                            self._give_up_copy()
                            yield from self._by_coalitions()
                            return
                        found = self._ending_at_prediction(found)
                    elif unasked and not noise and not self._leads_to_prediction(found):
                        noise, unasked = (yield from noise_of(worth, self.prediction)), False
                        if noise:
                            break  # and begin again, since equal inputs were asked about once
                    latest = self._result(worth, found, noise)
                yield found and replace(latest, progress=found.progress)
            else:
                return

    def _linear(self, worth: ValueFunction) -> Steps:
        model = self.around.model
        is_raw = self.settings.units_of(model) == model.raw_units
        if not self.baseline or not is_raw or not is_linear(model):
            return False
        if found := (yield from closed_form(worth)):
            self.blank = replace(self.blank, algorithm="linear")
            yield self._result(worth, found, None)
        return found is not None

    def _value_function(self) -> ValueFunction:
        background = self.baseline.background if self.baseline else self.settings.background
        game = self.around.game(background, self.settings.seed)
        apart = len(self.sample.witnesses) if self.sample else 0
        mixer = self.sums.mixed if self.sums else None
        return ValueFunction(self.query, game, self.output, apart, mixer)

    def _scout(self, query: Query) -> Work[None]:
        def ask(cells: Floats) -> Work[Floats]:
            return output_in((yield from query.outputs(cells)), self.output)

        if self.sums and self.sample:
            self.gains = self.sums.gains()
        elif self.sample:
            outputs = np.array([self.prediction])
            self.gains = yield from self.sample.gains(ask, self.around.origin, outputs)

    def _give_up_copy(self) -> None:
        around = self.around
        assert isinstance(around, TableNeighborhood)
        around.fast.give_up()
        trees_for(around.fast, self.settings)  # raises if only the trees could have answered
        notices = self.blank.notices + around.fast.notices
        self.blank = replace(self.blank, predictor="model", notices=notices)

    def _leads_to_prediction(self, found: ShapleyEstimate, leeway: float = 1.0) -> bool:
        assert found.values is not None
        scale = abs(found.base) + np.abs(found.values).sum()
        return agree(found.base + found.values.sum(), self.prediction, leeway * scale)

    def _ending_at_prediction(self, found: ShapleyEstimate) -> ShapleyEstimate:
        """A copy does not round as the model does. What that leaves over is shared out by size."""
        assert found.values is not None
        sizes, gap = np.abs(found.values), self.prediction - found.base - found.values.sum()
        return found._replace(values=found.values + gap * sizes / (sizes.sum() or 1))

    def _result(
        self, worth: ValueFunction, found: ShapleyEstimate, noise: Noise | None
    ) -> ShapResult:
        assert found.values is not None
        blank, values, covariance, spread = self.blank, found.values, found.covariance, None
        if found.coalitions:
            blank = replace(blank, settings={**blank.settings, "budget": found.coalitions})
        if noise:
            blank, count = replace(blank, notices=(*blank.notices, noise.notice)), len(values)
            values = values + (self.prediction - found.base - values.sum()) / max(count, 1)
            added = noise.covariance(count, worth.game.copies)
            covariance = added if covariance is None else covariance + added
        elif covariance is None and blank.algorithm == "sampled":
            covariance = np.zeros((len(values), len(values)))  # a sample told what is ignored
        if self.sample and found.by_band is not None:
            count = len(self.sample.witnesses)
            against = worth.for_all_players(found.by_band[:, :count])
            spread = self.sample.covariance(against, np.ones(count), self.gains)
        if covariance is not None:
            covariance = worth.for_all_players(worth.for_all_players(covariance).T)
        found = found._replace(values=worth.for_all_players(values), covariance=covariance)
        return with_values(blank, worth.game.players, found, spread)
