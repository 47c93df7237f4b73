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
from xai_desktop.wording import number, percent, quoted

_KINDS = {
    "moments": ("training-statistics", "the statistics that the model stores"),
    "quartiles": ("training-statistics", "the statistics that the model stores"),
    "range": ("training-statistics", "the statistics that the model stores"),
    "cuts": ("tree-thresholds", "the trees' thresholds"),
    "rows": ("stored-rows", "the rows that the model stores"),
}
_MOST_UNKNOWN = 0.5
_UNKNOWN = ("unknown", "missing", "none", "na", "n/a", "not available", "no data")


def against_traces(
    names: Sequence[str], data: Sequence[Summary], traces: Sequence[Sequence[Trace]]
) -> Iterator[Evidence]:
    pairs = [(at, trace) for at, own in enumerate(traces) for trace in own]
    same_origin = any(proves_origin(trace, data[at]) for at, trace in pairs)
    for code, what in dict.fromkeys(_KINDS.values()):
        own = [(at, trace) for at, trace in pairs if _KINDS[trace.kind][0] == code]
        wrong = {at: trace for at, trace in own if contradicts(trace, data[at])}
        off = {at: trace for at, trace in own if differs(trace, data[at], same_origin)}
        if wrong:
            yield Evidence(code, _contradiction(names, data, wrong), "failed")
        elif off:
            text = (
                f"The values of {quoted((names[at] for at in off), 3)} differ from {what} by more "
                "than chance. The data may be of other people, or was cleaned for training."
            )
            yield Evidence(code, text, "open")
        elif own:
            count = len({at for at, _ in own})
            yield Evidence(code, f"The values of {count} input{'s' * (count > 1)} fit {what}.")


def _contradiction(names: Sequence[str], data: Sequence[Summary], wrong: dict[int, Trace]) -> str:
    at, trace = max(wrong.items(), key=lambda pair: len(data[pair[0]].distinct))
    first, last = (number(float(mark), 3) for mark in trace.marks[[0, -1]])
    known = f"from {first} to {last}" if first != last else f"around {first}"
    if trace.kind in ("moments", "quartiles"):
        known = f"around {first} ± {number(float(np.ptp(trace.marks)), 3)}"
    low, high = (number(float(value), 3) for value in data[at].values[[0, -1]])
    text = f"The model knows “{names[at]}” {known}, and is given {low} to {high}."
    if others := [names[other] for other in wrong if other != at]:
        text += f" {quoted(others, 3)} {'are' if others[1:] else 'is'} as far off."
    small = all(np.abs(each.marks).max() < 30 for each in wrong.values())
    if small and others and data[at].values[-1] > np.abs(trace.marks).max():
        return f"{text} It was probably trained on scaled values, and needs its scaler."
    return f"{text} The column may be in other units, or may be another column."


def unmet_gaps(made: pd.DataFrame, traces: Sequence[Sequence[Trace]]) -> Iterator[Evidence]:
    pairs = zip(made.items(), traces, strict=True)
    unmet = [
        key for (key, cells), own in pairs if cells.hasnans and any(t.saw_no_gaps for t in own)
    ]
    if unmet:
        text = (
            f"The data has gaps in {quoted(unmet, 3)}, and the model met none in training. If they "
            "were filled then, fill them likewise, or those rows' scores are wrong."
        )
        yield Evidence("unmet-gaps", text, "open")


def unknown_levels(model: Model, table: pd.DataFrame) -> Iterator[Evidence]:
    """`table` is as the model is given it."""
    for key, levels in model.levels.items():
        present = table.get(key, pd.Series()).dropna()
        if len(present) and len(levels) < 1000:
            unknown = present[~present.isin(levels)]
            # An ID or a name is mostly new in any other file.
            share = len(unknown) / len(present)
            renamed = share > 0.02 and len(present.unique()) - unknown.nunique() < len(levels)
            if (renamed or share > _MOST_UNKNOWN) and unknown.nunique() < len(unknown) / 5:
                text = (
                    f"The model does not know {percent(share, 0)} of the "
                    f"values of “{key}”, such as “{unknown.iloc[0]}”. It knows {quoted(levels, 4)}."
                )
                yield Evidence(
                    "unknown-levels", text, "failed" if share > _MOST_UNKNOWN else "open"
                )


