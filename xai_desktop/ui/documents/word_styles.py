"""The look of a Word report: its page, its footer and its named styles."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import docx
from babel.core import get_global, parse_locale
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from xai_desktop.catalogue import current_language
from xai_desktop.messages import tr
from xai_desktop.ui.theme import LIGHT

TABLE = "Report Table"
_FONT, _MARGIN = "Calibri", Mm(20)
_EAST_ASIAN_FONTS = {
    "Hans": "Microsoft YaHei",
    "Hant": "Microsoft JhengHei",
    "Jpan": "Yu Gothic",
    "Kore": "Malgun Gothic",
}
_PAPERS = {"A4": (210, 297), "Letter": (215.9, 279.4)}


class _Type(NamedTuple):
    """Sizes and spaces are in points."""

    size: float
    colour: str = LIGHT.text
    before: float = 0
    after: float = 5
    bold: bool = False


_PARAGRAPHS = {
    "Normal": _Type(10.5),
    "Title": _Type(24, after=4, bold=True),
    "Heading 1": _Type(16, before=20, after=6, bold=True),
    "Heading 2": _Type(12.5, before=14, after=4, bold=True),
    "Heading 3": _Type(11, before=10, after=3, bold=True),
    "toc 1": _Type(10, before=4, after=0, bold=True),
    "toc 2": _Type(9.5, after=0),
    "Caption": _Type(8.5, LIGHT.muted, 3, 6),
    "Footer": _Type(8.5, LIGHT.faint, after=0),
    "Kind": _Type(9, LIGHT.accent_text, after=0, bold=True),
    "Quiet": _Type(10, LIGHT.muted, after=3),
    "Answer": _Type(16, before=8, after=3, bold=True),
    "Why": _Type(11.5),
    "Doubt": _Type(11.5, LIGHT.bad, 6),
    "Finding": _Type(10.5, after=4),
    "Notice": _Type(9, LIGHT.warn, after=3),
    "Term": _Type(9, LIGHT.muted, after=4),
    "Figure": _Type(10.5, before=6, after=0),
    "Table Text": _Type(8.5, before=2, after=2),
    "Table Head": _Type(8.5, LIGHT.muted, 2, 2, bold=True),
    "After Table": _Type(4, after=0),
}
_TONES = ("toward", "away", "good", "warn", "bad")
_TABLE_LOOK = f"""<w:tblPr {nsdecls("w")}><w:tblBorders>
<w:bottom w:val="single" w:sz="4" w:space="0" w:color="{LIGHT.border_strong[1:]}"/>
<w:insideH w:val="single" w:sz="4" w:space="0" w:color="{LIGHT.border[1:]}"/></w:tblBorders>
<w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar>
</w:tblPr>"""


def blank_document(title: str, paper: str) -> Any:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, _PAPERS[paper])
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    page.footer_distance = Mm(10)
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # or Word opens it in “Compatibility Mode”
    _set_styles(document.styles)
    _set_language(document)
    stops = document.styles["Footer"].paragraph_format.tab_stops
    stops.clear_all()
    stops.add_tab_stop(Mm(_PAPERS[paper][0] - 2 * _MARGIN.mm), WD_TAB_ALIGNMENT.RIGHT)
    document.styles["toc 2"].paragraph_format.left_indent = Mm(5)
    foot = page.footer.paragraphs[0]
    foot.add_run(f"{title:.90}\t")
    numbering = tr("Page {page} of {pages}", page="\0PAGE\0", pages="\0NUMPAGES\0")
    for at, piece in enumerate(numbering.split("\0")):
        add_field(foot, piece, "1") if at % 2 else foot.add_run(piece)
    return document


def add_field(paragraph: Any, code: str, shown: str) -> Any:
    """Gives the run of what it shows until Word works it out."""
    run, field = paragraph.add_run(shown), OxmlElement("w:fldSimple", {qn("w:instr"): code})
    run.element.addprevious(field)
    field.append(run.element)
    return run


def bookmark(paragraph: Any, name: str, number: int) -> None:
    known = {qn("w:id"): str(number)}
    paragraph._p.append(OxmlElement("w:bookmarkStart", known | {qn("w:name"): name}))
    paragraph._p.append(OxmlElement("w:bookmarkEnd", known))


def add_contents(lines: Sequence[Any], anchors: Sequence[str]) -> None:
    """Makes them links in Word's own table of contents. Only Word knows their pages."""

    def mark(paragraph: Any, kind: str) -> Any:
        run = paragraph.add_run().element
        run.append(OxmlElement("w:fldChar", {qn("w:fldCharType"): kind}))
        return run

    texts = [line.runs for line in lines]
    mark(lines[0], "begin")
    (code := OxmlElement("w:instrText")).text = 'TOC \\o "1-2" \\h \\z'
    lines[0].add_run().element.append(code)
    mark(lines[0], "separate")
    for line, runs, anchor in zip(lines, texts, anchors, strict=True):
        line._p.append(link := OxmlElement("w:hyperlink", {qn("w:anchor"): anchor}))
        link.extend(run.element for run in runs)
    mark(lines[-1], "end")


def mark_row(row: Any, is_head: bool) -> None:
    """No row is split between pages, and a head is repeated on each."""
    marks = row._tr.get_or_add_trPr()
    marks.append(OxmlElement("w:cantSplit"))
    if is_head:
        marks.append(OxmlElement("w:tblHeader"))
        for cell in row.cells:
            shade = {qn("w:val"): "clear", qn("w:fill"): LIGHT.sunken[1:]}
            cell._tc.get_or_add_tcPr().append(OxmlElement("w:shd", shade))
            cell.vertical_alignment = 3  # at the bottom


def _set_language(document: Any) -> None:
    """Word checks the spelling by it, and chooses the forms of Chinese characters."""
    language, region, script, *_ = parse_locale(tag := current_language().tag)
    likely = get_global("likely_subtags")
    _, usual_region, usual_script, *_ = parse_locale(likely.get(tag) or likely.get(language, tag))
    name = "-".join(filter(None, [language, region or usual_region]))
    document.core_properties.language = name
    [defaults] = document.styles.element.xpath("w:docDefaults/w:rPrDefault/w:rPr")
    # Word marks the Latin and the East Asian text of one run apart.
    face = _EAST_ASIAN_FONTS.get(script or usual_script or "")
    defaults.find(qn("w:lang")).set(qn("w:eastAsia" if face else "w:val"), name)
    if face:
        fonts = defaults.find(qn("w:rFonts"))
        del fonts.attrib[qn("w:eastAsiaTheme")]
        fonts.set(qn("w:eastAsia"), face)
        fonts.set(qn("w:hint"), "eastAsia")  # for the quotation marks that both scripts share


def _set_styles(styles: Any) -> None:
    for name, look in _PARAGRAPHS.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = _FONT, Pt(look.size), look.bold
        font.color.rgb = RGBColor.from_string(look.colour[1:])
        spacing.space_before, spacing.space_after = Pt(look.before), Pt(look.after)
        spacing.line_spacing = 1.05
    styles["Figure"].paragraph_format.keep_with_next = True
    for name in ("Caption", "Finding"):
        styles[name].paragraph_format.keep_together = True
    for name in ("aside", "struck", *_TONES):
        font = styles.add_style(name.capitalize(), WD_STYLE_TYPE.CHARACTER).font
        font.bold, font.strike = name in _TONES or None, name == "struck" or None
        font.color.rgb = RGBColor.from_string(LIGHT.ink(name if name in _TONES else "faint")[1:])
    styles.add_style(TABLE, WD_STYLE_TYPE.TABLE).element.append(parse_xml(_TABLE_LOOK))
