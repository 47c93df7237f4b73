import numpy as np
import pandas as pd
import pytest

from xai_desktop.engine.data.schema import Column
from xai_desktop.engine.model import Model
from xai_desktop.errors import XaiError
from xai_desktop.workspace import outcomes
from xai_desktop.workspace.rows import ACTUAL, RowFilter, Scored, list_rows, read_number
from xai_desktop.workspace.tables.profile import Profile

TABLE = pd.DataFrame(
    {
        "Net income": [3000.0, np.nan, 1500.0, 2.0],
        "job": ["Nurse", "cook", None, "a>b"],
        "paid": [1, 0, 0, 1],
    }
)
MODEL = Model(predict=print, classes=(0, 1), output="probability", columns=("Net income", "job"))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("net_income >= 1,500", [0, 2]),
        ("net income != 2", [0, 2]),
        ("net income = missing", [1]),
        ("job = NURSE", [0]),
        ("job != missing; paid = 0", [1]),
        ("oo", [1]),
        ("2", [2, 3]),
        ("a>b", [3]),
        ("(", []),
        ("paid >", [0, 1, 2, 3]),
    ],
)
def test_filters(text, rows):
    assert list_rows(TABLE, "paid", None, RowFilter(text=text)).tolist() == rows


@pytest.mark.parametrize(
    ("text", "cause"), [("wage > 1", "no column “wage”"), ("paid > x", "numbers")]
)
def test_a_wrong_filter_names_its_fault(text, cause):
    with pytest.raises(XaiError, match=cause):
        list_rows(TABLE, "paid", None, RowFilter(text=text))


@pytest.mark.parametrize(
    ("column", "descending", "rows"),
    [(1, False, [3, 2, 0, 1]), (1, True, [0, 2, 3, 1]), (2, False, [3, 1, 0, 2])],
)
def test_sorting_puts_missing_values_last(column, descending, rows):
    query = RowFilter(sort=ACTUAL + column, descending=descending)
    assert list_rows(TABLE, "paid", None, query).tolist() == rows


def test_mistakes_come_surest_first_and_borderline_cases_closest_first():
    second = np.array([0.45, 0.9, 0.2, 0.52])
    scored = Scored.of(MODEL, np.column_stack([1 - second, second]), TABLE["paid"])
    assert scored.mistakes().tolist() == [1, 0]
    assert scored.borderline().tolist() == [3, 0]


@pytest.mark.parametrize(
    ("text", "value"),
    [("13,140", 13140), ("0,776", 0.776), ("1,5", 1.5), ("−2e3", -2000), ("nan", None), ("", None)],
)
def test_typed_numbers(text, value):
    assert read_number(text) == value


def test_an_outcome_that_is_not_the_classes_gets_a_notice():
    table = TABLE.assign(branch=[7, 8, 9, 7])
    assert outcomes.notices(MODEL, table["paid"]) == ()
    assert [notice.code for notice in outcomes.notices(MODEL, table["branch"])] == [
        "outcome-mismatch"
    ]


@pytest.mark.parametrize(
    "values",
    [[np.nan] * 3, [5] * 3, [0.3] * 3, [0, 1, 2], [1e-7, 3e-7], [-4e12, 9e12], [0] * 999 + [50]],
)
def test_any_column_has_a_profile_whose_slider_stays_in_range(values):
    cells = np.array(values, float)
    profile = Profile.of(Column.of("x", pd.Series(cells)), cells)
    assert profile.counts.sum() == np.isfinite(cells).sum()
    assert profile.low <= profile.cell_at(-1) <= profile.cell_at(2) <= profile.high
