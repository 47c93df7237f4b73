"""What the exhibits that vary a model's inputs share: their samples, units and words."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import cell
from xai_desktop.workspace.exhibits.display import Display, Notation, RowSet, Words
from xai_desktop.workspace.exhibits.notation import said

FIRST_SECONDS, FINAL_SECONDS = 0.1, 1.5  # nominal


class ScoreWords(NamedTuple):
    """How a cohort's score, its signed change and the size of a change are written."""

    title: Message
    name: Message  # inside a sentence
    level: Notation = "number"
    change: Notation = "signed"
    size: Notation = "number"

    def moved(self, by: Estimate | float, signed: bool = True) -> Words:
        text = said(by, self.change if signed else self.size)
        return Phrase("{figure} points", figure=text) if self.level == "percent" else text

    def header(self, title: Message) -> Message:
        return Phrase("{title}, pts", title=title) if self.level == "percent" else title


def score_words(cohort: Cohort) -> ScoreWords:
    model, event = cohort.model, cell(cohort.event_name)
    if model.units == "probability":
        title = Phrase("Probability of “{event}”", event=event)
        name = Phrase("the probability of “{event}”", event=event)
        return ScoreWords(title, name, "percent", "points", "distance")
    if model.classes is not None:
        title = Phrase("Score for “{event}”", event=event)
        return ScoreWords(title, Phrase("the score for “{event}”", event=event))
    if scale := model.outcome_scale:
        title = Phrase("Prediction ({scale} scale)", scale=scale)
        return ScoreWords(title, Phrase("the prediction ({scale} scale)", scale=scale))
    return ScoreWords(Phrase("Prediction"), Phrase("the prediction"))


def refined(
    show: Callable[[float], Work[Display]], rows_for: Callable[[float], int]
) -> Iterator[Display | None]:
    """A quick answer and then, if more rows can be afforded, a finer one. Both take seconds."""
    if rows_for(FIRST_SECONDS) < rows_for(FINAL_SECONDS):
        yield replace((yield from show(FIRST_SECONDS)), progress=0.2)
    yield (yield from show(FINAL_SECONDS))


def basis(sample: Varied, *more: Message | None) -> Message:
    """The start of a note."""
    cohort = sample.cohort
    rows = Phrase("All {rows:,} rows of {data}.", rows=len(cohort), data=cohort.name)
    if len(sample) < len(cohort):
        rows = Phrase(
            "{rows:,} of the {total:,} rows of {data} (seed {seed}).",
            rows=len(sample),
            total=len(cohort),
            data=cohort.name,
            seed=sample.seed,
        )
    return joined(rows, None if cohort.weights is None else Phrase("Weighted."), *more)


def cell_words(column: Column, value: float, exact: bool = False) -> str:
    if np.isnan(value):
        return cell(None)
    if exact and isinstance(column, OrderedColumn):
        return column.cut_text(value)
    return column.text(value)


def rows_by_size(title: Words, sample: Varied, sizes: Floats, among: Mask) -> RowSet | None:
    """Those rows, the largest first."""
    rows, sizes = sample.rows[among], np.abs(sizes[among])

    def find() -> Ints:
        return rows[np.argsort(-sizes, kind="stable")]

    return RowSet(title, find) if len(rows) else None


def left_out(count: int) -> list[Notice]:
    texts = (
        "{count:,} row is left out, since the model cannot score it with these changes.",
        "{count:,} rows are left out, since the model cannot score them with these changes.",
    )
    return [Notice("varied-rows-refused", texts, count=int(count))] if count else []
