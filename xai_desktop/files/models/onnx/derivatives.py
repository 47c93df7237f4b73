"""The derivatives of the operators that a classifier's head is made of."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, helper
from scipy.special import expit, ndtr

from xai_desktop.engine.arrays import Floats

RESHAPING = ("Identity", "Dropout", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze")


class NodeValues(NamedTuple):
    """One node as it ran."""

    inputs: Sequence[Any]  # None where one is left out
    output: Floats
    attributes: Mapping[str, Any]

    @property
    def x(self) -> Floats:
        return self.inputs[0]

    def operand(self, at: int, name: str, default: Any = None) -> Any:
        """Later opsets have turned attributes into inputs."""
        given = self.inputs[at] if at < len(self.inputs) else None
        return self.attributes.get(name, default) if given is None else given


def gradient(
    nodes: Sequence[NodeProto], values: Mapping[str, Any], seed: Floats, start: str
) -> Floats:
    """Of `seed` · the last node's output, by the tensor `start`, from which the nodes follow."""
    slopes = {nodes[-1].output[0]: seed}
    varying = {start, *(node.output[0] for node in nodes)}
    for node in reversed(nodes):
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        ran = NodeValues([*map(values.get, node.input)], values[node.output[0]], attributes)
        for at, name in enumerate(node.input):
            if name in varying:
                found = RULES[node.op_type](ran, slopes[node.output[0]], at)
                slopes[name] = slopes.get(name, 0.0) + _unbroadcast(found, values[name].shape)
    return slopes[start]


def _unbroadcast(slopes: Floats, shape: tuple[int, ...]) -> Floats:
    slopes = slopes.sum(axis=tuple(range(slopes.ndim - len(shape))))
    return slopes.sum(axis=tuple(at for at, size in enumerate(shape) if size == 1), keepdims=True)


def _bell(x: Floats) -> Floats:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def _gelu(ran: NodeValues) -> Floats:
    x = ran.x
    if ran.attributes.get("approximate") != b"tanh":
        return ndtr(x) + x * _bell(x)
    inner = np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))
    return (1 + inner + x * (1 - inner**2) * np.sqrt(2 / np.pi) * (1 + 0.134145 * x**2)) / 2


def _selu(ran: NodeValues, alpha: float, gamma: float) -> Floats:
    alpha, gamma = ran.attributes.get("alpha", alpha), ran.attributes.get("gamma", gamma)
    return np.where(ran.x > 0, gamma, ran.output + gamma * alpha)


_SLOPES: dict[str, Callable[[NodeValues], Any]] = {
    "Relu": lambda ran: ran.x > 0,
    "LeakyRelu": lambda ran: np.where(ran.x > 0, 1, ran.attributes.get("alpha", 0.01)),
    "PRelu": lambda ran: np.where(ran.x > 0, 1, ran.inputs[1]),
    "Elu": lambda ran: _selu(ran, 1.0, 1.0),
    "Selu": lambda ran: _selu(ran, 1.6732632, 1.050701),
    "Clip": lambda ran: (
        (ran.operand(1, "min", -np.inf) < ran.x) & (ran.x < ran.operand(2, "max", np.inf))
    ),
    "Sigmoid": lambda ran: ran.output * (1 - ran.output),
    "HardSigmoid": lambda ran: (np.abs(ran.output - 0.5) < 0.5) * ran.attributes.get("alpha", 0.2),
    "HardSwish": lambda ran: np.where(np.abs(ran.x) < 3, ran.x / 3 + 0.5, ran.x > 0),
    "Softplus": lambda ran: expit(ran.x),
    "Tanh": lambda ran: 1 - ran.output**2,
    "Erf": lambda ran: 2 * np.exp(-(ran.x**2)) / np.sqrt(np.pi),
    "Gelu": _gelu,
    "Sqrt": lambda ran: 0.5 / ran.output,
    "Pow": lambda ran: ran.inputs[1] * ran.x ** (ran.inputs[1] - 1),
    "Neg": lambda ran: -1.0,
}


