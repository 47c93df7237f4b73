"""Shapes and text laid out in pixels once, and replayed on any painter."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from xai_desktop.engine.direction import isolate
from xai_desktop.engine.results import Part
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.theme import Palette, Role, font

Align = Literal["left", "centre", "right"]
Colour = str | QColor
_SHIFT: dict[Align, float] = {"left": 0.0, "centre": 0.5, "right": 1.0}
TWO_LINES = 27  # the least height of a row whose name is folded
_FOLD_STEP = 13
_ARGB = QColor.NameFormat.HexArgb
_WIDE = "[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]"
# Chinese has no spaces, and breaks beside any character, though not inside brackets' ends or stops.
_BESIDE_WIDE = rf"(?:(?<={_WIDE})|(?={_WIDE}))(?<=[^\s(（“「《])(?=[^\s),.%…）”」》，。、；：！？])"
_BREAKS = re.compile(rf"(?<= )|{_BESIDE_WIDE}")
_SPACES = re.compile(r"[^\S\u00a0\u202f]+")
# Before a word, also in snake_case and camelCase, or before a comparison.
_FOLDS = re.compile(
    rf"(?<=[ _/-])(?=[^\W\d]|[(“„«])|(?<=[a-z])(?=[A-Z])|^(?= [=<>≤≥] )|{_BESIDE_WIDE}"
)
_LONGEST_TEXT = 400  # characters; more never fits a line, and would be slow to measure


class Run(NamedTuple):
    """A piece of a line. Pieces stand left to right, whichever way each of them reads."""

    text: str
    tone: str = "text"
    role: Role = "small"
    region: int | None = None  # whose thumbnail stands in place of any text
    side: int = 0  # of that thumbnail


@dataclass(frozen=True)
class Spot:
    """A place that the pointer or the arrow keys can rest on."""

    area: QRectF
    text: str
    part: Part | None = None


class Canvas:
    def __init__(self, colours: Palette, thumbnails: Thumbnails | None = None) -> None:
        self.colours, self.thumbnails = colours, thumbnails
        self.regions: list[tuple[int, QRectF]] = []  # where their thumbnails stand
        self.spots: list[Spot] = []
        self.texts: list[tuple[str, QRectF]] = []
        self.shortened: list[Spot] = []  # the whole of each text that was cut
        self._marks: list[Callable[[QPainter], None]] = []

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self._marks:
            mark(painter)

    def spot_at(self, point: QPointF) -> Spot | None:
        return next((spot for spot in reversed(self.spots) if spot.area.contains(point)), None)

    def tip_at(self, point: QPointF) -> str:
        """What the spot there says, after the whole of a cut text that it does not repeat."""
        spot = self.spot_at(point)
        said = spot.text if spot else ""
        cut = [each.text for each in self.shortened if each.area.contains(point)]
        return "\n".join([*(text for text in cut if text not in said), said]).strip()

    def box(self, area: QRectF, colour: Colour, radius: float = 0) -> None:
        self._fill(colour, lambda painter: painter.drawRoundedRect(area, radius, radius))

    def polygon(self, corners: Iterable[tuple[float, float]], colour: Colour) -> None:
        shape = QPolygonF([QPointF(x, y) for x, y in corners])
        self._fill(colour, lambda painter: painter.drawPolygon(shape))

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self._fill(colour, lambda painter: painter.drawEllipse(QPointF(x, y), radius, radius))

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: Colour, *, dashed: bool = False
    ) -> None:
        """A hairline, moved onto whole pixels so that it is sharp."""
        line = QLineF(*(int(each) + 0.5 for each in (x1, y1, x2, y2)))
        pen = _pen(colour if isinstance(colour, str) else colour.name(_ARGB), dashed)

        def mark(painter: QPainter) -> None:
            painter.setPen(pen)
            painter.drawLine(line)

        self._marks.append(mark)

    def path(
        self,
        points: Iterable[tuple[float, float]],
        colour: Colour,
        thickness: float = 2,
        *,
        dashed: bool = False,
    ) -> None:
        line, pen = QPolygonF([QPointF(x, y) for x, y in points]), QPen(QColor(colour), thickness)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dashed:
            pen.setDashPattern([3, 3])

        def mark(painter: QPainter) -> None:
            painter.setPen(pen)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPolyline(line)

        self._marks.append(mark)

    def picture(self, area: QRectF, image: QImage) -> None:
        def mark(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setBrush(Qt.GlobalColor.black)  # in a PDF it would take the last one's opacity
            painter.drawImage(area, _fitting(image, area, painter))

        self._marks.append(mark)

    def whisker(self, left: float, right: float, y: float) -> None:
        """An error bar."""
        self.line(left, y, right, y, self.colours.text)
        for x in (left, right):
            self.line(x, y - 2, x, y + 2, self.colours.text)

    def text(
        self, x: float, y: float, *runs: Run, align: Align = "left", room: float | None = None
    ) -> float:
        """Write one line centred on `y`, cut to `room`, and return its width."""
        pieces = runs if room is None else _fitted(runs, int(room))
        total = width(*pieces)
        x -= total * _SHIFT[align]
        self.texts.append((_joined(pieces), QRectF(x, y - 5, total, 10)))
        if pieces != runs:
            self.shortened.append(Spot(QRectF(x, y - 8, total, 16), _joined(runs)))
        for run in pieces:
            self._write(x, y, run)
            x += width(run)
        return total

    def name(self, x: float, lane: QRectF, *runs: Run, align: Align = "left", room: float) -> None:
        """Write a row's name in the middle of its lane, on two lines if it needs and has them."""
        y = lane.center().y()
        if fits(runs, room) or lane.height() < TWO_LINES:
            self.text(x, y, *runs, align=align, room=room)
            return
        lines, known = _folded(runs, int(room)), len(self.shortened)
        for count, line in enumerate(lines):
            shift = (count - (len(lines) - 1) / 2) * _FOLD_STEP
            self.text(x, y + shift, *line, align=align, room=room)
        self.shortened[known:] = [Spot(cut.area, _joined(runs)) for cut in self.shortened[known:]]

    def paragraph(self, x: float, top: float, run: Run, room: float, most: int = 12) -> float:
        """Write wrapped text and return where it ends."""
        step = line_height(run.role)
        for line in wrapped(run, room, most):
            self.text(x, top + step / 2, line, room=room)
            top += step
        return top

    def _write(self, x: float, y: float, run: Run) -> None:
        if self.thumbnails and run.region is not None:
            frame = QRectF(round(x), round(y - run.side / 2), run.side, run.side)
            self.regions.append((run.region, frame))
            self.picture(frame, self.thumbnails[run.region])
            return
        face, ink = _font(run.role), _pen(self.colours.ink(run.tone))
        start = QPointF(x, round(y + _half_cap(run.role)))
        shown, leftward = _shown(run.text)

        def mark(painter: QPainter) -> None:
            if leftward and painter.paintEngine().type() == QPaintEngine.Type.SVG:
                # Qt writes such text to SVG in pieces, and its brackets come out reversed.
                outline = QPainterPath()
                outline.addText(start, face, shown)
                painter.fillPath(outline, ink.color())
                return
            painter.setFont(face)
            painter.setPen(ink)
            painter.drawText(start, shown)

        self._marks.append(mark)

    def _fill(self, colour: Colour, shape: Callable[[QPainter], None]) -> None:
        fill = QColor(colour)

        def mark(painter: QPainter) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(fill)
            shape(painter)

        self._marks.append(mark)


