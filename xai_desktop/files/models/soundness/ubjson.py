"""As much of Universal Binary JSON as XGBoost writes. Its own parser reads past a file's end."""

from typing import Any

import numpy as np

from xai_desktop.files.models.soundness.indices import require

_NUMBERS = {
    marker.encode(): np.dtype(f">{form}")
    for marker, form in zip("iUIlLdD", ("i1", "u1", "i2", "i4", "i8", "f4", "f8"), strict=True)
}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def parse(content: bytes) -> Any:
    """Typed lists become numpy arrays."""
    return _UbjsonReader(content).value()


class Cursor:
    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, 0

    def take(self, size: int) -> bytes:
        self._at += size
        require(size >= 0 and self._at <= len(self._content), "the file is cut short")
        return self._content[self._at - size : self._at]

    def numbers(self, dtype: Any, count: int) -> Any:
        return np.frombuffer(self.take(count * np.dtype(dtype).itemsize), dtype)


class _UbjsonReader(Cursor):
    def value(self) -> Any:
        marker = self.take(1)
        if marker == b"{":
            members = {}
            while not self._skip(b"}"):
                key = self._text()
                members[key] = self.value()
            return members
        if marker == b"[":
            return self._list()
        if marker == b"S":
            return self._text()
        return (
            _CONSTANTS[marker] if marker in _CONSTANTS else self.numbers(_NUMBERS[marker], 1).item()
        )

    def _list(self) -> Any:
        marker = self.take(1) if self._skip(b"$") else None
        require(self._skip(b"#"), "a list does not give its length")
        count = self._length()
        return (
            self.numbers(_NUMBERS[marker], count)
            if marker
            else [self.value() for _ in range(count)]
        )

    def _text(self) -> str:
        return self.take(self._length()).decode(errors="replace")

    def _length(self) -> int:
        return int.from_bytes(self.take(_NUMBERS[self.take(1)].itemsize))

    def _skip(self, marker: bytes) -> bool:
        found = self._content.startswith(marker, self._at)
        self._at += found
        return found
