"""Saved work with a date column: today's, and that which stored it as a category."""

import json
import shutil
from pathlib import Path

import pytest

from tests import dated
from tests.saved_work import explained
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.saved import sources
from xai_desktop.workspace.saved.saving import source_of
from xai_desktop.workspace.state import CaseState

OLD = Path(__file__).parent / "dates-as-categories"


@pytest.mark.parametrize("name", ["case.xai", "decision.xai"])
def test_old_work_verifies(name, tmp_path):
    assert main(["verify", str(shutil.copytree(OLD, tmp_path / "old") / name), "--trust"]) == 0


def test_old_work_is_a_case_of_the_same_data():
    work = read_work(OLD / "case.xai")
    origin = sources.found_again(work.origin, OLD / "case.xai")
    pairing = advance(Pieces(source_of(origin)), True)[1]
    assert [column.kind for column in pairing.columns] == ["integer", "integer", "date"]
    assert sources.changes(work.case, pairing) == []
    assert "opened = 2023-03-09" in work.case.results["anchor"].text


def test_an_edited_date_is_saved_and_verified(tmp_path):
    pairing = advance(Pieces(dated.write_files(tmp_path)), True)[1]
    state = CaseState(row=dated.declined_row(pairing.table), edits={"opened": "2022-02-02"})
    write_work(tmp_path / "a.xai", work := explained(pairing, state))
    anchor = read_work(tmp_path / "a.xai").case.results["anchor"]
    assert "opened > 202" in anchor.text
    assert anchor.rule == work.case.results["anchor"].rule
    assert main(["verify", str(tmp_path / "a.xai"), "--trust"]) == 0


@pytest.mark.slow
def test_a_decision_shows_dates_and_is_verified(tmp_path, capsys):
    source, table = dated.write_files(tmp_path), dated.accounts()
    policy, row = tmp_path / "policy.toml", dated.declined_row(table)
    policy.write_text(
        'adverse_class = "bad"\ncutoff = 0.5\nbackground = 20\n'
        '[features.opened]\nchange = "down"\nreason_high = "Your account is too new"\n'
    )
    files = ["--model", source.model, "--trust", "--data", source.data, "--policy", str(policy)]
    assert main(["decide", *files, "--row", str(row), "--json", "--save", f"{tmp_path}/d.xai"]) == 0
    decision = json.loads(capsys.readouterr().out)
    assert decision["reasons"][0]["text"] == "Your account is too new"
    assert decision["reasons"][0]["value"] == str(table["opened"][row].date())
    assert "2021-02-01" < decision["options"][0]["changes"]["opened"] < "2021-04-01"
    assert main(["verify", f"{tmp_path}/d.xai", "--trust"]) == 0


def test_joined_results_are_saved_and_verified(tmp_path):
    pairing = advance(Pieces(dated.write_files(tmp_path)), True)[1]
    state = CaseState(row=dated.declined_row(pairing.table), groups=(("opened", "age"),))
    write_work(tmp_path / "a.xai", explained(pairing, state))
    lime = read_work(tmp_path / "a.xai").case.results["lime"]
    assert lime.to_dict()["settings"]["groups"] == [["opened", "age"]]
    assert main(["verify", str(tmp_path / "a.xai"), "--trust"]) == 0
