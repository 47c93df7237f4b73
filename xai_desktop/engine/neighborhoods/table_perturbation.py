"""LIME's samples around a table row."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.checks import one_of
from xai_desktop.engine.neighborhoods.base import Perturbation, Perturbed
from xai_desktop.engine.neighborhoods.table_conditions import RowConditions
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Clause
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import series

ROW_DISTANCES = {
    "euclidean": Phrase("Euclidean"),
    "hamming": Phrase("Hamming"),
    "gower": Phrase("Gower"),
}
# A value that no reference row has would never be drawn, and so could get no weight.
_UNSEEN_SHARE = 0.25
# The rarer side of a feature is drawn this often and weighted back, which steadies its weight.
# Each such feature adds noise to all others, so they share a total.
_RARE_SHARE = 0.18
_RARE_TOTAL = 0.8


class RowSampler:
    """Draws each player by itself: from the reference's values, or from a Gaussian."""

    def __init__(
        self,
        conditions: RowConditions,
        parts: tuple[Part, ...],
        players: tuple[Part, ...],
        sampling: str,
        boost: float,
        distance: str | None,
    ) -> None:
        self.distance = distance or "euclidean"
        one_of(Phrase("For a table, distance"), self.distance, ROW_DISTANCES)
        self.reference, self.row = conditions.reference, conditions.row
        self.parts, self.players = parts, players
        self.sampling, self.ranged = sampling, conditions.ranged
        self.rules = [tuple(map(conditions.default, player.columns)) for player in players]
        self.spans = [conditions.span(rule[0]) for rule in self.rules]
        # For joined columns: the reference rows, those that are like the row in all of them first.
        self.queues = {}
        for at, rule in enumerate(self.rules):
            if rule[1:]:
                alike = conditions.meeting(rule)
                self.queues[at] = np.lexsort((self.reference.ranks[rule[0].part], ~alike))
                self.spans[at] = (0, int(alike.sum()))
        self.firsts = np.array([player.columns[0] for player in players])
        ordered = np.array([not self.ranged.keys().isdisjoint(each.columns) for each in players])
        self.ranges = np.array([v[-1] - v[0] if len(v) else 0.0 for v in self.reference.present])
        alone = np.array([not rule[1:] for rule in self.rules])
        self.measured = ordered & alone & (self.ranges[self.firsts] > 0)
        self.gaussian = self.measured & (sampling != "reference")
        self.spreads = {
            int(at): self.reference.present[self.firsts[at]].std()
            for at in np.flatnonzero(self.gaussian)
        }

        shares = np.array([end - start for start, end in self.spans]) / self.reference.count
        shares[shares == 0] = _UNSEEN_SHARE
        self.shares = np.where(ordered, shares, shares + boost * (1 - shares))
        varies = self.shares < 1
        rare = varies & (np.minimum(self.shares, 1 - self.shares) < _RARE_SHARE)
        floor = min(_RARE_SHARE, _RARE_TOTAL / max(int(rare.sum()), 1))
        self.drawn_shares = np.where(varies, self.shares.clip(floor, 1 - floor), 1.0)

    def perturbation(self) -> Perturbation:
        widths = {"euclidean": 0.75 * math.sqrt(2 * len(self.rules)), "hamming": 1.0, "gower": 0.5}
        parts = tuple(replace(player, label=self._label(player.index)) for player in self.players)
        width = widths[self.distance]
        return Perturbation(parts, self._origin, width, self.distance, self._draw, self._split_text)

    @property
    def _origin(self) -> Floats:
        return np.where(self.gaussian, 0.0, 1.0)

    def _label(self, at: int) -> str:
        if at in self.spreads:
            spread = self.ranged[self.firsts[at]].distance_text(self.spreads[at])
            return tr("{column}, for each +{step}", column=self.players[at].name, step=spread)
        clauses = (Clause(self.parts[condition.part], condition) for condition in self.rules[at])
        return series(c.text if c.condition.is_interval else c.part.label for c in clauses)

    def _split_text(self, at: int, cut: float, above: bool) -> str:
        if not self.gaussian[at]:
            return self._label(at) if above else tr("NOT ({condition})", condition=self._label(at))
        column = self.firsts[at]
        value = self.ranged[column].text(self.row[column] + cut * self.spreads[at])
        return f"{self.players[at].name} {'>' if above else '≤'} {value}"

    def _draw(self, uniforms: Floats) -> Perturbed:
        """One player at a time, so that its reference values stay in the processor's cache."""
        by_column = np.empty((len(self.row), len(uniforms)))
        features = np.empty((len(self.players), len(uniforms)))
        for at, first in enumerate(self.firsts):
            if at in self.spreads:
                by_column[first] = self._normal(at, uniforms[:, at])
                features[at] = (by_column[first] - self.row[first]) / self.spreads[at]
                continue
            features[at] = alike = uniforms[:, at] < self.drawn_shares[at]
            ranks = self._ranks(at, uniforms[:, at])
            for column in self.players[at].columns:
                by_column[column] = self._from_reference(at, column, ranks, alike)
        slopes, intercept = self._log_ratios
        corrections, cells = (
            np.exp(slopes @ features + intercept),
            np.ascontiguousarray(by_column.T),
        )
        return Perturbed(cells, features.T, self._distances(cells, features.T), corrections)

    @cached_property
    def _log_ratios(self) -> tuple[Floats, float]:
        """A sample's true chance over that with which it is drawn: its logarithm is linear."""
        skewed = (self.drawn_shares != self.shares) & ~self.gaussian
        share, drawn = np.where(skewed, [self.shares, self.drawn_shares], 0.5)
        unlike = np.log((1 - share) / (1 - drawn))
        return np.log(share / drawn) - unlike, unlike.sum()

    def _ranks(self, at: int, uniforms: Floats) -> Ints:
        """Low uniforms pick among the row's own level or quartile, high ones among the rest."""
        (start, end), share = self.spans[at], self.drawn_shares[at]
        inside = (end - start) / share
        outside = (self.reference.count - end + start) / (1 - share or 1)
        # Counted from `start` and wrapped around, the row's own ranks come first.
        ranks = np.maximum(uniforms, share)
        ranks -= share
        ranks *= outside - inside
        ranks += uniforms * inside
        ranks += start
        return ranks.astype(np.intp)

    def _normal(self, at: int, uniforms: Floats) -> Floats:
        around_row = self.sampling == "around-instance"
        column = self.firsts[at]
        centre = self.row[column] if around_row else self.reference.present[column].mean()
        values = centre + self.spreads[at] * ndtri(uniforms.clip(1e-9, 1 - 1e-9))
        return self.ranged[column].snapped(values)

    def _from_reference(self, at: int, column: int, ranks: Ints, alike: Mask) -> Floats:
        if at in self.queues:
            cells = self.reference.cells[self.queues[at].take(ranks, mode="wrap"), column]
        else:
            cells = self.reference.ordered[column].take(ranks, mode="wrap")
        start, end = self.spans[at]
        return np.where(alike, self.row[column], cells) if start == end else cells

    def _distances(self, cells: Floats, features: Floats) -> Floats:
        if self.distance == "euclidean" and not self.spreads:
            return np.sqrt(len(self.players) - features @ self._origin)
        gaps = np.abs(features - self._origin)
        if self.distance == "euclidean":
            return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        if self.distance == "hamming":
            # A Gaussian draw differs when it is outside the middle half of its spread.
            return (gaps > ndtri(0.75)).mean(axis=1)
        columns = self.firsts[self.measured]
        scaled = np.abs(cells - self.row)[:, columns] / self.ranges[columns]
        gaps[:, self.measured] = np.nan_to_num(scaled, nan=1.0).clip(max=1)
        return gaps.mean(axis=1)