def width(*runs: Run) -> float:
    return sum([run.side or _advance(run.text, run.role) for run in runs])


def fits(runs: Sequence[Run], room: float) -> bool:
    return width(*runs) <= int(room) + 1


def least_row(names: Iterable[Sequence[Run]], room: float, one_line: float) -> float:
    """How low rows may get. Fewer rows with whole names say more than many with cut ones."""
    return one_line if all(fits(name, room) for name in names) else max(one_line, TWO_LINES)


def compact(lines: Sequence[Sequence[Run]], room: float) -> Sequence[Sequence[Run]]:
    """The lines as they are if all fit; else all of them in the smallest type."""
    if all(width(*line) <= room for line in lines):
        return lines
    smaller: dict[Role, Role] = {"small": "caption", "small_strong": "label"}
    return [[run._replace(role=smaller.get(run.role, run.role)) for run in line] for line in lines]


def flow(widths: list[float], room: float, gap: float = 0) -> list[tuple[float, int]]:
    """Where each piece starts, and on which line."""
    places, x, line = [], 0.0, 0
    for size in widths:
        if x and x + size > room:
            x, line = 0.0, line + 1
        places.append((x, line))
        x += size + gap
    return places


def line_height(role: Role) -> int:
    return _font(role).pixelSize() + 5


