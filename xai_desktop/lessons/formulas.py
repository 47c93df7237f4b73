"""The lessons' formulas: their words for the catalogues, and their drawings."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

from xai_desktop.errors import XaiError

_WORDS = re.compile(r"(?<=\\text\{)[^{}]*[^{}\s](?=\s*\})")
_LATEX = re.compile(r"[\\{}$%&#^_~<>]")
_SQUARE = 0.75  # the type's size in ziamath's ems, which are a third too long
_ASCENT = 0.88  # of a Chinese character's square, above the baseline


def with_words(formula: str, reword: Callable[[str], object]) -> str:
    """Only what stands in `\\text{…}` is reworded, and never into more LaTeX."""

    def reworded(english: re.Match[str]) -> str:
        words = reword(english[0])
        return words if isinstance(words, str) and not _LATEX.search(words) else english[0]

    return _WORDS.sub(reworded, formula)


@cache
def typeset(formula: str) -> str:
    """A LaTeX formula as SVG in the colour "black", for type of 18 pixels.

    It is all outlines, but for letters that the mathematical font lacks, such as Chinese.
    Those are text in the font "serif".
    """
    import ziamath  # slow to import

    ziamath.config.svg2 = False  # Qt reads no symbols
    ziamath.config.precision = 2
    try:
        math = ziamath.Latex(formula, size=18)
        lacking = _leave_room(math.mathml, lambda letter: bool(math.font.glyphindex(letter)))
        drawing = (ziamath.Math(math.mathml, size=18) if lacking else math).svgxml()
    except Exception as error:  # it raises all kinds, and says little
        raise XaiError(
            "The formula “{formula}” cannot be set. Check its braces.", formula=formula
        ) from error
    for room in drawing.findall(".//rect"):
        if letters := lacking.get(room.get("fill", "")):
            _write_in(room, letters)
    return tostring(drawing, encoding="unicode")


def _leave_room(mathml: Element, has_glyph: Callable[[str], bool]) -> dict[str, str]:
    """Puts a box in the place of each run of lacking letters. Gives the runs, by the box's fill."""
    lacking: dict[str, str] = {}
    for words in mathml.findall(".//mtext"):
        if all(map(has_glyph, text := words.text or "")):
            continue
        words.tag, words.text = "mrow", None
        for is_known, run in groupby(text, has_glyph):
            letters, fill = "".join(run), f"letters{len(lacking)}"
            if is_known:
                SubElement(words, "mtext").text = letters
                continue
            lacking[fill] = letters
            sides = {"width": len(letters), "height": _ASCENT, "depth": 1 - _ASCENT}
            box = {side: f"{_SQUARE * squares}em" for side, squares in sides.items()}
            SubElement(words, "mspace", box, mathbackground=fill)
    return lacking


def _write_in(room: Element, letters: str) -> None:
    left, top, width, size = (float(room.attrib[each]) for each in ("x", "y", "width", "height"))
    room.tag, room.text = "text", letters
    room.attrib = {
        "x": f"{left + width / 2:.2f}",
        "y": f"{top + _ASCENT * size:.2f}",
        "text-anchor": "middle",
        "font-family": "serif",
        "font-size": f"{size:.2f}",
        "fill": "black",
    }
