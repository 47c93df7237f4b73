"""What a model has answered for its latest texts or pictures, so that none is paid for twice."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Literal

import numpy as np

from xai_desktop.engine.arrays import Floats

# A case's own prediction is kept apart: a method asks again, and so notices a model that is noisy.
Answer = Literal["scores", "raw", "prediction"]

_MOST_BYTES = 64_000_000  # about ten photos' worth of 1,000 classes
_BYTES_AN_ENTRY = 400  # beside its numbers


class Evaluations:
    """By the input itself, and not by its mask: another split or edit may give the same input."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Hashable, Answer], Floats] = OrderedDict()
        self._lock = threading.Lock()  # a model may be asked from several threads

    def recall(self, key: Hashable, answer: Answer) -> Floats | None:
        with self._lock:
            if (found := self._kept.get((key, answer))) is not None:
                self._kept.move_to_end((key, answer))
        return found

    def keep(self, key: Hashable, answer: Answer, outputs: Floats) -> None:
        with self._lock:
            self._kept[key, answer] = outputs.copy()
            if len(self._kept) * (outputs.nbytes + _BYTES_AN_ENTRY) > _MOST_BYTES:
                self._kept.popitem(last=False)

    def confirm(self, key: Hashable, scores: Floats) -> None:
        """Forgets all if a prediction has changed: the model was refitted, or draws at random."""
        for before in (self.recall(key, "prediction"), self.recall(key, "scores")):
            if before is not None and not np.allclose(before, scores, rtol=1e-3, atol=1e-12):
                with self._lock:
                    self._kept.clear()
        self.keep(key, "prediction", scores)
