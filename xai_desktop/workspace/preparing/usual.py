"""The usual codes, fills and scalings, worked out from the data so that nobody has to type them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.habits import MOST_LEVELS, Field, numbered
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import as_numbers, is_among, is_numeric, spelled
from xai_desktop.engine.preparation.chain import levels_behind
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.wording import plain
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.examples import cells_of

Codes = dict[str, float]
Coding = Literal["codes", "dummies", "dummies but the first", "as they are"]
Form = Literal["plain", "dummy", "codes"]
GAP = "nan"  # the level that stands for a gap
_MOST_DUMMIES = 500

# Each gives the center and the scale, as scikit-learn's scalers do.
SCALINGS: dict[Message, Callable[[Floats], tuple[float, float]]] = {
    Phrase("Standardise: mean 0, deviation 1"): lambda values: (values.mean(), values.std()),
    Phrase("From 0 to 1"): lambda values: (values.min(), np.ptp(values)),
    Phrase("By median and quartiles"): lambda values: (
        np.median(values),
        np.ptp(np.quantile(values, [0.25, 0.75])),
    ),
    Phrase("No scaling"): lambda values: (0.0, 1.0),
}
FILLS: dict[Message, Callable[[pd.Series], object]] = {
    Phrase("The median"): lambda values: _amounts(values).median(),
    Phrase("The mean"): lambda values: _amounts(values).mean(),
    Phrase("The most frequent value"): lambda values: values.mode().get(0),
    Phrase("Zero"): lambda values: 0,
    Phrase("Leave the gaps"): lambda values: None,
}


@dataclass(frozen=True)
class Levels:
    """Of a line's column or formula."""

    counts: dict[str, int] = field(default_factory=dict)  # in the order that encoders give them
    codings: dict[str, Codes] = field(default_factory=dict)  # by their names, the likeliest first


def levels_of(draft: Draft, line: Input) -> Levels:
    bare = replace(line, equals=None, codes=None, center=0.0, scale=1.0)
    values = pd.Series(bare.values(cells_of(line, draft.training.kept(draft.table))))
    found = Field(values)
    if len(found.counts) > MOST_LEVELS:
        return Levels()
    seen = found.counts.groupby(spelled, sort=False).sum()
    counts = {level: int(seen[level]) for level in found.levels}
    often = sorted(seen.index, key=lambda level: -counts[level])
    codings = {
        (
            tr("As in “{file}”, for {column}", file=each.name, column=hint)
            if each.names
            else tr("As in “{file}”", file=each.name)
        ): codes
        for each in draft.model.companions
        for hint, codes in each.code_tables
        if 2 * len(codes.keys() & counts.keys()) > len(counts)
    }
    codings |= {
        tr("In sorted order, from 0"): numbered(found.levels),
        tr("In sorted order, from 1"): numbered(found.levels, 1),
        # As pandas writes them: 36.0 comes before 360.0, and both before 60.0.
        tr("Sorted as text"): numbered(sorted(found.levels, key=lambda level: f"{level}.")),
        tr("In reverse order"): numbered(found.levels[::-1]),
        tr("In the order of the file"): numbered(list(seen.index)),
        tr("The most frequent first"): numbered(often),
        tr("Its number of rows"): {level: float(rows) for level, rows in counts.items()},
        tr("Its share of rows"): {level: rows / seen.sum() for level, rows in counts.items()},
    }
    if not found.numeric:
        del codings[tr("Sorted as text")]
    gaps = {GAP: int(values.isna().sum())} if found.has_gaps else {}
    return Levels(counts | gaps, codings)


def form_of(line: Input) -> Form:
    return "dummy" if line.equals is not None else "plain" if line.codes is None else "codes"


def in_form(draft: Draft, line: Input, form: Form) -> Input:
    """With the likeliest codes, or as the dummy of a level that no other line has."""
    bare = replace(line, equals=None, codes=None, other=None)
    if form == "plain":
        return bare
    if not (levels := levels_of(draft, bare)).counts:
        raise XaiError(
            "“{name}” has too many different values to list. Use a formula.", name=line.name
        )
    if form == "codes":
        return replace(bare, codes=next(iter(levels.codings.values())))
    taken = {spelled(one.equals) for one in draft.lines if one.columns == line.columns} | {GAP}
    free = [level for level in levels.counts if level not in taken] or list(levels.counts)
    named = [level for level in free if line.name.endswith(level)]
    return replace(bare, equals=max(named, key=len, default=free[-1]))


