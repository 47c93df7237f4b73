"""Turns the state of a search into frozen snapshots, and its winner into the result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xai_desktop.engine.anchors.bounds import kl_bounds, level_for, tally_bounds
from xai_desktop.engine.anchors.lucb import SEARCH_LEVEL, ranked
from xai_desktop.engine.anchors.trials import Arm, Trials, bounds
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import (
    AnchorResult,
    Candidate,
    Clause,
    Counterexample,
    Phase,
    Round,
    Standing,
)
from xai_desktop.messages import Message, Phrase

_SHOWN = 12
_COUNTEREXAMPLES = 6


def stopped(snapshot: AnchorResult) -> AnchorResult:
    """The best rule so far as a final result, for when the user stops the search."""
    if snapshot.done:
        return snapshot
    text = "The search was stopped, so a wider rule may exist."
    notices = (Notice("stopped", text),) if snapshot.holds else (_not_certified(snapshot),)
    return replace(snapshot, done=True, notices=snapshot.notices + notices)


class Report:
    def __init__(self, trials: Trials, blank: AnchorResult) -> None:
        self.trials, self.blank = trials, blank
        self.parts = trials.neighborhood.parts
        self.leader = Arm((), 1.0)  # the certified rule, or else the most precise so far
        self._rounds: list[Round] = []
        self._arms: Sequence[Arm] = ()
        self._beam: Sequence[Arm] = ()
        self._claimed: tuple[Any, dict[str, Any]] = (None, {})

    def begin(self, phase: Phase, title: Message | str, arms: Sequence[Arm]) -> None:
        self._rounds.append(Round(len(self._rounds), phase, str(title), (), len(arms)))
        self._arms, self._beam = arms, ()

    def offer(self, arm: Arm) -> None:
        if arm is self.leader:
            return
        lower, _ = bounds([arm, self.leader], SEARCH_LEVEL)
        if lower[0] > lower[1]:
            self.leader = arm

    def snapshot(self, sampled: Sequence[Arm], beam: Sequence[Arm] = ()) -> AnchorResult:
        self._beam = beam or self._beam
        self._rounds[-1] = replace(self._rounds[-1], candidates=self._candidates(sampled))
        return replace(
            self.blank,
            **self._claim(self.leader),
            rounds=tuple(self._rounds),
            progress=min(1 - self.trials.left / self.trials.budget, 1.0),
        )

    def conclude(self, arm: Arm) -> Iterator[AnchorResult | None]:
        self.leader = arm
        result = replace(self.snapshot(()), counterexamples=self._counterexamples(arm))
        rows = self.trials.neighborhood.real_rows(arm.rule)
        if rows is not None:
            result = replace(result, real_rows=len(rows))
        if rows is not None and len(rows):
            scores = yield from self.trials.query.outputs(rows)
            result = replace(result, real_precision=float(self.trials.outcome.kept(scores).mean()))
        yield replace(result, done=True, progress=1.0, notices=result.notices + _notices(result))

    def _claim(self, arm: Arm) -> dict[str, Any]:
        test = arm.certificate
        state = (arm, arm.draws, test and test.draws)
        if state == self._claimed[0]:
            return self._claimed[1]
        if test and test.draws:
            precision, lower, draws = test.precision, test.lower, test.draws
        else:
            # The rule was chosen on these very draws, so the bound must hold for every look.
            looks = max(self.trials.looks, 1)
            level = level_for(self.blank.delta / (looks * (looks + 1)))
            precision, lower, draws = arm.precision, float(bounds([arm], level)[0][0]), arm.draws
        claim = {
            "clauses": tuple(Clause(self.parts[held.part], held) for held in arm.rule),
            "certified": bool(test and test.granted) and not self.blank.doubtful,
            "precision": precision,
            "precision_lower": lower,
            "draws": draws,
            "coverage": arm.coverage,
        }
        self._claimed = (state, claim)
        return claim

    def _candidates(self, sampled: Sequence[Arm]) -> tuple[Candidate, ...]:
        tested = [arm for arm in self._arms if arm.certificate and arm.certificate.draws]
        chosen = dict.fromkeys([*tested[-3:], *self._beam, *ranked(self._arms)[:_SHOWN]])
        shown = ranked(list(chosen)[: max(_SHOWN, len(self._beam) + 3)])
        tallies = [arm.certificate if arm.certificate and arm in tested else arm for arm in shown]
        precisions, draws = [t.precision for t in tallies], [t.draws for t in tallies]
        lower, upper = tally_bounds(
            [(t.hits, t.draws) for t in tallies], level_for(self.blank.delta)
        )
        return tuple(
            Candidate(
                rule=arm.rule,
                parts=self.parts,
                precision=precisions[at],
                lower=float(lower[at]),
                upper=float(upper[at]),
                coverage=arm.coverage,
                draws=draws[at],
                state=self._state(arm, arm in sampled),
                parent=arm.parent,
            )
            for at, arm in enumerate(shown)
        )

    def _state(self, arm: Arm, sampled: bool) -> Standing:
        if arm.certificate and arm.certificate.granted:
            return "beam" if self.blank.doubtful else "certified"
        if arm.certificate and sampled:
            return "testing"
        return "beam" if arm in self._beam else "sampling" if sampled else "waiting"

    def _counterexamples(self, arm: Arm) -> tuple[Counterexample, ...]:
        """The distinct failures that differ least from the instance."""
        neighborhood, found = self.trials.neighborhood, {}
        for recipe, scores in arm.failures:
            same = np.isclose(recipe, neighborhood.origin[0], rtol=0, atol=0, equal_nan=True)
            found[recipe.tobytes()] = (tuple(np.flatnonzero(~same).tolist()), recipe, scores)
        nearest = sorted(found.values(), key=lambda item: len(item[0]))[:_COUNTEREXAMPLES]
        return tuple(
            Counterexample(neighborhood.describe(recipe), changed, self.trials.outcome.instead(row))
            for changed, recipe, row in nearest
        )


def _not_certified(result: AnchorResult) -> Notice:
    return Notice(
        "not-certified",
        "{verdict} at {threshold:percent}: this rule is only known to keep the prediction "
        "{lower:percent_at_least} of the time. Try a lower threshold or a larger budget.",
        verdict=Phrase("Not shown to hold") if result.doubtful else Phrase("Not certified"),
        threshold=result.threshold,
        lower=result.precision_lower,
    )


def _notices(result: AnchorResult) -> tuple[Notice, ...]:
    notices = [] if result.holds else [_not_certified(result)]
    if result.holds and not result.clauses:
        text = (
            "The model gives this prediction for nearly all varied inputs, so no condition is "
            "needed to keep it. Raise the threshold, or explain a case with another prediction."
        )
        notices.append(Notice("empty-rule", text))
    if result.coverage == 0:
        text = "None of the {measure} meet this rule: it describes this case only."
        notices.append(Notice("no-coverage", text, measure=result.coverage_measure))
    if result.real_rows and result.real_precision is not None and result.holds:
        _, upper = kl_bounds(result.real_precision, result.real_rows, level_for(result.delta))
        if upper < result.threshold:
            text = (
                "Of the {rows:,} real rows that meet this rule, only {share:percent} get this "
                "prediction. Real rows combine values in ways that the perturbed ones do not, so "
                "go by the lower figure."
            )
            rows, share = result.real_rows, result.real_precision
            notices.append(Notice("real-rows-disagree", text, rows=rows, share=share))
    return tuple(notices)
