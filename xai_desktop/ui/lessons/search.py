"""An anchor search from the inside: one round's race, and the tree that the beam grows."""

from dataclasses import replace

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.rules import Candidate, Round, Rule
from xai_desktop.lessons.scenes import Race, SearchTreePanel
from xai_desktop.messages import tr
from xai_desktop.ui.charts.anchor_intervals import describe, draw_intervals
from xai_desktop.ui.charts.axes import AXIS_HEIGHT
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot
from xai_desktop.ui.charts.labels import label_runs
from xai_desktop.ui.lessons.chart import PanelChart
from xai_desktop.ui.lessons.strokes import stroke
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import percent, whole

_COLUMNS, _BRANCHES, _ROOT, _LINK, _TALLEST = 3, 5, 16, 30, 64
_KEY = {"kept": "accent", "dropped": "faint", "certified": "good"}


def _rows(rounds: list[Round]) -> list[list[str]]:
    rows = [[c.text, percent(c.precision), whole(c.draws)] for r in rounds for c in r.candidates]
    return [[tr("Rule"), tr("Precision"), tr("Draws", context="random samples")], *rows]


class RaceChart(PanelChart):
    result: Race

    def table(self) -> list[list[str]]:
        return _rows([self.result.result.rounds[-1]])

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        draw_intervals(canvas, self.result.result.rounds[-1], self.result.result, area)


class TreeChart(PanelChart):
    result: SearchTreePanel

    @property
    def _rounds(self) -> list[Round]:
        return [r for r in self.result.result.rounds if r.phase == "grow"][: self.result.shown]

    def table(self) -> list[list[str]]:
        return _rows(self._rounds)

    def export_size(self) -> QSize:
        return QSize(860, 330)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        colours, x = canvas.colours, area.left()
        labels, top = self.result.labels, area.top() + AXIS_HEIGHT
        for key, tone in _KEY.items():
            y = area.bottom() - AXIS_HEIGHT / 2
            canvas.dot(x + 4, y, 4, colours.ink(tone))
            x += 28 + canvas.text(x + 13, y, Run(labels[key], "muted", "caption"))
        pitch = min((area.height() - 2 * AXIS_HEIGHT - 4) / _BRANCHES, _TALLEST)
        step = (area.width() - _ROOT) / _COLUMNS
        root = area.left() + 8, top + pitch * _BRANCHES / 2
        tips: dict[Rule | None, tuple[float, float]] = {(): root}
        for depth, one in enumerate(self._rounds):
            # Those that were kept come first, so that every parent has a place.
            chosen = sorted(one.candidates, key=lambda each: _tone(each) == "faint")[:_BRANCHES]
            chosen.sort(key=lambda each: tips.get(each.parent, root)[1])
            left = area.left() + _ROOT + depth * step + _LINK
            heading = Run(f"{one.tried} {labels['compared']}", "muted", "caption")
            canvas.text(left, top - AXIS_HEIGHT / 2, heading, room=step - _LINK)
            for row, candidate in enumerate(chosen):
                box = QRectF(left, top + row * pitch + 2, step - _LINK, pitch - 5)
                start, end = tips.get(candidate.parent), (left, box.center().y())
                if start:
                    kept = _tone(candidate) != "faint"
                    ink = colours.ink(_tone(candidate)) if kept else colours.border_strong
                    stroke(canvas, _bend(start, end), ink, 2 if kept else 1.2, area)
                _draw_node(canvas, candidate, box, self.result)
                tips[candidate.rule] = box.right(), box.center().y()
        canvas.dot(*root, 6, colours.accent_text)


def _tone(candidate: Candidate) -> str:
    return {"certified": "good", "beam": "accent"}.get(candidate.state, "faint")


def _bend(start: tuple[float, float], end: tuple[float, float]) -> list[tuple[float, float]]:
    shares = [at / 10 for at in range(11)]
    across, down = end[0] - start[0], end[1] - start[1]
    return [(start[0] + t * across, start[1] + t * t * (3 - 2 * t) * down) for t in shares]


def _draw_node(canvas: Canvas, candidate: Candidate, box: QRectF, tree: SearchTreePanel) -> None:
    tone = _tone(candidate)
    canvas.box(box, translucent(canvas.colours.ink(tone), 0.08 if tone == "faint" else 0.16), 6)
    newest = next(c for c in candidate.clauses if c.condition not in (candidate.parent or ()))
    x, y, room = box.left() + 8, box.center().y(), box.width() - 14
    name = tree.names[newest.part.name]
    renamed = replace(newest, part=replace(newest.part, name=name))
    canvas.text(x, y - 7, *label_runs(renamed.text, name), room=room)
    precision = Run(f"{percent(candidate.precision, 0)} {tree.labels['precise']}", tone, "label")
    coverage = Run(f" · {tree.labels['covers']} {percent(candidate.coverage)}", "muted", "caption")
    canvas.text(x, y + 8, precision, coverage, room=room)
    canvas.spots.append(Spot(box, describe(candidate)))
