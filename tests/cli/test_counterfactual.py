"""`explain --method counterfactual`."""

import json

import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LinearRegression

from tests.saved_work import write_files
from xai_desktop.cli import main


def explain(model, data, *flags):
    files = ["--model", str(model), "--data", str(data)]
    return main(["explain", *files, "--row", "5", "--method", "counterfactual", *flags])


def test_a_class_is_reached_without_the_locked_columns(tmp_path, capsys):
    source = write_files(tmp_path)
    model, row = skops.io.load(source.model), pd.read_csv(source.data).iloc[[5]]
    (other,) = set(model.classes_) - set(model.predict(row))
    assert explain(source.model, source.data, "--target", other, "--locked", "home", "--json") == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["target"], found["settings"]["locked"]) == (other, ["home"])
    assert found["options"]
    for option in found["options"]:
        assert "home" not in option["changes"]
        assert model.predict(row.assign(**option["changes"]))[0] == option["prediction"] == other
    assert explain(source.model, source.data, "--locked", "shoe") != 0
    assert "no column “shoe” to lock" in capsys.readouterr().err


@pytest.mark.slow
def test_a_range_is_typed_printed_and_drawn(tmp_path, capsys):
    rows, paths = pd.DataFrame({"rooms": range(20)}), (tmp_path / "m.skops", tmp_path / "d.csv")
    skops.io.dump(LinearRegression().fit(rows, 10 * rows["rooms"]), paths[0])
    rows.to_csv(paths[1], index=False)
    assert explain(*paths, "--target", "115..", "--plot", str(tmp_path / "ways.svg")) == 0
    assert "To get at least 115:\n1. 120\n     rooms: 5 → 12" in capsys.readouterr().out
    assert "rooms" in (tmp_path / "ways.svg").read_text(encoding="utf-8")
