"""What stands between a file and its explanation always has a way on."""

import shlex
import sys

import joblib
from PySide6.QtWidgets import QApplication
from xgboost import XGBClassifier

from tests.ui.driver import people
from xai_desktop.workspace import opening
from xai_desktop.workspace.state import Source


def test_a_missing_library_gets_a_command_for_this_python_and_a_second_try(
    app, tmp_path, monkeypatch
):
    table = people(40)
    model = XGBClassifier(n_estimators=2, n_jobs=1).fit(table[["debt"]], table["result"] == "bad")
    joblib.dump(model, tmp_path / "model.joblib")
    with monkeypatch.context() as without:
        for name in [name for name in sys.modules if name.startswith("xgboost.")]:
            without.delitem(sys.modules, name)
        without.setattr(sys, "path", [each for each in sys.path if "-packages" not in each])
        without.delitem(sys.modules, "xgboost")
        app.drop(tmp_path / "model.joblib")
    assert "--python" not in app.opening.message.text()
    app.answer("Copy the command")
    command = shlex.split(QApplication.clipboard().text())
    assert command == [sys.executable, "-m", "pip", "install", "xgboost"]
    app.answer("Try again")
    assert "is loaded" in app.opening.message.text()


def test_a_download_tells_how_far_it_is(monkeypatch):
    monkeypatch.setattr(opening, "download_steps", lambda name: iter([(0, 0), (120, 1270)]))
    steps = opening.advance_steps(opening.Pieces(Source(model="hf:some/model")))
    assert next(steps).startswith("Looking for")
    assert next(steps).endswith("120 of 1,270 MB…")
