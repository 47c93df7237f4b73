"""Reference documents, indexed by word."""

import math
from collections.abc import Sequence

import numpy as np

from xai_desktop.engine.arrays import Mask
from xai_desktop.engine.neighborhoods.words import folded, word_spans
from xai_desktop.engine.steps import Work, finish

_CHARACTERS_A_STEP = 40_000


def _words(text: str) -> set[str]:
    return {folded(text[start:end]) for start, end in word_spans(text)}


class Documents:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._holders: dict[str, list[int]] = {}
        self._indexed = 0

    def index(self) -> Work[None]:
        """Carries on where an abandoned call left off."""
        read = 0
        while self._indexed < len(self.texts):
            text = self.texts[self._indexed]
            for word in _words(text):
                self._holders.setdefault(word, []).append(self._indexed)
            self._indexed += 1
            read += len(text)
            if read > _CHARACTERS_A_STEP:
                read = 0
                yield None

    def containing(self, passage: str) -> Mask:
        """Which documents have every word of `passage`, or else its punctuation."""
        finish(self.index())
        words = _words(passage)
        if not words:
            return np.array([passage in text for text in self.texts])
        counts = np.zeros(len(self.texts), dtype=np.intp)
        for word in words:
            counts[self._holders.get(word, [])] += 1
        return counts == len(words)

    def rarity(self, passage: str) -> float:
        """The smoothed inverse document frequency."""
        return 1 + math.log((1 + len(self.texts)) / (1 + self.containing(passage).sum()))
