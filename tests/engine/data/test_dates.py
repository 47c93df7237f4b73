import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests import dated, oracle
from xai_desktop import Explainer, XaiError, read_table
from xai_desktop.engine.curves import curves
from xai_desktop.engine.data.columns import Column, DateColumn
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.overview.levels import named_bins
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.workspace.rows import ACTUAL, RowFilter, list_rows

DAYS = pd.Series(pd.to_datetime(["2021-03-01", "1931-12-31", None, "2024-02-29"]))
TIMES = DAYS + pd.Timedelta("13:45:07")
CLOCKS_GO_BACK = pd.Series(pd.date_range("2021-10-30 22:00", periods=6, freq="h", tz="UTC"))
COLUMNS = {
    **{unit: TIMES.dt.as_unit(unit) for unit in ("s", "ms", "us", "ns")},
    "days": DAYS,
    "objects": pd.Series([date(2021, 3, 1), date(1, 1, 1), None, date(9999, 12, 31)]),
    "zone": DAYS.dt.tz_localize("America/New_York"),
    "repeated hour": CLOCKS_GO_BACK.dt.tz_convert("Europe/Berlin"),
    "nanoseconds": pd.Series(pd.date_range("2021-03-01", periods=9, freq="ns")),
    "last nanosecond": pd.Series([pd.Timestamp.max, pd.Timestamp.min, pd.Timestamp(0)]),
    "last microsecond": pd.Series(np.array(["9999-12-31T23:59:59.999999", "2021"], "M8[us]")),
    "arrow days": DAYS.astype("date32[pyarrow]"),
    "arrow zone": TIMES.dt.tz_localize("UTC").astype("timestamp[us, tz=UTC][pyarrow]"),
}


def cell(text):
    return DateColumn.cut(text)


@pytest.mark.parametrize("values", COLUMNS.values(), ids=COLUMNS)
def test_the_model_gets_back_its_own_dtype_and_values(values):
    table = pd.DataFrame({"opened": values})
    schema = Schema.of(table)
    cells = schema.encode(table)
    assert isinstance(schema.columns[0], DateColumn)
    pd.testing.assert_frame_equal(schema.decode(cells), table, check_exact=True)
    pd.testing.assert_frame_equal(SavedReference.of_table(schema, cells).table(), table)
    present = values.dropna()
    assert list(present.iloc[np.argsort(cells[values.notna(), 0])]) == sorted(present)
    for row in cells:
        as_json = json.loads(json.dumps(schema.values(row)))
        np.testing.assert_array_equal(schema.encode_row(list(as_json.values()))[1], row)


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("days", "soon", "takes dates"),
        ("days", 20210301, "takes dates"),
        ("days", "2021-13-01", "takes dates"),
        ("days", "01/02/2021", "takes dates"),
        ("days", "2021-03-01 12:00+01:00", "no time zone"),
        ("ns", "2999-01-01", "takes dates"),
        ("objects", "2021-03-01 12:00", "without a time"),
    ],
)
def test_a_value_that_the_column_cannot_hold_is_refused(column, value, words):
    with pytest.raises(XaiError, match=words):
        Column.of("opened", COLUMNS[column]).encode_one(value)


@pytest.mark.parametrize("text", ["2021-03-31", "31.03.2021", "31 Mar 2021", "3/31/2021"])
def test_a_typed_date_is_read(text):
    assert DateColumn.parse(text) == "2021-03-31"


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        ("2020-11-17", "2021-04-02", "2021-01-01"),
        ("2021-02-17", "2021-03-09", "2021-03-01"),
        ("2021-02-28", "2021-03-01", "2021-02-28"),
        ("1950-02-03 08:10", "1950-02-03 09:50", "1950-02-03 09:00:00"),
    ],
)
def test_cuts_are_round(low, high, cut):
    assert DateColumn.cut_text(DateColumn.roundest(cell(low), cell(high))) == cut


def test_ticks_follow_the_calendar():
    def labels(low, high):
        return [label for _, label in DateColumn.ticks(cell(low), cell(high), 5)]

    assert labels("1990-06-01", "2013-01-01") == ["1995", "2000", "2005", "2010"]
    assert labels("2020-11-17", "2021-08-02") == ["2021-01", "2021-04", "2021-07"]
    assert labels("2021-03-01 03:00", "2021-03-01 14:00")[0] == "2021-03-01 06:00"


@pytest.fixture(scope="module", params=["csv", "xlsx"])
def explained(request, tmp_path_factory):
    table = read_table(dated.write_files(tmp_path_factory.mktemp("dated"), request.param).data)
    model, rows = dated.pipeline(table), table.drop(columns="result")
    return Explainer(model, rows), model, rows, rows.iloc[[dated.declined_row(rows)]]


