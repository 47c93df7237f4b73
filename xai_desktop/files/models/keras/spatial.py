"""The layers that work across a picture, written into an ONNX graph."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.keras.layers import NeedsKeras, Settings, constant, optional
from xai_desktop.files.models.onnx.writer import TO_FIRST, TO_LAST, Tensor, convolved, flattened

# They vary pictures in training, and let them through when the network predicts.
AUGMENTATIONS = {
    *("RandomFlip", "RandomRotation", "RandomZoom", "RandomTranslation"),
    *("RandomContrast", "RandomBrightness"),
}
_MOST_ZOOM = 64
_MOST_PIXELS = 2048  # that a layer may ask for, along a side


def listed(stored: Any) -> list[Any]:
    """Some versions wrap a tuple."""
    if isinstance(stored, dict):
        return list(stored["items"] if "items" in stored else stored["config"]["value"])
    return list(stored)


def _pair(stored: Any, most: int = _MOST_PIXELS) -> list[int]:
    first, second = (stored, stored) if isinstance(stored, int) else map(int, listed(stored))
    if not 0 <= min(first, second) <= max(first, second) <= most:
        raise Unsound("a layer has an impossible size")
    return [first, second]


def _window(settings: Settings, size: list[int]) -> dict[str, Any]:
    strides, rates = _pair(settings["strides"] or size), _pair(settings.get("dilation_rate", 1))
    if min(*size, *strides, *rates) < 1:
        raise Unsound("a layer has an impossible size")
    window = {"kernel_shape": size, "strides": strides}
    if rates != [1, 1]:
        window["dilations"] = rates
    if {"valid": True, "same": size == [1, 1]}[settings["padding"].lower()]:
        return window
    if strides == [1, 1]:
        spans = [(side - 1) * rate for side, rate in zip(size, rates, strict=True)]
        return {**window, "pads": [span // 2 for span in spans] + [-(-span // 2) for span in spans]}
    if any(stride > side + 1 for side, stride in zip(size, strides, strict=True)):
        # ONNX Runtime would pad by less than nothing, and so shift the picture.
        raise NeedsKeras("has a padded layer whose steps are much longer than its window")
    return {**window, "auto_pad": "SAME_UPPER"}


def _convolution(x: Tensor, settings: Settings, kernel: Floats, *rest: Floats) -> Any:
    (bias,) = optional(settings, rest, use_bias=0.0)
    window = _window(settings, list(kernel.shape[:2]))
    groups = int(settings.get("groups", 1))
    kernel = kernel.transpose(3, 2, 0, 1)
    return convolved(x, kernel, np.broadcast_to(bias, len(kernel)), group=groups, **window)


def _depthwise(x: Tensor, settings: Settings, kernel: Floats, *rest: Floats) -> Any:
    height, width, channels, _ = kernel.shape
    grouped = kernel.reshape(height, width, 1, -1)
    return _convolution(x, settings | {"groups": channels}, grouped, *rest)


def _separable(x: Tensor, settings: Settings, kernel: Floats, *rest: Floats) -> Any:
    x = _depthwise(x, settings | {"use_bias": False}, kernel)
    return _convolution(x, settings | {"strides": 1, "dilation_rate": 1, "groups": 1}, *rest)


def _pooling(operator: str) -> Callable[..., Any]:
    return lambda x, settings: x.op(operator, **_window(settings, _pair(settings["pool_size"])))


def _global_pooling(operator: str) -> Callable[..., Any]:
    return lambda x, settings: (
        x.op(operator) if settings.get("keepdims") else flattened(x.op(operator))
    )


def _padding(x: Tensor, margins: Any, sign: int) -> Any:
    (top, bottom), (left, right) = map(_pair, listed(margins))
    return x.op("Pad", np.array([0, 0, top, left, 0, 0, bottom, right]) * sign)


def _resized(x: Tensor, settings: Settings, scales: Any, sizes: Any) -> Any:
    way = settings.get("interpolation", "nearest")
    options = ("crop_to_aspect_ratio", "pad_to_aspect_ratio", "antialias")
    unusual = next(filter(settings.get, options), way)
    if unusual not in ("bilinear", "nearest"):
        raise NeedsKeras("resizes with “{way}”", way=unusual)
    mode = "linear" if way == "bilinear" else "nearest"
    return x.op(
        "Resize", None, scales, sizes, axes=[2, 3], mode=mode, nearest_mode="round_prefer_ceil"
    )


def _as_keras_holds(x: Tensor) -> Any:
    return x.op("Transpose", perm=TO_LAST) if x.ndim == 4 else x


def _reshape(x: Tensor, settings: Settings) -> Any:
    sizes = [int(size) for size in listed(settings["target_shape"])]
    x = _as_keras_holds(x).op("Reshape", [0, *sizes], ndim=len(sizes) + 1)
    return x.op("Transpose", perm=TO_FIRST) if x.ndim == 4 else x


SPATIAL: dict[str, Callable[..., Any]] = {
    "Conv2D": _convolution,
    "DepthwiseConv2D": _depthwise,
    "SeparableConv2D": _separable,
    "MaxPooling2D": _pooling("MaxPool"),
    "AveragePooling2D": _pooling("AveragePool"),
    "GlobalMaxPooling2D": _global_pooling("GlobalMaxPool"),
    "GlobalAveragePooling2D": _global_pooling("GlobalAveragePool"),
    "ZeroPadding2D": lambda x, settings: _padding(x, settings["padding"], 1),
    "Cropping2D": lambda x, settings: _padding(x, settings["cropping"], -1),
    "Resizing": lambda x, settings: _resized(
        x, settings, None, _pair([settings["height"], settings["width"]])
    ),
    "UpSampling2D": lambda x, settings: _resized(
        x, settings, np.array(_pair(settings["size"], _MOST_ZOOM), float), None
    ),
    "Rescaling": lambda x, settings: x * constant(settings["scale"]) + constant(settings["offset"]),
    "Flatten": lambda x, settings: x if x.ndim == 2 else flattened(_as_keras_holds(x)),
    "Reshape": _reshape,
}
SPATIAL |= dict.fromkeys((*AUGMENTATIONS, "SpatialDropout2D"), lambda x, settings: x)
