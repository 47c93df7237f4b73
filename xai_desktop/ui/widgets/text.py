"""Users' text, shown as text: never as markup, a shortcut or a change of direction."""

import html
from collections.abc import Iterator
from functools import lru_cache

from PySide6.QtCore import QEvent, QSize, Qt, QTextBoundaryFinder
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip, QWidget

from xai_desktop.spacing import columns_of
from xai_desktop.ui.theme import Role, Tone, font, restyle

_TOOLTIP_COLUMNS = 64


@lru_cache(maxsize=256)
def tooltip(text: str) -> str:
    """What to give `setToolTip`, which would otherwise guess whether the text is HTML."""
    # Wrapped here, because Qt would fold even a short sentence into a narrow box.
    lines = "\n".join(part for line in text.splitlines() for part in _wrapped(line))
    return f'<p style="white-space:pre">{html.escape(lines)}</p>' if text else ""


def _wrapped(text: str) -> Iterator[str]:
    """Broken where Unicode allows it, since Chinese has no spaces."""
    units, line, start = text.encode("utf-16-le", "replace"), "", 0  # Qt counts in these
    finder = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Line, text)
    while (end := finder.toNextBoundary()) > 0:
        word, start = units[2 * start : 2 * end].decode("utf-16-le"), end
        for at in range(0, len(word), _TOOLTIP_COLUMNS):
            piece = word[at : at + _TOOLTIP_COLUMNS]
            if line and columns_of((line + piece).rstrip()) > _TOOLTIP_COLUMNS:
                yield line.rstrip()
                line = ""
            line += piece
    yield line.rstrip()


def no_mnemonic(text: str) -> str:
    """Text for a button, tab or menu item, where "&" would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    """Plain text. With `elide` it shrinks to one cut line, and its tooltip has the whole.

    With `wrap` too, it is cut only if more lines do not help.
    """

    def __init__(
        self,
        text: str = "",
        role: Role = "body",
        tone: Tone = "text",
        *,
        elide: bool = False,
        wrap: bool = False,
        parent: QWidget | None = None,
    ) -> None:
        self._elide = elide
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setFont(font(role))
        self.setProperty("tone", tone)
        self.setWordWrap(wrap)

    def set_tone(self, tone: Tone) -> None:
        restyle(self, tone=tone)

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        return QSize(0, hint.height()) if self._elide else hint

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip() and self._is_cut():
            QToolTip.showText(event.globalPos(), tooltip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._is_cut():
            super().paintEvent(event)
            return
        area, line = self.contentsRect(), self.text().replace("\n", " ")
        cut = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), cut)

    def _is_cut(self) -> bool:
        room = self.contentsRect().width()
        if not self._elide or self.fontMetrics().horizontalAdvance(self.text()) <= room + 1:
            return False
        area = self.contentsRect()
        needed = self.fontMetrics().boundingRect(area, Qt.TextFlag.TextWordWrap, self.text())
        return not self.wordWrap() or needed.width() > room + 1 or needed.height() > area.height()


class Badge(Label):
    """A small pill, in the tone "muted", "accent", "good", "warn" or "bad". Empty, it hides."""

    def __init__(self, text: str = "", tone: Tone = "muted") -> None:
        super().__init__(text, "label", tone)
        self.setProperty("kind", "badge")
        self.setFixedHeight(18)
        self.setIndent(0)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if not text:
            self.hide()

    def set(self, text: str, tone: Tone = "muted", tip: str = "") -> None:
        self.setText(text)
        self.set_tone(tone)
        self.setToolTip(tooltip(tip))
        if self.parentWidget() or not text:  # shown without a parent, it would be a window
            self.setVisible(bool(text))
