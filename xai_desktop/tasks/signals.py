"""News for whoever has asked for it. A library for this would add a tenth to the start-up time."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Signal(Generic[P]):
    """Calls its listeners in the order in which they came, on the thread that emits."""

    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def connect(self, listener: Callable[P, object]) -> None:
        self._listeners = [*self._listeners, listener]

    def disconnect(self, listener: Callable[P, object]) -> None:
        self._listeners = [each for each in self._listeners if each != listener]

    def emit(self, *values: P.args, **named: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*values, **named)
