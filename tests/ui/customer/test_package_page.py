"""Head office checks a policy, mends it and signs it, in the real window."""

from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog
from xgboost import XGBClassifier

from tests.lending import bank
from tests.ui.customer.officer import on_screen, pdf_text, settle, with_policy
from tests.ui.looks import clipped
from xai_desktop.lending.package import peek_package
from xai_desktop.lending.signing import read_key
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow


def checked(app, page):
    app.until(lambda: page.proof and not page.proof.is_partial)
    return page.proof


def sign(app, page, path):
    app.click(page.signing.sign)
    app.until(page.signing.message.text)
    return peek_package(path) if path.exists() else None


@pytest.fixture
def office(app, tmp_path):
    """With a model in a file, as a package needs one."""
    table = bank.customers(30)[["Customer ID", "income", "ratio", "late"]]
    is_bad = bank.terms(bank.customers(30)).sum(axis=1) >= 0
    trees = XGBClassifier(n_estimators=8, n_jobs=1).fit(table.iloc[:, 1:], is_bad * 1)
    trees.save_model(model := tmp_path / "risk.json")
    table.assign(bad=is_bad * 1).to_csv(data := tmp_path / "loans.csv", index=False)
    app.workspace.opener.open_source(Source(model=str(model), data=str(data), outcome="bad"))
    app.until(lambda: app.workspace.pairing)
    app.window.show_view("customer")
    view = app.window.view("customer")
    app.until(lambda: view.form)
    view.form.forms.decision.inputs["adverse_class"].setCurrentIndex(2)
    app.click(view.form.use)
    app.until(view.search_page.isVisible)
    app.click(view.tools.package)
    return view


@pytest.mark.parametrize("name", ["check.xlsx", "proofs.pdf"])
def test_what_was_shown_is_saved_though_a_new_check_begins_behind_the_dialog(
    app, office, saving_to, tmp_path, monkeypatch, name
):
    checked(app, page := office.form)
    path = saving_to(tmp_path / name)
    monkeypatch.setattr(QFileDialog, "exec", lambda _: page.signing.previous.changed.emit() or 1)
    (page.export if path.suffix == ".xlsx" else page.findings.save_letters).click()
    app.until(lambda: "Saved as" in page.message.text())
    assert path.read_bytes().startswith(b"PK" if path.suffix == ".xlsx" else b"%PDF")


def test_a_first_package_is_mended_signed_and_followed_by_a_second(
    app, office, saving_to, tmp_path
):
    proof, card = checked(app, page := office.form), office.form.signing
    assert ("Give it a name" in on_screen(app), clipped(app.window)) == (True, [])
    app.type(card.name, "Loans")
    key = saving_to(tmp_path / "ours.key")
    app.click(card.keys.make)
    app.until(lambda: card.keys.key)
    assert read_key(key).fingerprint in on_screen(app)
    assert ("without the lender's name" in on_screen(app), card.sign.isEnabled()) == (True, False)
    card.despite.click()
    stamp, _, group = sign(app, page, first := saving_to(tmp_path / "1.xaipack"))
    assert (stamp.name, stamp.version, group.sha256) == (
        "Loans",
        "1",
        proof.decider.comparison.sha256,
    )
    settle(app, office)
    assert (page.proof, office.lending.policy.name) == (proof, "Loans")

    (wording, count), *_ = proof.fallbacks
    app.click(page.findings.concerns.buttons[wording.key])
    assert (
        f"{wording.name} · needs wording"
        in page.editor.forms.columns.list.currentItem()
        .text()
        .replace("\u2068", "")
        .replace("\u2069", "")
    )
    app.qtbot.keyClicks(app.window.focusWidget(), "Our own words")
    app.click(page.editor.use)
    card.previous.open(first)
    app.until(lambda: card.previous.package and page.proof and page.proof.previous)
    assert checked(app, page).tally.changes == {("wording", "", ""): count}
    assert card.version.text() == "2"
    book = saving_to(tmp_path / "check.xlsx")
    app.click(page.export)
    app.until(book.exists)
    assert len(pd.read_excel(book, "Applications that change", engine="calamine")) == count
    page.findings.tabs.setCurrentIndex(4)
    proofs = saving_to(tmp_path / "proofs.pdf")
    app.click(page.findings.save_letters)
    app.until(proofs.exists)
    assert ("Customer 1" in (text := pdf_text(proofs)), "C-70" in text) == (True, False)

    card.despite.click()
    app.type(card.version, "1")
    assert sign(app, page, second := saving_to(tmp_path / "2.xaipack")) is None
    assert "content differs" in card.message.text()
    app.type(card.version, "2")
    assert (
        getattr(sign(app, page, second)[1].features[wording.name], wording.field) == "Our own words"
    )
    before = key.read_bytes()
    saving_to(key)
    app.click(card.sign)
    app.until(card.message.text)
    assert (key.read_bytes(), Path(card.keys.path)) == (before, key)


def test_a_stopped_check_says_that_it_is_partial(app):
    view = with_policy(app, table=bank.customers(400))
    app.click(view.tools.package)
    app.until(lambda: view.form.proof and view.form.proof.done)
    app.click(view.form.stop)
    text = on_screen(app)
    assert f"Partial: only the first {view.form.proof.done:,} of 400" in text
    assert "Sign, though the check is partial" in text
    app.click(view.form.cancel)
    assert view.form is None
