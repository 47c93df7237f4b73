"""What a lower precision would buy: the rule found, and wider ones, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from xai_desktop.engine.rules import AnchorResult, Clause, LooserRule
from xai_desktop.messages import tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, caption, slot, width, with_runs
from xai_desktop.ui.charts.labels import label_runs
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import listing, percent

_HEAD, _LOWEST_ROW, _ROW, _TALLEST_ROW = 18, 34, 42, 58


def looser_height(result: AnchorResult) -> int:
    return _HEAD + _ROW * len(result.trade_off) if result.trade_off else 0


def draw_looser(canvas: Canvas, result: AnchorResult, area: QRectF) -> None:
    colours, rules = canvas.colours, result.trade_off
    title = (
        caption(tr("What a lower precision would buy")),
        Run(" · " + tr("not certified"), "faint", "caption"),
    )
    canvas.text(area.left(), area.top() + _HEAD / 2, *title, room=area.width())
    body = area.adjusted(0, _HEAD, 0, 0)
    lanes = drawing.lanes(body, len(rules), min(_LOWEST_ROW, body.height()), _TALLEST_ROW)
    figures = [_figures(rule, result, area.width()) for rule in rules]
    start = area.left() + max(width(*runs) for runs in figures) + 14
    for lane, rule, runs in zip(lanes, rules, figures, strict=False):
        canvas.line(lane.left(), lane.top(), lane.right(), lane.top(), colours.sunken)
        upper = lane.top() + min(lane.height() / 2 - 8, 13)
        canvas.text(lane.left(), upper, *runs, room=lane.width())
        below = QRectF(lane.left(), upper + 8, lane.width(), lane.bottom() - upper - 8)
        canvas.name(lane.left(), below, *_name(rule, result), room=lane.width())
        if (room := min(lane.right() - start, 220)) > 40:
            scale, left = room / rules[-1].coverage, lane.right() - room
            pale = translucent(colours.accent_text, 0.35)
            canvas.box(QRectF(left, upper - 3, rule.coverage * scale, 6), pale, 3)
            own = QRectF(left, upper - 3, result.coverage * scale, 6)
            canvas.box(own, colours.accent_text, 3)
        canvas.spots.append(Spot(lane, _described(rule, result)))


def _figures(rule: LooserRule, result: AnchorResult, room: float) -> list[Run]:
    said = tr(
        "At {precision} ({lower:percent,0} to {upper:percent,0}) it covers {coverage}",
        precision=slot(0),
        lower=rule.lower,
        upper=rule.upper,
        coverage=slot(1),
    )
    figures = percent(rule.precision, 0), percent(rule.coverage)
    runs = with_runs(caption(said), *([Run(each, role="small_strong")] for each in figures))
    rows = tr(
        (
            "{precision:percent,0} on {count:,} real row",
            "{precision:percent,0} on {count:,} real rows",
        ),
        precision=rule.real_precision,
        count=rule.real_rows,
    )
    real = caption(f" · {rows}")
    return [*runs, real] if width(*runs, real) <= room else runs


def _name(rule: LooserRule, result: AnchorResult) -> list[Run]:
    """How it differs from the anchor, where that is shorter than the rule itself."""
    parts = {clause.part.index for clause in rule.clauses}
    dropped = [
        clause.part.shown_name for clause in result.clauses if clause.part.index not in parts
    ]
    changed = [clause for clause in rule.clauses if clause.condition not in result.conditions]
    if len(changed) + len(dropped) >= len(rule.clauses):
        return _joined(rule.clauses) or [Run(rule.text, "muted")]
    if not dropped:
        said = tr("As above, but {conditions}", conditions=slot(0))
    elif changed:
        said = tr(
            "As above, but {conditions} and without {parts}", conditions=slot(0), parts=slot(1)
        )
    else:
        said = tr("As above, but without {parts}", parts=slot(1))
    return with_runs(Run(said, "muted"), _joined(changed), [Run(listing(dropped))])


def _joined(clauses: Sequence[Clause]) -> list[Run]:
    named = (label_runs(clause.text, clause.part.shown_name) for clause in clauses)
    return [run for runs in named for run in (Run(" & ", "faint"), *runs)][1:]


def _described(rule: LooserRule, result: AnchorResult) -> str:
    return f"{rule.text}\n" + tr(
        "Precision {precision:percent} on {draws:,} fresh draws; the 95 % interval is "
        "{lower:percent} to {upper:percent}\nCoverage {coverage:percent}, against "
        "{own_coverage:percent} for the anchor\nHolds for {real_precision:percent} of "
        "{real_rows:,} real rows that meet it\nFor a certified rule, lower “Precision needed” in "
        "the settings.",
        precision=rule.precision,
        draws=rule.draws,
        lower=rule.lower,
        upper=rule.upper,
        coverage=rule.coverage,
        own_coverage=result.coverage,
        real_precision=rule.real_precision,
        real_rows=rule.real_rows,
    )
