"""A few preparations kept for the next call."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class Kept(Generic[T]):
    """What was dear to make outlasts many cheap things, but not for ever (the GreedyDual rule)."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, Lock()
        self._credits: dict[T, int] = {}
        self._spent = 0

    def get(self, fits: Callable[[T], bool], make: Callable[[], T], cost: int = 1) -> T:
        with self._lock:
            found = next(filter(fits, self._credits), None)
            if found is None:
                found = make()
                if len(self._credits) == self._most:
                    self._spent = self._credits.pop(
                        min(self._credits, key=self._credits.__getitem__)
                    )
            self._credits.pop(found, None)  # of equals, the one used longest ago goes first
            self._credits[found] = self._spent + cost
            return found