def gaps_as_levels(model: Model, table: pd.DataFrame) -> Iterator[Evidence]:
    """A level such as "Unknown" that the data lacks, in a column that has gaps instead."""
    for key, levels in model.levels.items():
        if key in table and table[key].hasnans:
            words = (one for one in levels if str(one).casefold() in _UNKNOWN)
            for word in [one for one in words if not (table[key] == one).any()][:1]:
                text = (
                    f"The model knows “{word}” in “{key}”, where the data has gaps. If they were "
                    "filled with it for training, fill them likewise."
                )
                yield Evidence("unmet-gaps", text, "open")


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
            text = (
                f"“{each.name}” has no value in {lost.sum():,} of {len(table):,} rows, such as "
                f"where “{each.columns[0]}” is “{example}”."
            )
            yield Evidence("unread-cells", text, "failed" if lost.mean() > 0.2 else "passed")


def absent_levels(
    inputs: Sequence[Input], table: pd.DataFrame, made: pd.DataFrame
) -> Iterator[Evidence]:
    """Dummies that are never 1, where the column may spell their level otherwise."""
    dummies: dict[str, list[Input]] = {}
    for each in inputs:
        if each.equals is not None and each.column and not each.is_scaled:
            dummies.setdefault(each.column, []).append(each)
    for column, own in dummies.items():
        ones = made[[each.name for each in own]].to_numpy(bool)
        never = [one.equals for one, seen in zip(own, ones.any(axis=0), strict=True) if not seen]
        others = table[column][~ones.any(axis=1)].dropna().map(spelled)
        # The first level of the alphabet often has no dummy.
        others = others[others.astype(object) > min(spelled(each.equals) for each in own)]
        text = f"“{column}” is never {quoted(never, 3, 'or')}"
        if len(made) >= 100 and len(never) == len(own):
            yield Evidence(
                "unknown-levels", f"{text}. Check the spelling.", "failed" if own[1:] else "open"
            )
        elif never and len(others) > 0.02 * len(made) + 2:
            text += f", and the model has no input for “{others.mode()[0]}”. Check the spelling."
            yield Evidence("unknown-levels", text, "open")


def merged_marks(inputs: Sequence[Input], table: pd.DataFrame) -> Iterator[Evidence]:
    """Levels such as "?" and "-", which a reader that did not know of them made into one gap."""
    marks: dict[str, dict[str, None]] = {}
    for each in inputs:
        levels = map(spelled, [each.equals] if each.equals is not None else each.codes or ())
        own = (level for level in levels if level.casefold() in GAP_WORDS and level != "nan")
        marks.setdefault(each.column or "", {}).update(dict.fromkeys(own))
    for column, known in marks.items():
        if column and len(known) > 1 and table[column].hasnans:
            text = (
                f"The model tells {quoted(known)} in “{column}” apart, and the table has gaps "
                "there. If they were read as gaps, read it with read_table(…, model=…)."
            )
            yield Evidence("unread-cells", text, "failed")


def stray_zeros(inputs: Sequence[Input], table: pd.DataFrame) -> Iterator[Evidence]:
    """For inputs of which the model remembers nothing."""
    plain = [each.columns[0] for each in inputs if each.keeps_cells and not each.missing]
    if odd := [key for key in plain if Field(table[key]).has_stray_zeros]:
        text = (
            f"The zeros in {quoted(odd, 3)} look like gaps. They are passed as zeros; if they were "
            "replaced for training, the scores of those rows are wrong."
        )
        yield Evidence("stray-zeros", text, "open")
