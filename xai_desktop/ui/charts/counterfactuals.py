"""Each way to another prediction, as a tile: what changes, and what the model then says."""

import math
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics

from xai_desktop.engine.counterfactuals.result import (
    Alteration,
    Counterfactual,
    CounterfactualResult,
    outcome_text,
)
from xai_desktop.messages import joined, tr
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, caption, line_height, width, wrapped
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.theme import GRID, Palette, font
from xai_desktop.wording import listing, score

_NARROWEST, _LOWEST, _STEADY_HEIGHT, _PAD = 216, 112, 280, 12
_HEAD, _FOOT = 28, 50
_FOLDED_LINE, _TALL_LINE, _LINE = 54, 40, 22  # of a change: the roomiest that fits is used
_LOCK_ROOM, _APPLY_ROOM = 24, 72
_EXPORT_WIDTH, _EXPORT_ACROSS, _MOST_TEXT_LINES = 760, 3, 6


class OptionPlace(NamedTuple):
    """Where an option's buttons belong."""

    foot: QRectF
    lines: list[tuple[str, QRectF]]  # of the columns that are shown, by name


class CounterfactualTiles(Chart):
    drawn = Signal()
    result: CounterfactualResult

    def __init__(
        self, result: CounterfactualResult | None = None, palette: Palette | None = None
    ) -> None:
        self.places: list[OptionPlace] = []
        self.has_buttons = False
        super().__init__(tr("What would change it"), result, palette)

    def heading(self) -> tuple[str, str]:
        result = self.result
        said = tr(
            "To get {aim}, where the model now gives {now}.",
            aim=result.aim,
            now=outcome_text(result.now),
        )
        locked = tr("Locked: {columns:listing,12}.", columns=result.locked) if result.locked else ""
        return tr("What would change it"), joined(said, locked).text

    def table(self) -> list[list[str]]:
        rows = [
            [str(place), each.part.name, each.before, each.after or tr("removed"), _outcome(option)]
            for place, option in enumerate(self.result.options, 1)
            for each in option.alterations
        ]
        return [
            [
                tr("Option"),
                tr("Change", context="noun"),
                tr("From", context="old value"),
                tr("To", context="new value"),
                tr("The model then gives"),
            ],
            *rows,
        ]

    def export_size(self) -> QSize:
        options = self.result.options
        rows = math.ceil(len(options) / _EXPORT_ACROSS)
        return QSize(_EXPORT_WIDTH, max(rows * (self._tallest() + GRID) - GRID, 48))

    def redraw(self) -> None:
        self.places = []
        super().redraw()
        self.drawn.emit()

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        if not (options := self.result.options):
            self._draw_none(canvas, area)
            return
        fitting = max(int((area.width() + GRID) // (_NARROWEST + GRID)), 1)
        across = min(fitting, max(len(options), 2))
        rows = math.ceil(len(options) / across)
        if rows > (most := max(int((area.height() + GRID) // (_LOWEST + GRID)), 1)):
            rows, area = most, area.adjusted(0, 0, 0, -16)
            more = caption(
                tr("and {count} more: expand this pane", count=len(options) - rows * across)
            )
            canvas.text(area.left(), area.bottom() + 9, more, room=area.width())
        wide = (area.width() + GRID) / across - GRID
        # On screen they keep their height, so that the buttons stand still while the case changes.
        high = min((area.height() + GRID) / rows - GRID, max(self._tallest(), _STEADY_HEIGHT))
        for at, option in enumerate(options[: rows * across]):
            x, y = at % across * (wide + GRID), at // across * (high + GRID)
            self._draw_option(canvas, option, QRectF(area.left() + x, area.top() + y, wide, high))

    def _tallest(self) -> int:
        def height(option: Counterfactual) -> int:
            count = len(option.alterations)
            if option.remains is not None:
                lines = min(len(option.remains) // 30 + 1, _MOST_TEXT_LINES)
                return min(count, 12) * _LINE + lines * line_height("small") + GRID
            step = _line_height(option, _NARROWEST - 2 * _PAD)
            return count * (step if count <= 8 else _LINE)

        return _HEAD + max(map(height, self.result.options), default=0) + GRID + _FOOT

    def _draw_none(self, canvas: Canvas, area: QRectF) -> None:
        said = " ".join(each.text for each in self.result.notices[:1])
        if self.exporting:
            canvas.paragraph(area.left(), area.top(), Run(said, "muted"), area.width())
            return
        room = min(area.width() - 32, 440)
        lines, step = wrapped(Run(said, "muted", "body"), room, 4), line_height("body")
        place = QRectF(0, 0, room, len(lines) * step)
        place.moveCenter(area.center())
        for at, line in enumerate(lines):
            canvas.text(area.center().x(), place.top() + (at + 0.5) * step, line, align="centre")
        canvas.spots.append(Spot(place, said))

    def _draw_option(self, canvas: Canvas, option: Counterfactual, tile: QRectF) -> None:
        buttons = self.has_buttons and not self.exporting
        canvas.box(tile, canvas.colours.sunken, 8)
        inner = tile.adjusted(_PAD, 0, -_PAD, 0)
        title = Run(_title(option), "muted", "label")
        canvas.text(inner.left(), inner.top() + _HEAD / 2 + 2, title, room=inner.width())
        body = inner.adjusted(0, _HEAD, 0, -_FOOT)
        lines = self._draw_changes(canvas, option, body, _LOCK_ROOM * buttons)
        foot = QRectF(inner.left(), body.bottom(), inner.width(), _FOOT)
        canvas.line(foot.left(), foot.top(), foot.right(), foot.top(), canvas.colours.border_strong)
        room, outcome = foot.width() - _APPLY_ROOM * buttons, option.outcome
        amount = score(outcome.score, outcome.units)
        then = [Run(amount, role="strong")]
        if outcome.classes:
            then = [Run(outcome.name, role="strong"), Run(f"  {amount}", role="body")]
        was = score(self.result.now.scores[outcome.index], outcome.units)
        canvas.text(foot.left(), foot.top() + 17, *then, room=room)
        canvas.text(foot.left(), foot.top() + 34, caption(tr("now {score}", score=was)), room=room)
        canvas.spots.append(Spot(foot, option_text(option)))
        if not self.exporting:
            self.places.append(OptionPlace(foot, lines))

    def _draw_changes(
        self, canvas: Canvas, option: Counterfactual, body: QRectF, spare: float
    ) -> list[tuple[str, QRectF]]:
        changes, is_text = option.alterations, option.remains is not None
        steps = () if is_text else (_line_height(option, body.width() - spare), _TALL_LINE)
        step = next((each for each in steps if len(changes) * each <= body.height()), _LINE)
        fitting = int(body.height() // step)
        shown = changes if len(changes) <= fitting else changes[: max(fitting - 1, 0)]
        lines = [
            QRectF(body.left(), body.top() + at * step, body.width(), step)
            for at in range(len(shown))
        ]
        for change, line in zip(shown, lines, strict=True):
            _draw_change(canvas, change, line.adjusted(0, 0, 0 if is_text else -spare, 0))
            canvas.spots.append(Spot(line.adjusted(-4, 0, 4, 0), change.text, change.part))
        top = body.top() + len(shown) * step
        if rest := changes[len(shown) :]:
            canvas.text(
                body.left(), top + _LINE / 2, caption(tr("and {count} more", count=len(rest)))
            )
            said = "\n".join(each.text for each in rest[:30])
            canvas.spots.append(Spot(QRectF(body.left(), top, body.width(), _LINE), said))
        elif (
            option.remains
            and (most := int((body.bottom() - top - GRID) // line_height("small"))) > 0
        ):
            left = Run(" ".join(option.remains[:1000].split()), "muted")
            canvas.paragraph(body.left(), top + 4, left, body.width(), most)
        if is_text:
            return []
        return [(each.part.name, line) for each, line in zip(shown, lines, strict=True)]


def option_text(option: Counterfactual) -> str:
    changes = listing((each.text for each in option.alterations), 12)
    if option.remains is not None:
        changes = tr(
            "Remove {words:quoted,12}", words=[each.part.name for each in option.alterations]
        )
    return tr(
        "{changes}. The model then gives {outcome}.", changes=changes, outcome=_outcome(option)
    )


def _outcome(option: Counterfactual) -> str:
    return outcome_text(option.outcome)


def _title(option: Counterfactual) -> str:
    count = len(option.alterations)
    if option.remains is None:
        return tr(("One change", "{count} changes"), count=count)
    if all(len(each.part.name.split()) == 1 for each in option.alterations):
        return tr(("Remove one word", "Remove {count} words"), count=count)
    return tr(("Remove one passage", "Remove {count} passages"), count=count)


def _draw_change(canvas: Canvas, change: Alteration, line: QRectF) -> None:
    x, y, room, is_tall = line.left(), line.center().y(), line.width(), line.height() > _LINE
    if change.part.spans:
        size = canvas.text(x, y, Run(change.part.name, "accent", "strong"), room=room)
        canvas.line(x, y + 1, x + size, y + 1, canvas.colours.accent_text)
        return
    name, arrow = Run(change.part.name), Run(" → ", "muted")
    after = Run(change.after, "accent", "strong" if is_tall else "small_strong")
    before = Run(change.before, "muted", "body" if is_tall else "small")
    if is_tall:
        y = line.bottom() - 12
        if line.height() == _FOLDED_LINE and width(name) > room:
            canvas.name(x, line.adjusted(0, 2, 0, -22), name, room=room)
        else:
            canvas.text(x, y - 17, _ends_of(name, room), room=room)
        # The new value is what matters, so the old one is cut first.
        x += canvas.text(x, y, before, room=max(room - width(arrow, after), room / 4))
        canvas.text(x, y, arrow, after, room=line.right() - x)
        return
    fits = width(name, before, arrow, after) + GRID <= room
    move = (before, arrow, after) if fits else (arrow, after)
    taken = canvas.text(
        line.right(), y, *move, align="right", room=max(room / 2, room - width(name))
    )
    canvas.text(x, y, _ends_of(name, room - taken - 4), room=room - taken - 4)


def _line_height(option: Counterfactual, room: float) -> int:
    is_long = any(width(Run(each.part.name)) > room for each in option.alterations)
    return _FOLDED_LINE if is_long else _TALL_LINE


def _ends_of(name: Run, room: float) -> Run:
    """Long names of columns often differ only at the end."""
    metrics = QFontMetrics(font(name.role))
    return name._replace(
        text=metrics.elidedText(name.text, Qt.TextElideMode.ElideMiddle, int(room) - 2)
    )
