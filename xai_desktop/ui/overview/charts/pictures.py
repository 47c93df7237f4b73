"""A folder's pictures with their heat maps: the mistakes, and those that show where it looks."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage

from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.heat import PictureHeat, uses_gradcam
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.ui.charts.canvas import Canvas, Run, caption
from xai_desktop.ui.overview.charts import tiles
from xai_desktop.ui.overview.charts.base import OverviewChart, rows_said
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import cell, percent, score
from xai_desktop.workspace.overview.picture_findings import heat_said, place_name
from xai_desktop.workspace.overview.pictures import ClassHeat, Focus, PictureGallery, PictureTile

_MOST_EXAMPLES = 12
_HEAD = ["Picture", "Row", "Predicted", "Score", "Really"]
_WHY = {
    "no-classes": "Mistakes cannot be told, since these pictures are not sorted into one subfolder "
    "for each class.",
    "other-classes": "Mistakes cannot be told, since the subfolders are not named as the model's "
    "classes.",
    "regression": "The model predicts a number, so it is neither wrong nor unsure of a class.",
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
            said += ["No heat map has been drawn."] * (heat is None)
            said += ["No part of it speaks for this class by itself."] * bool(heat and heat.is_cold)
            text = "\n".join([tile.name, *said, f"Click to explain row {tile.row}."])
            self.link(canvas, box, text, partial(self.row_chosen.emit, tile.row))


class PicturesToCheck(TileChart):
    title = "Pictures to check"
    term = "shortcut"
    result: PictureGallery

    def note(self) -> str:
        answers = self.result.answers
        used = rows_said(len(answers.rows), answers.total, "pictures")
        seed = "; seed 0" * (len(answers.rows) < answers.total)
        gap = f" Some have no heat map. {self.result.refusal}" * bool(self.result.refusal)
        return f"{_key(self.result.model, 'the predicted class')} From {used}{seed}.{gap}"

    def export_size(self) -> QSize:
        return QSize(760, _height(len(self.result.tiles)))

    def table(self) -> list[list[str]]:
        return [_HEAD, *(_cells(tile, self.result.model) for tile in self.result.tiles)]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        title, why = self.lead()
        lead = Run(title, role="small_strong"), Run(f"   {why}", "muted")
        self.draw_tiles(canvas, area, self.result.model, self.result.tiles, lead)

    def lead(self) -> tuple[str, str]:
        """What the pictures are, and why."""
        found, shown = self.result, len(self.result.tiles)
        judged = f"{found.judged:,} {'held-out ' * isinstance(found.model, StandIn)}pictures"
        if found.showing == "mistakes":
            which = f"The {shown} surest" if shown < found.mistakes else "The surest first"
            return f"Wrong on {found.mistakes:,} of {judged}", f"{which}." * (shown > 1)
        title = "A random few" if found.showing == "regression" else "The least sure"
        return title, _WHY.get(found.showing, f"It makes no mistake on {judged}.")


class OneClass(NamedTuple):
    focus: Focus
    chosen: ClassHeat

    @property
    def tiles(self) -> list[PictureTile]:
        place, heats = self.chosen.place, self.chosen.heat.heats
        rows = place.rows if place else list(heats)
        return [self.focus.tiles[row] for row in rows[:_MOST_EXAMPLES]]


class PicturesOfClass(TileChart):
    title = "The pictures that show it"
    term = "shortcut"
    result: OneClass

    def note(self) -> str:
        return _key(self.result.focus.model, "the class of the map")

    def export_size(self) -> QSize:
        return QSize(760, _height(len(self.result.tiles)))

    def table(self) -> list[list[str]]:
        place, model = self.result.chosen.place, self.result.focus.model
        rows = [_HEAD + ([f"Heat in the {place_name(place)}"] if place else [])]
        for tile in self.result.tiles:
            share = [percent(place.share_in(tile.heat), 0)] if place and tile.heat else []
            rows.append(_cells(tile, model) + share)
        return rows

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        (focus, chosen), shown = self.result, self.result.tiles
        which = f"{len(shown)} of its {len(chosen.heat.heats):,} pictures, at random."
        if place := chosen.place:
            where = f"{len(place.rows):,} whose heat gathers in the {place_name(place)}"
            which = (
                f"The clearest {len(shown)} of {where}."
                if place.rows[len(shown) :]
                else f"The {where}."
            )
        lead = Run(focus.name(chosen), role="small_strong"), Run(f"   {which}", "muted")
        self.draw_tiles(canvas, area, focus.model, shown, lead)


def _faint(model: Model) -> float:
    """The least that gets full colour, so that noise is not blown up to look like a cause."""
    return 1.0 if model.units == "probability" and not uses_gradcam(model) else 0.0


def _key(model: Model, whose: str) -> str:
    way = f"speaks for {whose}" if model.classes else "raises the prediction"
    least = f" of at least {_faint(model):g}" * bool(_faint(model))
    return f"{heat_said(model)} Orange {way}, on each picture's own scale{least}."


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
    aside = (
        f"really {_name(model, tile.truth)}" if is_wrong else f"next: {_name(model, tile.rival)}"
    )
    return [[said, Run(f"  {figure}", "muted")], [caption(aside)]]


def _name(model: Model, at: int | None) -> str:
    return cell(model.class_names[at]) if at is not None and model.classes else ""