def from_column(draft: Draft, line: Input, column: str) -> Input:
    """A fresh line. Text is coded, unless the model reads text itself."""
    if column == line.column:
        return line
    is_default = line.name == line.column or not line.settled
    keeps_name = draft.chain.names or column in draft.preparation.names or not is_default
    new = Input(name=line.name if keeps_name else column, column=column)
    values = draft.table[column]
    levels = [] if line.name in _read_as_text(draft) else _few_levels(values)
    if any(line.name.endswith(f"_{level}") for level in levels) and not line.settled:
        return in_form(draft, new, "dummy")
    if is_numeric(values) or not levels:
        return new
    return in_form(draft, new, "dummy" if form_of(line) == "dummy" else "codes")


def scaled(draft: Draft, line: Input, how: Message) -> Input:
    bare = replace(line, center=0.0, scale=1.0)
    values = as_numbers(pd.Series(bare.values(cells_of(line, draft.training_rows))))
    if not np.isfinite(values).any():
        raise XaiError(
            "“{name}” has no numbers to scale. Give it a code table first.", name=line.name
        )
    center, scale = SCALINGS[how](values[np.isfinite(values)])
    return replace(line, center=float(center), scale=float(scale) or 1.0)


def filled(draft: Draft, line: Input, how: Message) -> Input:
    cells = cells_of(line, draft.training_rows)
    if len(cells.columns) != 1:
        raise XaiError(
            "“{name}” does not read exactly one column. In a formula, {example} fills the gaps of "
            "one.",
            example="fill([column], 0)",
            name=line.name,
        )
    values = cells.iloc[:, 0]
    known = values[~is_among(values, line.missing)].dropna()
    return replace(line, fill=plain(FILLS[how](known)))


def lines_for(draft: Draft, columns: Sequence[str], coding: Coding) -> list[Input]:
    """Numbers as they are, and the others as `coding` says. Dummies come last, as in pandas."""
    lines: list[Input] = []
    dummies: list[Input] = []
    for name in columns:
        line = Input(name=name, column=name)
        if is_numeric(draft.table[name]) or coding == "as they are":
            lines.append(line)
        elif coding == "codes":
            lines.append(replace(line, codes=numbered(_levels(draft, name, MOST_LEVELS))))
        else:
            levels = _levels(draft, name, _MOST_DUMMIES)[coding != "dummies" :]
            dummies += [replace(line, name=f"{name}_{level}", equals=level) for level in levels]
    return lines + dummies


def with_marker(draft: Draft, marker: float | None) -> Draft:
    """Where the model would get this number, it gets a gap."""
    old = marker_of(draft.lines)
    return draft.changed(inputs=tuple(_marked(line, old, marker) for line in draft.lines))


def _marked(line: Input, old: float | None, new: float | None) -> Input:
    if line.keeps_cells:
        kept = tuple(each for each in line.missing if each not in (old, new))
        return replace(line, missing=kept if new is None else (*kept, new))
    if new == 0 and line.equals is not None:
        return replace(line, equals=None, codes={spelled(line.equals): 1.0})
    if old == 0 and line.other is None and [*(line.codes or {}).values()] == [1]:
        return replace(line, equals=next(iter(line.codes or {})), codes=None)
    return line


def marker_of(lines: Sequence[Input]) -> float | None:
    """The number that all plain lines pass on as a gap."""
    marks = [{*line.missing} for line in lines if line.keeps_cells]
    shared = set.intersection(*marks) if marks else set()
    return min((value for value in shared if not isinstance(value, str)), default=None)


def _levels(draft: Draft, column: str, most: int) -> list[str]:
    found = Field(draft.training.kept(draft.table)[column])
    if len(found.counts) > most:
        raise XaiError(
            "“{column}” has {count:,} different values: too many to code.",
            column=column,
            count=len(found.counts),
        )
    return found.levels


def _few_levels(values: pd.Series) -> list[str]:
    found = Field(values)
    return found.levels if len(found.counts) <= MOST_LEVELS else []


def _read_as_text(draft: Draft) -> list[str]:
    """The inputs whose levels the model, or its first step, knows."""
    known = levels_behind(draft.model, draft.preparation)
    return [line.name for at, line in enumerate(draft.lines) if at in known]


def _amounts(values: pd.Series) -> pd.Series:
    numbers = pd.Series(as_numbers(values)).dropna()
    if numbers.empty:
        raise XaiError("“{name}” has no numbers. Take its most frequent value.", name=values.name)
    return numbers
