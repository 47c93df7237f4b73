"""`explain --versus`."""

import json

import numpy as np
import pytest
import skops.io
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

from xai_desktop.cli import main


@pytest.mark.slow
def test_one_class_is_explained_against_another(tmp_path, capsys):
    rows, kinds = load_iris(return_X_y=True, as_frame=True)
    model = LogisticRegression(max_iter=500).fit(rows, kinds)
    skops.io.dump(model, tmp_path / "m.skops")
    rows.to_csv(tmp_path / "d.csv", index=False)
    flags = ["explain", "--model", str(tmp_path / "m.skops"), "--data", str(tmp_path / "d.csv")]
    assert main([*flags, "--row", "70", "--target", "2", "--versus", "1", "--json"]) == 0
    scores = model.predict_proba(rows.iloc[[70]])[0]
    found = json.loads(capsys.readouterr().out)
    assert found["prediction"] == pytest.approx(np.log(scores[2] / scores[1]))
    assert main([*flags, "--row", "70", "--versus", "1", "--method", "lime"]) != 0
    assert "--versus does not apply" in capsys.readouterr().err
