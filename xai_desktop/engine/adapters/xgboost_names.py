"""The names of a column's categories, as XGBoost stores them.

From pandas, XGBoost 3.1 and 3.2 count each name's characters but keep that many bytes of UTF-8. So
after a letter such as ü the names are shifted, and the end of the list is lost. Other writers
count bytes, and the model does not say which it was.
"""

from __future__ import annotations

from itertools import accumulate

from xai_desktop.engine.protocols import Batch, UserValue
from xai_desktop.errors import XaiError


class StoredNames:
    def __init__(self, offsets: list[int], content: bytes) -> None:
        self._offsets, self._content = offsets, content
        spans = list(zip(offsets, offsets[1:]))  # noqa: B905, RUF007
        text = content.decode(errors="ignore")
        self._whole: dict[bytes, set[int]] = {}
        self._cut = []  # the position, length and first bytes of each name that is partly lost
        for at, (start, end) in enumerate(spans):
            if end <= len(text):
                self._whole.setdefault(text[start:end].encode(), set()).add(at)
            else:
                kept = content[len(text[:start].encode()) :] if start <= len(text) else b""
                self._cut.append((at, end - start, kept))
        by_bytes = [content[start:end] for start, end in spans]
        if len(set(by_bytes)) == len(spans) and all(map(_is_text, by_bytes)):
            for at, name in enumerate(by_bytes):
                self._whole.setdefault(name, set()).add(at)
        self.names: list[str] | None = None  # until a table shows them all

    def levels(self, column: Batch) -> list[UserValue]:
        """The names in the model's order, with None for those that `column` does not hold."""
        listed = list(column.cat.categories) if column.dtype.name == "category" else []
        values = sorted(map(str, column.dropna().unique()))
        for names in ([str(name) for name in listed], values):
            if self.names is None and self._would_store(names):
                self.names = names
        if self.names is not None:
            return self.names
        levels: list[UserValue] = [None] * (len(self._offsets) - 1)
        for value in values:
            places = self._places(value)
            if len(places) > 1 or any(levels[at] is not None for at in places):
                raise XaiError(
                    "XGBoost stored only a part of the categories of “{name}”, since they are not "
                    "all ASCII, and “{value}” cannot be placed. Use data that holds just the "
                    "categories of training, or train again with ASCII names.",
                    name=column.name,
                    value=value,
                )
            for at in places:
                levels[at] = value
        return levels

    def _would_store(self, names: list[str]) -> bool:
        encoded = [name.encode() for name in names]
        counts = ([0, *accumulate(map(len, each))] for each in (names, encoded))
        return self._offsets in counts and b"".join(encoded).startswith(self._content)

    def _places(self, value: str) -> set[int]:
        encoded = value.encode()
        return self._whole.get(encoded) or {
            at for at, size, kept in self._cut if len(value) == size and encoded.startswith(kept)
        }


def _is_text(name: bytes) -> bool:
    return name.decode(errors="ignore").encode() == name
