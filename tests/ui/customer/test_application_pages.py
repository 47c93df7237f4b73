"""Typing an application in, correcting it, and taking in the day's file."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QLineEdit

from tests.languages import install
from tests.lending import bank, desk
from tests.lending.desk import HEADER, LINE, ONE
from tests.ui.customer.officer import with_policy
from tests.ui.looks import clipped, unnamed
from xai_desktop.lending.applicants import Applicant
from xai_desktop.messages import Phrase
from xai_desktop.ui.customer.application_page import ApplicationPage
from xai_desktop.ui.customer.import_page import ImportPage


@pytest.fixture
def form(qtbot):
    def form(start=None, decider=None, **typed):
        page = ApplicationPage(decider or desk.decider(), start, lambda id: id.upper() == "A-1")
        qtbot.addWidget(page)
        page.resize(1350, 620)
        page.show()
        page.got = []
        page.submitted.connect(page.got.append)
        for name, text in typed.items():
            page.inputs[name].setText(text)
        return page

    return form


def test_typed_amounts_are_echoed_asked_about_or_refused(form, qtbot):
    page = form(loan="25.000", value="25.000,50 €", savings="25.000", years="-3")
    page.reference.setText("a-1")
    page.submit.click()
    assert page.got == []
    assert page.fields["loan"].note.text() == "Read as $25,000"
    assert "has the ID “a-1”" in page.fields["applicant.reference"].note.text()
    assert [each.text() for each in page.fields["savings"].answers] == ["25", "25,000"]
    page.fields["savings"].answers[1].click()
    page.fields["years"].answers[0].click()
    page.reference.clear()
    page.inputs["loan"].setText("-3")
    page.submit.click()
    assert (page.got, page.fields["loan"].answers) == ([], [])
    page.inputs["loan"].setText("$25,000")
    qtbot.keyClick(page.name, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    (made,) = page.got
    given = {"loan": 25_000, "value": 25_000.5, "savings": 25_000, "years": -3}
    assert made.inputs == dict.fromkeys(ONE) | given
    assert (made.reference[:2], made.date) == ("N-", date.today().isoformat())


def test_a_new_form_is_empty_and_may_stay_incomplete(form):
    page = form(years="3")
    lines = {line.text() for line in page.findChildren(QLineEdit)}
    assert lines == {"", "3", date.today().isoformat()}
    said = [
        label.text() for label in page.findChildren(QLabel) if any(map(str.isdigit, label.text()))
    ]
    assert [text for text in said if "Read as" not in text] == ["Required, from $500 to $200,000"]
    assert "Loan amount" in page.lacking.text()
    page.reference.setText("B-2")
    page.refuse("reference", Phrase("Taken."))
    page.submit.click()
    assert page.got == []
    page.reference.setText("B-3")
    page.submit.click()
    assert page.got[0].inputs["loan"] is None


def test_a_correction_changes_only_what_was_touched(form):
    inputs = ONE | {"savings": 25.125, "share": 1 / 3, "value": 0.1 + 0.2, "home": "boat"}
    who = {"name": " Customer 1", "address": "1\u00a0Street\r\nTown", "co_name": "Customer 2"}
    start = Applicant(inputs=inputs, reference="A-1", row=4, origin="abc", language="pt", **who)
    start = replace(start, system_score=1 / 7, system_decision="declined")
    page = form(start)
    page.submit.click()
    assert page.got.pop() is start
    page.inputs["years"].setText("4")
    page.submit.click()
    assert page.got == [replace(start, inputs=inputs | {"years": 4}, row=None, corrects=4)]
    assert not page.reference.isEnabled()


def test_a_files_faults_are_settled_in_the_form(form, tmp_path):
    line = LINE.replace("12000", "25.000").replace("rent", "boat")
    found = desk.read(tmp_path / "day.csv", f"Date,{HEADER}\n2021-02-30,{line}")
    page = form(found.at(0))
    page.show_faults(found.faults(0))
    for key in found.faults(0):
        page.submit.click()
        assert page.got == []
        page.fields[key].answers[-1].click()
    page.submit.click()
    (made,) = page.got
    assert made.inputs == ONE | {"loan": 25_000, "home": "boat"}
    assert (made.key, made.row, made.date) == (found.at(0).key, None, "")


def test_a_shifted_row_is_read_afresh(form, tmp_path):
    found = desk.read(tmp_path / "day.csv", f"{HEADER}\n{LINE}\n{LINE.replace('.5,', ',5,')}")
    page = form(found.at(1))
    page.show_faults(found.faults(1))
    assert "wrong columns" in page.message.text()
    assert page.fields["home"].reading.fault.code == "unusual"
    page.submit.click()
    assert page.got == []


def test_sixty_inputs_fit(form):
    table = pd.DataFrame(np.arange(1200).reshape(20, 60)).add_prefix("A rather long name, number ")
    page = form(decider=bank.ready(bank.LEAST, desk.model(tuple(table)), table)[0])
    assert (len(page.inputs), page.width(), page.height()) == (60, 1350, 620)
    assert clipped(page) == unnamed(page) == []


def test_pasted_rows_are_asked_about_previewed_and_taken(qtbot, no_leaked_workers):
    page, got = ImportPage(desk.decider(), replaces=30), []
    qtbot.addWidget(page)
    page.imported.connect(got.append)
    line = "12000\t80000\t1.500\t{}\t35 %\trent\t7\tno\t"
    rows = ["\t".join(ONE), line.format(3), line.format("<b>many</b>")]
    QGuiApplication.clipboard().setText("\n".join(rows))
    page.paste.click()
    qtbot.waitUntil(lambda: bool(page.message.buttons))
    assert not page.take.isEnabled()
    page.message.buttons[1].click()
    qtbot.waitUntil(page.take.isEnabled)
    assert page.summary.text() == "Pasted rows · 2 applications"
    assert page.message.text().startswith("1 application needs attention")
    assert "replaces the 30 applications that you took in before" in page.message.text()
    assert "not “<b>many</b>”" in page.table.model().index(0, 1).data()
    page.take.click()
    assert got[0].at(0).inputs["savings"] == 1500
    page.open_file("no such file.csv")
    qtbot.waitUntil(lambda: "no such file.csv" in page.message.text())
    assert not page.take.isEnabled()


@pytest.mark.slow
def test_a_question_is_answered_from_the_keyboard(app):
    view = with_policy(app)
    app.click(view.search_page.new)
    page = view.form
    app.type(page.inputs["amount"], "9.000")
    app.type(page.inputs["late"], "-3")
    app.press(Qt.Key.Key_Return)
    assert app.window.focusWidget() is page.submit
    for _ in range(2):  # pressing again confirms nothing
        assert view.form is page
        app.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    app.press(Qt.Key.Key_Tab)
    assert app.window.focusWidget() is page.fields["late"].answers[0]
    app.press(Qt.Key.Key_Return)
    app.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    app.until(lambda: view.lending.work or view.lending.problem)
    assert not view.lending.problem
    assert view.lending.work.applicant.inputs["late"] == -3


def test_forms_use_the_policys_translations_and_files_its_own_labels(form, qtbot):
    install("es", {})
    words = '"Loan amount" = "Importe", years = "años", Renting = "Alquiler"'
    decider = desk.decider(f"letter.phrases.es = {{ {words} }}\n")
    page = form(decider=decider, loan="12.500", years="3 años")
    page.inputs["home"].setCurrentText("Alquiler")
    shown = [label.text() for label in page.findChildren(QLabel)]
    assert {"Importe ($)", "Years (años)"} <= set(shown)
    page.submit.click()
    inputs = page.got[0].inputs
    assert (inputs["loan"], inputs["years"], inputs["home"]) == (12_500, 3, "rent")
    qtbot.addWidget(taking := ImportPage(decider))
    taking.open_text(f"{HEADER.replace('loan', 'Loan amount')}\n{LINE}")
    qtbot.waitUntil(taking.take.isEnabled)
    assert taking.table.model().headerData(1, Qt.Orientation.Horizontal) == "Importe"


def test_the_encoding_that_a_notice_asks_about_can_be_chosen(qtbot, tmp_path, no_leaked_workers):
    path, name = tmp_path / "day.csv", "Íñigo Ibáñez"
    path.write_text(f"Name,{HEADER}\n{name},{LINE}\n", encoding="cp1252")
    qtbot.addWidget(page := ImportPage(desk.decider('name_column = "Name"\n')))
    page.open_file(path)
    qtbot.waitUntil(page.take.isEnabled)
    for codec in ("cp1251", "cp1252"):
        assert page.encoding.isVisibleTo(page)
        page.encoding.setCurrentIndex(page.encoding.findData(codec))
        page.encoding.activated.emit(page.encoding.currentIndex())
        qtbot.waitUntil(page.take.isEnabled)
        assert page.found.at(0).name == name.encode("cp1252").decode(codec)
    page.open_text(f"Name,{HEADER}\n{name},{LINE}")
    qtbot.waitUntil(page.take.isEnabled)
    assert not page.encoding.isVisibleTo(page)
