"""A `Model` for an ONNX file; the inputs say whether it reads tables, text or images."""

from pathlib import Path

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters import from_fields
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.onnx.graph import Feed, Graph, GraphInput
from xai_desktop.files.models.onnx.images import open_image_model
from xai_desktop.files.models.onnx.outputs import read_outputs
from xai_desktop.files.models.onnx.texts import open_text_model, reads_tokens
from xai_desktop.messages import Phrase
from xai_desktop.wording import plain

_READS_TEXT = {"Tokenizer", "TfIdfVectorizer", "StringNormalizer"}
# By the start of an operator's name. A graph that holds several models keeps the general name.
_NAMES = {
    "TreeEnsemble": "Tree ensemble",
    "SVM": "Support vector machine",
    "Linear": "Linear model",
}


def open_onnx(path: Path) -> Model:
    graph = Graph(path)
    first, names = graph.inputs[0], [given.name for given in graph.inputs]
    if len(names) == 1 and len(first.shape) == 4:
        return open_image_model(graph)
    if reads_tokens(graph):
        return open_text_model(graph)
    if any(len(given.shape) > 2 for given in graph.inputs):
        raise XaiError(
            "“{name}” takes {names:quoted}, which is not a table, plain text or a batch of images. "
            "Open its Hugging Face folder, or a .py file that prepares its input.",
            name=path.name,
            names=names,
        )
    reads_text = len(names) == 1 and _READS_TEXT.intersection(graph.operators)
    fields = _text(graph) if reads_text else _table(graph)
    facts = [(Phrase("Exported by"), graph.producer)] if graph.producer else []
    return from_fields({**fields, "name": _name(graph), "facts": facts + fields.get("facts", [])})


def _text(graph: Graph) -> ModelFields:
    given = graph.inputs[0]

    def feed(texts: list[str]) -> Feed:
        return {
            given.name: np.array(texts, dtype=object).reshape(-1, *[1] * (len(given.shape) - 1))
        }

    return {"kind": "text", **read_outputs(graph, feed, ["a good one", "a bad one"])}


def _table(graph: Graph) -> ModelFields:
    widths = [given.shape[1] if len(given.shape) == 2 else 1 for given in graph.inputs]
    if None in widths:
        raise XaiError(
            "“{name}” does not say how many columns it takes. Export it again with a fixed number.",
            name=graph.path.name,
        )
    owners = [
        given for given, width in zip(graph.inputs, widths, strict=True) for _ in range(width or 0)
    ]
    positions = {
        given: [at for at, owner in enumerate(owners) if owner is given] for given in graph.inputs
    }

    def feed(table: pd.DataFrame) -> Feed:
        tensors = {}
        for given, places in positions.items():
            tensor = np.column_stack([_cells(table.iloc[:, at], given) for at in places])
            tensors[given.name] = tensor if len(given.shape) == 2 else tensor[:, 0]
        return tensors

    made_up = (
        np.random.default_rng(0).normal(size=(16, len(owners))) * np.logspace(0, 3, 16)[:, None]
    )
    fields = {"kind": "table", **read_outputs(graph, feed, pd.DataFrame(made_up.round()))}
    # Each column of text is given its own position, to see which encoder it arrives at.
    marked = [f"column {at}" if owner.dtype.kind == "O" else 1 for at, owner in enumerate(owners)]
    arrived = graph.levels(feed(pd.DataFrame([marked])))
    levels = {at: arrived[mark] for at, mark in enumerate(marked) if mark in arrived}
    if len(graph.inputs) == 1:
        return {**fields, "column_count": len(owners), "levels": levels}
    names = [
        given.name if len(places) == 1 else f"{given.name} {number}"
        for given, places in positions.items()
        for number in range(1, len(places) + 1)
    ]
    return {
        **fields,
        "columns": names,
        "levels": {names[at]: known for at, known in levels.items()},
    }


def _cells(column: pd.Series, given: GraphInput) -> np.ndarray:
    if given.dtype.kind == "O":  # skl2onnx's imputer takes the empty string as missing
        codes, distinct = column.factorize()
        return np.array([*(str(plain(value)) for value in distinct), ""], dtype=object)[codes]
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    if given.dtype.kind != "f" and not np.array_equal(numbers, numbers.round()):
        raise XaiError(
            "The model takes only whole numbers for “{name}”, with no blanks. Fill or round that "
            "column, or export the model with a float input.",
            name=column.name,
        )
    return numbers.astype(given.dtype)


def _name(graph: Graph) -> str:
    found = {
        name
        for prefix, name in _NAMES.items()
        if any(operator.startswith(prefix) for operator in graph.operators)
    }
    return found.pop() if len(found) == 1 else "ONNX model"
