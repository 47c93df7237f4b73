import signal
import subprocess
import sys
import time

import joblib
import pytest
import sklearn
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog
from sklearn.linear_model import LogisticRegression

from tests import real_data
from tests.platforms import WINDOWS
from tests.small_models import NeedsConsent
from tests.ui.driver import people
from xai_desktop import paths
from xai_desktop.ui.opening.python_picker import PythonPicker
from xai_desktop.ui.theme import theme


@pytest.fixture
def files(tmp_path):
    table = people()
    inputs = table[["debt", "age"]]
    model = LogisticRegression().fit(inputs, table["result"])
    joblib.dump(model, tmp_path / "model.joblib")
    table.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "model.joblib", tmp_path / "people.csv", model.predict_proba(inputs)


class Tattler:
    """Leaves a file behind when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_the_window_shows_before_the_numerical_libraries_load():
    code = (
        "import sys; from xai_desktop.ui.app import Window, application; app = application(); "
        "window = Window(); window.show(); app.processEvents(); "
        "print([name for name in ('numpy', 'pandas', 'pyqtgraph') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[]"


@pytest.mark.parametrize(
    "name", ["loans", "iris", pytest.param("diabetes", marks=pytest.mark.slow)]
)
def test_one_click_on_an_example_gives_all_three_explanations(app, name):
    app.click(app.window.welcome.examples[name])
    app.settle()
    pairing = app.workspace.pairing
    own = pairing.model.scores(pairing.domain.select(pairing.table.head(1)))[0]
    assert app.view.header.prediction.scores == pytest.approx(own)
    assert app.view.header.summary.text()
    assert all(pane.isVisible() and pane.result.done for pane in app.view.panes.values())


@pytest.mark.skipif(WINDOWS, reason="Windows sends Ctrl+C to a whole console, pytest included")
@pytest.mark.slow
def test_the_command_exits_cleanly_while_its_model_hangs(files, tmp_path):
    stuck = tmp_path / "stuck"
    script = f"import time\ndef predict(rows):\n    open({str(stuck)!a}, 'w')\n    time.sleep(999)"
    (tmp_path / "hang.py").write_text(script)
    command = [sys.executable, "-c", "import xai_desktop.cli as c; exit(c.main())", "--trust"]
    with subprocess.Popen([*command, tmp_path / "hang.py", files[1]]) as process:
        try:
            deadline = time.monotonic() + 120
            while not stuck.exists() and time.monotonic() < deadline:
                time.sleep(0.1)
            assert stuck.exists()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_nothing_of_a_pickle_runs_before_consent(app, tmp_path):
    joblib.dump(Tattler(tmp_path / "ran"), tmp_path / "model.joblib")
    app.drop(tmp_path / "model.joblib")
    app.press(Qt.Key.Key_Space)
    assert "can run any code" in app.opening.message.text(), "a stray key must not agree"
    app.answer("Cancel")
    assert not (tmp_path / "ran").exists()
    app.drop(tmp_path / "model.joblib")
    app.answer("Trust and open")
    assert (tmp_path / "ran").exists()


def test_consent_is_asked_for_the_companion_that_needs_it(app, files, tmp_path):
    joblib.dump(NeedsConsent(["debt", "age"]), tmp_path / "columns.pkl")
    app.drop(*files[:2], tmp_path / "columns.pkl")
    assert app.opening.message.text().startswith("“columns.pkl”")
    app.answer("Trust and open")
    assert app.workspace.pairing.source.companions == (str(tmp_path / "columns.pkl"),)


def test_trust_on_the_command_line_covers_those_files_only(start, files, tmp_path):
    app = start(trust=True)
    app.opener.open_files([str(path) for path in files[:2]])
    app.settle()
    app.assert_explains(files[2][0])
    joblib.dump(Tattler(tmp_path / "ran"), tmp_path / "other.joblib")
    app.drop(tmp_path / "other.joblib")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.slow
def test_model_and_table_open_in_either_order(app, files, order):
    for at in order:
        app.drop(files[at])
    app.assert_explains(files[2][0])
    assert app.view.model_pane.outcome.currentText() == "result"


def test_the_outcome_can_be_changed_without_losing_edits(app, files):
    app.drop(*files[:2])
    app.type(app.field("debt").input, "7")
    app.opener.set_outcome("")
    app.settle()
    assert app.workspace.pairing.outcome is None
    assert app.field("debt").input.text() == "7"
    assert app.view.header.before.text()


def test_a_table_alone_gets_a_stand_in_that_says_so(app, files, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(files[1])], ""))
    app.click(app.window.welcome.drop_zone.open_button)
    app.settle()
    assert app.opening.questions.outcome.choice.currentText() == "result"
    app.click(app.opening.questions.outcome.train)
    app.settle()
    pane = app.view.model_pane
    assert pane.badge.text() == "Stand-in"
    assert pane.score.text().startswith("Held-out AUC: 0.9")
    assert app.view.shap.result.parts[0].name == "debt"


def test_a_failure_names_its_cause_and_leaves_the_work_open(app, files, tmp_path):
    app.drop(*files[:2])
    pairing = app.workspace.pairing
    people().drop(columns="age").to_csv(tmp_path / "short.csv", index=False)
    (tmp_path / "empty.csv").touch()
    for name, cause in (("gone.csv", "gone.csv"), ("empty.csv", "empty"), ("short.csv", "“age”")):
        app.drop(tmp_path / name)
        assert cause in app.opening.message.text()
        assert app.workspace.pairing is pairing
    app.assert_explains(files[2][0])
    app.answer("Use the data alone")
    assert app.opening.questions.outcome.isVisible()


def test_a_model_that_needs_its_own_python_says_so_and_is_forgotten_for_the_next_table(
    app, files, tmp_path, monkeypatch
):
    with monkeypatch.context() as older:
        older.setattr("sklearn.base.__version__", "1.3.2")
        joblib.dump(
            NeedsConsent(LogisticRegression().fit([[0], [1]], [0, 1])), tmp_path / "old.pkl"
        )
    app.drop(tmp_path / "old.pkl")
    app.answer("Trust and open")
    assert "1.3.2" in app.opening.message.text()
    assert sklearn.__version__ in app.opening.message.text()
    app.answer("Choose its Python…")
    picker = app.opening.findChild(PythonPicker)
    assert picker.isVisible()
    picker.reject()
    app.drop(files[1])
    assert app.opening.questions.outcome.isVisible()
    assert not app.opener.has_model_file


@pytest.mark.slow
def test_theme_layout_and_recent_files_come_back(start, files):
    first = start()
    first.drop(*files[:2])
    first.window.menus.themes["dark"].trigger()
    first.view.case_pane.parentWidget().moveSplitter(290, 1)
    width = first.view.browser.width()
    first.window.close()
    theme().set_mode("light")
    second = start()
    assert theme().palette.dark
    second.click(second.window.welcome.recent[0])
    second.settle()
    second.assert_explains(files[2][0])
    assert second.view.browser.width() == width != 252


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"recent": [3, {"data": 4}], "geometry": "x", "theme": 1}']
)
def test_damaged_preferences_are_ignored(start, text):
    (paths.user_folder() / "window.json").write_text(text)
    assert start().window.welcome.recent == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["german", "hmeq", "adult"])
def test_real_pipelines(app, tmp_path, name):
    inputs, outcome = real_data.dataset(name)
    model = real_data.boosted_pipeline(name)
    joblib.dump(model, tmp_path / "model.joblib")
    inputs.join(outcome).to_csv(tmp_path / "data.csv", index=False)
    app.workspace.kernels.compile(print)
    app.drop(tmp_path / "model.joblib", tmp_path / "data.csv")
    app.until(lambda: not app.window.workspace.kernels.compiling)
    app.settle()
    assert app.view.shap.result.exact
    app.assert_explains(model.predict_proba(inputs.head(1))[0])
    assert {part.name for part in app.view.shap.result.parts} == set(inputs)
    assert app.workspace.pairing.outcome == outcome.name
    assert len(app.workspace.scoring.scored.mistakes()) == (model.predict(inputs) != outcome).sum()
