"""Reading a FlatBuffers table, whose fields are known by their place in its schema."""

import struct
from typing import Any

import numpy as np

from xai_desktop.files.models.soundness.indices import require


class Table:
    def __init__(self, content: bytes, pointer: int = 0) -> None:
        self._content = content
        self._at = self._follow(pointer)
        self._fields = self._at - self._read("i", self._at)

    def number(self, field: int, default: int = 0, form: str = "i") -> int:
        at = self._place(field)
        return self._read(form, at) if at else default

    def table(self, field: int) -> "Table":
        require(at := self._place(field), "a part of the model is missing")
        return Table(self._content, at)

    def array(self, field: int, dtype: Any = "<i4") -> Any:
        return np.frombuffer(self._content, dtype, *self._extent(field))

    def tables(self, field: int) -> list["Table"]:
        count, start = self._extent(field)
        return [Table(self._content, start + 4 * at) for at in range(count)]

    def _extent(self, field: int) -> tuple[int, int]:
        """A list's length and start."""
        if not (at := self._place(field)):
            return 0, 0
        start = self._follow(at)
        return self._read("I", start), start + 4

    def _place(self, field: int) -> int:
        """0 if the field is absent."""
        entry = 4 + 2 * field
        offset = entry < self._read("H", self._fields) and self._read("H", self._fields + entry)
        return self._at + offset if offset else 0

    def _follow(self, pointer: int) -> int:
        return pointer + self._read("I", pointer)

    def _read(self, form: str, at: int) -> int:
        require(at >= 0, "the model points outside itself")
        return struct.unpack_from(f"<{form}", self._content, at)[0]
