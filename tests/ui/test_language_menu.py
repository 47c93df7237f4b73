import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from babel.messages.pofile import read_po
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QToolButton

from tests.languages import install, reworded
from tests.ui.customer.test_officer_mode import opened, trust, two_packages
from tests.ui.looks import clipped
from xai_desktop import paths
from xai_desktop.catalogue import current_language
from xai_desktop.language import use_language
from xai_desktop.ui import restart
from xai_desktop.ui.app import application, launch
from xai_desktop.ui.restart import Resumption
from xai_desktop.workspace.commands import ChooseRow, SetCase
from xai_desktop.workspace.state import Source

GERMAN = {
    "The language changes when the app starts again. Your work is kept.": "Nach dem Neustart.",
    "This translation was made by a language model, and may have mistakes.": "Von einem Modell.",
    "Restart now": "Jetzt neu starten",
    ("tab", "Explain"): "Erklären",
    ("{count:,} row", "{count:,} rows"): ("{count:,} Zeile", "{count:,} Zeilen"),
}


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """German comes with the app, Spanish is the user's own, and English is in use."""
    real = paths.resource
    monkeypatch.setattr(
        paths, "resource", lambda *to: tmp_path.joinpath(*to) if "locales" in to else real(*to)
    )
    (tmp_path / "locales").mkdir()
    shutil.move(install("de", GERMAN), tmp_path / "locales")
    install("es", {next(iter(GERMAN)): "Al reiniciar."})
    use_language(["en"])


def entries(app):
    app.window.language.menu.aboutToShow.emit()
    return {each.text(): each for each in app.window.language.menu.actions() if each.text()}


def choose(app, name):
    entries(app)[name].trigger()
    app.window.workspace.wait()
    return app.window.language.text()


def preferred():
    return json.loads((paths.user_folder() / "window.json").read_text("utf-8"))["language"]


def test_a_choice_is_stored_and_answered_in_its_own_language(shipped, app):
    window = app.window
    names = ["Follow the &system", "English", "Deutsch", "Español", "&Add a language…"]
    assert list(entries(app)) == names
    for bar in (window.menus, window.officer_menus):
        assert window.language.menu.menuAction() in bar.view.actions()
    assert choose(app, "Deutsch") == "Nach dem Neustart. Von einem Modell."
    assert window.language.buttons[0].text() == "Jetzt neu starten"
    assert (preferred(), current_language().tag) == ("de", "en")
    assert [name for name, each in entries(app).items() if each.isChecked()] == ["Deutsch"]
    assert choose(app, "Español") == "Al reiniciar."
    assert (choose(app, "Follow the &system"), preferred()) == ("", "")


def test_a_damaged_catalogue_gives_english_and_says_why(shipped, start):
    (paths.user_languages() / "es.po").write_bytes(b'msgid "\xff')
    app = start()
    assert "es.po” cannot be read" in choose(app, "Español")
    assert app.window.preferences.text("language") == ""
    application("es")
    window = type(app.window)()
    assert "es.po” cannot be read" in window.language.text()
    assert window.tabs.tabText(0) == "Explain"
    window.close()
    window.deleteLater()


