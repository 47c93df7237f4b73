"""What each layer and activation computes at prediction time, on the last axis.

The same steps serve a table's rows, in numpy, and an ONNX graph that is being written.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import MessageError
from xai_desktop.files.models.errors import Unsound

Step = Callable[[Any], Any]
Settings = dict[str, Any]

# These act only in training, or only on the shape.
IDLE = {
    *("InputLayer", "Identity", "Flatten", "ActivityRegularization"),
    *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"),
}
MODELS = ("Sequential", "Functional", "Model")
CONVOLUTIONS = ("Conv2D", "DepthwiseConv2D", "SeparableConv2D")
_SMALLEST_DEVIATION = 1e-7
_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


class Layer(NamedTuple):
    kind: str
    settings: Settings
    calls: Any = ()  # as they are stored
    inner: tuple["Layer", ...] = ()  # of a model
    weights: tuple[Floats, ...] = ()

    def leaves(self) -> Iterator["Layer"]:
        """Itself, or the layers of a model and of the models in it."""
        if self.kind not in MODELS:
            yield self
        for layer in self.inner:
            yield from layer.leaves()


class NeedsKeras(MessageError):
    """The message says what the network has, to follow the file's name."""


def layer_of(stored: Settings, others: Collection[str] = ()) -> Layer:
    """`others` are the kinds that the caller can compute, besides those here."""
    kind = str(stored["class_name"])
    if not _is_builtin(stored):
        raise NeedsKeras("has a layer of its author's own, “{kind}”", kind=kind)
    if not (is_dense(kind) or kind in others):
        raise NeedsKeras("has a “{kind}” layer", kind=kind)
    settings = stored["config"]
    settings = {"layers": settings} if isinstance(settings, list) else dict(settings)  # to 2.2.2
    if "_from_" in str(settings.get("dtype")) or settings.get("quantization_config"):
        raise NeedsKeras("has quantised weights")
    if "name" in stored:  # the name that other layers call it by
        settings.setdefault("name", stored["name"])
    inner = tuple(layer_of(each, others) for each in settings["layers"]) if kind in MODELS else ()
    return Layer(kind, settings, stored.get("inbound_nodes", ()), inner)


def is_dense(kind: str) -> bool:
    return kind in IDLE or kind in _LAYERS


def step_of(layer: Layer, major: int) -> Step:
    """`major` is the version of Keras that saved it."""
    transform, activation = transform_of(layer), activation_of(layer, major)
    return lambda values: activation(transform(values))


def transform_of(layer: Layer, last_axis: int = 1) -> Step:
    """All that comes before its activation."""
    if layer.kind in IDLE:
        return _ACTIVATIONS["linear"]
    if layer.settings.get("axis") not in (None, [], -1, [-1], last_axis, [last_axis]):
        raise NeedsKeras("has a “{kind}” layer on another axis than the last", kind=layer.kind)
    return _LAYERS[layer.kind](layer.settings, *layer.weights)


def activation_of(layer: Layer, major: int) -> Step:
    name = "softmax" if layer.kind == "Softmax" else _named(layer.settings.get("activation"))
    if isinstance(name, Layer):
        return step_of(name, major)
    if name == "hard_sigmoid" and major < 3:
        return lambda values: np.clip(0.2 * values + 0.5, 0, 1)
    if name not in _ACTIVATIONS:
        raise NeedsKeras("has the activation “{name}”", name=name)
    return _ACTIVATIONS[name]


def has_weights(layer: Layer) -> bool:
    if layer.kind == "Normalization":
        return layer.settings.get("mean") is None
    if layer.kind == "LayerNormalization":
        return any(layer.settings.get(key, True) for key in ("scale", "center"))
    return layer.kind in ("Dense", "BatchNormalization", "PReLU", *CONVOLUTIONS)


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
        raise NeedsKeras(
            "has an activation of its author's own, “{config}”", config=str(stored["config"])
        )
    return _named(stored["config"])


def _dense(settings: Settings, kernel: Floats, *rest: Floats) -> Step:
    (bias,) = optional(settings, rest, use_bias=0.0)
    if kernel.shape[1:] != (settings["units"],) or np.shape(bias) not in ((), kernel.shape[1:]):
        raise Unsound("a layer's weights have the wrong shape")
    return lambda values: values @ kernel + bias


def _batch_normalization(settings: Settings, *weights: Floats) -> Step:
    if settings.get("renorm"):
        raise NeedsKeras("has batch renormalisation")
    scale, shift = optional(settings, weights[:-2], scale=1.0, center=0.0)
    mean, variance = weights[-2:]
    factor = scale / np.sqrt(variance + float(settings["epsilon"]))
    return lambda values: (values - mean) * factor + shift


def _layer_normalization(settings: Settings, *weights: Floats) -> Step:
    if settings.get("rms_scaling"):
        raise NeedsKeras("has a “LayerNormalization” layer with rms_scaling")
    scale, shift = optional(settings, weights, scale=1.0, center=0.0)
    epsilon = float(settings["epsilon"])

    def normalise(values: Floats) -> Floats:
        deviation = np.sqrt(np.var(values, axis=-1, keepdims=True) + epsilon)
        return (values - np.mean(values, axis=-1, keepdims=True)) / deviation * scale + shift

    return normalise


def _normalization(settings: Settings, *weights: Floats) -> Step:
    stored = weights[:2] or (constant(settings["mean"]), constant(settings["variance"]))
    mean, variance = map(np.ravel, stored)
    deviation = np.maximum(np.sqrt(variance), _SMALLEST_DEVIATION)
    if settings.get("invert"):
        return lambda values: values * deviation + mean
    return lambda values: (values - mean) / deviation


def constant(stored: Any) -> Floats:
    return np.array(stored["config"]["value"] if isinstance(stored, dict) else stored, np.float64)


def optional(settings: Settings, weights: tuple[Floats, ...], **defaults: float) -> list[Any]:
    """A weight for each setting that is on, and the default for each that is off."""
    present = [key for key in defaults if settings.get(key, True)]
    if len(present) != len(weights):
        raise Unsound("a layer has too many or too few weights")
    return list({**defaults, **dict(zip(present, weights, strict=True))}.values())


def _relu(slope: Any = 0.0, threshold: Any = 0.0, most: Any = None) -> Step:
    threshold, most = float(threshold), np.inf if most is None else float(most)
    if threshold == 0 and not np.any(slope):
        return lambda x: np.clip(x, 0, most)
    return lambda x: np.where(x > threshold, np.minimum(x, most), slope * (x - threshold))


def _elu(alpha: float, scale: float = 1.0) -> Step:
    return lambda x: scale * np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))


def _hard_sigmoid(x: Floats) -> Floats:
    return np.clip(x / 6 + 0.5, 0, 1)


def _softmax(x: Floats) -> Floats:
    powers = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return powers / np.sum(powers, axis=-1, keepdims=True)


def _log_softmax(x: Floats) -> Floats:
    shifted = x - np.max(x, axis=-1, keepdims=True)
    return shifted - np.log(np.sum(np.exp(shifted), axis=-1, keepdims=True))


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
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    **dict.fromkeys(("silu", "swish"), lambda x: x * special.expit(x)),
    **dict.fromkeys(("hard_silu", "hard_swish"), lambda x: x * _hard_sigmoid(x)),
}
_LAYERS: dict[str, Callable[..., Step]] = {
    "Dense": _dense,
    "BatchNormalization": _batch_normalization,
    "LayerNormalization": _layer_normalization,
    "Normalization": _normalization,
    **dict.fromkeys(("Activation", "Softmax"), lambda settings: _ACTIVATIONS["linear"]),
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
