"""Asking where to save a file, and having it written."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QDir, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget
from shiboken6 import isValid

from xai_desktop.faults import problem
from xai_desktop.ui.widgets.file_filters import save_filters
from xai_desktop.workspace.workspace import Workspace


def ask_for_path(parent: QWidget, title: str, name: str, filters: Mapping[str, str]) -> Path | None:
    """`filters` maps each line of the dialog to its suffix, the default first."""
    preferences = _workspace_of(parent).preferences
    folder = _usual_folder(preferences.text("folder"))
    dialog = QFileDialog(parent, title, str(folder / name), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(filters.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences.update(folder=str(path.parent))
    return path


def write_for(
    asker: QWidget,
    path: Path,
    content: bytes,
    then: Callable[[], object],
    fail: Callable[[str], object],
) -> None:
    """If `asker` has gone by then, the file is still written, and the window tells of a failure."""
    workspace = _workspace_of(asker)

    def failed(error: BaseException) -> None:
        fail(problem(error)) if isValid(asker) else workspace.saver.failed.emit(error)

    workspace.disk.write(path, content, lambda: isValid(asker) and then(), failed)


def _workspace_of(widget: QWidget) -> Workspace:
    """That of the view or window that it is in."""
    if isinstance(found := getattr(widget, "workspace", None), Workspace):
        return found
    parent = widget.parentWidget()
    assert parent is not None
    return _workspace_of(parent)


def _usual_folder(last: str) -> Path:
    """Not the working folder, which is the app's own when it is started by `make run`."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (each for each in (last, documents) if os.path.isdir(each))
    return Path(next(folders, QDir.homePath()))


def ask_where(parent: QWidget, title: str, name: str, kind: str) -> Path | None:
    """Where to save a file like `name`."""
    suffix = Path(name).suffix
    safe = "".join(letter if letter.isalnum() or letter in "-_. " else "-" for letter in name)
    return ask_for_path(parent, title, safe, save_filters((kind, suffix)))
