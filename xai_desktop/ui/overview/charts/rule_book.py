"""The rule book: a few anchors that cover many rows, each with how it did on test rows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.overview.rule_book import BookRule, RuleBook
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.anchor_rule import REAL_ROWS_FLAGS, keyword
from xai_desktop.ui.charts.canvas import Canvas, Run, caption, flow, width
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import label_runs
from xai_desktop.ui.overview.charts.base import (
    OverviewChart,
    click_to_explain,
    sentences,
    with_interval,
)
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import percent, percent_at_least


def _flag(entry: BookRule) -> Run:
    tone = "bad" if entry.contradicted else "warn"
    return Run(str(REAL_ROWS_FLAGS[tone]) * entry.falls_short, tone, "label")


def _real_said(entry: BookRule) -> str:
    if not (found := entry.precision):
        return tr("No test row meets it.")
    return tr(
        "It holds for {share} of the {rows:,} test rows that meet it.",
        share=with_interval(found),
        rows=found.rows,
    )


def _claim(entry: BookRule, is_doubtful: bool) -> str:
    bound = percent_at_least(entry.anchor.precision_lower)
    if is_doubtful and entry.falls_short:
        return tr("As the model is fed now on varied rows only: at least {share}.", share=bound)
    if is_doubtful:
        return tr("As the model is fed now on varied rows: at least {share}.", share=bound)
    if entry.falls_short:
        return tr("Certified on varied rows only: at least {share}.", share=bound)
    return tr("Certified on varied rows: at least {share}.", share=bound)


class Rules(OverviewChart):
    title = Phrase("Rule book")
    term = "anchor"
    result: RuleBook

    def note(self) -> str:
        book = self.result
        count = sum(entry.contradicted for entry in book.entries)

        method = tr(
            (
                "The widest-covering anchors of {count} search on {finding:,} random rows, "
                "measured on {testing:,} others; seed {seed}.",
                "The widest-covering anchors of {count} searches on {finding:,} random rows, "
                "measured on {testing:,} others; seed {seed}.",
            ),
            count=int(book.searches),
            finding=book.finding_rows,
            testing=book.testing_rows,
            seed=book.seed,
        )
        key = tr(
            "Precision is agreement with the model, not with the outcome. A rule with a badge "
            "holds on varied rows, but is short of its target on real ones."
        )
        return sentences(
            tr(
                ("{count} of these fails on real rows.", "{count} of these fail on real rows."),
                count=count,
            )
            if count
            else None,
            method,
            key,
        )

    def export_size(self) -> QSize:
        return QSize(760, 90 + 84 * len(self.result.entries))

    def table(self) -> list[list[str]]:
        rows = [
            [
                each.anchor.text,
                with_interval(each.precision),
                with_interval(each.coverage),
                percent(so_far),
                _flag(each).text,
            ]
            for each, so_far in zip(self.result.entries, self.result.covered, strict=True)
        ]
        return [
            [
                tr("Rule"),
                tr("Precision on real rows"),
                tr("Coverage"),
                tr("Covered so far"),
                tr("Warning"),
            ],
            *rows,
        ]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        book = self.result
        covered, right = book.totals()
        holding = sum(entry.is_borne_out for entry in book.entries)
        figures = [
            Figure(
                tr("Rules, in doubt") if book.doubtful else tr("Rules that hold on real rows"),
                tr("{part} of {total}", part=holding, total=len(book.entries)),
                tr(
                    "They reach their target on the test rows, which played no part in "
                    "finding them."
                ),
                "text" if holding == len(book.entries) else "warn",
            ),
            Figure(
                tr("Test rows covered"), with_interval(covered), tr("They meet at least one rule.")
            ),
            Figure(
                tr("Of those, as the model says"),
                with_interval(right),
                tr("By the first rule met."),
            ),
        ]
        draw_figures(canvas, figures, area.left(), area.top(), area.width())
        top, wide = area.top() + FIGURES_HEIGHT + 18, min(0.14 * area.width(), 170)
        columns = [area.right() - wide * at for at in (3, 2, 1)]
        for x, name in zip(
            columns,
            (tr("Precision on real rows"), tr("Coverage"), tr("Covered so far")),
            strict=True,
        ):
            canvas.text(x, top, caption(name), room=wide - 6)
        body = QRectF(area.left(), top + 12, area.width(), area.bottom() - top - 12)
        lanes = drawing.lanes(body, len(book.entries), 40, 84)
        for lane, entry, so_far in zip(lanes, book.entries, book.covered, strict=False):
            canvas.line(lane.left(), lane.top(), lane.right(), lane.top(), canvas.colours.border)
            self._draw_rule(canvas, lane.adjusted(4, 0, -3 * wide - 16, 0), entry)
            self._draw_figures(canvas, columns, lane.center().y(), entry, so_far)
            claim = _claim(entry, book.doubtful)
            text = "\n".join(
                [entry.anchor.text, _real_said(entry), claim, click_to_explain(entry.row)]
            )
            self.link(canvas, lane, text, partial(self.row_chosen.emit, entry.row))

    def _draw_rule(self, canvas: Canvas, lane: QRectF, entry: BookRule) -> None:
        """Clauses as chips that wrap, then the outcome."""
        if entry.falls_short:
            flag = _flag(entry)
            pill = QRectF(
                lane.right() - width(flag) - 16, lane.center().y() - 9, width(flag) + 16, 18
            )
            canvas.box(pill, translucent(getattr(canvas.colours, flag.tone), 0.14), 9)
            canvas.text(pill.left() + 8, pill.center().y(), flag)
            lane = lane.adjusted(0, 0, -pill.width() - 8, 0)
        chips = [
            (keyword(tr("AND") if at else tr("IF")), label_runs(clause.text, clause.part.name))
            for at, clause in enumerate(entry.anchor.clauses)
        ]
        places = flow([width(word, *runs) + 24 for word, runs in chips], lane.width())
        lines = places[-1][1] + 1 if places else 1
        step = min(lane.height() / (lines + 1.3), 23)
        top = lane.center().y() - step * lines / 2
        for (word, runs), (start, line) in zip(chips, places, strict=True):
            x, y = lane.left() + start, top + step * line
            x += canvas.text(x, y, word) + 6
            size = min(width(*runs), lane.right() - x - 12)
            chip = QRectF(x, y - step / 2 + 1, size + 12, step - 2)
            canvas.box(chip, canvas.colours.accent_soft, 5)
            canvas.text(x + 6, y, *runs, room=size + 1)
        then = keyword((tr("THEN") if chips else tr("ALMOST ALWAYS")) + "  ")
        outcome = Run(entry.anchor.outcome, role="small_strong")
        canvas.text(lane.left(), top + step * lines, then, outcome, room=lane.width())

    def _draw_figures(
        self, canvas: Canvas, columns: Sequence[float], y: float, entry: BookRule, so_far: float
    ) -> None:
        colours, room = canvas.colours, columns[1] - columns[0] - 16
        short = entry.precision is not None and entry.precision.high < entry.anchor.threshold
        for x, found, tone in zip(
            columns,
            (entry.precision, entry.coverage),
            ("bad" if short else "text", "text"),
            strict=False,
        ):
            canvas.text(x, y - 8, Run(percent(found.value) if found else "–", tone, "strong"))
            span = tr("no test rows")
            if found:
                span = tr("{low} to {high}", low=percent(found.low), high=percent(found.high))
            canvas.text(x, y + 9, Run(span, "faint", "caption"), room=room + 10)
        canvas.text(columns[2], y - 8, Run(percent(so_far), role="strong"))
        drawing.draw_bar(canvas, columns[2], columns[2] + room, y + 9, colours.border, 5)
        drawing.draw_bar(canvas, columns[2], columns[2] + room * so_far, y + 9, colours.accent, 5)
