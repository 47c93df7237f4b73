"""An argument of the wrong kind gives a message too."""

import io

import pandas as pd
import pytest

from xai_desktop import XaiError, load_model, read_image, read_table
from xai_desktop.files.saved import read_work
from xai_desktop.lending.policy import read_policy

NO_PATHS = (None, 3, b"a.csv", ["a.csv"], io.BytesIO(), pd.DataFrame({"a": [1]}))
NO_FILES = ("", "a\0b", "~nobody-at-all/a", "x" * 5000)
ODD = (object(), -3, 10**30, 1.5, b",", "xyz", "", ["a"], [["a"]], {"a": []}, pd.Series([1, 2]))


@pytest.mark.parametrize("read", [read_table, read_image, load_model, read_work, read_policy])
def test_what_is_no_path(read, tmp_path):
    for given in NO_PATHS:
        with pytest.raises(XaiError, match="Give the path of a"):
            read(given)
    for given in (*NO_FILES, tmp_path):
        with pytest.raises(XaiError):
            read(given)


@pytest.mark.parametrize(
    "keyword",
    [
        "sheet",
        "delimiter",
        "encoding",
        "header",
        "decimal",
        "dayfirst",
        "missing",
        "types",
        "model",
    ],
)
def test_a_keyword_of_read_table_is_refused_or_harmless(tmp_path, keyword):
    (path := tmp_path / "t.csv").write_text("a\n7\n8\n")
    for given in ODD:
        try:
            table = read_table(path, **{keyword: given})
        except XaiError:
            continue
        assert table.to_dict("list") == {"a": [7, 8]}


def test_the_keywords_of_load_model(tmp_path):
    (path := tmp_path / "m.py").write_text("raise SystemExit")
    with pytest.raises(XaiError, match="True or False, not “no”"):
        load_model(path, trust="no")
    with pytest.raises(XaiError, match="path of a Python program"):
        load_model(path, trust=True, python=3.11)
