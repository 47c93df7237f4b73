"""Writing an ONNX graph in memory, by computing with numpy on a stand-in for its input.

A tensor of four axes is a batch of pictures. numpy's functions see its channels last, and the graph
holds them first, as ONNX's own operators need.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 20, 9
TO_FIRST, TO_LAST = (0, 3, 1, 2), (0, 2, 3, 1)


class Tensor(NDArrayOperatorsMixin):
    def __init__(self, model: onnx.ModelProto, name: str, ndim: int) -> None:
        self.model, self.name, self.ndim = model, name, ndim

    def op(self, operator: str, *others: Any, ndim: int | None = None, **attributes: Any) -> Any:
        """One of ONNX's operators, on this and on `others` as they are."""
        return self.node(operator, [self, *others], ndim or self.ndim, **attributes)

    def node(self, operator: str, inputs: Sequence[Any], ndim: int, **attributes: Any) -> Any:
        graph = self.model.graph
        name = f"{operator}_{len(graph.node)}"
        names = [self._name(each) for each in inputs]
        graph.node.append(helper.make_node(operator, names, [name], **attributes))
        return Tensor(self.model, name, ndim)

    def axis(self, seen: int) -> int:
        """Where the graph holds an axis. It cannot be the batch, whose pictures must not mix."""
        if not 0 < abs(seen) < self.ndim:
            raise ValueError(f"a layer works on axis {seen} of {self.ndim}")
        return TO_LAST[seen] if self.ndim == 4 else seen % self.ndim

    def _name(self, value: Any) -> str:
        if value is None or isinstance(value, Tensor):
            return "" if value is None else value.name
        array, constants = np.asarray(value), self.model.graph.initializer
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32, copy=False)
        constants.append(numpy_helper.from_array(array, f"constant_{len(constants)}"))
        return constants[-1].name

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if name in _COMPOSED:
            return _COMPOSED[name](*inputs)
        first, last = inputs[0], inputs[-1]
        # ONNX Runtime folds these forms into the convolution before them.
        if name == "maximum" and np.isscalar(last) and last == 0:
            return first.op("Relu")
        if name == "subtract" and not isinstance(last, Tensor):
            return first + np.negative(last)
        return _elementwise(_OPERATORS[name], *inputs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _FUNCTIONS[function](*args, **kwargs)


def graph_input(*sizes: int | None) -> Tensor:
    """The input of a new graph: a batch of arrays of these sizes."""
    given = helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, ["batch", *sizes])
    model = helper.make_model(
        helper.make_graph([], "network", [given], []),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    return Tensor(model, given.name, len(sizes) + 1)


def finished(output: Tensor, name: str, metadata: dict[str, str]) -> onnx.ModelProto:
    """What was written after `output` is dropped."""
    graph = output.model.graph
    del graph.node[[node.output[0] for node in graph.node].index(output.name) + 1 :]
    graph.node.append(helper.make_node("Identity", [output.name], [name]))
    graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    helper.set_model_props(output.model, metadata)
    return output.model


def convolved(x: Tensor, kernel: np.ndarray, bias: Any = None, **attributes: Any) -> Any:
    """`kernel` is outputs × inputs of a group × height × width."""
    return x.op("Conv", kernel, bias, **attributes)


def flattened(x: Tensor) -> Any:
    return x.op("Flatten", ndim=2)


def _elementwise(operator: str, *inputs: Any) -> Any:
    tensors = [each for each in inputs if isinstance(each, Tensor)]
    ndim = tensors[0].ndim

    def placed(value: Any) -> Any:
        if isinstance(value, Tensor):
            if value.ndim != ndim:
                raise ValueError("a layer joins arrays of different axes")
            return value
        array = np.asarray(value, np.float32)
        if array.ndim >= ndim and array.shape[: array.ndim - ndim + 1] != (1,):
            raise ValueError("a layer's weights have too many axes")
        spread = array.reshape((1,) * (ndim - array.ndim) + array.shape)
        return spread.transpose(TO_FIRST) if ndim == 4 and array.ndim else array

    return tensors[0].node(operator, [placed(each) for each in inputs], ndim)


def _product(x: Tensor, kernel: np.ndarray) -> Any:
    return convolved(x, kernel.T[:, :, None, None]) if x.ndim == 4 else x.op("MatMul", kernel)


def _clipped(x: Tensor, least: float, most: float) -> Any:
    return x.op("Relu") if (least, most) == (0, np.inf) else x.op("Clip", float(least), float(most))


def _reduced(operator: str, x: Tensor, axis: int, keepdims: bool) -> Any:
    return x.op(operator, [x.axis(axis)], ndim=x.ndim - (not keepdims), keepdims=int(keepdims))


def _variance(x: Any, axis: int, keepdims: bool) -> Any:
    deviation = x - np.mean(x, axis=axis, keepdims=True)
    return np.mean(deviation * deviation, axis=axis, keepdims=keepdims)


def _concatenated(tensors: Sequence[Tensor], axis: int) -> Any:
    return tensors[0].op("Concat", *tensors[1:], axis=tensors[0].axis(axis))


_OPERATORS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "greater": "Greater",
    "maximum": "Max",
    "minimum": "Min",
    "absolute": "Abs",
    "sqrt": "Sqrt",
    "exp": "Exp",
    "log": "Log",
    "tanh": "Tanh",
    "expit": "Sigmoid",
}
_COMPOSED: dict[str, Callable[..., Any]] = {
    "matmul": _product,
    "expm1": lambda x: np.exp(x) - 1,
    "logaddexp": lambda constant, x: (x - constant).op("Softplus") + constant,
    "ndtr": lambda x: ((x * 0.5**0.5).op("Erf") + 1) * 0.5,
}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: partial(_elementwise, "Where"),
    np.clip: _clipped,
    np.mean: partial(_reduced, "ReduceMean"),
    np.sum: partial(_reduced, "ReduceSum"),
    np.max: partial(_reduced, "ReduceMax"),
    np.var: _variance,
    np.concatenate: _concatenated,
}
