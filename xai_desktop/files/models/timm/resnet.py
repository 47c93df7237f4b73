"""ResNets, with their deep stems, groups and squeeze-and-excitation. The tensors say which."""

from typing import Any

from xai_desktop.files.models.onnx.writer import Tensor
from xai_desktop.files.models.timm.weights import Weights, pooled


def resnet(weights: Weights, x: Tensor) -> Any:
    if "conv1.weight" in weights:
        x = (weights / "conv1").convolution(x, 2)
    else:
        stem = weights / "conv1"
        x = (stem / 1).batch_norm((stem / 0).convolution(x, 2)).op("Relu")
        x = (stem / 4).batch_norm((stem / 3).convolution(x)).op("Relu")
        x = (stem / 6).convolution(x)
    x = (weights / "bn1").batch_norm(x).op("Relu")
    x = x.op("MaxPool", kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage in (1, 2, 3, 4):
        for at, block in enumerate((weights / f"layer{stage}").numbered()):
            x = _block(block, x, 2 if stage > 1 and at == 0 else 1)
    return (weights / "fc").linear(pooled(x))


def _block(block: Weights, given: Tensor, stride: int) -> Any:
    def unit(number: int, x: Tensor, stride: int = 1, groups: int = 1) -> Any:
        x = (block / f"conv{number}").convolution(x, stride, groups)
        return (block / f"bn{number}").batch_norm(x)

    if (block / "conv1").shape()[2] == 1:  # a bottleneck
        groups = (block / "conv1").shape()[0] // (block / "conv2").shape()[1]
        x = unit(3, unit(2, unit(1, given).op("Relu"), stride, groups).op("Relu"))
    else:
        x = unit(2, unit(1, given, stride).op("Relu"))
    if "se.fc1.weight" in block:
        squeezed = (block / "se.fc1").convolution(x.op("GlobalAveragePool"), bias=True)
        x = x * (block / "se.fc2").convolution(squeezed.op("Relu"), bias=True).op("Sigmoid")
    return (x + _shortcut(block / "downsample", given, stride)).op("Relu")


def _shortcut(shortcut: Weights, x: Tensor, stride: int) -> Any:
    if "0.weight" in shortcut:
        return (shortcut / 1).batch_norm((shortcut / 0).convolution(x, stride))
    if "1.weight" not in shortcut:
        return x
    if stride > 1:
        x = x.op("AveragePool", kernel_shape=[2, 2], strides=[2, 2], auto_pad="SAME_UPPER")
    return (shortcut / 2).batch_norm((shortcut / 1).convolution(x))
