import tomllib

import pytest
from PIL import Image
from PySide6.QtWidgets import QFileDialog

from tests.lending import letters
from tests.ui.customer.test_letter_page import choose
from tests.ui.looks import unnamed
from xai_desktop.lending.policy import parse_policy, toml_text
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.ui.customer.wording_form import WordingForm


@pytest.fixture
def opened(qtbot):
    table = tomllib.loads(letters.POLICY)

    def edited():
        policy = parse_policy(toml_text(table))
        form.show_policy(policy, TemplateShelf.stocked(policy=policy))

    qtbot.addWidget(form := WordingForm(table["letter"], TemplateShelf.stocked(), edited))
    form.show()
    edited()
    return form, table["letter"]


def pick(form, start):
    texts = form.editor.list
    texts.setCurrentRow(
        next(at for at in range(texts.count()) if texts.item(at).text().startswith(start))
    )


def test_a_passage_is_edited_with_its_proof_beside_it(opened):
    form, table = opened
    choose(form.proof_language, "de")
    assert "model-made" in form.message.text()
    pick(form, "Sie erhalten unsere Entscheidung schriftlich bis")
    assert form.outcome.value() == "referred"
    form.editor.text.setPlainText("Antwort bis {date}!")
    assert table["wording"] == {"de": {"referred_due": "Antwort bis {date}!"}}
    assert "Antwort bis " in (proof := form.preview.accessibleDescription())
    form.editor.text.setPlainText("Antwort folgt.")
    assert form.editor.hint.text() == "It must keep “{date}”."
    assert form.preview.accessibleDescription() == proof
    form.editor.reset.click()
    assert "wording" not in table
    assert unnamed(form) == []


def test_a_translation_and_a_logo_go_into_the_policy(opened, monkeypatch, tmp_path):
    form, table = opened
    choose(form.language, "es")
    form.kind.set_value("phrases")
    form.kind.changed.emit("phrases")
    pick(form, "Yearly income")
    form.editor.text.setPlainText("Ingresos anuales")
    assert table["phrases"] == {"es": {"Yearly income": "Ingresos anuales"}}
    assert "Ingresos anuales" in form.preview.accessibleDescription()
    (logo := tmp_path / "logo.png").write_text("no picture")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(logo), ""))
    form.logo.click()
    assert "logo cannot be used" in form.message.text()
    Image.new("RGB", (90, 30), "red").save(logo)
    form.logo.click()
    assert "logo" not in form.message.text()
    form.no_logo.click()
    assert table.keys() == {"template", "paper", "language", "phrases"}


def test_nothing_can_be_reworded_before_the_policy_is_whole(qtbot):
    qtbot.addWidget(form := WordingForm({}, TemplateShelf.stocked(), pytest.fail))
    form.show()
    assert not form.editor.reset.isVisible()
    assert not form.editor.text.isEnabled()
