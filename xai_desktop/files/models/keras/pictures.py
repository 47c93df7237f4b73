"""A Keras image classifier, written as an ONNX graph that gives its logits."""

from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import several_outcomes
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Notice
from xai_desktop.files.models.keras.architecture import (
    check_mode,
    check_units,
    input_sizes,
    loss_of,
    model_of,
    sources,
)
from xai_desktop.files.models.keras.layers import (
    MODELS,
    Layer,
    NeedsKeras,
    activation_of,
    last_activation,
    transform_of,
)
from xai_desktop.files.models.keras.operations import OPERATIONS, arguments, operated
from xai_desktop.files.models.keras.scaling import scales_itself, usual_scaling
from xai_desktop.files.models.keras.spatial import AUGMENTATIONS, SPATIAL
from xai_desktop.files.models.keras.storage import SavedNetwork
from xai_desktop.files.models.onnx.translated import open_translated
from xai_desktop.files.models.onnx.writer import TO_FIRST, Tensor, finished, graph_input
from xai_desktop.messages import tr
from xai_desktop.wording import whole

_LINKS = ("softmax", "log_softmax", "sigmoid")
_SIGMOIDS = Notice(
    "sigmoids-as-softmax",
    "The network was trained to choose one class, but ends in a sigmoid for each. Its scores are "
    "shown through a softmax: the classes keep their order, but the numbers are not Keras' own.",
)


def open_pictures(path: Path, saved: SavedNetwork) -> Model:
    model = saved.weighted(model_of(saved.architecture, {*SPATIAL, *OPERATIONS}))
    layers, writing = list(model.leaves()), _Writing(saved.major)
    scores = writing.model(model, _pixels(input_sizes(saved.architecture), layers))
    output, name, notices = _head(scores, writing, layers, *loss_of(saved.training))
    stated = {"Image.NominalPixelRange": "NominalRange_0_255"} if scales_itself(model) else {}
    count = sum(array.size for layer in layers for array in layer.weights)
    facts = [(tr("Library"), f"Keras {saved.version}"), (tr("Parameters"), whole(count))]
    proto, guess = finished(output, name, stated), usual_scaling(model)
    del model, layers  # the graph has its own copy of the weights
    return open_translated(path, proto, facts, guess, notices)


def _pixels(sizes: list[int | None], layers: list[Layer]) -> Tensor:
    resizing = next((layer.settings for layer in layers if layer.kind == "Resizing"), {})
    height, width = sizes[0] or resizing.get("height"), sizes[1] or resizing.get("width")
    if len(sizes) == 2:
        return graph_input(height, width, 1).op("Squeeze", [3], ndim=3)
    if sizes[2] not in (1, 3):
        raise NeedsKeras("takes {sizes}, which is no grey or colour picture", sizes=str(sizes))
    return graph_input(height, width, sizes[2]).op("Transpose", perm=TO_FIRST)


class _Writing:
    def __init__(self, major: int) -> None:
        self._major = major
        self.activated: dict[str, tuple[str | None, Tensor]] = {}  # by what, and from what

    def model(self, model: Layer, x: Tensor) -> Tensor:
        if model.kind == "Sequential":
            for layer in model.inner:
                x = self._layer(layer, [x])
            return x
        inputs, outputs = (
            [*sources(model.settings[f"{end}_layers"])] for end in ("input", "output")
        )
        if len(inputs) != 1 or len(outputs) != 1:
            raise NeedsKeras("has several inputs or outputs")
        tensors = {inputs[0]: x}
        for layer in model.inner:
            if layer.kind != "InputLayer":
                # Keras 3 stores an augmentation's default mode, and overrides it to predict.
                if self._major < 3 or layer.kind not in AUGMENTATIONS:
                    check_mode(layer.calls)
                tensors[layer.settings["name"]] = self._layer(layer, arguments(layer, tensors))
        return tensors[outputs[0]]

    def _layer(self, layer: Layer, given: list[Any]) -> Tensor:
        if layer.kind in OPERATIONS:
            return operated(layer, given)
        (x,) = given
        if layer.kind in MODELS:
            return self.model(layer, x)
        if layer.settings.get("data_format") == "channels_first":
            raise NeedsKeras("has a “{kind}” layer with its channels first", kind=layer.kind)
        if layer.kind in SPATIAL:
            x = SPATIAL[layer.kind](x, layer.settings, *layer.weights)
        else:
            x = transform_of(layer, x.ndim - 1)(x)
        result = activation_of(layer, self._major)(x)
        if result is not x:
            self.activated[result.name] = last_activation([layer]), x
        return result


def _head(
    scores: Tensor, writing: _Writing, layers: list[Layer], loss: str, from_logits: bool
) -> tuple[Tensor, str, list[Notice]]:
    """The graph's output, its name and any notice. Its softmax is left for double precision."""
    activation, logits = writing.activated.get(scores.name, (None, scores))
    last = next((layer for layer in reversed(layers) if layer.kind in ("Dense", "Conv2D")), None)
    decides = last and (last.kind == "Dense" or activation in _LINKS or from_logits)
    if not last or not decides or scores.ndim != 2:
        raise NeedsKeras("gives features, and no classes")
    units = last.weights[0].shape[-1]
    check_units(activation, units)
    if units == 1:
        if activation == "sigmoid" or (activation is None and from_logits):
            return logits @ np.array([[-0.5, 0.5]]), "logits", []
        return scores, "value", []
    if activation in ("softmax", "log_softmax"):
        return logits, "logits", []
    if activation is None and (loss == "none" or ("categorical" in loss and from_logits)):
        return logits, "logits", []
    if activation == "sigmoid" and "categorical" in loss:
        return logits, "logits", [_SIGMOIDS]
    raise several_outcomes()
