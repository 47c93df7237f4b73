"""Each class's mean picture beside its mean heat map."""

from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage

from xai_desktop.engine.overview.focus import MeanHeat
from xai_desktop.engine.overview.heat import SIDE
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.canvas import Canvas, Run, caption
from xai_desktop.ui.overview.charts import tiles
from xai_desktop.ui.overview.charts.base import (
    OverviewChart,
    pictures_said,
    sentences,
    with_interval,
)
from xai_desktop.ui.theme import Palette, translucent
from xai_desktop.wording import percent, whole
from xai_desktop.workspace.overview.picture_findings import heat_said, place_name
from xai_desktop.workspace.overview.pictures import ClassHeat, Focus

_LEAST_TOP = 4 / SIDE**2  # of the scale, so that heat which is spread evenly looks pale
_KEY_STEPS = 12


class MeanMaps(OverviewChart):
    title = Phrase("Where it looks")
    term = "shortcut"
    only_for = "image"
    result: Focus

    def __init__(self, result: object = None, palette: Palette | None = None) -> None:
        self.chosen: ClassHeat | None = None
        self._images: dict[tuple[MeanHeat, float, Palette], QImage] = {}
        super().__init__(result, palette)

    def note(self) -> str:
        focus = self.result
        used = pictures_said(len(focus.tiles), focus.total)
        if not focus.model.classes:
            mean = tr("The mean picture and mean heat of {pictures}.", pictures=used)
        elif focus.by_outcome:
            mean = tr(
                "The mean picture and mean heat, by their own class, of {pictures}.", pictures=used
            )
        else:
            mean = tr(
                "The mean picture and mean heat, by their predicted class, of {pictures}.",
                pictures=used,
            )
        return sentences(mean, heat_said(focus.model), tr("± is the widest 95 % margin of a cell."))

    def export_size(self) -> QSize:
        count = len(self.result.maps)
        return QSize(760, 24 + (240 if count < 3 else 170 * -(-count // 3)))

    def table(self) -> list[list[str]]:
        rows = [
            [
                tr("Class"),
                tr("Pictures"),
                tr("From the top"),
                *(tr("Column {number}", number=n + 1) for n in range(SIDE)),
            ]
        ]
        for each in self.result.maps:
            name, count = self.result.name(each), whole(len(each.heat.rows))
            said = [
                tr(
                    "{share:percent} ({low:.1f} to {high:.1f})",
                    share=value,
                    low=100 * low,
                    high=100 * high,
                )
                for value, low, high, _ in each.heat.cells
            ]
            for down in range(SIDE if each.heat.rows else 0):
                rows.append([name, count, str(down + 1), *said[down * SIDE : (down + 1) * SIDE]])
        return rows

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        maps, colours = self.result.maps, canvas.colours
        top = max([_LEAST_TOP, *(round(float(each.heat.mean.max()) + 0.005, 2) for each in maps)])
        top, known, self._images = min(top, 1.0), self._images, {}
        self._draw_key(canvas, area, top)
        shape = tiles.usual_shape([each.heat.picture for each in maps])
        boxes = tiles.cells(area.adjusted(0, 24, 0, 0), len(maps), 2, shape)
        for at, (each, box) in enumerate(zip(maps, boxes, strict=True)):
            key = each.heat, top, colours
            image = self._images[key] = known.get(key) or tiles.heat_image(
                each.heat.picture, each.heat.mean / top, colours, smooth=False
            )
            is_chosen = each is self.chosen and not self.exporting
            canvas.box(box, colours.accent_soft if is_chosen else colours.sunken, 8)
            self._draw_map(canvas, box, at, image)

    def _draw_map(self, canvas: Canvas, box: QRectF, at: int, image: QImage) -> None:
        each, colours = self.result.maps[at], canvas.colours
        frame, words = tiles.draw_pair(canvas, box, 2, each.heat.picture, image)
        name, said = [Run(self.result.name(each), role="small_strong")], _rests_on(each.heat)
        if place := each.place:
            name.append(Run(f"  {place_name(place)}", "muted" if place.is_central else "warn"))
            top, left, bottom, right = place.within()
            corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
            x, y, wide, high = frame.x(), frame.y(), frame.width(), frame.height()
            canvas.path([(x + u * wide, y + v * high) for u, v in corners], colours.text, 1.5)
        canvas.text(words.left(), words.top() + 8, *name, room=words.width())
        canvas.text(words.left(), words.top() + 24, caption(said), room=words.width())
        lines = ["".join(run.text for run in name), said, _left_out(each.heat), _hottest(each.heat)]
        text = "\n".join([*filter(None, lines), tr("Click to see its pictures.")])
        self.link(canvas, box, text, partial(self.players_chosen.emit, at, None))

    def _draw_key(self, canvas: Canvas, area: QRectF, top: float) -> None:
        x, y = area.left(), area.top() + 9
        x += canvas.text(x, y, caption(tr("A cell's share of the heat: 0"))) + 6
        for step in range(_KEY_STEPS):
            colour = translucent(canvas.colours.toward, (step + 1) / _KEY_STEPS)
            canvas.box(QRectF(round(x) + 5 * step, y - 4, 5, 8), colour)
        x += 5 * _KEY_STEPS + 6
        even = f"{percent(top, 0)}   " + tr("(even: {share:percent})", share=1 / SIDE**2)
        canvas.text(x, y, caption(even), room=area.right() - x)


def _rests_on(heat: MeanHeat) -> str:
    if len(heat.rows) < 2:
        return tr("1 picture") if heat.rows else tr("No heat")
    margin = max(max(each.high - each.value, each.value - each.low) for each in heat.cells)
    return tr(
        "{pictures:,} pictures, ± {margin:.1f} points", pictures=len(heat.rows), margin=100 * margin
    )


def _left_out(heat: MeanHeat) -> str:
    cold = len(heat.heats) - len(heat.rows)
    return tr("Left out, as nothing in them speaks for the class: {count:,}", count=cold) * bool(
        cold
    )


def _hottest(heat: MeanHeat) -> str:
    down, across = divmod(at := int(heat.mean.argmax()), SIDE)
    if len(heat.rows) < 2:
        return ""
    return tr(
        "Hottest: cell {across} from the left, {down} from the top, {share}",
        across=across + 1,
        down=down + 1,
        share=with_interval(heat.cells[at]),
    )
