"""Messages between two Pythons: JSON, followed by the raw bytes of its arrays.

Pickles would tie both ends to the same numpy and pandas. Keeps to Python 3.8.
"""

from __future__ import annotations

import json
import struct
from typing import IO, Any

import numpy as np

from xai_desktop.messages import Message

_LENGTH = struct.Struct("<Q")


def send(pipe: IO[bytes], message: Any) -> None:
    blocks: list[bytes] = []

    def spell(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufmM":
            blocks.append(value.tobytes())
            return {"$array": value.dtype.str, "shape": value.shape}
        if isinstance(value, Message):
            return {"$message": [value.code, value.template, value.values]}
        return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else str(value)

    header = json.dumps(message, default=spell).encode()
    for block in (_LENGTH.pack(len(header)), header, *blocks):
        pipe.write(block)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message. Raises EOFError when the other end has gone."""

    def take(size: int) -> bytes:
        block = pipe.read(size)
        if len(block) < size:
            raise EOFError
        return block

    def revive(value: dict[str, Any]) -> Any:
        if "$message" in value:
            code, template, values = value["$message"]
            return Message(code, template if isinstance(template, str) else (*template,), **values)
        if "$array" not in value:
            return value
        dtype, shape = np.dtype(value["$array"]), value["shape"]
        block = take(dtype.itemsize * int(np.prod(shape)))
        return np.frombuffer(bytearray(block), dtype).reshape(shape)

    return json.loads(take(_LENGTH.unpack(take(_LENGTH.size))[0]), object_hook=revive)


def pack(batch: Any) -> Any:
    """Texts and images travel as they are; a table goes column by column."""
    if not hasattr(batch, "iloc"):
        return batch
    return {"columns": [_pack_column(name, column) for name, column in batch.items()]}


def unpack(packed: Any) -> Any:
    if not isinstance(packed, dict):
        return packed
    columns = packed["columns"]
    try:
        import pandas as pd
    except ImportError:  # then the model was trained on arrays
        return np.column_stack([_values(column) for column in columns])
    arrays = {}
    for column in columns:
        if column["dtype"] == "category":
            values = pd.Categorical.from_codes(column["codes"], column["levels"], column["ordered"])
        else:
            values = _values(column)
            if column["dtype"]:
                values = pd.array(values, dtype=column["dtype"])
        keep_none = column.get("blank", 0) is None and not column["dtype"]
        arrays[column["name"]] = pd.Series(values, dtype=object) if keep_none else values
    return pd.DataFrame(arrays)


def _pack_column(name: Any, column: Any) -> dict[str, Any]:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return {"name": name, "dtype": None, "values": column.to_numpy()}
    if dtype.name == "category":
        codes, levels = column.cat.codes.to_numpy(), list(dtype.categories)
        packed = {"dtype": "category", "ordered": bool(dtype.ordered), "blank": np.nan}
        return {"name": name, "codes": codes, "levels": levels, **packed}
    codes, levels = column.factorize()
    # Encoders tell None from NaN. Text takes whichever dtype the other pandas gives it.
    gaps = column[codes < 0]
    blank = None if dtype.kind != "O" or (len(gaps) and gaps.iloc[0] is None) else np.nan
    spelled = None if dtype.kind == "O" else str(dtype)
    if dtype.kind == "M":
        # Older pandas has only nanoseconds, which cannot hold a date such as 9999-12-31.
        far = any(not 1677 < level.year < 2262 for level in levels)
        spelled = str(dtype) if far else f"datetime64[ns, {dtype.tz}]"
    return {"name": name, "dtype": spelled, "codes": codes, "levels": list(levels), "blank": blank}


def _values(column: dict[str, Any]) -> Any:
    if "values" in column:
        return column["values"]
    return np.array([*column["levels"], column["blank"]], dtype=object)[column["codes"]]
