"""Keras networks: for tables in numpy, for pictures as ONNX graphs. Nothing in the file is run."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from xai_desktop.engine.adapters.steps import converted, several_outcomes
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import Estimator, ModelFact
from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.failures import cause_of, damaged
from xai_desktop.files.models.keras.architecture import (
    check_chain,
    check_units,
    input_sizes,
    loss_of,
    model_of,
    takes_pictures,
    width_of,
)
from xai_desktop.files.models.keras.layers import Layer, NeedsKeras, Step, last_activation, step_of
from xai_desktop.files.models.keras.network import (
    DenseClassifier,
    DenseRegressor,
    DenseScorer,
    Network,
)
from xai_desktop.files.models.keras.storage import DAMAGE, SavedNetwork, opened
from xai_desktop.messages import Phrase


def read_keras(path: Path) -> Estimator | Model:
    """A dense network as an estimator, or an image classifier as a whole model."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from error
    remedy = Phrase("and for tables only a chain of dense layers opens without Keras")
    try:
        with file, opened(file, path.name) as saved, warnings.catch_warnings(action="ignore"):
            if not takes_pictures(saved.architecture):
                return _network(saved)
            # onnxruntime is slow to import
            from xai_desktop.files.models.keras.pictures import open_pictures

            remedy = Phrase("and so does not open without Keras")
            return open_pictures(path, saved)
    except NeedsKeras as error:
        raise XaiError(
            "“{name}” {error}, {remedy}. Export it to ONNX, or open a .py file with a predict "
            "function.",
            name=path.name,
            error=error,
            remedy=remedy,
        ) from None
    except XaiError:
        raise
    except DAMAGE as error:
        raise damaged(path.name, cause_of(error)) from error


def _network(saved: SavedNetwork) -> Estimator:
    model = model_of(saved.architecture)
    check_chain(model)
    width = width_of(model, input_sizes(saved.architecture))
    layers = [
        layer._replace(weights=tuple(array.astype(np.float64) for array in layer.weights))
        for layer in saved.weighted(model).inner
    ]
    steps = [step_of(layer, saved.major) for layer in layers]
    kernels = [layer.weights[0] for layer in layers if layer.kind == "Dense"]
    if not kernels:
        raise NeedsKeras("has no dense layer")
    inputs, outputs = len(kernels[0]), kernels[-1].shape[1]
    network = _with_head(steps, layers, inputs, outputs, *loss_of(saved.training))
    if width not in (None, inputs) or network.outputs(np.zeros((1, inputs))).shape != (1, outputs):
        raise Unsound("its layers do not fit together")
    widths = " → ".join(str(size) for size in (inputs, *(kernel.shape[1] for kernel in kernels)))
    facts: list[ModelFact] = [
        (Phrase("Library"), f"Keras {saved.version}"),
        (Phrase("Layers"), widths),
    ]
    if len(network.layers) > len(steps):
        facts.append((Phrase("Output"), Phrase("read as logits, as its loss says")))
    return converted(network, "Neural network", facts)


def _with_head(
    steps: list[Step], layers: list[Layer], inputs: int, outputs: int, loss: str, logits: bool
) -> Network:
    """The last activation says what the outputs are, or failing that the loss."""
    last = last_activation(layers)
    categorical = "categorical" in loss and outputs > 1
    squashed = last in ("sigmoid", "hard_sigmoid")
    check_units(last, outputs)
    if last == "softmax" or (squashed and outputs == 1):
        return DenseClassifier(steps, inputs, outputs)
    if last == "log_softmax" or (logits and not squashed and (categorical or outputs == 1)):
        link: dict[str, Any] = {"activation": "softmax" if outputs > 1 else "sigmoid"}
        return DenseClassifier([*steps, step_of(Layer("Activation", link), 3)], inputs, outputs)
    if categorical:
        return DenseScorer(steps, inputs, outputs)
    if outputs > 1:
        raise several_outcomes()
    return DenseRegressor(steps, inputs, outputs)
