"""Files that need a word from the user before they open, and models that run apart."""

import sys
import threading

import numpy as np
import pandas as pd
import pytest
import skops.io
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog
from sklearn.linear_model import LogisticRegression

from tests.platforms import is_alive
from tests.ui.driver import people
from xai_desktop.files.models import hub_progress, loading
from xai_desktop.ui.explain.panes import host_note
from xai_desktop.ui.opening.column_mapping import ColumnMappingDialog
from xai_desktop.ui.opening.hub_name import HubNameDialog
from xai_desktop.ui.opening.import_preview import ImportPreviewDialog
from xai_desktop.ui.opening.python_picker import PythonPicker
from xai_desktop.workspace import opening
from xai_desktop.workspace.commands import ChooseRow

SCRIPT = """
import os, pathlib, time
import numpy as np
CLASSES, COLUMNS = ["good", "bad"], ["debt", "age"]
HERE = pathlib.Path(__file__).parent
(HERE / "pid").write_text(str(os.getpid()))
def predict(rows):
    if (HERE / "crash").exists():
        os._exit(7)
    if (HERE / "hang").exists():
        time.sleep(600)
    risk = rows["debt"].to_numpy(float) / 200
    return np.column_stack([1 - risk, risk])
"""


@pytest.fixture
def model(tmp_path):
    table = people()
    fitted = LogisticRegression().fit(table[["debt", "age"]], table["result"])
    skops.io.dump(fitted, tmp_path / "model.skops")
    return tmp_path / "model.skops", lambda *row: fitted.predict_proba(
        pd.DataFrame([row], columns=["debt", "age"])
    )[0]


@pytest.fixture
def hosted(start, tmp_path):
    (tmp_path / "risk.py").write_text(SCRIPT)
    people().to_csv(tmp_path / "people.csv", index=False)
    app = start(trust=True)
    app.drop(tmp_path / "risk.py", tmp_path / "people.csv")
    return app


def dialog_of(app, kind):
    dialog = next(each for each in app.opening.findChildren(kind) if each.isVisible())
    if kind is ImportPreviewDialog:
        app.until(lambda: not dialog.jobs.busy)
    return dialog


def confirm(app, dialog):
    app.until(dialog.confirm.isEnabled)
    app.click(dialog.confirm)
    app.settle()


def test_an_ambiguous_table_is_asked_about_once(app, model, tmp_path):
    path = tmp_path / "people.csv"
    rows = "".join(f"{n},250\t{20 + n}\n" for n in range(1, 30))
    path.write_text(f"Loans\n\ndebt\tage\n{rows}")
    app.drop(model[0], path)
    dialog = dialog_of(app, ImportPreviewDialog)
    assert not dialog.confirm.isEnabled()
    app.click(next(each for each in dialog.message.buttons if "1.25" in each.text()))
    confirm(app, dialog)
    app.assert_explains(model[1](1.25, 21))
    assert any("Loans" in text for text in app.view.model_pane.notices.texts)
    first = app.workspace.pairing
    app.window.menus.recent.actions()[0].trigger()
    app.settle()
    assert app.workspace.pairing is not first
    app.assert_explains(model[1](1.25, 21))


@pytest.mark.slow
def test_the_preview_opens_on_request_and_its_roles_count(app, tmp_path, monkeypatch):
    people().to_csv(path := tmp_path / "people.csv", index=False)
    assert not app.window.menus.check_table.isEnabled()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    app.window.menus.import_table.trigger()
    confirm(app, dialog_of(app, ImportPreviewDialog))
    assert [field.column.name for field in app.editor.fields] == ["debt", "age", "home"]
    app.window.menus.check_table.trigger()
    dialog = dialog_of(app, ImportPreviewDialog)
    dialog.grid.role_chosen.emit("age", "ignore")
    confirm(app, dialog)
    assert [field.column.name for field in app.editor.fields] == ["debt", "home"]
    assert "age" in app.workspace.pairing.table


