"""Where a span of a Python string is drawn. Qt counts in UTF-16 units, and "\\r\\n" as one."""

from bisect import bisect_left
from itertools import accumulate

from PySide6.QtCore import QRectF
from PySide6.QtGui import QTextDocument, QTextLine

from xai_desktop.engine.neighborhoods.words import Span


class Geometry:
    """Of one text at one width, in the document's coordinates."""

    def __init__(self, document: QTextDocument, text: str) -> None:
        self._document = document
        units = (2 if letter > "\uffff" else 1 for letter in text)
        folded = (0 if text[at - 1 : at + 1] == "\r\n" else n for at, n in enumerate(units))
        self._positions = [0, *accumulate(folded)]
        self._boxes: dict[Span, list[QRectF]] = {}

    def forget_layout(self) -> None:
        self._boxes.clear()

    def position(self, index: int) -> int:
        return self._positions[min(index, len(self._positions) - 1)]

    def index(self, position: int) -> int:
        return bisect_left(self._positions, position)

    def boxes(self, span: Span) -> list[QRectF]:
        """One for each line, or several where the direction changes within it."""
        if span not in self._boxes:
            self._boxes[span] = self._measure(self.position(span[0]), self.position(span[1]))
        return self._boxes[span]

    def _measure(self, start: int, end: int) -> list[QRectF]:
        boxes, block = [], self._document.findBlock(start)
        while block.isValid() and block.position() < end:
            corner = self._document.documentLayout().blockBoundingRect(block).topLeft()
            layout, first, last = block.layout(), start - block.position(), end - block.position()
            opening = layout.lineForTextPosition(max(first, 0))
            for number in range(
                opening.lineNumber() if opening.isValid() else 0, layout.lineCount()
            ):
                line = layout.lineAt(number)
                if line.textStart() >= last:
                    break
                left = max(first, line.textStart())
                right = min(last, line.textStart() + line.textLength())
                if right < last:  # the space at which the line wraps is not drawn
                    right -= self._document.characterAt(block.position() + right - 1).isspace()
                boxes += [box.translated(corner) for box in _stretches(line, left, right)]
            block = block.next()
        return boxes


def _stretches(line: QTextLine, start: int, end: int) -> list[QRectF]:
    if end <= start:
        return []
    runs = sorted((run.boundingRect() for run in line.glyphRuns(start, end - start)), key=QRectF.x)
    boxes: list[QRectF] = []
    for run in runs:
        if boxes and run.left() < boxes[-1].right() + 6:
            boxes[-1].setRight(max(run.right(), boxes[-1].right()))
        else:
            # From the baseline, because a fallback font can make one line much taller.
            boxes.append(QRectF(run.left(), line.y() + line.ascent(), run.width(), 0))
    return boxes
