import csv
import errno
import io
import os
import weakref
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from xai_desktop import XaiError
from xai_desktop.files import export
from xai_desktop.files.export import Percentage, Worktable, workbook, write_table

SUFFIXES = ["csv", "xlsx", "parquet"]
TABLE = pd.DataFrame(
    {
        "name": [None, 'Zoë, "Z"', "很好"],
        "weight": [-0.125, np.nan, 2e10],
        "row": [0, 1, 2],
        "approved": [True, False, True],
    }
)
RUNNABLE = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1+1", " =1+1"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_pandas_reads_back_what_was_written(tmp_path, suffix):
    write_table([TABLE[:1], TABLE[:0], TABLE[1:]], path := tmp_path / f"out.{suffix}")
    excel = partial(pd.read_excel, engine="openpyxl")
    read = {"csv": pd.read_csv, "xlsx": excel, "parquet": pd.read_parquet}[suffix]
    assert_frame_equal(read(path), TABLE)
    assert os.listdir(tmp_path) == [path.name]


def test_text_is_no_formula_in_csv(tmp_path):
    write_table([pd.DataFrame({"=name": [*RUNNABLE, "-5", "a=b"]})], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == [f"'{text}" for text in ("=name", *RUNNABLE)] + ["-5", "a=b"]


def test_text_is_unchanged_text_in_xlsx(tmp_path):
    texts = [*RUNNABLE, "{=1+1}", "<r>x</r>", "<r>", "mailto:a", "007"]
    write_table([pd.DataFrame({"=name": texts})], tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *texts]
    assert {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_chunks_are_not_kept(tmp_path, suffix):
    made = []

    def chunks():
        for _ in range(8):
            made.append(weakref.ref(chunk := TABLE.copy()))
            assert sum(one() is not None for one in made) <= 3
            yield chunk

    write_table(chunks(), tmp_path / f"out.{suffix}")
    assert len(made) == 8


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_old_file_whole(tmp_path, monkeypatch, suffix):
    (path := tmp_path / f"out.{suffix}").write_text("old")

    def stopped():
        yield TABLE
        raise KeyboardInterrupt

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(KeyboardInterrupt):
        write_table(stopped(), path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(XaiError, match="No space left"):
        write_table([TABLE], path)
    assert (path.read_text("utf-8"), os.listdir(tmp_path)) == ("old", [path.name])


def test_refusals(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "XLSX_ROWS", 5)
    for chunks, name, cause in (
        ([TABLE, TABLE], "out.xlsx", "at most 5 rows"),
        ([pd.DataFrame({"a": ["x" * 40_000]})], "out.xlsx", "characters in a cell"),
        ([TABLE], "out.doc", r"\.csv, \.xlsx or \.parquet"),
        ([TABLE], "absent/out.csv", "could not be saved"),
    ):
        with pytest.raises(XaiError, match=cause):
            write_table(chunks, tmp_path / name)
    assert os.listdir(tmp_path) == []


def test_a_workbook_keeps_numbers_whole_and_text_as_text_under_any_title():
    rows = [("=1+1", "Share"), ("=cmd()", Percentage(1 / 3)), ("<r>x", float("inf"))]
    titles = ["a/b: [c]?" * 9, "A/B: [C]?" * 9, "'", "contents"]
    book = openpyxl.load_workbook(io.BytesIO(workbook([Worktable(each, rows) for each in titles])))
    assert [row[1] for row in book["Contents"].values][1:] == titles
    for sheet in book.worksheets[1:]:
        assert list(sheet.values) == [*rows[:2], ("<r>x", "inf")]
        assert (sheet["A2"].data_type, sheet["B2"].number_format) == ("s", "0.0%")
