"""A model as base learners, which read the columns, and functions that combine their outputs.

Outputs are laid out as outputs × rows. Two classes share one output, which is the second's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.trees.forest import Forest

Link = Callable[[Floats], Floats]


class Unreadable(Exception):
    """A part of the model is of a kind that has no copy."""


def same(outputs: Floats) -> Floats:
    return outputs


def rounded(shares: Floats) -> Floats:
    """Averages of votes are often exactly 0, ½ or 1, and what follows may turn on that."""
    return shares.round(13)


class Layers(NamedTuple):
    """One term for each feature, added up; then `rest`, which takes … × sums × rows."""

    weights: Floats  # features × sums
    intercepts: Floats
    squares: Floats | None = None  # the weights of the features' squares
    rest: Link = same
    rest_seconds: float = 0.0  # nominal, for one row
    exponentials: Floats | None = None  # outputs × sums, if `rest` is this times exp(sums)
    single_precision: bool = False  # whether it can be matched only to about that


@dataclass(frozen=True, eq=False)
class Learner:
    front: tuple[Estimator, ...]  # the steps that make its features
    core: Forest | Layers
    real: Callable[[Batch], ArrayLike]  # the model's own part, which takes those features
    link: Link = same
    total: float | None = None  # of two classes' outputs


@dataclass(frozen=True, eq=False)
class Combined:
    function: Callable[..., Floats]  # of each member's outputs
    members: Sequence["Node"]
    seconds: float = 5e-9  # nominal, for one row
    # If it is a sum of its members' outputs: their factors, and a constant.
    affine: tuple[Sequence[float], float] | None = None


Node = Learner | Combined


def weighted_sum(members: Sequence[Node], factors: ArrayLike, constant: float = 0.0) -> Combined:
    numbers = np.asarray(factors, dtype=np.float64).tolist()

    def add_up(*outputs: Floats) -> Floats:
        total = numbers[0] * outputs[0] + constant
        for factor, each in zip(numbers[1:], outputs[1:], strict=True):
            total += factor * each
        return total

    return Combined(add_up, members, 1e-9 * len(members), (numbers, constant))


def evaluate(node: Node, outputs_of: Callable[[Learner], Floats]) -> Floats:
    if isinstance(node, Learner):
        return outputs_of(node)
    return node.function(*(evaluate(member, outputs_of) for member in node.members))


def walk(node: Node) -> Iterator[Node]:
    yield node
    for member in () if isinstance(node, Learner) else node.members:
        yield from walk(member)


def as_outputs(answer: ArrayLike, total: float | None) -> Floats:
    """A library's own answer, in the layout of outputs."""
    numbers = np.asarray(answer, dtype=np.float64)
    outputs = numbers.reshape(len(numbers), -1).T
    return outputs[1:] if total and len(outputs) == 2 else outputs


def for_each_class(outputs: Floats, total: float | None) -> Floats:
    return outputs if total is None or len(outputs) > 1 else np.vstack([total - outputs, outputs])
