"""A first preparation for a model behind given companions: which column feeds which input."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from xai_desktop.engine.adapters.steps import library_of
from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.feeding.layouts import InputLayout, dummies_of, layouts
from xai_desktop.engine.feeding.misfit import contradicts, misfit
from xai_desktop.engine.feeding.naming import by_name, suggested
from xai_desktop.engine.feeding.scaling import Scaling, is_called_for
from xai_desktop.engine.feeding.score_checks import is_saturated
from xai_desktop.engine.feeding.trials import ChainTrials, Inputs, gain
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.grounds import grounds
from xai_desktop.engine.preparation.inputs import numbered_names
from xai_desktop.messages import Phrase

FITS = 7.0  # a misfit up to which values are taken to be those of an input
_CLEAR = 4.0  # nats
_ENOUGH_ROWS = 100  # to overrule the order of the file
_MOST_RESCALED = 40  # layouts that are also tried with each lost scaler
_FINALISTS = 4
_MOST_TRIED = 60_000  # rows × layouts


@dataclass(frozen=True, eq=False)
class Hypothesis:
    trials: ChainTrials
    inputs: tuple[Input, ...]  # before any scaling
    scaling: Scaling
    cost: float
    named: bool = True
    lead: float = np.inf  # over the next best layout

    @property
    def scaled(self) -> list[Input]:
        return self.scaling.of_all(self.inputs, self.trials.sample)


class Drafter:
    def __init__(self, trials: ChainTrials, fields: Mapping[str, Field], unfit: set[str]) -> None:
        """`fields` are the columns that may be inputs; `unfit` those that seldom are."""
        self.trials, self.fields, self._sample = trials, fields, trials.sample
        self.usable = [f for key, f in fields.items() if key not in unfit or f.has_units]
        self._misfits: dict[object, float] = {}
        self._filled: dict[object, Input] = {}
        self._usual: dict[object, Input] = {}

    def misfit(self, slot: int, given: Input, scaling: Scaling) -> float:
        if not (traces := self.trials.traces[slot]):
            return 0.0
        if (key := (slot, given.key, scaling)) not in self._misfits:
            data = self._sample.summary(scaling.of(slot, given, self._sample))
            rough = scaling.is_lost(slot, given, self._sample)
            self._misfits[key] = sum(misfit(trace, data, rough) for trace in traces)
        return self._misfits[key]

    def field_of(self, given: Input) -> Field | None:
        return self.fields.get(given.columns[0]) if len(given.columns) == 1 else None

    def named(self, scalings: Sequence[Scaling]) -> Hypothesis:
        found = by_name(self.trials.names, self.fields)
        as_they_are = all(each.keeps_cells for each in found) and self._takes_cells(found)
        for slot, each in enumerate(found):
            if each.keeps_cells and not as_they_are and not self._takes_words(slot):
                readings = self.fields[each.columns[0]].readings
                found[slot] = readings[0].apply(each) if readings else each
        # Only a scaler's statistics show other units well enough. Otherwise the user is told.
        if self.trials.steps and not self.trials.has_steps:
            found = [self._in_its_units(slot, each, scalings[0]) for slot, each in enumerate(found)]
        drafts = [
            Hypothesis(self.trials, self._completed(found, scaling), scaling, scaling.prior)
            for scaling in scalings
        ]
        whole = [draft for draft in drafts if all(each.settled for each in draft.inputs)]
        if not whole:
            return replace(drafts[0], cost=np.inf)
        return self._best([replace(draft, inputs=self.filled(draft.inputs)) for draft in whole])

    def unnamed(self, scalings: Sequence[Scaling]) -> Hypothesis:
        width, every = len(self.trials.names), list(self.fields.values())
        habitual = layouts(self.usable, every, width)
        stands = bool(habitual) and self._stands(first := self._read(habitual[0], scalings[0]))
        if stands and len(self._sample.table) < _ENOUGH_ROWS:
            return replace(first, inputs=self.filled(first.inputs))
        drafts = []
        for scaling in scalings:
            some = habitual if scaling.kind is None else habitual[:_MOST_RESCALED]
            scaled_alike = [self._read(layout, scaling) for layout in some]
            if any(self.trials.traces):
                scaled_alike = sorted(
                    scaled_alike, key=lambda draft: draft.cost + self._misfit(draft)
                )
                if not scaled_alike or max(self._misfits_of(scaled_alike[0])) > FITS:
                    assigned = self._assigned(scaling)
                    # Rows of other people fit no order well, and some order fits a little better.
                    if not stands or max(self._misfits_of(assigned)) <= FITS:
                        scaled_alike.insert(0, assigned)
            drafts += scaled_alike
        whole = [draft for draft in drafts if all(each.settled for each in draft.inputs)]
        if whole:
            return self._best(whole)
        blank = tuple(Input(name=name) for name in numbered_names(width))
        return Hypothesis(
            self.trials, drafts[0].inputs if drafts else blank, scalings[0], np.inf, False
        )

    def filled(self, inputs: Inputs) -> tuple[Input, ...]:
        """With the likeliest filling wherever the model needs one."""
        gaps = [np.flatnonzero(self._sample.gaps(each)) for each in inputs]
        if not any(map(len, gaps)):
            return tuple(
                self.with_fill(each) if each.equals is not None else each for each in inputs
            )
        # A whole pipeline was given whole rows: the odd one with a gap is left without a score.
        few = len(np.unique(np.concatenate(gaps))) <= 0.02 * len(self._sample.table)
        if few and self.trials.has_steps and all(each.keeps_cells for each in inputs):
            rows = np.setdiff1d(self.trials.halves[0], np.concatenate(gaps))
            self.trials.halves = rows, np.setdiff1d(self.trials.halves[1], np.concatenate(gaps))
            return tuple(inputs)
        full = [self.with_fill(each) for each in inputs]
        if self.trials.takes(inputs, np.concatenate([rows[:2] for rows in gaps])):
            gaps = [
                rows[:0] if each.keeps_cells else rows
                for each, rows in zip(inputs, gaps, strict=True)
            ]
        elif self.trials.has_steps or self.trials.steps:
            for slot, rows in enumerate(gaps):
                left = [*full[:slot], inputs[slot], *full[slot + 1 :]]
                gaps[slot] = rows[:0] if len(rows) and self.trials.takes(left, rows[:2]) else rows
        return tuple(
            new if len(rows) or old.equals is not None else old
            for old, new, rows in zip(inputs, full, gaps, strict=True)
        )

    def with_fill(self, given: Input) -> Input:
        if (key := (given.key, given.name, given.source, given.why)) not in self._filled:
            self._filled[key] = self._with_fill(given)
        return self._filled[key]

    def _with_fill(self, given: Input) -> Input:
        field = self.field_of(given)
        if field is None or not (field.has_gaps or self._sample.gaps(given).any()):
            return given
        if given.is_gap_dummy or "nan" in (given.codes or ()):
            return given
        return field.fills(given, False)[0].apply(given)

    def single_inputs(self) -> Iterator[Input]:
        """What each column usually becomes: a number, its dummies, or an age."""
        for field in self.usable:
            plain = Input(name=field.name, column=field.name)
            made = [habit.apply(plain) for habit in field.readings[: 1 + (len(field.counts) == 2)]]
            made += dummies_of(field) if 2 < len(field.counts) <= 30 and not field.is_amount else ()
            made += [habit.apply(plain) for habit in field.ages * field.numeric]
            yield from map(self.with_fill, made)

    def _in_its_units(self, slot: int, given: Input, scaling: Scaling) -> Input:
        traces = self.trials.traces[slot]
        if given.keeps_cells and any(contradicts(t, self._sample.summary(given)) for t in traces):
            for habit in self.fields[given.columns[0]].other_units:
                if self.misfit(slot, other := habit.apply(given), scaling) <= FITS:
                    why = grounds(
                        Phrase("The scaler's statistics fit the column only in these units.")
                    )
                    return replace(other, source="guessed", why=why)
        return given

    def _takes_cells(self, inputs: Inputs) -> bool:
        whole = ~np.any([self._sample.gaps(each) for each in inputs], axis=0)
        rows = self._sample.order[whole[self._sample.order]] if whole.any() else self._sample.order
        coded = any(self.fields[each.columns[0]].is_coded for each in inputs)
        if coded and not self.trials.has_steps:  # it would take the level "2" for a number
            return False
        if all(self.fields[each.columns[0]].numeric for each in inputs):
            return not any(field.is_coded for field in self.fields.values())
        return any(
            self.trials.takes(inputs, rows[at : at + 2]) for at in range(0, min(len(rows), 6), 2)
        )

    def _takes_words(self, slot: int) -> bool:
        final = self.trials.final
        if library_of(final) == "catboost" and not self.trials.has_steps:
            return slot in final.get_cat_feature_indices()
        return slot in self.trials.levels

    def _completed(self, inputs: Inputs, scaling: Scaling) -> tuple[Input, ...]:
        found = list(inputs)
        for slot in (at for at, each in enumerate(inputs) if not each.settled):
            used = {key for each in found for key in each.columns}
            spare = [field.name for field in self.usable if field.name not in used]
            found[slot] = self._derived(slot, found[slot].name, spare, scaling) or found[slot]
        return tuple(found)

    def _derived(self, slot: int, name: str, spare: list[str], scaling: Scaling) -> Input | None:
        traces = self.trials.traces[slot]
        telling = any(each.kind not in ("cuts", "rows") or len(each.marks) > 4 for each in traces)
        renames = bool(traces) and not self.trials.has_steps  # a pipeline's user is asked

        def best(candidates: Iterator[Input]) -> tuple[float, Input | None]:
            ready = (self.with_fill(self._as_number(slot, each, scaling)) for each in candidates)
            costs = ((self.misfit(slot, each, scaling), each) for each in ready)
            return min(costs, key=lambda pair: pair[0], default=(np.inf, None))

        hinted = (each for each in suggested(name, self.fields, spare) if renames or each.formula)
        cost, found = best(hinted)
        why = grounds(Phrase("Its name suggests this."))
        if cost > FITS and telling and renames:
            other_cost, other = best(self._unhinted(name, spare))
            if other_cost < min(FITS, cost):
                found, why = (
                    other,
                    grounds(
                        Phrase("Of all that was tried, only this fits what the model remembers.")
                    ),
                )
        if found is None:
            return None
        data = self._sample.summary(scaling.of(slot, found, self._sample))
        if not data.count or any(contradicts(trace, data) for trace in traces):
            return None
        return replace(found, source="guessed", why=why)

    def _unhinted(self, name: str, spare: list[str]) -> Iterator[Input]:
        for key in spare:
            yield (plain := Input(name=name, column=key))
            yield from (habit.apply(plain) for habit in self.fields[key].rare_readings)
        for field in self.usable:
            if not field.is_amount and len(field.levels) <= 30:
                yield from (replace(each, name=name) for each in dummies_of(field))
        amounts = [f for f in self.usable if f.numeric and len(f.counts) > 2][:12]
        yield from (habit.apply(Input(name=name)) for field in amounts for habit in field.logs)
        terms = [field.term for field in amounts]
        for first, second in combinations(terms, 2):
            forms = ("{} + {}", "{} * {}", "log({} + {})")
            yield from (Input(name=name, formula=form.format(first, second)) for form in forms)
        for first, second in permutations(terms, 2):
            forms = ("{} / {}", "{} - {}", "{} / ({} + 1)")
            yield from (Input(name=name, formula=form.format(first, second)) for form in forms)

    def _as_number(self, slot: int, given: Input, scaling: Scaling) -> Input:
        """A column in the usual reading that suits this input best."""
        if not given.keeps_cells or self._takes_words(slot):
            return given
        habits = self.fields[given.columns[0]].readings
        if not habits:  # such as a name or an ID
            return given
        if len(habits) == 1 or not self.trials.traces[slot]:
            return habits[0].apply(given)
        if (key := (slot, given.key, scaling)) not in self._usual:
            usual = [habit for habit in habits if habit.prior < habits[0].prior + 3.6]
            options = [(habit.prior, habit.apply(given)) for habit in usual]
            costs = [p + self.misfit(slot, self.with_fill(each), scaling) for p, each in options]
            self._usual[key] = options[int(np.argmin(costs))][1]
        return replace(self._usual[key], name=given.name)

    def _read(self, layout: InputLayout, scaling: Scaling) -> Hypothesis:
        inputs = [self._as_number(slot, each, scaling) for slot, each in enumerate(layout.inputs)]
        return Hypothesis(self.trials, tuple(inputs), scaling, layout.prior + scaling.prior, False)

    def _assigned(self, scaling: Scaling) -> Hypothesis:
        """Each input gets the column or dummy that fits what the model remembers of it."""
        width, pool = len(self.trials.names), []
        for field in self.usable:
            pool.append(Input(name=field.name, column=field.name))
            if not field.is_amount and 2 < len(field.levels) <= 30:
                pool += dummies_of(field)
        blank = [Input(name=name) for name in numbered_names(width)]
        if width * len(pool) > 5000:
            return Hypothesis(self.trials, tuple(blank), scaling, np.inf, False)
        read = [[self._as_number(slot, each, scaling) for each in pool] for slot in range(width)]
        costs = np.array(
            [
                [self.misfit(at, self.with_fill(each), scaling) for each in candidates]
                for at, candidates in enumerate(read)
            ]
        ).reshape(width, len(pool))
        apart = np.abs(np.linspace(0, 1, width)[:, None] - np.linspace(0, 1, len(pool))) ** 2
        for slot, place in zip(*linear_sum_assignment(costs + apart), strict=True):
            data = self._sample.summary(scaling.of(slot, read[slot][place], self._sample))
            if not any(contradicts(trace, data) for trace in self.trials.traces[slot]):
                blank[slot] = read[slot][place]
        return Hypothesis(
            self.trials, self._completed(blank, scaling), scaling, scaling.prior + 8, False
        )

    def _stands(self, draft: Hypothesis) -> bool:
        """Whether the file is just the inputs, and nothing rules out their order in it."""
        pairs = zip(draft.scaled, self.trials.traces, strict=True)
        wrong = (contradicts(t, self._sample.summary(one)) for one, kept in pairs for t in kept)
        return draft.cost < 0 and any(self.trials.traces) and not any(wrong)

    def _misfits_of(self, draft: Hypothesis) -> list[float]:
        return [
            self.misfit(slot, self.with_fill(each), draft.scaling) if each.settled else np.inf
            for slot, each in enumerate(draft.inputs)
        ]

    def _misfit(self, draft: Hypothesis) -> float:
        return sum(self._misfits_of(draft))

    def _best(self, drafts: list[Hypothesis]) -> Hypothesis:
        trials = self.trials
        drafts = [
            replace(draft, cost=draft.cost + self._misfit(draft))
            for draft in drafts
            if draft.scaling.kind is None or is_called_for(draft.scaling, draft.inputs, trials)
        ] or drafts[:1]
        drafts.sort(key=lambda draft: draft.cost)
        drafts = [draft for draft in drafts if draft.cost <= drafts[0].cost + 40]
        drafts = drafts[: max(_MOST_TRIED // len(trials.halves[0]), 1)]
        if not drafts[0].named:
            first = self.filled(drafts[0].inputs)
            kept = any(self._sample.gaps(each).any() for each in first)  # the model takes gaps
            fill = self.filled if kept else lambda inputs: tuple(map(self.with_fill, inputs))
            drafts = [replace(draft, inputs=fill(draft.inputs)) for draft in drafts]
        return self._best_of(drafts)

    def _best_of(self, drafts: list[Hypothesis]) -> Hypothesis:
        """Chosen on one half of the rows, and confirmed on the other."""
        trials = self.trials
        if len(drafts) == 1:
            return drafts[0]
        gains = self._gains(drafts, 0)
        ranked = sorted(range(len(drafts)), key=lambda at: drafts[at].cost - gains[at])
        finalists = [0, *(at for at in ranked[:_FINALISTS] if at)]
        totals = {}
        for at, second in zip(
            finalists, self._gains([drafts[at] for at in finalists], 1), strict=True
        ):
            both = gains[at] + second
            totals[at] = drafts[at].cost - (both if min(gains[at], second) > 0 else min(both, 0))
        winner, *others = sorted(totals, key=totals.__getitem__)
        bare = [at for at in ranked if drafts[at].scaling.kind is None]
        invented = drafts[winner].scaling.kind is not None and not any(trials.traces)
        if invented and bare and not self._needs_scaling(drafts[winner], drafts[bare[0]]):
            return self._best_of([drafts[at] for at in sorted(bare)])
        return replace(drafts[winner], lead=totals[others[0]] - totals[winner])

    def _needs_scaling(self, scaled: Hypothesis, bare: Hypothesis) -> bool:
        """Scaling tames any overconfident model, so that alone is no evidence of a lost scaler."""
        trials = self.trials
        scores = [trials.scores(each.scaled, 1) for each in (bare, scaled)]
        if scores[0] is None or trials.target is None:
            return scores[0] is None
        before, after = (trials.losses(each, 1) for each in scores)
        stuck = trials.model.classes is None or is_saturated(trials.model, scores[0])
        lead = gain(before, after)
        works = trials.losses(scores[1], 1, strict=True).sum() < -_CLEAR
        return bool(works and lead > (-_CLEAR if stuck else _CLEAR))

    def _gains(self, drafts: Sequence[Hypothesis], half: int) -> list[float]:
        """Of each over the first."""
        scaled = [draft.scaled for draft in drafts]
        scores = self.trials.variations(scaled[0], scaled, half)
        losses = [self.trials.losses(each, half, strict=True) for each in scores]
        return [gain(losses[0], each) for each in losses]
