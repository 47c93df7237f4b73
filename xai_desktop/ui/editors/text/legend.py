"""What the colours in a text mean or, while one is pointed at, that part's weight."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from xai_desktop.engine.results import Attribution, Part
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import tr
from xai_desktop.ui.charts.labels import Amounts, pull
from xai_desktop.ui.editors.text.shading import is_clear, shade
from xai_desktop.ui.theme import theme
from xai_desktop.ui.widgets import Label, isolate, row
from xai_desktop.ui.widgets.frames import Folding
from xai_desktop.wording import quoted

_LONGEST_NAME = 20


class _Ramp(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(48, 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        ramp = QLinearGradient(0, 0, self.width(), 0)
        for share in (-1, -0.01, 0.01, 1):
            ramp.setColorAt((share + 1) / 2, shade(share))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for brush in (QColor(theme().palette.surface), ramp):
                painter.setBrush(brush)
                painter.drawRoundedRect(QRectF(self.rect()), 4, 4)


class TextLegend(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(18)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.readout = Label("", "small", "muted", elide=True)
        self._toward = Label("", "caption", "toward", elide=True)
        self._units = Label("", "caption", "faint", elide=True)
        self._rule = Label("", "caption", "good")
        underlined = self._rule.font()
        underlined.setUnderline(True)
        self._rule.setFont(underlined)
        away = Label("− " + tr("away", context="from a class"), "caption", "away")
        ways = row(away, _Ramp(), self._toward, None, spacing=6)
        self._key = Folding(ways, (row(self._units, None, self._rule, spacing=6), 1000), spacing=6)
        self.addWidget(self.readout)
        self.addWidget(self._key)

    def show_key(self, result: Attribution | None, rule: str) -> None:
        """`rule` is what underlined words are called, if there are any."""
        self.readout.clear()
        self.setCurrentWidget(self._key if result else self.readout)
        if result:
            self._toward.setText(f"+ {effect_words(result, up=True)}")
            units = (
                tr("points") if result.units == "probability" else str(units_words(result.units))
            )
            self._units.setText(
                tr("{units}, estimated", units=units) if result.estimated else units
            )
            self._rule.setText(rule)

    def show_part(self, result: Attribution, part: Part, weighed: bool) -> None:
        name = part.label[:_LONGEST_NAME] + "…" * (len(part.label) > _LONGEST_NAME)
        effect = (
            effect_words(result, up=part.weight > 0) if is_clear(part) else tr("no clear effect")
        )
        finding = (
            tr("{weight}, {effect}", weight=Amounts.of(result).estimate(part), effect=effect)
            if weighed
            else tr("not among those kept")
        )
        self.readout.setText(f"{quoted([isolate(name)])}: {finding}")
        self.setCurrentWidget(self.readout)


def effect_words(result: Attribution, *, up: bool) -> str:
    if result.target is None:
        return tr("raises the value") if up else tr("lowers the value")
    return isolate(pull(result, up))
