"""The Overview's spreadsheet of every row's SHAP values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.oracle import shapley_of_game
from tests.ui.driver import paired, people, risk
from xai_desktop.engine.steps import last
from xai_desktop.workspace.overview.analyses import Survey
from xai_desktop.workspace.overview.sheet import sheet_steps


@pytest.fixture
def view(app):
    app.window.show_view("overview")
    app.workspace.begin(paired(table=people(20)))
    view = app.window.view("overview")
    app.until(lambda: view.work.survey)
    return view


def test_the_sheet_holds_the_rows_their_predictions_and_their_shapley_values(app, view, tmp_path):
    view.target.activated.emit(1)
    view.export_sheet(tmp_path / "values.csv")
    assert view.status().busy
    app.until(view.news.text)
    sheet, table = pd.read_csv(tmp_path / "values.csv"), people(20)
    pd.testing.assert_frame_equal(sheet[table.columns], table)
    assert list(sheet["Prediction"]) == list(np.where(risk(table) > 0.5, "bad", "good"))
    np.testing.assert_allclose(sheet["Probability of bad"], risk(table))
    names = ["debt", "age", "home"]

    def worth(members):
        return risk(table.assign(**{names[at]: table[names[at]][3] for at in members})).mean()

    found = sheet.loc[3, [f"SHAP: {name}" for name in names]].to_numpy(float)
    np.testing.assert_allclose(found, shapley_of_game(worth, 3), atol=1e-9)


def test_estimates_come_with_their_margins():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 16))).add_prefix("x")
    what = paired(lambda t: np.tanh(t.sum(axis=1)), wide.assign(result=0.5), classes=None)
    sheet = last(sheet_steps(Survey.of(what), 0, ()))
    assert (sheet.filter(like="± (95 %)").to_numpy() > 0).sum() == wide.size
    total = sheet.filter(regex="^(Base|SHAP)").sum(axis=1)
    np.testing.assert_allclose(total, np.tanh(wide.sum(axis=1)), atol=1e-9)


def test_it_spares_the_open_data_and_leaves_nothing_when_stopped(app, view, tmp_path):
    (data := tmp_path / "people.csv").write_text("mine")
    app.workspace.pairing.source = replace(app.workspace.pairing.source, data=str(data))
    view.export_sheet(data)
    assert "would overwrite" in view.news.text()
    view.export_sheet(tmp_path / "values.xlsx")
    app.window.stop()
    assert "not saved" in view.news.text()
    app.until(lambda: not app.workspace.scheduler.busy)
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_another_model_stops_an_export_and_says_so(app, view, tmp_path):
    view.export_sheet(tmp_path / "values.csv")
    app.workspace.begin(paired(table=people(30)))
    assert "spreadsheet was not saved" in view.news.text()
    view.report(lambda _: pytest.fail("It is about another model."))
    app.workspace.begin(paired(table=people(40)))
    assert "report was not saved" in view.news.text()


def test_its_report_is_not_offered_the_name_of_the_case_s(app, view, monkeypatch):
    names = []
    monkeypatch.setattr(
        "xai_desktop.ui.documents.report.ask_for_report", lambda _, name: names.append(name)
    )
    for tab in ("overview", "explain"):
        app.window.show_view(tab)
        app.window.menus.report.trigger()
    assert [name.split()[-1] for name in names] == ["overview", "report"]
