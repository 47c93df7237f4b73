"""Makes a 64-bit Windows library's file smaller. All that is kept loads at the same address."""

import struct
from dataclasses import astuple, dataclass, replace

MAGIC = b"MZ"
_SECTION = struct.Struct("<8sIIII12sI")
_PAGE = 4096
# From the start of the optional header.
_HEADERS_SIZE, _CHECKSUM, _SIGNATURE, _DEBUG = 60, 64, 144, 160


@dataclass
class _Section:
    name: bytes
    size: int
    address: int
    stored: int
    offset: int
    unused: bytes
    flags: int


def section(library: bytes, name: bytes) -> range:
    """Where that section is in the file; empty if there is none. A name keeps eight letters."""
    for each in _sections(library)[2]:
        if each.name.rstrip(b"\0") == name[:8]:
            return range(each.offset, each.offset + each.stored)
    return range(0)


def without(library: bytes, unused: range) -> bytes:
    """Less the whole pages of `unused`, which load as zeros."""
    if not unused:
        return library
    optional, table, sections = _sections(library)
    if struct.unpack_from("<I", library, optional + _SIGNATURE)[0]:
        raise ValueError("The library is signed, and a change would break its signature.")
    (whole,) = (each for each in sections if 0 <= unused.start - each.offset < each.stored)
    before = -((whole.offset - unused.start) // _PAGE) * _PAGE
    after = (min(unused.stop - whole.offset, whole.size) - 1) // _PAGE * _PAGE
    gap = range(whole.offset + before, whole.offset + after)
    rest = replace(
        whole,
        size=whole.size - after,
        address=whole.address + after,
        stored=whole.stored - after,
        offset=gap.stop,
    )
    whole.stored, whole.size = before, after
    sections.insert(sections.index(whole) + 1, rest)

    def moved(offset: int) -> int:
        return offset - len(gap) if offset >= gap.stop else offset

    made = bytearray(library)
    end = table + len(sections) * _SECTION.size
    (room,) = struct.unpack_from("<I", library, optional + _HEADERS_SIZE)
    if end > room or any(library[end - _SECTION.size : end]):
        raise ValueError("The library's header has no room for another section.")
    made[table:end] = b"".join(
        _SECTION.pack(*astuple(replace(each, offset=moved(each.offset) if each.stored else 0)))
        for each in sections
    )
    struct.pack_into("<H", made, optional - 18, len(sections))
    # Both are optional, and would now be wrong: the second holds places in the file.
    struct.pack_into("<I", made, optional + _CHECKSUM, 0)
    struct.pack_into("<II", made, optional + _DEBUG, 0, 0)
    del made[gap.start : gap.stop]
    return bytes(made)


def _sections(library: bytes) -> tuple[int, int, list[_Section]]:
    """Where the optional header and the table of sections start, and that table."""
    optional = struct.unpack_from("<I", library, 0x3C)[0] + 24
    count, length = struct.unpack_from("<H12xH", library, optional - 18)
    table = optional + length
    rows = _SECTION.iter_unpack(library[table : table + count * _SECTION.size])
    return optional, table, [_Section(*fields) for fields in rows]
