"""The first page of the Lessons tab: one tile a lesson."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from xai_desktop.lessons import LESSONS
from xai_desktop.lessons.texts import Library
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.welcome import Tile
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row
from xai_desktop.ui.widgets.prose import magnify

_ICONS = {
    "sticker": "sticker",
    "lime": "magnifying-glass",
    "words": "text-aa",
    "anchor": "anchor",
    "sure": "target",
    "shapley": "users-three",
    "reading": "chart-bar-horizontal",
    "deploy": "rocket-launch",
    "disagree": "git-fork",
    "fooled": "eye-slash",
}


class Contents(QWidget):
    chosen = Signal(str)

    def __init__(self, library: Library, scale: float) -> None:
        super().__init__()
        labels, grid = library.labels, QGridLayout()
        grid.setSpacing(GRID)
        self.tiles: dict[str, Tile] = {}
        for at, name in enumerate(LESSONS):
            text, picture = library.lesson(name), _ICONS.get(name, "graduation-cap")
            title = Label(f"{at + 1}  {text.title}", "heading", elide=True)
            blurb = Label(text.blurb, "small", "muted", wrap=True)
            tile = Tile(picture, text.title, text.blurb).fill(title, blurb, round(60 * scale))
            tile.clicked.connect(partial(self.chosen.emit, name))
            grid.addWidget(tile, at // 2, at % 2)
            self.tiles[name] = tile
        self.custom_button = button(labels["own"], kind="quiet", icon_name="camera")
        self.edit_button = button(labels["edit"], kind="quiet", icon_name="translate")
        self.reload_button = button(labels["reload"], kind="quiet", icon_name="arrows-clockwise")
        headings = Label(labels["heading"], "display"), Label(labels["welcome"], tone="muted")
        for heading in headings:
            heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
            heading.setWordWrap(True)
        middle = QWidget(maximumWidth=round(900 * scale))
        tools = row(None, self.custom_button, self.edit_button, self.reload_button, None)
        self.note = InlineMessage(closable=True)
        top = column(*headings, spacing=4)
        middle.setLayout(column(None, self.note, top, grid, tools, None, spacing=2 * GRID))
        self.setLayout(layout := row(None, None))
        layout.insertWidget(1, middle, 100)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        magnify(self, scale)
