"""Saved work of a model with companions and a preparation: what it holds, and what verifies."""

import hashlib
import json
import pickle
import re
import shutil
import zipfile
from dataclasses import replace

import pytest

from tests.prepared_work import (
    COLUMNS,
    PREPARATION,
    UNSCALED,
    VERSION_2,
    applicants,
    flags,
    paired,
    write_files,
)
from xai_desktop.cli import main
from xai_desktop.files.preparations import parse_preparation, remember_preparation
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.lending.record import read_record
from xai_desktop.workspace.saved.saving import completed, gathered, origin_of, source_of
from xai_desktop.workspace.saved.sources import changes, found_again
from xai_desktop.workspace.saved.verifying import ModelGoneError, verify
from xai_desktop.workspace.state import CaseState, ExplainWork


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_2, tmp_path / "copy")


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def areas(path, **where):
    return sorted({each.area for each in verify(str(path), **where).differences})


def refit_scaler(path):
    scaler = pickle.loads(path.read_bytes())
    scaler.mean_ = scaler.mean_ + scaler.scale_ / 10
    path.write_bytes(pickle.dumps(scaler))


@pytest.mark.parametrize("name", ["table.xai", "doubtful.xai", "decision.xai"])
def test_version_2_opens_whole_and_verifies_for_good(name):
    with zipfile.ZipFile(VERSION_2 / name) as archive:
        assert json.loads(archive.read("manifest.json"))["version"] == 2
    work = read_work(VERSION_2 / name)
    assert [each.sha256 for each in work.origin.companions] == [digest(VERSION_2 / "scaler.pkl")]
    assert parse_preparation(work.origin.preparation).columns == COLUMNS
    if work.case:
        assert sorted(part.name for part in work.case.results["shap"].parts) == sorted(COLUMNS)
        assert {each.doubtful for each in work.case.results.values()} == {name == "doubtful.xai"}
    else:
        assert [fact.name for fact in read_record(work.decision).decision.data] == COLUMNS
    if name == "table.xai":
        assert (work.case.prediction.called(1), work.case.edits) == ("Yes", {"Area": "Town"})
    verdict = verify(str(VERSION_2 / name))
    assert (verdict.differences, len(verdict.checked)) == ([], 4 if work.case else 1)
    assert any("fed wrongly" in note.text for note in verdict.notes) == (name == "doubtful.xai")


def test_the_saved_preparation_wins_over_the_remembered_one(folder):
    work = read_work(path := folder / "table.xai")
    remember_preparation(work.origin.model.sha256, parse_preparation(UNSCALED))
    source = source_of(found_again(work.origin, path))
    again = paired(source)
    assert (changes(work.case, again), again.identity) == ([], work.origin.identity)
    assert areas(folder / "decision.xai") == []
    remembered = paired(replace(source, preparation=None))
    assert [each.area for each in changes(work.case, remembered)] == ["model"]
    assert remembered.identity != again.identity


def test_another_companion_or_preparation_is_another_model(folder):
    path, other = folder / "decision.xai", folder / "other.toml"
    other.write_text(PREPARATION)
    assert "model" not in areas(path, preparation=str(other))
    for text in (UNSCALED, PREPARATION.replace("Yes = 1, No = 0", "Yes = 0, No = 1")):
        other.write_text(text)
        said = [each.text for each in verify(str(path), preparation=str(other)).differences]
        assert "The preparation is not the one that was used." in said
    refit_scaler(folder / "scaler.pkl")
    assert areas(path) == ["model", "result"]


def test_companions_are_found_beside_the_model_or_under_another_name(folder, tmp_path):
    alone = shutil.copy(folder / "decision.xai", tmp_path)
    assert areas(alone, model=str(folder / "model.pkl")) == []
    renamed = (folder / "scaler.pkl").rename(folder / "renamed.pkl")
    with pytest.raises(ModelGoneError, match="--with"):
        verify(str(folder / "decision.xai"))
    assert areas(folder / "decision.xai", companions=[str(renamed)]) == []


@pytest.mark.parametrize("name", ["model.pkl", "scaler.pkl", "loans.csv"])
def test_a_file_that_is_replaced_after_opening_is_recorded_as_it_was_loaded(tmp_path, name):
    found, path = paired(write_files(tmp_path)[0]), tmp_path / name
    loaded = digest(path)
    if name == "loans.csv":
        applicants().assign(Age=33).to_csv(path, index=False)
    else:  # the same numbers in other bytes, which only the hash can tell
        path.write_bytes(pickle.dumps(pickle.loads(path.read_bytes()), protocol=3))
    origin = origin_of(found)
    places = {place.name: place for place in (origin.model, origin.data, *origin.companions)}
    assert places[name].sha256 == loaded != digest(path)
    state = CaseState(row=2)
    work = gathered(found, state, ExplainWork(prediction=found.case(state).predict()))
    write_work(tmp_path / "a.xai", completed(work, found))
    assert areas(tmp_path / "a.xai") == ["data" if name == "loans.csv" else "model"]
    assert (paired(found.source).identity == origin.identity) == (name == "loans.csv")


def test_a_record_lists_nobody_else_among_the_codes_of_a_name(tmp_path):
    names = [f"Person{at:03d}" for at in range(150)]
    codes = ", ".join(f"{name} = {20 + at / 3}" for at, name in enumerate(names))
    coded = PREPARATION.replace('column = "Age"', f'column = "Name"\ncodes = {{ {codes} }}')
    write_files(tmp_path, preparation=coded)
    applicants().assign(Name=names).to_csv(tmp_path / "loans.csv", index=False)
    how = ["--policy", str(tmp_path / "policy.toml"), "--row", "3"]
    assert main(["decide", *flags(tmp_path), *how, "--save", str(tmp_path / "a.xai")]) == 0
    with zipfile.ZipFile(tmp_path / "a.xai") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert set(re.findall(rb"Person\d+", content)) == {b"Person003"}
    assert areas(tmp_path / "a.xai") == []
