"""The architectures that are read without timm. A test checks each name against timm's scores.

Depths and widths come from the tensors. A name stands for all that they cannot tell, such as
strides, activations and the number of heads, so a name that only looks alike is never guessed at.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from xai_desktop.files.models.onnx.writer import Tensor
from xai_desktop.files.models.timm.convnext import convnext
from xai_desktop.files.models.timm.efficientnet import InvertedResiduals
from xai_desktop.files.models.timm.resnet import resnet
from xai_desktop.files.models.timm.vit import vit
from xai_desktop.files.models.timm.weights import Weights

Architecture = Callable[[Weights, Tensor], Any]

_RESNETS = """
    resnet10t resnet14t resnet18 resnet18d resnet26 resnet26d resnet26t resnet34 resnet34d
    resnet50 resnet50d resnet101 resnet101d resnet152 resnet152d wide_resnet50_2 wide_resnet101_2
    resnext50_32x4d resnext50d_32x4d resnext101_32x4d resnext101_32x8d resnext101_64x4d
    seresnet50 seresnext26d_32x4d seresnext50_32x4d
"""
_VITS = """
    vit_tiny_patch16_224 vit_tiny_patch16_384 vit_small_patch16_224 vit_small_patch16_384
    vit_small_patch32_224 vit_base_patch8_224 vit_base_patch16_224 vit_base_patch16_384
    vit_base_patch32_224 vit_base_patch32_384 vit_large_patch16_224 vit_large_patch16_384
    deit_tiny_patch16_224 deit_small_patch16_224 deit_base_patch16_224 deit_base_patch16_384
    deit_tiny_distilled_patch16_224 deit_small_distilled_patch16_224
    deit_base_distilled_patch16_224 deit3_small_patch16_224 deit3_base_patch16_224
"""
_HEADS = {"tiny": 3, "small": 6, "base": 12, "large": 16}
_CONVNEXTS = ("atto", "femto", "pico", "nano", "tiny", "base", "large")
_EFFICIENT = InvertedResiduals((1, 2, 2, 2, 1, 2, 1))
_MOBILE = replace(_EFFICIENT, activation="relu6")
_MOBILE_LARGE = replace(_EFFICIENT, activation="hard_swish", relu_stages=3)
_MOBILE_SMALL = InvertedResiduals((2, 2, 2, 1, 2, 1), "hard_swish", relu_stages=2)
_EFFICIENT_V2 = InvertedResiduals((1, 2, 2, 2, 1, 2), ported=True)

ARCHITECTURES: dict[str, Architecture] = {
    **dict.fromkeys(_RESNETS.split(), resnet),
    **{
        name: partial(vit, heads=_HEADS[name.split("_")[1]], deit3=name.startswith("deit3"))
        for name in _VITS.split()
    },
    **{f"convnext_{size}": convnext for size in (*_CONVNEXTS, "small")},
    **{f"convnextv2_{size}": partial(convnext, second=True) for size in _CONVNEXTS},
    **{f"efficientnet_b{size}": _EFFICIENT for size in range(5)},
    **{f"tf_efficientnet_b{size}": replace(_EFFICIENT, ported=True) for size in range(5)},
    **{f"tf_efficientnetv2_{size}": _EFFICIENT_V2 for size in ("b0", "s")},
    **{f"mobilenetv2_{width}": _MOBILE for width in ("050", "100", "140")},
    **{f"mobilenetv3_small_{width}": _MOBILE_SMALL for width in ("050", "075", "100")},
    "mobilenetv3_large_100": _MOBILE_LARGE,
    "tf_mobilenetv3_large_100": replace(_MOBILE_LARGE, ported=True),
    "tf_mobilenetv3_small_100": replace(_MOBILE_SMALL, ported=True),
}
# These change only the tensors' shapes, or act only in training.
_HARMLESS = {
    *("num_classes", "in_chans", "img_size", "layers", "channels", "depth", "embed_dim"),
    *("depths", "dims", "drop_rate", "drop_path_rate"),
}


def architecture_of(config: dict[str, Any]) -> Architecture | None:
    """None unless the model is one of those checked, with nothing else changed."""
    found = ARCHITECTURES.get(config["architecture"])
    pooling = "token" if config["architecture"] in _VITS.split() else "avg"
    usual = config.get("global_pool", pooling) == pooling
    return found if usual and _HARMLESS.issuperset(config.get("model_args", ())) else None
