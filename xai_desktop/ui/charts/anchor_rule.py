"""An anchor's rule in words, and its certificate."""

from typing import Literal

from PySide6.QtCore import QRectF

from xai_desktop.engine.anchors.report import contradicted
from xai_desktop.engine.overview.estimates import share_from
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.engine.vocabulary import coverage_words
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, flow, width
from xai_desktop.ui.charts.figures import Figure
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.ui.charts.regions import clause_runs
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import percent, percent_at_least

RULE_LINE = 23
REAL_ROWS_FLAGS = {"bad": Phrase("fails on real rows"), "warn": Phrase("short on real rows")}
_CHIP_PADDING, _GAP = 6, 5
_FEW_ROWS = 10
_THUMBNAIL = 48


def verdict(result: AnchorResult) -> str:
    """What may be claimed for the rule, in a sentence."""
    target, sure = share_tick(result.threshold), share_tick(1 - result.delta)
    if result.certified and result.holds_on_real_rows is False:
        return tr(
            "Not borne out by real rows: it holds for {share} of the {real_rows:,} "
            "that meet it. Certified at {target} on varied rows only.",
            share=percent(result.real_precision or 0),
            real_rows=result.real_rows,
            target=target,
        )
    if result.certified:
        return tr(
            "Certified: with {sure} confidence, it holds at least {target} of the time.",
            sure=sure,
            target=target,
        )
    if result.doubtful:
        return tr(
            "In doubt: as the model is fed now, it holds at least {target} of the time."
            if result.holds
            else "In doubt: as the model is fed now, it was not shown to hold at least {target} of "
            "the time.",
            target=target,
        )
    if not result.done:
        return tr("The best rule so far; it is not certified yet.")
    return tr(
        "Not certified: it was not shown to hold at least {target} of the time.", target=target
    )


def real_rows_tone(result: AnchorResult) -> Literal["bad", "warn"] | None:
    """How gravely the real rows fall short of the threshold, if they do."""
    if result.holds_on_real_rows is not False:
        return None
    return "bad" if contradicted(result) else "warn"


def certificate(result: AnchorResult) -> list[Figure]:
    short = real_rows_tone(result)
    tone = "warn" if result.done else "text"
    if result.certified:
        tone = "text" if short else "good"
    wider = ""
    if result.trade_off:
        looser = result.trade_off[0]
        wider = "  " + tr(
            "or {coverage:percent} at {precision:percent,0}",
            coverage=looser.coverage,
            precision=looser.precision,
        )
    among = result.coverage_among
    few = "  " + _out_of(result.coverage, among) if among else ""
    about_coverage = joined(
        tr(
            "How widely the rule applies. Measure: {measure}.",
            measure=coverage_words(result.coverage_measure),
        ),
        _counted(result.coverage, among) if among else "",
        tr("“Trade-off” shows the wider rules that a lower precision would buy.") if wider else "",
    )
    figures = [
        Figure(
            tr("Precision"),
            f"≥ {percent_at_least(result.precision_lower)}",
            tr(
                "The prediction stayed the same for {precision} of {draws:,} varied inputs "
                "that meet the rule. {verdict}",
                precision=percent(result.precision),
                draws=result.draws,
                verdict=verdict(result),
            ),
            tone,
            "  " + tr("seen {precision:percent}", precision=result.precision)
            if result.draws
            else "",
            is_hint=bool(wider),
        ),
        Figure(
            tr("Coverage"),
            percent(result.coverage),
            about_coverage.text,
            aside=wider or few,
            is_hint=not few,
        ),
    ]
    if not result.tabular:
        return figures
    meaning = tr("How many of the real rows that meet the rule get the same prediction.")
    if result.real_rows and result.real_precision is not None:
        share, count = (
            percent(result.real_precision),
            "  " + tr("of {total:,}", total=result.real_rows),
        )
        if result.real_rows < _FEW_ROWS:  # "100 %" of one or two says too much
            share, count = _out_of(result.real_precision, result.real_rows), ""
        meaning = joined(meaning, _counted(result.real_precision, result.real_rows)).text
    else:
        share, count = "–" if result.real_rows is None else tr("none meet it"), ""
    return [*figures, Figure(tr("On real rows"), share, meaning, short or "text", count)]


def _out_of(share: float, among: int) -> str:
    return tr("{count:,} of {total:,}", count=round(share * among), total=among)


def _counted(share: float, among: int) -> str:
    count = round(share * among)
    found = share_from((count, count), (among - count, among - count), among)
    return tr(
        "{count:,} of {among:,}; 95 % interval {low} to {high}.",
        count=count,
        among=among,
        low=percent(found.low),
        high=percent(found.high),
    )


def draw_rule(canvas: Canvas, result: AnchorResult, area: QRectF) -> float:
    """Flow IF … THEN … over the lines that it needs of `area`, and return where it ends."""
    if not result.clauses:
        return canvas.paragraph(area.left(), area.top() + 2, Run(result.text), area.width(), 3) + 4
    outcome = [Run(result.outcome, role="small_strong")]
    for shown in range(len(result.clauses), 0, -1):
        pieces = [*_conditions(canvas, result, shown), (tr("THEN"), outcome, None)]
        widths = [_lead(word) + width(*runs) + 2 * _inset(runs) for word, runs, _ in pieces]
        places = flow(widths, area.width(), _GAP)
        heights = [RULE_LINE] * (places[-1][1] + 1)
        for (_, runs, _), (_, line) in zip(pieces, places, strict=True):
            heights[line] = max(heights[line], runs[0].side + 8)
        if sum(heights) <= area.height():
            break
    for (word, runs, part), (x, line) in zip(pieces, places, strict=True):
        y, x = area.top() + sum(heights[:line]) + heights[line] // 2 - 1, area.left() + x
        canvas.text(x, y, keyword(word))
        x += _lead(word)
        size, half = min(width(*runs) + 2 * _inset(runs), area.right() - x), runs[0].side / 2 or 10
        chip = QRectF(x, y - half, size, 2 * half)
        inset = 0 if runs is outcome else _inset(runs)
        if inset:
            canvas.box(chip, translucent(canvas.colours.accent_text, 0.11), 5)
        canvas.text(x + inset, y, *runs, room=size - 2 * inset)
        canvas.spots.append(
            Spot(chip.adjusted(-3, -3, 3, 3) if runs[0].side else chip, result.text, part)
        )
    return area.top() + sum(heights)


def _conditions(
    canvas: Canvas, result: AnchorResult, shown: int
) -> list[tuple[str, list[Run], Part | None]]:
    """The first few, each after its keyword. A row of thumbnails shares one verb."""
    pieces: list[tuple[str, list[Run], Part | None]] = [
        (tr("AND" if place else "IF"), list(clause_runs(canvas, clause, _THUMBNAIL)), clause.part)
        for place, clause in enumerate(result.clauses[:shown])
    ]
    if hidden := len(result.clauses) - shown:
        pieces.append((tr("AND"), [Run(tr("{count} more", count=hidden), "muted")], None))
    if pieces[0][1][0].side:
        verb = (
            tr("are visible", context="after pictures of regions")
            if pieces[1:]
            else tr("is visible", context="after a picture of a region")
        )
        pieces[-1][1].append(Run(f"  {verb}", "muted"))
    return pieces


def _lead(word: str) -> float:
    return width(keyword(word)) + _GAP


def _inset(runs: list[Run]) -> int:
    return 0 if runs[0].side else _CHIP_PADDING


def keyword(word: str) -> Run:
    return Run(word, "accent", "label")
