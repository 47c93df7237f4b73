"""A letter's pages on the screen, as they will print."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from xai_desktop.lending.letter import Letter
from xai_desktop.messages import tr
from xai_desktop.ui.documents.letter import copies_of
from xai_desktop.ui.documents.pages import Pages
from xai_desktop.ui.theme import LIGHT, theme

_GAP, _LARGEST = 12, 1.1


class LetterPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.copies: list[Pages] = []  # all on the same paper
        self.setAccessibleName(tr("Preview of the letter"))

    @property
    def pages(self) -> Pages | None:
        """The applicant's own copy."""
        return self.copies[0] if self.copies else None

    def show_letter(self, letter: Letter | None) -> None:
        self.copies = copies_of(letter) if letter else []
        self.setAccessibleDescription(letter.text if letter else "")
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (pages := self.pages):
            return
        scale, sheet = self._scale(pages), QRectF(0, 0, pages.size.width(), pages.size.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate((self.width() - scale * sheet.width()) / 2, 1)
            painter.scale(scale, scale)
            for copy, page in ((each, at) for each in self.copies for at in range(len(each))):
                painter.setPen(QColor(theme().palette.border_strong))
                painter.setBrush(QColor(LIGHT.surface))
                painter.drawRoundedRect(sheet, 3, 3)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                copy.paint(painter, page)
                painter.translate(0, sheet.height() + _GAP)

    def _scale(self, pages: Pages) -> float:
        return min((self.width() - 2 * _GAP) / pages.size.width(), _LARGEST)

    def _fit(self) -> None:
        pages, count = self.pages, sum(map(len, self.copies))
        height = count * (pages.size.height() + _GAP) * self._scale(pages) if pages else 0
        self.setMinimumHeight(max(round(height), 0))
