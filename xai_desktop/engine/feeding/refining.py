"""Settling each doubtful step of a draft by the evidence, and saying how sure it is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.drafts import FITS, Drafter
from xai_desktop.engine.feeding.habits import RARE, Field, Habit, setting
from xai_desktop.engine.feeding.lost_scalers import recovered
from xai_desktop.engine.feeding.misfit import proves_origin
from xai_desktop.engine.feeding.proving import Proof
from xai_desktop.engine.feeding.trials import gain
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.grounds import grounds
from xai_desktop.messages import Message, Phrase

_ROUNDS = 4
_SETTLED = 5.0  # nats by which every usual reading must lose
_HOPELESS = 15.0  # a reading whose prior and misfit are worse by this is not scored
_MARKERS = (-999, -9999, -99, -1, 999, 9999, 0)


class OpenStep(NamedTuple):
    """One step that could be otherwise."""

    slots: tuple[int, ...]
    habits: list[Habit]
    fills: bool = False


class Rival(NamedTuple):
    inputs: list[Input]
    prior: float  # above that of the present reading
    evidence: float  # in its favour
    moved: Floats | None  # how far it moves each score that was tried

    @property
    def merit(self) -> float:
        return self.evidence - self.prior


class Refiner:
    def __init__(self, drafter: Drafter, proof: Proof) -> None:
        draft, self._proof = proof.draft, proof
        self._drafter, self._draft, self._trials = drafter, draft, draft.trials
        self._sample, self._scaling = draft.trials.sample, draft.scaling
        self.inputs = list(draft.inputs)
        self._takes_gaps = [each.fill is None and each.keeps_cells for each in draft.inputs]

    def settled(self) -> list[Input]:
        proven = self._proof.proven
        for turn in range(_ROUNDS + 1):
            choices = [one for one in self._choices() if {*one.slots} - {*proven}]
            rivals = self._rivals(choices)
            merits = [max((each.merit for each in group), default=0.0) for group in rivals]
            better = [at for at in np.argsort(merits)[::-1] if merits[at] > 1e-6]
            if not better or turn == _ROUNDS:
                break
            for at in better:
                (group,) = [rivals[at]] if at == better[0] else self._rivals([choices[at]])
                best = max(group, key=lambda each: each.merit, default=None)
                if best and best.merit > 1e-6:
                    self.inputs = best.inputs
        found = [self._placed(slot) for slot in range(len(self.inputs))]
        for choice, group in zip(choices, rivals, strict=True):
            for slot in choice.slots:
                found[slot] = self._judged(slot, found[slot], choice, group)
        for slot in (at for at in self._proof.refuted if found[at].source != "guessed"):
            why = grounds(
                Phrase("The model's training rows had other values here."),
                Phrase("What changed them is not known."),
            )
            found[slot] = replace(found[slot], source="guessed", why=why)
        found = [proven.get(slot, each) for slot, each in enumerate(found)]
        return recovered(self._scaling, found, self._trials, proven)

    def _choices(self) -> Iterator[OpenStep]:
        by_field: dict[tuple[Field, int], list[int]] = {}  # dummies share their fill
        used = {key for each in self.inputs for key in each.columns}
        spare = [field for field in self._drafter.usable if field.name not in used][:12]
        for slot, given in enumerate(self.inputs):
            if field := self._drafter.field_of(given):
                by_field.setdefault((field, slot if given.equals is None else -1), []).append(slot)
                if slot in self._proof.proven:
                    continue
                if habits := self._readings(slot, given, field):
                    yield OpenStep((slot,), habits)
                if not self._draft.named and given.equals is None and spare:
                    others = [self._instead(other, 2.0) for other in spare if other.numeric]
                    yield OpenStep((slot,), [Habit(lambda old: old, 0.0), *others])
        for (field, _), slots in by_field.items():
            given = self.inputs[slots[0]]
            if any(self.inputs[slot].is_gap_dummy for slot in slots):
                self.inputs[:] = [
                    replace(one, fill=None) if at in slots else one
                    for at, one in enumerate(self.inputs)
                ]
                continue
            habits = [Habit(lambda old: replace(old, missing=(), fill=None), 0.0)]
            if self._takes_gaps[slots[0]] and self._trials.fills_gaps and field.has_gaps:
                continue
            if field.has_gaps or (given.fill is not None and given.missing != (0,)):
                habits = field.fills(given, self._takes_gaps[slots[0]])
            if given.keeps_cells and (given.missing == (0,) or self._is_off(slots[0])):
                habits = habits + field.zeros_as_gaps
            if habits[1:] and not (given.missing and given.fill is None):
                yield OpenStep(tuple(slots), habits, fills=True)
        yield from self._markers()

    def _readings(self, slot: int, given: Input, field: Field) -> list[Habit]:
        dummy = given.equals is not None or len(given.codes or ()) == 1  # also of a sparse matrix
        if dummy or (given.keeps_cells and not field.numeric):
            return []
        if given.formula is not None and given.formula[:4].isdigit():
            return [habit._replace(prior=0.0) for habit in field.ages]
        if given.formula is not None and given.source == "guessed":  # from its name
            return []
        if given.formula is not None and "<" in given.formula:  # a band
            return []
        habits = [*field.readings, *(() if field.is_coded else field.swaps(given))]
        if self._is_off(slot) or given.key not in {each.apply(given).key for each in habits}:
            habits += [each for each in field.rare_readings if self._suits(slot, each.apply(given))]
        if not any(self._trials.traces) and self._trials.target and self._scaling.kind is None:
            bare = self._trials.model.estimator is not None and not self._trials.has_steps
            habits += [log._replace(prior=log.prior + 15) for log in field.logs * bare]
        return habits if habits[1:] else []

    def _suits(self, slot: int, rare: Input) -> bool:
        """A rare reading has to fit what the model remembers, not just to be less far off."""
        if not self._trials.traces[slot] or (rare.codes and self._trials.has_steps):
            return False
        return self._drafter.misfit(slot, self._drafter.with_fill(rare), self._scaling) <= FITS

    def _instead(self, field: Field, prior: float) -> Habit:
        made = self._drafter.with_fill(Input(name=field.name, column=field.name))
        return Habit(lambda old: made, prior)

    def _markers(self) -> Iterator[OpenStep]:
        """XGBoost's own file does not say which value stood for a gap: 0, in a sparse matrix."""
        trials, sample = self._trials, self._sample
        taught = [
            at for at, traces in enumerate(trials.traces) if any(one.saw_gaps for one in traces)
        ]
        if not taught or not is_a(trials.final, "Booster") or trials.steps:
            return
        plain = [replace(each, missing=()) for each in self.inputs]
        columns = np.column_stack([sample.numbers(each) for each in plain])
        habits = [setting(0.0, missing=())]
        for marker in _MARKERS:
            marked = (columns == marker).any(axis=0)
            if marked[taught].mean() > 0.9 and not np.isnan(columns[:, taught]).any():
                evident = len(taught) >= 3 or abs(marker) > 1
                habits.append(Habit(partial(_marked, marker=marker), -2.0 if evident else 1.0))
        if habits[1:]:
            habits[0] = Habit(lambda old: _marked(old, None), 0.0)
            yield OpenStep(tuple(range(len(self.inputs))), habits)

    def _is_off(self, slot: int) -> bool:
        return self._drafter.misfit(slot, self.inputs[slot], self._scaling) > FITS

    def _rivals(self, choices: Sequence[OpenStep]) -> list[list[Rival]]:
        """The other readings of each choice, with the evidence for them."""
        found = [self._unscored(choice) for choice in choices]
        base = self._scaling.of_all(self.inputs, self._sample)
        waiting = [
            (group, at)
            for group in found
            for at, one in enumerate(group)
            if one.merit > -_HOPELESS - one.prior
        ]
        first: dict[int, float] = {}
        for half in (0, 1):
            candidates = [self._scaled(base, group[at].inputs) for group, at in waiting]
            usual = self._trials.scores(base, half) if candidates else None
            if usual is None:
                break
            before, promising = self._trials.losses(usual, half), []
            answers = self._trials.variations(base, candidates, half)
            for (group, at), scores in zip(waiting, answers, strict=True):
                rival, won = group[at], gain(before, self._trials.losses(scores, half))
                moved = None if scores is None else np.abs(scores - usual).max(axis=1)
                if half == 0:
                    first[id(rival.inputs)] = won
                    # It is chosen on this half, but counts for nothing until the other agrees.
                    group[at] = rival._replace(evidence=rival.evidence + min(won, 0), moved=moved)
                    if (
                        won > 0
                        or group[at].merit > 0
                        or (self._trials.is_quick and won > -_SETTLED)
                    ):
                        promising.append((group, at))
                else:
                    earlier = first[id(rival.inputs)]
                    both = earlier + won if min(earlier, won) > 0 else min(earlier + won, 0)
                    both = self._as_fitted(base, rival, both) if both > -_SETTLED else both
                    group[at] = rival._replace(evidence=rival.evidence - min(earlier, 0) + both)
            waiting = promising if half == 0 and self._trials.target else []
        return found

    def _as_fitted(self, base: list[Input], rival: Rival, won: float) -> float:
        """A better code than its author's helps a linear model, but does not suit its weights."""
        if (now := self._trials.overlooked(base)) is None:
            return won
        then = self._trials.overlooked(self._scaled(base, rival.inputs))
        return won if then is None else min(won, now - then)

    def _unscored(self, choice: OpenStep) -> list[Rival]:
        def misfit(inputs: Sequence[Input]) -> float:
            return sum(self._drafter.misfit(at, inputs[at], self._scaling) for at in choice.slots)

        def fingerprint(inputs: Sequence[Input]) -> int:
            values = (self._sample.values(inputs[at]) for at in choice.slots)
            return hash(
                tuple(one.tobytes() if one.dtype != object else tuple(one) for one in values)
            )

        options: dict[int, tuple[float, list[Input]]] = {}
        for habit in sorted(choice.habits, key=lambda habit: habit.prior):
            inputs = [
                habit.apply(one) if at in choice.slots else one
                for at, one in enumerate(self.inputs)
            ]
            options.setdefault(fingerprint(inputs), (habit.prior, inputs))
        prior, now = options.pop(fingerprint(self.inputs), (RARE, None))[0], misfit(self.inputs)
        return [Rival(one, p - prior, now - misfit(one), None) for p, one in options.values()]

    def _scaled(self, base: list[Input], inputs: list[Input]) -> list[Input]:
        return [
            base[at] if one is self.inputs[at] else self._scaling.of(at, one, self._sample)
            for at, one in enumerate(inputs)
        ]

    def _placed(self, slot: int) -> Input:
        """How sure it is that this column feeds this input."""
        given = self.inputs[slot]
        if self._scaling.stated and self._scaling.of(slot, given, self._sample).is_scaled:
            scaled = Phrase("“{file}” scales it.", file=self._scaling.stated_by)
            given = replace(given, why=grounds(given.why, scaled))
        if self._draft.named:
            if given.source == "guessed" and self._is_proven(slot):
                return replace(
                    given,
                    source="matched",
                    why=grounds(Phrase("The model remembers just these values.")),
                )
            return given
        if self._is_proven(slot) or (
            self._is_telling(slot) and not self._is_off(slot) and self._draft.lead > _SETTLED
        ):
            why = grounds(
                Phrase(
                    "The model names no inputs, and its statistics for this one fit this column."
                )
            )
            return replace(given, source="matched", why=why)
        why = grounds(
            Phrase("The model names no inputs."),
            Phrase("This order is the usual one that fits best."),
        )
        return replace(given, source="guessed", why=why)

    def _judged(self, slot: int, given: Input, choice: OpenStep, rivals: list[Rival]) -> Input:
        if given.source == "guessed" and (self._draft.named or not rivals):
            return given
        now = self.inputs[slot]
        stated = next(
            (h.stated_by for h in choice.habits if h.stated_by and h.apply(now) == now), ""
        )
        if stated:
            coded = Phrase("“{file}” gives the codes.", file=stated)
            return replace(given, why=grounds(given.why, coded))
        close = [
            rival
            for rival in rivals
            if (rival.evidence > -_SETTLED if rival.prior < RARE else rival.merit > -2)
            and self._sample.differ(now, rival.inputs[slot]).any()
            and (rival.moved is None or rival.moved.any() or choice.fills)
        ]
        rival = max(close, key=lambda each: each.merit, default=None)
        if rival is None and now.keeps_cells and now.fill is None and not now.missing:
            # scikit-learn's forests take gaps whether or not they were trained with any.
            unsure = choice.fills and self._drafter.fields[now.columns[0]].has_gaps
            forest = is_a(self._trials.final, "BaseForest", "BaseDecisionTree")
            if not (unsure and forest and not self._trials.has_steps and not self._trials.steps):
                return given
        elif rival is None and self._is_complete(slot, choice):
            if given.source == "guessed":
                return given
            alone = Phrase("The evidence rules out every other reading that was tried.")
            return replace(given, source="matched", why=grounds(given.why, alone))
        why = grounds(Phrase("Nothing states this step."))
        if rival := rival or max(rivals, key=lambda each: each.merit, default=None):
            why = grounds(self._alternative(rival, slot))
        return replace(given, source="guessed", why=why)

    def _is_complete(self, slot: int, choice: OpenStep) -> bool:
        """Whether the right reading must be among those that were tried."""
        given = self.inputs[slot]
        if given.equals is not None or self._is_proven(slot, exactly=True):
            return True
        if choice.fills or given.missing or self._is_off(slot):
            return False
        if given.codes is not None:
            return len(given.codes) <= 4 and bool(self._trials.traces[slot])
        return self._is_proven(slot) or (given.formula or "number(").startswith("number(")

    def _is_proven(self, slot: int, exactly: bool = False) -> bool:
        data = self._sample.summary(self._scaling.of(slot, self.inputs[slot], self._sample))
        traces = [one for one in self._trials.traces[slot] if one.kind == "moments" or not exactly]
        return any(proves_origin(trace, data) for trace in traces)

    def _is_telling(self, slot: int) -> bool:
        traces = self._trials.traces[slot]
        return any(each.kind == "moments" or np.ptp(each.marks) > 1 for each in traces)

    def _alternative(self, rival: Rival, slot: int) -> Message:
        steps = rival.inputs[slot].words
        if rival.moved is None or not rival.moved.any():
            return Phrase("It could also be {steps}.", steps=steps)
        most = float(rival.moved.max())
        return Phrase(
            "It could also be {steps}, which would move {share:percent,0} of the scores, by up to "
            "{size}.",
            steps=steps,
            share=np.mean(rival.moved > 0),
            size=Phrase("{points:number,2} points", points=100 * most)
            if self._trials.model.units == "probability"
            else Phrase("{value:number,2}", value=most),
        )


def _marked(given: Input, marker: float | None) -> Input:
    """With `marker`, as the model would get it, turned into a gap."""
    if marker is None:
        return replace(given, missing=()) if given.keeps_cells else given
    why = grounds(
        Phrase("The trees learnt of gaps where the data has {value}.", value=marker),
        Phrase("XGBoost's file does not say more."),
    )
    if given.keeps_cells:
        return replace(given, missing=(marker,), source="guessed", why=why)
    if given.equals is not None and marker == 0:
        return replace(
            given, equals=None, codes={str(given.equals): 1.0}, source="guessed", why=why
        )
    return given
