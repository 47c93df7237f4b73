"""What runs a network: the network itself, or a faster copy that has given the same answers.

Also runs in the host, so keeps to Python 3.8.
"""

from __future__ import annotations

from typing import Any, Callable, Dict, List  # noqa: UP035

import numpy as np

from xai_desktop.messages import Message, Phrase, tr

Feed = Dict[str, np.ndarray]  # noqa: UP006
Forward = Callable[[Feed], List[Any]]  # noqa: UP006
TOLERANCE = 2e-5  # of the largest output, or of 1: float32 sums differ so with their order
_FAILED = Phrase("{copy} failed, and is not used")
_DIFFERED = Phrase("{copy} gave other scores, and is not used")


class Runtime:
    """Its text says what answers just now, and which copies were turned down."""

    def __init__(self, name: str, original: Forward, probes: list[Feed]) -> None:
        self.name, self.original, self.probes = name, original, probes
        self.remark = ""
        self._copy: Forward | None = None
        self._copy_name = ""
        self._truths: list[list[Any]] = []
        self._largest_checked = 0

    def __str__(self) -> str:
        used = self.name
        if self._copy:
            used = tr("{copy}, checked against {original}", copy=self._copy_name, original=used)
        return f"{used}; {self.remark}" if self.remark else used

    @property
    def is_copied(self) -> bool:
        return self._copy is not None

    def adopt(self, name: str, make: Callable[[], Forward]) -> bool:
        """Whether the copy that `make` gives has matched on every probe, and so answers now."""
        self._truths = self._truths or [self.original(feed) for feed in self.probes]
        try:
            copy = make()
            matches = all(
                agree(copy(feed), self._truths[at]) for at, feed in enumerate(self.probes)
            )
        except Exception:  # runtimes and drivers share no class of error
            return self._turn_down(name, _FAILED)
        if not matches:
            return self._turn_down(name, _DIFFERED)
        self._copy, self._copy_name = copy, name
        self._largest_checked = max(map(_row_size, self.probes))
        return True

    def __call__(self, feed: Feed) -> list[Any]:
        if self._copy is None:
            return self.original(feed)
        try:
            answer = self._copy(feed)
        except Exception:  # such as a full GPU
            truth = self.original(feed)  # raises too, if the input is at fault
            return self._give_up(_FAILED, truth)
        if _row_size(feed) > self._largest_checked:  # a network may treat long texts another way
            truth = self.original(feed)
            if not agree(answer, truth):
                return self._give_up(_DIFFERED, truth)
            self._largest_checked = _row_size(feed)
        return answer

    def _give_up(self, why: Message, truth: list[Any]) -> list[Any]:
        self._copy = None
        self._turn_down(self._copy_name, why)
        return truth

    def _turn_down(self, name: str, why: Message) -> bool:
        self.remark = tr(why, copy=name)
        return False


def agree(answers: list[Any], truths: list[Any]) -> bool:
    return len(answers) == len(truths) and all(
        np.shape(answers[at]) == np.shape(truth)
        and np.abs(answers[at] - truth).max() <= TOLERANCE * max(1, np.abs(truth).max())
        for at, truth in enumerate(truths)
    )


def probe_pictures() -> list[np.ndarray]:
    """A batch of one and a batch of two: patches of colour, with grain."""
    random = np.random.default_rng(0)
    patches = random.integers(0, 224, (3, 6, 8, 3), np.uint8).repeat(16, 1).repeat(16, 2)
    pictures = patches + random.integers(0, 32, patches.shape, np.uint8)
    return [pictures[:1], pictures[1:]]


def _row_size(feed: Feed) -> int:
    return max(values[0].size for values in feed.values())
