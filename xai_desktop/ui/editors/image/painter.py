"""The painter: a picture with its tools, overlay and legend. It needs no model and no workspace."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainterPath
from PySide6.QtWidgets import QSlider, QWidget

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Attribution, Part, Result
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts.labels import weighing_methods
from xai_desktop.ui.editors.image.canvas import MOST_ZOOM, PictureCanvas
from xai_desktop.ui.editors.image.legend import OverlayLegend, OverlaySwitch
from xai_desktop.ui.editors.image.overlay import Overlay
from xai_desktop.ui.editors.image.scene import PictureScene
from xai_desktop.ui.widgets import IconButton, Label, Segmented, column, row, tooltip
from xai_desktop.ui.widgets.frames import Folding, holder
from xai_desktop.workspace.images.painting import Painting
from xai_desktop.workspace.images.stroke import Stroke

TOOLS = {
    "hide": (
        Phrase("Hide", context="tool"),
        Phrase("Click or brush regions to hide them from the model"),
    ),
    "hold": (
        Phrase("Hold", context="keep in a rule"),
        Phrase("Click or brush regions to test them as a rule"),
    ),
    "merge": (Phrase("Merge"), Phrase("Brush across regions, or click two, to make them one")),
    "draw": (Phrase("Draw", context="tool"), Phrase("Brush or circle an area to make it a region")),
    "erase": (Phrase("Erase"), Phrase("Click or brush to undo hiding and holding")),
}
_KEYS = (
    "Wheel, + and −: zoom. 0: fit. Right-drag or Ctrl-drag: pan.\n"
    "Arrows: move. Page Up and Down: jump between regions.\n"
    "Space: click. Shift with arrows: brush. [ and ]: brush size.\n"
    "I: invert. Delete: clear."
)
_ZOOM_STEP = 1.5
_STALE_MS = 700


class Painter(QWidget):
    """Give it a `Painting`, and every snapshot of the methods.

    Its owner gives `hint` a place, and may add to `tool_row` and `overlay_row`.
    """

    changed = Signal(object, object)  # the new Painting, and its gesture: one for each stroke
    region_hovered = Signal(object)  # a region's number, or None
    overlay_chosen = Signal()
    refreshed = Signal()

    def __init__(
        self,
        tools: Sequence[str] = tuple(TOOLS),
        overlays: Sequence[str] | None = None,
        model: Model | None = None,
    ) -> None:
        super().__init__()
        titles = weighing_methods("image", model) | {"anchor": tr("Anchor")}
        if overlays is None:
            overlays = [*sorted(titles, key=_rank), "none"]
        titles["none"] = tr("None", context="no overlay")
        self.overlay = Overlay(overlays[0] if overlays else "none")
        self.canvas = PictureCanvas(PictureScene(self.overlay))
        self.legend = OverlayLegend(self.overlay)
        self.locked = False  # while what is shown is about to be replaced
        self._numbered = tools if tools[1:] else ()  # those that a digit picks
        # What comes at once is never swapped for what comes later, but by the user.
        self._unchosen = () if overlays and _is_instant(overlays[0]) else overlays
        self._stroke: Stroke | None = None
        self._chosen: set[int] = set()
        self._stale: set[str] = set()
        self._expiry = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._expiry.timeout.connect(self._drop_stale)
        self.tools = Segmented(tr("Tool"), [(name, tr(TOOLS[name][0])) for name in tools])
        self.overlays = OverlaySwitch({name: titles[name] for name in overlays})
        self.brush = slider(tr("Brush size"), 2, 96, 20)
        self.opacity = slider(tr("Overlay opacity"), 0, 100, round(100 * self.overlay.opacity))
        self.invert = IconButton("circle-half-fill", tr("Invert (I)"), self._invert)
        self.clear = IconButton("trash", tr("Clear hidden and held regions (Delete)"), self._clear)
        zoom = self.canvas.zoom_by
        self.zoom_out = IconButton(
            "magnifying-glass-minus", tr("Zoom out"), lambda: zoom(1 / _ZOOM_STEP)
        )
        self.zoom_in = IconButton("magnifying-glass-plus", tr("Zoom in"), lambda: zoom(_ZOOM_STEP))
        self.fit = IconButton("corners-out", tr("Fit the picture (0)"), self.canvas.fit)
        self.hint = Label("", "caption", "muted", elide=True, wrap=True)
        self.hint.setToolTip(tooltip(self._keys))
        self._lay_out(bool(overlays))
        self._connect()
        self._use_tool()

    @property
    def painting(self) -> Painting | None:
        return self.canvas.scene.painting

    def show_painting(self, painting: Painting, sharp: Pixels | None = None) -> None:
        """Results about another input go. `sharp` is a larger copy of the picture, for the eye."""
        old, self.locked = self.painting, False
        self.canvas.scene.show(painting, sharp)
        if not old or old.picture is not painting.picture:
            self.canvas.fit()
        if not old or (old.regions, id(old.picture)) != (painting.regions, id(painting.picture)):
            self._stroke, self.canvas.lit = None, None
            self._choose(set())
            self.drop_results()
        elif old.hidden != painting.hidden or old.fill is not painting.fill:
            self._stale, self.overlay.anchor = set(self.overlay.weights), None
            self._expiry.start()
        elif old.held != painting.held:
            self.overlay.anchor = None
        self._refresh()

    def show_nothing(self, reason: str) -> None:
        self.canvas.scene.painting, self.canvas.placeholder = None, reason
        self.drop_results()

    def show_result(self, result: Result) -> None:
        self.overlay.take(result)
        self.overlays.set_progress(result.method, None if result.done else result.progress)
        if isinstance(result, Attribution) and result.parts:
            self._stale.discard(result.method)
            if result.method in self._unchosen:
                self.show_overlay(result.method)
        if result.method in ("anchor", self.overlay.method):
            self._refresh()

    def withdraw(self, method: str) -> None:
        self.overlays.set_progress(method, None)
        self.overlay.weights.pop(method, None)
        self._stale.discard(method)
        if method == "anchor":
            self.overlay.anchor = None
        self._refresh()

    def drop_results(self) -> None:
        self._stale, self.overlay.anchor = set(self.overlay.weights), None
        self._drop_stale()

    def show_overlay(self, method: str) -> None:
        """Until this is called, by the user or otherwise, the first heat to arrive is shown."""
        self._unchosen, before = (), self.overlay.method
        self.overlays.set_value(method)
        self.overlay.method = method
        self._refresh()
        if method != before:
            self.overlay_chosen.emit()

    def highlight(self, part: Part | None) -> None:
        self._light(part.segment if part else None)

    def pass_digits_on(self) -> None:
        """Where they have another use than to pick a tool."""
        self._numbered = ()
        self.hint.setToolTip(tooltip(self._keys))
        self._light(self.canvas.lit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys: dict[str, Callable[[], object]] = {
            **dict.fromkeys("+=", self.zoom_in.click),
            **{str(at): partial(self._pick, name) for at, name in enumerate(self._numbered, 1)},
            "-": self.zoom_out.click,
            "0": self.canvas.fit,
            "[": partial(self.brush.triggerAction, QSlider.SliderAction.SliderPageStepSub),
            "]": partial(self.brush.triggerAction, QSlider.SliderAction.SliderPageStepAdd),
            "i": self.invert.click,
        }
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear.click()
        else:
            keys.get(event.text().lower(), event.ignore)()

    @property
    def _keys(self) -> str:
        digits = tr("1 to {count}: tools.", count=len(self._numbered)) if self._numbered else ""
        return joined(tr(_KEYS), digits).text

    def _lay_out(self, has_overlays: bool) -> None:
        for each in (self.brush, self.opacity):
            each.setMaximumWidth(96)
        sizing = row(Label(tr("Brush"), "small", "muted"), (self.brush, 1), margins=(12, 0, 8, 0))
        zooming = row(self.zoom_out, self.zoom_in, self.fit, spacing=0)
        self.tool_row = row(sizing, self.invert, self.clear, None, zooming, spacing=0)
        top = Folding(self.tools, (holder(self.tool_row), 1), spacing=0)
        choice = row(
            self.overlays, None, Label(tr("Opacity"), "small", "muted"), (self.opacity, 100)
        )
        self.overlay_row = row((column(choice, self.legend, spacing=4), 1))
        bottom = holder(self.overlay_row)
        self.setLayout(column(top, self.canvas, bottom, spacing=6))
        bottom.setVisible(has_overlays)
        self.setFocusProxy(self.canvas)

    def _connect(self) -> None:
        self.tools.changed.connect(self._use_tool)
        self.brush.valueChanged.connect(self._use_tool)
        self.overlays.changed.connect(self.show_overlay)
        self.opacity.valueChanged.connect(self._fade)
        self.canvas.pressed.connect(self._press)
        self.canvas.dragged.connect(self._drag)
        self.canvas.released.connect(self._release)
        self.canvas.pointed.connect(self._light)
        self.canvas.pointed.connect(self.region_hovered)
        self.canvas.zoomed.connect(self._refresh)
        self.canvas.focus_changed.connect(lambda: self._light(self.canvas.lit))

    def _drop_stale(self) -> None:
        while self._stale:
            del self.overlay.weights[self._stale.pop()]
        self._refresh()

    def _refresh(self) -> None:
        painting, canvas = self.painting, self.canvas
        self.invert.setEnabled(bool(painting))
        self.clear.setEnabled(bool(painting and (painting.hidden or painting.held)))
        self.zoom_in.setEnabled(bool(painting) and canvas.zoom < MOST_ZOOM)
        for button in (self.zoom_out, self.fit):
            button.setEnabled(canvas.zoom > 1)
        self.opacity.setEnabled(self.overlay.method != "none")
        canvas.stale = self.overlay.method in self._stale
        canvas.redraw()
        self.legend.refresh()
        self._light(canvas.lit)
        self.refreshed.emit()

    def _light(self, number: int | None) -> None:
        self.canvas.lit = number
        self.hint.setText(self._about(number))
        self.canvas.setAccessibleDescription(f"{self.hint.text()}\n{self._keys}")
        self.canvas.update()

    def _about(self, number: int | None) -> str:
        painting, heat = self.painting, self.overlay.heat
        if not painting:
            return ""
        if number is None and self.canvas.hasFocus() and not self.underMouse():
            if tools := len(self._numbered):
                return tr("Arrows move, Space paints, 1 to {count} choose a tool", count=tools)
            return tr("Arrows move, Space paints")
        if number is None:
            return tr(TOOLS[self.tools.value()][1])
        marks = (
            (tr("hidden"), painting.hidden),
            (tr("held", context="kept in a rule"), painting.held or ()),
            (tr("chosen"), self._chosen),
        )
        words = [
            tr("Region {number}", number=number),
            *(name for name, each in marks if number in each),
        ]
        parts = heat.parts if heat and not self.canvas.stale else ()
        words += [self.overlay.amounts.estimate(part) for part in parts if part.segment == number]
        return " · ".join(words)

    def _fade(self, percent: int) -> None:
        self.overlay.opacity = percent / 100
        self._refresh()

    def _pick(self, tool: str) -> None:
        self.tools.set_value(tool)
        self._use_tool()

    def _use_tool(self) -> None:
        self.canvas.brush = self.brush.value()
        self._choose(set())
        self._refresh()

    def _choose(self, numbers: set[int]) -> None:
        self.canvas.chosen = self._chosen = numbers
        self.canvas.sketch = QPainterPath()

    def _press(self, at: QPointF) -> None:
        if self.painting and not self.locked:
            radius, tool = self.canvas.brush / 2 / self.canvas.scale, self.tools.value()
            self._stroke = Stroke(self.painting, tool, radius, (at.x(), at.y()), self._chosen)
            self.canvas.sketch = QPainterPath(at)
            self._follow(self._stroke)

    def _drag(self, start: QPointF, end: QPointF) -> None:
        if stroke := self._stroke:
            stroke.extend((start.x(), start.y()), (end.x(), end.y()))
            if stroke.tool == "draw":
                self.canvas.sketch.lineTo(end)
            self._follow(stroke)

    def _follow(self, stroke: Stroke) -> None:
        self.canvas.chosen = stroke.chosen
        self._offer(stroke.so_far(), stroke)

    def _release(self) -> None:
        if stroke := self._stroke:
            self._stroke = None
            self._choose(stroke.chosen)
            try:
                self._offer(stroke.finished(), stroke)
            except XaiError as error:
                self.hint.setText(str(error))
            self.canvas.update()

    def _invert(self) -> None:
        if self.painting:
            self._offer(self.painting.inverted(held=self.tools.value() == "hold"))

    def _clear(self) -> None:
        if self.painting:
            self._offer(self.painting.marked((), None))

    def _offer(self, painting: Painting, gesture: Hashable = None) -> None:
        old = self.painting
        if old and not self.locked and not painting.is_painted_like(old):
            self.show_painting(painting)
            self.changed.emit(painting, gesture)


def _is_instant(overlay: str) -> bool:
    return overlay in METHODS and METHODS[overlay].instant


def _rank(method: str) -> tuple[bool, bool]:
    """What comes at once is first, and what must be asked for is last."""
    return not METHODS[method].instant, METHODS[method].on_request


def slider(name: str, least: int, most: int, value: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(least, most)
    made.setValue(value)
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setMinimumWidth(40)
    return made
