"""A network's stored architecture, its input, and the loss that it was trained on."""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.files.models.keras.layers import (
    CONVOLUTIONS,
    IDLE,
    MODELS,
    Layer,
    NeedsKeras,
    Settings,
    is_dense,
    layer_of,
)


def model_of(architecture: Settings, others: Collection[str] = ()) -> Layer:
    """`others` are the kinds of layer that may be in it, besides those of a dense network."""
    if (kind := architecture["class_name"]) not in MODELS:
        raise NeedsKeras("is a “{kind}”, which its author's code defines", kind=kind)
    return layer_of(architecture, {*MODELS, *others})


def takes_pictures(architecture: Settings) -> bool:
    """Dense layers alone, behind a Flatten, are given their pixels as the columns of a table."""
    kinds = [part["class_name"] for part in _layers(architecture)]
    sizes = input_sizes(architecture)
    if len(sizes) == 3:
        return not all(map(is_dense, kinds))
    return len(sizes) == 2 and any(kind in CONVOLUTIONS for kind in kinds)


def input_sizes(architecture: Settings) -> list[int | None]:
    """The shape of one input. Nothing, if the file does not say."""
    keys = ("batch_shape", "batch_input_shape", "build_input_shape")
    for part in _parts(architecture):
        if isinstance(part, dict) and (shape := next(filter(None, map(part.get, keys)), None)):
            sizes = (shape["items"] if isinstance(shape, dict) else shape)[1:]
            return [None if size is None else int(size) for size in sizes]
    return []


def check_chain(model: Layer) -> None:
    for layer in model.inner:
        if layer.kind in MODELS:
            raise NeedsKeras("has a “{kind}” layer", kind=layer.kind)
    if model.kind == "Sequential":
        return
    links = [(before, layer.calls) for before, layer in pairwise(model.inner)]
    for before, calls in [*links, (model.inner[-1], model.settings["output_layers"])]:
        if list(sources(calls)) != [before.settings["name"]]:
            raise NeedsKeras("has branches, shared layers, or several inputs or outputs")
        check_mode(calls)


def check_mode(calls: Any) -> None:
    if any(isinstance(part, dict) and part.get("training") is True for part in _parts(calls)):
        raise NeedsKeras("keeps a layer in training mode when it predicts")


def width_of(model: Layer, sizes: list[int | None]) -> int | None:
    """How many numbers make one input, if the file says."""
    layers = model.inner
    if any(word in str(layers[0].settings.get("dtype")) for word in ("int", "bool", "string")):
        raise NeedsKeras("takes whole numbers or text")
    flattened = any(
        layer.kind == "Flatten" and layer.settings.get("data_format") != "channels_first"
        for layer in takewhile(lambda layer: layer.kind in IDLE, layers)
    )
    if len(sizes) > 1 and not flattened:
        raise NeedsKeras("takes a sequence or a picture")
    return math.prod(filter(None, sizes)) if sizes and all(sizes) else None


def loss_of(training: Settings | None) -> tuple[str, bool]:
    """Its name in lower case, and whether it takes logits."""
    loss = (training or {}).get("loss")
    if isinstance(loss, dict) and "class_name" not in loss:  # by the output's name
        loss = list(loss.values())
    if isinstance(loss, list) and loss:
        loss = loss[0]
    if not isinstance(loss, dict):
        return str(loss).lower(), False
    if not isinstance(loss["config"], dict):  # a function
        return str(loss["config"]).lower(), False
    return str(loss["class_name"]).lower(), loss["config"].get("from_logits") is True


def check_units(activation: str | None, outputs: int) -> None:
    if activation in ("softmax", "log_softmax") and outputs == 1:
        raise XaiError(
            "This network ends in a softmax of one unit, so it gives the same answer for every "
            "input. Train it again with a sigmoid there."
        )


def sources(node: Any) -> Iterator[str]:
    return (part[0] for part in _parts(node) if is_source(part))


def is_source(part: Any) -> bool:
    """Every version names a tensor as [layer, call, output], within wrappings that differ."""
    return isinstance(part, list) and [*map(type, part[:3])] == [str, int, int]


def _layers(stored: Settings) -> Iterator[Settings]:
    if stored["class_name"] not in MODELS:
        yield stored
        return
    settings = stored["config"]
    for layer in settings if isinstance(settings, list) else settings["layers"]:
        yield from _layers(layer)


def _parts(node: Any) -> Iterator[Any]:
    yield node
    if isinstance(node, dict | list):
        for part in node.values() if isinstance(node, dict) else node:
            yield from _parts(part)
