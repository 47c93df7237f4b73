"""One stroke of a brush, from pressing to letting go."""

import math

import numpy as np
from scipy import ndimage

from xai_desktop.workspace.images.painting import Painting

Point = tuple[float, float]  # x and y in the picture's pixels


class Stroke:
    """`tool` is "hide", "hold", "erase", "merge" or "draw"; `radius` is in the picture's pixels.

    A click takes just the region under it, however wide the brush. `chosen` holds the regions that
    earlier clicks have picked for a merge.
    """

    def __init__(
        self, painting: Painting, tool: str, radius: float, at: Point, chosen: set[int]
    ) -> None:
        self.before, self.tool = painting, tool
        self._radius = max(radius, 0.75)  # so that it cannot slip between pixels
        self._area = np.zeros(painting.regions.labels.shape, bool)
        self._earlier, self._is_click = chosen, True
        self.touched: set[int] = set()
        (x, y), (height, width) = at, painting.regions.labels.shape
        if tool == "draw":
            self._sweep(at, at)
        elif 0 <= x < width and 0 <= y < height:
            self.touched.add(int(painting.regions.labels[int(y), int(x)]))

    @property
    def chosen(self) -> set[int]:
        """What a merge would join. A second click on a region lets it go."""
        if self.tool != "merge":
            return set()
        return self._earlier ^ self.touched if self._is_click else self._earlier | self.touched

    def extend(self, start: Point, end: Point) -> None:
        self._is_click = False
        self._sweep(start, end)

    def so_far(self) -> Painting:
        """Marks follow the brush; regions change only when the stroke ends."""
        before = self.before
        mark = {"hide": before.hiding, "hold": before.holding, "erase": before.erasing}
        return mark[self.tool](self.touched) if self.tool in mark and self.touched else before

    def finished(self) -> Painting:
        before = self.before
        if self.tool == "merge":
            return before.merged(self.chosen)
        if self.tool == "draw":
            return before.with_region(ndimage.binary_fill_holes(self._area))
        marks = before.hidden if self.tool == "hide" else before.held or frozenset()
        if self._is_click and self.touched and self.touched <= marks:
            return before.erasing(self.touched)
        return self.so_far()

    def _sweep(self, start: Point, end: Point) -> None:
        (x0, y0), (x1, y1), reach = start, end, self._radius
        sizes: tuple[int, ...] = self._area.shape
        rows, columns = (
            slice(*(min(max(edge, 0), size) for edge in _span(a, b, reach)))
            for a, b, size in zip((y0, x0), (y1, x1), sizes, strict=True)
        )
        y = np.arange(rows.start, rows.stop)[:, None] + 0.5 - y0
        x = np.arange(columns.start, columns.stop) + 0.5 - x0
        dx, dy = x1 - x0, y1 - y0
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0, 1)
        swept = (x - along * dx) ** 2 + (y - along * dy) ** 2 <= reach**2
        self._area[rows, columns] |= swept
        self.touched.update(np.unique(self.before.regions.labels[rows, columns][swept]).tolist())


def _span(a: float, b: float, reach: float) -> tuple[int, int]:
    return math.floor(min(a, b) - reach), math.ceil(max(a, b) + reach)
