"""A network's stored architecture, as a chain of layers, and the loss that it was trained on."""

import math
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Any

from xai_desktop.files.models.keras.layers import IDLE, Layer, NotDense, Settings, layer_of


def chain_of(architecture: Settings) -> list[Layer]:
    kind, settings = architecture["class_name"], architecture["config"]
    if kind not in ("Sequential", "Functional", "Model"):
        raise NotDense("is a “{kind}”, which its author's code defines", kind=kind)
    stored = settings if isinstance(settings, list) else settings["layers"]  # a list before 2.2.3
    layers = [layer_of(each) for each in stored]
    if kind != "Sequential":
        _check_connections(stored, settings["output_layers"])
    return layers


def width_of(layers: list[Layer]) -> int | None:
    """How many numbers make one input, if the file says."""
    first = layers[0].settings
    if any(word in str(first.get("dtype")) for word in ("int", "bool", "string")):
        raise NotDense("takes whole numbers or text")
    shape = first.get("batch_shape") or first.get("batch_input_shape") or [None, None]
    sizes = (shape["items"] if isinstance(shape, dict) else shape)[1:]
    flattened = any(
        layer.kind == "Flatten" and layer.settings.get("data_format") != "channels_first"
        for layer in takewhile(lambda layer: layer.kind in IDLE, layers)
    )
    if len(sizes) > 1 and not flattened:
        raise NotDense("takes a sequence or a picture")
    return None if None in sizes else math.prod(map(int, sizes))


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


def _check_connections(stored: list[Settings], outputs: Any) -> None:
    links = [([before["name"]], layer["inbound_nodes"]) for before, layer in pairwise(stored)]
    for wanted, node in [*links, ([stored[-1]["name"]], outputs)]:
        if list(_sources(node)) != wanted:
            raise NotDense("has branches, shared layers, or several inputs or outputs")
        if any(isinstance(part, dict) and part.get("training") is True for part in _parts(node)):
            raise NotDense("keeps a layer in training mode when it predicts")


def _sources(node: Any) -> Iterator[str]:
    """Every version names a tensor as [layer, call, output], within wrappings that differ."""
    for part in _parts(node):
        if isinstance(part, list) and [*map(type, part[:3])] == [str, int, int]:
            yield part[0]


def _parts(node: Any) -> Iterator[Any]:
    yield node
    if isinstance(node, dict | list):
        for part in node.values() if isinstance(node, dict) else node:
            yield from _parts(part)
