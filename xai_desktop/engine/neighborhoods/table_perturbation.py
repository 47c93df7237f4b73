"""LIME's samples around a table row."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.checks import one_of
from xai_desktop.engine.neighborhoods.base import Perturbation, Perturbed
from xai_desktop.engine.neighborhoods.table_conditions import RowConditions
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Clause

# A value that no reference row has would never be drawn, and so could get no weight.
_UNSEEN_SHARE = 0.25
# The rarer side of a feature is drawn this often and weighted back, which steadies its weight.
# Each such feature adds noise to all others, so they share a total.
_RARE_SHARE = 0.18
_RARE_TOTAL = 0.8


class RowSampler:
    """Draws each column by itself: from the reference's values, or from a Gaussian."""

    def __init__(
        self,
        conditions: RowConditions,
        parts: tuple[Part, ...],
        sampling: str,
        boost: float,
        distance: str | None,
    ) -> None:
        self.distance = distance or "euclidean"
        one_of("For a table, distance", self.distance, ("euclidean", "hamming", "gower"))
        self.reference, self.row, self.parts = conditions.reference, conditions.row, parts
        self.sampling, self.ranged = sampling, conditions.ranged
        self.defaults = [conditions.default(part.index) for part in parts]
        self.spans = [conditions.span(condition) for condition in self.defaults]
        numbers = np.array([part.index in self.ranged for part in parts])
        self.ranges = np.array([v[-1] - v[0] if len(v) else 0.0 for v in self.reference.present])
        self.measured = numbers & (self.ranges > 0)
        self.gaussian = self.measured & (sampling != "reference")
        self.spreads = {
            int(at): self.reference.present[at].std() for at in np.flatnonzero(self.gaussian)
        }

        shares = np.array([end - start for start, end in self.spans]) / self.reference.count
        shares[shares == 0] = _UNSEEN_SHARE
        self.shares = np.where(numbers, shares, shares + boost * (1 - shares))
        varies = self.shares < 1
        rare = varies & (np.minimum(self.shares, 1 - self.shares) < _RARE_SHARE)
        floor = min(_RARE_SHARE, _RARE_TOTAL / max(int(rare.sum()), 1))
        self.drawn_shares = np.where(varies, self.shares.clip(floor, 1 - floor), 1.0)

    def perturbation(self) -> Perturbation:
        widths = {"euclidean": 0.75 * math.sqrt(2 * len(self.row)), "hamming": 1.0, "gower": 0.5}
        parts = tuple(replace(part, label=self._label(part)) for part in self.parts)
        width = widths[self.distance]
        return Perturbation(parts, self._origin, width, self.distance, self._draw, self._split_text)

    @property
    def _origin(self) -> Floats:
        return np.where(self.gaussian, 0.0, 1.0)

    def _label(self, part: Part) -> str:
        if part.index in self.spreads:
            spread = self.ranged[part.index].distance_text(self.spreads[part.index])
            return f"{part.name}, for each +{spread}"
        condition = self.defaults[part.index]
        return Clause(part, condition).text if condition.is_interval else part.label

    def _split_text(self, at: int, cut: float, above: bool) -> str:
        part = self.parts[at]
        if not self.gaussian[at]:
            return self._label(part) if above else f"NOT ({self._label(part)})"
        value = self.row[at] + cut * self.spreads[at]
        return f"{part.name} {'>' if above else '≤'} {self.ranged[at].text(value)}"

    def _draw(self, uniforms: Floats) -> Perturbed:
        shape = (len(uniforms), len(self.row))
        cells, features = np.empty(shape, order="F"), np.empty(shape, order="F")
        corrections = np.ones(len(uniforms))
        for at in range(len(self.row)):
            if self.gaussian[at]:
                cells[:, at] = self._normal(at, uniforms[:, at])
                features[:, at] = (cells[:, at] - self.row[at]) / self.spreads[at]
                continue
            share, drawn = self.shares[at], self.drawn_shares[at]
            alike = uniforms[:, at] < drawn
            cells[:, at], features[:, at] = self._from_reference(at, uniforms[:, at]), alike
            if drawn != share:
                corrections *= np.where(alike, share / drawn, (1 - share) / (1 - drawn))
        cells = np.ascontiguousarray(cells)
        return Perturbed(cells, features, self._distances(cells, features), corrections)

    def _normal(self, at: int, uniforms: Floats) -> Floats:
        around_row = self.sampling == "around-instance"
        centre = self.row[at] if around_row else self.reference.present[at].mean()
        values = centre + self.spreads[at] * ndtri(uniforms.clip(1e-9, 1 - 1e-9))
        return self.ranged[at].snapped(values)

    def _from_reference(self, at: int, uniforms: Floats) -> Floats:
        """Low uniforms pick among the row's own level or quartile, high ones among the rest."""
        (start, end), share, count = self.spans[at], self.drawn_shares[at], self.reference.count
        inside = np.minimum(uniforms / share, 1)
        outside = (uniforms - share).clip(min=0) / (1 - share or 1)
        # Counted from `start` and wrapped around, the row's own ranks come first.
        ranks = start + inside * (end - start) + outside * (count - end + start)
        cells = self.reference.ordered[at].take(ranks.astype(np.intp), mode="wrap")
        return np.where(uniforms < share, self.row[at], cells) if start == end else cells

    def _distances(self, cells: Floats, features: Floats) -> Floats:
        gaps = np.abs(features - self._origin)
        if self.distance == "euclidean":
            return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        if self.distance == "hamming":
            # A Gaussian draw differs when it is outside the middle half of its spread.
            return (gaps > ndtri(0.75)).mean(axis=1)
        scaled = np.abs(cells - self.row)[:, self.measured] / self.ranges[self.measured]
        gaps[:, self.measured] = np.nan_to_num(scaled, nan=1.0).clip(max=1)
        return gaps.mean(axis=1)
