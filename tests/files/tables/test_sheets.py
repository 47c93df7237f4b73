"""What a spreadsheet shows and does not store: merged cells, and results of formulas."""

import datetime
import pickle

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from sklearn.linear_model import LinearRegression

from xai_desktop import read_table
from xai_desktop.cli import main
from xai_desktop.files.models.host import wire
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions, import_table


def sheet(path, rows, *merged):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    data = book.create_sheet("Data")
    for row in rows:
        data.append(row)
    for span in merged:
        data.merge_cells(span)
    book.save(path / "t.xlsx")
    return path / "t.xlsx"


def test_merged_cells_are_read_as_they_are_shown(tmp_path):
    rows = [
        ["Sales of the year"],
        ["region", "spring", "autumn"],
        ["North", 1, 2],
        [None, 3, None],
        ["South", 5, 6],
        [None, None, 7],
        [None, 8, 9],
        [],
        ["Figures are in thousands"],
    ]
    merged = ("B1:D1", "B3:B4", "C4:D4", "B5:B6", "C5:C6", "B9:D9")
    table = import_table(sheet(tmp_path, [[None, *row] for row in rows], *merged))
    assert table.frame.fillna({"region": ""}).to_dict("list") == {
        "region": ["North", "North", "South", "South", ""],
        "spring": [1, 3, 5, 5, 8],
        "autumn": [2, 3, 6, 7, 9],
    }
    assert "such as B3:B4" in table.notices[1].text


def test_a_header_of_two_rows_with_merged_names(tmp_path):
    rows = [["id", "Income", None], [None, "own", "partner"], ["a", 1, 2], ["b", 3, 4]]
    table = read_table(sheet(tmp_path, rows, "A1:A2", "B1:C1"))
    assert table.to_dict("list") == {"id": ["a", "b"], "own": [1, 3], "partner": [2, 4]}


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_merged_index_that_pandas_writes(tmp_path, suffix):
    table = pd.DataFrame({"year": [2020, 2020, 2021, 2021], "half": [1, 2] * 2, "n": [5, 6, 7, 8]})
    table.set_index(["year", "half"]).to_excel(tmp_path / f"t.{suffix}", startrow=2, startcol=1)
    pd.testing.assert_frame_equal(read_table(tmp_path / f"t.{suffix}"), table)


def with_formulas(path, result=None):
    with xlsxwriter.Workbook(path / "t.xlsx") as book:
        data = book.add_worksheet()
        data.write_row(0, 0, ["a", "b"])
        for at in range(3):
            data.write(at + 1, 0, at)
            data.write_formula(at + 1, 1, f"=2*A{at + 2}", None, *([result(at)] if result else []))
    return path / "t.xlsx"


def in_ods(path):
    book, data = OpenDocumentSpreadsheet(), Table(name="Data")
    book.spreadsheet.addElement(data)
    for at in range(4):
        data.addElement(row := TableRow())
        if at:
            row.addElement(TableCell(valuetype="float", value=at - 1))
            row.addElement(TableCell(formula=f"of:=2*[.A{at + 1}]"))
        else:
            for name in "ab":
                row.addElement(TableCell(valuetype="string", stringvalue=name))
            row.addElement(CoveredTableCell())
    book.save(str(path / "t.ods"))
    return path / "t.ods"


def by_openpyxl(path):
    return sheet(path, [["a", "b"], *([at, f"=2*A{at + 2}"] for at in range(3))])


@pytest.mark.parametrize("save", [by_openpyxl, with_formulas, in_ods])
def test_a_formula_without_a_result_is_named(tmp_path, save):
    with pytest.raises(
        AmbiguousTableError, match=r"cell B2 \(and 2 more\) has no stored"
    ) as raised:
        read_table(path := save(tmp_path))
    (answer,) = raised.value.choices.values()
    table = import_table(path, ImportOptions(**{raised.value.option: answer}))
    assert table.frame.fillna(-1).to_dict("list") == {"a": [0, 1, 2], "b": [-1, -1, -1]}
    assert "cell B2" in table.notices[-1].text


def test_stored_results_are_read_and_a_title_does_no_harm(tmp_path):
    assert list(read_table(with_formulas(tmp_path, lambda at: 2 * at))["b"]) == [0, 2, 4]
    path = sheet(tmp_path, [["=TODAY()"], ["a", "b"], [1, 2], [3, 4]])
    assert read_table(path).to_dict("list") == {"a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize("zone", [None, datetime.UTC])
def test_far_dates_as_spark_stores_them(tmp_path, zone):
    days = [
        datetime.datetime(*day, tzinfo=zone) for day in ((9999, 12, 31), (1, 1, 2), (2024, 1, 2))
    ]
    path = tmp_path / "t.parquet"
    pd.DataFrame({"until": days}).to_parquet(path, use_deprecated_int96_timestamps=True)
    assert pq.read_metadata(path).schema.column(0).physical_type == "INT96"
    table = read_table(path)
    assert list(table["until"]) == days
    assert list(wire.unpack(wire.pack(table))["until"]) == days
    assert list(import_table(path, most_rows=1).frame["until"]) == days[:1]


def test_the_command_line_names_the_flag_for_a_formula_without_a_result(tmp_path, capsys):
    path = sheet(tmp_path, [["a", "b"], [1, 2], [3, "=A3*2"]])
    model = LinearRegression().fit(pd.DataFrame({"a": [1, 3]}), [0, 1])
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    words = ["score", "--model", str(tmp_path / "m.pkl"), "--data", str(path)]
    assert main(words) == 2
    assert "give --missing = to" in capsys.readouterr().err
    assert main([*words, "--missing", "="]) == 0
