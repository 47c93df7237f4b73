"""Numbering the distinct keys, each of which is below a known `span`."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, part

TABLE_PLACES = 32  # for each key
_FREE = np.uint32(2**32 - 1)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


@part
def number(keys: Array, span: int, table: Array, ids: Array, firsts: Array) -> int:
    """In order of appearance; `firsts` are those appearances. Returns how many there are."""
    count = 0
    if span <= TABLE_PLACES * len(keys):
        for at in range(span):
            table[at] = _FREE
        for at in range(len(keys)):
            firsts[np.uint32(count)], found = at, min(table[keys[at]], count)
            table[keys[at]] = ids[at] = found
            count += found == count
        return count
    width = 3
    while 1 << width < 4 * len(keys):
        width += 1
    for at in range((1 << width) + len(keys)):  # a search may run past the end
        table[at] = _FREE
    for at in range(len(keys)):
        key = keys[at]
        place = key * _SCRAMBLE >> np.uint64(64 - width)
        while table[place] != _FREE and keys[firsts[table[place]]] != key:
            place += np.uint64(1)
        firsts[np.uint32(count)], found = at, min(table[place], count)
        table[place] = ids[at] = found
        count += found == count
    return count


@part
def make_room(keys: Array, span: int, radix: int, table: Array, ids: Array, firsts: Array) -> int:
    """The keys' span with one more digit. They are renumbered first if it would overflow."""
    if float(span) * radix > 2.0**62:
        span = number(keys, span, table, ids, firsts)
        for at in range(len(keys)):
            keys[at] = ids[at]
    return span * radix
