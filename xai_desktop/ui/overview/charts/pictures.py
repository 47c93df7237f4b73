"""A folder's pictures with their heat maps: the mistakes, and those that show where it looks."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage

from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.heat import PictureHeat, uses_gradcam
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.canvas import Canvas, Run, caption
from xai_desktop.ui.overview.charts import tiles
from xai_desktop.ui.overview.charts.base import (
    OverviewChart,
    click_to_explain,
    pictures_said,
    sentences,
)
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import cell, percent, score
from xai_desktop.workspace.overview.picture_findings import heat_said, place_name
from xai_desktop.workspace.overview.pictures import ClassHeat, Focus, PictureGallery, PictureTile

_MOST_EXAMPLES = 12
_WHY = {
    "no-classes": Phrase(
        "Mistakes cannot be told, since these pictures are not sorted into one subfolder for each "
        "class."
    ),
    "other-classes": Phrase(
        "Mistakes cannot be told, since the subfolders are not named as the model's classes."
    ),
    "regression": Phrase(
        "The model predicts a number, so it is neither wrong nor unsure of a class."
    ),
}


class TileChart(OverviewChart):
    only_for = "image"

    def __init__(self, result: object = None, palette: Palette | None = None) -> None:
        self._images: dict[tuple[PictureHeat, Palette], QImage] = {}
        super().__init__(result, palette)

    def draw_tiles(
        self,
        canvas: Canvas,
        area: QRectF,
        model: Model,
        shown: Sequence[PictureTile],
        lead: Sequence[Run],
    ) -> None:
        canvas.text(area.left(), area.top() + 9, *lead, room=area.width())
        colours, known, self._images = canvas.colours, self._images, {}
        shape = tiles.usual_shape([tile.thumbnail for tile in shown])
        boxes = tiles.cells(area.adjusted(0, 24, 0, 0), len(shown), 2, shape)
        for tile, box in zip(shown, boxes, strict=True):
            image, lines = None, _captions(tile, model)
            if heat := tile.heat:
                levels, key = (
                    heat.values / (max(heat.values.max(), _faint(model)) or 1),
                    (heat, colours),
                )
                image = self._images[key] = known.get(key) or tiles.heat_image(
                    heat.thumbnail, levels, colours, smooth=True
                )
            canvas.box(box, colours.sunken, 8)
            _, words = tiles.draw_pair(canvas, box, 2, tile.thumbnail, image)
            for at, runs in enumerate(lines):
                y = words.top() + (at + 0.5) * tiles.LINE
                canvas.text(words.left(), y, *runs, room=words.width())
            said = ["".join(run.text for run in runs) for runs in lines]
            said += [tr("No heat map has been drawn.")] * (heat is None)
            said += [tr("No part of it speaks for this class by itself.")] * bool(
                heat and heat.is_cold
            )
            text = "\n".join([tile.name, *said, click_to_explain(tile.row)])
            self.link(canvas, box, text, partial(self.row_chosen.emit, tile.row))


class PicturesToCheck(TileChart):
    title = Phrase("Pictures to check")
    term = "shortcut"
    result: PictureGallery

    def note(self) -> str:
        answers = self.result.answers
        model, refusal = self.result.model, self.result.refusal
        used = tr("From {pictures}.", pictures=pictures_said(len(answers.rows), answers.total))
        key = _key(model, tr("Orange speaks for the predicted class"))
        return sentences(key, used, refusal and tr("Some have no heat map."), refusal)

    def export_size(self) -> QSize:
        return QSize(760, _height(len(self.result.tiles)))

    def table(self) -> list[list[str]]:
        return [_head(), *(_cells(tile, self.result.model) for tile in self.result.tiles)]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        title, why = self.lead()
        lead = Run(title, role="small_strong"), Run(f"   {why}", "muted")
        self.draw_tiles(canvas, area, self.result.model, self.result.tiles, lead)

    def lead(self) -> tuple[str, str]:
        """What the pictures are, and why."""
        found, shown = self.result, len(self.result.tiles)
        judged = tr(("{count:,} picture", "{count:,} pictures"), count=found.judged)
        if isinstance(found.model, StandIn):
            judged = tr(
                ("{count:,} held-out picture", "{count:,} held-out pictures"), count=found.judged
            )
        if found.showing == "mistakes":
            which = (
                tr("The {shown} surest.", shown=shown)
                if shown < found.mistakes
                else tr("The surest first.")
            )
            title = tr(
                "Wrong on {mistakes:,} of {pictures}", mistakes=found.mistakes, pictures=judged
            )
            return title, which * (shown > 1)
        title = tr("A random few") if found.showing == "regression" else tr("The least sure")
        faultless = Phrase("It makes no mistake on {pictures}.", pictures=judged)
        return title, _WHY.get(found.showing, faultless).text


class OneClass(NamedTuple):
    focus: Focus
    chosen: ClassHeat

    @property
    def tiles(self) -> list[PictureTile]:
        place, heats = self.chosen.place, self.chosen.heat.heats
        rows = place.rows if place else list(heats)
        return [self.focus.tiles[row] for row in rows[:_MOST_EXAMPLES]]


class PicturesOfClass(TileChart):
    title = Phrase("The pictures that show it")
    term = "shortcut"
    result: OneClass

    def note(self) -> str:
        return _key(self.result.focus.model, tr("Orange speaks for the class of the map"))

    def export_size(self) -> QSize:
        return QSize(760, _height(len(self.result.tiles)))

    def table(self) -> list[list[str]]:
        place, model = self.result.chosen.place, self.result.focus.model
        rows = [_head() + ([tr("Heat in the {place}", place=place_name(place))] if place else [])]
        for tile in self.result.tiles:
            share = [percent(place.share_in(tile.heat), 0)] if place and tile.heat else []
            rows.append(_cells(tile, model) + share)
        return rows

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        (focus, chosen), shown = self.result, self.result.tiles
        which = tr(
            "{shown} of its {total:,} pictures, at random.",
            shown=len(shown),
            total=len(chosen.heat.heats),
        )
        if place := chosen.place:
            values = {"total": len(place.rows), "place": place_name(place)}
            which = tr("The {total:,} whose heat gathers in the {place}.", **values)
            if place.rows[len(shown) :]:
                which = tr(
                    "The clearest {shown} of {total:,} whose heat gathers in the {place}.",
                    shown=len(shown),
                    **values,
                )
        lead = Run(focus.name(chosen), role="small_strong"), Run(f"   {which}", "muted")
        self.draw_tiles(canvas, area, focus.model, shown, lead)


def _faint(model: Model) -> float:
    """The least that gets full colour, so that noise is not blown up to look like a cause."""
    return 1.0 if model.units == "probability" and not uses_gradcam(model) else 0.0


def _key(model: Model, for_classes: str) -> str:
    meaning = for_classes if model.classes else tr("Orange raises the prediction")
    key = tr("{meaning}, on each picture's own scale.", meaning=meaning)
    if least := _faint(model):
        key = tr(
            "{meaning}, on each picture's own scale of at least {least:g}.",
            meaning=meaning,
            least=least,
        )
    return sentences(heat_said(model), key)


def _head() -> list[str]:
    return [
        tr("Picture"),
        tr("Row"),
        tr("Predicted"),
        tr("Score"),
        tr("Really", context="the true class"),
    ]


def _height(count: int) -> int:
    return 24 + 136 * max(-(-count // 4), 1)


def _cells(tile: PictureTile, model: Model) -> list[str]:
    said, truth = (_name(model, at) for at in (tile.said, tile.truth))
    return [tile.name, str(tile.row), said, score(tile.score, model.units), truth]


def _captions(tile: PictureTile, model: Model) -> list[Sequence[Run]]:
    figure = score(tile.score, model.units)
    if not model.classes:
        return [[Run(figure, role="small_strong")], [caption(tile.name)]]
    is_wrong = tile.truth not in (None, tile.said)
    said = Run(_name(model, tile.said), "bad" if is_wrong else "text", "small_strong")
    aside = tr("next: {label}", label=_name(model, tile.rival))
    if is_wrong:
        aside = tr("really {label}", label=_name(model, tile.truth))
    return [[said, Run(f"  {figure}", "muted")], [caption(aside)]]


def _name(model: Model, at: int | None) -> str:
    return cell(model.class_names[at]) if at is not None and model.classes else ""
