"""A text that can be typed in, with its parts shaded in place."""

from unicodedata import bidirectional

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, QSignalBlocker, QSize, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from xai_desktop.engine.neighborhoods.words import MOST_CHARACTERS, Span
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.editors.text.geometry import Geometry
from xai_desktop.ui.editors.text.shading import Shading
from xai_desktop.ui.theme import font, theme
from xai_desktop.workspace.text.passage import Passage, is_flanked

_SHORT = 320  # characters; up to here a text is set large, with its weights written under it
_LEAST_HEIGHT = 176
_WINDOW_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


class TextPage(QTextEdit):
    typed = Signal(str)
    refused = Signal(str)  # why something was not pasted

    def __init__(self, scale: float) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(tr("Text to explain"))
        self.setPlaceholderText(tr("Type or paste a text"))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setAcceptDrops(False)  # files are for the window
        self.viewport().setAcceptDrops(False)
        self.passage, self.shading = Passage(), Shading()
        self._scale, self._text, self._size = scale, "", 0
        self._geometry = Geometry(self.document(), "")
        self.document().setDocumentMargin(10)
        self.textChanged.connect(self._report)
        self.document().documentLayout().documentSizeChanged.connect(self._laid_out)
        theme().changed.connect(self._grey_out)
        self._set_type()

    def show_passage(self, passage: Passage) -> None:
        self.passage = passage
        if passage.text != self._text:
            self._text = passage.text
            self._geometry = Geometry(self.document(), passage.text[: MOST_CHARACTERS + 1])
            with QSignalBlocker(self):
                self.setPlainText(passage.text[: MOST_CHARACTERS + 1])
                self.moveCursor(QTextCursor.MoveOperation.End)
                self.verticalScrollBar().setValue(0)
            self._size = 0
        self._set_type()
        self.shading.removed, self.shading.outlined = set(passage.removed), set(passage.phrases)
        self._grey_out()
        self.viewport().update()

    def boxes(self, span: Span) -> list[QRectF]:
        """Where a span is in the viewport."""
        size, top = self._size, self.verticalScrollBar().value()
        # Words of scripts without spaces would run into each other.
        reach = -0.75 if is_flanked(self._text, span) else 0.14 * size
        # The outline of a selection would hide a full stop that follows.
        tail = min(reach, 1) if self._text[span[1] : span[1] + 1].strip() else reach
        leftward = bidirectional(self._text[span[0] : span[0] + 1] or " ") in ("R", "AL")
        left, right = (tail, reach) if leftward else (reach, tail)
        return [
            box.adjusted(-left, -1.02 * size - top, right, 0.36 * size - top)
            for box in self._geometry.boxes(span)
        ]

    def span_at(self, point: QPointF) -> Span | None:
        """A removed word inside a phrase is found before the phrase."""
        found = [
            span
            for span in self._visible()
            if any(box.adjusted(-1, -3, 1, 3).contains(point) for box in self.boxes(span))
        ]
        return min(found, key=lambda span: span[1] - span[0], default=None)

    def span_near(self, point: QPointF) -> Span | None:
        at = self._geometry.index(self.cursorForPosition(point.toPoint()).position())
        nearest = min(self.passage.owners, key=lambda s: max(s[0] - at, at - s[1]), default=None)
        return self.span_at(point) or nearest

    def reveal(self, span: Span) -> None:
        if boxes := self.boxes(span):
            bar, room = self.verticalScrollBar(), self.viewport().height()
            above, below = boxes[0].top() - 12, boxes[-1].bottom() + 20 - room
            bar.setValue(bar.value() + round(above if above < 0 else min(max(below, 0), above)))

    def sizeHint(self) -> QSize:
        return QSize(320, max(round(self.document().size().height()) + 12, _LEAST_HEIGHT))

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 72)

    def event(self, event: QEvent) -> bool:
        """Undo is left to the window, whose history has the marks as well as the letters."""
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and any(map(event.matches, _WINDOW_KEYS)):
            event.ignore()
            return False
        return super().event(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        kept = len(self._text) - len(self.textCursor().selectedText())
        if self.accepts(kept + len(source.text())):
            self.insertPlainText(source.text())

    def accepts(self, characters: int) -> bool:
        if characters > MOST_CHARACTERS:
            why = Phrase(
                "That would make {count:,} characters, and the limit is {most:,}. "
                "Paste a shorter passage.",
                count=characters,
                most=MOST_CHARACTERS,
            )
            self.refused.emit(why.text)
        return characters <= MOST_CHARACTERS

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self.shading.paint(painter, self._visible(), self.boxes)
        super().paintEvent(event)

    def _visible(self) -> list[Span]:
        width, height = self.viewport().width(), self.viewport().height()
        corners = [QPoint(x, y) for x in (0, width) for y in (-40, height + 40)]
        ends = [self._geometry.index(self.cursorForPosition(each).position()) for each in corners]
        first, last = min(ends) - _SHORT, max(ends) + _SHORT
        return [span for span in self.passage.owners if span[1] >= first and span[0] <= last]

    def _report(self) -> None:
        # Unlike `toPlainText`, this keeps non-breaking spaces.
        text = self.document().toRawText().replace("\u2029", "\n")
        if text != self._text:
            self._text, self._geometry = text, Geometry(self.document(), text)
            self.typed.emit(text)

    def _laid_out(self) -> None:
        self._geometry.forget_layout()
        self.updateGeometry()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._geometry.forget_layout()

    def _set_type(self) -> None:
        short = self.shading.figures = len(self._text) <= _SHORT
        face = font("body", self._scale * (1.54 if short else 1.08))
        if face.pixelSize() == self._size:
            return
        self._size = face.pixelSize()
        face.setWordSpacing((0.2 if short else 0.12) * self._size)
        lines = QTextBlockFormat()
        gap = QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value
        lines.setLineHeight(25 if short else 8, gap)
        with QSignalBlocker(self):
            self.document().setDefaultFont(face)
            everything = QTextCursor(self.document())
            everything.select(QTextCursor.SelectionType.Document)
            everything.setBlockFormat(lines)
        self._laid_out()

    def _grey_out(self) -> None:
        selections = []
        for start, end in self.passage.removed:
            selection = QTextEdit.ExtraSelection()
            cursor, ink = QTextCursor(self.document()), QTextCharFormat()
            cursor.setPosition(self._geometry.position(start))
            cursor.setPosition(self._geometry.position(end), QTextCursor.MoveMode.KeepAnchor)
            ink.setForeground(QColor(theme().palette.faint))
            selection.cursor, selection.format = cursor, ink
            selections.append(selection)
        self.setExtraSelections(selections)