@pytest.mark.slow
def test_columns_under_other_names_are_matched_and_remembered(app, model, tmp_path):
    table = people().rename(columns={"debt": "owed"})
    table.to_csv(tmp_path / "people.csv", index=False)
    app.drop(model[0], tmp_path / "people.csv")
    assert app.workspace.pairing is None
    app.answer("Match the columns…")
    dialog = dialog_of(app, ColumnMappingDialog)
    dialog.choices["debt"].setCurrentText("owed")
    confirm(app, dialog)
    wanted = model[1](*table.loc[0, ["owed", "age"]])
    app.assert_explains(wanted)
    assert opening.advance(opening.Pieces(app.window.preferences.recent[0]))[1].outcome == "result"


@pytest.mark.slow
def test_a_python_can_be_chosen_at_any_time(app, model, tmp_path):
    people().to_csv(tmp_path / "people.csv", index=False)
    app.drop(model[0], tmp_path / "people.csv")
    app.window.menus.python.trigger()
    picker = dialog_of(app, PythonPicker)
    picker.add(sys.executable)
    app.until(lambda: not picker.jobs.busy)
    confirm(app, picker)
    app.answer("Trust and open")
    assert app.workspace.pairing.model.estimator is None
    app.assert_explains(model[1](*people().loc[0, ["debt", "age"]]))


def test_only_a_confirmed_name_is_fetched(app, model, monkeypatch):
    fetched = []
    monkeypatch.setattr(loading, "download", lambda name: model[0])
    monkeypatch.setattr(hub_progress, "download", lambda name, bar: fetched.append(name))
    app.window.menus.open_hub.trigger()
    dialog = dialog_of(app, HubNameDialog)
    app.qtbot.keyClicks(dialog.name, "owner/name")
    assert fetched == []
    confirm(app, dialog)
    assert fetched == ["owner/name"]
    assert "“name” is loaded" in app.opening.message.text()


@pytest.mark.slow
def test_a_model_folder_opens_with_no_data(app, tmp_path, monkeypatch):
    library = pytest.importorskip("transformers", reason="needs the extra “hub”")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = library.BertConfig(vocab_size=len(words), intermediate_size=8, **sizes)
    folder = tmp_path / "network"
    library.BertForSequenceClassification(config).save_pretrained(folder)
    library.BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    app.window.menus.open_folder.trigger()
    app.settle()
    app.qtbot.keyClicks(app.editor.picker.page, "good")
    app.settle()
    own = app.workspace.pairing.model.scores(["good"])[0]
    assert app.view.header.prediction.scores == pytest.approx(own)


@pytest.mark.slow
def test_a_function_that_does_not_say_what_it_takes_can_be_given_text(start, tmp_path):
    (tmp_path / "size.py").write_text("def predict(texts):\n    return [len(t) for t in texts]")
    app = start(trust=True)
    app.drop(tmp_path / "size.py")
    app.answer("Type a text")
    app.qtbot.keyClicks(app.editor.picker.page, "to be")
    app.settle()
    assert app.view.header.prediction.score == 5


@pytest.mark.slow
def test_a_folder_of_pictures_replaces_a_table_model(app, model, tmp_path, monkeypatch):
    people().to_csv(tmp_path / "people.csv", index=False)
    app.drop(model[0], tmp_path / "people.csv")
    for colour in ("red", "blue"):
        (tmp_path / "pictures" / colour).mkdir(parents=True)
        for at in range(8):
            Image.new("RGB", (32 + at, 32), colour).save(
                tmp_path / "pictures" / colour / f"{at}.png"
            )
    narrow = app.view.case_pane.width()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "pictures"))
    app.window.menus.open_folder.trigger()
    app.until(lambda: app.workspace.pairing.kind == "image" and app.view.header.prediction)
    assert app.view.header.prediction.label == "blue"
    assert app.view.case_pane.width() > narrow
    app.until(lambda: app.view.anchor.result)
    assert app.view.anchor.chart.thumbnails.painting.picture is app.editor.painter.painting.picture
    app.opening.open_files([str(tmp_path / "pictures" / "red" / "0.png")])
    app.until(lambda: getattr(app.view.header.prediction, "label", None) == "red")
    assert app.view.case_pane.title.text() == "Your picture"


