from datetime import date, timedelta

import pytest
from PySide6.QtPrintSupport import QPrintDialog

from tests.lending import bank, letters
from tests.lending.package.lender import HeadOffice, tidy
from tests.ui.customer.officer import WEAK_ID, find, on_screen, pdf_text, settle, with_policy
from tests.ui.looks import clipped, unnamed, unreachable
from xai_desktop.errors import XaiError
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.record import decision_record
from xai_desktop.lending.register.store import Register

pytestmark = pytest.mark.slow


def choose(box, value):
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())


def print_to(monkeypatch, path):
    def accept(dialog):
        dialog.printer().setOutputFileName(str(path))
        return 1

    monkeypatch.setattr(QPrintDialog, "exec", accept)
    return path


@pytest.fixture
def view(app):
    view = with_policy(app, policy=letters.POLICY)
    applied = date.today() - timedelta(28)
    view.lending.decide(Applicant(inputs=bank.WEAK, **letters.WHO | {"date": str(applied)}))
    settle(app, view)
    app.click(view.tools.letter)
    return view


def test_a_counteroffer_in_spanish_to_two_people(app, view, saving_to, tmp_path):
    page, form = view.letter_page, view.letter_page.form
    assert page.due.text() == f"Notice due {date.today() + timedelta(2)}"
    choose(form.override, "counteroffer")
    choose(form.language, "es")
    assert "model-made" in page.caution.text()
    app.click(form.add_co_applicant)
    typed = {"co_name": "Customer 2", "reviewer": "Officer 1", "note": ".", "bureau_score": "6400"}
    for name, text in typed.items():
        app.type(page.fields[name], text)
    assert {name for name, label in form.faults.items() if label.isVisible()} == {
        "note",
        "bureau_score",
    }
    assert "300 to 850" in form.faults["bureau_score"].text()
    assert not page.sign.isEnabled()
    assert unnamed(page) + unreachable(page) == []
    app.type(page.fields["note"], "Affordable when smaller")
    app.type(page.fields["bureau_score"], "640")
    app.click(page.sign)
    path = saving_to(tmp_path / "letter.pdf")
    app.click(page.save)
    app.until(path.exists)
    text = pdf_text(path)
    assert text.count("Nuestra oferta") == 2
    assert "Estimado/a Customer 2" in text
    assert "BORRADOR" not in text
    find(app, view, WEAK_ID)
    app.click(view.tools.letter)
    assert (form.language.currentData(), form.override.currentData()) == ("en", "")
    assert not page.fields["co_name"].isVisible()
    assert clipped(page) == []


def test_nothing_leaves_unless_the_register_has_it(app, view, monkeypatch, saving_to, tmp_path):
    def refuse(*_, **__):
        raise XaiError("The disk is full.")

    page = view.letter_page
    app.type(page.fields["reviewer"], "Officer 1")
    monkeypatch.setattr(Register, "add", refuse)
    monkeypatch.setattr(Register, "add_all", refuse)
    paths = saving_to(tmp_path / "saved.pdf"), print_to(monkeypatch, tmp_path / "printed.pdf")
    for button in (page.save, page.print):
        page.message.clear()
        app.click(button)
        settle(app, view)
        assert page.message.text() == "Nothing was printed or saved. The disk is full."
    assert not any(path.exists() for path in paths)


def test_a_record_can_only_be_printed_again(app, view, monkeypatch, tmp_path):
    page = view.letter_page
    app.type(page.fields["reviewer"], "Officer 1")
    app.click(page.sign)
    first = print_to(monkeypatch, tmp_path / "first.pdf")
    app.click(page.print)
    settle(app, view)
    view.lending.show_record(decision_record(view.lending.work))
    view.tools.letter.click()
    form = page.form
    assert all(field.isReadOnly() for field in page.fields.values())
    controls = (form.override, form.language, form.paper, form.template, form.edit_template)
    assert not any(each.isVisible() and each.isEnabled() for each in (*controls, page.sign))
    again = print_to(monkeypatch, tmp_path / "again.pdf")
    app.click(page.print)
    assert "The loan is too large" in pdf_text(again)
    assert pdf_text(again) == pdf_text(first)


def test_a_package_locks_the_template_and_the_lender(app, tmp_path):
    office = HeadOffice(tmp_path)
    app.drop(office.put("bank.xaipack", office.using(tidy(office.table)).signed()))
    app.until(lambda: app.workspace.lending.package and app.workspace.lending.decider)
    view = app.window.view("customer")
    view.lending.decide(Applicant(inputs=bank.WEAK, reference="N-1"))
    settle(app, view)
    app.click(view.tools.letter)
    assert "Only head office can change" in on_screen(app)
    assert view.letter_page.message.buttons == []
    assert not view.letter_page.template.isVisible()
    assert not view.letter_page.edit_template.isVisible()


def test_the_button_that_stands_out_is_the_next_step(app, view):
    page = view.letter_page
    app.type(page.fields["reviewer"], "Officer 1")
    assert [each.property("kind") for each in (page.sign, page.print)] == ["primary", "normal"]
    app.click(page.sign)
    settle(app, view)
    assert [each.property("kind") for each in (page.sign, page.print)] == ["normal", "primary"]
