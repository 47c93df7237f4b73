"""Keras networks of dense layers, computed with numpy. Nothing in the file is run."""

import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np

from xai_desktop.engine.adapters.steps import converted, several_outcomes
from xai_desktop.engine.protocols import Estimator
from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.failures import cause_of, damaged
from xai_desktop.files.models.keras.architecture import chain_of, loss_of, width_of
from xai_desktop.files.models.keras.layers import Layer, NotDense, Step, last_activation, step_of
from xai_desktop.files.models.keras.network import (
    DenseClassifier,
    DenseRegressor,
    DenseScorer,
    Network,
)
from xai_desktop.files.models.keras.storage import DAMAGE, SavedNetwork, opened


def read_keras(path: Path) -> Estimator:
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        return network_in(file, path.name)


def network_in(file: IO[bytes], name: str) -> Estimator:
    """`file` is HDF5 or a .keras archive."""
    try:
        with opened(file, name) as saved, warnings.catch_warnings(action="ignore"):
            return _network(saved)
    except NotDense as error:
        raise XaiError(
            "“{name}” {error}, and only a chain of dense layers opens without Keras. Export it to "
            "ONNX, or open a .py file with a predict function.",
            name=name,
            error=error,
        ) from None
    except XaiError:
        raise
    except DAMAGE as error:
        raise damaged(name, cause_of(error)) from error


def _network(saved: SavedNetwork) -> Estimator:
    layers = chain_of(saved.architecture)
    width, weights = width_of(layers), saved.weights(layers)
    major = int(saved.version.partition(".")[0])
    steps = [step_of(layer, arrays, major) for layer, arrays in zip(layers, weights, strict=True)]
    kernels = [
        arrays[0] for layer, arrays in zip(layers, weights, strict=True) if layer.kind == "Dense"
    ]
    if not kernels:
        raise NotDense("has no dense layer")
    inputs, outputs = len(kernels[0]), kernels[-1].shape[1]
    network = _with_head(steps, layers, inputs, outputs, *loss_of(saved.training))
    if width not in (None, inputs) or network.outputs(np.zeros((1, inputs))).shape != (1, outputs):
        raise Unsound("its layers do not fit together")
    widths = " → ".join(str(size) for size in (inputs, *(kernel.shape[1] for kernel in kernels)))
    facts = [("Library", f"Keras {saved.version}"), ("Layers", widths)]
    if len(network.layers) > len(steps):
        facts.append(("Output", "read as logits, as its loss says"))
    return converted(network, "Neural network", facts)


def _with_head(
    steps: list[Step], layers: list[Layer], inputs: int, outputs: int, loss: str, logits: bool
) -> Network:
    """The last activation says what the outputs are, or failing that the loss."""
    last = last_activation(layers)
    categorical = "categorical" in loss and outputs > 1
    squashed = last in ("sigmoid", "hard_sigmoid")
    if last in ("softmax", "log_softmax") and outputs == 1:
        raise XaiError(
            "This network ends in a softmax of one unit, so it gives the same answer for every "
            "input. Train it again with a sigmoid there."
        )
    if last == "softmax" or (squashed and outputs == 1):
        return DenseClassifier(steps, inputs, outputs)
    if last == "log_softmax" or (logits and not squashed and (categorical or outputs == 1)):
        link: dict[str, Any] = {"activation": "softmax" if outputs > 1 else "sigmoid"}
        return DenseClassifier([*steps, step_of(Layer("Activation", link), [], 3)], inputs, outputs)
    if categorical:
        return DenseScorer(steps, inputs, outputs)
    if outputs > 1:
        raise several_outcomes()
    return DenseRegressor(steps, inputs, outputs)
