"""The policy in use, its file, and the comparison group that belongs to it."""

import hashlib

import pytest

from tests.lending import bank
from tests.ui.customer.officer import TABLE, WEAK_ID, find, on_screen, open_tab, settle, with_policy
from xai_desktop.lending.comparison_file import read_group
from xai_desktop.lending.policy import read_policy
from xai_desktop.paths import user_folder
from xai_desktop.ui.customer.policy_page import TABS
from xai_desktop.workspace.commands import AddPairing, Select
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow
NAMED = f'# Ours\nname = "Loans"\nversion = "2026.09"\nid_column = "Customer ID"\n{bank.LEAST}'
# The weak applicant again, among people who all earn as little.
OTHERS = TABLE.assign(income=TABLE["income"].where(TABLE["Customer ID"] == WEAK_ID, 20_000))
HOME = f"policy-{hashlib.sha256(ascii('risk.py').encode()).hexdigest()[:16]}"


def reasons(app, view):
    find(app, view, WEAK_ID)
    return view.lending.work.decision.reasons


def reopened(app, table=TABLE):
    view = open_tab(app, table=table)
    app.until(view.search_page.isVisible)
    return view


def editor(app, view):
    app.click(view.tools.policy)
    app.until(lambda: not view.form.jobs.busy)
    return view.form


def use(app, view):
    app.click(view.form.use)
    settle(app, view)


def from_file(app, path):
    path.write_text(NAMED)
    view = open_tab(app)
    view.form.load(path)
    app.until(view.form.use.isEnabled)
    use(app, view)
    return view


def test_reasons_stay_whatever_data_is_open_until_the_group_is_drawn_again(start):
    before = reasons(app := start(), with_policy(app, policy=NAMED))
    assert "income" in [each.name for each in before]
    assert reasons(app, reopened(app, OTHERS)) == before
    app.written()
    view = reopened(app := start(), OTHERS)
    assert reasons(app, view) == before
    page = editor(app, view)
    assert "has 30 of the 30 rows of “customers.csv”" in on_screen(app)
    app.click(page.forms.comparison.redraw)
    assert page.version.field.text() == "2026.10"
    use(app, view)
    assert "income" not in [each.name for each in reasons(app, view)]
    assert view.tools.status.title.text() == "Loans, version 2026.10"


def test_a_file_that_no_longer_fits_the_model_leaves_the_policy_in_use(start, tmp_path):
    view = from_file(app := start(), path := tmp_path / "ours.toml")
    policy, decider, status = view.lending.policy, view.lending.decider, view.tools.status
    path.write_text(NAMED.replace("adverse_class = ", 'adverse_class = "other" # '))
    status.revert.clicked.emit()
    app.until(status.message.text)
    assert ("“other”" in status.message.text(), status.message.isVisible()) == (True, True)
    assert (view.lending.policy, view.lending.decider) == (policy, decider)


def test_an_edit_is_marked_and_versioned_and_can_be_saved_or_dropped(start, tmp_path):
    view = from_file(app := start(), path := tmp_path / "ours.toml")
    first = view.lending.policy
    assert (view.tools.status.badge.text(), path.read_text("utf-8")) == ("", NAMED)
    page = editor(app, view)
    assert page.version.isHidden()
    app.type(page.forms.decision.inputs["cutoff"], "40 %")
    app.type(page.version.field, "2026.09")
    assert not page.use.isEnabled()
    app.type(page.version.field, "2027")
    use(app, view)
    assert (view.tools.status.badge.text(), path.read_text("utf-8")) == ("Changed", NAMED)

    status = (view := reopened(app := start())).tools.status
    assert (status.title.text(), status.badge.text()) == ("Loans, version 2027", "Changed")
    status.revert.click()
    settle(app, view)
    assert (view.lending.policy, status.badge.text()) == (first, "")
    status.save.click()
    settle(app, view)
    saved = read_policy(path)
    assert path.read_text("utf-8").startswith("# Ours\n")
    assert str(tmp_path) not in path.read_text("utf-8")
    assert read_group(saved.comparison).group.sha256 == view.lending.decider.comparison.sha256
    assert (view.lending.policy, status.badge.text()) == (saved, "")

    path.write_text(outside := path.read_text("utf-8").replace("0.5", "0.6"))
    status.save.click()
    settle(app, view)
    assert "changed by another program" in status.message.text()
    assert (path.read_text("utf-8"), status.badge.text()) == (outside, "File changed")
    status = (view := reopened(app := start())).tools.status
    assert (view.lending.policy.cutoff, status.badge.text()) == (0.5, "File changed")
    path.write_text(outside.replace("0.6", "6"))
    status.revert.click()
    settle(app, view)
    assert (view.lending.policy.cutoff, "cutoff" in status.message.text()) == (0.5, True)
    path.unlink()
    status = reopened(app := start()).tools.status
    assert status.badge.text() == "File missing"


