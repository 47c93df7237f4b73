"""What the comparisons share: a score's name and notation, and the parts of a waterfall."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import Notice
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.multiplicity import widened
from xai_desktop.messages import Message, Phrase
from xai_desktop.workspace.exhibits.display import (
    Bridge,
    Conclusion,
    DataTable,
    Header,
    Notation,
    RowSet,
    Ruler,
    TableRow,
    Words,
)
from xai_desktop.workspace.exhibits.notation import figure_and_range, said

Figure = Estimate | float  # a plain number is exact

UNREPEATABLE = Notice(
    "unrepeatable",
    "The model gave other scores when it was asked about the same rows again, so the columns' "
    "parts are rough. It may draw random numbers, or be fed differently in each data set.",
)
_MOST_NAMED, _LONGEST_NAME = 2, 28


class ScoreWords(NamedTuple):
    name: Message  # within a sentence
    title: Message  # of an axis
    level: Notation
    change: Notation

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        event = cohort.event_name
        if cohort.model.classes is None:
            is_log = cohort.model.outcome_scale == "log"
            name = Phrase("prediction (log)") if is_log else Phrase("prediction")
            title = Phrase("Prediction (log)") if is_log else Phrase("Prediction")
            return cls(name, title, "number", "signed")
        if cohort.model.units != "probability":
            name = Phrase("margin for “{event:cell}”", event=event)
            return cls(name, Phrase("Margin for “{event:cell}”", event=event), "number", "signed")
        name = Phrase("probability of “{event:cell}”", event=event)
        return cls(name, Phrase("Probability of “{event:cell}”", event=event), "percent", "points")

    @property
    def size(self) -> Notation:
        """Of a change, without its sign."""
        return "distance" if self.change == "points" else "number"

    def changed(self, by: Figure, signed: bool = True) -> str:
        """As in "+3.2 points (+1.0 to +5.4)"."""
        figure, ends = figure_and_range(by, self.change if signed else self.size)
        if self.change == "points":
            figure = Phrase("{figure} points", figure=figure).text
        return f"{figure} ({ends})" if ends else figure

    def header(self, title: Message) -> Message:
        """Of a table's column of changes."""
        return Phrase("{title}, pts", title=title) if self.change == "points" else title

    def at(self, level: Figure) -> str:
        return said(level, self.level)


class ColumnPart(NamedTuple):
    name: str
    figure: Figure
    label: Words = ""  # in the waterfall, if not its name

    @property
    def value(self) -> float:
        return self.figure.value if isinstance(self.figure, Estimate) else self.figure

    def is_clear(self, among: int) -> bool:
        """Whether it is surely not 0."""
        if not isinstance(self.figure, Estimate):
            return self.figure != 0
        _, low, high, _ = widened(self.figure, among)
        return low > 0 or high < 0

    def as_json(self) -> dict[str, str | float]:
        ends = self.figure._asdict() if isinstance(self.figure, Estimate) else {}
        interval = {end: float(ends[end]) for end in ("low", "high") if ends}
        return {"name": self.name, "weight": self.value + 0.0, **interval}


def largest_first(parts: Iterable[ColumnPart]) -> list[ColumnPart]:
    return sorted(parts, key=lambda part: -abs(part.value))


def bridge_of(
    start: tuple[Words, float],
    parts: Sequence[ColumnPart],
    end: tuple[Words, float],
    words: ScoreWords,
) -> Bridge:
    """Parts of exactly 0 are left to the table."""
    steps = [(part.label or part.name, part.figure) for part in parts if part.value]
    return Bridge(start, steps, end, Ruler(words.title, words.level))


def table_of(
    start: tuple[Words, float],
    parts: Sequence[ColumnPart],
    end: tuple[Words, float],
    words: ScoreWords,
) -> DataTable:
    lines = [TableRow([part.label or part.name, part.figure]) for part in parts]
    first, last = (TableRow(each, notation=words.level) for each in (start, end))
    headers = [Header(Phrase("Column")), Header(words.title, words.change)]
    return DataTable(headers, [first, *lines, last])


def leaders(parts: Sequence[ColumnPart], words: ScoreWords, among: int = 1) -> list[Conclusion]:
    """The largest parts that are surely not 0, allowing for their number, in `among` such sets."""
    among *= sum(isinstance(part.figure, Estimate) and part.value != 0 for part in parts)
    clear = [part for part in parts if part.is_clear(among)][:_MOST_NAMED]
    clear = [part for part in clear if abs(part.value) >= abs(clear[0].value) / 10]
    if not clear:
        calm = Phrase("No column's part stands out from chance.")
        return [Conclusion("muted", calm)] if among else []
    named = [
        Phrase("“{name}” at {figure}", name=part.name, figure=words.changed(part.figure))
        for part in clear
    ]
    if clear == parts[: len(clear)]:
        largest = ("The largest part is {parts:listing}.", "The largest parts are {parts:listing}.")
        return [Conclusion("muted", Phrase(largest, parts=named, count=len(named)))]
    clearest = ("The clearest part is {parts:listing}.", "The clearest parts are {parts:listing}.")
    return [Conclusion("muted", Phrase(clearest, parts=named, count=len(named)))]


def mean_moved(words: ScoreWords, start: float, shift: Figure) -> Message:
    return Phrase(
        "The mean {score} goes from {before} to {after}, by {shift}.",
        score=words.name,
        before=words.at(start),
        after=words.at(start + (shift.value if isinstance(shift, Estimate) else shift)),
        shift=words.changed(shift),
    )


def rows_where(
    title: Words, cohort: Cohort, kept: Mask | Ints, keys: Floats, in_other: bool = False
) -> RowSet:
    """Those with the largest `keys` come first."""

    def find() -> Ints:
        return cohort.rows[kept][np.argsort(-keys[kept], kind="stable")]

    return RowSet(title, find, in_other)


def counted(cohort: Cohort) -> Message:
    weighted = (
        "{count:,} weighted row of {data}",
        "{count:,} weighted rows of {data}",
    )
    plain = ("{count:,} row of {data}", "{count:,} rows of {data}")
    if cohort.weights is None:
        return Phrase(plain, count=len(cohort), data=cohort.name)
    return Phrase(weighted, count=len(cohort), data=cohort.name)


def side_names(first: Cohort, other: Cohort) -> tuple[Words, Words]:
    """For a key or a heading, where a filter's words would not fit."""
    names = [str(cohort.name) for cohort in (first, other)]
    split = other.name.values.get("filter") if isinstance(other.name, Message) else None
    if first.table is other.table and split and len(split) <= _LONGEST_NAME:
        return Phrase("The rest"), split
    if names[0] == names[1] or max(map(len, names)) > _LONGEST_NAME:
        return Phrase("First data set"), Phrase("Second data set")
    return first.name, other.name
