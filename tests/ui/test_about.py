from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from xai_desktop.ui import menus


def test_about_leads_to_the_licences_where_there_are_some(app, monkeypatch, tmp_path):
    (folder := tmp_path / "R&D é").mkdir()
    shown = QTextDocument()
    monkeypatch.setattr(menus, "resource", folder.joinpath)
    monkeypatch.setattr(menus.QMessageBox, "about", lambda _, title, text: shown.setHtml(text))
    (about,) = (each for each in app.window.menus.help.actions() if "About" in each.text())

    about.trigger()
    assert "Licences" not in shown.toPlainText()
    (folder / "Licences.txt").touch()
    about.trigger()
    link = shown.find("Licences").charFormat().anchorHref()
    assert QUrl(link).toLocalFile() == (folder / "Licences.txt").as_posix()
