"""The candidates of one round, as precision intervals against the threshold."""

from PySide6.QtCore import QRectF

from xai_desktop.engine.rules import AnchorResult, Candidate, Clause, Round
from xai_desktop.messages import tr
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, draw_ticks, tick
from xai_desktop.ui.charts.canvas import (
    TWO_LINES,
    Canvas,
    Run,
    Spot,
    compact,
    least_row,
    slot,
    width,
    with_runs,
)
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.ui.charts.regions import clause_runs, thumbnail
from xai_desktop.ui.theme import Palette, translucent

_LOWEST_ROW, _TALLEST_ROW = 17, 36
_MOST_ROWS = 14
_THUMBNAIL = 26


def _state_colour(candidate: Candidate, colours: Palette) -> str:
    if candidate.state == "certified":
        return colours.good
    return colours.faint if candidate.state == "waiting" else colours.accent_text


def describe(candidate: Candidate) -> str:
    if not candidate.draws:
        return f"{candidate.text}\n" + tr("Not sampled yet")
    return f"{candidate.text}\n" + tr(
        (
            "Precision {precision:percent} ({lower:percent_at_least} to {upper:percent}) after "
            "{count:,} draw\nCoverage {coverage:percent}",
            "Precision {precision:percent} ({lower:percent_at_least} to {upper:percent}) after "
            "{count:,} draws\nCoverage {coverage:percent}",
        ),
        precision=candidate.precision,
        lower=candidate.lower,
        upper=candidate.upper,
        count=candidate.draws,
        coverage=candidate.coverage,
    )


def draw_intervals(canvas: Canvas, current: Round, result: AnchorResult, area: QRectF) -> None:
    colours, threshold = canvas.colours, result.threshold
    tried = " · " + tr("{count:,} compared", count=current.tried) if current.tried > 1 else ""
    title = Run(current.title, "muted", "caption"), tick(tried)
    # The titles of a running search keep changing, and its rows must not move with them.
    is_long = result.done and width(*title) > area.width()
    top = area.top() + (TWO_LINES if is_long else AXIS_HEIGHT)
    room = area.bottom() - AXIS_HEIGHT - top
    lowest_row = _THUMBNAIL + 4 if canvas.thumbnails else _LOWEST_ROW
    candidates = current.candidates[: min(max(int(room / lowest_row), 1), _MOST_ROWS)]
    if not candidates:
        return
    widest = area.width() * 0.56
    stated = [Run(tr("The rule above"), role="small_strong")]
    names = compact(
        [
            stated if c.rule and c.rule == result.conditions else _name(canvas, c, widest)
            for c in candidates
        ],
        widest,
    )
    if result.done:
        candidates = candidates[: max(int(room / least_row(names, widest, lowest_row)), 1)]
    pitch = min(room // len(candidates), _TALLEST_ROW)
    # While the search runs its names keep changing, and the axis must not move with them.
    gutter = min(max(72, *(width(*name) for name in names)), widest) if result.done else widest
    edge, bottom = area.left() + 4 + gutter, top + room
    # The axis moves in coarse steps, so that it is the intervals that are seen to narrow.
    lowest = min(threshold - 0.02, *(each.lower for each in candidates))
    start = max(step for step in (0, 0.5, 0.8, 0.9) if step <= max(lowest, 0))
    x = Scale(start, 1, edge + 12, area.right() - 8)

    canvas.name(area.left(), QRectF(0, area.top(), 0, top - area.top()), *title, room=area.width())
    goal = QRectF(x(threshold), top, x.end - x(threshold), bottom - top)
    canvas.box(goal, translucent(colours.good, 0.1))
    ticks = [(x(threshold), Run(share_tick(threshold), "good", "label"))]
    ticks += [(x(value), tick(share_tick(value))) for value in x.ticks(36)]
    axis = bottom + AXIS_HEIGHT / 2
    for place in draw_ticks(canvas, ticks, axis, edge - 4, area.right())[1:]:
        canvas.line(place, top, place, bottom - 1, colours.sunken)
    canvas.line(x(threshold), top, x(threshold), bottom - 1, colours.good, dashed=True)
    canvas.text(edge - 14, axis, tick(tr("Precision")), align="right")

    for row, candidate in enumerate(candidates):
        y = int(top + pitch * (row + 0.5))
        band = QRectF(area.left(), y - pitch / 2, area.width(), pitch)
        canvas.name(edge, band, *names[row], align="right", room=gutter)
        colour = _state_colour(candidate, colours)
        active = candidate.state in ("sampling", "testing")
        interval = QRectF(x(candidate.lower), y - 3, x(candidate.upper) - x(candidate.lower), 6)
        canvas.box(interval, translucent(colour, 0.55 if active else 0.3), 3)
        if candidate.draws:
            canvas.dot(x(candidate.precision), y, 4, colour)
        newest = _newest_first(candidate)
        canvas.spots.append(Spot(band, describe(candidate), newest[0].part if newest else None))


def _newest_first(candidate: Candidate) -> list[Clause]:
    inherited = candidate.parent or ()
    return sorted(candidate.clauses, key=lambda clause: clause.condition in inherited)


def _name(canvas: Canvas, candidate: Candidate, room: float) -> list[Run]:
    """The whole rule if it fits; else the condition that sets it apart from its parent."""
    if not candidate.rule:
        return [Run(candidate.text, "muted")]
    parent = candidate.parent or ()
    dropped = {held.part for held in parent} - {held.part for held in candidate.rule}
    newest, *others = (clause_runs(canvas, c, _THUMBNAIL) for c in _newest_first(candidate))
    whole = [run for runs in others for run in (*runs, Run(" & ", "faint"))] + list(newest)
    if not others or width(*whole) <= room:
        return whole
    if dropped and set(candidate.rule) <= set(parent):
        gone = candidate.parts[dropped.pop()]
        name = thumbnail(canvas, gone, _THUMBNAIL) or [Run(gone.shown_name)]
        return with_runs(Run(tr("… without {part}", part=slot(0)), "faint"), name)
    if not parent:
        return [*newest, Run(" & " + tr("{count} more", count=len(others)), "faint")]
    return [Run("… & ", "faint"), *newest]
