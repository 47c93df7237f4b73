"""The editor for one picture. Reading and splitting happen on a worker of its own."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.neighborhoods.regions import default_detail
from xai_desktop.engine.results import Part, Result
from xai_desktop.faults import problem
from xai_desktop.files.images import Picture, read_picture
from xai_desktop.files.models.preparation import ImagePreparation
from xai_desktop.messages import joined, tr
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.editors import Editor
from xai_desktop.ui.editors.image.heat_map import filters, heat_map_file
from xai_desktop.ui.editors.image.incoming import NOTHING_TO_PASTE, ask_for_picture, reader_of
from xai_desktop.ui.editors.image.options import Options
from xai_desktop.ui.editors.image.painter import Painter
from xai_desktop.ui.editors.image.seen import Seen
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.opening.image_preparation import ImagePreparationDialog
from xai_desktop.ui.widgets import IconButton, InlineMessage, column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.save_dialog import ask_for_path, write_for
from xai_desktop.workspace.images.painting import Painting
from xai_desktop.workspace.images.pairing import (
    ImagePairing,
    Loaded,
    edited,
    painted,
    unpainted,
)
from xai_desktop.workspace.images.preprocessing import Preprocessing
from xai_desktop.workspace.state import CaseState


class ImageEditor(Editor):
    room, holds_in_place = "most", True

    def __init__(self, pairing: ImagePairing) -> None:
        super().__init__()
        self._pairing = pairing
        self._preprocessing = Preprocessing(pairing.model, pairing.source.model)
        self._shown: CaseState | None = None  # the state that the painter's picture belongs to
        self.jobs = jobs_of(self)
        self.painter, self.options = Painter(model=pairing.model), Options()
        self.seen, self.message = Seen(self._preprocessing.can_change), InlineMessage(closable=True)
        self.open_button = IconButton("folder-open", tr("Open a picture"))
        self.paste_button = IconButton("clipboard", tr("Paste a picture (Ctrl+V)"), self.paste)
        self.save_button = IconButton("export", tr("Save the heat map at the photo's own size"))
        self.save_button.setEnabled(False)
        buttons = self.open_button, self.paste_button, self.save_button
        self.toolbar = holder(
            row((self.painter.hint, 1), *buttons, spacing=0, margins=(6, 0, 0, 0))
        )
        self.painter.tool_row.insertWidget(self.painter.tool_row.count() - 1, self.options.button)
        self.painter.overlay_row.addWidget(self.seen)
        self.setLayout(column(self.message, (self.painter, 1), spacing=6, margins=(6, 0, 6, 2)))
        self.setFocusProxy(self.painter)
        self.setAcceptDrops(True)
        self._connect()

    @property
    def method(self) -> str:
        return self.painter.overlay.method

    def choose_method(self, name: str) -> None:
        self.painter.show_overlay(name)

    def withdraw(self, name: str) -> None:
        self.painter.withdraw(name)

    def show_state(self, state: CaseState) -> None:
        super().show_state(state)
        painting = self.painter.painting
        key = self._pairing.input_key
        if painting and self._shown and key(_unhidden(self._shown)) == key(_unhidden(state)):
            hidden = painting.marked(state.edits.get("hidden", ()), None)
            self._show(state, hidden.with_rule(state.held))
            return
        self.painter.locked = True
        self.painter.drop_results()
        self._show_edits()
        # One that is under way may finish, so that a dragged slider shows something meanwhile.
        if not self.jobs.running("picture"):
            arrive, fail = partial(self._arrive, state), partial(self._fail, state)
            self.jobs.call("picture", partial(self._load, state), arrive, fail)

    def show_result(self, result: Result) -> None:
        if self.painter.locked:  # the model's worker was first, so all of it is ready
            self.jobs.cancel("picture")
            self._arrive(self.state, self._load(self.state))
        self.painter.show_result(result)

    def highlight(self, part: Part | None) -> None:
        self.painter.highlight(part)

    def open_picture(self, path: str) -> None:
        self._adopt(partial(read_picture, path))

    def use_as_fill(self, path: str) -> None:
        self._embed(
            partial(read_picture, path), self._pairing.embedded, partial(self._use_fill, "picture")
        )

    def save_heat_map(self, path: Path) -> None:
        """The overlay as it is now, on the photo as its file has it."""
        painting, state, shown = self.painter.painting, self.state, self.painter.overlay
        assert painting is not None
        overlay = replace(shown, weights=dict(shown.weights))

        def draw() -> tuple[bytes, str]:
            photo = self._pairing.original(state)
            height, width = photo.shape[:2]
            said = tr(
                "Saved “{name}”, at {width:,} × {height:,} pixels.",
                name=path.name,
                width=width,
                height=height,
            )
            return heat_map_file(overlay, painting, photo, path), said

        def write(drawn: tuple[bytes, str]) -> None:
            say = self.message.show_message
            write_for(self, path, drawn[0], lambda: say(drawn[1]), lambda text: say(text, "error"))

        self.message.clear()
        self.jobs.call(f"heat map {path}", draw, write, self._refuse)

    def paste(self) -> None:
        if not self._take(QApplication.clipboard().mimeData()):
            self.message.show_message(tr(NOTHING_TO_PASTE), "warning")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Models and folders are left to the window."""
        event.setAccepted(reader_of(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setAccepted(self._take(event.mimeData()))

    def _connect(self) -> None:
        options = self.options
        self.painter.changed.connect(self._paint)
        self.painter.region_hovered.connect(self._hover)
        options.split_chosen.connect(self._split)
        options.fill_chosen.connect(self._choose_fill)
        self.painter.overlay_chosen.connect(self.method_chosen)
        self.painter.refreshed.connect(lambda: self.save_button.setEnabled(self._can_save))
        self.open_button.clicked.connect(lambda: self._ask(tr("Open a picture"), self.open_picture))
        self.save_button.clicked.connect(self._ask_where_to_save)
        self.seen.edit.clicked.connect(self._ask_preparation)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.paste)

    def _load(self, state: CaseState) -> tuple[Painting, Loaded]:
        painting = self._pairing.painting(state)
        _ = (
            painting.regions.outlines(),
            painting.regions.text,
            painting.filling,
            self._preprocessing.how,
        )
        return painting, self._pairing.loaded(state)

    def _arrive(self, state: CaseState, found: tuple[Painting, Loaded]) -> None:
        self._show(state, found[0], found[1].sharp)
        if state != self.state:
            self.show_state(self.state)

    def _fail(self, state: CaseState, error: BaseException) -> None:
        self._shown = None
        self.painter.show_nothing(problem(error))
        self.options.show_count(None)
        self.seen.show_picture(None)
        if state != self.state:
            self.show_state(self.state)

    def _show(self, state: CaseState, painting: Painting, sharp: Pixels | None = None) -> None:
        self._shown, self.thumbnails = state, Thumbnails(painting)
        self.painter.show_painting(painting, sharp)
        self._show_edits()
        self.options.show_count(len(painting.regions.numbers))
        self.seen.show_picture(*self._preprocessing.of(painting.shown))

    def _show_edits(self) -> None:
        painting = self.painter.painting
        self.options.show_edits(
            self.state.edits, default_detail(painting.picture) if painting else 0
        )

    def _paint(self, painting: Painting, gesture: Hashable) -> None:
        self._shown = painted(self.state, painting)
        self.propose(self._shown, gesture)

    def _hover(self, number: int | None) -> None:
        self.part_hovered.emit(next((p for p in self.parts if p.segment == number), None))

    def _split(self, choice: dict[str, str | int | None], gesture: Hashable) -> None:
        if any(self.state.edits.get(key) != value for key, value in choice.items()):
            self.propose(unpainted(self.state, **choice), gesture)

    def _choose_fill(self, name: str) -> None:
        if name == "picture":
            self._show_edits()
            self._ask(tr("Fill hidden regions from a picture"), self.use_as_fill)
        else:
            self._use_fill(name, None)

    def _use_fill(self, name: str, picture: str | None) -> None:
        self.propose(
            edited(self.state, fill=None if name == "grey" else name, fill_picture=picture)
        )

    def _take(self, mime: QMimeData | None) -> bool:
        if reader := reader_of(mime):
            self._adopt(reader)
        return reader is not None

    def _adopt(self, read: Callable[[], Picture]) -> None:
        def use(picture: str) -> None:
            self.propose(unpainted(self.state, picture=picture))

        self._embed(read, self._pairing.adopted, use)

    def _embed(
        self, read: Callable[[], Picture], pack: Callable[[Pixels], str], use: Callable[[str], None]
    ) -> None:
        def load() -> tuple[str, str]:
            pixels, notices = read()
            return pack(pixels), joined(*notices).text

        def arrive(loaded: tuple[str, str]) -> None:
            use(loaded[0])
            self.message.show_message(loaded[1], "warning")

        self.message.clear()
        self.jobs.call("file", load, arrive, self._refuse)

    @property
    def _can_save(self) -> bool:
        painter = self.painter
        return painter.overlay.result is not None and not (painter.locked or painter.canvas.stale)

    def _ask_where_to_save(self) -> None:
        name = tr("{method} heat map", method=METHODS[self.method].title)
        if path := ask_for_path(self, tr("Save the heat map"), name, filters()):
            self.save_heat_map(path)

    def _refuse(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")

    def _ask(self, title: str, use: Callable[[str], None]) -> None:
        if path := ask_for_picture(self, title):
            use(path)

    def _ask_preparation(self) -> None:
        painting, preparation = self.painter.painting, self._preprocessing.how
        if painting and preparation:
            classes = len(self._pairing.model.classes or ())
            dialog = ImagePreparationDialog(preparation, painting.shown, classes, self)
            dialog.chosen.connect(self._prepare)
            dialog.open()

    def _prepare(self, preparation: ImagePreparation) -> None:
        self.message.clear()
        self.jobs.call(
            "preparation",
            partial(self._preprocessing.change, preparation),
            lambda _: self.source_requested.emit(self._pairing.source),
            self._refuse,
        )


def _unhidden(state: CaseState) -> CaseState:
    return edited(state, hidden=None)