def test_a_claimed_file_goes_to_its_handler(app, tmp_path):
    taken = []
    app.opening.takers.append(lambda path: path.endswith(".mine") and not taken.append(path))
    app.drop(tmp_path / "a.mine")
    app.drop(tmp_path / "b.xai", tmp_path / "c.csv")
    assert taken == [str(tmp_path / "a.mine")]
    assert "Open it alone" in app.opening.message.text()


@pytest.mark.slow
def test_a_crashed_model_says_so_and_restarts(hosted, tmp_path):
    (tmp_path / "crash").touch()
    hosted.type(hosted.field("debt").input, "40")
    hosted.settle()
    assert "crashed (exit code 7)" in hosted.view.host_note.text()
    (tmp_path / "crash").unlink()
    hosted.click(hosted.view.host_note.buttons[0])
    hosted.settle()
    hosted.assert_explains([0.8, 0.2])
    assert not hosted.view.host_note.isVisible()


@pytest.mark.slow
def test_stop_ends_a_hung_call_and_no_process_outlives_its_use(hosted, tmp_path, monkeypatch):
    monkeypatch.setattr(host_note, "SILENT_SECONDS", 0.3)
    first = (tmp_path / "pid").read_text("utf-8")
    (tmp_path / "hang").touch()
    hosted.type(hosted.field("debt").input, "40")
    hosted.until(lambda: "has not answered" in hosted.view.host_note.text())
    hosted.press(Qt.Key.Key_Escape)
    hosted.until(lambda: "was stopped" in hosted.view.host_note.text())
    assert not is_alive(first)
    (tmp_path / "hang").unlink()
    hosted.click(hosted.view.host_note.buttons[0])
    hosted.settle()
    hosted.assert_explains([0.8, 0.2])
    second = (tmp_path / "pid").read_text("utf-8")
    hosted.drop(tmp_path / "risk.py")
    hosted.answer("Trust and open")
    third = (tmp_path / "pid").read_text("utf-8")
    assert (is_alive(second), is_alive(third)) == (False, True)
    hosted.window.close()
    assert not is_alive(third)


def test_reading_shows_progress_and_can_be_stopped(app, model, tmp_path, monkeypatch):
    gate, read = threading.Event(), opening.import_steps
    monkeypatch.setattr(
        opening, "import_steps", lambda *given, **named: gate.wait(60) and read(*given, **named)
    )
    people().to_csv(tmp_path / "people.csv", index=False)
    app.opener.open_files([str(model[0]), str(tmp_path / "people.csv")])
    app.until(lambda: app.status == "Reading people.csv…")
    app.click(app.window.status_line.stop_button)
    gate.set()
    app.qtbot.wait(100)
    assert (app.workspace.pairing, app.opener.status) == (None, None)


@pytest.mark.slow
def test_a_million_rows_load_while_the_window_goes_on(app, model, tmp_path):
    table = people(1_000_000)
    table.to_csv(tmp_path / "people.csv", index=False)
    seen, ticking = [], QTimer(interval=5)
    ticking.timeout.connect(lambda: seen.append(app.opener.status and app.opener.status.text))
    ticking.start()
    app.drop(model[0], tmp_path / "people.csv")
    ticking.stop()
    assert sum(str(text).startswith("Reading people.csv (") for text in seen) > 3
    assert "Preparing 1,000,000 rows…" in seen
    app.workspace.apply(ChooseRow(999_999))
    app.settle()
    app.assert_explains(model[1](*table.loc[999_999, ["debt", "age"]]))
    assert np.isfinite(app.workspace.scoring.scored.scores).all()
