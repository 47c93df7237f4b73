"""Windows lets no one replace a file that is open, nor read one that is not shared."""

import stat

import pandas as pd
import pytest

from tests.platforms import WINDOWS, held_open
from xai_desktop import XaiError, load_model, read_table
from xai_desktop.files.atomic import replacing
from xai_desktop.files.saved import read_work

pytestmark = pytest.mark.skipif(not WINDOWS, reason="only Windows keeps others from an open file")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "scores.csv").write_text("old")
    return tmp_path / "scores.csv"


def save(path):
    with replacing(path) as draft:
        draft.write_text("new")


def test_a_file_that_is_open_in_excel_is_kept_whole(path):
    with held_open(path, sharing=1), pytest.raises(XaiError, match="no other program has it open"):
        save(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def test_a_save_waits_for_a_virus_scanner(path, monkeypatch):
    scanner = path.open()
    monkeypatch.setattr("time.sleep", lambda _: scanner.close())
    save(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"new"]


def test_a_read_only_file_leaves_no_draft_behind(path):
    path.chmod(stat.S_IREAD)
    # Windows would refuse it for being read-only, and Wine only for being open.
    with path.open(), pytest.raises(XaiError, match="could not be saved"):
        save(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", ["NUL", "con.csv", "a?.csv", "ratio 1:2.csv"])
def test_a_name_that_windows_reserves_is_refused(tmp_path, name):
    with pytest.raises(XaiError):
        save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["book.xlsx", "book.csv"])
def test_a_table_is_read_while_excel_shows_it(tmp_path, name):
    table = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    (table.to_csv if "csv" in name else table.to_excel)(tmp_path / name, index=False)
    with held_open(tmp_path / name, sharing=1):
        assert read_table(tmp_path / name).to_numpy().tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("read", [read_table, load_model, read_work])
def test_a_file_that_is_not_shared_says_what_to_do(path, read):
    with held_open(path), pytest.raises(XaiError, match="such as Excel, has it open"):
        read(path)