def test_the_template_becomes_a_language_and_is_never_overwritten(shipped, app, monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", urls.append)
    choose(app, "&Add a language…")
    assert [Path(url.toLocalFile()) for url in urls] == [paths.user_languages()]
    (template,) = paths.user_languages().glob("*.pot")
    with template.open("rb") as file:
        messages = [each for each in read_po(file) if each.id]
    assert {(one.context, one.id) if one.context else one.id for one in messages} == set(GERMAN)
    assert not any(any(each.string) for each in messages)

    text = template.read_text("utf-8")
    text = text.replace('"Restart now"\nmsgstr ""', '"Restart now"\nmsgstr "Redémarrer"')
    for path in (template, template.with_name("fr.po")):
        path.write_text(text, "utf-8")
    choose(app, "&Add a language…")
    assert template.read_text("utf-8") == text
    choose(app, "Français")
    assert app.window.language.buttons[0].text() == "Redémarrer"


def test_a_refused_close_cancels_the_restart(shipped, app, monkeypatch):
    choose(app, "Deutsch")
    with monkeypatch.context() as patch:
        patch.setattr(app.window.saving, "may_close", lambda: False)
        app.window.language.buttons[0].click()
    assert app.window.isVisible()
    app.window.close()
    assert not app.window.restarts


def test_an_officer_can_choose_too_and_comes_back_to_the_package(shipped, start, tmp_path_factory):
    packages, app = two_packages(tmp_path_factory), start()
    trust(packages["key"])
    opened(app, packages[1])
    assert all(each.isEnabled() for each in (app.window.language.menu, app.window.language.button))
    choose(app, "Deutsch")
    app.window.language.buttons[0].click()
    assert (app.window.restarts, app.window.left_at) == (True, None)
    assert start().workspace.branch.remembered == packages[1]


@pytest.mark.parametrize("work", ["browsed", "unsaved", "saved"])
def test_a_restart_comes_back_to_the_work(start, qtbot, tmp_path, monkeypatch, work):
    old = start().window
    before = old.workspace
    before.opener.open_source(Source(example="iris"))
    before.wait(lambda: before.pairing)
    before.apply(ChooseRow(7))
    if work != "browsed":
        before.apply(SetCase(before.state.with_edit("Petal width (cm)", 1.25, None)))
    if work == "saved":
        before.saver.save_to(tmp_path / "iris.xai")
        before.wait(lambda: before.saver.path)
    old.show_view("report")
    old.restart()
    assert old.restarts

    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda _, env: patch.setattr(os, "environ", env))
        restart.start_again(old.left_at, None)
        resumption = Resumption.handed_over()
        assert Resumption.handed_over() is None
    install("de", reworded(lambda text: f"{text}°"))
    new = start().window
    after = new.workspace
    monkeypatch.setattr(after.kernels, "compile", lambda _: None)
    launch(new, [], None, resumption)
    assert new.status_line._status.busy
    after.wait(lambda: after.pairing and not after.saver.shown)
    after.saver.follow()
    assert (after.state, after.saver.path) == (before.state, before.saver.path)
    assert after.saver.modified == (work == "unsaved")
    assert (new.tabs.tabText(new.tabs.currentIndex()), new.obstacle.text()) == ("Report°", "")


def test_saved_results_are_shown_in_the_language_of_the_next_start(start, tmp_path):
    old = start()
    old.opener.open_source(Source(example="iris"))
    old.settle()
    old.workspace.saver.save_to(tmp_path / "iris.xai")
    old.until(lambda: old.workspace.saver.path)
    labels = [part.label for part in old.view.shap.result.parts]
    assert any("." in label for label in labels)
    old.window.close()

    install("de", reworded(lambda text: text))
    new = start()
    new.workspace.reopen(tmp_path / "iris.xai")
    new.until(lambda: new.workspace.pairing and not new.workspace.saver.shown)
    new.settle()
    assert [part.label for part in new.view.shap.result.parts] == [
        label.replace(".", ",") for label in labels
    ]
    assert new.workspace.saver.path == tmp_path / "iris.xai"


@pytest.mark.parametrize(
    ("original", "frozen", "again"),
    [
        (["python", "main.py"], False, ["main.py"]),
        (["python", "-X", "dev", "-m", "xai_desktop"], False, ["-X", "dev", "-m", "xai_desktop"]),
        (["python.exe", r"C:\a b\xai-desktop.exe"], False, [r"C:\a b\xai-desktop.exe"]),
        (["XAI Desktop.exe"], True, []),
    ],
)
def test_the_same_program_starts_without_its_files_or_trust(monkeypatch, original, frozen, again):
    commands, given = [], ["model.pkl", "--trust"]
    monkeypatch.setattr(sys, "orig_argv", [*original, *given])
    monkeypatch.setattr(sys, "argv", [original[-1], *given])
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda command, env: commands.append(command))
    restart.start_again(None, None)
    assert commands == [[sys.executable, *again]]


def test_longer_words_fit_the_top_row_and_the_welcome_page(start):
    install("de", reworded(lambda text: f"{text} {'und so ' * 30}"[: len(text) * 14 // 10 + 1]))
    window = start().window
    window.tabs.setTabVisible(window.tabs.count() - 1, True)
    window.tabs.updateGeometry()
    assert clipped(window) == []
    assert window.width() == 1366
    assert not window.menus.findChild(QToolButton).isVisible()  # which holds the menus left over
    assert not window.welcome.verticalScrollBar().isVisible()
