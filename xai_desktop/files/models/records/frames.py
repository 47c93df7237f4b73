"""pandas' indexes, series and tables, from the records of any release since 0.25."""

from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.files.models.records.record import Name, OutsideMatrix, Record, too_large, uses
from xai_desktop.files.models.soundness.indices import check_lengths, require

MOST_CELLS = 100_000_000
_MASKED = {
    "IntegerArray": pd.arrays.IntegerArray,
    "FloatingArray": pd.arrays.FloatingArray,
    "BooleanArray": pd.arrays.BooleanArray,
}
_OFFSETS = {"string": "<i4", "large_string": "<i8"}


def from_pandas(record: Record) -> Any:
    """An Index, Series, DataFrame or column of values. Arrays pass as they are."""
    if isinstance(record, np.ndarray):
        return _plain(record)
    if not isinstance(record, Record) or record.library != "pandas":
        raise uses(record if isinstance(record, Record | Name) else type(record).__name__)
    if record.name == "_new_Index":
        return _index(*record.args)
    if record.name == "Series":
        (index,), ((values, _),) = _blocks(record)
        name = _cell(record.state.get("_name", record.state.get("name")))
        return pd.Series(from_pandas(values), from_pandas(index), name=name)
    if record.name == "DataFrame":
        return _table(record)
    return _column(record)


def _index(kind: Name, parts: dict[str, Any]) -> pd.Index:
    name = _cell(parts.get("name"))
    if kind.name == "RangeIndex":
        index = pd.RangeIndex(parts["start"], parts["stop"], parts["step"], name=name)
        _check_size(len(index))
        return index
    if "data" not in parts:
        raise uses(kind)
    return pd.Index(from_pandas(parts["data"]), name=name, tupleize_cols=False)


def _blocks(record: Record) -> tuple[Any, list[tuple[Any, Any]]]:
    """The axes, and each block of values with the positions of its columns."""
    manager = record.state.get("_mgr") or record.state["_data"]
    if not manager.args:
        stored = manager.state[3]["0.14.1"]
        return stored["axes"], [(each["values"], each["mgr_locs"]) for each in stored["blocks"]]
    blocks, axes = manager.args[:2]
    # pandas 1.3 makes its blocks by calling a partial function.
    return axes, [(each.args[1] if each.name == "call" else each.args)[:2] for each in blocks]


def _table(record: Record) -> pd.DataFrame:
    axes, blocks = _blocks(record)
    names, index = map(from_pandas, axes)
    _check_size(len(names) * max(len(index), 1000))
    require(len(blocks) <= len(names), "a table is damaged")
    columns: dict[int, Any] = {}
    for stored, places in blocks:
        values, positions = from_pandas(stored), np.arange(len(names))[places].tolist()
        require(columns.keys().isdisjoint(positions), "a table is damaged")
        columns.update(zip(positions, values if values.ndim == 2 else [values], strict=True))
    check_lengths(len(index), *columns.values())
    table = pd.DataFrame({at: columns[at] for at in range(len(names))}, pd.RangeIndex(len(index)))
    return table.set_axis(names, axis=1).set_axis(index)


def _column(record: Record) -> Any:
    kind, state = record.name, record.state
    if kind == "__pyx_unpickle_NDArrayBacked":
        kind, state = record.args[0].name, {"_dtype": state[0], "_ndarray": state[1]}
    if kind == "Categorical":
        codes, levels = state.get("_codes", state.get("_ndarray")), state["_dtype"].state
        ordered = levels["ordered"] is True
        return pd.Categorical.from_codes(codes, from_pandas(levels["categories"]), ordered)
    if kind in _MASKED:
        return _MASKED[kind](state["_data"], state["_mask"])
    if kind == "StringArray":
        return pd.array(_plain(state["_ndarray"]), dtype="str")
    if kind.startswith("ArrowStringArray"):
        return pd.array(_arrow_texts(state.get("_pa_array") or state["_data"]), dtype="str")
    if kind in ("DatetimeArray", "TimedeltaArray") and isinstance(state["_dtype"], np.dtype):
        return _plain(state.get("_ndarray", state.get("_data")))
    raise uses(f"pandas.{kind}"[:100])


def _arrow_texts(record: Record) -> list[str | None]:
    ((kind, count, _, start, buffers, *_),) = record.args
    if record.name != "_restore_array" or kind.args[0] not in _OFFSETS:
        raise uses(record)
    present, offsets, text = (each and each.args[0] for each in buffers)
    ends = np.frombuffer(offsets, _OFFSETS[kind.args[0]])[start : start + count + 1]
    require(len(ends) == count + 1 and (np.diff(ends) >= 0).all(), "a list of texts is damaged")
    bits = np.unpackbits(np.frombuffer(present or b"", np.uint8), bitorder="little")[start:]
    return [
        text[ends[at] : ends[at + 1]].decode() if not present or bits[at] else None
        for at in range(count)
    ]


def _plain(values: Any) -> Any:
    if not values.dtype.hasobject:
        return values
    return np.fromiter(map(_cell, values.flat), object, values.size).reshape(values.shape)


def _cell(value: Any) -> Any:
    if isinstance(value, Name) and value.module.startswith("pandas") and value.name == "NA":
        return np.nan
    if isinstance(value, str | bytes | int | float | np.generic | np.dtype | None):
        return value
    if isinstance(value, Record | Name):
        raise uses(value)
    raise OutsideMatrix("uses a table of collections")


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise too_large()
