"""A saved case's row, text or picture, for a report or a page."""

from typing import Any

import numpy as np

from xai_desktop.engine.data.pictures import resized
from xai_desktop.engine.gradients.result import GradientResult
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution
from xai_desktop.files.saved import SavedCase
from xai_desktop.messages import tr
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.documents.manuscript import (
    Element,
    Inline,
    Paragraph,
    Plate,
    Plates,
    Text,
    named_values,
)
from xai_desktop.ui.editors.image.heat_map import heat_map
from xai_desktop.ui.editors.image.overlay import Overlay
from xai_desktop.wording import exact_number, quantity
from xai_desktop.workspace.images.painting import Painting, packed
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.text.passage import Passage


def case_title(case: SavedCase) -> str:
    return KINDS[case.kind].saved_title(case).text


def case_elements(case: SavedCase, picture_width: int, across: int = 1) -> list[Element]:
    return _SHOWN[case.kind](case, picture_width, across) if case.input else []


def thumbnails_of(case: SavedCase) -> Thumbnails | None:
    painting = KINDS[case.kind].saved_picture(case)
    return Thumbnails(painting) if painting else None


def _passage(case: SavedCase, width: int, across: int) -> list[Element]:
    passage, pieces, at = Passage.from_json(case.input), [], 0
    for start, end in sorted(passage.removed):
        pieces += [Inline(passage.text[at:start]), Inline(passage.text[start:end], "struck")]
        at = end
    return [Paragraph([*pieces, Inline(passage.text[at:])], "why")]


def _row(case: SavedCase, width: int, across: int) -> list[Element]:
    def shown(name: str, value: Any) -> Text:
        if name not in case.edits:
            return _exact(value)
        was = tr("was {value}", value=_exact(value))
        return Inline(_exact(case.edits[name]), "strong"), Inline(f" {was}", "aside")

    pairs = [(name, shown(name, value)) for name, value in case.input["values"].items()]
    return [named_values(pairs, 55, across)] if pairs else []


def _pictures(case: SavedCase, width: int, across: int) -> list[Element]:
    """As the model saw it, under the first weights that it has, and under any gradients."""
    painting = Painting.from_snapshot(case.input)
    shape = painting.picture.shape[:2]
    high, wide = (max(round(2 * width * side / max(shape)), 2) for side in shape)
    picture = resized(painting.shown, (high, wide))
    plates = [Plate(packed(picture), wide // 2, high // 2, tr("The picture"))]
    said: list[Element] = []
    results = map(case.results.get, METHODS)
    weighed = [each for each in results if isinstance(each, Attribution) and each.parts]
    for result in weighed[:1] + [each for each in weighed[1:] if isinstance(each, GradientResult)]:
        overlay = Overlay(result.method, weights={result.method: result})
        tinted = packed(np.asarray(heat_map(overlay, painting, picture)))
        plates.append(
            Plate(
                tinted, wide // 2, high // 2, tr("Its heat map, by {method}", method=overlay.title)
            )
        )
        legend = Paragraph([Inline(overlay.description, "aside")])
        said += [Plates(plates), legend]
        plates = []
    return said or [Plates(plates)]


_SHOWN = {"table": _row, "text": _passage, "image": _pictures}


def _exact(value: Any) -> str:
    return exact_number(float(f"{value:.7g}")) if isinstance(value, float) else quantity(value)
