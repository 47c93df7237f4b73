"""Makes a 64-bit Linux library's file smaller. All that is kept loads at the same address."""

import struct
from dataclasses import astuple, dataclass, replace

MAGIC = b"\x7fELF\x02\x01"
_SEGMENT = struct.Struct("<IIQQQQQQ")
_LOAD, _NOTE, _PHDR = 1, 4, 6


@dataclass
class _Segment:
    kind: int
    flags: int
    offset: int
    address: int
    physical: int
    stored: int
    size: int
    alignment: int


def section(library: bytes, name: bytes) -> range:
    """Where that section is in the file; empty if there is none."""
    (table,) = struct.unpack_from("<Q", library, 0x28)
    step, count, names_at = struct.unpack_from("<HHH", library, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", library, table + at * step) for at in range(count)]
    for named, offset, size in headers:
        if library.startswith(name + b"\0", headers[names_at][1] + named):
            return range(offset, offset + size)
    return range(0)


def without(library: bytes, unused: range) -> bytes:
    """Less all that is never loaded, such as symbols, and less `unused`, which loads as zeros.

    `strip` cannot do the second, and damages some libraries that patchelf has changed.
    """
    (table,) = struct.unpack_from("<Q", library, 0x20)
    (count,) = struct.unpack_from("<H", library, 0x38)
    end = table + count * _SEGMENT.size
    segments = [_Segment(*fields) for fields in _SEGMENT.iter_unpack(library[table:end])]
    page = max(each.alignment for each in segments if each.kind == _LOAD)
    if unused:
        _split(segments, unused, page)

    kept = [(0, 64), (table, end), *((each.offset, each.offset + each.stored) for each in segments)]
    gaps, reached = [], 0
    for start, stop in sorted(kept):
        if pages := max(start - reached, 0) // page:
            gaps.append(range(reached, reached + pages * page))
        reached = max(reached, stop)

    def moved(offset: int) -> int:
        return offset - sum(len(gap) for gap in gaps if gap.stop <= offset)

    made = bytearray(library[:reached])
    made[table:end] = b"".join(
        _SEGMENT.pack(*astuple(replace(each, offset=moved(each.offset)))) for each in segments
    )
    struct.pack_into("<QQ", made, 0x20, moved(table), 0)  # with no table of sections
    struct.pack_into("<HH", made, 0x3C, 0, 0)
    for gap in reversed(gaps):
        del made[gap.start : gap.stop]
    return bytes(made)


def _split(segments: list[_Segment], unused: range, page: int) -> None:
    """Makes two of the segment that holds `unused`, in the place of one that no loader needs."""
    segments.remove(next(each for each in segments if each.kind in (_NOTE, _PHDR)))
    (whole,) = (
        each
        for each in segments
        if each.kind == _LOAD and each.offset <= unused.start < each.offset + each.stored
    )
    before = unused.start - whole.offset
    after = unused.stop // page * page - whole.offset
    rest = replace(
        whole,
        offset=whole.offset + after,
        address=whole.address + after,
        physical=whole.physical + after,
        stored=whole.stored - after,
        size=whole.size - after,
    )
    whole.stored, whole.size = before, after
    segments.insert(segments.index(whole) + 1, rest)
