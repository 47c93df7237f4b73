"""A coarse map over the part of a picture that a model sees, and its way back to the pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.constraints import Amount, Holds

# Left, top, right and bottom, as shares of the picture's sides. Padding takes it beyond 0 and 1.
Box = tuple[Amount, Amount, Amount, Amount]
_Cells = tuple[tuple[Amount, ...], ...]


@dataclass(frozen=True)
class Heat:
    """Equal cells, row by row, that fill `box`. Each holds an amount in its result's units."""

    cells: Annotated[_Cells, Holds(lambda rows: rows[0] and len(set(map(len, rows))) == 1)]
    box: Annotated[Box, Holds(lambda box: box[0] < box[2] and box[1] < box[3])]

    @classmethod
    def of(cls, cells: Floats, box: Sequence[float]) -> "Heat":
        left, top, right, bottom = map(float, box)
        return cls(tuple(map(tuple, (cells + 0.0).tolist())), (left, top, right, bottom))

    @property
    def seen(self) -> float:
        """The share of the picture's area that the model sees."""
        left, top, right, bottom = np.clip(self.box, 0, 1)
        return float((right - left) * (bottom - top))

    def spread(self, size: Sequence[int]) -> Floats:
        """Smoothly, over a picture of any height and width. What is cropped away gets 0.

        The pixels add up to the cells, so divide by the largest to draw them.
        """
        cells, (left, top, right, bottom) = np.array(self.cells), self.box
        down = _blended(size[0], len(cells), top, bottom)
        return down @ cells @ _blended(size[1], cells.shape[1], left, right).T

    def to_dict(self) -> dict[str, Any]:
        return {"cells": [list(row) for row in self.cells], "box": list(self.box)}


def regridded(amounts: Floats, box: Sequence[float], size: Sequence[int]) -> Floats:
    """The amounts in `box`, shared out by area among a picture's pixels."""
    left, top, right, bottom = box
    down = _overlaps(size[0], len(amounts), top, bottom)
    return down @ amounts @ _overlaps(size[1], amounts.shape[1], left, right).T


def region_sums(amounts: Floats, owners: Ints) -> Floats:
    return np.bincount(owners.ravel(), amounts.ravel()).astype(np.float64)


def _edges(pixels: int, cells: int, start: float, end: float) -> Floats:
    """Where the pixels' edges lie, counted in cells."""
    return np.clip((np.linspace(0, 1, pixels + 1) - start) / (end - start), 0, 1) * cells


def _overlaps(pixels: int, cells: int, start: float, end: float) -> Floats:
    """Pixels × cells: the share of each cell that lies in each pixel."""
    before = np.clip(_edges(pixels, cells, start, end)[:, None] - np.arange(cells), 0, 1)
    return np.diff(before, axis=0)


def _blended(pixels: int, cells: int, start: float, end: float) -> Floats:
    """The same for linear interpolation between the cells' centres, level beyond the outermost."""
    edges = _edges(pixels, cells, start, end)
    inner = np.clip(edges, 0.5, cells - 0.5)
    offsets = np.clip(inner[:, None] - 0.5 - np.arange(cells), -1, 1)
    before = offsets - offsets * np.abs(offsets) / 2  # the integral of a tent
    before[:, 0] += np.minimum(edges - inner, 0)
    before[:, -1] += np.maximum(edges - inner, 0)
    return np.diff(before, axis=0)
