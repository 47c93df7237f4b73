"""The first page: examples, a place to drop files, and what was open lately."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QGridLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from xai_desktop.examples import CATALOG, CatalogEntry
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import GRID, app_icon, font, icon, theme
from xai_desktop.ui.widgets import Label, button, column, row, tooltip
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.status import Status

_INVITATION = Phrase(
    "Drop a model and its data here, or their folder, a lesson, or a package from head office"
)
_FORMATS = "scikit-learn, XGBoost, LightGBM, CatBoost, statsmodels, Keras or ONNX, with its scaler."
_NO_MODEL = "No model? A table, labelled texts or a folder of pictures will train a stand-in."
_CUSTOM = Phrase("Your photo or sentence"), Phrase("No model needed: pick a ready-made one.")
_WIDTH = 840
_MOST_RECENT = 3
_ROW_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_ICONS = {
    "loans": "bank",
    "iris": "flower",
    "diabetes": "heartbeat",
    "table": "table",
    "text": "chat-text",
    "image": "image",
}


class Tile(QAbstractButton):
    """A card that is one big button."""

    def __init__(self, icon_name: str, title: str, detail: str) -> None:
        super().__init__()
        self._icon_name = icon_name
        self.setAccessibleName(title)
        self.setAccessibleDescription(detail)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, lit = theme().palette, self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent_text if lit else colours.border))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            plate = QRect(14, (self.height() - 40) // 2, 40, 40)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent_soft))
            painter.drawRoundedRect(plate, 10, 10)
            icon(self._icon_name, "accent").paint(painter, plate.adjusted(8, 8, -8, -8))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif tile := self._in_next_row(_ROW_STEPS.get(event.key(), 0)):
            tile.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    def _in_next_row(self, step: int) -> "Tile | None":
        """Qt would take Down for Tab, and go to the tile on the right."""
        page = self.parentWidget()
        others = page.findChildren(Tile) if page and step else []
        beyond = (each for each in others if each.isVisible() and (each.y() - self.y()) * step > 0)
        return min(
            beyond, key=lambda each: (each.y() * step, abs(each.x() - self.x())), default=None
        )

    def fill(self, title: Label, detail: Label, height: int) -> "Tile":
        self.setLayout(column(None, title, detail, None, spacing=2, margins=(66, 4, 12, 4)))
        self.setMinimumHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        return self


class DropZone(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lit = False
        self.open_button = button(tr("Open files…"), kind="primary", icon_name="folder-open")
        self._title = Label(_INVITATION.text, "heading", wrap=True)
        self.folder_button = button(tr("Open a folder…"))
        hints = (Label(text, tone="muted", wrap=True) for text in (tr(_FORMATS), tr(_NO_MODEL)))
        lines = self._title, *hints
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(None, self.open_button, self.folder_button, None)
        layout = column(None, *lines, buttons, None, spacing=4, margins=2 * GRID)
        layout.insertSpacing(4, 10)
        self.setLayout(layout)
        self.setMinimumHeight(164)

    def show_status(self, status: Status | None) -> None:
        self._title.setText(status.text[:80] if status else _INVITATION.text)
        self._title.set_tone("accent" if status else "text")

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme().palette
        pen = QPen(QColor(colours.accent if self.lit else colours.border_strong), 1.5)
        pen.setDashPattern([4, 3])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen)
            painter.setBrush(QColor(colours.accent_soft if self.lit else colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 12, 12)


class WelcomePage(QScrollArea):
    source_chosen = Signal(object)
    project_chosen = Signal(object)  # its path

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.drop_zone = DropZone()
        self.examples = {entry.name: self._example_tile(entry) for entry in CATALOG}
        self.custom_input = _offer_tile("camera", *_CUSTOM)
        self.recent: list[Tile] = []
        self._recent_title = Label(tr("Recent"), "strong", "muted")
        self._recent_grid = _grid([])
        layout = column(_masthead(), spacing=GRID)
        for gap, item in (
            (3, self.drop_zone),
            (2, Label(tr("Or try an example"), "strong", "muted")),
        ):
            layout.addSpacing(gap * GRID)
            layout.addWidget(item)
        layout.addLayout(_grid([*self.examples.values(), self.custom_input]))
        layout.addSpacing(2 * GRID)
        layout.addWidget(self._recent_title)
        layout.addLayout(self._recent_grid)
        page = holder(layout)
        page.setMaximumWidth(_WIDTH)
        centred = row(None, (page, 100), None)
        self.setWidget(holder(column(None, centred, None, margins=2 * GRID)))

    def show_recent(self, sources: Sequence[Source], project: Path | None) -> None:
        for old in self.recent:
            discard(old)
        self.recent = [self._project_tile(project)] if project else []
        self.recent += map(self._source_tile, sources[: _MOST_RECENT - len(self.recent)])
        for at, tile in enumerate(self.recent):
            self._recent_grid.addWidget(tile, 0, at)
        self._recent_title.setVisible(bool(self.recent))

    def light_drop_zone(self, lit: bool) -> None:
        self.drop_zone.lit = lit
        self.drop_zone.update()

    def _example_tile(self, entry: CatalogEntry) -> Tile:
        tile = _offer_tile(_ICONS.get(entry.name, _ICONS[entry.kind]), entry.title, entry.blurb)
        tile.clicked.connect(lambda: self.source_chosen.emit(Source(example=entry.name)))
        return tile

    def _project_tile(self, path: Path) -> Tile:
        tile = _recent_tile("floppy-disk", path.name, tr("Saved work"), [str(path)])
        tile.clicked.connect(lambda: self.project_chosen.emit(path))
        return tile

    def _source_tile(self, source: Source) -> Tile:
        first, *rest = (Path(path).name for path in source.files)
        if rest:
            detail = tr("with {file}", file=rest[0])
        elif source.model:
            detail = tr("No data")
        elif source.outcome:
            detail = tr("Stand-in for {outcome}", outcome=source.outcome)
        else:
            detail = tr("Stand-in for its folders")
        tile = _recent_tile("clock-counter-clockwise", first, detail, source.files)
        tile.clicked.connect(lambda: self.source_chosen.emit(source))
        return tile


def _recent_tile(icon_name: str, title: str, detail: str, files: Sequence[str]) -> Tile:
    tile = Tile(icon_name, title, detail)
    tile.setToolTip(tooltip("\n".join(files)))
    below = Label(detail, "small", "muted", elide=True)
    return tile.fill(Label(title, "strong", elide=True), below, 64)


def _offer_tile(icon_name: str, title: Phrase, blurb: Phrase) -> Tile:
    above = Label(title.text, "heading", wrap=True)
    below = Label(blurb.text, "small", "muted", wrap=True)
    return Tile(icon_name, title.text, blurb.text).fill(above, below, 84)


def _masthead() -> QWidget:
    logo = QLabel()
    logo.setPixmap(app_icon().pixmap(60, 60))
    title = Label(tr("Why did the model say that?"), "display", wrap=True)
    promise = Label(
        tr(
            "See what pushed a prediction, what keeps it, and what would change it. "
            "Your files stay on this computer."
        ),
        tone="muted",
        wrap=True,
    )
    promise.setFont(font("body", 1.08))
    words = column(None, title, promise, None, spacing=2)
    return holder(row(logo, (words, 1), spacing=2 * GRID))


def _grid(tiles: Sequence[Tile], across: int = 3) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(12)
    for at in range(across):
        grid.setColumnStretch(at, 1)
        grid.addWidget(QWidget(), 0, at)  # an empty column keeps its gap
    for at, tile in enumerate(tiles):
        grid.addWidget(tile, *divmod(at, across))
    return grid
