"""Takes items out of the data that is linked into one of ICU's libraries."""

import re
import struct
from itertools import pairwise


def keeping(library: bytes, wanted: re.Pattern[bytes]) -> tuple[bytes, range]:
    """The library with only those items, moved to the front, and the bytes that this frees."""
    header = library.index(b"CmnD") - 12
    start = header + struct.unpack_from("<H", library, header)[0]
    (count,) = struct.unpack_from("<I", library, start)
    entries = list(struct.iter_unpack("<II", library[start + 4 : start + 4 + 8 * count]))

    # An item ends where the next starts. So the last one's length is unknown, and it stays put.
    items = []
    for (name_at, data_at), (_, next_at) in pairwise(entries):
        name = _name(library, start + name_at)
        if wanted.search(name.partition(b"/")[2]):
            items.append((name, library[start + data_at : start + next_at]))
    last_name, last_at = _name(library, start + entries[-1][0]), entries[-1][1]

    names_at = 4 + 8 * (len(items) + 1)
    names = b"".join(name for name, _ in items) + last_name
    names += bytes(-(names_at + len(names)) % 16)
    table, data_at = struct.pack("<I", len(items) + 1), names_at + len(names)
    for name, data in items:
        table += struct.pack("<II", names_at, data_at)
        names_at, data_at = names_at + len(name), data_at + len(data)
    table += struct.pack("<II", names_at, last_at)

    front = library[:start] + table + names + b"".join(data for _, data in items)
    freed = range(len(front), start + last_at)
    return front + bytes(len(freed)) + library[freed.stop :], freed


def _name(library: bytes, at: int) -> bytes:
    return library[at : library.index(0, at) + 1]
