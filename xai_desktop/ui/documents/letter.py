"""Letters on paper."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice

from PySide6.QtGui import QTextBlock, QTextCursor, QTextFormat

from xai_desktop.lending.letter import Letter
from xai_desktop.messages import tr
from xai_desktop.ui.documents.pages import Pages, pdf_steps
from xai_desktop.ui.theme import LIGHT
from xai_desktop.workspace.disk import write_file

_UNDER_A_HEADING, _LEAST_ON_A_PAGE = 80, 100  # px
_FLAG = QTextFormat.PageBreakFlag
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


class LetterPages(Pages):
    """No page ends on a heading or inside a short paragraph, or holds only the signature."""

    def __init__(self, html: str, letter: Letter) -> None:
        # Qt draws what follows a table, such as a rule, inside its last cell if that is empty.
        html = re.sub(r"(<td\b[^<>]*>)\s*(?=</td>)", r"\1&nbsp;", html)
        super().__init__(
            html,
            letter.paper,
            style=_STYLE,
            rtl=letter.direction == "rtl",
            mark=letter.mark,
            language=letter.language,
        )
        if len(self) > 1:
            self._keep_together()

    def _keep_together(self) -> None:
        height, headings, moved = self._area.height(), [], []
        for block in map(self._text.findBlockByNumber, range(self._text.blockCount())):
            if QTextCursor(block).currentTable():
                continue
            top, bottom = self._span(block)
            if block.blockFormat().headingLevel() > 1:
                headings.append(block)
                bottom += _UNDER_A_HEADING
            if top // height != bottom // height and bottom - top < height / 4:
                follows_heading = headings and headings[-1] == block.previous()
                moved.append(headings[-1] if follows_heading else block)
                _break_before(moved[-1], _FLAG.PageBreak_AlwaysBefore)
        last_page = (len(self) - 1) * height
        is_bare = self._span(self._text.lastBlock())[1] - last_page < _LEAST_ON_A_PAGE
        if is_bare and headings and 0 < last_page - self._span(headings[-1])[0] < height / 2:
            for block in moved:
                if block.position() > headings[-1].position():
                    _break_before(block, _FLAG.PageBreak_Auto)
            _break_before(headings[-1], _FLAG.PageBreak_AlwaysBefore)

    def _span(self, block: QTextBlock) -> tuple[float, float]:
        """By its lines: a block that was pushed to the next page still starts on this one."""
        top, lines = self._text.documentLayout().blockBoundingRect(block).top(), block.layout()
        if not lines.lineCount():
            return top, top
        return top + lines.lineAt(0).y(), top + lines.lineAt(lines.lineCount() - 1).y()


def _break_before(block: QTextBlock, policy: QTextFormat.PageBreakFlag) -> None:
    form = block.blockFormat()
    form.setPageBreakPolicy(policy)
    QTextCursor(block).setBlockFormat(form)


def copies_of(letter: Letter) -> list[Pages]:
    """The applicant's, and the co-applicant's if there is one."""
    htmls = [letter.html, *[letter.co_html] * bool(letter.co_html)]
    return [LetterPages(html, letter) for html in htmls]


def letter_steps(
    letters: Sequence[Letter], write: Callable[[bytes], object]
) -> Iterator[list[str]]:
    """Makes one PDF. After each letter, yields the characters in it that no font has."""
    painted = pdf_steps(chain.from_iterable(map(copies_of, letters)), write, letters[0].title)
    with closing(painted):  # type: ignore[type-var]
        for letter in letters:
            copies = islice(painted, 1 + bool(letter.co_html))
            yield [character for pages in copies for character in pages.unprintable()]
        next(painted, None)  # which writes


def save_steps(letters: Sequence[Letter], path: str | os.PathLike[str]) -> Iterator[list[str]]:
    return letter_steps(letters, partial(write_file, path))


def font_warning(unprintable: Iterable[str]) -> str:
    if not (letters := sorted(set(unprintable))):
        return ""
    return tr(
        "No font on this computer has {characters:listing}, so they print as boxes. Install a "
        "font for this script, such as Noto Sans, and start again.",
        characters=[f"{c} (U+{ord(c):04X})" for c in letters],
    )
