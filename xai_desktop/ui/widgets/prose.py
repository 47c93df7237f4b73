"""A lesson's words on screen: text with links to the glossary, and formulas."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFocusEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy, QWidget

from xai_desktop.lessons.texts import rich
from xai_desktop.ui.theme import GRID, Role, Tone, font, theme
from xai_desktop.ui.widgets import Label


class Prose(Label):
    """`linkActivated` gives the key of a term."""

    def __init__(self, text: str = "", role: Role = "body", tone: Tone = "text") -> None:
        super().__init__("", role, tone, wrap=True)
        self.setTextFormat(Qt.TextFormat.RichText)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.say(text)
        theme().changed.connect(self._write)

    def say(self, text: str, facts: Mapping[str, str] | None = None) -> None:
        self._source = text, facts
        self._write()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Tab goes straight to a link, as the label itself shows no focus."""
        super().focusInEvent(event)
        reasons = Qt.FocusReason
        if event.reason() in (reasons.TabFocusReason, reasons.BacktabFocusReason):
            self.focusNextPrevChild(event.reason() == reasons.TabFocusReason)

    def _write(self) -> None:
        marked = rich(*self._source, link=theme().palette.accent_text)
        self.setText(f'<div style="line-height:112%">{marked}</div>')
        linked = "<a " in marked
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if linked else Qt.FocusPolicy.NoFocus)


def formula_drawing(svg: str, ink: str) -> QSvgRenderer:
    family = font().families()[-1]  # that of the language's own script
    return QSvgRenderer(
        svg.replace('"black"', f'"{ink}"').replace('"serif"', f'"{family}"').encode()
    )


class FormulaView(QWidget):
    """Shrinks to the width that it is given."""

    def __init__(self, scale: float = 1.0) -> None:
        super().__init__()
        self._scale, self._svg, self._size = scale, "", QSizeF()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_formula(self, latex: str, svg: str) -> None:
        self._svg = svg
        self._size = formula_drawing(svg, "black").viewBoxF().size() * self._scale
        self.setAccessibleName(latex)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, round(self._size.height()) + GRID if self._svg else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._svg:
            area = QRectF(0, 0, 0, 0)
            area.setSize(self._size * min(1, self.width() / self._size.width()))
            area.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                formula_drawing(self._svg, theme().palette.text).render(painter, area)


def magnify(root: QWidget, scale: float) -> None:
    """Enlarges the type of the labels and buttons in `root` that are not yet enlarged."""
    for widget in (*root.findChildren(QLabel), *root.findChildren(QAbstractButton)):
        if not widget.property("magnified"):
            widget.setProperty("magnified", True)
            # Under the app's stylesheet, a font that is set directly does not outlast a restyling.
            size = round(widget.font().pixelSize() * scale)
            widget.setStyleSheet(f"{widget.styleSheet()} font-size: {size}px;")
            if isinstance(widget, QAbstractButton):
                widget.setIconSize(widget.iconSize() * scale)
