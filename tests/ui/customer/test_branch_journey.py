"""From HMEQ at head office to a branch's audit report, on a profile that has only the package."""

import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
import tomli_w

from tests.real_data import boosted_pipeline, dataset
from tests.ui.customer.officer import correct, find, pdf_text, settle
from xai_desktop.lending.register.store import Register, default_path
from xai_desktop.ui.app import launch
from xai_desktop.ui.customer.policy_page import TABS
from xai_desktop.ui.customer.register import auditing
from xai_desktop.ui.customer.register.audit_dialog import AuditDialog

REFER, DECLINE = 0.2, 0.4
POLICY = {
    "format": 2,
    "name": "Home equity",
    "version": "1",
    "adverse_class": 1,
    "refer_from": REFER,
    "cutoff": DECLINE,
    "background": 100,
    "tiers": [{"name": "A", "below": 0.05, "rate": 7.4}, {"name": "B", "below": 1, "rate": 9.9}],
    "lender": {"name": "Town Bank", "address": "2 Test Road", "contact": "555 0100"},
    "features": {
        "LOAN": {"label": "Amount", "prefix": "$", "term": True, "change": "down", "step": 500},
        "DEBTINC": {"label": "Income spent on debt", "unit": "%", "decimals": 1, "required": True},
        "DELINQ": {"label": "Late credit lines", "reason_high": "You have paid late"},
    },
}
SAYS = {
    "approved": "7.4",
    "referred": "review",
    "declined": "cannot approve",
    "counteroffer": "instead of",
    "incomplete": "Income spent on debt",
}


def ten_customers(estimator, inputs):
    """Two of each outcome, by the model's own scores."""
    risks, whole = estimator.predict_proba(inputs)[:, 1], inputs["DEBTINC"].notna()
    smaller = [inputs.assign(LOAN=(inputs["LOAN"] * share).round(-3)) for share in (0.5, 0.8)]
    helps = np.any([estimator.predict_proba(each)[:, 1] < REFER for each in smaller], axis=0)
    kinds = {
        "approved": whole & (risks < 0.05),
        "referred": whole & (risks >= REFER) & (risks < DECLINE),
        "declined": whole & (risks > 0.9),
        "counteroffer": whole & (risks >= REFER) & helps & (inputs["LOAN"] > 5000),
        "incomplete": ~whole,
    }
    day = pd.concat(inputs[rows].tail(2).assign(wanted=kind) for kind, rows in kinds.items())
    return day.assign(
        ID=[f"H-{at}" for at in range(10)], Name=[f"Customer {at}" for at in range(90, 100)]
    )


def prepare_package(app, saving_to, folder):
    app.drop(folder / "model.joblib", folder / "hmeq.csv")
    app.until(lambda: app.workspace.pairing)
    app.window.show_view("customer")
    view = app.window.view("customer")
    app.until(lambda: view.form)
    view.form.tabs.setCurrentIndex(TABS.index("Text"))
    view.form.text.setPlainText(tomli_w.dumps(POLICY))
    app.click(view.form.use)
    app.until(view.tools.package.isEnabled)
    app.click(view.tools.package)
    card = view.form.signing
    saving_to(folder / "office.key")
    app.click(card.keys.make)
    app.until(lambda: card.keys.key and card.sign.isEnabled())
    package = saving_to(folder / "home.xaipack")
    app.click(card.sign)
    app.until(package.exists)
    fingerprint = card.keys.key.fingerprint
    app.window.close()
    return package, fingerprint


def serve(app, view, customer, letter):
    find(app, view, customer.Name)
    page = view.letter_page
    if customer.wanted == "counteroffer":
        app.click(view.decision_page.offer_buttons[0])
        app.type(page.fields["note"], "A smaller loan is affordable")
    else:
        app.click(view.tools.letter)
    assert view.lending.work.outcome == customer.wanted
    app.type(page.fields["reviewer"], "Officer 1")
    app.click(page.sign)
    app.click(page.save)
    app.until(letter.exists)
    return " ".join(pdf_text(letter).split())


@pytest.mark.slow
def test_a_branch_serves_ten_customers_from_one_file(start, saving_to, tmp_path, monkeypatch):
    estimator, (inputs, bad) = boosted_pipeline("hmeq"), dataset("hmeq")[:2]
    (office := tmp_path / "office").mkdir()
    joblib.dump(estimator, office / "model.joblib")
    inputs.assign(BAD=bad).sample(600, random_state=0).to_csv(office / "hmeq.csv", index=False)
    package, fingerprint = prepare_package(start(), saving_to, office)
    package = shutil.move(package, tmp_path)
    shutil.rmtree(office)

    monkeypatch.setenv("XAI_DESKTOP_HOME", str(tmp_path / "branch"))
    (app := start()).drop(package)
    app.until(lambda: app.window.signer_page)
    app.type(app.window.signer_page.fingerprint, fingerprint)
    app.click(app.window.signer_page.confirm)
    app.until(lambda: app.workspace.branch.package)
    view, day = app.window.view("customer"), ten_customers(estimator, inputs)
    day.to_csv(tmp_path / "day.csv", index=False)
    app.drop(tmp_path / "day.csv")
    app.until(lambda: view.form and view.form.take.isEnabled())
    app.click(view.form.take)
    for customer in day.itertuples():
        text = serve(app, view, customer, saving_to(tmp_path / f"{customer.ID}.pdf"))
        assert SAYS[customer.wanted] in text
        assert (text.count("Customer "), "DRAFT" in text) == (text.count(customer.Name), False)
    app.window.close()

    launch((app := start()).window, [], None)
    app.until(lambda: app.workspace.branch.package)
    view = app.window.view("customer")
    find(app, view, "customer 99")
    correct(app, view, DEBTINC="31,5")
    risk = estimator.predict_proba(day[inputs.columns].tail(1).assign(DEBTINC=31.5))[0, 1]
    assert view.lending.work.decision.score == pytest.approx(risk)
    assert [each.kind for each in Register(default_path()).entries()][-1] == "correction"

    app.click(view.tools.register)
    settle(app, view)
    monkeypatch.setattr(AuditDialog, "exec", lambda _: 1)
    monkeypatch.setattr(auditing, "ask_for_path", lambda *_: tmp_path / "audit.pdf")
    app.click(view.form.upkeep.audit)
    app.until(lambda: view.form.upkeep.message.text().startswith("Saved"))
    report = " ".join(pdf_text(tmp_path / "audit.pdf").split())
    assert "10 applications" in report
    assert "Customer 99" not in report
    assert not (tmp_path / "branch" / "logs" / "faults.log").exists()
