from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from xai_desktop.ui.widgets.save_dialog import ask_where


def test_saving_starts_in_the_last_folder_that_still_exists(app, monkeypatch, tmp_path):
    parent, offered, letters = QWidget(app.window), [], tmp_path / "letters"
    letters.mkdir()
    monkeypatch.chdir(tmp_path)

    def answer(dialog):
        offered.append(Path(dialog.selectedFiles()[0]))
        dialog.selectFile(str(letters / "first.pdf"))
        return 1

    monkeypatch.setattr(QFileDialog, "exec", answer)
    assert ask_where(parent, "Save", "letter.pdf", "PDF") == letters / "first.pdf"
    ask_where(parent, "Save", "record.xai", "Record")
    # Qt's own dialog watches its folder, and Windows keeps a watched one.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    letters.rmdir()
    ask_where(parent, "Save", "letter.pdf", "PDF")
    assert offered[0].parent != tmp_path
    assert offered[1:] == [letters / "record.xai", offered[0]]
