"""What each layer and activation computes at prediction time, on rows × units."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import MessageError
from xai_desktop.files.models.errors import Unsound

Step = Callable[[Floats], Floats]
Settings = dict[str, Any]

# These act only in training, or only on the shape.
IDLE = {
    *("InputLayer", "Identity", "Flatten", "ActivityRegularization"),
    *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"),
}
_SMALLEST_DEVIATION = 1e-7
_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


class Layer(NamedTuple):
    kind: str
    settings: Settings


class NotDense(MessageError):
    """The message says what the network has, to follow the file's name."""


def layer_of(stored: Settings) -> Layer:
    kind = str(stored["class_name"])
    if not _is_builtin(stored):
        raise NotDense("has a layer of its author's own, “{kind}”", kind=kind)
    if kind not in IDLE and kind not in _LAYERS:
        raise NotDense("has a “{kind}” layer", kind=kind)
    settings = dict(stored["config"])
    if "_from_" in str(settings.get("dtype")) or settings.get("quantization_config"):
        raise NotDense("has quantised weights")
    return Layer(kind, settings)


def step_of(layer: Layer, weights: list[Floats], major: int) -> Step:
    """`major` is the version of Keras that saved it."""
    if layer.kind in IDLE:
        return _ACTIVATIONS["linear"]
    if layer.settings.get("axis") not in (None, [], -1, 1, [-1], [1]):
        raise NotDense("has a “{kind}” layer on another axis than the columns", kind=layer.kind)
    transform = _LAYERS[layer.kind](layer.settings, *weights)
    activation = _activation(layer.settings.get("activation"), major)
    return lambda values: activation(transform(values))


def has_weights(layer: Layer) -> bool:
    if layer.kind == "Normalization":
        return layer.settings.get("mean") is None
    if layer.kind == "LayerNormalization":
        return any(layer.settings.get(key, True) for key in ("scale", "center"))
    return layer.kind in ("Dense", "BatchNormalization", "PReLU")


def last_activation(layers: list[Layer]) -> str | None:
    """The name of the function that gives the network's outputs."""
    for layer in reversed(layers):
        if layer.kind not in IDLE:
            stored = layer if layer.kind == "Softmax" else _named(layer.settings.get("activation"))
            name = stored.kind.lower() if isinstance(stored, Layer) else stored
            if (layer.kind, name) != ("Activation", "linear"):
                return name
    return None


def _is_builtin(stored: Settings) -> bool:
    """HDF5 files do not name the module."""
    root = str(stored.get("module", "keras")).partition(".")[0]
    return root in ("keras", "tf_keras", "tensorflow")


def _named(stored: Any) -> str | Layer:
    """An activation is stored as a name, a function or a whole layer."""
    if not isinstance(stored, dict):
        return {"None": "linear", "softmax_v2": "softmax"}.get(str(stored), str(stored))
    if stored["class_name"] != "function":
        return layer_of(stored)
    if not _is_builtin(stored):
        raise NotDense(
            "has an activation of its author's own, “{config}”", config=str(stored["config"])
        )
    return _named(stored["config"])


def _activation(stored: Any, major: int) -> Step:
    name = _named(stored)
    if isinstance(name, Layer):
        return step_of(name, [], major)
    if name == "hard_sigmoid" and major < 3:
        return lambda values: np.clip(0.2 * values + 0.5, 0, 1)
    if name not in _ACTIVATIONS:
        raise NotDense("has the activation “{name}”", name=name)
    return _ACTIVATIONS[name]


def _dense(settings: Settings, kernel: Floats, *rest: Floats) -> Step:
    (bias,) = _optional(settings, rest, use_bias=0.0)
    if kernel.shape[1:] != (settings["units"],) or np.shape(bias) not in ((), kernel.shape[1:]):
        raise Unsound("a layer's weights have the wrong shape")
    return lambda values: values @ kernel + bias


