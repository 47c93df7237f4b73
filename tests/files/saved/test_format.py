"""The .xai file: what it keeps, what it refuses, and that a failed save costs nothing."""

import errno
import json
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import fields, replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.platforms import KILLED, WINDOWS
from tests.saved_work import VERSION_1, explained
from tests.ui.driver import paired, people
from xai_desktop import XaiError
from xai_desktop.engine.data.schema import Schema
from xai_desktop.files.saved import container, read_work, write_work
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.workspace.state import CaseState

TABLE = VERSION_1 / "table.xai"


def rezipped(path, **changes):
    with zipfile.ZipFile(TABLE) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name.partition(".")[0], bytes)(old.read(name)))
    return path


@pytest.mark.parametrize("regression", [False, True])
def test_results_reopen_as_the_same_objects(tmp_path, regression):
    table = people(60).astype({"age": float})
    table.loc[3, "age"] = np.nan
    number = {"predict": lambda rows: rows["debt"] * 2.0, "classes": None} if regression else {}
    state = CaseState(row=3, edits={"home": "rent"}, groups=(("debt", "home"),))
    work = explained(paired(table=table, **number), state)
    write_work(tmp_path / "a.xai", work)
    case = read_work(tmp_path / "a.xai").case
    for each in fields(case):
        assert getattr(case, each.name) == getattr(work.case, each.name), each.name
    assert case.results["anchor"].rounds


def test_a_reference_keeps_its_types_and_gaps():
    table = pd.DataFrame(
        {
            "small": np.array([0.1, np.nan, 3], np.float32),
            "count": pd.array([1, None, 3], "Int64"),
            "grade": pd.Categorical(["b", None, "a"], ["b", "a", "unused"], ordered=True),
            "word": pd.Series(["é", None, "=1+1"], dtype=object),
            "text": pd.Series(["x", None, "y"], dtype="str"),
            "flag": [True, False, True],
            "day": pd.to_datetime(["2024-01-02", None, "2025-03-04"]),
            7: [1, 2, 3],
        }
    )
    schema = Schema.of(table)
    pd.testing.assert_frame_equal(
        SavedReference.of_table(schema, schema.encode(table)).table(), table
    )


@pytest.mark.parametrize(
    ("kind", "label", "first"),
    [("table", "setosa", "Petal length (cm)"), ("text", "positive", "not"), ("image", None, None)],
)
def test_version_1_cases_open_for_good(kind, label, first):
    case = read_work(VERSION_1 / f"{kind}.xai").case
    shap = case.results["shap"]
    assert (case.kind, set(case.results)) == (kind, {"shap", "lime", "anchor"})
    assert shap.base + sum(part.weight for part in shap.parts) == pytest.approx(shap.prediction)
    assert case.results["lime"].seed == 3
    if kind == "image":
        assert case.input["hidden"] == [2]
        assert case.held == case.results["anchor"].conditions == ((0, None, None),)
    else:
        assert (case.prediction.label, shap.parts[0].name) == (label, first)


def test_the_version_1_decision_opens_for_good():
    from xai_desktop.lending.record import read_record

    work = read_work(VERSION_1 / "decision.xai")
    assert (work.case, work.origin.example) == (None, "loans")
    assert read_record(work.decision).applicant.reference == "A-00015"


@settings(max_examples=100)
@given(st.integers(0, TABLE.stat().st_size - 1), st.integers(0, 255))
def test_damage_is_refused_or_changes_nothing(tmp_path_factory, at, flip):
    content, path = bytearray(TABLE.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.xai"
    path.write_bytes(content[:at])
    with pytest.raises(XaiError, match="damaged"):
        read_work(path)
    content[at] ^= flip
    path.write_bytes(content)
    try:
        found = read_work(path)
    except XaiError:
        return
    assert found == read_work(TABLE)  # only the zip's own dates and the like


def test_an_edited_part_is_named(tmp_path):
    path = rezipped(tmp_path / "a.xai", case=lambda text: text.replace(b"1.4", b"1.5"))
    with pytest.raises(XaiError, match=r"altered: its part “case.json”"):
        read_work(path)


def test_a_newer_format_is_refused_by_name(tmp_path):
    newer = {"format": container.FORMAT, "version": 7, "written_by": "9.1"}
    path = rezipped(tmp_path / "a.xai", manifest=lambda _: json.dumps(newer))
    with pytest.raises(XaiError, match=r"format version 7, written by XAI Desktop 9\.1"):
        read_work(path)


@pytest.mark.parametrize("wrong", [b"[]", b"{}", b"\xff", b'{"shap": {"seed": "x"}}'])
def test_nonsense_with_right_checksums_is_refused(tmp_path, wrong):
    members = container.read_members(TABLE)[0]
    container.write_members(tmp_path / "a.xai", members | {"case.json": wrong})
    with pytest.raises(XaiError, match="damaged"):
        read_work(tmp_path / "a.xai")


def test_the_limits_hold_for_reading_and_writing(tmp_path, monkeypatch):
    work = read_work(TABLE)
    monkeypatch.setattr(container, "MOST_JSON_BYTES", 1000)
    for act in (lambda: read_work(TABLE), lambda: write_work(tmp_path / "a.xai", work)):
        with pytest.raises(XaiError, match="past the limit"):
            act()


@contextmanager
def full_disk():
    if WINDOWS:  # which cannot limit the size of a process's files
        with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
            yield
        return
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1500, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path):
    path, work = tmp_path / "a.xai", read_work(TABLE)
    write_work(path, work)
    before = path.read_bytes()
    with full_disk(), pytest.raises(XaiError, match="could not be saved"):
        write_work(path, replace(work, decision={"new": 1}))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.slow
def test_a_kill_during_a_save_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "a.xai"
    path.write_bytes(TABLE.read_bytes())
    program = """
import os, sys, zipfile
from xai_desktop.files.saved import read_work, write_work
write = zipfile.ZipFile.writestr
def dying(archive, name, *rest, **keywords):
    write(archive, name, *rest, **keywords)
    archive.fp.flush()
    if name == "case.json":
        os.kill(os.getpid(), 9)
zipfile.ZipFile.writestr = dying
write_work(sys.argv[1], read_work(sys.argv[1]))
"""
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == KILLED
    assert path.read_bytes() == TABLE.read_bytes()
