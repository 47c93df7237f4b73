import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression

from tests.real_data import boosted_pipeline, dataset, shared
from tests.small_models import NeedsConsent
from xai_desktop.cli import main


@pytest.fixture
def run(capsys):
    def call(*words):
        code = main(["explain", *map(str, words)])
        return code, *capsys.readouterr()

    return call


@pytest.fixture
def files(tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"=income": random.normal(size=80), "age": random.integers(18, 80, 80)})
    outcome = np.where(rows["=income"] + random.normal(size=80) > 0, "yes", "no")
    model = LogisticRegression().fit(rows, outcome)
    joblib.dump(NeedsConsent(model), tmp_path / "m.joblib")
    rows.assign(paid=outcome).to_csv(tmp_path / "d.csv", index=False)
    return model, rows, ["--model", tmp_path / "m.joblib", "--data", tmp_path / "d.csv"]


@pytest.mark.parametrize("method", ["shap", "lime", "anchor"])
@pytest.mark.parametrize(("name", "file"), [("german", "credit.csv"), ("hmeq", "hmeq.csv")])
@pytest.mark.slow
def test_a_real_pipeline_and_file(run, tmp_path, name, file, method):
    model = boosted_pipeline(name)
    joblib.dump(model, tmp_path / "m.joblib")
    source = ["--model", tmp_path / "m.joblib", "--trust", "--data", shared(f"data/{name}/{file}")]
    code, out, _ = run(*source, "--row", 4, "--method", method, "--json")
    found = json.loads(out)
    assert (code, found["method"]) == (0, method)
    assert found["target"] == model.predict(dataset(name)[0][4:5])[0]


@pytest.mark.parametrize(
    ("method", "phrase"), [("shap", "mostly because"), ("lime", "R²"), ("anchor", "Certified")]
)
def test_plain_words_and_a_plot(run, tmp_path, method, phrase):
    code, out, _ = run(
        "--example", "iris", "--row", 0, "--method", method, "--plot", tmp_path / "p.png"
    )
    assert code == 0
    assert phrase in out
    assert np.asarray(Image.open(tmp_path / "p.png")).std() > 5


def test_a_baseline_says_that_it_is_a_stand_in(run, files):
    code, out, err = run(*files[2][2:], "--label", "Paid", "--row", 0, "--json")
    assert code == 0
    assert "Held-out" in err
    assert any("stand-in" in notice["text"] for notice in json.loads(out)["notices"])


def test_text_and_image(run, tmp_path):
    found = json.loads(run("--example", "reviews", "--text", "It was terrible", "--json")[1])
    assert found["parts"][0]["span"] == [7, 15]
    (tmp_path / "m.py").write_text(
        "def predict(x):\n    print('noise')\n    return x[:, 0, 0, 0] / 2\n"
    )
    Image.new("RGB", (40, 40), "red").save(tmp_path / "p.png")
    out = run("--model", tmp_path / "m.py", "--trust", "--image", tmp_path / "p.png", "--json")[1]
    assert json.loads(out)["parts"][0]["weight"] == pytest.approx((255 - 128) / 2)


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("csv", pd.read_csv),
        ("xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("parquet", pd.read_parquet),
    ],
)
def test_all_rows_go_to_a_file(run, files, tmp_path, suffix, read):
    model, rows, source = files
    code, out, err = run(*source, "--trust", "--rows", "all", "--out", tmp_path / f"o.{suffix}")
    table = read(tmp_path / f"o.{suffix}")
    assert (code, out) == (0, "")
    assert "80/80" in err
    assert table["row"].tolist() == list(range(80))
    expected = ((rows - rows.mean()) * model.coef_[0]).to_numpy()
    assert table[["shap =income", "shap age"]].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--row", 0], "--trust"),
        (["--trust", "--row", 80], "from 0 to 79"),
        (["--trust", "--row", -1], "no row -1"),
        (["--trust", "--row", "x"], "invalid int"),
        (["--trust", "--row", 0, "--label", "nope"], "no column “nope”"),
        (["--trust", "--row", 0, "--target", "maybe"], "no class “maybe”"),
        (["--trust", "--row", 0, "--threshold", 0.9], "does not apply"),
        (["--trust", "--rows", "all"], "go together"),
        (["--trust", "--rows", "all", "--out", "o.doc"], ".csv"),
        (["--trust", "--row", 0, "--data", "absent.csv"], "absent.csv"),
        (["--trust", "--row", 0, "--example", "iris"], "stands in"),
    ],
)
def test_a_users_fault_exits_with_2_and_one_message(run, files, extra, cause):
    code, out, err = run(*files[2], *extra)
    assert (code, out) == (2, "")
    assert cause in err
    assert len(err.splitlines()) == 1


def test_the_input_is_never_overwritten(run, files):
    data = files[2][-1]
    before = data.read_bytes()
    code, _, err = run(*files[2], "--trust", "--rows", "all", "--out", data)
    assert (code, data.read_bytes()) == (2, before)
    assert "overwrite" in err


def test_a_record_remembers_how_its_table_was_read(tmp_path, capsys):
    rows = [f"{at % 9 + 1}.{at:03d};{'no' if at % 9 > 3 else 'yes'}" for at in range(120)]
    (tmp_path / "d.csv").write_text("\n".join(["debt;paid", *rows]))
    (tmp_path / "p.toml").write_text('adverse_class = "no"\ncutoff = 0.5\n')
    data = ["--data", tmp_path / "d.csv", "--label", "paid", "--decimal", ",", "--row", 8]
    words = ["decide", *data, "--policy", tmp_path / "p.toml", "--save", tmp_path / "r.xai"]
    assert main(list(map(str, words))) == 0
    assert main(["verify", str(tmp_path / "r.xai")]) == 0, capsys.readouterr()


def test_an_ambiguous_table_names_the_flag(run, tmp_path):
    (tmp_path / "d.csv").write_text("a;b\n1.169;x\n2.500;y\n")
    assert "--decimal" in run("--data", tmp_path / "d.csv", "--label", "b", "--row", 0)[2]


@pytest.mark.slow
def test_scripts_need_neither_a_display_nor_qt():
    program = (
        "import sys, xai_desktop as x; from xai_desktop.cli import main;"
        "[getattr(x, name) for name in x.__all__];"
        "main('explain --example diabetes --row 0 --json'.split());"
        "assert 'PySide6' not in sys.modules"
    )
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=bare,
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["units"] == "value"


def test_the_background_is_all_rows_or_a_sample_that_says_so(run, files, tmp_path):
    model, rows, source = files
    found = json.loads(run(*source, "--trust", "--row", 0, "--background", "all", "--json")[1])
    expected = abs((rows - rows.mean()).iloc[0] * model.coef_[0])
    assert {part["name"]: abs(part["weight"]) for part in found["parts"]} == pytest.approx(
        expected.to_dict()
    )
    assert (found["exact"], found["background_rows"], found["reference_rows"]) == (True, 80, 80)
    out = run(*source, "--trust", "--row", 0, "--background", 20)[1]
    assert all(words in out for words in ("estimated", "a sample of 20 of the 80 rows", "±"))
    err = run(*source, "--trust", "--rows", "all", "--background", 20, "--out", tmp_path / "o.csv")[
        2
    ]
    assert "a sample of 20 of the 80 rows" in err
    assert (pd.read_csv(tmp_path / "o.csv")["stderr age"] > 0).all()
    assert "or “all”" in run(*source, "--trust", "--row", 0, "--background", "some")[2]
