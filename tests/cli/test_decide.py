import json

import joblib
import pandas as pd
import pypdfium2
import pytest
from sklearn.linear_model import LogisticRegression

from tests.lending import bank
from tests.lending.public_files import lender
from tests.real_data import pipeline, shared
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work


@pytest.fixture
def run(capsys):
    def run(*words):
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def flags(tmp_path):
    table = bank.customers().head(40)
    inputs = table[list(bank.INPUTS)]
    outcome = (bank.terms(table, bias=2.0).sum(axis=1) > 1).map({True: "bad", False: "good"})
    joblib.dump(pipeline(inputs, LogisticRegression()).fit(inputs, outcome), tmp_path / "m.joblib")
    table.to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "p.toml").write_text(bank.FULL)
    files = {"--model": "m.joblib", "--data": "d.csv", "--policy": "p.toml"}
    return ["decide", "--trust", *(f"{flag}={tmp_path / name}" for flag, name in files.items())]


def text_of(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "file"), [("german", "credit.csv"), ("hmeq", "hmeq.csv")])
def test_decide_and_verify_on_a_public_file(run, tmp_path, name, file):
    it, data = lender(name), shared(f"data/{name}/{file}")
    joblib.dump(it.estimator, tmp_path / "m.joblib")
    (tmp_path / "p.toml").write_text(it.policy)
    row = it.declined()[0]
    code, out, _ = run(
        *("decide", "--model", tmp_path / "m.joblib", "--trust", "--data", data, "--row", row),
        *("--policy", tmp_path / "p.toml", "--json", "--letter", tmp_path / "l.pdf"),
        *("--save", tmp_path / "r.xai"),
    )
    result, own = json.loads(out), it.inputs.iloc[row].to_dict()
    assert (code, result["decision"]) == (0, "declined")
    assert result["score"] == pytest.approx(it.risks([own])[0])
    letter = " ".join(" ".join(text_of(tmp_path / "l.pdf")).split())
    assert "DRAFT" in letter
    for reason in result["reasons"]:
        assert reason["weight"] > 0
        assert reason["value"] == (None if pd.isna(own[reason["name"]]) else own[reason["name"]])
        assert reason["text"] in letter
    for option in result["options"]:
        assert option["score"] == pytest.approx(it.risks([own | option["changes"]])[0])
    assert run("verify", tmp_path / "r.xai", "--trust")[0] == 0


def test_the_loans_example_brings_its_own_policy(run):
    code, out, _ = run("decide", "--example", "loans", "--row", 3)
    assert code == 0
    assert out.startswith("Application A-00015: declined")
    assert "1. Your debt is high compared with your income (Income spent on debt: 75\u00a0%)" in out


@pytest.mark.slow
def test_a_whole_file_goes_into_one_pdf_and_a_prohibited_reason_stops_its_letter(
    run, flags, tmp_path
):
    code, out, err = run(*flags, "--rows", "all", "--letter", tmp_path / "all.pdf", "--json")
    stopped = {
        each["row"]: any(notice["code"] == "prohibited-reason" for notice in each["notices"])
        for each in json.loads(out)
    }
    assert code == 0
    assert set(stopped.values()) == {True, False}
    text = " ".join(text_of(tmp_path / "all.pdf"))
    for row in range(40):
        assert (f"C-{7000 + row}" in text) == (stopped.get(row) is False)
        assert (f"C-{7000 + row}" in err) == (stopped.get(row) is True)
    row = max(stopped, key=stopped.get)
    code, out, err = run(*flags, "--row", row, "--letter", tmp_path / "one.pdf")
    assert (code, out) == (2, "")
    assert "Escalate" in err
    assert not (tmp_path / "one.pdf").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--row", 40], "no row 40"),
        (["--rows", "all"], "give --letter"),
        (["--row", 0, "--sign-off", "Officer 1"], "give --letter or --save"),
        (["--row", 0, "--letter", "l.docx"], "End the name in .pdf"),
        (["--row", 0, "--letter", "l.pdf", "--save", "./l.pdf"], "the same file"),
        (["--row", 0, "--policy", "absent.toml"], "“absent.toml” cannot be read"),
    ],
)
def test_a_fault_is_one_message(run, flags, words, message):
    code, out, err = run(*flags, *words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_letter_is_a_draft_until_it_is_complete_and_signed_off(run, flags, tmp_path):
    letter, record = tmp_path / "l.pdf", tmp_path / "r.xai"
    (least := tmp_path / "least.toml").write_text(bank.LEAST)
    row = bank.terms(bank.customers().head(40), bias=2.0).sum(axis=1).argmin()
    flags = [*flags, "--row", row, "--letter", letter]
    code, _, err = run(*flags, "--policy", least, "--sign-off", "Officer 1")
    assert (code, "without the lender's name" in err, letter.exists()) == (2, True, False)
    assert "--sign-off" in run(*flags)[2]
    assert "DRAFT" in text_of(letter)[0]
    assert run(*flags, "--sign-off", "Officer 1", "--save", record)[0] == 0
    text = " ".join(text_of(letter))
    assert ("DRAFT" in text, "Officer 1, for Example Bank" in text) == (False, True)
    assert read_work(record).decision["review"]["signed"]


def test_a_policy_is_asked_for(run):
    assert "Give --policy" in run("decide", "--example", "iris", "--row", 0)[2]


@pytest.mark.parametrize("name", ["m.joblib", "d.csv", "p.toml"])
def test_an_input_is_never_overwritten(run, flags, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    (tmp_path / "link.pdf").hardlink_to(tmp_path / name)
    for words in (("--save", tmp_path / name), ("--letter", tmp_path / "link.pdf")):
        code, out, err = run(*flags, "--row", 0, *words)
        assert (code, out) == (2, "")
        assert "would overwrite the input" in err
    assert (tmp_path / name).read_bytes() == before