def breakable(text: str) -> list[str]:
    """The pieces between which a line may end, each with the space that follows it."""
    return _BREAKS.split(_SPACES.sub(" ", text).strip())


def wrapped(run: Run, room: float, most: int) -> list[Run]:
    """At most `most` lines; the last holds all that is left."""
    lines = [""]
    for word in breakable(run.text):
        longer = lines[-1] + word
        if lines[-1] and len(lines) < most and _advance(longer.rstrip(), run.role) > room:
            lines.append(word)
        else:
            lines[-1] = longer
    return [run._replace(text=line.rstrip()) for line in lines]


@lru_cache(maxsize=1024)
def _fitted(runs: Sequence[Run], room: int) -> Sequence[Run]:
    """Cut the longest pieces first, so that a long name leaves its short value readable."""
    if fits(runs, room):
        return runs
    fitted, left = list(runs), float(room)
    for done, index in enumerate(sorted(range(len(runs)), key=lambda i: width(runs[i]))):
        run, share = runs[index], left / (len(runs) - done)
        if width(run) > share:
            cut = _metrics(run.role).elidedText(
                _one_line(run.text), Qt.TextElideMode.ElideRight, share
            )
            fitted[index] = run._replace(text=cut)
        left -= width(fitted[index])
    return fitted


@lru_cache(maxsize=1024)
def _folded(runs: Sequence[Run], room: int) -> Sequence[Sequence[Run]]:
    """Two lines as even as the words allow, and never with the first one too long."""
    folds = [
        (
            (*runs[:at], run._replace(text=run.text[: place.start()].rstrip())),
            (run._replace(text=run.text[place.start() :].lstrip()), *runs[at + 1 :]),
        )
        for at, run in enumerate(runs)
        for place in _FOLDS.finditer(run.text[:_LONGEST_TEXT])
    ]
    usable = (fold for fold in folds if fits(fold[0], room))
    return min(usable, key=lambda fold: max(width(*line) for line in fold), default=(runs,))


def _fitting(image: QImage, area: QRectF, painter: QPainter) -> QImage:
    """On a screen or in a PNG, a painter would shrink it by skipping pixels."""
    across = round(painter.deviceTransform().mapRect(area).width())
    if painter.paintEngine().type() != QPaintEngine.Type.Raster or not 0 < across < image.width():
        return image
    return image.scaledToWidth(across, Qt.TransformationMode.SmoothTransformation)


def _joined(runs: Sequence[Run]) -> str:
    return "".join(run.text for run in runs)


def _one_line(text: str) -> str:
    return " ".join(text[:_LONGEST_TEXT].splitlines()).replace("\t", " ")


@lru_cache(maxsize=4096)
def _advance(text: str, role: Role) -> float:
    return _metrics(role).horizontalAdvance(_one_line(text))


@lru_cache(maxsize=4096)
def _shown(text: str) -> tuple[str, bool]:
    """As it is drawn, and whether it reads leftward."""
    line = _one_line(text)
    return isolate(line), isolate(line) != line


@lru_cache(maxsize=256)
def _pen(colour: str, dashed: bool = False) -> QPen:
    pen = QPen(QColor(colour), 1)
    if dashed:
        pen.setDashPattern([2, 4])
    return pen


@cache
def _half_cap(role: Role) -> float:
    return _metrics(role).capHeight() / 2


@cache
def _font(role: Role) -> QFont:
    return font(role)


@cache
def _metrics(role: Role) -> QFontMetricsF:
    return QFontMetricsF(_font(role))


def slot(at: int) -> str:
    """A message's value that `with_runs` replaces, wherever the language has put it."""
    return f"\0{at}\0"


def with_runs(sentence: Run, *fillings: Sequence[Run]) -> list[Run]:
    runs: list[Run] = []
    for at, piece in enumerate(sentence.text.split("\0")):
        runs += fillings[int(piece)] if at % 2 else [sentence._replace(text=piece)] * bool(piece)
    return runs


def caption(text: str) -> Run:
    return Run(text, "muted", "caption")
