"""Checks of the values that a model is given against those that it remembers."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from xai_desktop.engine.feeding.habits import Field
from xai_desktop.engine.feeding.misfit import Summary, contradicts, differs, proves_origin
from xai_desktop.engine.feeding.traces import Trace
from xai_desktop.engine.feeding.verdict import Evidence
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import GAP_WORDS, spelled
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import number

_SOURCES = (
    (
        "training-statistics",
        ("moments", "quartiles", "range"),
        Phrase("the statistics that the model stores"),
    ),
    ("tree-thresholds", ("cuts",), Phrase("the trees' thresholds")),
    ("stored-rows", ("rows",), Phrase("the rows that the model stores")),
)
_MOST_UNKNOWN = 0.5
_UNKNOWN = ("unknown", "missing", "none", "na", "n/a", "not available", "no data")


def against_traces(
    names: Sequence[str], data: Sequence[Summary], traces: Sequence[Sequence[Trace]]
) -> Iterator[Evidence]:
    pairs = [(at, trace) for at, kept in enumerate(traces) for trace in kept]
    same_origin = any(proves_origin(trace, data[at]) for at, trace in pairs)
    for code, kinds, source in _SOURCES:
        relevant = [(at, trace) for at, trace in pairs if trace.kind in kinds]
        wrong = {at: trace for at, trace in relevant if contradicts(trace, data[at])}
        off = {at: trace for at, trace in relevant if differs(trace, data[at], same_origin)}
        if wrong:
            cause = _contradiction(names, data, wrong)
            yield Evidence(code, cause, "failed", names=[names[at] for at in wrong])
        elif off:
            yield Evidence(
                code,
                "The values of {names:quoted,3} differ from {source} by more than chance. The data "
                "may be of other people, or was cleaned for training.",
                "open",
                names=[names[at] for at in off],
                source=source,
            )
        elif relevant:
            yield Evidence(
                code,
                (
                    "The values of {count} input fit {source}.",
                    "The values of {count} inputs fit {source}.",
                ),
                count=len(dict(relevant)),
                source=source,
            )


def _contradiction(
    names: Sequence[str], data: Sequence[Summary], wrong: dict[int, Trace]
) -> Message:
    at, trace = max(wrong.items(), key=lambda pair: len(data[pair[0]].distinct))
    (first, last), (low, high) = trace.marks[[0, -1]], data[at].values[[0, -1]]
    known = Phrase("from {first:number,3} to {last:number,3}", first=first, last=last)
    if trace.kind in ("moments", "quartiles"):
        known = Phrase(
            "around {first:number,3} ± {spread:number,3}", first=first, spread=np.ptp(trace.marks)
        )
    elif number(first, 3) == number(last, 3):
        known = Phrase("around {first:number,3}", first=first)
    found = [
        Phrase(
            "The model knows “{name}” {known}, and is given {low:number,3} to {high:number,3}.",
            name=names[at],
            known=known,
            low=low,
            high=high,
        )
    ]
    if others := [names[other] for other in wrong if other != at]:
        found.append(
            Phrase(
                ("{names:quoted,3} is as far off.", "{names:quoted,3} are as far off."),
                names=others,
                count=len(others),
            )
        )
    small = all(np.abs(each.marks).max() < 30 for each in wrong.values())
    if small and others and high > np.abs(trace.marks).max():
        return joined(
            *found, Phrase("It was probably trained on scaled values, and needs its scaler.")
        )
    return joined(*found, Phrase("The column may be in other units, or may be another column."))


def unmet_gaps(made: pd.DataFrame, traces: Sequence[Sequence[Trace]]) -> Iterator[Evidence]:
    pairs = zip(made.items(), traces, strict=True)
    names = [
        key for (key, cells), kept in pairs if cells.hasnans and any(t.saw_no_gaps for t in kept)
    ]
    if names:
        yield Evidence(
            "unmet-gaps",
            "The data has gaps in {names:quoted,3}, and the model met none in training. If they "
            "were filled then, fill them likewise, or those rows' scores are wrong.",
            "open",
            names=names,
        )


def unknown_levels(model: Model, table: pd.DataFrame) -> Iterator[Evidence]:
    """`table` is as the model is given it."""
    for column, levels in model.levels.items():
        present = table.get(column, pd.Series()).dropna()
        if len(present) and len(levels) < 1000:
            unknown = present[~present.isin(levels)]
            # An ID or a name is mostly new in any other file.
            share = len(unknown) / len(present)
            renamed = share > 0.02 and len(present.unique()) - unknown.nunique() < len(levels)
            if (renamed or share > _MOST_UNKNOWN) and unknown.nunique() < len(unknown) / 5:
                example = unknown.iloc[0]
                yield Evidence(
                    "unknown-levels",
                    "The model does not know {share:percent,0} of the values of “{column}”, such "
                    "as “{example}”. It knows {levels:quoted,4}.",
                    "failed" if share > _MOST_UNKNOWN else "open",
                    share=share,
                    column=column,
                    example=example,
                    levels=levels,
                )


def gaps_as_levels(model: Model, table: pd.DataFrame) -> Iterator[Evidence]:
    """A level such as "Unknown" that the data lacks, in a column that has gaps instead."""
    for column, levels in model.levels.items():
        if column in table and table[column].hasnans:
            words = (one for one in levels if str(one).casefold() in _UNKNOWN)
            for word in [one for one in words if not (table[column] == one).any()][:1]:
                yield Evidence(
                    "unmet-gaps",
                    "The model knows “{word}” in “{column}”, where the data has gaps. If they were "
                    "filled with it for training, fill them likewise.",
                    "open",
                    word=word,
                    column=column,
                )


def unread_cells(
    inputs: Sequence[Input], table: pd.DataFrame, made: pd.DataFrame
) -> Iterator[Evidence]:
    """Cells that a code table or a formula turns into gaps."""
    for each in inputs:
        if each.keeps_cells or not each.columns or (each.codes and len(each.codes) == 1):
            continue
        given = table[each.columns].notna().all(axis=1).to_numpy() | (each.fill is not None)
        lost = made[each.name].isna().to_numpy() & given
        if lost.any() and not (each.missing and each.fill is None):
            example = table[each.columns[0]].to_numpy()[lost][0]
            example = spelled(each.fill if pd.isna(example) else example)
            yield Evidence(
                "unread-cells",
                "“{name}” has no value in {lost:,} of {rows:,} rows, such as where “{column}” is "
                "“{example}”.",
                "failed" if lost.mean() > 0.2 else "passed",
                name=each.name,
                lost=lost.sum(),
                rows=len(table),
                column=each.columns[0],
                example=example,
            )


def absent_levels(
    inputs: Sequence[Input], table: pd.DataFrame, made: pd.DataFrame
) -> Iterator[Evidence]:
    """Dummies that are never 1, where the column may spell their level otherwise."""
    dummies: dict[str, list[Input]] = {}
    for each in inputs:
        if each.equals is not None and each.column and not each.is_scaled:
            dummies.setdefault(each.column, []).append(each)
    for column, group in dummies.items():
        ones = made[[each.name for each in group]].to_numpy(bool)
        never = [one.equals for one, seen in zip(group, ones.any(axis=0), strict=True) if not seen]
        others = table[column][~ones.any(axis=1)].dropna().map(spelled)
        # The first level of the alphabet often has no dummy.
        others = others[others.astype(object) > min(spelled(each.equals) for each in group)]
        if len(made) >= 100 and len(never) == len(group):
            yield Evidence(
                "unknown-levels",
                "“{column}” is never {levels:quoted,3,or}. Check the spelling.",
                "failed" if group[1:] else "open",
                column=column,
                levels=never,
            )
        elif never and len(others) > 0.02 * len(made) + 2:
            yield Evidence(
                "unknown-levels",
                "“{column}” is never {levels:quoted,3,or}, and the model has no input for "
                "“{other}”. Check the spelling.",
                "open",
                column=column,
                levels=never,
                other=others.mode()[0],
            )


def merged_marks(inputs: Sequence[Input], table: pd.DataFrame) -> Iterator[Evidence]:
    """Levels such as "?" and "-", which a reader that did not know of them made into one gap."""
    marks: dict[str, dict[str, None]] = {}
    for each in inputs:
        levels = map(spelled, [each.equals] if each.equals is not None else each.codes or ())
        gap_like = (level for level in levels if level.casefold() in GAP_WORDS and level != "nan")
        marks.setdefault(each.column or "", {}).update(dict.fromkeys(gap_like))
    for column, known in marks.items():
        if column and len(known) > 1 and table[column].hasnans:
            yield Evidence(
                "unread-cells",
                "The model tells {known:quoted} in “{column}” apart, and the table has gaps there. "
                "If they were read as gaps, read it with read_table(…, model=…).",
                "failed",
                known=known,
                column=column,
            )


def stray_zeros(inputs: Sequence[Input], table: pd.DataFrame) -> Iterator[Evidence]:
    """For inputs of which the model remembers nothing."""
    plain = [each.columns[0] for each in inputs if each.keeps_cells and not each.missing]
    if names := [key for key in plain if Field(table[key]).has_stray_zeros]:
        yield Evidence(
            "stray-zeros",
            "The zeros in {names:quoted,3} look like gaps. They are passed as zeros; if they were "
            "replaced for training, the scores of those rows are wrong.",
            "open",
            names=names,
        )
