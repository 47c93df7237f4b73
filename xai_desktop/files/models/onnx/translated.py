"""Opening a network of another format, once it has been written as an ONNX graph."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import onnx

from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.models.failures import damaged
from xai_desktop.files.models.onnx.graph import Graph
from xai_desktop.files.models.onnx.images import ImageModel, open_image_model
from xai_desktop.messages import Phrase


def open_translated(
    path: Path,
    proto: onnx.ModelProto,
    facts: Sequence[tuple[str, str]],
    guess: str | None = None,
    notices: Sequence[Notice] = (),
) -> ImageModel:
    """`guess` names the normalisation to assume, if none is stated."""
    try:
        graph = Graph(path, proto)
    except XaiError as error:  # its advice is for someone who has exported a graph
        raise damaged(path.name, Phrase("its layers do not fit together")) from error
    model = open_image_model(graph, guess)
    return replace(model, facts=(*facts, *model.facts), notices=(*notices, *model.notices))
