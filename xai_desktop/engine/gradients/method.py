"""What the two methods share: nothing in them is random, and a picture's have a heat map."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from xai_desktop.engine.case import Case
from xai_desktop.engine.gradients.heat import Heat
from xai_desktop.engine.gradients.result import GradientResult
from xai_desktop.engine.method import Method
from xai_desktop.engine.results import Result
from xai_desktop.engine.steps import last
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Message, Phrase

# Of the hottest cell. On another processor, rounding tips a few of a network's units over.
_SAME_HEAT = 0.02


class GradientMethod(Method):
    def verify(self, case: Case, saved: Result) -> Iterator[Message]:
        """One run settles it, however often the check of the weights asks for another."""
        now = last(self.run(case, **self.options_of(saved)))
        assert isinstance(saved, GradientResult)
        assert isinstance(now, GradientResult)
        yield from self._refuted(saved, repeat(now))
        if not _same_heat(saved.heat, now.heat):
            yield Message("heat", "the heat map is not the one in the file.")

    def particulars(self, result: Any) -> list[str]:
        said = [Phrase("units: {units}", units=units_words(result.units))]
        if result.heat and result.heat.seen < 0.995:
            seen = result.heat.seen
            said.append(Phrase("the model sees {seen:percent} of the picture", seen=seen))
        return [each.text for each in said]


def _same_heat(then: Heat | None, now: Heat | None) -> bool:
    if then is None or now is None:
        return then is now
    before, after = np.array(then.cells), np.array(now.cells)
    return (
        before.shape == after.shape
        and np.allclose(then.box, now.box, atol=0.005)
        and np.allclose(before, after, 0, _SAME_HEAT * np.abs(after).max() + 1e-9)
    )
