"""A fourth method is one engine module and one pane. No other file changes."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import skops.io

HERE = Path(__file__).parent
ROOT = HERE.parents[2]


@pytest.mark.slow
def test_it_runs_saves_verifies_and_is_in_the_report(tmp_path):
    app, files = tmp_path / "app", tmp_path / "files"
    files.mkdir()
    for name in ("xai_desktop", "resources"):
        shutil.copytree(ROOT / name, app / name)
    shutil.copy(HERE / "engine_module.py", app / "xai_desktop/engine/methods/leave_one_out.py")
    shutil.copy(HERE / "pane_module.py", app / "xai_desktop/ui/methods/leave_one_out.py")

    def run(*words):
        paths = {"PYTHONPATH": os.pathsep.join([str(app), str(ROOT)])}
        command = [sys.executable, "-m", *map(str, words)]
        done = subprocess.run(
            command, cwd=app, env=os.environ | paths, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("tests.ui.new_method.use_it", files)
    saved = json.loads(zipfile.ZipFile(files / "work.xai").read("results.json"))["loo"]
    model, table = skops.io.load(files / "model.skops"), pd.read_csv(files / "people.csv")
    row, column = table.iloc[[5] * len(table)], list(model.classes_).index(saved["target"])
    for part in saved["parts"]:
        without = row.assign(**{part["name"]: table[part["name"]].to_numpy()})
        lost = model.predict_proba(row) - model.predict_proba(without)
        assert part["weight"] == pytest.approx(lost[:, column].mean())
    assert len(saved["parts"]) == 3
    assert "Leave one out" in run("xai_desktop", "verify", files / "work.xai")
    report = (files / "report.html").read_text("utf-8")
    assert (report.count("<svg"), "Leave one out</h2>" in report) == (4, True)
