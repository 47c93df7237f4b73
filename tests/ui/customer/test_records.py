import json
import threading
import zipfile
from dataclasses import replace

import pytest

from tests.lending import bank
from tests.ui.customer.officer import TABLE, WEAK_ID, find, pdf_text, settle
from xai_desktop import paths
from xai_desktop.files.saved import Origin, SavedWork, read_work, write_work
from xai_desktop.files.saved.locations import Location
from xai_desktop.lending.record import decision_record, for_customer, read_record
from xai_desktop.workspace.commands import SetCase
from xai_desktop.workspace.state import CaseState, Source


def save_record(path, record, **origin):
    write_work(path, SavedWork(origin=Origin(**origin), decision=record))


def test_a_saved_record_is_shown_with_no_model(app, tmp_path):
    work = bank.casework(reviewer="Officer 1", signed="2026-03-04T10:00:00+00:00")
    record, view = json.loads(json.dumps(decision_record(work))), app.window.view("customer")
    assert view.lending.recorder() is None
    (model := tmp_path / "risk.py").write_text("# gone by the time that the record is opened")
    save_record(tmp_path / "r.xai", record, model=Location.of(str(model)))
    model.unlink()
    app.drop(tmp_path / "r.xai")
    app.until(view.lending.recorder)
    app.click(view.tools.letter)
    assert view.decision_page.headline.text() == "We cannot approve this application"
    assert view.letter_page.preview.accessibleDescription() == work.letter.text
    assert view.letter_page.message.text() == "Signed off by Officer 1 on 2026-03-04 at 10:00."
    assert view.lending.recorder()() == record


@pytest.mark.slow
def test_a_record_is_checked_only_with_consent_and_a_changed_model_is_told(app, tmp_path):
    ran, model = tmp_path / "ran", tmp_path / "risk.py"
    model.write_text(f"open({str(ran)!a}, 'w')")
    save_record(tmp_path / "r.xai", decision_record(bank.casework()), model=Location.of(str(model)))
    app.drop(tmp_path / "r.xai")
    app.until(lambda: app.window.built("customer"))
    note = app.window.view("customer").record_note

    def press(text):
        app.click(next(each for each in note.buttons if each.text() == text))
        app.until(lambda: not note.busy)

    press("Check it against the model")
    assert "only if you trust" in note.text()
    press("Cancel")
    model.write_text(model.read_text("utf-8") + " # edited")
    press("Check it against the model")
    assert "does not match. “risk.py” is not the file that was used" in note.text()
    assert not ran.exists()


@pytest.mark.slow
def test_a_damaged_record_leaves_the_unsaved_work_in_hand(app, view, tmp_path):
    view.lending.revise(reason="Papers did not match")
    damaged = view.lending.recorder()() | {"policy": "cutoff = "}
    save_record(tmp_path / "r.xai", damaged, example="loans")
    app.drop(tmp_path / "r.xai")
    app.until(app.window.saving.text)
    assert view.lending.recorder()()["review"]["reason"] == "Papers did not match"


@pytest.mark.slow
def test_a_record_is_saved_off_the_windows_thread(app, view, saving_to, tmp_path, monkeypatch):
    (model := tmp_path / "risk.py").write_text("# only its fingerprint is taken")
    app.workspace.pairing.source = Source(model=str(model))
    record, path = view.lending.recorder()(), saving_to(tmp_path / "first.xai")
    hashed_on = set()
    monkeypatch.setattr(
        "xai_desktop.files.saved.locations.file_hash",
        lambda _: hashed_on.add(threading.current_thread()) or "0" * 64,
    )
    app.click(view.tools.save)
    app.until(lambda: "first.xai" in app.status)
    assert read_work(path).decision == for_customer(record, view.lending.work.comparison)
    assert hashed_on
    assert threading.main_thread() not in hashed_on


def test_export_and_save_are_of_the_customer_on_screen_or_of_nobody(app, view, saving_to, tmp_path):
    find(app, view, "C-7009")
    menus, path = app.window.menus, saving_to(tmp_path / "a.pdf")
    menus.report.trigger()
    app.until(path.exists)
    text, incomes = pdf_text(path), [f"{each:,}" for each in TABLE["income"][[9, 0]]]
    assert ["Person 009" in text, *(each in text for each in incomes)] == [True, True, False]
    assert view.lending.entry.reference == "C-7009"

    path = saving_to(tmp_path / "a.xai")
    menus.save.trigger()
    app.until(path.exists)
    with zipfile.ZipFile(path) as archive:
        assert set(archive.namelist()) == {"manifest.json", "origin.json", "decision.json"}
    assert read_record(read_work(path).decision).applicant.name == "Person 009"

    path = saving_to(tmp_path / "b.pdf")
    for leave in (
        view.tools.correct.click,
        lambda: view.form.cancel.click() or view.tools.next.click(),
    ):
        app.window.saving.clear()
        leave()
        menus.report.trigger()
        assert "No customer" in app.window.saving.text()
    app.written()
    assert not path.exists()


@pytest.mark.slow
def test_nothing_is_saved_if_the_customer_changes_behind_the_dialog(
    app, view, tmp_path, monkeypatch
):
    def ask_where(*_):
        view.lending.decide(None)
        return tmp_path / "a.xai"

    monkeypatch.setattr("xai_desktop.ui.saved.saving.ask_where", ask_where)
    app.click(view.tools.save)
    app.workspace.saver.flush()
    assert "nothing was written" in app.window.saving.text()
    assert not (tmp_path / "a.xai").exists()


@pytest.mark.slow
def test_no_recovery_file_holds_a_customer(app, view):
    view.lending.revise(reason="Papers did not match")
    app.workspace.apply(SetCase(CaseState(edits={"age": 33})))
    app.workspace.saver.flush()
    (kept,) = (paths.user_folder() / "recovery").glob("*.xai")
    assert read_work(kept).decision is None


@pytest.mark.slow
@pytest.mark.parametrize(("text", "said"), [("", "equals entry"), ("Yes", "not what was signed")])
def test_a_record_says_it_is_unsigned_and_how_the_register_has_it(app, view, tmp_path, text, said):
    view.lending.revise(reviewer="Officer 1")
    view.lending.sign()
    settle(app, view)
    work = view.lending.work
    assert (work.applicant.reference, work.letter.is_draft) == (WEAK_ID, False)
    work = replace(work, letter=replace(work.letter, text=text or work.letter.text))
    save_record(tmp_path / "r.xai", decision_record(work), example="loans")
    app.drop(tmp_path / "r.xai")
    app.until(lambda: "this profile's register" in view.record_note.text())
    assert "unsigned" in view.record_note.text()
    assert said in view.record_note.text()