def test_a_change_to_the_draw_waits_for_a_new_group(app, saving_to, tmp_path):
    view = with_policy(app, policy=bank.LEAST)
    page = editor(app, view)
    app.type(page.forms.decision.inputs["background"], "10")
    assert "drawn before “Most rows to compare with” changed" in page.message.text()
    assert not page.use.isEnabled()
    app.click(page.message.buttons[0])
    path = saving_to(tmp_path / "new.toml")
    app.click(page.save)
    app.until(lambda: page.open.isEnabled() and not page.jobs.busy)
    assert page.message.text() == "Saved as “new.toml”, with its comparison group."
    assert len(read_group(read_policy(path).comparison).group.background) == 10
    page.tabs.setCurrentIndex(TABS.index("Text"))
    page.text.appendPlainText("# A remark")
    assert not page.message.text()
    use(app, view)
    assert (view.lending.policy, view.tools.status.badge.text()) == (read_policy(path), "")


@pytest.mark.parametrize("is_own_file", [True, False])
def test_a_policy_that_the_release_remembered_is_taken_up(app, tmp_path, is_own_file):
    path = tmp_path / "old.toml" if is_own_file else user_folder() / f"{HOME}.toml"
    path.write_text(bank.FULL)
    app.workspace.preferences.update(**{HOME: str(path)})
    before = reasons(app, view := reopened(app))
    assert view.tools.status.badge.text() == ("" if is_own_file else "No file")
    assert (reasons(app, reopened(app, OTHERS)), path.read_text("utf-8")) == (before, bank.FULL)


def test_the_new_keys_are_set_in_the_forms(app):
    view = with_policy(app, policy=bank.LEAST)
    forms = (page := editor(app, view)).forms
    page.tabs.setCurrentIndex(TABS.index("Outcomes"))
    app.type(forms.referral.inputs["refer_from"], "40")
    app.type(forms.periods.inputs["notice"], "14")
    app.click(forms.tiers.findChildren(type(page.use))[0])
    for key, text in {"name": "A", "below": "40 %", "rate": "7.5"}.items():
        app.type(forms.tiers.form.inputs[key], text)
    page.tabs.setCurrentIndex(TABS.index("Day's file"))
    app.type(forms.system.inputs["score_column"], "PD")
    app.type(forms.system.inputs["tolerance"], "1")
    app.type(forms.details.inputs["date_column"], "Received")
    use(app, view)
    policy = view.lending.policy
    assert (policy.refer_from, policy.periods.notice, policy.date_column) == (0.4, 14, "Received")
    assert vars(policy.tiers[0]) == {"name": "A", "below": 0.4, "rate": 7.5}
    assert (policy.system.score_column, policy.system.tolerance) == ("PD", 0.01)


def test_the_editor_is_not_given_the_scores_of_the_model_that_follows(app):
    view, workspace = with_policy(app), app.workspace
    first, iris = workspace.pairing, advance(Pieces(Source(example="iris")))[1]
    for command in (AddPairing(iris), Select(first)):
        workspace.apply(command)
        app.until(lambda: workspace.scoring.scored and not view.lending.busy)
    assert "declines" in editor(app, view).forms.effect.text()
    workspace.apply(Select(iris))  # whose scores are there at once, and for other classes
    assert workspace.scoring.scores_of(first) is None
    assert workspace.scoring.scores_of(iris).scores.shape[1] == 3
