"""Workbooks and Parquet, the limits, and files that are no table."""

import io
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from xai_desktop import XaiError, read_table
from xai_desktop.files.tables import (
    AmbiguousTableError,
    delimited,
    import_steps,
    import_table,
    limits,
)
from xai_desktop.files.tables.parquet import read_parquet

TABLE = pd.DataFrame(
    {
        "zip": ["01234", "75001", "50667"],
        "region": ["NA", "None", "Zoë"],
        "rate": [1.234, 2.345, np.nan],
        "visits": [3, 0, 12],
        "active": [True, False, True],
        "joined": pd.to_datetime(["2024-01-02", "2024-03-04", None]).as_unit("us"),
    }
)


def content(suffix):
    out = io.BytesIO()
    if suffix == "csv":
        TABLE.to_csv(out, index=False)
    elif suffix == "parquet":
        TABLE.to_parquet(out)
    else:
        TABLE.to_excel(out, index=False, engine="odf" if suffix == "ods" else "openpyxl")
    return out.getvalue()


CONTENT = {suffix: content(suffix) for suffix in ("csv", "xlsx", "ods", "parquet")}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", CONTENT)
def test_every_format_gives_the_same_table(saved, suffix):
    assert_frame_equal(read_table(saved(CONTENT[suffix], f"table.{suffix}")), TABLE)
    misnamed = saved(CONTENT[suffix], "table.dat")
    assert_frame_equal(import_table(misnamed, most_rows=2).frame, TABLE[:2])
    assert list(read_table(misnamed, types={"visits": "text"})["visits"]) == ["3", "0", "12"]


def test_a_table_may_start_anywhere_on_its_sheet(tmp_path):
    rows = [[], [], [None, "Report"], [], [None, "a", "b"], [None, 1, "x"], [], [None, 2, "y"]]
    table = import_table(workbook(tmp_path / "t.xlsx", Data=rows))
    assert table.frame.to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}
    assert table.options.header == 5


def test_typed_numbers_beside_stored_ones(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Data=[["a", "b"], [1.234, 1], ["2,5", "2"], [1e-7, 3]])
    assert read_table(path).to_dict("list") == {"a": [1.234, 2.5, 1e-7], "b": [1, 2, 3]}


def test_sheets(tmp_path):
    rows = [["a", "b"], [1, 2]]
    table = import_table(workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Empty=[], Data=rows))
    assert (table.options.sheet, table.sheets) == ("Data", ("Notes", "Empty", "Data"))
    path = workbook(tmp_path / "t.xlsx", Old=rows, New=[["a", "b"], [3, 4]])
    with pytest.raises(AmbiguousTableError, match="sheet='Old' or sheet='New'"):
        read_table(path)
    assert read_table(path, sheet="New")["a"][0] == 3
    with pytest.raises(XaiError, match="no sheet “Newer”"):
        read_table(path, sheet="Newer")


def test_parquet_keeps_a_named_index_and_reads_decimals(tmp_path):
    table = pd.DataFrame({"id": ["a", "b"], "sum": [Decimal("0.30"), None]})
    table.set_index("id").to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), table.assign(sum=[0.3, np.nan]))


