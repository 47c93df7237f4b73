"""Selecting whole parts of a page with the mouse or the keyboard."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent

from xai_desktop.engine.neighborhoods.words import Span
from xai_desktop.ui.editors.text.page import TextPage
from xai_desktop.workspace.text.passage import Passage, Spans, touching

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_COMMANDS: dict[int, str] = {
    Key.Key_Delete: "remove",
    Key.Key_Backspace: "remove",
    Key.Key_H: "hold",
    Key.Key_J: "join",
    Key.Key_Return: "open",
    Key.Key_Enter: "open",
    Key.Key_F2: "type",
}


class SelectingPage(TextPage):
    """While it is read-only, clicks and keys are about parts; otherwise about letters."""

    picked = Signal()  # the selection has changed
    hovered = Signal(object)  # a Span, or None
    commanded = Signal(str)  # "remove", "hold", "join", "open", "type", "select" or "paste"

    def __init__(self, scale: float) -> None:
        super().__init__(scale)
        self.selected: Spans = ()
        self._anchor: Span | None = None  # where a range begins
        self._caret: Span | None = None  # where it ends
        self._kept: Spans = ()  # selected before the current drag, with Ctrl
        self._hover: Span | None = None
        self.setMouseTracking(True)

    def show_passage(self, passage: Passage) -> None:
        same_text = passage.text == self.passage.text
        super().show_passage(passage)
        # After a join or a split, what stands in the same place stays selected.
        before = self.selected if same_text else ()
        self.select(touching(passage.owners, before))
        if self._caret not in passage.owners or not same_text:
            self._anchor = min(self.selected, default=None)
            self._caret = max(self.selected, default=None)

    def select(self, spans: Spans) -> None:
        self.selected = tuple(sorted(set(spans)))
        self.shading.selected = set(self.passage.with_copies(self.selected))
        self.viewport().update()
        self.picked.emit()

    def set_typing(self, typing: bool) -> None:
        cursor = self.textCursor()
        cursor.clearSelection()
        self.setTextCursor(cursor)
        self.setReadOnly(not typing)
        if not typing:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(
            Qt.CursorShape.IBeamCursor if typing else Qt.CursorShape.ArrowCursor
        )
        self.select(())
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.isReadOnly():
            super().mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            span, modifiers = self.span_at(event.position()), event.modifiers()
            self._kept = self.selected if modifiers & Modifier.ControlModifier else ()
            if span and span not in self._kept:
                self._go(span, extend=bool(modifiers & Modifier.ShiftModifier))
            else:
                self._anchor = None if span else self.span_near(event.position())
                self.select(tuple(each for each in self._kept if each != span))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self.span_at(event.position()))
        if not self.isReadOnly():
            super().mouseMoveEvent(event)
        elif event.buttons() & Qt.MouseButton.LeftButton and self._anchor:
            self._go(self.span_near(event.position()) or self._anchor, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.isReadOnly():
            super().mouseDoubleClickEvent(event)
            return
        span = self.span_at(event.position())
        if span and self.passage.in_sentences and not touching([span], self.passage.opened):
            self._go(span, extend=False)
            self.commanded.emit("open")
        else:
            self.commanded.emit("type")
            self.setTextCursor(self.cursorForPosition(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self.underMouse():
            self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, plain = event.key(), not event.modifiers() & Modifier.ControlModifier
        if not self.isReadOnly():
            self.commanded.emit("select") if key == Key.Key_Escape else super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select(tuple(self.passage.owners))
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.commanded.emit("paste")
        elif key == Key.Key_Escape:
            self.select(())
        elif key in _COMMANDS and plain:
            self.commanded.emit(_COMMANDS[key])
        elif span := self._step(key):
            self._kept = ()
            self._go(span, extend=bool(event.modifiers() & Modifier.ShiftModifier))
            self._point_at(span)
        else:
            super().keyPressEvent(event)

    def _step(self, key: int) -> Span | None:
        spans, caret = list(self.passage.owners), self._caret
        across, down = (Key.Key_Left, Key.Key_Right), (Key.Key_Up, Key.Key_Down)
        if not spans or key not in (*across, *down, Key.Key_Home, Key.Key_End):
            return None
        if key in (Key.Key_Home, Key.Key_End) or caret not in spans or caret is None:
            return spans[-1 if key == Key.Key_End else 0]
        if key in down and (boxes := self.boxes(caret)):
            box, by = (boxes[0], -1) if key == Key.Key_Up else (boxes[-1], 1)
            leading = self.document().firstBlock().blockFormat().lineHeight()
            return self.span_near(box.center() + QPointF(0, by * (box.height() + leading)))
        block = self.document().findBlock(self._geometry.position(caret[0]))
        onward = (key == Key.Key_Right) != (block.textDirection() == Qt.LayoutDirection.RightToLeft)
        return spans[min(max(spans.index(caret) + (1 if onward else -1), 0), len(spans) - 1)]

    def _go(self, span: Span, *, extend: bool) -> None:
        anchor = self._anchor if extend and self._anchor else span
        self._anchor, self._caret = anchor, span
        first, last = sorted((anchor, span))
        self.select((*self._kept, *(each for each in self.passage.owners if first <= each <= last)))
        self.reveal(span)

    def _point_at(self, span: Span | None) -> None:
        if span != self._hover:
            self._hover = span
            if self.isReadOnly():
                shape = Qt.CursorShape.PointingHandCursor if span else Qt.CursorShape.ArrowCursor
                self.viewport().setCursor(shape)
            self.hovered.emit(span)
