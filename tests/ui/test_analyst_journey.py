"""An analyst's whole visit: an XGBoost pipeline and a spreadsheet go in, a report comes out."""

import joblib
import numpy as np
import pandas as pd
import pypdfium2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton
from xgboost import XGBClassifier

from tests import real_data
from tests.ui import looks
from xai_desktop.ui.theme import theme
from xai_desktop.ui.widgets.card import Card

# As an analyst would name them; a name must not be cut for being a few words long.
NAMES = {
    "BAD": "Defaulted",
    "LOAN": "Amount of the loan requested",
    "MORTDUE": "Amount due on the existing mortgage",
    "VALUE": "value_of_the_current_property",
    "DEROG": "Number of major derogatory reports",
    "DELINQ": "Number of delinquent credit lines",
    "CLAGE": "Age of the oldest credit line in months",
    "NINQ": "NumberOfRecentCreditInquiries",
}
CTRL = Qt.KeyboardModifier.ControlModifier


def tab_to(app, widget):
    for _ in range(200):
        if widget.hasFocus():
            return
        app.press(Qt.Key.Key_Tab)
    pytest.fail(f"Tab never comes to {widget}")


def faults(window):
    # A notice shows its first words beside a button that opens all of it.
    notices = [text for card in window.findChildren(Card) for text in card.notices.texts]
    cut = [each for each in looks.clipped(window) if not any(text in each for text in notices)]
    return cut + looks.unreachable(window) + looks.unmarked(window) + looks.unnamed(window)


@pytest.mark.slow
def test_from_a_spreadsheet_to_a_report_by_keyboard(app, tmp_path):
    table = pd.read_csv(real_data.shared("data/hmeq/hmeq.csv")).rename(columns=NAMES)
    inputs = table.drop(columns="Defaulted")
    trees = XGBClassifier(n_estimators=40, max_depth=3, n_jobs=1)
    model = real_data.pipeline(inputs, trees).fit(inputs, table["Defaulted"])
    joblib.dump(model, tmp_path / "hmeq.joblib")
    table.to_excel(tmp_path / "hmeq.xlsx", index=False)
    window = app.window
    assert faults(window) == []

    app.drop(tmp_path / "hmeq.joblib", tmp_path / "hmeq.xlsx")
    assert app.workspace.pairing.outcome == "Defaulted"
    assert faults(window) == []

    tab_to(app, late := app.field(NAMES["DELINQ"]).input)
    app.press(Qt.Key.Key_A, CTRL)
    app.qtbot.keyClicks(late, "6")
    app.settle()
    edited = model.predict_proba(inputs.head(1).assign(**{NAMES["DELINQ"]: 6}))[0]
    assert app.view.header.prediction.scores == pytest.approx(edited, abs=1e-6)
    assert faults(window) == []
    app.press(Qt.Key.Key_T, CTRL)
    app.until(lambda: app.view.trust.result and app.view.trust.result.done)
    assert faults(window) == []
    window.saving.report_to(tmp_path / "case.pdf")
    app.until((tmp_path / "case.pdf").exists)

    theme().set_mode("dark")
    tab_to(app, window.tabs)
    app.press(Qt.Key.Key_Right)
    view = window.view("overview")
    app.until(lambda: view.status().text == "Done")
    for page in view.pages:
        tab_to(app, next(b for b in view.switch.findChildren(QPushButton) if b.isChecked()))
        if page is not view.summary:
            app.press(Qt.Key.Key_Right)
        assert page.isVisible()
        assert faults(window) == []

    view.export_sheet(tmp_path / "values.xlsx")
    app.until(view.news.text)
    sheet = pd.read_excel(tmp_path / "values.xlsx", engine="openpyxl")
    pd.testing.assert_frame_equal(sheet[table.columns], table)
    margins = model[-1].predict(model[0].transform(inputs), output_margin=True)
    np.testing.assert_allclose(sheet.filter(regex="^(Base|SHAP)").sum(axis=1), margins, atol=1e-4)

    window.saving.report_to(tmp_path / "overview.pdf")
    app.until((tmp_path / "overview.pdf").exists)
    for name, wanted in (
        ("case", ["Row 0, edited", f"{edited.max() * 100:.1f} %", "Anchor", "LIME"]),
        ("overview", ["Findings", "Rule book", "all 5,960 rows", "LIME fits poorly"]),
    ):
        with pypdfium2.PdfDocument(tmp_path / f"{name}.pdf") as pages:
            text = " ".join(page.get_textpage().get_text_bounded() for page in pages)
        wanted += ["hmeq.xlsx", NAMES["CLAGE"], "What the terms mean", "Log-odds."]
        assert [each for each in wanted if each not in text] == []
