"""What an explainer asks of the domain of any kind of input."""

from collections.abc import Callable, Generator
from typing import Protocol

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.results import Notice


class InputDomain(Protocol):
    model: Model
    notices: tuple[Notice, ...]

    @property
    def options(self) -> tuple[str, ...]:
        """The keywords of `neighborhood`, which say how an instance is split and varied."""

    @property
    def neighborhood(self) -> Callable[..., Neighborhood]:
        """Takes an instance, and any of `options`."""

    @property
    def score_steps(self) -> Callable[..., Generator[float, None, Floats]]:
        """Takes many instances, yields the share that is done, and returns their scores."""
