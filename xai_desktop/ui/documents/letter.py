"""Letters on paper."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from xai_desktop.lending.letter import Letter
from xai_desktop.ui.documents.pages import Pages, pdf_steps
from xai_desktop.ui.theme import LIGHT
from xai_desktop.wording import listing
from xai_desktop.workspace.disk import write_file

# Templates may use these classes, so they are kept for good.
_STYLE = f"""
h1, h2 {{ font-weight: 600; }}
h1 {{ font-size: large; margin-top: 18px; margin-bottom: 10px; }}
h2 {{ font-size: medium; margin-top: 16px; margin-bottom: 4px; color: {LIGHT.accent_text}; }}
p {{ margin-top: 7px; margin-bottom: 0; line-height: 106%; }}
ol, ul {{ margin-top: 4px; margin-bottom: 0; }}
li {{ margin-top: 5px; }}
b {{ font-weight: 600; }}
hr {{ background-color: {LIGHT.border_strong}; }}
.lender {{ font-size: 20px; font-weight: 600; }}
.quiet {{ color: {LIGHT.muted}; }}
.fact {{ font-size: 12px; }}
.small {{ font-size: 11px; margin-top: 16px; }}
.closing {{ margin-top: 16px; }}
"""


def pages_of(letter: Letter) -> Pages:
    rtl = letter.direction == "rtl"
    # Qt draws what follows a table, such as a rule, inside its last cell if that is empty.
    html = re.sub(r"(<td\b[^<>]*>)\s*(?=</td>)", r"\1&nbsp;", letter.html)
    return Pages(html, letter.paper, style=_STYLE, rtl=rtl, mark=letter.mark)


def letter_steps(
    letters: Sequence[Letter], write: Callable[[bytes], object]
) -> Iterator[list[str]]:
    """Makes one PDF. After each letter, yields the characters in it that no font has."""
    for pages in pdf_steps(map(pages_of, letters), write, letters[0].title):
        yield pages.unprintable()


def save_steps(letters: Sequence[Letter], path: str | os.PathLike[str]) -> Iterator[list[str]]:
    return letter_steps(letters, partial(write_file, path))


def font_warning(unprintable: Iterable[str]) -> str:
    if not (letters := sorted(set(unprintable))):
        return ""
    return (
        f"No font on this computer has {listing(f'{c} (U+{ord(c):04X})' for c in letters)}, so "
        "they print as boxes. Install a font for this script, such as Noto Sans, and start again."
    )
