"""Working out a preparation from a model, its companions and a table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import unfit_reason
from xai_desktop.engine.feeding import outcomes
from xai_desktop.engine.feeding.drafts import Drafter, Hypothesis
from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.feeding.misfit import contradicts, misfit
from xai_desktop.engine.feeding.naming import by_name
from xai_desktop.engine.feeding.proving import proved, reproduced
from xai_desktop.engine.feeding.refining import Refiner
from xai_desktop.engine.feeding.scaling import Scaling, lost_scalings
from xai_desktop.engine.feeding.targets import Classes, Production, Target, Values
from xai_desktop.engine.feeding.traces import affine_of, traces_of
from xai_desktop.engine.feeding.trials import FEWEST_KNOWN, ChainTrials, Sample
from xai_desktop.engine.feeding.verdict import TRAINING_ROWS, Evidence
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import CompanionStep, Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.preparation.chain import Chain, chains_for
from xai_desktop.engine.preparation.companions import Companion
from xai_desktop.engine.preparation.inputs import WHY
from xai_desktop.engine.protocols import UserValue
from xai_desktop.messages import Message

_UNUSED = 8.0  # the prior cost of leaving out a companion that fits
_MOST_CHAINS = 6
_FULL_BRANCHES = Evidence(
    "full-branches", "Prepared so, at least as many rows reach each branch as did in training."
)


class WorkedOut(NamedTuple):
    preparation: Preparation
    outcome: UserValue
    evidence: list[Evidence]


class _Plan(NamedTuple):
    """One way to use the companions."""

    names: list[str] | None
    width: int
    steps: tuple[CompanionStep, ...]
    stated: Scaling


class _Attempt(NamedTuple):
    drafter: Drafter
    draft: Hypothesis
    outcome: UserValue
    cost: float
    contradicted: bool


class Problem:
    def __init__(
        self,
        model: Model,
        table: pd.DataFrame,
        set_aside: Collection[str],
        outcome: str | None,
        against: str | None,
    ) -> None:
        """`outcome` is "" if there is none, and None if it is to be found."""
        self._model, self._companions, self._table = model, model.companions, table
        self._outcome, self._against, self._sample = outcome, against, Sample(table)
        self._unfit = {key for key in table if key in set_aside or unfit_reason(table[key])}
        unwanted = {*set_aside} - {*match_columns(model.columns or (), table.columns).values()}
        left_out = (outcome, against, *unwanted)
        self._fields = {
            key: Field(table[key], self._companions) for key in table if key not in left_out
        }

    def solved(self) -> WorkedOut:
        attempts: list[_Attempt] = []
        for plan in self._plans():
            scaled = any(_used(each.draft) and not each.contradicted for each in attempts)
            attempts += [self._attempt(plan, each, not scaled) for each in self._outcomes(plan)]
        if len(attempts) > 1:
            most = max(_used(each.draft) for each in attempts)
            attempts = [each._replace(cost=self._cost(each, most)) for each in attempts]
        best = min(attempts, key=self._rank)
        draft, evidence, proven = best.draft, list[Evidence](), False
        evidence += _rival_steps(best, attempts)
        inputs: Sequence[Input] = draft.inputs
        if all(each.settled for each in inputs):
            proof = proved(best.drafter, draft)
            inputs = Refiner(best.drafter, proof).settled()
            if proven := len(proof.proven) == len(inputs):
                evidence.append(_training_rows(proof.what) if proof.what else _FULL_BRANCHES)
        if not (proven or draft.named or draft.trials.target) and draft.lead < 2:
            inputs = [
                replace(each, why=WHY["open-order"]) if each.source == "guessed" else each
                for each in inputs
            ]
        elif not draft.named and any(each.source == "guessed" for each in inputs):
            evidence.append(
                Evidence(
                    "by-position",
                    "The model does not name its columns, so they are passed in the order that "
                    "fits best. Check that this is the order of training.",
                    "open",
                )
            )
        preparation = Preparation(inputs=_distinctly_named(inputs), steps=draft.trials.steps)
        return WorkedOut(preparation, best.outcome, evidence)

    def training_evidence(self, given: Preparation) -> list[Evidence]:
        """Whether the data holds the training rows, wherever the preparation came from."""
        target = self._target(self._outcome)
        trials = ChainTrials(self._sample, self._model, given.names, given.steps or (), target)
        what = reproduced(Hypothesis(trials, given.inputs, Scaling(), 0.0))
        return [_training_rows(what)] if what else []

    def _rank(self, attempt: _Attempt) -> tuple[int, float]:
        """A scaler that names the inputs is believed, even if some of them cannot be made."""
        if attempt.cost < np.inf:
            return (2 if attempt.contradicted else 0), attempt.cost
        believed = _used(attempt.draft) and not attempt.contradicted
        return (-1 if believed and self._model.columns is None else 3), -_used(attempt.draft)

    def _plans(self) -> Iterator[_Plan]:
        for chain in chains_for(self._model)[-_MOST_CHAINS:]:
            names = chain.names or self._listed(chain.width)
            steps = tuple(CompanionStep(each.name, each.kind) for each in chain.companions)
            plain = _Plan(names, len(names or ()) or chain.width, steps, Scaling())
            if partly := self._partly(plain, chain):
                yield partly
            yield plain

    def _listed(self, width: int) -> list[str] | None:
        """The saved list of columns that has this length, and says most about the data."""
        lists = [
            [name for name in each.names or () if name != self._outcome]
            for each in self._companions
            if each.role == "names"
        ]
        counts = [
            (sum(one.settled for one in by_name(names, self._fields)), names)
            for names in lists
            if len(names) == len(set(names)) == width
        ]
        found, names = max(counts, default=(0, None))
        return names if found >= width / 2 else None

    def _partly(self, plan: _Plan, chain: Chain) -> _Plan | None:
        """With the companions that take only some of the inputs."""
        taken: set[str] = set()
        scales = any(affine_of(each.thing) for each in chain.companions)
        partial = [
            each
            for each in self._companions
            if each.role == "transformer" and 0 < each.width == each.width_out < plan.width
        ]
        for each in sorted(partial, key=lambda one: (affine_of(one.thing) is None, -one.width)):
            affine = affine_of(each.thing)
            keys = self._columns_of(each, plan.names)
            if not keys or (affine and (scales or taken & {*keys})):
                continue
            taken |= {*keys} if affine else set()
            if plan.names:
                plan = plan._replace(
                    steps=(CompanionStep(each.name, each.kind, tuple(keys)), *plan.steps)
                )
            elif affine:
                numbers = dict(
                    zip(keys, zip(*(part.tolist() for part in affine), strict=True), strict=True)
                )
                plan = plan._replace(
                    stated=Scaling(stated={**plan.stated.stated, **numbers}, stated_by=each.name)
                )
        return plan if plan.stated.stated or any(step.inputs for step in plan.steps) else None

    def _columns_of(self, companion: Companion, names: list[str] | None) -> list[str] | None:
        """The inputs, or for an unnamed model the columns, that a companion was fitted on."""
        if companion.names:
            found = match_columns(companion.names, names or self._fields)
            return list(found.values()) if len(found) == companion.width else None
        named = by_name(names or list(self._fields), self._fields)
        pool = [
            each for each in named if each.keeps_cells and self._fields[each.columns[0]].is_amount
        ]
        traces = traces_of([companion.thing], companion.width)
        if len(pool) < companion.width or not all(traces):
            return None
        data = [
            self._sample.summary(self._fields[one.columns[0]].readings[0].apply(one))
            for one in pool
        ]
        costs = [[misfit(kept[0], each) for each in data] for kept in traces]
        places = linear_sum_assignment(costs)[1]
        if any(contradicts(kept[0], data[at]) for kept, at in zip(traces, places, strict=True)):
            return None
        return [pool[at].name for at in places]

    def _outcomes(self, plan: _Plan) -> list[UserValue]:
        if self._outcome is not None:
            return [self._outcome or None]
        if plan.names:
            used = {key for each in by_name(plan.names, self._fields) for key in each.columns}
            spare = [key for key in self._fields if key not in used | self._unfit]
            return outcomes.candidates(self._model, self._table, spare)[:1] or [None]
        keys = list(self._fields)
        found = outcomes.candidates(
            self._model, self._table, [k for k in keys if k not in self._unfit]
        )
        usual = [key for key in found if outcomes.is_usual_name(key)]
        if len(keys) == plan.width:
            return [None, *usual[:1]] if self._unfit or not self._all_numbers() else [None]
        return usual[:2] or [key for key in found if key in (keys[0], keys[-1])] or [None]

    def _all_numbers(self) -> bool:
        return all(field.numeric for field in self._fields.values())

    def _attempt(self, plan: _Plan, outcome: UserValue, may_be_lost: bool) -> _Attempt:
        names = plan.names or [str(at) for at in range(plan.width)]
        target = self._target(outcome)
        trials = ChainTrials(self._sample, self._model, names, plan.steps, target)
        fields: Mapping[str, Field] = {k: f for k, f in self._fields.items() if k != outcome}
        drafter = Drafter(trials, fields, self._unfit)
        scalings = [plan.stated]
        bare = not (trials.has_steps or plan.stated.stated or self._model.levels)
        imputers_only = all(step.kind.endswith("Imputer") for step in plan.steps)
        if may_be_lost and bare and imputers_only and self._model.kind == "table":
            scalings += lost_scalings(trials)
        draft = drafter.named(scalings) if plan.names else drafter.unnamed(scalings)
        settled = [at for at, each in enumerate(draft.inputs) if each.settled]
        contradicted = draft.cost == np.inf and (not plan.names or len(settled) < plan.width / 2)
        if not contradicted and (plan.steps or plan.stated.stated):
            scaled = draft.scaled
            data = {at: self._sample.summary(scaled[at]) for at in settled if trials.traces[at]}
            wrong = [
                any(contradicts(trace, summary) for trace in trials.traces[at])
                for at, summary in data.items()
                if summary.count and len(summary.distinct) > 2
            ]
            contradicted = 2 * sum(wrong) > len(wrong)
        return _Attempt(drafter, draft, outcome, draft.cost, contradicted)

    def _cost(self, attempt: _Attempt, most_used: int) -> float:
        """Only what the predictor remembers counts, since other traces come with the companions."""
        draft, trials = attempt.draft, attempt.draft.trials
        if draft.cost == np.inf:
            return np.inf
        scaled, total = draft.scaled, _UNUSED * (most_used - _used(draft)) + draft.scaling.prior
        for each, traces in zip(scaled, trials.traces, strict=True):
            data = self._sample.summary(each)
            total += sum(
                misfit(one, data, True) * (1 if one.of_predictor else 0.02) for one in traces
            )
        halves = (trials.losses(trials.scores(scaled, half), half, True) for half in (0, 1))
        return total + float(sum(each.sum() for each in halves))

    def _target(self, outcome: UserValue) -> Target | None:
        rows = self._sample.table
        if self._against is not None and (
            outcome is None or np.isfinite(as_numbers(rows[self._against])).sum() >= FEWEST_KNOWN
        ):
            return Production(self._model, rows[self._against])
        if outcome is None:
            return None
        if self._model.classes is None:
            return Values(as_numbers(rows[outcome]))
        if (reading := outcomes.reading_of(self._model, rows[outcome])) is None:
            return None
        truth = outcomes.positions_of(rows[outcome], reading.positions)
        return Classes(self._model, truth, min(reading.firmness, 1e9))


def _rival_steps(best: _Attempt, attempts: list[_Attempt]) -> Iterator[Evidence]:
    """Companions that fit as well as those that were chosen."""
    chosen = {step.companion for step in best.draft.trials.steps}
    close = (each for each in attempts if not each.contradicted and each.cost < best.cost + _UNUSED)
    others = {step.companion for each in close for step in each.draft.trials.steps} - chosen
    if chosen and others:
        yield Evidence(
            "guessed",
            "{others:quoted} would fit as well as {chosen:quoted}. Open only the model's own.",
            "open",
            others=sorted(others),
            chosen=sorted(chosen),
        )


def _training_rows(what: Message) -> Evidence:
    text = "The data holds the training rows: prepared so, they give {what}."
    return Evidence(TRAINING_ROWS, text, what=what)


def _used(draft: Hypothesis) -> int:
    return len(draft.trials.steps) + bool(draft.scaling.stated)


def _distinctly_named(inputs: Sequence[Input]) -> tuple[Input, ...]:
    names = [each.name for each in inputs]
    return tuple(
        replace(each, name=f"{each.name} ({at + 1})") if each.name in names[:at] else each
        for at, each in enumerate(inputs)
    )
