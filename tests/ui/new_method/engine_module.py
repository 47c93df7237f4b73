"""Leave one out: what is lost when a part alone is taken away."""

from dataclasses import dataclass

import numpy as np

from xai_desktop.engine.game_method import GameMethod
from xai_desktop.engine.results import Attribution


@dataclass(frozen=True, kw_only=True)
class LeaveOneOutResult(Attribution):
    method = "loo"


class LeaveOneOut(GameMethod):
    result, title = LeaveOneOutResult, "Leave one out"

    def weigh(self, value_function, settings):
        _, whole = yield from value_function.ends()
        return whole - (yield from value_function.of(~np.eye(value_function.count, dtype=bool)))


METHOD = LeaveOneOut()
