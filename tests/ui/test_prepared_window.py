"""The window with a prepared model: in doubt, with rows that it refuses, and saved."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QWidget
from sklearn.metrics import roc_auc_score

from tests.prepared_work import (
    COLUMNS,
    INPUTS,
    SPOILT,
    UNSCALED,
    VERSION_2,
    applicants,
    write_files,
)
from tests.ui.overview.test_overview_view import assert_all_drawn
from tests.ui.saved.test_saving import press, reopen, settle
from xai_desktop.files.models import remember_consent
from xai_desktop.files.preparations import parse_preparation, remember_preparation
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.lending.policy import read_policy
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.customer.mailing_dialog import MailingDialog
from xai_desktop.ui.widgets import Badge
from xai_desktop.workspace.commands import ChooseRow, SetCase
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow

CLAIMS = re.compile(r"(?i:exact|certif)|\bGood\b")


@pytest.fixture(autouse=True)
def few_rules(monkeypatch):
    monkeypatch.setattr("xai_desktop.workspace.overview.analyses.PICKS", 3)


def open_quickly(app, source):
    app.set_options("shap", {"background": "all"})
    app.set_options("lime", {"samples": 256})
    app.set_options("anchor", {"budget": 3000})
    app.opener.open_source(source)
    settle(app)


def said(window):
    """Every word on view, in a tooltip, or in a chart's table or export."""
    QApplication.processEvents()
    texts = []
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        texts += [widget.toolTip(), widget.accessibleDescription()]
        if isinstance(widget, QLabel | QAbstractButton):
            texts.append(widget.text())
        if isinstance(widget, Chart) and widget.result is not None:
            texts += [text for text, _ in widget.canvas.texts]
            texts += [spot.text for spot in widget.canvas.spots]
            texts += [*widget.heading(), *(cell for row in widget.table() for cell in row)]
    return "\n".join(texts)


def badges(window):
    return [each.text() for each in window.findChildren(Badge) if each.isVisible()]


def overview_of(app):
    app.workspace.pairing.domain.wait_for_kernels = True  # a linear model's copy needs none
    app.window.show_view("overview")
    view = app.window.view("overview")
    app.until(lambda: view.work.tasks and not view.status().busy)
    return view


def report(app, path):
    app.window.saving.report_to(path)
    app.until(path.exists)
    pages = pypdfium2.PdfDocument(path)
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pages)


def sheet(app, view, path):
    view.export_sheet(path)
    app.until(lambda: not view.exporting.status)
    return pd.read_csv(path)


def lending_of(app, folder):
    app.window.show_view("customer")
    view = app.window.view("customer")
    app.until(lambda: view.form)
    view.lending.use_policy(read_policy(path := folder / "policy.toml"), "", path)
    view.form.finished.emit()
    view.lending.decide(0)
    app.until(lambda: not view.lending.busy)
    return view


def test_nothing_is_claimed_or_signed_in_doubt(app, tmp_path):
    open_quickly(app, write_files(tmp_path, preparation=UNSCALED, rows=30)[0])
    texts = [said(app.window)]
    assert badges(app.window).count("in doubt") == 3
    assert "not sampled" in app.view.shap.chart.heading()[1]
    app.click(app.view.header.trust)
    app.settle()
    assert app.view.trust.badge.text() == "in doubt"
    texts += [said(app.window), case := report(app, tmp_path / "case.pdf")]

    view = overview_of(app)
    for page in view.pages:
        view.show_page(page)
        texts.append(said(app.window))
    findings = view.summary.findings.findings
    assert findings[0].code == "doubtful-input"
    assert "good" not in {each.tone for each in findings}
    assert view.rules.rules.chart.result.entries
    texts.append(whole := report(app, tmp_path / "overview.pdf"))
    assert all("may be fed wrongly" in each[:400] for each in (case, whole))
    assert sheet(app, view, tmp_path / "a.csv")["Warning"].str.contains("fed wrongly").all()
    view.summary.roc.chart.save(tmp_path / "roc.svg")
    assert "fed wrongly" in (tmp_path / "roc.svg").read_text("utf-8")

    view = lending_of(app, tmp_path)
    texts.append(said(app.window))
    app.click(view.tools.letter)
    app.type(view.letter_page.fields["reviewer"], "An officer")
    assert not view.letter_page.sign.isEnabled()
    view.lending.sign()
    assert (view.lending.work.review.signed, view.lending.work.letter.is_draft) == ("", True)
    assert not MailingDialog("An officer", view, in_doubt=True).signs.isEnabled()
    texts.append(said(app.window))
    assert [line for line in "\n".join(texts).splitlines() if CLAIMS.search(line)] == []


