"""Networks of inverted residual blocks: EfficientNet, EfficientNetV2, MobileNetV2 and V3."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xai_desktop.files.models.onnx.writer import Tensor, flattened
from xai_desktop.files.models.timm.weights import Weights, pooled


@dataclass(frozen=True)
class InvertedResiduals:
    strides: tuple[int, ...]  # of each stage
    activation: str = "silu"
    relu_stages: int = 0  # MobileNetV3 starts with the cheaper activation
    ported: bool = False  # from TensorFlow, whose padding and epsilon it keeps

    def __call__(self, weights: Weights, x: Tensor) -> Any:
        last = self.activation
        x = _activated(self._unit(weights, "conv_stem", "bn1", x, 2), last)
        for stage, stride in enumerate(self.strides):
            activation = "relu" if stage < self.relu_stages else last
            for at, block in enumerate((weights / "blocks" / stage).numbered()):
                x = self._block(block, x, 1 if at else stride, activation)
        if self.relu_stages:  # it pools before its last convolution
            x = (weights / "conv_head").convolution(x.op("GlobalAveragePool"), bias=True)
            features = flattened(_activated(x, last))
        else:
            features = pooled(_activated(self._unit(weights, "conv_head", "bn2", x), last))
        return (weights / "classifier").linear(features)

    def _block(self, block: Weights, given: Any, stride: int, activation: str) -> Any:
        order = ("conv", "conv_exp", "conv_pw", "conv_dw", "conv_pwl")
        names = [name for name in order if f"{name}.weight" in block]
        if names == ["conv_pw", "conv_dw"]:  # with no expansion
            names.reverse()
        inputs = (block / names[0]).shape()[0 if names[0] == "conv_dw" else 1]
        keeps_shape = stride == 1 and inputs == (block / names[-1]).shape()[0]
        x = given
        for number, name in enumerate(names, 1):
            x = self._unit(block, name, f"bn{number}", x, 1 if "pw" in name else stride)
            if number < len(names) or name == "conv":
                x = _activated(x, activation)
            if name == "conv_dw" and "se.conv_reduce.weight" in block:
                x = x * self._excitation(block / "se", x)
        # MobileNetV3's plain convolution has no shortcut, whatever its width.
        return x + given if keeps_shape and not (self.relu_stages and names == ["conv"]) else x

    def _excitation(self, module: Weights, x: Tensor) -> Any:
        x = (module / "conv_reduce").convolution(x.op("GlobalAveragePool"), bias=True)
        x = _activated(x, "relu" if self.relu_stages else self.activation)
        x = (module / "conv_expand").convolution(x, bias=True)
        return x.op("HardSigmoid", alpha=1 / 6) if self.relu_stages else x.op("Sigmoid")

    def _unit(self, module: Weights, name: str, norm: str, x: Tensor, stride: int = 1) -> Any:
        groups = (module / name).shape()[0] if name == "conv_dw" else 1
        x = (module / name).convolution(
            x, stride, groups, padding="same" if self.ported else "even"
        )
        return (module / norm).batch_norm(x, 1e-3 if self.ported else 1e-5)


def _activated(x: Any, name: str) -> Any:
    if name == "silu":
        return x * x.op("Sigmoid")
    if name == "hard_swish":
        return x.op("HardSwish")
    return np.clip(x, 0, 6 if name == "relu6" else np.inf)
