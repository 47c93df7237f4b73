"""What the explanations say about each region, and the legend to it."""

from dataclasses import dataclass, field

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.results import Attribution
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.ui.charts.labels import Amounts, subject
from xai_desktop.ui.theme import Palette, font, theme

_NEUTRAL_COVER = 0.45  # of a region with no weight, so that the others stand out from the picture
_BAR_WIDTH = 96
_WAITING = {
    "shap": "No Shapley values for this picture yet",
    "lime": "No LIME weights for this picture yet",
    "anchor": "No rule for this picture yet",
    "none": "",
}


@dataclass
class Overlay:
    method: str = "shap"  # or "lime", "anchor", "none"
    opacity: float = 0.7
    weights: dict[str, Attribution] = field(default_factory=dict)
    anchor: AnchorResult | None = None

    @property
    def heat(self) -> Attribution | None:
        return self.weights.get(self.method)

    @property
    def strongest(self) -> float:
        return abs(self.heat.parts[0].weight) if self.heat else 0.0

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
    full = QColor(colours.toward if share > 0 else colours.away).getRgbF()
    neutral, size = QColor(colours.surface).getRgbF(), abs(share)
    veil = _NEUTRAL_COVER * (1 - size)
    mixed = [(size * a + veil * b) / (size + veil) for a, b in zip(full, neutral, strict=True)]
    return QColor.fromRgbF(mixed[0], mixed[1], mixed[2], size + veil)


class Legend(QWidget):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__()
        self._overlay = overlay
        self.setFixedHeight(18)
        self.setFont(font("caption"))
        self.setAccessibleName("Legend")

    def text(self) -> str:
        overlay = self._overlay
        if heat := overlay.heat:
            aim = "raises it" if heat.target is None else f"toward {subject(heat)}"
            return f"{overlay.amounts.unit.strip() or heat.units}, + {aim}"
        if overlay.method == "anchor" and overlay.anchor:
            if not overlay.anchor.done:
                return "Lit: the best rule so far. Dashed: being tried"
            return "Lit: the regions of the rule" if overlay.ruled else "The rule needs no region"
        return _WAITING[overlay.method]

    def refresh(self) -> None:
        self.setAccessibleDescription(self.text())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        overlay, colours = self._overlay, theme().palette
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            left, right = 0.0, float(self.width())
            if overlay.ruled and overlay.method != "anchor":
                right -= self.fontMetrics().horizontalAdvance("□ Rule") + 8
                self._write(painter, "□ Rule", colours.good, right + 8)
            if most := overlay.strongest:
                left = self._write(painter, overlay.amounts.weight(-most), colours.away_text, left)
                self._draw_bar(painter, QRectF(left, 5, _BAR_WIDTH, 8), colours)
                left += _BAR_WIDTH + 5
                left = self._write(painter, overlay.amounts.weight(most), colours.toward_text, left)
            text = self.text() if most or not overlay.heat else "No region moves the prediction"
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
