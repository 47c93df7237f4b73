"""An ONNX file, opened: its inputs, its nodes, and running it on batches of any size."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.files.models.onnx.sessions import CPU, gpu_provider, open_session, provider_title
from xai_desktop.files.models.runtime import Forward, Runtime

Feed = dict[str, np.ndarray]
_DTYPES = {"float": "float32", "double": "float64", "string": "object"}
_LAYERS_SEARCHED = 80
_LISTS_OF_WORDS = ("cats_strings", "keys_strings", "classes_strings")
_RESHAPING = {
    *("Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "ZipMap"),
    *("QuantizeLinear", "DequantizeLinear"),
}


@dataclass(frozen=True)
class GraphInput:
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]  # None where any size will do


class Graph:
    """The ONNX file at `path` or, if `proto` is given, what another format there translates to."""

    def __init__(self, path: Path, proto: onnx.ModelProto | None = None) -> None:
        self.path = path
        self._translated = None if proto is None else proto.SerializeToString()
        try:
            proto = self.proto()
            self._session = self._open(proto)
            self.inputs = [_input(given) for given in self._session.get_inputs()]
        except Exception as error:  # onnxruntime's errors share no base class
            raise XaiError(
                "“{name}” cannot be run as ONNX ({error}). If the file is damaged, get a new copy; "
                "else export it again, for an older opset.",
                name=path.name,
                error=str(error)[:300],
            ) from error
        if not self.inputs or not all(given.shape for given in self.inputs):
            raise XaiError(
                "“{name}” does not state the shape of its input. Export it again with one.",
                name=path.name,
            )
        self.outputs = [output.name for output in self._session.get_outputs()]
        self.metadata = {entry.key: entry.value for entry in proto.metadata_props}
        self.producer = f"{proto.producer_name} {proto.producer_version}".strip()
        self.operators = [node.op_type for node in proto.graph.node if node.op_type != "Identity"]
        self.last_operators = _last_operators(proto, self.outputs)
        self.parameters = sum(int(np.prod(tensor.dims)) for tensor in proto.graph.initializer)
        self.classes = _stored_classes(proto)
        self._tapped: tuple[onnxruntime.InferenceSession, str] | None = None
        self._taps: dict[tuple[str, ...], onnxruntime.InferenceSession] = {}
        self._forward = self._forward_of(self._session)

    def run(self, feed: Feed) -> list[Any]:
        return self._forward(feed)

    def runtime(self, probes: list[Feed]) -> Runtime:
        """Moves `run` to the GPU, if there is one and it gives the same answers to `probes`."""
        runtime = Runtime(provider_title(CPU), self._forward_of(self._session), probes)
        if provider := gpu_provider():
            name = provider_title(provider)
            runtime.adopt(name, lambda: self._forward_of(self._open(self.proto(), provider)))
        self._forward = runtime
        return runtime

    def _forward_of(self, session: onnxruntime.InferenceSession) -> Forward:
        return partial(self._run, session, self.outputs)

    def run_made_up(self, feed: Feed) -> list[Any]:
        """Like `run`, but encoders let categories through that they have not seen."""
        if "OneHotEncoder" not in self.operators:
            return self.run(feed)
        return self._run(self._open(self._lenient()), self.outputs, feed)

    def levels(self, feed: Feed) -> dict[str, tuple[str, ...]]:
        """For each text in `feed` that reaches an encoder, the words which that encoder knows."""
        known: dict[str, list[str]] = {}
        for node in self.proto().graph.node:
            for attribute in node.attribute:
                if attribute.name in _LISTS_OF_WORDS:
                    words = (word.decode(errors="replace") for word in attribute.strings)
                    known.setdefault(node.input[0], []).extend(words)
        if not known:
            return {}
        tensors = self._run(self._exposing(list(known), self._lenient()), list(known), feed)
        found: dict[str, dict[str, None]] = {}
        for listed, tensor in zip(known.values(), tensors, strict=True):
            for text in np.ravel(tensor) if tensor.dtype.kind == "O" else ():
                # An imputer lists the empty text, which stands for a gap.
                found.setdefault(text, {}).update(dict.fromkeys(filter(None, listed)))
        return {text: tuple(levels) for text, levels in found.items() if levels}

    def _lenient(self) -> onnx.ModelProto:
        proto = self.proto()
        _set_attribute(proto, "OneHotEncoder", "zeros", 1, 0)
        return proto

    def tap(self, names: list[str]) -> Callable[[list[str], Feed], list[Any]]:
        """A way to run it that can also give these inner tensors."""
        if (key := tuple(names)) not in self._taps:
            self._taps[key] = self._exposing(names)
        return partial(self._run, self._taps[key])

    def last_spatial_layer(self, feed: Feed) -> np.ndarray:
        """The last tensor that still has a place for each part of the image."""
        if self._tapped is None:
            self._tapped = self._tap(feed)
        session, name = self._tapped
        return self._run(session, [name], feed)[0]

    def _tap(self, feed: Feed) -> tuple[onnxruntime.InferenceSession, str]:
        # Exports often leave inner shapes unstated, so the candidates are run to see them.
        names = [node.output[0] for node in self.proto().graph.node][-_LAYERS_SEARCHED:]
        rows = self.inputs[0].shape[0] or 1
        one = {name: values[[0] * rows] for name, values in feed.items()}
        tensors = self._exposing(names).run(names, one)
        for name, tensor in reversed(list(zip(names, tensors, strict=True))):
            shape = np.shape(tensor)
            grid = len(shape) == 4 and min(shape[2], max(shape[1], shape[3])) > 1
            tokens = len(shape) == 3 and min(shape[1:]) >= 4
            if (grid or tokens) and shape[0] == rows:
                return self._exposing([name]), name
        raise XaiError("This network has no spatial layer to compare. Use another measure.")

    def _exposing(
        self, names: list[str], proto: onnx.ModelProto | None = None
    ) -> onnxruntime.InferenceSession:
        proto = proto or self.proto()
        hidden = [name for name in names if name not in self.outputs]
        proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in hidden)
        return self._open(proto)

    def _run(
        self, session: onnxruntime.InferenceSession, names: list[str], feed: Feed
    ) -> list[Any]:
        fixed, count = self.inputs[0].shape[0], len(feed[self.inputs[0].name])
        if fixed in (None, count):
            return session.run(names, feed)
        pieces = []
        for start in range(0, count, fixed):
            rows = np.minimum(np.arange(start, start + fixed), count - 1)  # the last fills a batch
            pieces.append(session.run(names, {name: feed[name][rows] for name in feed}))
        return [np.concatenate(output)[:count] for output in zip(*pieces, strict=True)]

    def proto(self) -> onnx.ModelProto:
        """A new one each time, which the caller may change."""
        if self._translated is not None:
            return onnx.load_from_string(self._translated)
        proto = onnx.load(self.path, format="protobuf", load_external_data=False)
        if sys.platform == "linux":  # the default, en_US.UTF-8, is often not installed
            _set_attribute(proto, "StringNormalizer", "locale", "C.UTF-8", b"en_US.UTF-8")
        return proto

    def _open(self, proto: onnx.ModelProto, provider: str = CPU) -> onnxruntime.InferenceSession:
        return open_session(proto.SerializeToString(), self.path.parent, provider)


def _input(given: onnxruntime.NodeArg) -> GraphInput:
    element = given.type.removeprefix("tensor(").removesuffix(")")
    shape = tuple(size if isinstance(size, int) and size > 0 else None for size in given.shape)
    return GraphInput(given.name, np.dtype(_DTYPES.get(element, element)), shape)


def _set_attribute(
    proto: onnx.ModelProto, operator: str, name: str, value: object, instead_of: object
) -> None:
    for node in proto.graph.node:
        named = next((attribute for attribute in node.attribute if attribute.name == name), None)
        if node.op_type == operator and (
            not named or helper.get_attribute_value(named) == instead_of
        ):
            (named or node.attribute.add()).CopyFrom(helper.make_attribute(name, value))


def _last_operators(proto: onnx.ModelProto, outputs: list[str]) -> list[str]:
    """For each output, the operator that last changed its values."""
    makers = {name: node for node in proto.graph.node for name in node.output}
    found = []
    for name in outputs:
        while name in makers and makers[name].op_type in _RESHAPING:
            name = makers[name].input[0]
        found.append(makers[name].op_type if name in makers else "")
    return found


def _stored_classes(proto: onnx.ModelProto) -> list[UserValue] | None:
    """Labels are kept in a constant of their own, or on the last classifier or ZipMap node."""
    for tensor in proto.graph.initializer:
        if tensor.name == "classes":
            return onnx.numpy_helper.to_array(tensor).ravel().tolist()
    for node in reversed(proto.graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                return [label.decode() for label in attribute.strings] or list(attribute.ints)
    return None
