"""A report's elements in the part of HTML that Qt and browsers both know."""

from collections.abc import Sequence
from html import escape

from xai_desktop.engine.direction import isolate
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Illustration,
    Paragraph,
    Plates,
    TableOfContents,
    Text,
    TextTable,
    inlines,
    label_of,
)
from xai_desktop.ui.theme import LIGHT

STYLE = f"""
p {{ margin-top: 3px; margin-bottom: 0; }}
b {{ font-weight: 600; }}
table {{ margin-top: 6px; border-collapse: collapse; font-size: 11px; }}
td {{ border-bottom: 1px solid {LIGHT.border}; vertical-align: top; }}
th {{ border-bottom: 1px solid {LIGHT.faint}; vertical-align: bottom; font-weight: 600;
  color: {LIGHT.muted}; }}
.h0 {{ font-size: 26px; font-weight: 600; margin-top: 0; }}
.h1 {{ font-size: 18px; font-weight: 600; margin-top: 0; }}
.h2 {{ font-size: 14px; font-weight: 600; margin-top: 0; }}
.h3 {{ font-size: 12px; font-weight: 600; margin-top: 0; }}
.kind {{ font-size: 11px; font-weight: 600; letter-spacing: 1px; color: {LIGHT.accent_text}; }}
.body, .finding {{ margin-top: 5px; }}
.quiet {{ color: {LIGHT.muted}; }}
.answer {{ font-size: 20px; font-weight: 600; margin-top: 12px; }}
.why {{ font-size: 14px; margin-top: 4px; }}
.term {{ font-size: 11px; margin-top: 5px; color: {LIGHT.muted}; }}
.caption {{ font-size: 10px; margin-top: 6px; color: {LIGHT.muted}; }}
.doubt {{ font-size: 14px; margin-top: 8px; margin-bottom: 6px; color: {LIGHT.bad}; }}
.notice {{ font-size: 11px; color: {LIGHT.warn}; }}
"""
_INDENTED = '<div style="margin-left: 12px">{}</div>'
_TAGS = {
    "": "{}",
    "strong": "<b>{}</b>",
    "aside": f'<span style="color: {LIGHT.faint}">{{}}</span>',
    "struck": f'<s style="color: {LIGHT.faint}">{{}}</s>',
} | {
    tone: f'<b style="color: {LIGHT.ink(tone)}">{{}}</b>'
    for tone in ("toward", "away", "good", "warn", "bad")
}


def markup(element: Element, for_qt: bool = False) -> str:
    """Of an illustration, only the caption."""
    if isinstance(element, Heading):
        # Qt sizes headings by its own steps, whatever the style says.
        tag = "p" if for_qt else f"h{element.level + 1}"
        return f'<{tag} class="h{element.level}">{_text(element.text)}</{tag}>'
    if isinstance(element, TableOfContents):
        return "".join(
            f'<p class="toc{each.level}"><a href="#{each.anchor}">{_text(each.text)}</a></p>'
            for each in element.headings
        )
    if isinstance(element, Paragraph):
        how = 'dir="auto" style="white-space: pre-wrap"'
        return f'<p class="{element.voice}" {how}>{_text(element.text)}</p>'
    if isinstance(element, Plates):
        tags = (
            f'<img alt="{escape(each.description)}" width="{each.width}" height="{each.height}" '
            f'src="data:image/png;base64,{each.png}">'
            for each in element.plates
        )
        return f"<p>{' '.join(tags)}</p>"
    return _caption(element) + (_table(element) if isinstance(element, TextTable) else "")


def _caption(element: Illustration | TextTable) -> str:
    label = f"<b>{label_of(element)} {element.number}.</b>"
    return f'<p class="caption">{label} {_text(element.caption)}</p>' * bool(element.caption)


def _table(table: TextTable) -> str:
    def cell(tag: str, at: int, text: Text) -> str:
        width, side = (
            table.shares[at] / sum(table.shares),
            "right" if at in table.numeric else "left",
        )
        lines = "<br>".join(_text(text).splitlines())
        inner = _INDENTED.format(lines) if table.is_indented(at) else lines
        return f'<{tag} width="{width:.0%}" align="{side}">{inner}</{tag}>'

    def line(tag: str, texts: Sequence[Text]) -> str:
        return f"<tr>{''.join(cell(tag, *each) for each in enumerate(texts))}</tr>"

    head = f"<thead>{line('th', table.head)}</thead>" if table.head else ""
    body = head + "".join(line("td", row) for row in table.rows)
    return f'<table width="100%" cellspacing="0" cellpadding="3">{body}</table>'


def _text(text: Text) -> str:
    return "".join(
        _TAGS[each.emphasis].format(escape(isolate(each.text))) for each in inlines(text)
    )
