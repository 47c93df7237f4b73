"""Drawing weights, rules and the selection around the words of a text."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from xai_desktop.engine.neighborhoods.words import Span
from xai_desktop.engine.results import Part
from xai_desktop.ui.charts.labels import Amounts, direction
from xai_desktop.ui.theme import font, theme, translucent

_RADIUS = 5
_FAINTEST, _STRONGEST = 0.07, 0.6  # opacity; the words must stay readable
_WORTH_A_FIGURE = 0.04  # of the largest weight


@dataclass
class Shading:
    weights: dict[Span, Part] = field(default_factory=dict)
    amounts: Amounts | None = None  # writes them as the charts do
    stale: bool = False
    ruled: Collection[Span] = ()  # in the anchor, or held
    removed: Collection[Span] = ()
    selected: Collection[Span] = ()
    lit: Collection[Span] = ()
    outlined: Collection[Span] = ()  # phrases, which would not show as one without a weight
    figures: bool = True  # whether there is room for a weight under its word

    def paint(
        self, painter: QPainter, spans: Iterable[Span], boxes: Callable[[Span], list[QRectF]]
    ) -> None:
        colours, spans = theme().palette, list(spans)
        largest = max((abs(part.weight) for part in self.weights.values()), default=0)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for span in spans:
            part = self.weights.get(span)
            fill = QColor(Qt.GlobalColor.transparent)
            if part and is_clear(part):
                fill = shade(part.weight / largest, 0.45 if self.stale else 1)
            elif span in self.selected:
                fill = QColor(colours.accent_soft)
            for box in boxes(span):
                painter.setPen(self._outline(span))
                painter.setBrush(fill)
                painter.drawRoundedRect(box, _RADIUS, _RADIUS)
                if span in self.removed:
                    _line(painter, box, box.center().y() + 1, colours.muted, 1.4)
                elif span in self.ruled:
                    _line(painter, box, box.bottom() + 2.5, colours.good, 2.5)
        if self.figures and not self.stale:
            self._paint_figures(painter, spans, boxes, largest)

    def _outline(self, span: Span) -> QPen:
        colours = theme().palette
        if span in self.selected:
            return QPen(QColor(colours.accent_text), 2)
        if span in self.lit:
            return QPen(QColor(colours.text), 1.2)
        if span in self.outlined:
            return QPen(QColor(colours.faint), 1, Qt.PenStyle.DotLine)
        return QPen(Qt.PenStyle.NoPen)

    def _paint_figures(
        self,
        painter: QPainter,
        spans: list[Span],
        boxes: Callable[[Span], list[QRectF]],
        largest: float,
    ) -> None:
        """The largest first, and none that would touch another."""
        if self.amounts is None:
            return
        face, taken = font("caption"), list[QRectF]()
        painter.setFont(face)
        weighted = [(span, self.weights[span]) for span in spans if span in self.weights]
        for span, part in sorted(weighted, key=lambda each: -abs(each[1].weight)):
            if not (has_figure(part, largest) and boxes(span)):
                continue
            text, box = self.amounts.weight(part.weight), max(boxes(span), key=QRectF.width)
            width = QFontMetricsF(face).horizontalAdvance(text) + 4
            place = QRectF(box.center().x() - width / 2, box.bottom() + 4, width, 13)
            place.moveLeft(max(place.left(), 0))
            if not any(place.intersects(other) for other in taken):
                taken.append(place)
                painter.setPen(QColor(theme().palette.ink(direction(part.weight))))
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def is_clear(part: Part) -> bool:
    """Whether even the weight's sign is known."""
    return abs(part.weight) > max(part.margin, 1e-12)


def has_figure(part: Part, largest: float) -> bool:
    return is_clear(part) and abs(part.weight) >= _WORTH_A_FIGURE * largest


def opacity(share: float) -> float:
    return _FAINTEST + (_STRONGEST - _FAINTEST) * abs(share) ** 0.75


def shade(share: float, strength: float = 1) -> QColor:
    """For a weight from −1 to 1."""
    colours = theme().palette
    return translucent(colours.toward if share > 0 else colours.away, opacity(share) * strength)


def _line(painter: QPainter, box: QRectF, y: float, colour: str, width: float) -> None:
    painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(QLineF(box.left() + 2, y, box.right() - 2, y))
