"""An anchor for a network: the rule is read from the surrogate of the pool, and then certified.

The surrogate only proposes. A certificate takes fresh draws that the model itself answers.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, logsumexp

from xai_desktop.engine.anchors.bounds import kl
from xai_desktop.engine.anchors.search import BeamSearch, Snapshots, Stage
from xai_desktop.engine.anchors.trials import Arm
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.log_odds import LEAST_PROBABILITY
from xai_desktop.engine.pool.design import MOST_POOLED, pool_size
from xai_desktop.engine.pool.process import GaussianProcess
from xai_desktop.engine.pool.steps import PoolLook, pool_steps
from xai_desktop.engine.rules import Condition
from xai_desktop.messages import Phrase

_FIRST_RULE_AT = 256  # masks
_IMAGINED = 1024  # draws that are put to the surrogate
_SPARE = 0.06  # of the failures that the threshold allows, that the surrogate may foresee
# A lower threshold can be shown despite failures: in so many draws, with so much evidence expected.
_USUAL_DRAWS, _AMPLE_EVIDENCE = 80, 10.0
_DRAWS_AT_ONCE = 16
_FLAWLESS = 0.5  # of the certificate's prior, since such a rule seldom fails at all
# Times the draws that a flawless rule needs: the most that may still be wanting, and in all.
_MOST_WANTING, _MOST_DRAWS = 1.75, 4


class PooledSearch(BeamSearch):
    def run(self) -> Snapshots:
        look, held = yield from self._propose()
        process, spare = look.process, self._spare
        while True:
            rule = tuple(map(Condition, look.parts[held].tolist()))
            arm = self.report.leader = self._arm(rule, None)
            masks, levels = yield from self._attempt(arm)
            assert arm.certificate is not None
            if arm.certificate.granted or held.all() or self.trials.left < _DRAWS_AT_ONCE:
                break
            process, spare = _taught(process, masks[:, look.parts], levels), spare / 2
            held = self._grown(process, held, spare, at_least=1)
        yield from self.report.conclude(arm, ())

    @cached_property
    def _spare(self) -> float:
        threshold = self.settings.threshold

        def surplus(spare: float) -> float:
            precision = 1 - spare * (1 - threshold)
            return _USUAL_DRAWS * float(kl(precision, threshold)) - _AMPLE_EVIDENCE

        return float(brentq(surplus, _SPARE, 1)) if surplus(_SPARE) > 0 else _SPARE

    def _propose(self) -> Stage[tuple[PoolLook, Mask]]:
        """The pool is drawn on until two looks give the same rule."""
        self.report.begin("start", Phrase("Learning what the model goes by"), [])
        size = min(pool_size(self.neighborhood), self.settings.budget // 2, MOST_POOLED)
        held = None
        for look in pool_steps(
            self.trials.query, self._levels, size, self.settings.seed, _FIRST_RULE_AT
        ):
            if look is None:
                yield self.report.snapshot(())
                continue
            before, found = held, look
            none = np.zeros(len(look.parts), dtype=bool)
            held = self._pruned(look.process, self._grown(look.process, none, self._spare))
            if before is not None and (held == before).all():
                break
        assert held is not None
        return found, held

    def _attempt(self, arm: Arm) -> Stage[tuple[Mask, Floats]]:
        """Draws no more than could settle it. Gives the draws, from which a next rule may learn."""
        test = arm.certificate = replace(self._next_certificate(half=True), flawless=_FLAWLESS)
        self.report.begin(
            "certify", Phrase("Testing a rule of length {length}", length=len(arm.rule)), [arm]
        )
        flawless, masks, levels = test.hits_wanting(), [], []
        usual = max(flawless, _USUAL_DRAWS // 2)
        while (wanting := test.hits_wanting()) and self.trials.left > 0:
            if wanting > _MOST_WANTING * usual or test.draws > _MOST_DRAWS * usual:
                break
            count = min(wanting, max(_DRAWS_AT_ONCE, flawless // 8), self.trials.left)
            recipes, scores = yield from self.trials.draw_fresh(arm, test, count)
            masks.append(recipes)
            levels.append(self._levels(scores))
            yield self.report.snapshot([arm])
        return np.concatenate(masks), np.concatenate(levels)

    def _grown(self, process: GaussianProcess, held: Mask, spare: float, at_least: int = 0) -> Mask:
        held, least = held.copy(), held.sum() + at_least
        while not held.all():
            now, switched = self._failures(process, held)
            if held.sum() >= least and now <= np.log(spare * (1 - self.settings.threshold)):
                break
            held[np.where(held, np.inf, switched).argmin()] = True
        return held

    def _pruned(self, process: GaussianProcess, held: Mask) -> Mask:
        """Parts that were added later may have made an earlier one needless."""
        held = held.copy()
        while held.any():
            switched = np.where(held, self._failures(process, held)[1], np.inf)
            if switched.min() > np.log(self._spare * (1 - self.settings.threshold)):
                break
            held[switched.argmin()] = False
        return held

    def _failures(self, process: GaussianProcess, held: Mask) -> tuple[float, Floats]:
        """The log of the share of draws foreseen to fail: now, and with each part switched."""
        luck = self.trials.luck(0, _IMAGINED)[:, : len(held)] < 0.5
        masks = luck | held
        now, switched = process.with_each_switched(masks.astype(np.float64))
        levels = np.column_stack([now, np.where(luck, now[:, None], switched)])
        errors = process.errors_by_size[masks.sum(axis=1), None] + 1e-9
        chances = log_ndtr(-self.trials.outcome.slack(levels) / errors)
        shares = logsumexp(chances, axis=0) - np.log(_IMAGINED)
        return float(shares[0]), shares[1:]

    def _levels(self, scores: Floats) -> Floats:
        return self.trials.outcome.levels(scores, LEAST_PROBABILITY)


def _taught(process: GaussianProcess, masks: Mask, levels: Floats) -> GaussianProcess:
    joined, values = np.vstack([process.masks, masks]), np.append(process.values, levels)
    distinct = np.unique(joined, axis=0, return_index=True)[1]
    return GaussianProcess(joined[distinct], values[distinct], process.kernel)
