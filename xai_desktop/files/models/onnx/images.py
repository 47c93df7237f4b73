"""ONNX image classifiers, behind a preparation that the user can correct."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from xai_desktop.engine.adapters import from_fields
from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.hub_network import as_grid, distinct, images_per_call
from xai_desktop.files.models.onnx import sidecars
from xai_desktop.files.models.onnx.cam import gradcam_of
from xai_desktop.files.models.onnx.graph import Feed, Graph
from xai_desktop.files.models.onnx.outputs import read_outputs
from xai_desktop.files.models.onnx.processors import approximate
from xai_desktop.files.models.preparation import (
    NORMALISATIONS,
    ImagePreparation,
    normalisation_words,
    remembered_preparation,
)
from xai_desktop.files.models.runtime import probe_pictures
from xai_desktop.messages import Message, Phrase, tr


@dataclass(eq=False, kw_only=True)
class ImageModel(Model):
    preparation: ImagePreparation
    graph: Graph

    def with_preparation(self, preparation: ImagePreparation) -> "ImageModel":
        """The same network behind another preparation. Raises if the network cannot take it."""
        return _assemble(self.graph, preparation, tr("as you set it"), [])


def open_image_model(graph: Graph, guess: str | None = None) -> ImageModel:
    """`guess` is the one of `NORMALISATIONS` to assume, if the model states none."""
    remembered = remembered_preparation(graph.path)
    if remembered is not None:
        return _assemble(graph, remembered, tr("as you set it"), [])
    stated, source, doubts = sidecars.stated_preparation(graph.path, graph.metadata)
    preparation = ImagePreparation(**{**stated, **_fixed_by_input(graph, stated)})
    count = _class_count(_outputs(graph, preparation))
    labels, notices = sidecars.stated_labels(graph.path, graph.metadata, count)
    size = {"height": preparation.height, "width": preparation.width}
    if any(stated.get(side, fixed) != fixed for side, fixed in size.items()):
        doubts = (approximate(Phrase("the network takes another size than they give")),)
    notices += doubts
    if graph.inputs[0].dtype.kind != "f":
        preparation, source = replace(preparation, **NORMALISATIONS["0 to 255"]), tr("raw pixels")
    elif "scale" not in stated:
        usual = count == 1000 and preparation.layout == "channels first"
        guess = guess or ("ImageNet" if usual else "0 to 1")
        if guess == "Caffe" and preparation.colours == "RGB":
            preparation = replace(preparation, colours="BGR")
        preparation = replace(preparation, **NORMALISATIONS[guess])
        source = tr("assumed: {guess}", guess=normalisation_words(guess))
        notices.append(
            Message(
                "preparation-assumed",
                "The model does not say how its images are prepared, so “{guess}” is assumed. If "
                "that is wrong, so is every prediction: check the image preparation, or put the "
                "model's preprocessor_config.json beside it.",
                guess=normalisation_words(guess),
            )
        )
    return _assemble(graph, replace(preparation, labels=labels), source, notices)


def _fixed_by_input(graph: Graph, stated: dict[str, Any]) -> dict[str, Any]:
    _, *sizes = graph.inputs[0].shape
    last = sizes[2] in (1, 3) and sizes[0] not in (1, 3)
    channels, height, width = (sizes[2], *sizes[:2]) if last else sizes
    if channels not in (1, 3, None):
        raise XaiError(
            "“{name}” takes {channels} channels, and only grey and colour images can be explained. "
            "Open a .py file that prepares its input.",
            name=graph.path.name,
            channels=channels,
        )
    return {
        "layout": "channels last" if last else "channels first",
        "height": height or stated.get("height", 224),
        "width": width or stated.get("width", 224),
        "colours": "grey" if channels == 1 else stated.get("colours", "RGB"),
    }


def _feed(graph: Graph, preparation: ImagePreparation, images: Pixels) -> Feed:
    given = graph.inputs[0]
    return {given.name: preparation.tensor(images).astype(given.dtype, copy=False)}


def _outputs(graph: Graph, preparation: ImagePreparation) -> ModelFields:
    noise = np.random.default_rng(0).integers(0, 256, (1, 32, 32, 3), dtype=np.uint8)
    return read_outputs(graph, lambda images: _feed(graph, preparation, images), noise)


def _class_count(fields: ModelFields) -> int:
    return len(fields.get("classes", ()))


def _assemble(
    graph: Graph, preparation: ImagePreparation, source: str, notices: list[Message]
) -> ImageModel:
    fields = _outputs(graph, preparation)
    if preparation.labels:
        if len(preparation.labels) != _class_count(fields):
            raise XaiError(
                "There are {count} labels, but the model has {class_count} classes. Give one label "
                "a class, in the model's order.",
                count=len(preparation.labels),
                class_count=_class_count(fields),
            )
        fields["classes"] = distinct(list(preparation.labels))

    feed = partial(_feed, graph, preparation)

    def activations(images: Pixels) -> np.ndarray:
        return as_grid(graph.last_spatial_layer(feed(images)))

    size = (preparation.height, preparation.width)
    facts = [
        (
            tr("Sees", context="a model's facts"),
            tr("{width} × {height} pixels", width=size[1], height=size[0]),
        ),
        (tr("Image preparation"), source),
    ]
    fields.update(
        name="Image network",
        kind="image",
        network=True,
        runtime=graph.runtime([feed(each) for each in probe_pictures()]),
        gradcam=gradcam_of(graph, preparation, feed, fields),
        image_size=size,
        crop_box=preparation.box,
        batch_rows=images_per_call(graph.parameters, size),
        activations=activations if any("Conv" in name for name in graph.operators) else None,
        facts=facts + fields.get("facts", []),
        notices=notices + fields.get("notices", []),
    )
    return ImageModel(**vars(from_fields(fields)), preparation=preparation, graph=graph)
