"""Vision transformers that classify from a class token: ViT, DeiT and DeiT III."""

from typing import Any

import numpy as np

from xai_desktop.files.models.onnx.writer import Tensor
from xai_desktop.files.models.timm.weights import Weights


def vit(weights: Weights, x: Tensor, heads: int, deit3: bool = False) -> Any:
    embedding = weights / "patch_embed.proj"
    width, _, patch, _ = embedding.shape()
    x = embedding.convolution(x, patch, bias=True, padding="none")
    x = x.op("Reshape", [0, 0, -1], ndim=3).op("Transpose", perm=[0, 2, 1])
    distilled = "dist_token" in weights
    tokens = np.hstack(
        [weights.take(name) for name in ("cls_token", "dist_token")[: 1 + distilled]]
    )
    places = weights.take("pos_embed")
    if deit3:  # its class token has no place
        places = np.hstack([np.zeros_like(tokens), places])
    count = tokens.shape[1]
    places = np.hstack([places[:, :count] + tokens, places[:, count:]])
    x = x.op("Pad", [0, count, 0, 0, 0, 0]) + places
    for block in (weights / "blocks").numbered():
        change = _attention(block / "attn", (block / "norm1").layer_norm(x), heads, width)
        x = x + (change * block.take("ls1.gamma") if deit3 else change)
        hidden = (block / "mlp.fc1").linear((block / "norm2").layer_norm(x)).op("Gelu")
        change = (block / "mlp.fc2").linear(hidden)
        x = x + (change * block.take("ls2.gamma") if deit3 else change)
    x = (weights / "norm").layer_norm(x)
    logits = (weights / "head").linear(x.op("Gather", 0, axis=1, ndim=2))
    if not distilled:
        return logits
    return (logits + (weights / "head_dist").linear(x.op("Gather", 1, axis=1, ndim=2))) * 0.5


def _attention(attention: Weights, x: Any, heads: int, width: int) -> Any:
    kernels, biases = (np.split(attention.take(f"qkv.{name}"), 3) for name in ("weight", "bias"))

    def by_head(at: int, order: list[int], scale: float = 1) -> Any:
        projected = x @ (kernels[at].T * scale) + biases[at] * scale
        return projected.op("Reshape", [0, 0, heads, -1]).op("Transpose", perm=order)

    queries = by_head(0, [0, 2, 1, 3], (width // heads) ** -0.5)
    shares = queries.op("MatMul", by_head(1, [0, 2, 3, 1])).op("Softmax", axis=-1)
    mixed = shares.op("MatMul", by_head(2, [0, 2, 1, 3])).op("Transpose", perm=[0, 2, 1, 3])
    return (attention / "proj").linear(mixed.op("Reshape", [0, 0, width]))
