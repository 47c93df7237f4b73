"""Asking where to save a file."""

import os
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QDir, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from xai_desktop.workspace.preferences import Preferences


def ask_for_path(parent: QWidget, title: str, name: str, filters: Mapping[str, str]) -> Path | None:
    """`filters` maps each line of the dialog to its suffix, the default first."""
    dialog = QFileDialog(parent, title, str(_usual_folder() / name), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(filters.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        Preferences().update(folder=str(path.parent))
    return path


def _usual_folder() -> Path:
    """Not the working folder, which is the app's own when it is started by `make run`."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (each for each in (Preferences().text("folder"), documents) if os.path.isdir(each))
    return Path(next(folders, QDir.homePath()))


def ask_where(parent: QWidget, title: str, name: str, kind: str) -> Path | None:
    """Where to save a file like `name`."""
    suffix = Path(name).suffix
    safe = "".join(letter if letter.isalnum() or letter in "-_. " else "-" for letter in name)
    return ask_for_path(parent, title, safe, {f"{kind} (*{suffix})": suffix})
