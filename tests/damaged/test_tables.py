"""A damaged table gives a frame that the app can work with, or a message."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.damage import check_damaged
from xai_desktop.engine.data.roles import guess_roles
from xai_desktop.engine.data.schema import Schema
from xai_desktop.files.tables import import_table
from xai_desktop.workspace.text.notes import read_note

TABLE = pd.DataFrame(
    {
        "zip": ["01234", "75001", "50667", "10115"],
        "region": ["NA", 'a "b", c', "Zoë", "two\nlines"],
        "rate": [1.25, 2.5e-7, np.nan, -1200.5],
        "visits": [3, 0, 12, 7],
        "active": [True, False, True, True],
        "joined": pd.to_datetime(["2024-01-02", "2024-03-14", None, "2023-12-31"]),
    }
)
REPORT = """Kunden, Stand 2024

Name;Betrag;Anteil;Datum;Zeit
;EUR;%;;
Müller;1.234,50 €;12 %;31.01.2024;2024-01-31T10:00:00+01:00
Weiß;(17,25 €);0,7 %;1 Feb 2024;2024-02-01T09:30:00Z
Groß;950 €;-;14/02/24 3:05 pm;
Total;2.167,25 €;;;

Quelle: eigene Daten
"""


def written(write, **keywords):
    out = io.BytesIO()
    write(out, **keywords)
    return out.getvalue()


FILES = {
    "plain.csv": lambda: written(TABLE.to_csv),
    "report.csv": lambda: REPORT.encode("cp1252"),
    "report.txt": lambda: REPORT.replace(";", "\t").encode(),
    "wide.txt": lambda: written(TABLE.to_csv, sep="\t", index=False, encoding="utf-16"),
    "book.xlsx": lambda: written(TABLE.to_excel, index=False, engine="xlsxwriter"),
    "book.ods": lambda: written(TABLE.to_excel, index=False, engine="odf"),
    "typed.parquet": lambda: written(
        TABLE.astype({"region": "category"}).set_index("zip").to_parquet, compression=None
    ),
}


def use(path):
    table = import_table(path)
    frame = table.frame
    assert not frame.empty
    assert frame.columns.is_unique
    assert list(table.types) == list(frame.columns) == list(guess_roles(frame))
    Schema.of(frame).encode(frame)
    assert len(import_table(path, table.options, most_rows=2).frame) <= 2


@pytest.mark.parametrize("name", FILES)
def test_a_table(tmp_path, name):
    check_damaged(tmp_path / name, FILES[name](), use, examples=8)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_note(tmp_path, encoding):
    def read(path):
        read_note(str(path)).encode()  # no half of a character is left in it

    text = "Die Suppe war nicht übel.\nDer Kaffee war heiß, und süß."
    check_damaged(tmp_path / "note.txt", text.encode(encoding), read, examples=8)
