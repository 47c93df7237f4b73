"""Turns the state of a search into frozen snapshots, and its winner into the result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xai_desktop.engine.anchors.bounds import kl_bounds, level_for, tally_bounds
from xai_desktop.engine.anchors.lucb import SEARCH_LEVEL, ranked
from xai_desktop.engine.anchors.trials import Arm, Trials, bounds
from xai_desktop.engine.overview.estimates import share_of
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import (
    AnchorResult,
    Candidate,
    Clause,
    Counterexample,
    LooserRule,
    Phase,
    Round,
    Rule,
    Standing,
)
from xai_desktop.engine.steps import Work
from xai_desktop.engine.vocabulary import coverage_words
from xai_desktop.messages import Message, Phrase, joined

LOOSER_DRAWS = 500
_SHOWN = 12
_COUNTEREXAMPLES = 6
_SHORT_RULE = 5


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

    def conclude(
        self, arm: Arm, looser: Sequence[LooserRule] | None
    ) -> Iterator[AnchorResult | None]:
        """`looser` is None for a rule that was given, not searched for."""
        self.leader = arm
        result = replace(self.snapshot(()), counterexamples=self._counterexamples(arm))
        if self.trials.real:
            hits, rows = yield from self.trials.real.tally(arm.rule)
            result = replace(result, real_rows=rows, real_precision=hits / rows if rows else None)
        notices = result.notices + _notices(result, searched=looser is not None)
        if looser is not None and result.holds and self.trials.neighborhood.masked:
            notices += _unless_short(len(arm.rule), len(self.parts))
        yield replace(
            result, done=True, progress=1.0, notices=notices, trade_off=tuple(looser or ())
        )

    def measured(self, rule: Rule, coverage: float) -> Work[LooserRule]:
        assert self.trials.real is not None
        _, scores = yield from self.trials.fresh(rule, LOOSER_DRAWS)
        found = share_of(self.trials.outcome.kept(scores))
        assert found is not None
        hits, rows = yield from self.trials.real.tally(rule, LOOSER_DRAWS)
        return LooserRule(
            clauses=self._clauses(rule),
            precision=found.value,
            lower=found.low,
            upper=found.high,
            draws=LOOSER_DRAWS,
            coverage=coverage,
            real_rows=rows,
            real_precision=hits / rows,
        )

    def _clauses(self, rule: Rule) -> tuple[Clause, ...]:
        conditions = self.trials.neighborhood.row_conditions
        return tuple(
            Clause(self.parts[held.part], held, bool(conditions and conditions.only_known(held)))
            for held in rule
        )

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
            "clauses": self._clauses(arm.rule),
            "certified": bool(test and test.granted) and not self.blank.doubtful,
            "precision": precision,
            "precision_lower": lower,
            "draws": draws,
            "coverage": arm.coverage,
        }
        self._claimed = (state, claim)
        return claim

    def _candidates(self, sampled: Sequence[Arm]) -> tuple[Candidate, ...]:
        if not self._arms:
            return ()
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
        origin = neighborhood.origin[0]
        for recipe, scores in arm.failures:
            same = (recipe == origin) | (np.isnan(recipe) & np.isnan(origin))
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


def _notices(result: AnchorResult, searched: bool) -> tuple[Notice, ...]:
    notices = [] if result.holds else [_not_certified(result)]
    if result.holds and not result.clauses:
        text = (
            "The model gives this prediction for nearly all varied inputs, so no condition is "
            "needed to keep it. Raise the threshold, or explain a case with another prediction."
        )
        notices.append(Notice("empty-rule", text))
    if result.coverage == 0:
        text = "None of the {measure} meet this rule: it describes this case only."
        notices.append(Notice("no-coverage", text, measure=coverage_words(result.coverage_measure)))
    if result.holds and result.holds_on_real_rows is False:
        notices.append(_short_on_real_rows(result, searched))
    return tuple(notices)


def _unless_short(length: int, parts: int) -> tuple[Notice, ...]:
    text = (
        "No short rule was found: it takes {length:,} of the {parts:,} parts to keep the "
        "prediction, so it rests on much of the input at once. SHAP shows which parts weigh most."
    )
    is_long = length > max(_SHORT_RULE, parts / 3)
    return (Notice("no-short-rule", text, length=length, parts=parts),) if is_long else ()


def contradicted(result: AnchorResult) -> bool:
    """Whether the real rows fall short of the threshold by more than chance would explain."""
    if not result.real_rows or result.real_precision is None:
        return False
    _, upper = kl_bounds(result.real_precision, result.real_rows, level_for(result.delta))
    return bool(upper < result.threshold)


def _short_on_real_rows(result: AnchorResult, searched: bool) -> Notice:
    found = Phrase(
        (
            "The {count} real row that meets this rule gets another prediction.",
            "Of the {count:,} real rows that meet this rule, only {share:percent} get this "
            "prediction.",
        ),
        count=result.real_rows,
        share=result.real_precision,
    )
    if searched:
        found = joined(found, Phrase("No rule was found that holds on real rows too."))
    if contradicted(result):
        text = (
            "{found} Real rows combine values in ways that the perturbed ones do not, so go by "
            "the lower figure."
        )
        return Notice("real-rows-disagree", text, found=found)
    text = "{found} With so few rows that may be chance, but they do not bear the rule out."
    return Notice("real-rows-short", text, found=found)
