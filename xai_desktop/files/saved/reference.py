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
from xai_desktop.engine.data.schema import Schema
from xai_desktop.files.saved.container import as_json
from xai_desktop.files.saved.schema import read
from xai_desktop.wording import plain

_ABOUT, _CELLS = "reference.json", "reference.f64"
_BLANKS = {"nan": np.nan, "none": None}


@dataclass(frozen=True)
class SavedReference:
    """Kept as the bytes of its members, and unpacked only to recompute."""

    members: Mapping[str, bytes]

    @classmethod
    def of_table(cls, schema: Schema, cells: Floats) -> "SavedReference":
        about = {"columns": [write_column(column) for column in schema.columns]}
        # One spelling of NaN, so that equal tables have equal bytes.
        numbers = np.where(np.isnan(cells), np.nan, cells).astype("<f8", copy=False)
        return cls({_ABOUT: as_json(about), _CELLS: numbers.tobytes("F")})

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "SavedReference":
        return cls({_ABOUT: as_json({"documents": list(texts)})})

    @classmethod
    def among(cls, members: Mapping[str, bytes]) -> "SavedReference | None":
        found = {name: members[name] for name in (_ABOUT, _CELLS) if name in members}
        return cls(found) if found else None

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
        return Schema(columns).decode(cells.T)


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
