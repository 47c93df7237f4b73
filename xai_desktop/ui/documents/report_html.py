"""A report as one HTML file that needs nothing else."""

import base64
from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator

from xai_desktop.catalogue import current_language
from xai_desktop.engine.steps import Work
from xai_desktop.messages import tr
from xai_desktop.paths import resource
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Illustration,
    Manuscript,
    TableOfContents,
)
from xai_desktop.ui.documents.markup import STYLE, markup
from xai_desktop.ui.theme import LIGHT

_SCREEN_STYLE = f"""
body {{ font: 13px/1.5 Inter, system-ui, sans-serif; color: {LIGHT.text};
  background: {LIGHT.window}; margin: 0; padding: 24px 12px; overflow-wrap: anywhere; }}
main {{ max-width: 800px; margin: auto; padding: 40px 5%; background: {LIGHT.surface};
  border: 1px solid {LIGHT.border}; border-radius: 12px; }}
section {{ margin-bottom: 32px; break-inside: avoid; }}
h1, h2, h3, h4 {{ margin-bottom: 0; }}
.h1 {{ font-size: 20px; }}
.h2 {{ font-size: 16px; }}
.h3 {{ font-size: 14px; }}
* + .h2, * + .h3 {{ margin-top: 16px; }}
table, .caption {{ font-size: 12px; font-variant-numeric: tabular-nums; }}
svg {{ display: block; width: 100%; height: auto; margin-top: 12px; }}
a {{ color: inherit; text-decoration: none; }}
a:hover {{ text-decoration: underline; }}
.toc1 {{ font-weight: 600; margin-top: 8px; }}
.toc2 {{ margin-left: 16px; }}
summary {{ color: {LIGHT.accent_text}; cursor: pointer; margin-top: 8px; }}
details td {{ padding: 3px 16px 3px 0; }}
@media print {{ body {{ background: none; }} main {{ border: 0; }} details {{ display: none; }} }}
"""
_SEALED = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"


def html_steps(manuscript: Manuscript) -> Work[Callable[[], bytes]]:
    sections = []
    listed = {each for it in manuscript if isinstance(it, TableOfContents) for each in it.headings}
    for part in manuscript.parts:
        headings = (each for each in part.elements if isinstance(each, Heading))
        marks = "".join(f'<span id="{each.anchor}"></span>' for each in headings if each in listed)
        sections.append(f"{marks}<section>{''.join(map(_shown, part.elements))}</section>")
        yield None
    return partial(_page, "\n".join(sections), manuscript.title)


def _page(sections: str, title: str) -> bytes:
    fonts = "".join(
        f"@font-face {{ font-family: Inter; font-weight: {weight}; src: url(data:font/otf;base64,"
        f"{base64.b64encode(resource('fonts', f'Inter-{name}.otf').read_bytes()).decode()}); }}\n"
        for name, weight in (("Regular", 400), ("SemiBold", 600))
    )
    language = current_language().tag.replace("_", "-")
    page = (
        f'<!doctype html>\n<html lang="{language}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_SEALED}">'
        f"<title>{escape(title)}</title><style>{STYLE}{_SCREEN_STYLE}{fonts}</style></head>\n"
        f"<body><main>\n{sections}\n</main></body></html>\n"
    )
    return page.encode(errors="replace")


def _shown(element: Element) -> str:
    if not isinstance(element, Illustration):
        return markup(element)
    chart = element.chart
    output, drawing, size = QBuffer(), QSvgGenerator(), chart.export_size()
    drawing.setOutputDevice(output)
    drawing.setResolution(QPicture().logicalDpiX())
    drawing.setViewBox(QRectF(0, 0, size.width(), size.height()))
    drawing.setTitle(chart.accessibleName())
    with QPainter(drawing) as painter:
        chart.paint_into(painter, drawing.viewBoxF())
    svg = bytes(output.data().data()).decode()
    rows = ("".join(f"<td>{escape(each)}</td>" for each in row) for row in chart.table())
    numbers = "".join(f"<tr>{row}</tr>" for row in rows)
    summary = escape(tr("As a table"))
    table = f"<details><summary>{summary}</summary><table>{numbers}</table></details>"
    return svg[svg.index("<svg") :] + markup(element) + table
