"""ConvNeXt, and its second version."""

from typing import Any

import numpy as np

from xai_desktop.files.models.onnx.writer import TO_FIRST, TO_LAST, Tensor
from xai_desktop.files.models.timm.weights import Weights, pooled


def convnext(weights: Weights, x: Tensor, second: bool = False) -> Any:
    x = _norm(weights / "stem.1", (weights / "stem.0").convolution(x, 4, bias=True, padding="none"))
    for at in range(4):
        stage = weights / "stages" / at
        if at:
            x = _norm(stage / "downsample.0", x)
            x = (stage / "downsample.1").convolution(x, 2, bias=True, padding="none")
        for block in (stage / "blocks").numbered():
            x = x + _change(block, x, second)
    return (weights / "head.fc").linear((weights / "head.norm").layer_norm(pooled(x)))


def _change(block: Weights, x: Any, second: bool) -> Any:
    x = (block / "conv_dw").convolution(x, groups=(block / "conv_dw").shape()[0], bias=True)
    x = (block / "mlp.fc1").convolution(_norm(block / "norm", x), bias=True).op("Gelu")
    if second:  # global response normalisation
        size = x.op("ReduceL2", [2, 3])
        share = size / (np.mean(size, axis=-1, keepdims=True) + 1e-6)
        x = x * (share * block.take("mlp.grn.weight") + 1) + block.take("mlp.grn.bias")
    x = (block / "mlp.fc2").convolution(x, bias=True)
    return x if second else x * block.take("gamma")


def _norm(norm: Weights, x: Tensor) -> Any:
    return norm.layer_norm(x.op("Transpose", perm=TO_LAST)).op("Transpose", perm=TO_FIRST)
