"""Under the picture: the choice of overlay, and the legend to it."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.editors.image.overlay import CROPPED, HATCHED, Overlay
from xai_desktop.ui.theme import Palette, font, theme
from xai_desktop.ui.widgets import Segmented, tooltip

_BAR_WIDTH = 72


class OverlaySwitch(Segmented):
    """A thin line grows under each method that is still at work."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__(tr("Overlay"), titles.items())
        self._segments = dict(zip(titles, self._group.buttons(), strict=True))
        self._progress: dict[str, float | None] = {}
        for name, segment in self._segments.items():
            segment.setText(titles[name])  # none is the user's text, which might be endless

    def set_progress(self, method: str, share: float | None) -> None:
        if method in self._segments and share != self._progress.get(method):
            self._progress[method] = share
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for method, share in self._progress.items():
                if share is not None:
                    under, colours = self._segments[method].geometry(), theme().palette
                    for colour, length in ((colours.border_strong, 1), (colours.accent, share)):
                        line = QRectF(under.left() + 8, self.height() - 2, under.width() - 16, 2)
                        line.setWidth(line.width() * length)
                        painter.fillRect(line, QColor(colour))


class OverlayLegend(QWidget):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__()
        self._overlay = overlay
        self.setFixedHeight(18)
        self.setFont(font("caption"))
        self.setAccessibleName(tr("Legend"))

    def text(self) -> str:
        return self._overlay.legend()

    def refresh(self) -> None:
        lines = [self.text(), *(about for _, _, about in self._keys(theme().palette) if about)]
        self.setAccessibleDescription(self.text())
        self.setToolTip(tooltip("\n".join(lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        overlay, colours = self._overlay, theme().palette
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            left, right = 0.0, float(self.width())
            for key, colour, _ in self._keys(colours):
                right -= self.fontMetrics().horizontalAdvance(key) + 8
                self._write(painter, key, colour, right + 8)
            if overlay.strongest:
                low, high = self._ends(colours)
                left = self._write(painter, *low, left)
                self._draw_bar(painter, QRectF(left, 5, _BAR_WIDTH, 8), colours)
                left = self._write(painter, *high, left + _BAR_WIDTH + 5) + 3
            text = overlay.legend(self.fontMetrics().horizontalAdvance(self.text()) > right - left)
            cut = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, int(right - left)
            )
            self._write(painter, cut, colours.muted, left)

    def _keys(self, colours: Palette) -> list[tuple[str, str, str]]:
        """The marks on the picture: each one's sign, colour and meaning."""
        overlay = self._overlay
        keys = (
            (overlay.ruled and overlay.method != "anchor", "□ " + tr("Rule"), colours.good, ""),
            (overlay.unsure, "/// " + tr("Unsure"), colours.muted, tr(HATCHED)),
            (
                overlay.map and overlay.map.seen < 1,
                "- - " + tr("What the model sees"),
                colours.muted,
                tr(CROPPED),
            ),
        )
        return [(key, colour, about) for shown, key, colour, about in keys if shown]

    def _ends(self, colours: Palette) -> tuple[tuple[str, str], tuple[str, str]]:
        """A map is scaled to its strongest place, which is no region and has no number."""
        overlay = self._overlay
        if not overlay.is_signed:
            least, most = tr("none", context="heat"), tr("most", context="heat")
            return (least, colours.faint), (most, colours.faint)
        size = "" if overlay.map else overlay.amounts.size(overlay.strongest)
        return (f"−{size}", colours.away_text), (f"+{size}", colours.toward_text)

    def _write(self, painter: QPainter, text: str, colour: str, left: float) -> float:
        painter.setPen(QColor(colour))
        area = QRectF(left, 0, self.width(), self.height())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
        return left + self.fontMetrics().horizontalAdvance(text) + 5

    def _draw_bar(self, painter: QPainter, bar: QRectF, colours: Palette) -> None:
        ramp = QLinearGradient(bar.topLeft(), bar.topRight())
        for step in range(9):
            share = step / 4 - 1 if self._overlay.is_signed else step / 8
            ramp.setColorAt(step / 8, QColor.fromRgbF(*self._overlay.tints(share, colours)))
        painter.setPen(QColor(colours.border))
        painter.setBrush(ramp)
        painter.drawRoundedRect(bar, 4, 4)
