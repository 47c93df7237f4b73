"""Recent files and saved work, between starts and between windows."""

import pytest

from tests.saved_work import write_files
from xai_desktop.workspace.commands import ChooseRow
from xai_desktop.workspace.workspace import Workspace


def listed(app):
    return {each.text(): each for each in app.window.menus.recent.actions() if each.text()}


@pytest.mark.slow
def test_saved_work_is_in_the_menu_of_the_next_start_until_the_list_is_cleared(start, tmp_path):
    first, source = start(), write_files(tmp_path)
    first.opener.open_source(source)
    first.settle()
    first.workspace.apply(ChooseRow(4))
    first.window.saving.save_to(tmp_path / "R&D.xai")
    first.until(lambda: "R&&D.xai" in listed(first))
    first.window.close()

    second = start()
    assert list(listed(second)) == [source.title, "R&&D.xai", "&Clear this list"]
    tiles = second.window.welcome.recent
    assert [each.accessibleName() for each in tiles[:-1]] == ["R&D.xai"]
    second.click(tiles[0])
    second.until(lambda: second.workspace.pairing and second.workspace.state.row == 4)
    second.settle()
    second.workspace.apply(ChooseRow(2))
    listed(second)["R&&D.xai"].trigger()
    second.until(lambda: second.workspace.pairing and second.workspace.state.row == 4)
    listed(second)["&Clear this list"].trigger()
    assert not second.window.menus.recent.isEnabled()
    assert not second.window.welcome.recent
    second.written()
    stored = Workspace().preferences
    assert stored.recent == stored.recent_work == []


def test_the_first_screen_never_names_a_file_with_a_decision(start, tmp_path):
    preferences = start().window.preferences
    preferences.remember_work(tmp_path / "study.xai", has_decision=False)
    preferences.remember_work(tmp_path / "customer.xai", has_decision=True)
    assert preferences.last_project == tmp_path / "study.xai"
    preferences.remember_work(tmp_path / "study.xai", has_decision=True)
    assert preferences.last_project is None


def test_two_windows_keep_each_others_preferences_and_closing_writes_them(start):
    one, other = start().window, start().window
    one.preferences.update(theme="dark")
    one.preferences.update(reviewer="Officer")
    other.preferences.update(folder="/data")
    assert one.close()
    assert other.close()
    stored = map(Workspace().preferences.text, ("theme", "reviewer", "folder"))
    assert list(stored) == ["dark", "Officer", "/data"]
