"""What a model has answered for its latest texts or pictures, so that none is paid for twice."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Literal, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats

# A case's own prediction is kept apart: a method asks again, and so notices a model that is noisy.
Answer = Literal["scores", "raw", "prediction"]

_MOST_BYTES = 64_000_000  # about ten photos' worth of 1,000 classes
_BYTES_AN_ENTRY = 400  # beside its numbers
_NOISE = 1e-4  # of the largest score


class _Entry(NamedTuple):
    outputs: Floats
    case: Hashable  # the key of the instance for which it was first asked


class Evaluations:
    """By the input itself, and not by its mask: another split or edit may give the same input.

    Unless the model is `steady`, it may have been refitted between two cases. So what was kept for
    one serves the next only once the model has given one of those answers again.
    """

    def __init__(self, steady: bool = False) -> None:
        self.noisy = False  # the latest case's model draws at random, so nothing is kept
        self._steady = steady
        self._kept: OrderedDict[tuple[Hashable, Answer], _Entry] = OrderedDict()
        self._case: Hashable = None
        self._trusted: set[Hashable] = {None}
        self._lock = threading.RLock()  # a model may be asked from several threads

    def recall(self, key: Hashable, answer: Answer) -> Floats | None:
        with self._lock:
            found = self._kept.get((key, answer))
            if found is None or not (self._steady or found.case in self._trusted):
                return None
            self._kept.move_to_end((key, answer))
            return found.outputs

    def keep(self, key: Hashable, answer: Answer, outputs: Floats) -> None:
        with self._lock:
            if answer == "scores" and key == self._case and not self._steady:
                self._listen_for_noise(outputs)
            self._compare(key, answer, outputs)
            if self.noisy:
                return
            before = self._kept.pop((key, answer), None)
            self._kept[key, answer] = _Entry(outputs.copy(), before.case if before else self._case)
            if len(self._kept) * (outputs.nbytes + _BYTES_AN_ENTRY) > _MOST_BYTES:
                self._kept.popitem(last=False)

    def confirm(self, key: Hashable, scores: Floats) -> None:
        """Begins a case with its prediction."""
        with self._lock:
            self._case, self._trusted, self.noisy = key, {key}, False
            self._compare(key, "scores", scores)
            self.keep(key, "prediction", scores)

    def _compare(self, key: Hashable, answer: Answer, outputs: Floats) -> None:
        """Forgets all if an answer has changed."""
        if (before := self._kept.get((key, answer))) is None:
            return
        if np.allclose(before.outputs, outputs, rtol=1e-3, atol=1e-12):
            self._trusted.add(before.case)
        else:
            self._kept.clear()

    def _listen_for_noise(self, scores: Floats) -> None:
        first = self._kept.get((self._case, "prediction"))
        if first and np.abs(first.outputs - scores).max() > _NOISE * np.abs(scores).max():
            self.noisy = True
            self._kept.clear()
