"""How a network's pixels are scaled, which Keras does not store unless the network does it."""

from collections import defaultdict

import numpy as np

from xai_desktop.files.models.keras.layers import CONVOLUTIONS, Layer, constant
from xai_desktop.files.models.keras.operations import OPERATIONS, arguments

# A layer by which one of keras.applications is known, and what its `preprocess_input` does.
_APPLICATIONS = {
    **dict.fromkeys(("expanded_conv_depthwise", "conv_dw_1"), "−1 to 1"),  # MobileNets
    **dict.fromkeys(("block2_sepconv1", "mixed10"), "−1 to 1"),  # Xception, Inception
    "conv2_block1_preact_bn": "−1 to 1",  # ResNetV2
    **dict.fromkeys(("conv2_block1_add", "res2a_branch2a"), "Caffe"),  # ResNet
    "block1_pool": "Caffe",  # VGG
    "conv2_block1_concat": "ImageNet",  # DenseNet
}
_LARGE = 10  # no step divides or shifts by as much unless its pixels run to 255


def scales_itself(model: Layer) -> bool:
    """Whether its first arithmetic on the pixels is made for those from 0 to 255."""
    for layer in model.leaves():
        if layer.kind in (*CONVOLUTIONS, "Dense"):
            break
        if layer.kind == "Rescaling":
            return bool(np.abs(constant(layer.settings["scale"])).max() < 1 / _LARGE)
        if layer.kind == "Normalization":
            variance = layer.weights[1] if layer.weights else constant(layer.settings["variance"])
            return bool(np.sqrt(variance).max() > _LARGE)
        if layer.kind in OPERATIONS and (sizes := _constants(layer)):
            multiplies = "multiply" in f"{layer.kind}{layer.settings.get('function')}".lower()
            return max(sizes) < 1 / _LARGE if multiplies else max(sizes) > _LARGE
    return False


def usual_scaling(model: Layer) -> str:
    """That of the application which it is built on, or else the one of most tutorials."""
    names = (layer.settings.get("name") for layer in model.leaves())
    return next((_APPLICATIONS[name] for name in names if name in _APPLICATIONS), "0 to 1")


def _constants(layer: Layer) -> list[float]:
    given = arguments(layer, defaultdict(lambda: None))
    arrays = [np.asarray(each) for each in given]
    return [float(np.abs(each).max()) for each in arrays if each.dtype.kind in "fi"]
