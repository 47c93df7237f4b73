"""The two things that a user can bring: a photo, or a sentence."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit

from xai_desktop.engine.arrays import Pixels
from xai_desktop.faults import problem
from xai_desktop.files.images import Picture, read_picture
from xai_desktop.messages import tr
from xai_desktop.ui.editors.image.incoming import NOTHING_TO_PASTE, ask_for_picture, reader_of
from xai_desktop.ui.editors.image.seen import PicturePreview
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.widgets import Label, button, column, row

_HEIGHT = 104
_NO_PHOTO = "Choose, paste or drop a photo. It stays on this computer."


class PhotoInput(QFrame):
    changed = Signal()
    warned = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.picture: Pixels | None = None
        self.jobs = jobs_of(self)
        self.choose = button(tr("Choose a photo…"), self._ask, icon_name="folder-open")
        self.paste = button(tr("Paste"), self._paste, icon_name="clipboard")
        self._preview = PicturePreview(_HEIGHT - 16)
        self._caption = Label(tr(_NO_PHOTO), tone="muted", wrap=True)
        words = column(None, self._caption, row(self.choose, self.paste, None), None)
        self.setLayout(row(self._preview, words, spacing=16, margins=(16, 0, 16, 0)))
        self._preview.hide()
        self.setProperty("kind", "card")
        self.setFixedHeight(_HEIGHT)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.choose)

    def open_file(self, path: str) -> None:
        self.read(partial(read_picture, path))

    def read(self, reader: Callable[[], Picture]) -> None:
        self._show(None, tr("Reading the photo…"))
        self.jobs.call("photo", reader, self._arrive, self._fail)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(reader_of(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(event.mimeData())

    def _ask(self) -> None:
        if path := ask_for_picture(self, tr("Choose a photo")):
            self.open_file(path)

    def _paste(self) -> None:
        self._take(QApplication.clipboard().mimeData())

    def _take(self, mime: QMimeData | None) -> None:
        if reader := reader_of(mime):
            self.read(reader)
        else:
            self.warned.emit(NOTHING_TO_PASTE.text)

    def _arrive(self, found: Picture) -> None:
        height, width, _ = found.pixels.shape
        self._show(found.pixels, tr("{width:,} × {height:,} pixels", width=width, height=height))
        for notice in found.notices:
            self.warned.emit(notice.text)

    def _fail(self, error: BaseException) -> None:
        self._show(None, tr(_NO_PHOTO))
        self.warned.emit(problem(error))

    def _show(self, picture: Pixels | None, caption: str) -> None:
        self.picture = picture
        self._preview.show_picture(picture)
        self._preview.setVisible(picture is not None)
        self._caption.setText(caption)
        self.changed.emit()


class SentenceInput(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setPlaceholderText(tr("Type or paste a sentence. It stays on this computer."))
        self.setAccessibleName(tr("Your sentence"))
        self.setFixedHeight(_HEIGHT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter is left to the dialog; with Shift it starts a line."""
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            event.ignore()
        else:
            super().keyPressEvent(event)
