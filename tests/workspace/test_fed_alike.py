"""Gaps that only a later sample has must reach the model as gaps, by every route."""

import json

import joblib
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from tests import hmeq_models
from xai_desktop.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture
def scores(tmp_path, monkeypatch):
    """The model's own, for the later sample. Alone, its gaps in YOJ look as if once filled."""
    monkeypatch.chdir(tmp_path)
    (train, test), later = hmeq_models.halves(), hmeq_models.later_sample()
    inputs = train.columns.drop(["BAD", *hmeq_models.WORDS])
    model = HistGradientBoostingClassifier(random_state=0).fit(train[inputs], train.BAD)
    joblib.dump(model, "model.joblib")
    test.to_csv("test.csv", index=False)
    later.to_csv("later.csv", index=False)
    return [
        model.predict_proba(pd.read_csv(name)[inputs])[:, 1] for name in ("test.csv", "later.csv")
    ]


def opened(workspace, *files, add=False):
    workspace.opener.open_files(files, add)
    workspace.wait(lambda: not workspace.opener.status)


def test_in_a_command(scores, capsys):
    words = "compare --model model.joblib --data test.csv --other-data later.csv --json"
    assert main(words.split()) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["shift"] == pytest.approx(scores[1].mean() - scores[0].mean())
    assert "unrepeatable" not in [each["code"] for each in found["notices"]]


def test_in_a_project_that_is_reopened(scores, new_workspace, tmp_path):
    opened(first := new_workspace(), str(tmp_path / "model.joblib"), str(tmp_path / "test.csv"))
    opened(first, str(tmp_path / "later.csv"), add=True)
    first.saver.save_to(tmp_path / "both.xai")
    first.wait((tmp_path / "both.xai").exists)
    (second := new_workspace()).reopen(tmp_path / "both.xai")
    second.wait(lambda: len(second.pairings) == 2)
    for workspace in (first, second):
        *_, scored = workspace.pairings[1].score_steps()
        assert scored.scores[:, 1] == pytest.approx(scores[1])


def test_in_next_months_report(scores, workspace, tmp_path):
    opened(workspace, str(tmp_path / "model.joblib"), str(tmp_path / "test.csv"))
    workspace.saver.save_to(tmp_path / "one.xai")
    workspace.wait((tmp_path / "one.xai").exists)
    assert main(["report", "one.xai", "--data", "later.csv", "--out", "next.xlsx"]) == 0
    cells = pd.concat(pd.read_excel("next.xlsx", sheet_name=None, header=None).values()).stack()
    auc = roc_auc_score(hmeq_models.later_sample().BAD, scores[1])
    assert (pd.to_numeric(cells, errors="coerce") - auc).abs().min() < 1e-9
