"""A date column in the real window."""

import pandas as pd
from PySide6.QtCore import Qt

from tests import dated


def test_a_date_is_typed_stepped_and_dragged(app):
    table = dated.accounts(100)
    model = dated.pipeline(table)
    app.open(model.predict_proba, table, classes=("bad", "good"))
    app.settle()
    field = app.field("opened")
    assert field.input.text() == str(table["opened"][0].date())
    app.type(field.input, "soon")
    assert (field.input.property("invalid"), app.workspace.state.edits) == (True, {})
    app.type(field.input, "28 Feb 2020")
    app.press(Qt.Key.Key_Up)
    assert (field.input.text(), app.workspace.state.edits) == (
        "2020-02-29",
        {"opened": "2020-02-29"},
    )
    app.settle()
    row = table.drop(columns="result").head(1).assign(opened=pd.Timestamp("2020-02-29"))
    app.assert_explains(model.predict_proba(row)[0])
    assert "opened ≤ 202" in app.view.anchor.result.text
    assert field.strip.curve is not None
    app.click(field.strip)
    assert "2020-07-01" < app.workspace.state.edits["opened"] < "2020-12-31"