def _batch_normalization(settings: Settings, *weights: Floats) -> Step:
    if settings.get("renorm"):
        raise NotDense("has batch renormalisation")
    scale, shift = _optional(settings, weights[:-2], scale=1.0, center=0.0)
    mean, variance = weights[-2:]
    factor = scale / np.sqrt(variance + float(settings["epsilon"]))
    return lambda values: (values - mean) * factor + shift


def _layer_normalization(settings: Settings, *weights: Floats) -> Step:
    if settings.get("rms_scaling"):
        raise NotDense("has a “LayerNormalization” layer with rms_scaling")
    scale, shift = _optional(settings, weights, scale=1.0, center=0.0)
    epsilon = float(settings["epsilon"])

    def normalise(values: Floats) -> Floats:
        deviation = np.sqrt(values.var(axis=1, keepdims=True) + epsilon)
        return (values - values.mean(axis=1, keepdims=True)) / deviation * scale + shift

    return normalise


def _normalization(settings: Settings, *weights: Floats) -> Step:
    stored = weights[:2] or (_tensor(settings["mean"]), _tensor(settings["variance"]))
    mean, variance = map(np.ravel, stored)
    deviation = np.maximum(np.sqrt(variance), _SMALLEST_DEVIATION)
    if settings.get("invert"):
        return lambda values: values * deviation + mean
    return lambda values: (values - mean) / deviation


def _tensor(stored: Any) -> Floats:
    return np.array(stored["config"]["value"] if isinstance(stored, dict) else stored, np.float64)


def _optional(settings: Settings, weights: tuple[Floats, ...], **defaults: float) -> list[Any]:
    """A weight for each setting that is on, and the default for each that is off."""
    present = [key for key in defaults if settings.get(key, True)]
    if len(present) != len(weights):
        raise Unsound("a layer has too many or too few weights")
    return list({**defaults, **dict(zip(present, weights, strict=True))}.values())


def _relu(slope: Any = 0.0, threshold: Any = 0.0, most: Any = None) -> Step:
    threshold, most = float(threshold), np.inf if most is None else float(most)
    return lambda x: np.where(x > threshold, np.minimum(x, most), slope * (x - threshold))


def _elu(alpha: float, scale: float = 1.0) -> Step:
    return lambda x: scale * np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))


def _hard_sigmoid(x: Floats) -> Floats:
    return np.clip(x / 6 + 0.5, 0, 1)


_ACTIVATIONS: dict[str, Step] = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "leaky_relu": _relu(0.2),
    "elu": _elu(1.0),
    "selu": _elu(_SELU_ALPHA, _SELU_SCALE),
    "gelu": lambda x: x * special.ndtr(x),
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "hard_sigmoid": _hard_sigmoid,
    "softplus": lambda x: np.logaddexp(0, x),
    "softsign": lambda x: x / (1 + np.abs(x)),
    "mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "exponential": np.exp,
    "softmax": lambda x: special.softmax(x, axis=1),
    "log_softmax": lambda x: special.log_softmax(x, axis=1),
    **dict.fromkeys(("silu", "swish"), lambda x: x * special.expit(x)),
    **dict.fromkeys(("hard_silu", "hard_swish"), lambda x: x * _hard_sigmoid(x)),
}
_LAYERS: dict[str, Callable[..., Step]] = {
    "Dense": _dense,
    "BatchNormalization": _batch_normalization,
    "LayerNormalization": _layer_normalization,
    "Normalization": _normalization,
    "Activation": lambda settings: _ACTIVATIONS["linear"],
    "Softmax": lambda settings: _ACTIVATIONS["softmax"],
    "ELU": lambda settings: _elu(float(settings["alpha"])),
    "PReLU": lambda settings, slopes: _relu(slopes),
    "LeakyReLU": lambda settings: _relu(
        float(settings["alpha" if "alpha" in settings else "negative_slope"])
    ),
    "ReLU": lambda settings: _relu(
        float(settings.get("negative_slope", 0)),
        settings.get("threshold", 0),
        settings["max_value"],
    ),
}