@pytest.mark.parametrize("suffix", CONTENT)
@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MOST_ROWS", 2, "more than 2 rows"),
        ("MOST_COLUMNS", 5, "more than 5 columns"),
        ("MOST_CELLS", 17, "more than 17 cells"),
        ("MOST_BYTES", 50, "larger than"),
    ],
)
def test_limits(saved, monkeypatch, suffix, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(XaiError, match=cause):
        read_table(saved(CONTENT[suffix], f"table.{suffix}"))


def test_a_small_file_that_unpacks_to_too_much(saved, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    path = saved(CONTENT["xlsx"], "table.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)
    with pytest.raises(XaiError, match="Unpacked"):
        read_table(path)


def test_a_cell_in_the_far_corner_is_refused_unless_it_is_only_formatted(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Data=[["a", "b"], [1, 2]])
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"].number_format = "0.0"
    book.save(path)
    assert read_table(path).shape == (1, 2)
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(XaiError, match="more than 5,000 columns"):
        read_table(path)


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "t.csv", "is empty"),
        (b" \n,,\n", "t.csv", "is empty"),
        (b"a,b\n", "t.csv", "no rows"),
        (b"a,b\n1,2\n", "t.xlsx", "is damaged"),
        (b'[{"a": 1, "b": 2}]', "t.json", "not a table"),
        (b"<html><table></table></html>", "t.xls", "not a table"),
        (bytes(range(256)) * 9, "t.csv", "not a table"),
        (b"x" * 8_000_000, "t.csv", "A line is longer"),
    ],
    ids=range(8),
)
def test_what_is_no_table(saved, data, name, cause):
    with pytest.raises(XaiError, match=cause):
        read_table(saved(data, name))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(XaiError, match="not a file"):
        read_table(tmp_path)
    with pytest.raises(XaiError, match="cannot be read"):
        read_table(tmp_path / "absent.csv")


def test_a_far_cell_is_found_whatever_size_the_sheet_states(tmp_path):
    with zipfile.ZipFile(io.BytesIO(CONTENT["xlsx"])) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name, member in members.items():
            new.writestr(name, member.replace(b'c r="D4"', b'c r="XFD1048576"'))
    with pytest.raises(XaiError, match="more than 5,000 columns"):
        read_table(tmp_path / "t.xlsx")


def test_parquet_columns_with_one_name(tmp_path):
    pq.write_table(pa.table([[1], [2]], names=["a", "a"]), tmp_path / "t.parquet")
    with pytest.raises(XaiError, match="have one name"):
        read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_infinite_value_is_pointed_out_and_can_be_listed_as_missing(saved, suffix):
    table, out = pd.DataFrame({"a": [1, 2, 3], "ratio": [0.5, np.inf, -np.inf]}), io.BytesIO()
    getattr(table, f"to_{suffix}")(out, index=False)
    path = saved(out.getvalue().replace(b",-inf", b",-Inf"), f"t.{suffix}")
    read = import_table(path)
    assert_frame_equal(read.frame, table)
    (notice,) = read.notices
    assert f"line {3 if suffix == 'csv' else 2}, “ratio” is infinite (and 1 more)" in notice.text
    blanked = read_table(path, missing=["inf", "-inf"])
    assert_frame_equal(blanked, table.assign(ratio=[0.5, np.nan, np.nan]))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_share_that_is_read_rises(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(delimited, "_BLOCK", 9000)
    table, path = pd.concat([TABLE] * (999 if suffix == "csv" else 2)), tmp_path / f"t.{suffix}"
    (table.to_csv if suffix == "csv" else table.to_excel)(path, index=False)
    shares = list(import_steps(path))
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] < 1
    assert len(set(shares)) >= (12 if suffix == "csv" else 6)


def test_a_fault_of_our_own_is_not_blamed_on_the_file(saved, monkeypatch):
    monkeypatch.setattr("xai_desktop.files.tables.reading.trim_rows", lambda *_: [][0])
    with pytest.raises(IndexError):
        read_table(saved(CONTENT["xlsx"], "t.xlsx"))


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*'01,,;.\t"\n\n -%a?é', "1/2/2024", "Total"]), max_size=40))
def test_no_text_trips_the_reader_itself(tmp_path_factory, pieces):
    path = tmp_path_factory.mktemp("text") / "table.csv"
    path.write_text("".join(pieces), encoding="utf-8")
    cause = None
    try:
        read_table(path)
    except XaiError as error:
        cause = error.__cause__
    assert cause is None


def test_lists_and_records_in_parquet_are_read_as_text(tmp_path):
    nested = pd.DataFrame({"tags": [[1, 2], None], "about": [{"town": "Köln"}, {"town": "Ulm"}]})
    nested.to_parquet(tmp_path / "nested.parquet")
    frame = read_parquet(tmp_path / "nested.parquet", None, flat=True)
    assert frame["tags"].dropna().tolist() == ["[1, 2]"]
    assert frame["about"].tolist() == ['{"town": "Köln"}', '{"town": "Ulm"}']
