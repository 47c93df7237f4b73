"""The search on a table, where a sketch of the model says which few rules are worth their draws.

The beam grows until a rule is near the precision needed. That rule is then reshaped, many bounds
at a time, and only its last form faces a certificate. Each time that draws belie the sketch, it
is trusted less and more rules are tried. Where it leads nowhere, the plain search takes over.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from xai_desktop.engine.anchors.proposals import Aim
from xai_desktop.engine.anchors.report import Report
from xai_desktop.engine.anchors.search import BeamSearch, Snapshots, Stage
from xai_desktop.engine.anchors.settings import AnchorSettings
from xai_desktop.engine.anchors.sketch import Sketch, most_rows_for, sketch_around
from xai_desktop.engine.anchors.trials import Arm, Trials
from xai_desktop.engine.neighborhoods.base import Coverage
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.steps import Work
from xai_desktop.messages import Phrase

LEAST_BUDGET = 50_000
_FEWEST_LEVELS = 12  # a model with fewer different scores is too stepped to be sketched
_FIRST_DRAWS, _GROWING_DRAWS, _STARTING_DRAWS = 256, 96, 384
_TRACES, _CAREFUL_TRACES = 6, 8
_MOST_RESHAPINGS, _MOST_FAILURES, _PATIENCE = 12, 3, 2
_LENIENT = 1 / 3  # of the price of risk, for choosing the rule to go on from
_STRICTER = 0.88  # of the risk that a rule seemed to have, when its certificate was refused
_LEEWAY = 0.1  # of the way from the goal to the threshold


class GuidedSearch(BeamSearch):
    def __init__(
        self, trials: Trials, coverage: Coverage, settings: AnchorSettings, report: Report
    ) -> None:
        super().__init__(trials, coverage, settings, report)
        assert trials.real is not None
        self.conditions = trials.real.conditions
        self.ladder = cache(self.conditions.ladder)
        self.aim = Aim(settings.goal, settings.threshold)
        self.surprises = 0
        self.sketches: dict[Arm, Sketch] = {}

    def _find(self) -> Snapshots:
        root = yield from self._start(_FIRST_DRAWS, remember=False)
        stepped = len(np.unique(np.concatenate(root.levels))) < _FEWEST_LEVELS
        if not stepped and self._affords(root):
            starts = yield from self._starts(root)
            for start in starts:
                yield from self._reshape(start)
                if self.surprises < _PATIENCE:
                    break
            if (yield from self._settle()):
                return
        self.sketches.clear()  # the plain search adds draws that have no levels
        yield from super()._find()

    def _settle(self) -> Stage[bool]:
        """Certifies the best rule, or a stricter form if that fails."""
        for _ in range(_MOST_FAILURES):
            yield from self._loosen()
            arm = self.best
            if not arm or not arm.reach[0]:
                break
            if (yield from self._certify(arm, self.trials.left - self.reserve, last=True)):
                return True
            risk = max(1 - max(self.aim.goal, arm.precision), (1 - self.aim.goal) / 2)
            self.aim = replace(self.aim, goal=1 - _STRICTER * risk)
            self.best = max(filter(self._is_good, self.unproven), key=self._rank, default=None)
            yield from self._reshape(arm)
        return False

    def _starts(self, root: Arm) -> Stage[list[Arm]]:
        """One or two unlike rules to reshape, the likelier first."""
        sketch = yield from self._sketch(root)
        yield from self._grow_by(sketch, root)
        near = [arm for arm in self.arms.values() if arm.draws and self._is_near(arm, 3)]
        near.sort(key=lambda arm: self._promise(arm, (arm.hits + 1) / (arm.draws + 1.1)))
        starts = [near[-1] if near else self.report.leader]
        parts = {condition.part for condition in starts[0].rule}
        for arm in reversed(near):
            if (own := {condition.part for condition in arm.rule}) - parts and parts - own:
                starts.append(arm)
                break
        yield from self.trials.draw(starts, _STARTING_DRAWS, remember=False)
        lenient = replace(self.aim, price=self.aim.price * _LENIENT)
        found = [(self.aim.climbed(sketch, arm, 0)[0], arm) for arm in starts]
        found.sort(key=lambda pair: -lenient.guessed_merit(sketch, pair[1], pair[0]))
        return [self._arm(rule, arm.rule) for rule, arm in found]

    def _grow_by(self, sketch: Sketch, root: Arm) -> Snapshots:
        beam, bar = [] if self._is_near(root, 2) else [root], 0.0
        for number in range(1, len(sketch.rungs.ladders) + 8):
            rules = {
                rule: arm.rule
                for arm in beam
                for rule in self.aim.children(
                    sketch, arm, 3 if arm.rule else 3 + self.settings.beam
                )
                if rule not in self.arms
            }
            arms = [arm for pair in rules.items() if (arm := self._arm(*pair)).coverage >= bar]
            if not arms or self._spendable < 4 * _GROWING_DRAWS * len(arms):
                return
            title = Phrase("Searching rules of length {length}", length=number)
            self.report.begin("grow", title, arms)
            yield from self.trials.draw(arms, _GROWING_DRAWS, remember=False)
            for arm in arms:
                arm.stage += 2  # each was worth its place, as one that lasts a race is
            bar = max([bar, *(arm.coverage for arm in arms if self._is_near(arm, 2))])
            beam = self._survivors(
                [arm for arm in arms if arm.coverage >= bar and not self._is_near(arm, 2)]
            )
            self.report.offer(max(arms, key=lambda arm: arm.promise))
            yield self.report.snapshot(arms, beam)

    def _reshape(self, arm: Arm) -> Snapshots:
        if not self._affords(arm):
            return
        if not arm.certificate:
            yield from self._contest([arm], None)
        stalled = 0
        for step in range(_MOST_RESHAPINGS):
            if stalled >= _PATIENCE + (not self.best) or not self._affords(arm):
                return
            if step and not self.best:
                self.aim = replace(self.aim, price=2 * self.aim.price)
            sketch = yield from self._sketch(arm)
            rule, gain = self.aim.climbed(sketch, arm, 3 if self.surprises else 2)
            if gain < 0.03 and self._is_good(arm):
                return
            rules = [rule]
            for paired in (False, True) if self.surprises or rule in self.arms else ():
                steps = self.aim.steps(sketch, arm, arm.rule, paired)
                rules += islice((each for each in steps if each not in self.arms), 3)
            if not (rivals := self._rivals(rules, arm)):
                return
            before = self.best
            winner = yield from self._contest(rivals, arm)
            self.surprises += not winner or not self._is_near(winner, 1.2)
            gained = self._gained_on(before) if self.best else bool(winner)
            arm, stalled = winner or arm, 0 if gained else stalled + 1

    def _loosen(self) -> Snapshots:
        """Lets draws, not the sketch, say that no condition can go or be wider."""
        for _ in range(_MOST_RESHAPINGS):
            arm = self.best
            if not arm or not self._affords(arm):
                return
            sketch = yield from self._sketch(arm)
            rules = self.aim.loosenings(sketch, arm, 0.7 if self.surprises else 0.1)
            if rivals := self._rivals(rules, arm):
                yield from self._contest(rivals, arm, exploring=False)
            if self.best is arm:
                return

    def _rivals(self, rules: Iterable[Rule], holder: Arm) -> list[Arm]:
        arms = (self._arm(rule, holder.rule) for rule in dict.fromkeys(rules))
        return [arm for arm in arms if arm.draws < self.settings.screening_draws]

    def _contest(
        self, rivals: Sequence[Arm], holder: Arm | None, exploring: bool = True
    ) -> Stage[Arm | None]:
        """Draws for rivals while they may beat the best rule, or be a better one to go on from.

        Returns the one to go on from, unless that is still the `holder`.
        """
        full = self.settings.screening_draws
        bar = self._promise(holder, holder.precision) if holder else -math.inf
        record = self._merit(self.best, self.best.precision) if self.best else -math.inf
        wider = not holder or any(arm.coverage >= holder.coverage for arm in rivals)
        title = Phrase("Widening the best rule") if wider else Phrase("Tightening the best rule")
        self.report.begin("widen", title, rivals)
        left = list(rivals)
        for draws in (full // 10, full // 3, full)[(len(rivals) == 1) + (not holder) :]:
            yield from self._draw_up_to(left, draws, holder)
            yield self.report.snapshot(left)
            found = {arm: self._beside(arm, holder) for arm in left}
            left = [
                arm
                for arm, (precision, error) in found.items()
                if (exploring and self._promise(arm, precision + error) > bar)
                or (self._reaches_goal(precision + error) and self._merit(arm, 1) > record)
            ]
            if not left:
                break
            hope = {arm: found[arm][0] + found[arm][1] / 2 for arm in left}
            safest = max(left, key=lambda arm: self._merit(arm, hope[arm]))
            left.sort(key=lambda arm: -self._promise(arm, hope[arm]))
            left = list(dict.fromkeys([left[0], safest, *left]))[: 3 if draws < full // 3 else 2]
        for arm in rivals:
            if self._is_good(arm) and (not self.best or self._rank(arm) > self._rank(self.best)):
                self.best = self.report.leader = arm
                self.unproven.append(arm)
            elif not self.best:
                self.report.offer(arm)
        return left[0] if left and self._promise(left[0], left[0].precision) > bar else None

    def _draw_up_to(self, arms: Sequence[Arm], draws: int, holder: Arm | None) -> Work[None]:
        short = [arm for arm in arms if arm.draws < draws]
        if short and holder:
            yield from self.trials.draw_beside(short, holder, draws)
        elif short:
            yield from self.trials.draw(short, draws - short[0].draws, remember=False)
        for arm in arms:
            arm.stage += 1
            if draws == self.settings.screening_draws and self._is_near(arm, 1):
                yield from self._look_at_real_rows(arm)

    def _beside(self, arm: Arm, holder: Arm | None) -> tuple[float, float]:
        """Precision and its error, from how the arm's draws differ from the holder's first ones."""
        if not holder or arm.draws >= holder.draws:
            return arm.precision, 0.0
        own, held = np.concatenate(arm.kept), np.concatenate(holder.kept)[: arm.draws]
        gap = (np.count_nonzero(own) - np.count_nonzero(held)) / arm.draws
        return holder.precision + gap, math.sqrt(np.count_nonzero(own != held) + 1) / arm.draws

    def _looser_rules(self, final: Arm, precision: float) -> Iterable[Rule]:
        if final in self.sketches:
            yield Aim(precision, 0.0, price=2.0).nearby(self.sketches[final], final)
        yield from super()._looser_rules(final, precision)

    def _sketch(self, arm: Arm) -> Work[Sketch]:
        traces = _CAREFUL_TRACES if self.surprises else _TRACES
        if arm not in self.sketches or self.sketches[arm].traces < traces:
            self.sketches[arm] = yield from sketch_around(self.trials, self.ladder, arm, traces)
        return self.sketches[arm]

    def _affords(self, arm: Arm) -> bool:
        """Whether the budget has room for a sketch and a contest."""
        sketch = _CAREFUL_TRACES * most_rows_for(len(self.neighborhood.parts), len(arm.rule))
        return self._spendable > sketch + (4 + len(arm.rule) // 4) * self.settings.screening_draws

    def _gained_on(self, before: Arm | None) -> bool:
        return self.best is not before and (
            not before or not self.best or self.best.coverage > 1.03 * before.coverage
        )

    def _is_near(self, arm: Arm, times: float) -> bool:
        """Whether it fails at most so many times as often as the threshold allows."""
        allowed = 1 - self.settings.threshold
        return 1 - arm.precision <= allowed + (times - 1) * min(allowed, 0.1)

    def _is_good(self, arm: Arm) -> bool:
        drawn = arm.draws >= self.settings.screening_draws
        return drawn and self._reaches_goal(arm.precision) and not arm.certificate

    def _reaches_goal(self, precision: float) -> bool:
        return precision + self._leeway >= self.aim.goal

    @property
    def _leeway(self) -> float:
        return _LEEWAY * (self.settings.goal - self.settings.threshold)

    def _rank(self, arm: Arm) -> tuple[bool, float]:
        return arm.reach[0], self._merit(arm, arm.precision)

    def _merit(self, arm: Arm, precision: float) -> float:
        return self.aim.merit(arm, precision + self._leeway, self.conditions.reference.count)

    def _promise(self, arm: Arm, precision: float) -> float:
        lenient = Aim(self.aim.goal, self.aim.threshold, self.aim.price * _LENIENT)
        return lenient.merit(arm, precision + self._leeway, self.conditions.reference.count)
