"""What is typed or shown in one language must mean the same where it is stored."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.cohorts import of_model, shown
from tests.languages import install, reworded
from xai_desktop.catalogue import in_english
from xai_desktop.engine.data.filter_text import shown_filter, stored_filter
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.selection import RowFilter
from xai_desktop.errors import XaiError
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.files.saved.outline import SavedOutline
from xai_desktop.workspace.exhibits.notation import percent_number, said
from xai_desktop.workspace.preparing.typed import as_list_text, as_text, typed_number
from xai_desktop.workspace.rows import list_rows
from xai_desktop.workspace.saved.reopening import found_in

TABLE = pd.DataFrame(
    {
        "Income": [1.234, 1234.0, 1234.5, 50_000.0, np.nan],
        "Account": ["7.654", "7,654", "7654", "fehlt", None],
        "Day": pd.to_datetime(["2021-01-03", "2021-02-01", "2021-03-01", "2021-04-01", None]),
    }
)


@pytest.fixture(autouse=True)
def german():
    install("de", {"missing": "fehlt", "{low} to {high}": "{low} bis {high}"})


def rows(text):
    return list_rows(TABLE, None, None, RowFilter(text=text)).tolist()


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("Income > 1.234,5", [3]),
        ("Income = 1.234", [1]),
        ("Income = 1,234", [0]),
        ("Income ≥ 1234,5; Income < 50.000", [2]),
        ("Income = fehlt", [4]),
        ("Income = missing", [4]),
        ("Account = 7.654", [0]),
        ("Account = 7,654", [1]),
        ("Account = fehlt", [3]),
        ("Account = missing", [4]),
        ("Day ≥ 01.03.2021", [2, 3]),
        ("01.03.2021", [2]),
        ("50.000", [3]),
        ("7.654", [0]),
    ],
)
def test_a_filter_typed_in_german_chooses_the_same_rows_in_english(typed, wanted):
    stored = stored_filter(typed, TABLE)
    assert rows(stored) == wanted
    assert rows(stored_filter(shown_filter(stored, TABLE), TABLE)) == wanted
    with in_english():
        assert rows(stored) == wanted


@pytest.mark.parametrize(
    ("stored", "in_german", "wanted"),
    [
        ("Income = 1,234", "Income = 1234", [1]),
        ("Income = 1.234", "Income = 1,234", [0]),
        ("Income > 1,234.5", "Income > 1234,5", [3]),
        ("Income ≠ missing", "Income ≠ fehlt", [0, 1, 2, 3]),
    ],
)
def test_a_filter_saved_in_english_is_shown_in_german(stored, in_german, wanted):
    assert shown_filter(stored, TABLE) == in_german
    assert rows(stored) == rows(stored_filter(in_german, TABLE)) == wanted


def test_a_score_may_be_typed_as_a_percentage():
    assert stored_filter("score > 12,345 %", TABLE) == "score > 12.345 %"


def test_a_preparation_s_numbers_read_back_as_they_are_shown():
    for value in (1.234, 1234.0, -1250.5, 1e-9, 0.1 + 0.2):
        assert typed_number(as_text(value)) == value
    assert as_list_text([1.5, "n.a."]) == "1,5; n.a."
    with pytest.raises(XaiError, match="-1250,5"):
        typed_number("many")


def test_an_exhibit_s_figures_have_the_language_s_marks():
    assert said(Estimate(0.125, 0.1, 0.15, 9), "percent") == "12,5\u00a0% (10,0 bis 15,0)"
    assert said(Estimate(-0.861, -0.9, 0.0, 9), "change") == "−0,861 (−0,900 bis 0,000)"
    assert said(12345, "count") == "12.345"
    assert percent_number(0.125, 6) == "0,125\u00a0%"


def test_a_scorecard_s_json_is_the_same_in_any_language():
    data = pd.DataFrame({"debt": [*np.arange(200) / 7, np.nan]})

    def score(table):
        return 2.0 * (table["debt"] > 1.5) + 3.0 * (table["debt"] > 12.25)

    def card():
        return shown("points", of_model(score, data)).json

    with in_english():
        wanted = card()
    install("de", reworded(lambda text: f"[{text}]"))
    assert card() == wanted


@pytest.mark.parametrize(
    ("title", "shown_title"),
    [("Validation of a.pkl", "Validierung: a.pkl"), ("Validation of our card",) * 2],
)
def test_a_standard_report_s_headings_follow_but_not_the_analyst_s(tmp_path, title, shown_title):
    install("de", {"Is it fair?": "Ist es fair?", "Validation of {model}": "Validierung: {model}"})
    work = read_work(Path(__file__).parents[1] / "files/saved/version-4/project.xai")
    written = [("heading", "Is it fair?"), ("heading", "Mine"), ("note", "Is it fair?")]
    outline = SavedOutline(title=title, entries=tuple({"kind": k, "text": t} for k, t in written))
    write_work(tmp_path / "a.xai", replace(work, project=replace(work.project, outline=outline)))
    found = found_in(tmp_path / "a.xai").work.project.outline
    assert found.title == shown_title
    assert [each["text"] for each in found.entries] == ["Ist es fair?", "Mine", "Is it fair?"]
