"""Some of the reference rows, which a case is compared with in place of them all."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Annotated, Self

import numpy as np

from xai_desktop.engine.arrays import Ints, Mask
from xai_desktop.engine.constraints import Count, Holds


def format_draw(rows: int, count: int, seed: int) -> Ints:
    """Part of the file format, so it never changes, however the engine comes to draw."""
    if count >= rows:
        return np.arange(rows)
    return np.random.Generator(np.random.PCG64(seed)).choice(rows, count, replace=False)


def _bits(packed: str) -> bytes:
    return b64decode(packed, validate=True)


@dataclass(frozen=True, kw_only=True)
class FilteredGroup:
    """It holds its members, since the filter may name columns that saved work does not keep."""

    text: str  # the filter
    size: Count  # in all the data, of which the reference may be a sample
    # One bit for each reference row, the first row's highest, in Base64.
    members: Annotated[str, Holds(lambda packed: any(_bits(packed)))] = field(repr=False)

    @classmethod
    def of(cls, text: str, members: Mask, size: int | None = None) -> Self:
        packed = b64encode(np.packbits(members).tobytes()).decode()
        return cls(text=text, size=int(members.sum()) if size is None else size, members=packed)

    @property
    def positions(self) -> Ints:
        return np.flatnonzero(np.unpackbits(np.frombuffer(_bits(self.members), np.uint8)))

    def drawn(self, count: int, seed: int) -> Self:
        """Just the members that a background of so many rows has."""
        positions = self.positions
        members = np.zeros(positions[-1] + 1, bool)
        members[positions[format_draw(len(positions), count, seed)]] = True
        return self.of(self.text, members)
