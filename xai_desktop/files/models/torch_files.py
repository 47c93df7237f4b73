"""torch.export and TorchScript files, read in the host, as functions of a prepared tensor.

Keeps to Python 3.8.
"""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.utils import _pytree as pytree

from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.failures import damaged
from xai_desktop.files.models.torch_gradients import tensor_gradients
from xai_desktop.messages import Phrase

_RESHAPING = {
    *("view", "reshape", "flatten", "squeeze", "unsqueeze", "select", "to", "clone", "contiguous"),
    *("TupleConstruct", "ListConstruct", "DictConstruct"),
}
_MOST_ROWS = 64  # that a call ever has


class SavedModule(NamedTuple):
    module: Any
    call: Callable[[Any], Any]
    example: Any  # a tensor like its input, where the file has one
    takes_batches: bool  # or may: a trace does not say
    last_operator: str
    steps: list[tuple[str, dict[str, Any]]]  # each operator, and its constant arguments by name


def describe_module(path: Path, kind: str) -> ModelFields:
    stream = io.BytesIO(path.read_bytes())  # by name, torch.export minds the suffix
    if part := zipfile.ZipFile(stream).testzip():  # PyTorch ignores the checksums that it writes
        raise damaged(path.name, Phrase("its part “{part}” has changed", part=part))
    stream.seek(0)
    saved = _exported(stream, path) if kind == "torch-export" else _scripted(stream, path)
    if any(_is_training(*step) for step in saved.steps):
        raise XaiError(
            "“{name}” was saved in training mode, where dropout and batch normalisation change "
            "the scores. Call model.eval(), and save it again.",
            name=path.name,
        )
    parameters = list(saved.module.parameters())
    weights = [each.dtype for each in parameters if each.is_floating_point()]
    dtype = (*weights, torch.float32)[0] if saved.example is None else saved.example.dtype

    def forward(pixels: Any) -> Any:
        answer = saved.call(pixels.to(dtype))
        named = isinstance(answer, Mapping) and "logits" in answer
        return answer["logits"] if named else pytree.tree_leaves(answer)[0]

    def predict(pixels: Any) -> Any:
        with torch.no_grad(), torch.jit.optimized_execution(False):
            return forward(torch.from_numpy(pixels)).double().numpy()

    def gradient(name: str) -> Callable[..., Any]:
        return lambda probabilities, *arguments: tensor_gradients(
            saved.module, probabilities, forward
        )[name](*arguments)

    return {
        "predict": predict,
        "gradcam": gradient("gradcam"),
        "path_slopes": gradient("path_slopes"),
        "facts": [(Phrase("Library"), f"PyTorch {torch.__version__}")],
        "example": {
            "shape": None if saved.example is None else list(saved.example.shape),
            "whole_numbers": not dtype.is_floating_point,
            "takes_batches": saved.takes_batches,
            "last_operator": saved.last_operator,
            "parameters": sum(each.numel() for each in parameters),
        },
    }


def _exported(stream: io.BytesIO, path: Path) -> SavedModule:
    program = torch.export.load(stream)
    nodes = {node.name: node for node in program.graph.nodes}
    signature = program.graph_signature
    given = [nodes[name].meta["val"] for name in signature.user_inputs if name in nodes]
    if len(signature.user_inputs) != 1 or not given or given[0].ndim != 4:
        raise _not_for_pictures(path)
    module, rows = program.module(), given[0].shape[0]

    def call(pixels: Any) -> Any:
        arguments, keywords = pytree.tree_unflatten([pixels], program.call_spec.in_spec)
        return module(*arguments, **keywords)

    def operator(node: Any) -> str:
        return getattr(node.target, "__name__", "").partition(".")[0]

    last = nodes[signature.user_outputs[0]]
    while operator(last) in _RESHAPING:
        last = last.args[0]
    steps = [
        (operator(node), _by_name(node.target._schema, node.args))
        for node in nodes.values()
        if hasattr(node.target, "_schema")
    ]
    bounds = None if isinstance(rows, int) else program.range_constraints[rows.node.expr]
    batches = bounds is not None and bool(bounds.upper >= _MOST_ROWS)
    example = next(iter(pytree.tree_leaves(program.example_inputs)), None)
    if example is None and all(isinstance(size, int) for size in given[0].shape):
        example = given[0]
    return SavedModule(module, call, example, batches, operator(last), steps)


def _scripted(stream: io.BytesIO, path: Path) -> SavedModule:
    module = torch.jit.load(stream, map_location="cpu", _restore_shapes=True).eval()
    _, *arguments = module.forward.schema.arguments
    if not arguments or not all(each.has_default_value() for each in arguments[1:]):
        raise _not_for_pictures(path)
    graph = module.inlined_graph
    given, example = list(graph.inputs())[1].type(), None
    if isinstance(given, torch.TensorType) and given.sizes() is not None:
        example = torch.empty(given.sizes(), dtype=given.dtype(), device="meta")
        if example.ndim != 4:
            raise _not_for_pictures(path)

    def operator(node: Any) -> str:
        return node.kind().partition("::")[2]

    last = next(graph.outputs()).node()
    while operator(last) in _RESHAPING:
        last = list(last.inputs())[operator(last) == "DictConstruct"].node()
    steps = [
        (operator(node), _by_name(torch._C.parse_schema(node.schema()), _constants(node)))
        for node in graph.nodes()
        if node.kind().startswith("aten::") and node.schema() != "(no schema)"
    ]
    return SavedModule(module, module, example, True, operator(last), steps)


def _constants(node: Any) -> Iterator[Any]:
    return (each.toIValue() for each in node.inputs())


def _by_name(schema: Any, values: Any) -> dict[str, Any]:
    return {schema.arguments[at].name: value for at, value in enumerate(values)}


def _is_training(operator: str, arguments: dict[str, Any]) -> bool:
    if "batch_norm" in operator:
        return arguments.get("training") is True
    return "dropout" in operator and arguments.get("train") is True and arguments.get("p") != 0


def _not_for_pictures(path: Path) -> XaiError:
    return XaiError(
        "“{name}” does not take one batch of images, and of PyTorch's files only image classifiers "
        "open. Export it to ONNX, or open a .py file with a predict function.",
        name=path.name,
    )
