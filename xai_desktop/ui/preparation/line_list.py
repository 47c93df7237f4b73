"""The lines as a Qt table, which paints only those in view."""

from collections.abc import Hashable, Sequence

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from xai_desktop.engine.preparation import Input
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.ui.preparation.parts import NO_PARENT, TEXT_ROLES, Index, TitledTable
from xai_desktop.ui.theme import Role, Tone, font, icon, theme
from xai_desktop.ui.widgets import isolate, tooltip
from xai_desktop.workspace.preparing.examples import Shown

PLACE, INPUT, EXAMPLES, SOURCE = range(4)
ROW_HEIGHT = 46
_STANDINGS: dict[str, tuple[Message, Tone]] = {
    "stated": (Phrase("stated"), "muted"),
    "matched": (Phrase("matched"), "good"),
    "guessed": (Phrase("guessed"), "warn"),
    "fault": (Phrase("fault"), "bad"),
    "lost": (Phrase("not found"), "bad"),
}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_PADDING = 6


def standing(line: Input, shown: Shown) -> tuple[str, Tone]:
    """The word on its badge."""
    word, tone = _STANDINGS["lost" if not line.settled else "fault" if shown.fault else line.source]
    return word.text, tone


def badge_room() -> int:
    metrics = QFontMetrics(font("label"))
    widest = max(metrics.horizontalAdvance(word.text) for word, _ in _STANDINGS.values())
    return max(widest + 14 + 2 * _PADDING, 82)


def _arrows(shown: Shown) -> list[str]:
    return [f"{isolate(given)} → {isolate(fed)}" for given, fed in shown.pairs]


class LineList(TitledTable):
    titles = ("", Phrase("The model's input"), Phrase("In the data → given"), Phrase("Source"))

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Input] = ()
        self.places: list[int] = []  # of the lines that are listed
        self.doubted: set[str] = set()
        self._shown: dict[Hashable, Shown] = {}

    def show_lines(self, lines: Sequence[Input], places: list[int]) -> None:
        if places == self.places:
            self.lines = lines
            self._repaint()
            return
        self.beginResetModel()
        self.lines, self.places = lines, places
        self.endResetModel()

    def show_examples(self, lines: Sequence[Input], shown: Sequence[Shown]) -> None:
        self._shown |= {line.key: each for line, each in zip(lines, shown, strict=False)}
        self._repaint()

    def shown(self, line: Input) -> Shown:
        return self._shown.get(line.key, Shown())

    def line(self, index: Index) -> Input:
        return self.lines[self.places[index.row()]]

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.places)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (*TEXT_ROLES, Qt.ItemDataRole.ToolTipRole):
            return None
        line = self.line(index)
        shown = self.shown(line)
        text = (
            str(self.places[index.row()] + 1),
            f"{line.name}\n{line.text}"
            + ("\n" + tr("A check fails on it.")) * (line.name in self.doubted),
            shown.fault or "\n".join(_arrows(shown)),
            f"{standing(line, shown)[0]}\n{line.reason}".strip(),
        )[index.column()]
        return text if role in TEXT_ROLES else tooltip(text[:600])

    def _repaint(self) -> None:
        if self.places:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.places) - 1, SOURCE))


class LinePainter(QStyledItemDelegate):
    def __init__(self, lines: LineList) -> None:
        super().__init__(lines)
        self._list = lines

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, line, whole = theme().palette, self._list.line(index), option.rect
        shown, area = self._list.shown(line), whole.adjusted(_PADDING, 5, -_PADDING, -5)
        upper = QRect(area.x(), area.y(), area.width(), area.height() // 2)
        lower = upper.translated(0, upper.height())
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(whole, QColor(colours.accent_soft))
            if index.column() == PLACE and option.widget.hasFocus():
                painter.fillRect(whole.adjusted(0, 0, 2 - whole.width(), 0), QColor(colours.accent))
        painter.fillRect(whole.adjusted(0, whole.height() - 1, 0, 0), QColor(colours.border))
        if index.column() == PLACE:
            _write(painter, upper, index.data(), "small", "faint")
        elif index.column() == INPUT:
            if line.name in self._list.doubted:
                icon("warning-circle-fill", "bad").paint(
                    painter, QRect(upper.topLeft(), QSize(16, upper.height()))
                )
                upper.setLeft(upper.left() + 20)
            _write(painter, upper, line.name, "strong", "text")
            _write(painter, lower, line.text, "small", "muted" if line.settled else "bad")
        elif index.column() == SOURCE:
            _badge(painter, area, *standing(line, shown))
        elif shown.fault:
            _write(painter, area, shown.fault, "small", "bad")
        elif shown.pairs and all(given == fed for given, fed in shown.pairs):
            _write(
                painter, upper, ";  ".join(isolate(fed) for _, fed in shown.pairs), "small", "muted"
            )
            _write(painter, lower, tr("as they are"), "small", "faint")
        else:
            _examples(painter, (upper, lower), _arrows(shown))
        painter.restore()


def _write(painter: QPainter, area: QRect, text: str, role: Role, tone: Tone) -> None:
    painter.setFont(font(role))
    painter.setPen(QColor(theme().palette.ink(tone)))
    cut = painter.fontMetrics().elidedText(text[:300], Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, _LEFT, cut)


def _examples(painter: QPainter, rows: tuple[QRect, QRect], texts: list[str]) -> None:
    """Two on a row if they fit. A long one loses its middle, so that what is given shows."""
    painter.setFont(font("small"))
    metrics, half = painter.fontMetrics(), rows[0].width() // 2
    narrow = all(metrics.horizontalAdvance(text) <= half - _PADDING for text in texts)
    spots = [*rows, *(each.adjusted(half, 0, 0, 0) for each in rows if narrow)]
    for spot, text in zip(spots, texts, strict=False):
        cut = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, spot.width())
        _write(painter, spot, cut, "small", "muted")


def _badge(painter: QPainter, area: QRect, text: str, tone: Tone) -> None:
    colours = theme().palette
    painter.setFont(font("label"))
    width = painter.fontMetrics().horizontalAdvance(text) + 14
    pill = QRect(area.x(), area.center().y() - 8, width, 18)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(getattr(colours, f"{tone}_soft", colours.sunken)))
    painter.drawRoundedRect(pill, 9, 9)
    painter.setPen(QColor(colours.ink(tone)))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
