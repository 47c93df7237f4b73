import io
import json
import os
import subprocess
import sys
import zipfile
from functools import partial

import openpyxl
import pypdfium2
import pytest

from tests.lending.audit.laptops import enter
from tests.lending.package import lender
from tests.lending.register.branch import filled, sql, work
from xai_desktop.lending.register.store import Register
from xai_desktop.ui.documents import audit_tables

run = partial(lender.run, "register")


@pytest.fixture
def path(tmp_path):
    return filled(tmp_path / "r.sqlite", 3).path


def remove(path, number):
    for (name,) in sql(path, "SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql(path, f"DROP TRIGGER {name}")
    sql(path, "DELETE FROM entries WHERE number = ?", number)


def test_the_list_has_every_entry_with_its_outcome_after_any_override(tmp_path):
    register = filled(tmp_path / "r.sqlite", 60)
    register.add("override", work("N-2", "Zoë\x1b[2J", review={"override": "approved"}))
    listed = json.loads(run(register.path, "--list", "--json")[1])
    assert [each["number"] for each in listed] == list(range(1, 62))
    found = json.loads(run(register.path, "--list", "--json", "--find", "zoe")[1])
    assert [[it[key] for key in ("number", "reference", "name", "decision")] for it in found] == [
        [2, "N-2", "Customer 2", "declined"],
        [61, "N-2", "Zoë\x1b[2J", "approved"],
    ]
    assert json.loads(run(register.path, "--list", "--json", "--find", "nobody")[1]) == []
    lines = run(register.path, "--list")[1]
    assert (lines.count("\n"), "\x1b" in lines) == (61, False)


def test_the_check_names_the_first_entry_that_is_gone(path):
    code, out, _ = run(path, "--check")
    assert (code, "all 3 entries" in out) == (0, True)
    remove(path, 2)
    code, out, _ = run(path, "--check")
    assert (code, "Entry 2 was removed" in out) == (1, True)


@pytest.mark.parametrize(
    "flags", ["--list", "--check", "--backup b", "--erase 1 --officer O", "--audit a.html"]
)
def test_no_register_is_ever_made(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("ID,Name\n" * 50)
    for name in ("absent", "empty", "text"):
        assert run(name, *flags.split())[0] == 2
    assert sorted(os.listdir()) == ["empty", "text"]
    assert (tmp_path / "empty").read_bytes() == b""


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--check --find x", "--find goes with --list"),
        ("--list --from 2026-01-01", "--from goes with --audit"),
        ("--audit a.pdf --to 31.03.2026", "such as 2026-03-31"),
        ("--audit a.pdf --from 2026-02-01 --to 2026-01-01", "after its end"),
        ("--audit a.txt", "cannot be saved"),
        ("--erase 1", "--officer"),
        ("--erase 1 9 --officer O", "no entry 9"),
        ("r.sqlite --check", "Only --audit"),
    ],
)
def test_bad_flags_change_nothing(path, monkeypatch, flags, words):
    monkeypatch.chdir(path.parent)
    before = path.read_bytes()
    code, _, err = run(path, *flags.split())
    assert (code, words in err, path.read_bytes()) == (2, True, before)


@pytest.mark.slow
def test_erasing_by_any_entry_and_backing_up(path, tmp_path):
    Register(path).add("letter", work("N-2", "Customer 2", issued=True))
    assert run(path, "--erase", 4, "--officer", "Officer 2")[0] == 0
    (folder := tmp_path / "stick").mkdir()
    assert [run(path, "--backup", folder)[0] for _ in range(2)] == [0, 0]
    first, _ = sorted(folder.iterdir())
    listed = json.loads(run(first, "--list", "--json")[1])
    assert [each["name"] for each in listed] == ["Customer 1", "", "Customer 3", "", ""]
    assert run(first, "--check")[0] == 0


def words_of(file):
    if file.suffix == ".pdf":
        return " ".join(it.get_textpage().get_text_range() for it in pypdfium2.PdfDocument(file))
    if file.suffix == ".html":
        return file.read_text("utf-8")
    with zipfile.ZipFile(file) as parts:
        return "".join(parts.read(it).decode() for it in parts.namelist() if it.endswith(".xml"))


@pytest.mark.parametrize(
    "suffix",
    ["html", *(pytest.param(it, marks=pytest.mark.slow) for it in ("pdf", "docx", "xlsx"))],
)
def test_the_report_names_no_customer_and_leads_with_a_fault(tmp_path, suffix, qapp):
    register, report = Register(tmp_path / "r.sqlite"), tmp_path / f"audit.{suffix}"
    who = {"reference": "<b>=7", "name": "Quintus Zed", "address": "9 Mulberry Lane"}
    enter(register, "2026-03-01", work(**who))
    who |= {"name": "Quintus Zedd", "address": "8 Mulberry Lane"}
    note = {"override": "approved", "note": "Quintus has a guarantor"}
    enter(register, "2026-04-20", work(**who, review=note, issued=True))
    enter(register, "2026-04-21", work("N-2"))
    assert run(register.path, "--audit", report)[0] == 0
    text = words_of(report)
    assert not any(each in text for each in ("Quintus", "Zed", "Mulberry"))
    assert "has a guarantor" in text
    assert "3 entries of 3 were not re-checked" in text
    assert ("<b>=7" in text) == (suffix == "pdf")
    remove(register.path, 3)
    code, out, _ = run(register.path, "--audit", report)
    assert (code, "Entry 3 was removed" in out.splitlines()[0]) == (1, True)
    text = words_of(report)
    assert text.index("Entry 3 was removed") < text.index("not re-checked")


@pytest.mark.slow
def test_a_table_that_pages_cut_short_is_whole_in_the_spreadsheet(tmp_path, monkeypatch, qapp):
    monkeypatch.setattr(audit_tables, "MOST_ROWS", 2)
    register = Register(tmp_path / "r.sqlite")
    for at in range(3):
        enter(register, "2020-03-01", work(f"={at}"))
    for name in ("a.html", "a.xlsx"):
        run(register.path, "--audit", tmp_path / name)
    assert "the first 2 of 3" in words_of(tmp_path / "a.html")
    book = openpyxl.load_workbook(io.BytesIO((tmp_path / "a.xlsx").read_bytes()))
    cells = book["Notices overdue and unsent"]["B"][1:]
    assert [(each.value, each.data_type) for each in cells] == [(f"={at}", "s") for at in range(3)]


@pytest.mark.slow
def test_an_audit_needs_no_display(path, tmp_path):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in screens}
    command = [sys.executable, "main.py", "register", path, "--audit", tmp_path / "a.pdf"]
    subprocess.run(command, env=bare, check=True)
    assert "3 applications" in words_of(tmp_path / "a.pdf")