def _elementwise(slope: Callable[[NodeValues], Any]) -> Callable[..., Floats]:
    return lambda ran, above, at: above * slope(ran)


def _gemm(ran: NodeValues, above: Floats, at: int) -> Floats:
    weights = ran.inputs[1]
    weights = weights if ran.attributes.get("transB") else weights.T
    return ran.attributes.get("alpha", 1.0) * above @ weights


def _pointwise_conv(ran: NodeValues, above: Floats, at: int) -> Floats:
    """A dense layer, as it is written after pooling."""
    weights = ran.inputs[1]
    return (above.reshape(len(above), -1) @ weights.reshape(weights.shape[:2])).reshape(ran.x.shape)


def _batch_norm(ran: NodeValues, above: Floats, at: int) -> Floats:
    _, scale, _, _, variance = ran.inputs
    slope = scale / np.sqrt(variance + ran.attributes.get("epsilon", 1e-5))
    return above * slope.reshape(-1, *[1] * (above.ndim - 2))


def _layer_norm(ran: NodeValues, above: Floats, at: int) -> Floats:
    over: Any = {"axis": tuple(range(ran.x.ndim))[ran.attributes.get("axis", -1) :]}
    over["keepdims"] = True
    spread = np.sqrt(ran.x.var(**over) + ran.attributes.get("epsilon", 1e-5))
    standard, scaled = (ran.x - ran.x.mean(**over)) / spread, above * ran.inputs[1]
    return (scaled - scaled.mean(**over) - standard * (scaled * standard).mean(**over)) / spread


def _pooled(counted: Callable[[Floats, tuple[int, ...]], Any]) -> Callable[..., Floats]:
    """Over all places, or the axes named. The slope is shared by the values that are `counted`."""

    def rule(ran: NodeValues, above: Floats, at: int) -> Floats:
        axes = tuple(map(int, ran.operand(1, "axes", range(2, ran.x.ndim))))
        shares = counted(ran.x, axes)
        total = shares.sum(axis=axes, keepdims=True)
        return above.reshape(total.shape) * shares / total

    return rule


def _concat(ran: NodeValues, above: Floats, at: int) -> Floats:
    axis = ran.attributes["axis"]
    return np.split(above, np.cumsum([each.shape[axis] for each in ran.inputs]), axis)[at]


_mean = _pooled(lambda x, axes: np.ones_like(x))
_greatest = _pooled(lambda x, axes: x == x.max(axis=axes, keepdims=True))
# From a node as it ran, the gradient at its output and an input's position, to the gradient there.
# Some hold only for an operator's usual use, such as pooling that is global: check what they give.
RULES: dict[str, Callable[[NodeValues, Floats, int], Floats]] = {
    **{name: _elementwise(slope) for name, slope in _SLOPES.items()},
    **dict.fromkeys(RESHAPING, lambda ran, above, at: above.reshape(ran.x.shape)),
    **dict.fromkeys(("GlobalAveragePool", "AveragePool", "ReduceMean"), _mean),
    **dict.fromkeys(("GlobalMaxPool", "MaxPool", "ReduceMax"), _greatest),
    "Transpose": lambda ran, above, at: above.transpose(np.argsort(ran.attributes["perm"])),
    "Add": lambda ran, above, at: above,
    "Sub": lambda ran, above, at: -above if at else above,
    "Mul": lambda ran, above, at: above * ran.inputs[1 - at],
    "Div": lambda ran, above, at: above * (-ran.output if at else 1) / ran.inputs[1],
    "MatMul": lambda ran, above, at: above @ ran.inputs[1].swapaxes(-1, -2),
    "Gemm": _gemm,
    "Conv": _pointwise_conv,
    "BatchNormalization": _batch_norm,
    "LayerNormalization": _layer_norm,
    "Concat": _concat,
}
