"""What the exhibits that vary a model's inputs share: their samples and words."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import cell
from xai_desktop.workspace.exhibits.display import Display, RowSet, Words

FIRST_SECONDS, FINAL_SECONDS = 0.1, 1.5  # nominal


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
