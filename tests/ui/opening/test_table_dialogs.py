import threading

import pandas as pd
import pytest
from PySide6.QtCore import Qt

from xai_desktop.engine.data.matching import MissingColumnsError, select_columns
from xai_desktop.files.tables import AmbiguousTableError, import_table
from xai_desktop.ui.opening import import_preview
from xai_desktop.ui.opening.column_mapping import ColumnMappingDialog
from xai_desktop.ui.opening.import_preview import ImportPreviewDialog

LOANS = "Loans\n\nzip;amount;<b>kind</b>;label\n01234;1,5;a;yes\n04567;2,25;?;no\n07000;3;b;no\n"


@pytest.fixture
def preview(qtbot, tmp_path):
    dialogs = []

    def preview(content, **given):
        path = tmp_path / "table.csv"
        if content is not None:
            path.write_text(content, encoding="utf-8")
        dialogs.append(dialog := ImportPreviewDialog(given.pop("path", path), **given))
        qtbot.addWidget(dialog)
        dialog.show()
        settle(qtbot, dialog)
        return dialog

    yield preview
    for dialog in dialogs:
        dialog.jobs.close()


def settle(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=30_000)


def pick(qtbot, dialog, choice, title):
    """Walks to an item with the arrow keys, as a user can."""
    for _ in range(choice.count()):
        if choice.currentText() == title:
            return
        down = choice.findText(title) > choice.currentIndex()
        qtbot.keyClick(choice, Qt.Key.Key_Down if down else Qt.Key.Key_Up)
        settle(qtbot, dialog)
    pytest.fail(f"{title} cannot be chosen")


def shown_row(dialog, at=0):
    rows = dialog.grid.model()
    return [rows.index(at + 2, column).data() for column in range(rows.columnCount())]


def confirmed(qtbot, dialog):
    with qtbot.waitSignal(dialog.chosen, timeout=1000) as signal:
        qtbot.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)
    return signal.args


