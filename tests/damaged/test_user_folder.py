"""What the app remembers is used, put aside or named as damaged. It never stops a start."""

import json
from contextlib import closing, contextmanager
from dataclasses import asdict
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests import class_lessons
from tests.damage import check_damaged
from tests.lending.package.lender import POLICY
from tests.saved_work import write_files
from tests.ui.conftest import no_leaked_workers  # noqa: F401
from tests.ui.driver import Driver, paired
from xai_desktop import XaiError, faults
from xai_desktop.paths import user_folder
from xai_desktop.ui.app import application, launch
from xai_desktop.ui.restart import Resumption
from xai_desktop.ui.theme import theme
from xai_desktop.ui.window import Window
from xai_desktop.workspace.classroom.drafts import LessonDraft
from xai_desktop.workspace.classroom.kept import KEPT, drafts_folder, kept_drafts
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.policy_file import PolicyFile
from xai_desktop.workspace.speeds import speed_of
from xai_desktop.workspace.state import CaseState, Source
from xai_desktop.workspace.workspace import Workspace


@contextmanager
def started(qtbot, resumption=None):
    """Each window is deleted, or every later one would restyle it."""
    application("en")
    driver = Driver(window := Window(), qtbot)
    driver.workspace.kernels.compile = lambda _: None
    try:
        launch(window, [], None, resumption)
        driver.until(lambda: not driver.workspace.scheduler.busy)
        yield driver
    finally:
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        theme().set_mode("system")
    assert not faults.log_file().exists(), faults.log_file().read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["source", "saved", "unsaved"])
def test_what_a_restart_hands_over(qtbot, tmp_path, monkeypatch, kind):
    places = {
        "source": {"source": write_files(tmp_path).to_json() | {"roles": {"id": "id"}}, "row": 3},
        "saved": {"saved": str(tmp_path / "moved.xai")},
        "unsaved": {"unsaved": "0123.xai"},
    }
    whole = json.dumps(asdict(Resumption(tab="report", **places[kind])))

    def resume(_):
        monkeypatch.setenv("XAI_DESKTOP_RESUME", "1")
        with started(qtbot, Resumption.handed_over()) as driver:
            assert driver.window.isVisible()

    check_damaged(user_folder() / "resume.json", whole.encode(), resume, examples=4)


@pytest.mark.parametrize("wrong", [{"tab": "x"}, {"saved": 1}, {"unsaved": [None]}, {"row": "x"}])
def test_a_hand_over_with_a_wrong_part_is_put_aside(monkeypatch, wrong):
    for content, expected in (({}, Resumption(tab="report")), (wrong, None)):
        (user_folder() / "resume.json").write_text(json.dumps({"tab": "report"} | content), "utf-8")
        monkeypatch.setenv("XAI_DESKTOP_RESUME", "1")
        assert Resumption.handed_over() == expected


def test_a_remembered_path_that_no_file_can_have_is_named():
    with pytest.raises(XaiError, match="cannot be the name of a file"):
        advance(Pieces(Source.from_json({"data": "a\0.csv"})))


@pytest.mark.slow
def test_the_preferences(qtbot, tmp_path):
    with started(qtbot) as first:
        first.opener.open_source(write_files(tmp_path))
        first.settle()
        preferences = first.workspace.preferences
        preferences.remember_work(tmp_path / "moved.xai")
        preferences.update(language="en", theme="dark", package=str(tmp_path / "a"))

    def start_again(_):
        with started(qtbot) as driver:
            assert driver.window.isVisible()

    path = user_folder() / "window.json"
    check_damaged(path, path.read_bytes(), start_again, examples=8)


def test_the_policy_last_used():
    workspace, pairing = Workspace(), paired()
    first = PolicyFile(workspace, pairing, pytest.fail)
    first.keep(POLICY, user_folder() / "policy.toml", POLICY)
    workspace.wait()
    workspace.close()
    workspace.scheduler.release(5)
    (path,) = user_folder().glob("policy-*.json")

    def recall(_):
        file = PolicyFile(workspace, pairing, pytest.fail)
        assert file.load()
        file.look()
        assert file.state.title

    check_damaged(path, path.read_bytes(), recall)


def test_a_models_speed():
    case = paired().case(CaseState())
    pairing = SimpleNamespace(
        identity="a model", kind="table", awaits_fast_path=False, base=SimpleNamespace(retimings=0)
    )
    speed_of(pairing, case)
    (path,) = (user_folder() / "speeds").iterdir()

    def time(_):
        assert speed_of(pairing, case).cost.row > 0

    check_damaged(path, path.read_bytes(), time, examples=15)


def test_a_teachers_draft(tmp_path):
    pairing = advance(Pieces(write_files(tmp_path)))[1]
    with closing(LessonDraft()) as draft:
        draft.add(class_lessons.exercise(pairing, draft.materials, row=3))
        draft.add(class_lessons.BUILT_IN.steps[0])
    (folder,) = drafts_folder().iterdir()

    def go_on(_):
        for kept in kept_drafts():
            with closing(LessonDraft(kept.name)) as again:
                assert all(flaw.text for _, flaw in again.lesson.flaws())

    check_damaged(folder / KEPT, (folder / KEPT).read_bytes(), go_on)
