"""One pass of a PyTorch network, watched to find its last map. Keeps to Python 3.8.

It watches operations and not modules, which a scripted or exported network no longer has.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from xai_desktop.errors import XaiError
from xai_desktop.files.models.view_box import as_map

_SQUASHING = ("_softmax", "_log_softmax", "sigmoid")
_LEARNED = ("convolution", "_convolution", "addmm", "mm")
_MAKE_TOKENS = ("add", "add_", "native_layer_norm")


class LayerTrace(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self._layers: list[Any] = []  # from the first that has learned weights
        self._last: tuple[str, Any] = ("", None)  # operation, and what it was given

    def __torch_dispatch__(
        self, operation: Any, types: Any, given: Any = (), named: Any = None
    ) -> Any:
        answer = operation(*given, **(named or {}))
        made = answer[0] if isinstance(answer, tuple) else answer
        if isinstance(made, torch.Tensor) and not operation.is_view:
            name = operation.overloadpacket.__name__
            self._last = name, given[0] if given else None
            spatial = made.ndim == 4 or (made.ndim == 3 and name in _MAKE_TOKENS)
            if spatial and (self._layers or name in _LEARNED or made.ndim == 3):
                self._layers.append(made)
        return answer

    def logits(self, scores: Any) -> Any:
        """n × k: the scores as they were before any final softmax or sigmoid."""
        name, before = self._last
        return (before if name in _SQUASHING else scores).reshape(len(scores), -1)

    def last_map(self, score: Any, height: int, width: int) -> tuple[Any, Any]:
        """A layer and the score's gradient there, as channels × rows × columns.

        It is the last layer that carries all that the score knows of the picture, and whose places
        matter. Those of a transformer's last block do not, if its head reads a summary token.
        """
        passes = set(_bottlenecks(score))
        for layer in reversed(self._layers):
            if (layer.grad_fn, layer.output_nr) not in passes:
                continue
            if (maps := _as_map(layer, height, width)) is not None:
                (gradient,) = torch.autograd.grad(score, layer, retain_graph=True)
                slopes = _as_map(gradient, height, width)
                if slopes.any() or not gradient.any():
                    return maps, slopes
        raise XaiError("This network keeps no map of the picture. Use another method.")


def _bottlenecks(score: Any) -> Iterator[tuple[Any, int]]:
    """The tensors that lie on every way from the input to the score, as autograd knows them."""
    users: Counter[Any] = Counter()
    waiting = [score.grad_fn]
    while waiting:
        for node, _ in _sources(waiting.pop()):
            users[node] += 1
            waiting += [node] if users[node] == 1 else []
    ready = [score.grad_fn]
    open_ends: set[tuple[Any, int]] = set()
    while ready:
        done = ready.pop()
        open_ends = {end for end in open_ends if end[0] is not done}
        for node, number in _sources(done):
            open_ends.add((node, number))
            users[node] -= 1
            ready += [] if users[node] else [node]
        if len(open_ends) == 1:
            yield from open_ends


def _sources(node: Any) -> list[tuple[Any, int]]:
    return [source for source in node.next_functions if source[0] is not None]


def _as_map(layer: Any, height: int, width: int) -> Any:
    values = layer.detach().double().numpy()
    return as_map(values[0], height, width) if len(values) == 1 else None
