"""The search for the widest rule that can be certified.

A beam of rules grows by one condition a round. The widest rule that looks good enough becomes
the one to beat, and is then loosened for as long as a looser form looks good too. Certificates
are dear, so a rule faces one at once only if it is much wider than the last certified rule; the
others wait until the end. A rule that falls short on the real rows that it covers is the answer
only if no other is found.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import TypeVar

from xai_desktop.engine.anchors.certificate import Certificate, share_of_delta
from xai_desktop.engine.anchors.lucb import in_doubt, ranked
from xai_desktop.engine.anchors.report import LOOSER_DRAWS, Report
from xai_desktop.engine.anchors.settings import AnchorSettings
from xai_desktop.engine.anchors.trials import Arm, Trials, bounds, distances
from xai_desktop.engine.neighborhoods.base import Coverage
from xai_desktop.engine.rules import (
    AnchorResult,
    Condition,
    LooserRule,
    Rule,
    with_condition,
    without_part,
)
from xai_desktop.engine.steps import Work
from xai_desktop.messages import Phrase

T = TypeVar("T")
Snapshots = Iterator[AnchorResult | None]
Stage = Generator[AnchorResult | None, None, T]

_MOST_ROUNDS = 40
_MOST_WIDENINGS = 6
_ROUND_SHARE = 1 / 14  # of the budget
_LUCB_STEPS = 4
_SCREEN_LEVEL = 1.2
_SURE_LEVEL = 5.0
_SCREEN_WIDTH = 12
_WORTH_A_CERTIFICATE = 1.5  # times the coverage of the last certified rule
_WORTH_SHOWING = 1.1  # times the coverage of a more precise rule
_PATIENCE = 3  # rounds without a better precision before a good rule is kept


class BeamSearch:
    def __init__(
        self, trials: Trials, coverage: Coverage, settings: AnchorSettings, report: Report
    ) -> None:
        self.trials, self.coverage, self.settings, self.report = trials, coverage, settings, report
        self.neighborhood = trials.neighborhood
        self.arms: dict[Rule, Arm] = {}
        self.best: Arm | None = None  # the rule to beat
        self.certified: Arm | None = None
        self.unproven: list[Arm] = []  # wider than `certified`, and good enough on the face of it
        self.attempts = 0
        self.worth: dict[Condition, float] = {}  # how well each condition last ranked, to 1
        # Kept back to measure the final rule afresh if none was certified.
        self.reserve = min(settings.budget // 8, 2000)

    def run(self) -> Snapshots:
        yield from self._find()
        yield from self._prove_the_rest()
        final = self.certified or self.report.leader
        if not self.certified:
            final.certificate, final.failures = self._next_certificate(), []
            self.report.begin("certify", Phrase("Measuring the best rule"), [final])
            yield from self._test(final, self.trials.left, precise_to=self.reserve)
        looser = yield from self._trade_off(final)
        yield from self.report.conclude(final, looser)

    def check(self, rule: Rule) -> Snapshots:
        """One rule that the user chose, so the whole of δ is its own."""
        arm = Arm(rule, self.coverage.of(rule))
        arm.certificate = Certificate(self.settings.threshold, self.settings.delta)
        self.report.leader = arm
        self.report.begin("certify", Phrase("Testing your rule"), [arm])
        yield from self._test(arm, self.settings.certificate_draws, precise_to=self.reserve // 2)
        yield from self.report.conclude(arm, None)

    @property
    def _spendable(self) -> int:
        """The budget that is left, less what the end of the search will need."""
        return self.trials.left - (
            self.settings.certificate_draws if self.unproven else self.reserve
        )

    def _trade_off(self, final: Arm) -> Work[list[LooserRule]]:
        """What lower precisions would buy. For tables only, where the draws cost little."""
        found: list[LooserRule] = []
        for precision in self.settings.lower_precisions if self.trials.real else ():
            least = _WORTH_SHOWING * (found[-1].coverage if found else final.coverage)
            rule = max(
                self._looser_rules(final, precision), key=self.coverage.of, default=final.rule
            )
            if self.coverage.of(rule) > least and self.trials.left >= 2 * LOOSER_DRAWS:
                found.append((yield from self.report.measured(rule, self.coverage.of(rule))))
        return found

    def _looser_rules(self, final: Arm, precision: float) -> Iterable[Rule]:
        arms = [arm for arm in self.arms.values() if arm.draws >= 64 and arm.precision >= precision]
        lower = bounds(arms, 0.5)[0] if arms else ()
        return [arm.rule for arm, least in zip(arms, lower, strict=True) if least >= precision]

    def _find(self) -> Snapshots:
        yield from self._grow()
        for _ in range(_MOST_WIDENINGS):
            before = self.best
            yield from self._widen()
            if self.best is before:
                break

    def _start(self, draws: int, remember: bool) -> Stage[Arm]:
        root = self._arm((), None)
        if not root.draws:
            self.report.leader = root
            self.report.begin("start", Phrase("Trying no condition at all"), [root])
            yield from self.trials.draw([root], draws, remember)
            yield self.report.snapshot([root])
        return root

    def _grow(self) -> Snapshots:
        beam = [(yield from self._start(min(128, self.settings.budget // 10), remember=True))]
        yield from self._screen(beam)
        record, stalled = 0.0, 0
        for number in range(1, _MOST_ROUNDS + 1):
            allowance = min(int(self.settings.budget * _ROUND_SHARE), self._spendable)
            arms = self._children(beam, most=max(allowance // 12, len(self.neighborhood.parts)))
            if not arms or self._spendable < 2 * len(arms) or (self.best and stalled >= _PATIENCE):
                return
            self.report.begin(
                "grow", Phrase("Searching rules of length {length}", length=number), arms
            )
            yield from self._race(arms, allowance)
            self._note_worth(arms)
            yield from self._screen(arms)
            beam = self._survivors(arms)
            yield self.report.snapshot((), beam)
            promise = beam[0].promise if beam else 0.0
            record, stalled = (promise, 0) if promise > record else (record, stalled + 1)

    def _survivors(self, arms: Sequence[Arm]) -> list[Arm]:
        """The most precise rules and, since precision is bought with coverage, the thriftiest."""
        alive = ranked([arm for arm in arms if self._is_wider(arm) or arm.excess > 0])
        precise = (self.settings.beam + 1) // 2
        # A condition that gains nothing costs no coverage either, and would always look thrifty.
        rest = sorted(alive[precise:], key=lambda arm: (arm.stage > 1, arm.thrift), reverse=True)
        return [*alive[:precise], *rest][: self.settings.beam]

    def _widen(self) -> Snapshots:
        """Drops a condition, loosens one, or trades one for another."""
        if not self.best or not self.best.rule:
            return
        rule = self.best.rule
        shorter = [without_part(rule, condition.part) for condition in rule]
        looser = [with_condition(rule, wider) for wider in self.neighborhood.widenings(rule)]
        traded = [
            (self.worth.get(condition, 0.0), with_condition(base, condition))
            for base in shorter
            for condition in self.neighborhood.extensions(base)
        ]
        traded.sort(reverse=True, key=lambda pair: pair[0])
        allowance = min(int(self.settings.budget * _ROUND_SHARE), self._spendable)
        rules = [*shorter, *looser, *(other for _, other in traded)]
        arms = self._wider_arms(((other, rule) for other in rules), max(allowance // 96, len(rule)))
        count = min(64, self._spendable // (2 * max(len(arms), 1)))
        if not arms or count < 8:
            return
        self.report.begin("widen", Phrase("Widening the best rule"), arms)
        yield from self.trials.draw(arms, count)
        yield self.report.snapshot(arms)
        yield from self._screen(arms)

    def _children(self, beam: Sequence[Arm], most: int) -> list[Arm]:
        pairs = [(c, arm.rule) for arm in beam for c in self.neighborhood.extensions(arm.rule)]
        pairs.sort(reverse=True, key=lambda pair: self.worth.get(pair[0], 1.0))
        rules = ((with_condition(parent, c), parent) for c, parent in pairs)
        return self._wider_arms((pair for pair in rules if pair[0] not in self.arms), most)

    def _wider_arms(self, rules: Iterable[tuple[Rule, Rule]], most: int) -> list[Arm]:
        found: dict[Rule, Arm] = {}
        for rule, parent in rules:
            arm = self._arm(rule, parent)
            if self._is_wider(arm) and not arm.certificate:
                found[rule] = arm
            if len(found) >= most:
                break
        return list(found.values())

    def _arm(self, rule: Rule, parent: Rule | None) -> Arm:
        if rule not in self.arms:
            self.arms[rule] = Arm(rule, self.coverage.of(rule), parent)
        return self.arms[rule]

    def _is_wider(self, arm: Arm) -> bool:
        return self.best is None or arm.reach > self.best.reach

    def _note_worth(self, arms: Sequence[Arm]) -> None:
        for place, arm in enumerate(reversed(ranked(arms))):
            for condition in set(arm.rule) - set(arm.parent or ()):
                self.worth[condition] = place / len(arms)

    def _race(self, arms: Sequence[Arm], allowance: int) -> Snapshots:
        keep, tolerance = self.settings.beam, (1 - self.settings.threshold) / 2
        racing, count = list(arms), min(max(allowance // (2 * len(arms)), 2), 32)
        for _ in range(_LUCB_STEPS):
            yield from self.trials.draw(racing, count)
            allowance -= count * len(racing)
            for arm in racing:
                arm.stage += 1
            leaders = ranked(racing)[:keep]
            if not self.best:
                self.report.offer(leaders[0])
            yield self.report.snapshot(racing, leaders)
            doubtful = in_doubt(racing, keep, tolerance, most=max(len(racing) // 3, 2 * keep))
            racing = list(dict.fromkeys([*leaders, *doubtful]))
            count = min(2 * count, allowance // len(racing))
            if not doubtful or count < 2:
                return

    def _screen(self, arms: Sequence[Arm]) -> Snapshots:
        """Goes through the arms, widest first, until one is good enough or none is left."""
        waiting = sorted(arms, key=lambda arm: arm.reach, reverse=True)
        width = min(_SCREEN_WIDTH, 3 * self.settings.beam)
        while waiting := self._hopeful(waiting):
            widest, unsure = waiting[0], self._unsure(waiting[:width])
            if widest in unsure:
                count = min(max(widest.draws, 16), 400, self._spendable // (3 * len(unsure)))
                if count < 8:
                    return
                yield from self.trials.draw(unsure, count)
                yield self.report.snapshot(unsure)
                continue
            yield from self._look_at_real_rows(widest)
            if widest.excess > 0:
                # It is the answer only if no rule holds on the real rows too.
                waiting.remove(widest)
                if self._is_wider(widest):
                    self.best = widest
                    self.unproven.append(widest)
            elif not self._is_wider(widest):
                waiting.remove(widest)
            elif (
                self.certified and widest.coverage <= _WORTH_A_CERTIFICATE * self.certified.coverage
            ):
                self.best = widest
                self.unproven.append(widest)
                return
            elif (yield from self._certify(widest, self._spendable)):
                return

    def _look_at_real_rows(self, arm: Arm) -> Work[None]:
        if self.trials.real:
            hits, rows = yield from self.trials.real.tally(arm.rule, self._spendable // 3)
            arm.excess = round(self.settings.threshold * rows - hits, 6)

    def _hopeful(self, arms: Sequence[Arm]) -> list[Arm]:
        enough = self.settings.screening_draws
        return [
            arm
            for arm, distance in zip(arms, distances(arms, self.settings.goal), strict=True)
            if not arm.certificate and distance >= (0 if arm.draws >= enough else -_SCREEN_LEVEL)
        ]

    def _unsure(self, arms: Sequence[Arm]) -> list[Arm]:
        return [
            arm
            for arm, distance in zip(arms, distances(arms, self.settings.threshold), strict=True)
            if arm.draws < self.settings.screening_draws and distance < _SURE_LEVEL
        ]

    def _prove_the_rest(self) -> Snapshots:
        self.unproven.sort(key=lambda arm: arm.reach)
        if self.unproven:
            self.report.begin("certify", Phrase("Testing the widest rule"), self.unproven[::-1])
        for arm in self.unproven[::-1]:
            if (
                not arm.certificate
                and self.trials.left > 0
                and (yield from self._certify(arm, self.trials.left))
            ):
                return

    def _certify(self, arm: Arm, most: int, last: bool = False) -> Stage[bool]:
        """A rule that is meant to be the `last` one tested gets more of δ, and more draws."""
        arm.certificate = self._next_certificate(half=last)
        yield from self._test(arm, most, patience=1 + last)
        if arm.certificate.granted:
            self.best = self.certified = self.report.leader = arm
            self.unproven = []
            yield self.report.snapshot(())
        return arm.certificate.granted

    def _next_certificate(self, half: bool = False) -> Certificate:
        """With `half`, it takes the shares of as many attempts as make half of what is left."""
        first = self.attempts + 1
        self.attempts += self.attempts + 4 if half else 1
        delta = self.settings.delta * sum(map(share_of_delta, range(first, self.attempts + 1)))
        return Certificate(self.settings.threshold, delta)

    def _test(self, arm: Arm, most: int, precise_to: int = 0, patience: int = 1) -> Snapshots:
        """Draws until the certificate is decided; for a hopeless one, at least `precise_to`."""
        certificate = arm.certificate
        assert certificate is not None
        most = min(most, patience * self.settings.certificate_draws)
        first = min(max(self.settings.budget // 800, 32), 500)
        while not certificate.granted and certificate.draws < most:
            if certificate.draws >= max(precise_to, 1) and certificate.hopeless(most):
                return
            count = min(max(certificate.draws // 2, first), most - certificate.draws)
            yield from self.trials.draw_fresh(arm, certificate, count)
            yield self.report.snapshot([arm])
