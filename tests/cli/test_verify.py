"""`xai-desktop verify` names what differs, and runs nothing that a file tells it to."""

import shutil
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from tests.onnx_texts import word_network, write_tokenizer
from tests.platforms import WINDOWS
from tests.saved_work import (
    VERSION_1,
    explained,
    later_engine,
    write_case,
    write_files,
    write_model,
)
from xai_desktop.cli import main
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.files.models import hub_download
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.files.saved.locations import Location
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import CaseState, Source


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "work"
    folder.mkdir()
    source = write_files(folder)
    write_case(folder / "case.xai", source)
    (folder / "policy.toml").write_text('adverse_class = "bad"\ncutoff = 0.01\n')
    flags = ["--model", source.model, "--data", source.data, "--policy", f"{folder}/policy.toml"]
    assert main(["decide", *flags, "--row", "5", "--save", f"{folder}/decision.xai"]) == 0
    return folder.rename(folder.with_name("moved"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture
def verify(capsys):
    def verify(path, *flags):
        capsys.readouterr()
        code, said = main(["verify", str(path), *map(str, flags)]), capsys.readouterr()
        areas = [line.split()[1] for line in said.out.splitlines() if line.endswith(" differs.")]
        return code, areas, said.out + said.err

    return verify


@pytest.mark.parametrize("name", ["case.xai", "decision.xai"])
def test_moved_work_matches_without_its_data_and_names_another_model(folder, verify, name):
    table = pd.read_csv(folder / "people.csv")
    (folder / "people.csv").unlink()
    assert verify(folder / name)[0] == 0
    (folder / "model.skops").rename(folder / "other.skops")
    code, _, said = verify(folder / name)
    assert (code, "--model" in said) == (2, True)
    assert verify(folder / name, "--model", folder / "other.skops")[0] == 0
    write_model(folder / "model.skops", table, strength=0.001)
    assert verify(folder / name)[:2] == (1, ["model", "result"])


def test_a_changed_value_is_named_and_an_unused_one_is_no_difference(folder, verify):
    table = pd.read_csv(folder / "people.csv").assign(id="gone")
    table.to_csv(folder / "people.csv", index=False)
    assert verify(folder / "case.xai")[0] == 0
    was, table.loc[5, "debt"] = table.loc[5, "debt"], 1234
    table.to_csv(folder / "people.csv", index=False)
    code, areas, said = verify(folder / "case.xai")
    assert (code, areas) == (1, ["data"])
    assert f"“debt” is now 1234, and was {was}" in said


def test_a_changed_result_is_named(folder, verify):
    work = read_work(path := folder / "case.xai")
    first, *rest = (shap := work.case.results["shap"]).parts
    shap = replace(shap, parts=(replace(first, weight=first.weight + 0.01), *rest))
    write_work(path, replace(work, case=replace(work.case, results={"shap": shap})))
    code, areas, said = verify(path)
    assert (code, areas) == (1, ["result"])
    assert f"SHAP: “{first.label}” now weighs" in said


def test_a_changed_policy_is_named(folder, verify):
    work = read_work(path := folder / "decision.xai")
    policy = work.decision["policy"].replace("cutoff = 0.01", "cutoff = 0.011")
    write_work(path, replace(work, decision={**work.decision, "policy": policy}))
    code, areas, _ = verify(path)
    assert (code, areas[0]) == (1, "policy")


def test_files_hold_no_other_customers_identity(original):
    for name, own in (("decision.xai", 1), ("case.xai", 0)):
        with zipfile.ZipFile(original / name) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
            assert content.count(b"PERSON-") == content.count(b"PERSON-0005")
            assert (b"PERSON-0005" in content) == bool(own)
            assert ("reference.f64" in archive.namelist()) != bool(own)


def test_a_stored_python_script_or_hub_name_is_not_run(folder, verify, monkeypatch):
    work, path, ran = read_work(folder / "case.xai"), folder / "case.xai", folder / "ran"
    python = folder / ("python.bat" if WINDOWS else "python")
    python.write_text("echo > %~dp0ran" if WINDOWS else f"#!/bin/sh\ntouch {ran}\n")
    python.chmod(0o755)
    write_work(path, replace(work, origin=replace(work.origin, python=str(python))))
    assert verify(path, "--trust")[0] == 0
    (script := folder / "model.py").write_text(f"open({str(ran)!a}, 'w')")
    write_work(path, replace(work, origin=replace(work.origin, model=Location.of(str(script)))))
    assert "--trust" in verify(path)[2]
    monkeypatch.setattr(hub_download, "_client", lambda name: None)
    monkeypatch.setattr(hub_download, "_cached", lambda hub, name: None)
    write_work(path, replace(work, origin=replace(work.origin, model=Location("hf:some/model"))))
    assert "not on this computer" in verify(path, "--trust")[2]
    assert not ran.exists()


@pytest.mark.slow
def test_a_stand_in_is_trained_again_and_checked_by_its_answers(folder, verify):
    write_case(path := folder / "a.xai", Source(data=str(folder / "people.csv"), outcome="result"))
    flags = ["--data", f"{folder}/people.csv", "--label", "result", "--row", "1"]
    main(["decide", *flags, "--policy", f"{folder}/policy.toml", "--save", f"{folder}/b.xai"])
    assert verify(path)[0] == verify(folder / "b.xai")[0] == 0
    table = pd.read_csv(folder / "people.csv")
    table.assign(result=table["result"][::-1].to_numpy()).to_csv(folder / "people.csv", index=False)
    assert verify(path)[:2] == verify(folder / "b.xai")[:2] == (1, ["model", "data", "result"])


def test_files_verify_before_and_after_the_engine_changes(folder, verify, monkeypatch):
    old = read_work(folder / "case.xai")
    later_engine(monkeypatch)
    source = Source(model=str(folder / "model.skops"), data=str(folder / "people.csv"))
    new = write_case(folder / "later.xai", source)
    for name in ("shap", "lime"):
        assert new.case.results[name].base != old.case.results[name].base
    released = [VERSION_1.with_name("version-2") / f"{name}.xai" for name in ("table", "decision")]
    for path in (folder / "case.xai", folder / "decision.xai", folder / "later.xai", *released):
        assert verify(path, "--trust")[:2] == (0, [])


@pytest.mark.parametrize("joined_for_all", [True, False])
def test_joined_columns_verify_also_where_only_shap_joined_them(folder, verify, joined_for_all):
    source = Source(model=str(folder / "model.skops"), data=str(folder / "people.csv"))
    pairing, state = advance(Pieces(source))[1], CaseState(row=5, groups=(("debt", "home"),))
    work = explained(pairing, state)
    if not joined_for_all:
        results = explained(pairing, CaseState(row=5)).case.results
        results = {**results, "shap": work.case.results["shap"]}
        work = replace(work, case=replace(work.case, results=results))
    write_work(folder / "a.xai", work)
    assert verify(folder / "a.xai")[:2] == (0, [])


def test_a_case_is_verified_at_the_cutoff_that_it_was_saved_with(folder, verify):
    source = Source(model=str(folder / "model.skops"), data=str(folder / "people.csv"))
    settings = DecisionSettings(event="good", cutoff=0.01, names=(("good", "Repays"),))
    pairing = advance(Pieces(source))[1].deciding(settings)
    write_work(path := folder / "a.xai", explained(pairing, CaseState(edits={"debt": 65})))
    work = read_work(path)
    assert (work.case.decision, work.case.prediction.name) == (settings, "Repays")
    assert work.case.prediction.score < 0.5
    assert verify(path)[0] == 0
    write_work(path, replace(work, case=replace(work.case, decision=None)))
    assert verify(path)[:2] == (1, ["result"])


@pytest.mark.slow
@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("kind", ["table", "text", "image", "decision"])
def test_version_1_files_verify(verify, kind, later, monkeypatch):
    if later:
        later_engine(monkeypatch)
    code, areas, _ = verify(VERSION_1 / f"{kind}.xai")
    # Newer libraries may train the examples differently. That must be put down to the model.
    assert code == 0 or areas[0] == "model"


def test_a_networks_changed_tokenizer_is_named_though_the_case_does_not_show_it(tmp_path, verify):
    write_tokenizer(tmp_path)
    word_network(tmp_path / "model.onnx")
    pairing = advance(Pieces(Source(model=str(tmp_path / "model.onnx"))))[1]
    write_work(tmp_path / "a.xai", explained(pairing, CaseState(edits={"text": "a good film"})))
    assert verify(tmp_path / "a.xai")[:2] == (0, [])
    tokenizer = tmp_path / "tokenizer.json"
    tokenizer.write_text(tokenizer.read_text("utf-8").replace('"not"', '"never"'))
    _, areas, said = verify(tmp_path / "a.xai")
    assert areas == ["model"]
    assert "“tokenizer.json”, which came with the model, is gone or has changed" in said


def test_a_row_with_an_infinite_value_is_saved_and_verified(folder, verify):
    table = pd.read_csv(folder / "people.csv").astype({"<i>age</i>": float})
    table.loc[5, "<i>age</i>"] = float("inf")
    table.to_csv(folder / "people.csv", index=False)
    source = Source(model=str(folder / "model.skops"), data=str(folder / "people.csv"))
    work = write_case(folder / "a.xai", source)
    assert work.case.input["values"]["<i>age</i>"] == table["<i>age</i>"].drop(5).max()
    assert verify(folder / "a.xai")[:2] == (0, [])
