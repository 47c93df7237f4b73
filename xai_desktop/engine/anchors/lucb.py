"""KL-LUCB: finds the best few rules by drawing only where the ranking is in doubt."""

from collections.abc import Sequence

import numpy as np

from xai_desktop.engine.anchors.trials import Arm, bounds

# The search may be wrong cheaply, because the certificate comes later; so its bounds are narrow.
SEARCH_LEVEL = 2.0


def ranked(arms: Sequence[Arm]) -> list[Arm]:
    """Arms share their luck, so only those that lasted equally long can be compared."""
    return sorted(arms, key=lambda arm: (arm.stage, arm.promise, arm.coverage), reverse=True)


def in_doubt(arms: Sequence[Arm], keep: int, tolerance: float, most: int) -> list[Arm]:
    """The arms to draw for next; none once the best `keep` are known to within `tolerance`.

    Plain LUCB takes the weakest leader and the strongest challenger. A model call costs much the
    same for many rows, so this takes every overlapping leader and up to `most` challengers.
    """
    if len(arms) <= keep:
        return []
    arms = ranked(arms)
    lower, upper = bounds(arms, SEARCH_LEVEL)
    floor, ceiling = lower[:keep].min(), upper[keep:].max()
    if ceiling - floor <= tolerance:
        return []
    leaders = np.flatnonzero(lower[:keep] < ceiling - tolerance)
    challengers = keep + np.argsort(-upper[keep:], kind="stable")[:most]
    challengers = challengers[upper[challengers] > floor + tolerance]
    return [arms[at] for at in (*leaders, *challengers)]
