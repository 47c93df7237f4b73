"""Pictures that the user chooses, drops or pastes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from xai_desktop.files.images import IMAGE_SUFFIXES, Picture, read_picture
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.editors.image.pixels import array_of
from xai_desktop.ui.widgets.file_filters import open_filters

NOTHING_TO_PASTE = Phrase("The clipboard holds no picture. Copy one first.")
_PATTERNS = " ".join(f"*{suffix}" for suffix in IMAGE_SUFFIXES)


def ask_for_picture(parent: QWidget, title: str) -> str:
    offered = open_filters((tr("Pictures"), _PATTERNS))
    return QFileDialog.getOpenFileName(parent, title, "", offered)[0]


def reader_of(mime: QMimeData | None) -> Callable[[], Picture] | None:
    """A function for a worker, if `mime` holds a picture or names one picture's file."""
    if mime is None:
        return None
    paths = [url.toLocalFile() for url in mime.urls()]
    if len(paths) == 1 and paths[0].lower().endswith(IMAGE_SUFFIXES):
        return partial(read_picture, paths[0])
    image = QImage(mime.imageData()) if mime.hasImage() else QImage()
    return None if image.isNull() else lambda: Picture(array_of(image))
