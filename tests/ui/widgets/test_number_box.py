import pytest
from PySide6.QtCore import Qt

from tests.languages import install
from xai_desktop.engine.settings import Number, RowCount, Setting
from xai_desktop.ui.app import application
from xai_desktop.ui.widgets.settings_form import SettingsForm

WIDTH = Number("Width", "", 0.01, 5000, 0.05, 2)
SHARE = Number("Share", "", 0.01, 1, 0.01, 1, is_share=True)
SAMPLES = Number("Samples", "", 100, 100_000, 100)
ROWS = RowCount("Rows", "", 1, 100_000)


@pytest.mark.parametrize(
    ("language", "control", "typed", "value", "shown"),
    [
        ("de", WIDTH, "0,5", 0.5, "0,5"),
        ("de", WIDTH, "0.5", 0.5, "0,5"),
        ("de", WIDTH, "20", 20, "20"),
        ("de", SHARE, "7.5", 0.075, "7,5\u00a0%"),
        ("de", SAMPLES, "5.000", 5000, "5.000"),
        ("de", ROWS, "2.000", 2000, "2.000"),
        ("de", ROWS, "2,5", None, "Automatic"),
        ("en", WIDTH, "0.50", 0.5, "0.5"),
        ("en", SHARE, "7.5", 0.075, "7.5 %"),
        ("en", SAMPLES, "5000", 5000, "5,000"),
        ("en", ROWS, "2,000", 2000, "2,000"),
    ],
)
def test_a_typed_setting_is_read_as_meant(qtbot, language, control, typed, value, shown):
    install("de", {})
    application(language)
    qtbot.addWidget(form := SettingsForm("", [Setting("key", control.least, control, False)]))
    line = (field := form._fields[0][1]).lineEdit()
    line.selectAll() if control is ROWS else field.selectAll()
    qtbot.keyClicks(field, typed)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert (form.options().get("key"), line.text()) == (value, shown)