def test_it_shows_what_was_detected(preview):
    dialog = preview(LOANS)
    assert shown_row(dialog, 1) == ["04567", "2.25", "missing", "no"]
    assert dialog.settings.choices["delimiter"].currentText() == "Semicolon"
    assert dialog.settings.choices["decimal"].currentText() == "Comma (1,5)"
    assert dialog.settings.header.value() == 3
    assert not dialog.settings.choices["sheet"].isVisible()
    assert dialog.summary.text() == "3 rows, 4 columns"
    assert "Loans" in dialog.notices.texts[0]
    tip = dialog.grid.model().headerData(2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;" in tip


def test_types_roles_and_gaps_can_be_corrected(qtbot, preview, tmp_path):
    dialog = preview(LOANS)
    pick(qtbot, dialog, dialog.grid.choices(0)[1], "Number")
    pick(qtbot, dialog, dialog.grid.choices(1)[0], "Outcome")
    qtbot.keyClicks(dialog.settings.missing, "a, b2")
    dialog.settings.missing.editingFinished.emit()
    settle(qtbot, dialog)
    assert shown_row(dialog) == ["1234", "1.5", "missing", "yes"]
    assert dialog.grid.choices(3)[0].currentText() == "Input"
    options, roles = confirmed(qtbot, dialog)
    assert list(import_table(tmp_path / "table.csv", options).frame["zip"]) == [1234, 4567, 7000]
    assert [name for name, role in roles.items() if role == "outcome"] == ["amount"]


def test_a_type_that_does_not_fit_can_be_taken_back(qtbot, preview):
    dialog = preview(LOANS)
    qtbot.keyClick(dialog.grid.choices(3)[1], Qt.Key.Key_Up)
    settle(qtbot, dialog)
    assert "is not a number" in dialog.message.text()
    assert not dialog.confirm.isEnabled()
    dialog.message.buttons[0].click()
    settle(qtbot, dialog)
    assert dialog.grid.choices(3)[1].currentText() == "Category"
    assert dialog.confirm.isEnabled()


def test_the_header_can_be_switched_off(qtbot, preview):
    dialog = preview("a,b\nc,d\ne,f\n")
    qtbot.keyClick(dialog.settings.header, Qt.Key.Key_Down)
    settle(qtbot, dialog)
    assert shown_row(dialog) == ["a", "b"]
    assert confirmed(qtbot, dialog)[0].header is False


def test_a_doubt_is_answered_with_one_click(qtbot, preview):
    dialog = preview("amount;day\n1.234;01/02/2024\n")
    assert shown_row(dialog) == ["1.234", "01/02/2024"]
    for answer in ("“1.234” means 1234", "“01/02/2024” means 2 January 2024"):
        assert not dialog.confirm.isEnabled()
        next(one for one in dialog.message.buttons if one.text() == answer).click()
        settle(qtbot, dialog)
    assert shown_row(dialog) == ["1234", "2024-01-02"]
    options, _ = confirmed(qtbot, dialog)
    assert (options.decimal, options.dayfirst) == (",", False)


def test_a_doubt_beyond_the_first_rows_is_asked_too(qtbot, preview, tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("amount;kind\n" + "5;a\n" * 2000 + "1.234;b\n")
    with pytest.raises(AmbiguousTableError) as raised:
        import_table(path)
    dialog = preview(None, path=path, doubt=raised.value)
    assert dialog.summary.text() == "The first 1,000 rows, 2 columns"
    assert "line 2,002" in dialog.message.text()
    dialog.message.buttons[1].click()
    settle(qtbot, dialog)
    assert import_table(path, confirmed(qtbot, dialog)[0]).frame["amount"].iloc[-1] == 1234


def test_choosing_a_sheet(qtbot, preview, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, value in (("Old", 1), ("New", 2)):
            pd.DataFrame({"a": [value], "b": [0]}).to_excel(book, sheet_name=name, index=False)
    dialog = preview(None, path=tmp_path / "book.xlsx")
    assert not dialog.settings.choices["delimiter"].isVisible()
    dialog.message.buttons[0].click()
    settle(qtbot, dialog)
    assert shown_row(dialog) == ["1", "0"]
    pick(qtbot, dialog, dialog.settings.choices["sheet"], "New")
    assert shown_row(dialog) == ["2", "0"]


def test_a_missing_file_is_a_message(preview):
    dialog = preview(None)
    assert "cannot be read" in dialog.message.text()
    assert not dialog.confirm.isEnabled()


def test_it_closes_while_a_slow_file_is_read(qtbot, tmp_path, monkeypatch):
    started, release = threading.Event(), threading.Event()
    monkeypatch.setattr(import_preview, "_preview", lambda *_: (started.set(), release.wait(20)))
    dialog = ImportPreviewDialog(tmp_path / "slow.csv")
    qtbot.addWidget(dialog)
    dialog.show()
    qtbot.waitUntil(started.is_set)
    assert dialog.summary.text() == "Reading…"
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert not dialog.isVisible()
    assert not dialog.jobs.busy
    release.set()


def mapping(qtbot, table, wanted):
    with pytest.raises(MissingColumnsError) as raised:
        select_columns(table, wanted)
    dialog = ColumnMappingDialog(raised.value, table)
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def test_mapping_needs_one_spare_column_for_each(qtbot):
    table = pd.DataFrame({"age": [30], "incom": [1200], "yrs": [4]})
    dialog = mapping(qtbot, table, ["age", "income", "tenure"])
    assert [one.currentText() for one in dialog.choices.values()] == ["incom", ""]
    assert not dialog.confirm.isEnabled()
    qtbot.keyClick(dialog.choices["tenure"], Qt.Key.Key_Down)
    assert "“incom” can stand for only one" in dialog.message.text()
    assert not dialog.confirm.isEnabled()
    qtbot.keyClick(dialog.choices["tenure"], Qt.Key.Key_Down)
    assert confirmed(qtbot, dialog) == [{"incom": "income", "yrs": "tenure"}]


def test_mapping_says_when_it_cannot_succeed(qtbot):
    dialog = mapping(qtbot, pd.DataFrame({"a": [1]}), ["x", "y"])
    assert "too few columns" in dialog.message.text()
    assert not dialog.confirm.isEnabled()


def test_numbers_with_a_unit_are_read_with_one_click(qtbot, preview):
    dialog = preview("mileage,engine,n\n23.4 kmpl,1197 CC,1\n26.6 km/kg,998 CC,2\n9 kmpl,5 CC,3\n")
    assert shown_row(dialog) == ["23.4 kmpl", "1197 CC", "1"]
    assert "mixed: kmpl and km/kg" in dialog.message.text()
    assert dialog.confirm.isEnabled()
    dialog.message.buttons[0].click()
    settle(qtbot, dialog)
    assert shown_row(dialog) == ["23.4", "1197", "1"]
    assert "mixed units (kmpl and km/kg). Nothing was converted" in dialog.notices.texts[0]
    assert confirmed(qtbot, dialog)[0].types == {"mileage": "number", "engine": "number"}


def test_a_models_levels_are_shown_as_they_will_be_read(preview):
    levels = {"day": ("01/02/2024",), "job": ("?",)}
    dialog = preview("day,job,n\n01/02/2024,?,1\n", levels=levels)
    assert shown_row(dialog) == ["01/02/2024", "?", "1"]
    assert dialog.confirm.isEnabled()
