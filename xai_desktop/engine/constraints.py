"""Annotations that say what a field may hold, and how it is stored. Reading a file checks them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any


@dataclass(frozen=True)
class Within:
    least: float
    most: float


@dataclass(frozen=True)
class Holds:
    test: Callable[[Any], object]


class Stored(Enum):
    NEVER = auto()
    OPTIONAL = auto()  # older files lack it, and get the field's default
    VERBATIM = auto()  # any JSON, whose lists stay lists


Count = Annotated[int, Within(0, 2**63 - 1)]
Amount = Annotated[float, Within(-1e300, 1e300)]  # finite, since it is drawn to scale
Share = Annotated[float, Within(-1e-6, 1 + 1e-6)]
Span = Annotated[tuple[Count, Count], Holds(lambda ends: ends[0] <= ends[1])]
Cell = Annotated[Any, Holds(lambda value: not isinstance(value, tuple | dict))]
Json = Annotated[Any, Stored.VERBATIM]
