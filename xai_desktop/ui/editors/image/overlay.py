"""What the explanations say about each region, and the legend to it."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution, Part
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.ui.charts.labels import Amounts, subject
from xai_desktop.ui.theme import Palette, font, theme
from xai_desktop.ui.widgets import tooltip

_NEUTRAL_COVER = 0.45  # of a region with no weight, so that the others stand out from the picture
_ROUNDING = 1e-12  # smaller weights are only the arithmetic's noise
_NOTABLE = 0.2  # of the strongest weight
_BAR_WIDTH = 72
_HATCHED = "A hatched region's 95 % interval includes zero."
_WAITING = {  # where "weights" is not the word
    "shap": "No Shapley values for this picture yet",
    "anchor": "No rule for this picture yet",
    "none": "",
}


@dataclass
class Overlay:
    method: str  # a method's name, or "none"
    opacity: float = 0.7
    weights: dict[str, Attribution] = field(default_factory=dict)
    anchor: AnchorResult | None = None

    @property
    def heat(self) -> Attribution | None:
        return self.weights.get(self.method)

    @property
    def strongest(self) -> float:
        most = abs(self.heat.parts[0].weight) if self.heat else 0.0
        return most if most > _ROUNDING else 0.0

    @property
    def notable(self) -> list[Part]:
        """The parts that are strong enough to catch the eye."""
        least, parts = _NOTABLE * self.strongest, self.heat.parts if self.heat else ()
        return [part for part in parts if least and abs(part.weight) >= least]

    @property
    def unsure(self) -> list[int | None]:
        """The notable regions whose weight may as well be zero."""
        return [part.segment for part in self.notable if abs(part.weight) <= part.margin]

    @property
    def ruled(self) -> set[int | None]:
        """The regions of the best rule so far."""
        clauses = self.anchor.clauses if self.anchor and self.method != "none" else ()
        return {clause.part.segment for clause in clauses}

    @property
    def tried(self) -> set[int | None]:
        """The regions of the rules that the search is drawing samples for right now."""
        found = self.anchor
        if not found or found.done or not found.rounds or self.method != "anchor":
            return set()
        leaders = [each for each in found.rounds[-1].candidates if each.state != "waiting"]
        return {clause.part.segment for each in leaders for clause in each.clauses} - self.ruled

    @property
    def amounts(self) -> Amounts:
        """Writes weights as the charts do."""
        assert self.heat is not None
        return Amounts.of(self.heat)


def heat_colour(colours: Palette, share: float) -> QColor:
    """`share` runs from −1, the most away, to 1, the most toward."""
    size = abs(share)
    veil = _NEUTRAL_COVER * (1 - size)
    full, neutral = (
        np.array(QColor(name).getRgbF())[:3]
        for name in (colours.toward if share > 0 else colours.away, colours.surface)
    )
    red, green, blue = np.clip((size * full + veil * neutral) / (size + veil), 0, 1).tolist()
    return QColor.fromRgbF(red, green, blue, size + veil)


class OverlayLegend(QWidget):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__()
        self._overlay = overlay
        self.setFixedHeight(18)
        self.setFont(font("caption"))
        self.setAccessibleName("Legend")

    def text(self, brief: bool = False) -> str:
        """A `brief` one leaves out the class, which the charts name too."""
        overlay = self._overlay
        if overlay.heat and not overlay.strongest:
            return "No region moves the prediction"
        if heat := overlay.heat:
            toward = "toward" if brief else f"toward {subject(heat)}"
            aim = "raises it" if heat.target is None else toward
            return f"{overlay.amounts.unit.strip() or heat.units}, + {aim}"
        if overlay.method == "anchor" and overlay.anchor:
            if not overlay.anchor.done:
                return "Lit: the best rule so far. Dashed: being tried"
            return "Lit: the regions of the rule" if overlay.ruled else "The rule needs no region"
        if overlay.method in _WAITING:
            return _WAITING[overlay.method]
        return f"No {METHODS[overlay.method].title} weights for this picture yet"

    def refresh(self) -> None:
        self.setAccessibleDescription(self.text())
        self.setToolTip(tooltip(self.text() + f"\n{_HATCHED}" * bool(self._overlay.unsure)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        overlay, colours = self._overlay, theme().palette
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            left, right = 0.0, float(self.width())
            for shown, key, colour in (
                (overlay.ruled and overlay.method != "anchor", "□ Rule", colours.good),
                (overlay.unsure, "/// Unsure", colours.muted),
            ):
                if shown:
                    right -= self.fontMetrics().horizontalAdvance(key) + 8
                    self._write(painter, key, colour, right + 8)
            if most := overlay.strongest:
                left = self._write(painter, overlay.amounts.weight(-most), colours.away_text, left)
                self._draw_bar(painter, QRectF(left, 5, _BAR_WIDTH, 8), colours)
                left += _BAR_WIDTH + 5
                left = self._write(painter, overlay.amounts.weight(most), colours.toward_text, left)
            text = self.text(brief=self.fontMetrics().horizontalAdvance(self.text()) > right - left)
            cut = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, int(right - left)
            )
            self._write(painter, cut, colours.muted, left)

    def _write(self, painter: QPainter, text: str, colour: str, left: float) -> float:
        painter.setPen(QColor(colour))
        area = QRectF(left, 0, self.width(), self.height())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
        return left + self.fontMetrics().horizontalAdvance(text) + 5

    def _draw_bar(self, painter: QPainter, bar: QRectF, colours: Palette) -> None:
        ramp = QLinearGradient(bar.topLeft(), bar.topRight())
        for step in range(9):
            ramp.setColorAt(step / 8, heat_colour(colours, step / 4 - 1))
        painter.setPen(QColor(colours.border))
        painter.setBrush(ramp)
        painter.drawRoundedRect(bar, 4, 4)
