"""Python and the command line with a prepared model: in doubt, and with rows that it refuses."""

import json
import re

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from scipy.special import expit

from tests.prepared_work import (
    COLUMNS,
    INPUTS,
    SPOILT,
    UNSCALED,
    applicants,
    flags,
    paired,
    write_files,
)
from xai_desktop import XaiError
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work

CLAIMS = re.compile(r"exact|certif|\bgood\b", re.IGNORECASE)
QUICK = {"shap": [], "lime": ["--samples", "256"], "anchor": ["--budget", "3000"]}


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, *more):
        policy = ["--policy", str(tmp_path / "policy.toml")] * (command == "decide")
        code = main([command, *flags(tmp_path), *policy, *map(str, more)])
        return code, *capsys.readouterr()

    return run


def pdf_text(path):
    pages = pypdfium2.PdfDocument(path)
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pages)


def test_every_python_result_carries_the_doubt_and_claims_nothing(tmp_path):
    explainer = paired(write_files(tmp_path, preparation=UNSCALED)[0]).explainer
    rows = applicants()[COLUMNS][:3]
    row = rows.iloc[0]
    results = [
        shap := explainer.shap(row, background=5),
        explainer.lime(row, samples=256),
        anchor := explainer.anchor(row, budget=3000),
        explainer.anchor(row, rule=[], budget=3000),
        explainer.shap_table(rows, background=5),
        explainer.interactions(rows, background=5),
        explainer.pick(rows, 2, samples=256),
    ]
    for keys in (result.to_dict() for result in results):
        assert keys["notices"][0]["code"] == "doubtful-input"
        assert not keys.get("exact")
        assert not keys.get("certified")
        assert not CLAIMS.search(" ".join(each["text"] for each in keys["notices"]))
    assert shap.estimated
    assert not explainer.shap(row, background="all").estimated
    # The rule did pass its test, and is not said to have failed it.
    assert anchor.precision_lower >= 0.95
    assert anchor.text.startswith("No condition is needed")
    assert "certified" not in {one.state for each in anchor.rounds for one in each.candidates}


@pytest.mark.parametrize("method", QUICK)
def test_text_and_charts_in_doubt(tmp_path, run, method, qapp):
    write_files(tmp_path, preparation=UNSCALED)
    whole = ["--algorithm", "exact", "--background", "all"]
    how = ["--method", method, *QUICK[method], *whole * (method == "shap")]
    code, out, err = run("explain", "--row", 1, *how, "--plot", tmp_path / "chart.pdf")
    chart = pdf_text(tmp_path / "chart.pdf")
    assert (code, out[:8]) == (0, "IN DOUBT")
    assert all("may be fed wrongly" in text for text in (err, chart))
    assert not CLAIMS.findall(out + err + chart)
    assert ("±" in out, "95 % intervals" in chart) == (method == "lime",) * 2


def test_sampled_values_keep_their_intervals_in_doubt(tmp_path, run):
    write_files(tmp_path, preparation=UNSCALED)
    assert "± gives" in run("explain", "--row", 1, "--algorithm", "sampled", "--budget", 24)[1]


def test_no_letter_is_signed_in_doubt(tmp_path, run, qapp):
    write_files(tmp_path, preparation=UNSCALED)
    letter, record = tmp_path / "letter.pdf", tmp_path / "record.xai"
    for rows in (["--row", 1], ["--rows", "all"]):
        code, _, err = run("decide", *rows, "--letter", letter, "--sign-off", "An officer")
        assert (code, "No letter can be signed" in err, letter.exists()) == (2, True, False)
    code, out, err = run("decide", "--row", 1, "--letter", letter, "--save", record)
    assert (code, out[:8], "--sign-off" in err) == (0, "IN DOUBT", False)
    assert "DRAFT" in pdf_text(letter)
    result = read_work(record).decision["result"]
    assert (result["exact"], result["notices"][0]["code"]) == (False, "doubtful-input")
    assert main(["verify", str(record)]) == 0


def test_a_row_that_cannot_be_scored_says_why(tmp_path, run):
    explainer = paired(write_files(tmp_path, spoilt=True)[0]).explainer
    table = applicants(spoilt=True)
    for row, cause in SPOILT.items():
        for method in (explainer.shap, explainer.lime, explainer.anchor):
            with pytest.raises(XaiError, match=f"cannot score this row: {re.escape(cause)}\\."):
                method(table.iloc[row])
    assert run("explain", "--row", 7)[::2][0] == 2
    code, _, err = run("decide", "--row", 8)
    assert (code, SPOILT[8] in err) == (2, True)
    assert explainer.pick(table[6:10], 4, samples=256).rows in ([0, 3], [3, 0])


def test_many_rows_leave_such_rows_empty(tmp_path, run):
    source, risk = write_files(tmp_path, spoilt=True, rows=20)
    rows = applicants(spoilt=True)[:9]
    result = paired(source).explainer.shap_table(rows, background=5)
    keys = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert [at for at, each in enumerate(keys["predictions"]) if each is None] == list(SPOILT)
    assert "unexplained-rows" in [notice.code for notice in result.notices]
    totals = result.base + result.values.sum(axis=1, skipna=False)
    np.testing.assert_allclose(expit(totals[1:7]), risk(rows[1:7]))

    assert run("explain", "--rows", "all", "--out", tmp_path / "all.csv")[0] == 0
    sheet = pd.read_csv(tmp_path / "all.csv", index_col="row")
    assert sheet["notice"].dropna().to_dict() == dict.fromkeys(SPOILT, "cannot be scored")
    assert sheet.loc[list(SPOILT)].drop(columns="notice").isna().all(axis=None)
    np.testing.assert_allclose(expit(sheet["prediction"][9:]), risk(applicants()[9:20]))


def test_letters_pass_over_such_rows_and_speak_the_source_columns(tmp_path, run, qapp):
    _, risk = write_files(tmp_path, spoilt=True, rows=14)
    table = applicants(spoilt=True)[:14]
    code, out, err = run("decide", "--rows", "all", "--letter", tmp_path / "all.pdf", "--json")
    assert (code, "cannot score 3, so they were not decided" in err) == (0, True)
    assert "0, 7 and 8" in err
    rest, declined = table.drop(index=list(SPOILT)), json.loads(out)
    assert [each["row"] for each in declined] == rest.index[risk(rest) >= 0.5].tolist()
    assert {one["name"] for each in declined for one in each["reasons"]} <= set(COLUMNS)
    # The policy lets the income fall to where the formula has no value.
    for each in declined:
        for option in each["options"]:
            assert risk(table.iloc[[each["row"]]].assign(**option["changes"])) < 0.5
    assert any(each["options"] for each in declined)
    assert "x_" not in pdf_text(tmp_path / "all.pdf")


@pytest.mark.parametrize(
    ("head", "name", "label"), [("", "No", 0), ('classes = ["Repaid", "Lost"]', "Repaid", "Repaid")]
)
def test_classes_go_by_their_names_and_json_keeps_the_label(tmp_path, run, head, name, label):
    _, risk = write_files(tmp_path, preparation=f"format = 1\n{head}\n{INPUTS}")
    row = int(risk(applicants()).argmin())
    out = run("explain", "--row", row)[1]
    assert all(each in out for each in (f"Prediction: {name} (", f"SHAP for “{name}”"))
    keys = json.loads(run("explain", "--row", row, "--method", "anchor", "--json")[1])
    assert (keys["target"], keys["text"].endswith(f"prediction is {name}")) == (label, True)
    assert {each["name"] for each in keys["rule"]} <= set(COLUMNS)
