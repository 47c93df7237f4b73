"""Makes the Chinese in Qt's PDFs searchable.

A font draws a character such as 大 and the radical ⼤ with one glyph. Qt names a glyph by its
lowest code, the radical's, so a search for the character would find nothing.
"""

import re
from functools import cache

from PySide6.QtGui import QTextLayout

from xai_desktop.ui.theme import font

_RADICALS, _CHARACTERS = range(0x2E80, 0x2FE0), range(0x4E00, 0xA000)
_CODES = re.compile(rb"(?m)^(<\w{4}> <\w{4}> \[)([<>\w ]+)(?=\]$)")  # a line of a ToUnicode map
_RADICAL = re.compile(rb"<2[EF]\w\w>")


def searchable(pdf: bytes) -> bytes:
    """Each code keeps its length, so the file's offsets hold."""

    def character(radical: re.Match[bytes]) -> bytes:
        return _twins().get(radical[0], radical[0])

    return _CODES.sub(lambda line: line[1] + _RADICAL.sub(character, line[2]), pdf)


@cache
def _twins() -> dict[bytes, bytes]:
    """For each radical, the character with the same glyph."""
    # The face that Qt draws with, which is another if the system lacks the one that is asked for.
    line = QTextLayout(chr(_CHARACTERS[0]), font(language="zh"))
    line.beginLayout()
    line.createLine()
    line.endLayout()
    face = line.glyphRuns()[0].rawFont()

    def glyphs_of(codes: range) -> dict[bytes, int]:
        glyphs = face.glyphIndexesForString("".join(map(chr, codes)))
        return {
            b"<%04X>" % code: glyph for code, glyph in zip(codes, glyphs, strict=False) if glyph
        }

    drawn = {glyph: code for code, glyph in glyphs_of(_CHARACTERS).items()}
    return {code: drawn.get(glyph, code) for code, glyph in glyphs_of(_RADICALS).items()}
