"""Merges, and the arithmetic that `preprocess_input` and the like leave between layers."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from xai_desktop.files.models.keras.architecture import is_source
from xai_desktop.files.models.keras.layers import Layer, NeedsKeras, constant
from xai_desktop.files.models.keras.spatial import listed
from xai_desktop.files.models.onnx.writer import Tensor

_ARITHMETIC = {
    "Add": np.add,
    "Subtract": np.subtract,
    "Multiply": np.multiply,
    "Average": np.add,
    "Divide": np.divide,
    "TrueDivide": np.divide,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
}
# Keras 2 has one kind of layer for all of TensorFlow's functions.
_FUNCTIONS = {
    **dict.fromkeys(("__operators__.add", "math.add", "nn.bias_add"), "Add"),
    **dict.fromkeys(("math.truediv", "math.divide"), "Divide"),
    "math.subtract": "Subtract",
    "math.multiply": "Multiply",
    "__operators__.getitem": "GetItem",
}
_WRAPPERS = ("TFOpLambda", "SlicingOpLambda")
OPERATIONS = {*_ARITHMETIC, *_WRAPPERS, "Concatenate", "GetItem", "Stack"}
_REVERSED = {"start": None, "stop": None, "step": -1}


def arguments(layer: Layer, tensors: Mapping[str, Any]) -> list[Any]:
    """What the layer is called on. `tensors` holds the outputs of those before it, by name."""
    if len(layer.calls) > 1:
        raise NeedsKeras("has shared layers")
    (call,) = layer.calls
    if isinstance(call, dict):
        return _decoded(call["args"], tensors)
    if layer.kind not in _WRAPPERS:
        given = _decoded(call, tensors)
        return given if len(given) == 1 else [given]
    *first, named = call
    if named.get("data_format") == "NCHW":
        raise NeedsKeras("has a “{kind}” layer with its channels first", kind="nn.bias_add")
    first = first[2] if first[0] == "_CONSTANT_VALUE" else first
    others = [named[key] for key in ("y", "bias", "slice_spec") if key in named]
    return [_decoded(each, tensors) for each in (first, *others)]


def operated(layer: Layer, given: list[Any]) -> Tensor:
    name = layer.settings["function"] if layer.kind in _WRAPPERS else layer.kind
    kind, merged = _FUNCTIONS.get(name, name), len(given) == 1 and isinstance(given[0], list)
    if kind == "GetItem":
        return _channels(*given)
    if kind == "Concatenate" and merged:
        return np.concatenate(given[0], axis=layer.settings["axis"])  # type: ignore[return-value]
    if kind == "Stack" and merged and layer.settings["axis"] == -1 and given[0][0].ndim == 3:
        planes = [each.op("Unsqueeze", [1], ndim=4) for each in given[0]]
        return np.concatenate(planes, axis=-1)  # type: ignore[return-value]
    if kind in _ARITHMETIC and (merged or (len(given) == 2 and kind != "Average")):
        operands = _aligned(given[0]) if merged else given
        combine: Callable[[Any, Any], Any] = _ARITHMETIC[kind]
        total = reduce(combine, operands)
        return total / len(operands) if kind == "Average" else total
    raise NeedsKeras("has the operation “{name}”", name=name)


def _decoded(stored: Any, tensors: Mapping[str, Any]) -> Any:
    if is_source(stored):
        return tensors[stored[0]]
    if isinstance(stored, list):
        return [_decoded(each, tensors) for each in stored]
    match stored.get("class_name") if isinstance(stored, dict) else None:
        case "__keras_tensor__":
            return tensors[stored["config"]["keras_history"][0]]
        case "__tensor__" | "__numpy__":
            return constant(stored)
        case "__tuple__":
            return _decoded(listed(stored), tensors)
        case "__slice__":
            return stored["config"]
        case "__ellipsis__":
            return ...
    return stored


def _aligned(tensors: list[Any]) -> list[Any]:
    """A merge spreads one number a channel over the picture."""
    pictures = any(each.ndim == 4 for each in tensors)
    return [x.op("Unsqueeze", [2, 3], ndim=4) if pictures and x.ndim == 2 else x for x in tensors]


def _channels(x: Tensor, index: Any) -> Tensor:
    match index:
        case [first, last] if x.ndim == 4 and first is ...:
            if last == _REVERSED:
                return x.op("Slice", [-1], [np.iinfo(np.int64).min], [1], [-1])
            if isinstance(last, int):
                return x.op("Gather", last, axis=1, ndim=3)
    raise NeedsKeras("takes a slice that is not one of its channels")
