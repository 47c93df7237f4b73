"""Grad-CAM of an ONNX network, whose head is differentiated here, from its last map on."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, ValueInfoProto, helper
from scipy.special import softmax

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.model import Differentiator
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.files.models.onnx.derivatives import RESHAPING, RULES, gradient
from xai_desktop.files.models.onnx.graph import Feed, Graph
from xai_desktop.files.models.preparation import ImagePreparation
from xai_desktop.files.models.view_box import as_map

_MOST_HEAD_NODES = 60
_SQUASHING = ("Softmax", "LogSoftmax", "Sigmoid")
_MAKE_TOKENS = ("Add", "LayerNormalization")
_RANKING = ("Reshape", "Squeeze", "Unsqueeze")
_CHANNELS_FIRST = ("Conv", "ConvTranspose", "MaxPool", "AveragePool", "BatchNormalization")


class _Head(NamedTuple):
    start: str  # a tensor that carries all that the logits know of the picture
    nodes: list[NodeProto]  # from there to the logits


class _Wiring:
    """A graph's nodes without its weights, and which tensors follow from the picture's values."""

    def __init__(self, proto: ModelProto, picture: str) -> None:
        self.opsets = {each.domain: each.version for each in proto.opset_import}
        self.makers: dict[str, NodeProto] = {}
        self._varying = {picture}
        self._kernels = {each.name: list(each.dims[2:]) for each in proto.graph.initializer}
        for node in proto.graph.node:
            if node.op_type not in ("Shape", "Size") and self.sources(node):
                self._varying.update(node.output)
                self.makers[node.output[0]] = NodeProto.FromString(node.SerializeToString())

    def sources(self, node: NodeProto) -> list[str]:
        return [name for name in node.input if name in self._varying]

    def heads(self, output: str) -> Iterator[_Head]:
        """Longer and longer ones, for as long as they can be differentiated."""
        needed, nodes = {self._logits(output)}, list[NodeProto]()
        ancestors = (node for name, node in reversed(self.makers.items()) if name in needed)
        for node in islice(ancestors, _MOST_HEAD_NODES):
            is_dense = node.op_type != "Conv" or self._kernels.get(node.input[1]) == [1, 1]
            if node.op_type not in RULES or not is_dense:
                return
            nodes = [node, *nodes]
            needed.remove(node.output[0])
            needed.update(self.sources(node))
            if len(needed) == 1 and needed <= self.makers.keys():
                yield _Head(min(needed), nodes)

    def channels_last(self, name: str) -> bool:
        """Shapes cannot tell, where there are as many channels as rows."""
        axes = [0, 1, 2, 3]
        while (node := self.makers.get(name)) and node.op_type not in _RANKING:
            if node.op_type in _CHANNELS_FIRST:
                return axes[3] == 1
            if node.op_type == "Transpose":
                axes = [node.attribute[0].ints[axis] for axis in axes]
            name = self.sources(node)[0]
        return False

    def _logits(self, output: str) -> str:
        name = output
        while (node := self.makers.get(name)) and node.op_type in RESHAPING:
            name = node.input[0]
        return node.input[0] if node and node.op_type in _SQUASHING else output


def gradcam_of(
    graph: Graph, preparation: ImagePreparation, feed: Callable[[Pixels], Feed], fields: ModelFields
) -> Differentiator | None:
    """None unless the gradient is that of the model whose `predict` and `output` are `fields`."""
    if not graph.operators:  # a PyTorch network stands behind it
        return None
    size = preparation.height, preparation.width
    noise = np.random.default_rng(0).integers(0, 256, (1, *size, 3), dtype=np.uint8)
    wiring = _Wiring(graph.proto(), graph.inputs[0].name)
    for output in graph.outputs:
        # Whatever cannot be differentiated, or run in parts, still gives scores.
        with suppress(Exception):
            cam = _Cam(graph, wiring, output, feed(noise), size, fields["output"] == "probability")
            scores = cam(feed(noise), 0)["scores"]
            own = np.ravel(fields["predict"](noise))
            if np.allclose(scores[-len(own) :], own, 1e-3, 1e-4):
                break
    else:
        return None
    return lambda picture, at: {
        **cam(feed(picture[None]), at),
        "box": preparation.box(*picture.shape[:2]),
    }


class _Cam:
    """Raises unless the output follows from a map by a head whose gradient stands the check."""

    def __init__(
        self,
        graph: Graph,
        wiring: _Wiring,
        output: str,
        probe: Feed,
        size: tuple[int, int],
        probabilities: bool,
    ) -> None:
        self._size, self._probabilities = size, probabilities
        self._rows = graph.inputs[0].shape[0] or 1  # weights cannot be cut to a shorter batch
        heads = list(wiring.heads(output))
        self._tap = graph.tap(_tensors(heads[-1]))
        values = self._run(_tensors(heads[-1]), probe)
        for self._head in heads:
            layer, maker = values[self._head.start], wiring.makers[self._head.start].op_type
            self._channels_last = layer.ndim == 4 and wiring.channels_last(self._head.start)
            spatial = layer.ndim == 4 or (layer.ndim == 3 and maker in _MAKE_TOKENS)
            if spatial and self._as_map(layer) is not None:
                return _check(self._head, values, wiring.opsets)
        raise ValueError("no map")

    def __call__(self, feed: Feed, output: int) -> dict[str, Any]:
        start, nodes = self._head
        values = self._run(_tensors(self._head), feed)
        logits = values[nodes[-1].output[0]]
        own, seed = logits[0].ravel(), np.zeros(logits.shape)
        lone = self._probabilities and len(own) == 1  # it speaks for the second class
        seed.flat[0 if lone else output] = 2 * output - 1 if lone else 1
        slopes = self._as_map(gradient(nodes, values, seed, start))
        return {
            "cells": np.tensordot(slopes.mean(axis=(1, 2)), self._as_map(values[start]), 1),
            "output": np.sum(seed * logits),
            "scores": softmax([0, *own] if lone else own) if self._probabilities else own,
        }

    def _run(self, names: list[str], feed: Feed) -> dict[str, Any]:
        batch = {name: each.repeat(self._rows, axis=0) for name, each in feed.items()}
        return dict(zip(names, self._tap(names, batch), strict=True))

    def _as_map(self, layer: Floats) -> Any:
        one = layer[0].transpose(2, 0, 1) if self._channels_last else layer[0]
        return as_map(one.astype(np.float64), *self._size)


def _tensors(head: _Head) -> list[str]:
    return sorted({name for node in head.nodes for name in (*node.input, node.output[0]) if name})


def _check(head: _Head, values: Mapping[str, Any], opsets: dict[str, int]) -> None:
    """Against ONNX's own definition of the head, nudged both ways in double precision."""
    from onnx.reference import ReferenceEvaluator

    start, nodes = head
    end, made = nodes[-1].output[0], {node.output[0] for node in nodes}
    given = {name: values[name] for name in _tensors(head) if name not in made}
    given |= {name: v.astype(np.float64) for name, v in given.items() if v.dtype.kind == "f"}
    uncast = [
        helper.make_node("Identity", node.input, node.output) if node.op_type == "Cast" else node
        for node in nodes
    ]
    inputs = [ValueInfoProto(name=name) for name in given]
    definition = ReferenceEvaluator(
        helper.make_graph(uncast, "head", inputs, [ValueInfoProto(name=end)]), opsets=opsets
    )
    random = np.random.default_rng(0)
    seed = random.normal(size=values[end].shape)
    nudge = 1e-4 * given[start] * random.normal(size=given[start].shape)
    up, down = (
        np.asarray(definition.run([end], given | {start: given[start] + step}))[0]
        for step in (nudge, -nudge)
    )
    terms = gradient(nodes, values, seed, start) * nudge
    same = np.allclose((up + down) / 2, values[end], 0, 1e-2 * np.abs(values[end]).max())
    miss = abs(np.sum(seed * (up - down)) / 2 - terms.sum())
    if not (same and miss <= 0.005 * np.linalg.norm(terms)):
        raise ValueError("another gradient")
