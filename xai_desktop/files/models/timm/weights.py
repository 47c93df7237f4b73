"""A model's tensors, each of which must be used once, and the layers that they make."""

from typing import Any

import numpy as np

from xai_desktop.files.models.errors import Unsound
from xai_desktop.files.models.onnx.writer import Tensor, convolved, flattened


class Weights:
    """The tensors under one of the model's modules. `weights / "name"` is a module in that."""

    def __init__(self, unused: dict[str, np.ndarray], prefix: str = "") -> None:
        self._unused, self._prefix = unused, prefix

    def __truediv__(self, name: str | int) -> "Weights":
        return Weights(self._unused, f"{self._prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._unused

    def numbered(self) -> list["Weights"]:
        """The modules of a sequence, which has at least one."""
        inside = (name for name in self._unused if name.startswith(self._prefix))
        count = len({name.removeprefix(self._prefix).partition(".")[0] for name in inside})
        return [self / at for at in range(max(count, 1))]

    def shape(self, name: str = "weight") -> tuple[int, ...]:
        if name not in self:
            raise Unsound("it lacks the tensor “{name}”", name=self._prefix + name)
        return self._unused[self._prefix + name].shape

    def take(self, name: str) -> np.ndarray:
        self.shape(name)
        return self._unused.pop(self._prefix + name)

    def convolution(
        self, x: Tensor, stride: int = 1, groups: int = 1, bias: bool = False, padding: str = "even"
    ) -> Any:
        """`padding` is "even" on all sides, "none", or TensorFlow's "same"."""
        kernel = self.take("weight")
        kernel = kernel[:, :, None, None] if kernel.ndim == 2 else kernel
        half = 0 if padding == "none" else kernel.shape[2] // 2
        pads = {"auto_pad": "SAME_UPPER"} if padding == "same" and half else {"pads": [half] * 4}
        added = self.take("bias") if bias else None
        return convolved(x, kernel, added, strides=[stride] * 2, group=groups, **pads)

    def linear(self, x: Any) -> Any:
        return x @ self.take("weight").T + self.take("bias")

    def batch_norm(self, x: Tensor, epsilon: float = 1e-5) -> Any:
        tensors = map(self.take, ("weight", "bias", "running_mean", "running_var"))
        return x.op("BatchNormalization", *tensors, epsilon=epsilon)

    def layer_norm(self, x: Tensor) -> Any:
        """Over the last axis as the graph holds it."""
        return x.op("LayerNormalization", self.take("weight"), self.take("bias"), epsilon=1e-6)


def pooled(x: Tensor) -> Any:
    return flattened(x.op("GlobalAveragePool"))
