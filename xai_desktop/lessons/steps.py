"""A step of a lesson: what can be moved, and the experiment that answers."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from xai_desktop.catalogue import current_language, localize_digits

if TYPE_CHECKING:
    from xai_desktop.lessons.scenes import Scene

Values = Mapping[str, Any]
P = ParamSpec("P")
T = TypeVar("T")


def per_language(maxsize: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`lru_cache`, for results that hold words."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(maxsize)
        def kept(_language: object, *args: Any, **options: Any) -> T:
            return function(*args, **options)

        return wraps(function)(lambda *args, **options: kept(current_language(), *args, **options))

    return decorate


@dataclass(frozen=True)
class Control:
    """A value that is moved on a panel itself, by dragging or clicking."""

    name: str  # the experiment's keyword, and the key of its label
    start: Any


@dataclass(frozen=True)
class Slider(Control):
    stops: tuple[Any, ...]  # None stands for "any"
    show: Callable[[Any], str] = lambda stop: localize_digits(f"{stop:,}")

    def sweep(self, backward: bool = False) -> tuple[Values, ...]:
        """A tour from the start to the last stop, or to the first."""
        stops = self.stops[::-1] if backward else self.stops
        return tour(self.name, *stops[stops.index(self.start) + 1 :])


@dataclass(frozen=True)
class ChoiceControl(Control):
    options: tuple[str, ...]  # keys of labels

    def sweep(self) -> tuple[Values, ...]:
        return tour(self.name, *(option for option in self.options if option != self.start))


@dataclass(frozen=True)
class Order(Control):
    """Keys of labels, to be put in any order."""


def tour(name: str, *values: Any) -> tuple[Values, ...]:
    return tuple({name: value} for value in values)


@dataclass(frozen=True)
class Lab:
    """What every experiment is given besides its controls."""

    seed: int
    labels: Mapping[str, str]

    def say(self, key: str) -> str:
        return self.labels[key]


@dataclass(frozen=True)
class Step:
    # Takes a Lab and one keyword a control. A long one yields scenes as it goes.
    experiment: Callable[..., "Scene | Iterator[Scene | None]"]
    controls: tuple[Control, ...]
    tour: tuple[Values, ...]  # what Play goes through; it ends where the point is best made
    view: str = "explain"  # the tab in which to try it on one's own model
    prepared: bool = False  # its tour is slow, so it is run ahead of time
    kind: str | None = None  # what “Try it on your own” needs, where that is not a table
    # For a handout: the panels that, at the start, answer none of the lesson's guesses.
    given: tuple[int, ...] = ()
    # On screen: the panels that, at the start, answer its own guess. They wait for that.
    telling: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.experiment.__name__

    @property
    def start(self) -> Values:
        return {control.name: control.start for control in self.controls}

    @property
    def end(self) -> Values:
        return {**self.start, **self.tour[-1]}

    def key(self, lab: Lab, values: Values) -> Hashable:
        """All that its scenes depend on."""
        return self.experiment, lab.seed, frozenset(lab.labels.items()), frozenset(values.items())

    def scenes(self, lab: Lab, values: Values) -> Iterator["Scene"]:
        found = self.experiment(lab, **values)
        latest = None
        for scene in found if isinstance(found, Iterator) else [found]:
            latest = scene or latest
            if latest:
                yield latest
