"""What is typed, stored and shown to a customer while the window is not in English."""

import tomllib

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton

from tests.languages import install, reworded
from tests.lending import bank
from tests.ui.customer.officer import (
    TABLE,
    WEAK_ID,
    correct,
    find,
    on_screen,
    open_tab,
    with_policy,
)
from xai_desktop.language import use_language
from xai_desktop.ui.customer.days import stored_day, stored_moment
from xai_desktop.ui.customer.form_values import spelled, stored
from xai_desktop.ui.customer.policy_page import TABS


@pytest.fixture
def german(start):
    install("de", reworded(lambda text: f"‹{text}›"))
    return start()


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("number", "1,234", 1.234),
        ("number", "1.234", 1234),
        ("number", "1.234,5", 1234.5),
        ("whole", "1.000", 1000),
        ("whole", "auto", "auto"),
        ("share", "12,125 %", 0.12125),
        ("share", "0,125", 0.125),
        ("amounts", "1.500\n2,5\nlots", [1500, 2.5, "lots"]),
        ("values", "1.500\n2,5", ["1.500", "2,5"]),
    ],
)
def test_a_policy_takes_numbers_as_german_writes_them(kind, typed, value):
    install("de", {})
    assert stored(typed, kind) == value


@pytest.mark.parametrize("language", ["en", "de", "es", "zh", "fr", "tr"])
def test_what_a_form_shows_reads_back_as_it_was(language):
    if language != "en":
        install(language, {})
    for value in (1.234, 1234, 1234.567, -0.125, 1e-07, 500_000):
        assert stored(spelled(value, "number"), "number") == value
    for share in (0.4, 0.01125, 0.005, 1):
        assert stored(spelled(share, "share"), "share") == share
    assert stored(spelled(["1.125", 2000], "amounts"), "amounts") == [1.125, 2000]


def test_the_forms_write_a_policy_with_no_word_or_number_of_the_windows_language(german):
    page = open_tab(german).form
    forms = page.forms
    german.type(forms.decision.inputs["cutoff"], "42,125 %")
    forms.decision.inputs["adverse_class"].setCurrentText("bad")
    page.go_to("features.amount.step")
    assert page.tabs.tabText(page.tabs.currentIndex()) == "‹Columns›"
    forms.columns.form.inputs["change"].setCurrentText("‹Down›")
    german.type(forms.columns.form.inputs["step"], "1.000")
    page.tabs.setCurrentIndex(TABS.index("Groups"))
    german.click(forms.groups.findChildren(QAbstractButton)[0])
    for at in (0, 2):
        forms.groups.form.inputs["columns"].item(at).setCheckState(Qt.CheckState.Checked)
    page.tabs.setCurrentIndex(TABS.index("Automatic denials"))
    german.click(forms.denials.findChildren(QAbstractButton)[0])
    forms.denials.form.inputs["among"].setPlainText("20.000")
    forms.denials.form.inputs["column"].setCurrentText("income")
    german.type(forms.denials.form.inputs["reason"], "No")
    assert page.use.isEnabled()
    assert tomllib.loads(page.text.toPlainText()) == {
        "cutoff": 0.42125,
        "background": "auto",
        "adverse_class": "bad",
        "features": {"amount": {"change": "down", "step": 1000}},
        "groups": {"Group 1": {"columns": ["income", "ratio"]}},
        "format": 2,
        "letter": {"language": "de"},
        "denials": [{"among": [20_000], "column": "income", "reason": "No"}],
    }
    german.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    assert german.window.view("customer").lending.policy.cutoff == 0.42125


def test_a_new_policy_keeps_the_region_that_decides_how_amounts_are_written(start):
    install("es", {})
    app = start()
    use_language(["es_MX"])  # at the start, the region is the system's
    page = open_tab(app).form
    assert tomllib.loads(page.text.toPlainText())["letter"] == {"language": "es-MX"}


def test_an_application_is_typed_and_shown_in_german_and_kept_as_ever(german):
    view = with_policy(german, policy=bank.BRANCH)
    find(german, view, WEAK_ID)
    correct(german, view, income="36.000", amount="18.000")
    work = view.lending.work
    assert (work.applicant.inputs["income"], work.decision.fact("income").shown) == (36e3, "36,000")
    assert "36.000" in on_screen(german)
    assert "36,000" not in on_screen(german)
    assert "‹" not in f"{work.decision.data} {work.decision.reasons} {work.letter.text}"


@pytest.mark.parametrize(
    ("language", "title"),
    [("es", "«Your application»"), ("en", "Your application")]
    + [(other, "‹Your application›") for other in ("", "fr")],
)
def test_a_presentation_is_in_the_customers_language_or_else_the_windows(german, language, title):
    install("es", reworded(lambda text: f"«{text}»"))
    use_language(["de"])
    policy = f'language_column = "Language"\n{bank.FULL}'
    view = with_policy(german, table=TABLE.assign(Language=language), policy=policy)
    find(german, view, WEAK_ID)
    page = view.decision_page
    german.until(lambda: not page.audience.jobs.busy)
    german.click(view.tools.present)
    assert german.window.windowTitle() == title
    assert page.headline.text() == title.replace("Your", "We cannot approve this")
    german.click(page.try_buttons[0])
    passes = title.replace("Your application", "With these values it would pass")
    assert page.what_if.verdict.text() == passes
    german.press(Qt.Key.Key_Escape)
    assert page.headline.text() == "‹We cannot approve this application›"


def test_a_stored_date_is_localized_unless_it_was_tampered_with():
    install("de", {})
    assert stored_moment("2027-03-01T09:30:00+01:00") == "01.03.2027 09:30"
    assert [stored_day(text) for text in ("2027-03-01", "soon", "")] == ["01.03.2027", "soon", ""]