def test_rows_without_a_score_are_named_and_left_out(app, tmp_path):
    named = f'format = 1\nclasses = ["Repaid", "Lost"]\n{INPUTS}'
    source, risk = write_files(tmp_path, spoilt=True, preparation=named, rows=27)
    (tmp_path / "policy.toml").write_text('adverse_class = "Yes"\ncutoff = 0.5\nbackground = 20')
    rest = applicants()[:27].drop(index=list(SPOILT))
    open_quickly(app, source)
    assert SPOILT[0] in app.view.header.message.text()
    assert [field.column.name for field in app.editor.fields] == COLUMNS
    app.workspace.apply(SetCase(app.workspace.state.with_edit("Age", 40, None)))
    app.settle()
    chance = risk(applicants()[:1].assign(Age=40))[0]
    app.assert_explains([1 - chance, chance])
    assert {"exact", "certified"} <= set(badges(app.window))  # so the sweep above can see them
    names = {"No": "Repaid", "Yes": "Lost"}
    assert names[applicants()["Default"][1]] in app.view.browser.list.texts(1, 2)[0]
    assert "x_" not in said(app.window)
    assert {app.view.browser.list.texts(row, 1) for row in SPOILT} == {("no score", "")}
    wrong = (risk(rest) >= 0.5) != (rest["Default"] == "Yes")
    assert sorted(app.workspace.scoring.scored.mistakes()) == rest.index[wrong].tolist()

    view = overview_of(app)
    assert "all 24 rows" in assert_all_drawn(view)[str(view.effects.beeswarm.chart.title)]
    assert "unscored-rows" in [each.code for each in view.summary.findings.findings]
    assert view.target.currentText() == "Event: Repaid"
    auc = roc_auc_score(rest["Default"] == "Yes", risk(rest))
    assert view.work.result("quality").auc.value == pytest.approx(auc)
    table = sheet(app, view, tmp_path / "a.csv")
    assert set(table["Prediction"][list(SPOILT)]) == {"cannot be scored"}
    assert table.loc[list(SPOILT), "Probability of Repaid":].isna().all(axis=None)
    np.testing.assert_allclose(table["Probability of Repaid"][rest.index], 1 - risk(rest))

    view = lending_of(app, tmp_path)
    assert (view.lending.work, "Fill in “Age”" in view.note.text()) == (None, True)
    assert (view.tools.correct.isEnabled(), view.tools.mail.isEnabled()) == (True, True)


def test_saved_work_reopens_with_its_own_companions_and_preparation(app, tmp_path, monkeypatch):
    folder = shutil.copytree(VERSION_2, tmp_path / "copy")
    work = read_work(folder / "table.xai")
    remember_preparation(work.origin.model.sha256, parse_preparation(UNSCALED))
    moved = (folder / "scaler.pkl").rename(tmp_path / "elsewhere.pkl")
    reopen(app, folder / "table.xai")
    why = app.window.obstacle
    assert "“scaler.pkl”, which came with the model, is no longer" in why.text()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    press(app, why, "Find it…")
    assert app.window.saved_page is None
    assert app.workspace.explained().results == work.case.results
    assert app.view.header.label.text() == f"Default = {work.case.prediction.name}"


def test_results_that_were_saved_as_exact_do_not_stay_so_in_doubt(app, tmp_path):
    folder = shutil.copytree(VERSION_2, tmp_path / "copy")
    work = read_work(folder / "doubtful.xai")
    shap = replace(work.case.results["shap"], exact=True, notices=())
    case = replace(work.case, notices=(), results={"shap": shap})
    write_work(folder / "old.xai", replace(work, case=case))
    reopen(app, folder / "old.xai")
    assert (app.window.saved_page, app.view.shap.badge.text()) == (None, "in doubt")


def test_an_edited_program_is_asked_about_again(app, tmp_path):
    program = tmp_path / "risk.py"
    program.write_text("COLUMNS = ['Age']\ndef predict(rows): return rows['Age'] * 2.0")
    applicants()[["Age"]].to_csv(tmp_path / "a.csv", index=False)
    remember_consent(program)
    open_quickly(app, Source(model=str(program), data=str(tmp_path / "a.csv")))
    program.write_text("open('ran', 'w')")
    app.workspace.pairing.model.restart()
    app.workspace.apply(ChooseRow(1))
    app.settle()
    assert "“risk.py” has changed" in app.view.host_note.text()
    press(app, app.view.host_note, "Open it again")
    assert "can run any code" in said(app.window)
    assert not (tmp_path / "ran").exists()
