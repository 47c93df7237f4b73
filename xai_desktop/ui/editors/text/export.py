"""The shaded text as a page that stands alone. One piece of HTML serves every format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from itertools import pairwise
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QWidget

from xai_desktop.catalogue import current_language
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.neighborhoods.words import Span
from xai_desktop.engine.results import Attribution, Part
from xai_desktop.errors import XaiError
from xai_desktop.messages import joined, tr
from xai_desktop.ui.charts import export
from xai_desktop.ui.charts.labels import (
    Amounts,
    describe,
    direction,
    has_margin,
    quantity,
    weight_rows,
)
from xai_desktop.ui.editors.text.legend import effect_words
from xai_desktop.ui.editors.text.shading import has_figure, is_clear, opacity
from xai_desktop.ui.theme import LIGHT, font
from xai_desktop.ui.widgets import InlineMessage, isolate
from xai_desktop.ui.widgets.file_filters import save_filters
from xai_desktop.ui.widgets.save_dialog import ask_for_path, write_for
from xai_desktop.workspace.text.passage import Passage, touching

_WIDTH, _MARGIN, _TALLEST = 808, 24, 8000
_STYLE = f"""
body {{ color: {LIGHT.text}; }}
h1 {{ font-size: 18px; font-weight: 600; margin: 0; }}
p {{ font-size: 13px; color: {LIGHT.muted}; margin: 6px 0 0 0; }}
p.text {{ font-size: 18px; color: {LIGHT.text}; line-height: 170%; white-space: pre-wrap; }}
p.text span, p.text s, p.text u, p.text sup {{ font-size: 18px; }}
p.text, p.key {{ margin-top: 18px; }}
p.notice {{ color: {LIGHT.warn}; }}
s {{ color: {LIGHT.muted}; }}
"""
_IN_A_BROWSER = f"""
body {{ font-family: system-ui, sans-serif; max-width: 760px; margin: 24px auto; padding: 0 24px; }}
body {{ background: white; overflow-wrap: anywhere; print-color-adjust: exact; }}
span {{ border-radius: 4px; }}
p.text sup {{ font-size: 12px; line-height: 0; user-select: none; }}
u {{ text-decoration: underline 2px {LIGHT.good}; text-underline-offset: 6px; }}
table {{ border-collapse: collapse; margin-top: 24px; font-size: 13px; }}
td, th {{ border-bottom: 1px solid {LIGHT.border}; padding: 4px 24px 4px 0; text-align: left; }}
td {{ font-variant-numeric: tabular-nums; }}
"""


@dataclass(frozen=True)
class ShadedText:
    passage: Passage
    result: Attribution
    ruled: Collection[Span] = ()  # in the certified anchor, or held

    @property
    def title(self) -> str:
        return tr("The text, shaded by {method}", method=METHODS[self.result.method].title)

    def ask_and_save(self, asker: QWidget, message: InlineMessage) -> None:
        filters = save_filters((tr("Web page"), ".html")) | export.filters()
        path = ask_for_path(asker, tr("Save the shaded text"), tr("Shaded text"), filters)
        if not path:
            return
        saved = partial(message.show_message, tr("Saved “{name}”.", name=path.name))
        failed = partial(message.show_message, level="error")
        try:
            write_for(asker, path, self.encoded(path), saved, failed)
        except XaiError as error:
            failed(str(error))

    def encoded(self, path: Path) -> bytes:
        """In the format that the name of `path` says."""
        if path.suffix.lower() in (".html", ".htm"):
            return self.html().encode(errors="replace")
        if path.suffix.lower() not in export.filters().values():
            raise XaiError(
                "The text cannot be saved as “{name}”. End the name in .html, .png, .svg or .pdf.",
                name=path.name,
            )
        return export.encoded(self._page(), path)

    def html(self) -> str:
        """With each weight and its interval in a table."""
        head, *rows = weight_rows(self.result, Amounts.of(self.result))
        lines = [_row("th", head), *(_row("td", row) for row in rows)]
        language = current_language().tag.replace("_", "-")
        return (
            f'<!DOCTYPE html>\n<html lang="{language}"><head><meta charset="utf-8">\n'
            f"<title>{escape(self.title)}</title>\n<style>{_STYLE}{_IN_A_BROWSER}</style></head>\n"
            f"<body>\n{self._body()}\n<table>\n{''.join(lines)}</table>\n</body></html>\n"
        )

    def _page(self) -> export.ChartPage:
        scene, face = pg.GraphicsScene(), font("body")
        face.clearFeatures()  # a PDF reader cannot search or copy the signs that these bring
        face.setFeature(QFont.Tag("calt"), 0)
        item = scene.addText("", face)
        item.document().setDocumentMargin(_MARGIN)
        item.document().setDefaultStyleSheet(_STYLE)
        item.setHtml(f"<body>{self._body()}</body>")
        item.setTextWidth(_WIDTH)
        size = item.document().size().toSize()
        if size.height() > _TALLEST:
            raise XaiError("This text is too long for a picture. Save it as a web page.")
        return export.ChartPage(scene, size, QColor("white"), self.title)

    def _body(self) -> str:
        method = METHODS[self.result.method]
        chosen = {key: value for key, value in self.result.settings.items() if value != []}
        particulars = "; ".join(method.particulars(replace(self.result, settings=chosen)))
        notices = (f'<p class="notice">{escape(each.text)}</p>' for each in self.result.notices)
        return "\n".join(
            [
                f"<h1>{escape(self.title)}</h1>",
                f"<p>{escape(self._about())}</p>",
                f'<p class="text" dir="auto">{"".join(self._pieces())}</p>',
                self._key(),
                f"<p>{escape(f'{method.title}: {particulars}.')}</p>",
                *notices,
            ]
        )

    def _about(self) -> str:
        result, amounts = self.result, Amounts.of(self.result)
        margins = [part.margin for part in result.parts if has_margin(part)]
        accuracy = tr(
            "exact" if result.exact else "estimated" if result.estimated else "not sampled"
        )
        if margins:
            accuracy = tr(
                "{accuracy}, with 95 % intervals of at most {margin}",
                accuracy=accuracy,
                margin=amounts.margin(max(margins)),
            )
        level = tr(
            "{quantity}: {score}.",
            quantity=isolate(quantity(result)),
            score=amounts.level(result.prediction),
        )
        weights = tr(
            "Weights are in percentage points, and are {accuracy}."
            if amounts.is_probability
            else "Weights are in the same units, and are {accuracy}.",
            accuracy=accuracy,
        )
        return joined(
            level, weights, "" if result.done else tr("The estimate had not finished.")
        ).text

    def _pieces(self) -> Iterator[str]:
        passage, result, amounts = self.passage, self.result, Amounts.of(self.result)
        weights = {span: part for part in result.parts for span in passage.places(part)}
        owners = {at: part for span, part in weights.items() for at in range(*span)}
        ends = {end: part for (_, end), part in weights.items()}
        cuts = {at for span in (*weights, *passage.removed, *self.ruled) for at in span}
        pieces = list(pairwise(sorted({0, len(passage.text), *cuts})))
        struck, ruled = (set(touching(pieces, each)) for each in (passage.removed, self.ruled))
        # A sign would otherwise change sides in a text that reads leftward.
        figure = "{}" if isolate(passage.text) == passage.text else "\u2066{}\u2069"
        for start, end in pieces:
            markup, part = escape(passage.text[start:end]), owners.get(start)
            markup = f"<u>{markup}</u>" if (start, end) in ruled else markup
            if (start, end) in struck:
                markup = f"<s>{markup}</s>"
            elif part and is_clear(part):
                markup = _tinted(markup, self._share(part), describe(part, result, amounts))
            yield markup
            if (part := ends.get(end)) and has_figure(part, self._largest):
                ink, weight = LIGHT.ink(direction(part.weight)), amounts.weight(part.weight)
                yield f'<sup style="color: {ink}">{figure.format(weight)}</sup>'

    def _key(self) -> str:
        def ramp(*shares: float) -> str:
            return "".join(_tinted("&nbsp;" * 5, share) for share in shares)

        up, down = (escape(effect_words(self.result, up=each)) for each in (True, False))
        strongest = Amounts.of(self.result).size(self._largest)
        said = [escape(tr("No shade: no clear effect, or not among the words kept."))]
        if self._largest > 0:
            said.append(escape(tr("The deepest shade is a weight of {weight}.", weight=strongest)))
        if self.ruled:
            rule = tr("the certified anchor." if self.passage.held is None else "held as a rule.")
            said.append(f"<u>{escape(tr('Underlined'))}</u>: {escape(rule)}")
        if self.passage.removed:
            said.append(
                f"<s>{escape(tr('Struck out'))}</s>: {escape(tr('removed, and not read.'))}"
            )
        key = f"− {down} {ramp(-1, -0.5, -0.1, 0.1, 0.5, 1)} + {up}"
        return f'<p class="key">{key}</p>\n<p>{" ".join(said)}</p>'

    @property
    def _largest(self) -> float:
        return abs(self.result.parts[0].weight)

    def _share(self, part: Part) -> float:
        return part.weight / self._largest


def _tinted(markup: str, share: float, tip: str = "") -> str:
    """Mixed with white beforehand, which printers and word processors keep."""
    ink = QColor(LIGHT.toward if share > 0 else LIGHT.away)
    mixed = (255 - opacity(share) * (255 - each) for each in (ink.red(), ink.green(), ink.blue()))
    title = f' title="{escape(tip)}"' if tip else ""
    return (
        f'<span style="background-color: #{bytes(map(round, mixed)).hex()}"{title}>{markup}</span>'
    )


def _row(tag: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(isolate(each))}</{tag}>' for each in cells)}</tr>\n"
