"""Where a network's input and layers lie on a picture. Runs in the host, so keeps to 3.8."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from xai_desktop.engine.protocols import ModelFields
from xai_desktop.errors import XaiError

_MOST_SUMMARY_TOKENS = 8
_EDGE = 0.003  # of a side: what is nearer to the picture's edge is the rounding of 256 greys


def on_pictures(functions: ModelFields, prepared: Callable[[Any], Any]) -> ModelFields:
    """Those of `tensor_gradients` that work, behind `prepared`, which makes the network's input."""
    box = view_box(prepared)

    def gradcam(picture: Any, output: int) -> dict[str, Any]:
        found = functions["gradcam"](np.asarray(prepared(picture[None])), output)
        return {**found, "box": box(*picture.shape[:2])}

    def path_slopes(picture: Any, fill: Any, output: int, points: Any) -> dict[str, Any]:
        ends = np.asarray(prepared(np.stack([picture, fill])))
        return {**functions["path_slopes"](ends, output, points), "box": box(*picture.shape[:2])}

    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype=np.uint8)
    if works(gradcam, noise, 0):
        return {"gradcam": gradcam, "path_slopes": path_slopes}
    served = works(path_slopes, noise, noise // 2, 0, np.ones(1))
    return {"path_slopes": path_slopes} if served else {}


def works(function: Callable[..., Any], *arguments: Any) -> bool:
    """A network that is quantised, or has no map of the picture, still gives scores."""
    try:
        function(*arguments)
    except Exception:
        return False
    return True


def channel_axis(shape: tuple[int, ...]) -> int:
    """In a batch of pictures as a network takes them."""
    return 1 if shape[1] in (1, 3) else 3


def as_map(layer: Any, height: int, width: int) -> Any:
    """One picture's layer as channels × rows × columns. None unless it is a grid like the input."""

    def fits(rows: int, columns: int) -> bool:
        return abs(rows * width - columns * height) < max(height, width) and rows * columns > 1

    if layer.ndim == 3:
        if fits(*layer.shape[1:]):
            return layer
        return layer.transpose(2, 0, 1) if fits(*layer.shape[:2]) else None
    rows = max(int(np.sqrt(len(layer) * height / width) + 1e-9), 1)
    columns = round(rows * width / height)
    summaries = len(layer) - rows * columns  # such tokens come first
    if fits(rows, columns) and 0 <= summaries <= _MOST_SUMMARY_TOKENS:
        return layer[summaries:].T.reshape(-1, rows, columns)
    return None


def view_box(prepared: Callable[[Any], Any]) -> Callable[[int, int], list[float]]:
    """From a picture's height and width to the left, top, right and bottom that are seen of it.

    Each library resizes and crops by rules of its own, so they are not copied but measured:
    `prepared` is given ramps of grey, on which a pixel's value tells where it came from.
    """

    @lru_cache(maxsize=16)
    def box(height: int, width: int) -> list[float]:
        down, across = ((np.arange(side) + 0.5) / side for side in (height, width))
        greys = np.zeros((4, height, width, 3), np.uint8)
        greys[1] = 255
        greys[2] = np.round(255 * across)[None, :, None]
        greys[3] = np.round(255 * down)[:, None, None]
        seen: Any = np.asarray(prepared(greys), dtype=np.float64)
        black, white, *ramps = seen.take(0, channel_axis(seen.shape))
        shown = np.abs(white - black) > 0.999 * np.abs(white - black).max()  # and not padding
        xs, ys = ((ramp - black) / np.where(shown, white - black, np.nan) for ramp in ramps)
        left, right = _ends(xs[shown.sum(axis=1).argmax()], across)
        top, bottom = _ends(ys[:, shown.sum(axis=0).argmax()], down)
        return [left, top, right, bottom]

    return box


def _ends(sources: Any, ramp: Any) -> tuple[float, float]:
    """Where a line of the input begins and ends on the picture, from its pixels' `sources`."""
    if len(ramp) < 4:  # too few pixels for a slope
        return 0.0, 1.0
    places = (np.arange(len(sources)) + 0.5) / len(sources)
    inner = (sources > ramp[0] + _EDGE) & (sources < ramp[-1] - _EDGE)  # an enlarged edge is level
    if inner.sum() > 1:
        slope, start = np.polyfit(places[inner], sources[inner], 1)
        straight = np.abs(start + slope * places - sources)[inner].max() < 0.01 + 1 / len(ramp)
        if straight and slope > 0:
            near = max(_EDGE, 0.25 / len(ramp))
            end = start + slope
            return float(start * (abs(start) > near)), float(end if abs(end - 1) > near else 1)
    raise XaiError(
        "The model's gradients cannot be laid over this picture, since it is not simply resized "
        "and cropped, or is too long and thin. Crop it, or use LIME or SHAP."
    )
