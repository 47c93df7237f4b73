"""What a case is compared with: the model's input columns of a table, or documents."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import COLUMN_TYPES, CategoryColumn, Column
from xai_desktop.engine.data.schema import CATEGORIES, Schema
from xai_desktop.files.saved.container import as_json
from xai_desktop.files.saved.schema import read
from xai_desktop.wording import plain

_ABOUT, _CELLS = "reference.json", "reference.f64"
_TYPES = "reference-types.json"  # of columns that are stored as another; not in the checksum
_BLANKS = {"nan": np.nan, "none": None}


@dataclass(frozen=True)
class SavedReference:
    """Kept as the bytes of its members, and unpacked only to recompute."""

    members: Mapping[str, bytes]

    @classmethod
    def of_table(cls, schema: Schema, cells: Floats) -> "SavedReference":
        columns, types, cells = [], {}, cells.copy()
        for at, column in enumerate(schema.columns):
            columns.append(stored := column.stored_as())
            if stored is not column:
                types[column.name] = column.kind
                cells[:, at] = stored.encode(pd.Series(column.decode(cells[:, at])))
        about = {"columns": [write_column(column) for column in columns]}
        # One spelling of NaN, so that equal tables have equal bytes.
        numbers = np.where(np.isnan(cells), np.nan, cells).astype("<f8", copy=False)
        members = {_ABOUT: as_json(about), _CELLS: numbers.tobytes("F")}
        return cls(members | {_TYPES: as_json(types)} if types else members)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "SavedReference":
        return cls({_ABOUT: as_json({"documents": list(texts)})})

    @classmethod
    def among(cls, members: Mapping[str, bytes]) -> "SavedReference | None":
        found = {name: members[name] for name in (_ABOUT, _CELLS, _TYPES) if name in members}
        return cls(found) if found else None

    @property
    def has_dates(self) -> bool:
        return _TYPES in self.members

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for name in (_ABOUT, _CELLS):
            digest.update(self.members.get(name, b""))
        return digest.hexdigest()

    def texts(self) -> list[str]:
        return read(list[str], json.loads(self.members[_ABOUT])["documents"])

    def table(self) -> pd.DataFrame:
        columns = tuple(map(read_column, json.loads(self.members[_ABOUT])["columns"]))
        cells = np.frombuffer(self.members[_CELLS], "<f8").reshape(len(columns), -1)
        for column, values in zip(columns, cells, strict=True):
            beyond = (values < 0) | (values >= len(column.levels))
            if isinstance(column, CategoryColumn) and beyond.any():
                raise ValueError(f"a category that “{column.name}” does not have")
        table = Schema(columns).as_reference(cells.T)
        types = json.loads(self.members.get(_TYPES, b"{}"))
        table.attrs[CATEGORIES] = [key for key in table.attrs[CATEGORIES] if str(key) not in types]
        for column in columns:
            if column.name in types:
                typed = COLUMN_TYPES[types[column.name]](column.key, column.dtype, (), column.blank)
                typed = typed.including(table[column.key])
                table[column.key] = typed.decode(typed.encode(table[column.key]))
        return table


def write_column(column: Column) -> dict[str, Any]:
    return {
        "name": plain(column.key),
        "kind": column.kind,
        "dtype": str(column.dtype),
        "levels": plain(column.levels),
        "ordered": bool(getattr(column.dtype, "ordered", False)),
        "blank": "none" if column.blank is None else "nan",
    }


def read_column(stored: Mapping[str, Any]) -> Column:
    levels = stored["levels"]
    if stored["dtype"] == "category":
        dtype = pd.CategoricalDtype(levels, stored["ordered"])
    else:
        dtype = pd.api.types.pandas_dtype(stored["dtype"])
        levels = pd.Series(levels, dtype=dtype).tolist()
    return COLUMN_TYPES[stored["kind"]](
        stored["name"], dtype, tuple(levels), _BLANKS[stored["blank"]]
    )
