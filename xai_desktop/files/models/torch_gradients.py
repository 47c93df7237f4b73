"""A PyTorch network's gradients, as fields of a `Model`. Runs in the host, so keeps to 3.8.

The network must not be run under `torch.inference_mode`, but under `no_grad`: some cache tensors,
and those that are made in that mode can never be differentiated.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError
from xai_desktop.files.models.torch_trace import LayerTrace
from xai_desktop.files.models.view_box import channel_axis, on_pictures, works


def image_gradients(
    network: Any,
    prepared: Callable[[Any], Any],
    probabilities: bool = True,
    forward: Callable[[Any], Any] | None = None,
) -> ModelFields:
    """`gradcam` and `path_slopes`, as far as the network has them."""
    return on_pictures(tensor_gradients(network, probabilities, forward), prepared)


def tensor_gradients(
    network: Any, probabilities: bool = True, forward: Callable[[Any], Any] | None = None
) -> ModelFields:
    """The same on prepared batches, untried: one picture, or a picture and its fill.

    `forward`, by default the network itself, gives logits, or their softmax or sigmoid.
    `probabilities` is whether the `Model` gives probabilities.
    """
    _freeze(network)
    run = forward or network

    def gradcam(batch: Any, output: int) -> dict[str, Any]:
        pixels = torch.tensor(batch, requires_grad=True)
        with torch.jit.optimized_execution(False), LayerTrace() as trace:
            logits = trace.logits(run(pixels.clone()))
        lone = probabilities and logits.shape[1] == 1  # it speaks for the second class
        score = logits[0, 0] * (2 * output - 1) if lone else logits[0, output]
        size = np.delete(pixels.shape, [0, channel_axis(pixels.shape)])
        maps, slopes = trace.last_map(score, *size.tolist())
        return {
            "cells": np.tensordot(slopes.mean(axis=(1, 2)), maps, 1),
            "output": score.item(),
            "scores": _scores(_by_class(logits, probabilities), probabilities)[0],
        }

    def path_slopes(ends: Any, output: int, points: Any) -> dict[str, Any]:
        end, start = torch.tensor(ends).split(1)
        axis = channel_axis(end.shape)
        shares = _shares(points, end.select(axis, 0).shape[1:])
        with torch.jit.optimized_execution(False), LayerTrace() as trace:
            logits = trace.logits(run(start + shares.unsqueeze(axis) * (end - start)))
        return _slopes(logits, shares, output, probabilities)

    return {"gradcam": gradcam, "path_slopes": path_slopes}


def text_gradients(
    network: Any, tokenizer: Any, longest: int, probabilities: bool = True
) -> ModelFields:
    """`path_slopes` of a Hugging Face classifier, on the way from padding to the text's tokens."""
    _freeze(network)

    def path_slopes(text: str, spans: Any, output: int, points: Any) -> dict[str, Any]:
        options = {"truncation": True, "max_length": longest, "return_offsets_mapping": True}
        tokens = dict(tokenizer([text] * len(points), return_tensors="pt", **options))
        offsets = tokens.pop("offset_mapping")[0].numpy()
        inside = np.minimum(offsets[:, 1:], spans[:, 1]) > np.maximum(offsets[:, :1], spans[:, 0])
        moves = torch.as_tensor(inside.any(axis=1))[:, None]
        shares, table = _shares(points, [len(offsets)]), network.get_input_embeddings()
        padding = tokenizer.pad_token_id
        start = 0.0 if padding is None else table(torch.tensor([[padding]]))
        calls = []

        def faded(module: Any, given: Any, end: Any) -> Any:
            calls.append(module)
            return torch.where(moves, start + shares[..., None] * (end - start), end)

        with table.register_forward_hook(faded):
            logits = network(**tokens).logits
        if len(calls) != 1:  # as in an encoder with a decoder
            raise XaiError("This network does not read its tokens once, from one table.")
        found = _slopes(logits, shares, output, probabilities)
        return {**found, "offsets": offsets, "baseline": tokenizer.pad_token or "zeros"}

    served = works(path_slopes, "a film", np.array([[0, 6]]), 0, np.ones(1))
    return {"path_slopes": path_slopes} if served else {}


def _freeze(network: Any) -> None:
    """So that only what follows from the input is differentiated."""
    for parameter in network.parameters():
        parameter.requires_grad_(False)


def _shares(points: Any, shape: Any) -> Any:
    """How far along the way each pixel or token is. The slope by that is its share of the whole."""
    shares = np.multiply.outer(points, np.ones(tuple(shape)))
    return torch.tensor(shares, dtype=torch.float32, requires_grad=True)


def _by_class(logits: Any, probabilities: bool) -> Any:
    """A lone logit is that of the second of two classes against the first."""
    lone = probabilities and logits.shape[1] == 1
    return (torch.cat([torch.zeros_like(logits), logits], 1) if lone else logits).double()


def _scores(logits: Any, probabilities: bool) -> Any:
    return (logits.softmax(1) if probabilities else logits).detach().numpy()


def _slopes(logits: Any, shares: Any, output: int, probabilities: bool) -> dict[str, Any]:
    logits = _by_class(logits, probabilities)
    outputs = logits[:, output]
    if probabilities:
        others = torch.cat([logits[:, :output], logits[:, output + 1 :]], 1)
        outputs = outputs - others.logsumexp(1)
    return {
        "slopes": torch.autograd.grad(outputs.sum(), shares)[0].numpy(),
        "outputs": outputs.detach().numpy(),
        "scores": _scores(logits, probabilities),
    }
