import html
import json
import re

import pytest
from PySide6.QtCore import QLocale
from PySide6.QtGui import QFontDatabase, QTextLayout
from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QLabel

from tests.languages import install
from xai_desktop import paths
from xai_desktop.catalogue import current_language
from xai_desktop.ui.app import application
from xai_desktop.ui.documents.pages import usual_paper
from xai_desktop.ui.theme import font
from xai_desktop.ui.widgets import tooltip


def prefer(language):
    (paths.user_folder() / "window.json").write_text(json.dumps({"language": language}))


def qt_shows():
    box = QDoubleSpinBox(maximum=1e6, value=12345.5, showGroupSeparator=True)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    return box.text(), buttons.buttons()[0].text()


@pytest.mark.parametrize(
    ("preference", "variable", "system", "language", "shown"),
    [
        ("de", "es", "zh_CN", "de", ("12.345,50", "Abbrechen")),
        ("", "es", "zh_CN", "es", ("12.345,50", "Cancelar")),
        ("", "", "zh_CN", "zh", ("12,345.50", "取消")),
        ("es", "", "en_MX", "es", ("12,345.50", "Cancelar")),
        ("en", "", "de_DE", "en", ("12,345.50", "Cancel")),
        ("", "", "fi_FI", "en", ("12,345.50", "Cancel")),
        ("fi", "", "de_DE", "de", ("12.345,50", "Abbrechen")),
        (["de"], "", "en_US", "en", ("12,345.50", "Cancel")),
    ],
)
def test_the_preference_comes_before_the_variable_and_the_system(
    monkeypatch, preference, variable, system, language, shown
):
    for each in ("de", "es", "zh"):
        install(each, {})
    prefer(preference)
    monkeypatch.setenv("LANGUAGE", variable)
    monkeypatch.setattr(QLocale, "system", lambda: QLocale(system))
    application()
    assert (current_language().tag, qt_shows()) == (language, shown)


@pytest.mark.parametrize(
    ("language", "system", "paper"), [("en", "de_DE", "A4"), ("de", "en_US", "Letter")]
)
def test_paper_follows_the_system(monkeypatch, language, system, paper):
    install("de", {})
    monkeypatch.setattr(QLocale, "system", lambda: QLocale(system))
    application(language)
    assert usual_paper() == paper


def test_chinese_has_simplified_forms():
    install("zh", {})
    application("zh")
    if (family := font().families()[-1]) not in QFontDatabase.families():
        pytest.skip(f"{family} is not installed")
    for face in (font("heading"), QLabel().font()):
        layout = QTextLayout("直骨门", face)
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        assert [run.rawFont().familyName() for run in layout.glyphRuns()] == [family]
    application("en")
    assert QLabel().font().families() == ["Inter"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("字" * 40, ["字" * 32, "字" * 8]),
        ("字" * 32 + "。好", ["字" * 31, "字。好"]),
        ("word " * 14 + "\n\n<b>", [("word " * 13).strip(), "word", "", "<b>"]),
        ("😀 " + "x" * 70, ["😀", "x" * 64, "x" * 6]),
    ],
)
def test_a_tooltip_wraps_with_or_without_spaces(text, lines):
    assert html.unescape(re.sub("<.*?>", "", tooltip(text))).split("\n") == lines
