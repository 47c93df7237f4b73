"""How many of a class have made each guess."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.theme import Palette, translucent
from xai_desktop.wording import percent, whole

_TALLEST_ROW, _FIGURES = 68, 104


class Guesses(NamedTuple):
    question: str
    choices: tuple[str, ...]
    counts: list[int]
    students: int
    answer: int | None  # None while it is hidden, so that no export or tooltip can give it away

    @property
    def summary(self) -> str:
        return Phrase(
            (
                "{guessed:,} of {count:,} student guessed",
                "{guessed:,} of {count:,} students guessed",
            ),
            guessed=sum(self.counts),
            count=self.students,
        ).text

    def share(self, count: int) -> str:
        return percent(count / sum(self.counts), 0) if any(self.counts) else ""


class GuessChart(Chart):
    result: Guesses

    def __init__(self, result: Guesses | None = None, palette: Palette | None = None) -> None:
        super().__init__(tr("The class's guesses"), result, palette)

    def heading(self) -> tuple[str, str]:
        return self.result.question, self.result.summary

    def export_size(self) -> QSize:
        return QSize(640, 56 * len(self.result.choices))

    def table(self) -> list[list[str]]:
        found = self.result
        rows = (
            [self._named(at), whole(count), found.share(count)]
            for at, count in enumerate(found.counts, 1)
        )
        return [[tr("First guess"), tr("Students"), tr("Share", context="proportion")], *rows]

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        found, colours = self.result, canvas.colours
        pitch = min(area.height() / len(found.counts), _TALLEST_ROW)
        left, room, thick = area.left() + 2, area.width() - _FIGURES, min(pitch - 28, 24)
        for at, count in enumerate(found.counts, 1):
            top, is_right = area.top() + (at - 1) * pitch, at == found.answer
            words = Run(found.choices[at - 1], "good" if is_right else "text", "strong")
            mark = Run("✓  ", "good", "strong") if is_right else Run(f"{at}  ", "faint", "strong")
            canvas.text(left, top + 10, mark, words, room=area.width() - 4)
            track = QRectF(left, top + 22, room, max(thick, 6))
            canvas.box(track, translucent(colours.faint, 0.1), 5)
            if count:
                hidden = colours.accent if found.answer is None else colours.border_strong
                bar = QRectF(left, track.top(), room * count / sum(found.counts), track.height())
                canvas.box(bar, colours.good if is_right else hidden, 5)
            y, right = track.center().y(), area.right() - 2
            canvas.text(right - 48, y, Run(whole(count), role="heading"), align="right")
            canvas.text(right, y, Run(found.share(count), "muted"), align="right")
            spot = QRectF(area.left(), top, area.width(), pitch)
            canvas.spots.append(Spot(spot, f"{self._named(at)}: {whole(count)}"))

    def _named(self, at: int) -> str:
        choice = self.result.choices[at - 1]
        return tr("{choice} (right)", choice=choice) if at == self.result.answer else choice
