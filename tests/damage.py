"""The one way to damage a file, for the property tests of every reader.

`DAMAGE_TIMES=50 pytest tests/damaged` tries fifty times as many copies of each.
"""

import io
import json
import math
import os
import re
import tomllib
import zipfile
from contextlib import suppress

import tomli_w
from hypothesis import given, note, settings
from hypothesis import strategies as st

from xai_desktop import XaiError

TIMES = int(os.environ.get("DAMAGE_TIMES", "1"))
_NUMBERS = (-1, -7, 0, 1, 2, 3, 5, 99, 70_000, 2**31 - 1, 2**32, 10**20, 0.5, 1e308)
_ODD_NUMBERS = (*_NUMBERS, math.nan, math.inf, -math.inf)
_ODD_VALUES = (None, True, "", "x", "\0", "{x}", "1", [], [[]], [None], ["x"], {}, {"x": 1})
_NUMBER = re.compile(rb"(?<![\d.])-?\d+(\.\d+)?(e[-+]?\d+)?")
_PIECES = (rb"[^\n]*\n", rb"<[^<>]*>", rb' [\w:-]+="[^"]*"', rb"\w+", rb"[^\w\s]")


def check_damaged(path, content, use, examples=30, reseal=None):
    """`use(path)` works for `content`, and for damaged copies it works or raises `XaiError`.

    `reseal` puts a zip's checksums right, so that the damage gets past them.
    """
    path.write_bytes(content)
    use(path)

    @settings(max_examples=examples * TIMES)
    @given(st.randoms(use_true_random=True))
    def check(random):
        copy, how = damaged(content, random, reseal)
        note(how)
        path.write_bytes(copy)
        with suppress(XaiError):
            use(path)

    check()


def damaged(content, random, reseal=None):
    """A damaged copy, and what was done to it."""
    if content.startswith(b"PK\3\4") and random.random() < 0.85:
        return _in_a_member(content, random, reseal)
    ways = [_in_bytes]
    with suppress(UnicodeError):
        text = content.decode()
        ways += [_in_text] * 2
        for parse, write in ((json.loads, _as_json), (tomllib.loads, _as_toml)):
            with suppress(ValueError):
                if (tree := parse(text)) and isinstance(tree, dict | list):
                    ways += [lambda _, random, t=tree, w=write: _in_structure(t, w, random)] * 8
    return random.choice(ways)(content, random)


def _in_bytes(content, random):
    size = len(content)
    # Headers and indexes lie at the two ends.
    near = random.randrange(min(size, 100))
    at = random.choice([near, size - 1 - near, *random.choices(range(size), k=4)])
    source, length = random.randrange(size), random.choice([1, 4, 40])
    how, new, lost = random.choice(
        [
            ("cut", b"", size),
            *[("flipped", bytes([content[at] ^ 1 << random.randrange(8)]), 1)] * 3,
            ("overwritten", random.choice([b"\0", b"\xff", b"\x7f"]) * length, length),
            ("shortened", b"", length),
            ("spliced", content[source : source + length], random.choice([0, length])),
        ]
    )
    return content[:at] + new + content[at + lost :], f"{how} at byte {at}: {new!r}"


def _in_text(content, random):
    """Another number; or a line, tag, attribute, word or mark lost, doubled or swapped."""
    pattern = random.choice([_NUMBER] * 5 + list(_PIECES))
    found = list(re.finditer(pattern, content))
    if not found:
        return _in_bytes(content, random)
    piece, other = random.choices(found, k=2)
    choices = _ODD_NUMBERS if pattern is _NUMBER else ()
    new = random.choice([b"", piece[0] * 2, other[0], *(str(each).encode() for each in choices)])
    around = content[max(piece.start() - 30, 0) : piece.start()]
    how = f"after {around!r}, {piece[0][:60]!r} became {new[:60]!r}"
    return content[: piece.start()] + new + content[piece.end() :], how


def _in_structure(tree, write, random):
    """A key or item lost, doubled, of the wrong type, or pointing elsewhere, as in a cycle."""
    places = {}
    for holder, key, trail in _places(tree, ""):  # so that long lists do not get all the damage
        places.setdefault(trail, []).append((holder, key))
    trail = random.choice(list(places))
    holder, key = random.choice(places[trail])
    old, choice = holder[key], random.random()
    if choice < 0.15:
        del holder[key]
        return write(tree), f"{trail} ({key}) was lost"
    if choice < 0.4:
        new = random.choice(_ODD_VALUES + _ODD_NUMBERS)
    elif isinstance(old, list):
        new = random.choice([[], old[1:], old[:-1], old + old[-1:], old[::-1]])
    elif isinstance(old, str):
        number = str(random.choice(_ODD_NUMBERS))
        new = number if old.isdigit() else _in_text(old.encode() or b" ", random)[0].decode("l1")
    else:
        new = random.choice(_ODD_NUMBERS)
    holder[key] = new
    return write(tree), f"{trail} ({key}) went from {old!r:.60} to {new!r:.60}"


def _places(holder, trail):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        below = f"{trail}.{key}" if isinstance(holder, dict) else f"{trail}[]"
        yield holder, key, below
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key], below)


def _as_json(tree):
    return json.dumps(tree, separators=(",", ":")).encode()


def _as_toml(tree):
    for holder, key, _ in _places(tree, ""):
        if holder[key] is None:  # TOML has none
            holder[key] = False
    return tomli_w.dumps(tree).encode()


def _in_a_member(content, random, reseal):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    filled = [name for name in members if members[name]]
    name = random.choices(filled, [min(len(members[name]), 5000) + 500 for name in filled])[0]
    if random.random() < 0.08:
        del members[name]
        how = "lost"
    else:
        members[name], how = damaged(members[name], random)
    if reseal:
        reseal(members, name)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for each, member in members.items():
            archive.writestr(each, member)
    return packed.getvalue(), f"{name}: {how}"