def test_shapley_values_match_the_definition(explained):
    explainer, model, rows, row = explained
    result = explainer.shap(row, "bad", units="probability", background=rows.head(20))
    wanted = oracle.shapley_of_row(lambda t: model.predict_proba(t)[:, 0], row, rows.head(20))
    assert {part.name: part.weight for part in result.parts} == pytest.approx(wanted, abs=1e-9)


def test_a_rule_has_a_range_of_dates_and_can_be_passed_back(explained):
    explainer, model, rows, row = explained
    result = explainer.anchor(row, budget=20_000)
    rule = json.loads(json.dumps(result.to_dict()))["rule"]
    above = next(each["above"] for each in rule if each["name"] == "opened")
    assert f"opened > {date.fromisoformat(above)}" in result.text
    assert result.coverage == oracle.meets(rule, rows).mean() > 0.25
    assert oracle.true_precision(model.predict, rule, rows, "bad") >= 0.95
    again = explainer.anchor(row, rule=rule)
    assert (again.rule, again.coverage, again.certified) == (rule, result.coverage, True)
    exact = [{"name": "opened", "equals": str(row["opened"].iloc[0].date())}]
    assert explainer.anchor(row, rule=exact, budget=1000).rule == exact
    with pytest.raises(XaiError, match="must be dates"):
        explainer.anchor(row, rule=[{"name": "opened", "above": 5}])


def test_lime_and_curves_treat_dates_as_ordered(explained):
    explainer, _, _, row = explained
    first = explainer.lime(row, samples=512).parts[0]
    assert date.fromisoformat(first.label.removeprefix("opened > ")) < date(2022, 6, 2)
    slope = explainer.lime(row, samples=512, sampling="around-instance").parts[0]
    assert (slope.name, slope.label.split()[-1], slope.weight > 0) == ("opened", "days", True)
    curve = curves(explainer.case(row))[1]
    assert (curve.scores[curve.cells < cell("2021-02-01"), 0] < 0.5).all()
    assert (curve.scores[curve.cells > cell("2021-04-01"), 0] > 0.5).all()


def test_a_model_that_knows_its_dates_one_by_one_is_asked_about_no_others():
    rows = pd.DataFrame({"opened": DAYS.dropna().repeat(10), "gone": pd.NaT})
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["opened"])), Ridge())
    explainer = Explainer(model.fit(rows, rows["opened"].dt.year), rows)
    curve = curves(explainer.case(rows.iloc[0]))[0]
    wanted = model.predict(rows.drop_duplicates().sort_values("opened"))
    np.testing.assert_allclose(curve.scores[:, 0], wanted)
    assert explainer.shap(rows.iloc[0]).predictor == "compiled"


def test_a_rule_on_a_column_with_a_zone_goes_by_its_clock():
    hours = pd.date_range("2021-02-20", periods=500, freq="h", tz="Asia/Tokyo")
    rows = pd.DataFrame({"opened": hours})
    explainer = Explainer(lambda t: np.eye(2)[(t["opened"].dt.month == 3).astype(int)], rows)
    rule = [{"name": "opened", "above": "2021-03-01", "at_most": None}]
    result = explainer.anchor(rows.iloc[400], rule=rule)
    assert (result.rule, result.precision) == (rule, 1)
    assert result.coverage == (hours > "2021-03-01").mean()
    with pytest.raises(XaiError, match="without a time zone"):
        explainer.anchor(rows.iloc[400], rule=[{"name": "opened", "above": hours[3]}])


def test_rows_are_filtered_sorted_and_grouped_by_date():
    table = dated.accounts()
    opened = table["opened"] = table["opened"] + pd.Timedelta("9h")

    def listed(**query):
        return list_rows(table, "result", None, RowFilter(**query)).tolist()

    assert listed(text="opened >= 2021-03-01") == np.flatnonzero(opened >= "2021-03-01").tolist()
    day = opened[0].date()
    assert listed(text=f"opened = {day}") == np.flatnonzero(opened.dt.date == day).tolist()
    assert listed(sort=ACTUAL + 2) == opened.sort_values(kind="stable").index.tolist()
    with pytest.raises(XaiError, match="holds dates"):
        listed(text="opened > 5")
    column = Column.of("opened", opened)
    codes, names = named_bins(column.encode(opened), column, 6)
    np.testing.assert_array_equal(codes == 0, opened <= names[0].removeprefix("up to "))
