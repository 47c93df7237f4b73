"""A saved case's row, text or picture, for a report or a page."""

from typing import Any

import numpy as np
from skimage.segmentation import find_boundaries

from xai_desktop.engine.data.pictures import resized, resized_labels
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution
from xai_desktop.files.saved import SavedCase
from xai_desktop.ui.charts.labels import pull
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
from xai_desktop.ui.theme import LIGHT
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
        return Inline(_exact(case.edits[name]), "strong"), Inline(f" was {_exact(value)}", "aside")

    pairs = [(name, shown(name, value)) for name, value in case.input["values"].items()]
    return [named_values(pairs, 55, across)] if pairs else []


def _pictures(case: SavedCase, width: int, across: int) -> list[Element]:
    """As the model saw it, and with its regions tinted by their weights."""
    painting = Painting.from_snapshot(case.input)
    shape = painting.picture.shape[:2]
    high, wide = (max(round(2 * width * side / max(shape)), 2) for side in shape)
    size = high, wide
    picture, labels = resized(painting.shown, size), resized_labels(painting.regions.labels, size)
    shown, tinted = [picture], picture.mean(axis=2, keepdims=True).repeat(3, 2) / 2 + 110
    results = map(case.results.get, METHODS)
    result = next((each for each in results if isinstance(each, Attribution)), None)
    if result and result.parts:
        for part in result.parts:
            colour = list(bytes.fromhex((LIGHT.toward if part.weight > 0 else LIGHT.away)[1:]))
            share = 0.85 * abs(part.weight) / (abs(result.parts[0].weight) or 1)
            inside = labels == part.segment
            tinted[inside] += share * (colour - tinted[inside])
        tinted[find_boundaries(labels, mode="inner")] = 255
        shown.append(tinted.astype(np.uint8))
    alts = ("The picture", "Its regions, tinted by weight")
    plates = [
        Plate(packed(each), wide // 2, high // 2, alt)
        for each, alt in zip(shown, alts, strict=False)
    ]
    if not (result and shown[1:]):
        return [Plates(plates)]
    legend = "Orange regions raise the prediction, and blue ones lower it."
    if result.target is not None:
        legend = f"Orange regions push {pull(result, True)}, and blue ones {pull(result, False)}."
    return [Plates(plates), Paragraph([Inline(legend, "aside")])]


_SHOWN = {"table": _row, "text": _passage, "image": _pictures}


def _exact(value: Any) -> str:
    return exact_number(float(f"{value:.7g}")) if isinstance(value, float) else quantity(value)
