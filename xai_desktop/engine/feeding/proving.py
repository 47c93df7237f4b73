"""Proving a draft, or putting it right, by making the model's training rows again from the data."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, tee

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.drafts import FITS, Drafter, Hypothesis
from xai_desktop.engine.feeding.habits import RARE, Field
from xai_desktop.engine.feeding.scaling import Scaling
from xai_desktop.engine.feeding.splits import Split, splits
from xai_desktop.engine.feeding.traces import Route, routed_steps
from xai_desktop.engine.feeding.witnesses import Witness, witnesses_of
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.grounds import grounds
from xai_desktop.messages import Message, Phrase

_MOST_CELLS = 1_000_000
_MOST_TRIALS, _MOST_TRIED_CELLS = 1200, 30_000_000
_MOST_WITNESSES = 4
Change = Mapping[int, Input]


@dataclass(frozen=True, eq=False)
class Proof:
    draft: Hypothesis
    proven: Mapping[int, Input] = field(default_factory=dict)  # each says how sure it is
    refuted: frozenset[int] = frozenset()  # the training values were others than these
    what: Message | None = None  # that the training rows give, if they were found

    @property
    def is_open(self) -> bool:
        """Whether more than a fill is left for another witness to settle."""
        return any(one.source == "guessed" and one.fill is None for one in self.proven.values())


def proved(drafter: Drafter, draft: Hypothesis) -> Proof:
    proof = Proof(draft)
    # Evidence is optional: an object that is not as expected just gives less of it.
    with suppress(AttributeError), warnings.catch_warnings(action="ignore"):
        for witness, routes in _witnesses(draft):
            proof = _heard(drafter, proof, witness, routes)
            if len(proof.proven) == len(draft.inputs) and not proof.is_open:
                break
    return proof


def reproduced(draft: Hypothesis) -> Message | None:
    """What some of the rows give exactly, prepared just so. Those are the training rows."""
    trials = draft.trials
    with suppress(AttributeError), warnings.catch_warnings(action="ignore"):
        for witness, routes in _witnesses(draft):
            if not witness.needs_split:  # enough other rows would satisfy it too
                continue
            features = _features(draft, routes)
            possible = splits(trials.sample.table, trials.classes, witness.count)
            for split in witness.located(features, possible)[0][:1]:
                errors = witness.errors(features[split.training], split.training)
                if errors.max() <= witness.tolerance and np.any(witness.tested):
                    return witness.what
    return None


def _witnesses(draft: Hypothesis) -> Iterator[tuple[Witness, list[Route]]]:
    trials = draft.trials
    sample, width = trials.sample, len(draft.inputs)
    tidy = trials.has_steps and all(
        each.keeps_cells and not (any(t.saw_no_gaps for t in traces) and sample.gaps(each).any())
        for each, traces in zip(draft.inputs, trials.traces, strict=True)
    )
    if tidy or not sample.is_whole or len(sample.table) * width > _MOST_CELLS:
        return
    steps = routed_steps(trials.chain, width)
    found = ((w, routes) for s, routes in steps for w in witnesses_of(s, trials.outcomes))
    yield from islice(found, _MOST_WITNESSES)


def _heard(drafter: Drafter, proof: Proof, witness: Witness, routes: list[Route]) -> Proof:
    trials, draft = proof.draft.trials, proof.draft
    possible = tee(splits(trials.sample.table, trials.classes, witness.count))
    found, heard = proof, np.empty(0, np.intp)
    for last, candidates in enumerate(possible):  # the second time, with the inputs less wrong
        likeliest, sure = witness.located(_features(draft, routes), candidates)
        if not likeliest or np.array_equal(likeliest[0].training, heard):
            break
        heard = likeliest[0].training
        search = _Descent(drafter, found, witness, routes, likeliest[0])
        search.descend(thoroughly=sure or not witness.needs_split or bool(last))
        if search.is_exact or (sure and (last or not likeliest[0].by_likeness)):
            return search.proof()
        draft = search.draft
        if sure:
            found = replace(proof, draft=draft)
    return search.proof() if len(heard) and sure else proof


def _features(draft: Hypothesis, routes: list[Route]) -> Floats:
    scaled, sample = draft.scaled, draft.trials.sample
    return np.column_stack([route.of(sample.numbers(scaled[route.input])) for route in routes])


class _Descent:
    """Changes one input at a time, for as long as the witness's errors fall."""

    def __init__(
        self, drafter: Drafter, earlier: Proof, witness: Witness, routes: list[Route], split: Split
    ) -> None:
        self._drafter, self._earlier, self._witness = drafter, earlier, witness
        self._routes, self._split, self._draft = routes, split, earlier.draft
        self._sample, self._inputs = earlier.draft.trials.sample, list(earlier.draft.inputs)
        self._slots = np.array([route.input for route in routes])
        cells = len(split.kept) * len(routes) * witness.effort
        self._trials_left = min(_MOST_TRIALS, _MOST_TRIED_CELLS // cells)
        self._seen: dict[str, list[Field]] = {}
        self._scaling = self._draft.scaling
        self._rescale()

    @property
    def is_exact(self) -> bool:
        return bool(self._errors.max() <= self._witness.tolerance)

    @property
    def draft(self) -> Hypothesis:
        return replace(self._draft, inputs=tuple(self._inputs), scaling=self._scaling)

    def descend(self, thoroughly: bool) -> None:
        for thorough in (False, True)[: 1 + thoroughly]:
            while not self.is_exact and self._improved(thorough):
                self._rescale()

    def proof(self) -> Proof:
        witness, earlier = self._witness, self._earlier
        wrong = {*self._slots[self._errors > witness.tolerance].tolist()}
        right = {*self._slots[np.ones(len(self._slots), bool) & witness.tested].tolist()} - wrong
        if wrong and not witness.separate:  # errors spread, so only the largest names its cause
            right, wrong = set(), {int(self._slots[self._errors.argmax()])}
        for slot in {*self._slots.tolist()} - right if not self.is_exact else ():
            undone = {slot: earlier.draft.inputs[slot]}
            if self._error_of(slot, self._errors) > 0.3 * self._error_of(slot, self._tried(undone)):
                self._apply(undone)  # only less wrong
        right -= earlier.refuted  # a later witness may just be less sharp
        proven = {slot: self._judged(slot) for slot in right if not self._is_sure(slot)}
        refuted = frozenset((wrong | earlier.refuted) - {*earlier.proven})
        what = witness.what if witness.needs_split else earlier.what
        return Proof(self.draft, {**earlier.proven, **proven}, refuted, what)

    def _rescale(self) -> None:
        """A lost scaler was fitted before the split, or after it."""
        scalings = [self._scaling]
        if self._scaling.kind is not None:
            every = self._sample.order
            scalings = [replace(self._scaling, rows=rows) for rows in (*self._split[:2], every)]
        found: list[tuple[Scaling, Floats, Floats]] = []
        for scaling in scalings:
            draft = replace(self._draft, inputs=tuple(self._inputs), scaling=scaling)
            features = _features(draft, self._routes)[self._split.training]
            found.append((scaling, features, self._witness.errors(features, self._split.training)))
        self._scaling, self._features, self._errors = min(found, key=lambda one: one[2].sum())

    def _improved(self, thorough: bool) -> bool:
        improved, tolerance = False, self._witness.tolerance
        for feature in np.argsort(-self._errors):
            slot = int(self._slots[feature])
            settled = self._errors[feature] <= tolerance and self._witness.separate
            if settled or self.is_exact or self._is_sure(slot):
                continue
            now = self._errors.sum()
            least = now - 0.03 * self._errors[feature] - tolerance / 100
            best: Change | None = None
            for _, change in self._changes(slot, thorough):
                if self._trials_left > 0 and (total := self._tried(change).sum()) < least:
                    best, least = change, total - 0.03 * (now - total) * (total > tolerance)
                    least -= tolerance / 100
            if best is not None:
                self._apply(best)
                improved = True
        return improved

    def _columns(self, change: Change) -> dict[int, Floats]:
        found = {}
        for slot, given in change.items():
            values = self._sample.numbers(given)
            center, scale = self._scaling.center_and_scale(slot, given, self._sample)
            for feature in np.flatnonzero(self._slots == slot).tolist():
                scaled = (values[self._split.training] - center) / scale
                found[feature] = self._routes[feature].of(scaled)
        return found

    def _tried(self, change: Change) -> Floats:
        features = self._features.copy()
        for feature, values in self._columns(change).items():
            features[:, feature] = values
        if np.array_equal(features, self._features):
            return self._errors
        self._trials_left -= 1
        return self._witness.errors(features, self._split.training)

    def _apply(self, change: Change) -> None:
        self._errors = self._tried(change)
        for feature, values in self._columns(change).items():
            self._features[:, feature] = values
        for slot, given in change.items():
            self._inputs[slot] = given

    def _error_of(self, slot: int, errors: Floats) -> float:
        return float(errors[self._slots == slot].sum())

    def _changes(self, slot: int, thorough: bool) -> Iterator[tuple[float, Change]]:
        """Each with its prior cost."""
        given, drafter = self._inputs[slot], self._drafter
        if source := drafter.field_of(given):
            yield from self._fills(slot, source, thorough)
            if given.equals is None and (source.numeric or not given.keeps_cells):
                habits = [
                    *source.readings,
                    *source.swaps(given),
                    *(source.rare_readings * thorough),
                ]
                habits += source.other_units * (thorough and self._witness.separate)
                for habit in habits if not source.is_coded else ():
                    made = habit.apply(given)
                    yield habit.prior, {slot: made if made.fill else drafter.with_fill(made)}
            cells, bare = source.values.iloc[self._split.training], self._draft.inputs[slot]
            for feature in np.flatnonzero(self._slots == slot)[
                : thorough and not self._is_lost(slot)
            ]:
                start = bare if given.formula and bare.column == source.name else given
                solved = self._witness.solved(feature, start, cells, self._routes[feature].back)
                yield from ((RARE, {slot: each}) for each in solved)
        if thorough and (not self._draft.named or given.source == "guessed"):
            for other in self._others:
                yield RARE, {slot: replace(other, name=given.name) if self._draft.named else other}

    def _fills(self, slot: int, source: Field, thorough: bool) -> Iterator[tuple[float, Change]]:
        given = self._inputs[slot]
        alike = [slot]
        if given.equals is not None:
            dummies = ((at, one) for at, one in enumerate(self._inputs) if one.equals is not None)
            alike = [at for at, each in dummies if each.column == given.column]
            if any(self._inputs[at].is_gap_dummy for at in alike):
                yield 0.0, {at: replace(self._inputs[at], fill=None) for at in alike}
                return
        if not (thorough or source.has_gaps or given.fill is not None):
            return
        if source.name not in self._seen:
            some = (rows for rows in self._split[1::-1] if len(rows) < len(source.values))
            parts = (source.values.iloc[rows] for rows in some)
            self._seen[source.name] = [
                source,
                *(Field(part) for part in parts if part.notna().any()),
            ]
        for part in self._seen[source.name] if source.has_gaps or given.fill is not None else ():
            for habit in part.fills(given, False):
                yield habit.prior, {at: habit.apply(self._inputs[at]) for at in alike}
        for part in self._seen[source.name] if given.keeps_cells and thorough else ():
            yield from ((habit.prior, {slot: habit.apply(given)}) for habit in part.zeros_as_gaps)

    @cached_property
    def _others(self) -> list[Input]:
        """What else could feed an input whose column is not known."""
        found = chain(self._draft.inputs, self._drafter.single_inputs())
        return list({each.key: each for each in found}.values())

    def _judged(self, slot: int) -> Input:
        """It is right for the training rows. Another reading may be too, and differ elsewhere."""
        given, most = self._inputs[slot], 2 * self._errors.sum() + self._witness.tolerance / 100
        if self._witness.separate:
            most = self._errors.sum() + self._witness.tolerance
        earlier = self._draft.inputs[slot]
        rivals = [change for prior, change in self._changes(slot, False) if prior < RARE]
        if not self._draft.named and self._draft.trials.traces[slot]:
            most_misfit = self._drafter.misfit(slot, given, self._draft.scaling) + FITS
            costs = ((self._drafter.misfit(slot, o, self._draft.scaling), o) for o in self._others)
            rivals += [{slot: other} for cost, other in costs if cost < most_misfit]
        for change in rivals if given != earlier or not self._is_passed_on(given) else ():
            if self._sample.differ(given, change[slot]).any() and self._tried(change).sum() <= most:
                why = grounds(
                    Phrase(
                        "The training rows bear this out, but also {steps}.",
                        steps=change[slot].words,
                    )
                )
                return replace(given, source="guessed", why=why)
        source = self._drafter.field_of(given)
        plain = given.keeps_cells and given.fill is None and not given.missing
        unchanged = given == earlier and (
            plain or (source and source.is_coded and given.fill is None)
        )
        if self._draft.named and unchanged and given.source == "stated" and not self._is_lost(slot):
            return given
        fitted = "min(" in (given.formula or "") or isinstance(given.fill, float)
        if fitted and not self._witness.is_sharp:
            why = grounds(
                Phrase(
                    "The training rows bear this out, and would a slightly different number too."
                )
            )
            return replace(given, source="guessed", why=why)
        standing, found = self._witness.verdict(len(self._sample.table))
        return replace(given, source=standing, why=grounds(found))

    def _is_passed_on(self, given: Input) -> bool:
        return self._draft.trials.has_steps and self._draft.named and given.keeps_cells

    def _is_sure(self, slot: int) -> bool:
        return slot in self._earlier.proven and self._earlier.proven[slot].source != "guessed"

    def _is_lost(self, slot: int) -> bool:
        return self._scaling.is_lost(slot, self._inputs[slot], self._sample)
