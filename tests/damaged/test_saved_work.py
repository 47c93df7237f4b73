"""A damaged .xai file is shown and verified, or gives a message. Its checksums are put right."""

import hashlib
import json
import math
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.damage import check_damaged
from tests.saved_work import VERSION_1
from tests.ui.conftest import app, no_leaked_workers, start  # noqa: F401
from xai_desktop import XaiError
from xai_desktop.files.saved import read_work, write_work
from xai_desktop.files.saved.container import as_json, read_members, write_members
from xai_desktop.lessons.texts import Library
from xai_desktop.ui.documents.case_input import case_elements
from xai_desktop.ui.documents.report_content import case_report
from xai_desktop.workspace.saved.project import document_of
from xai_desktop.workspace.saved.reopening import found_in
from xai_desktop.workspace.saved.saving import source_of
from xai_desktop.workspace.saved.sources import found_again
from xai_desktop.workspace.saved.verifying import verify

CASES = ["table", "text", "image"]


def reseal(members, damaged):
    if damaged != "manifest.json":
        manifest = json.loads(members.pop("manifest.json"))
        manifest["sha256"] = {name: hashlib.sha256(members[name]).hexdigest() for name in members}
        members["manifest.json"] = json.dumps(manifest).encode()


def check_saved(folder, kind, use, examples):
    whole = (VERSION_1 / f"{kind}.xai").read_bytes()
    check_damaged(folder / "work.xai", whole, use, examples, reseal)


@pytest.mark.parametrize("kind", CASES)
def test_a_case_is_read(tmp_path, kind):
    def read(path):
        work = read_work(path)
        source_of(found_again(work.origin, path))
        assert work.case.kind in CASES

    check_saved(tmp_path, kind, read, 15)


@pytest.mark.parametrize("version", [3, 4])
def test_a_project_is_read(tmp_path, version):
    def read(path):
        found = found_in(path)
        assert found.origins
        assert isinstance(document_of(found.work).outline.title, str)

    whole = (VERSION_1.parent / f"version-{version}" / "project.xai").read_bytes()
    check_damaged(tmp_path / "work.xai", whole, read, 15, reseal)


@pytest.mark.parametrize(
    ("at", "change"),
    [
        (0, {"kind": "poem"}),
        (0, {"kind": "exhibit"}),
        (1, {"text": 7}),
        (2, {"choices": {"noise": -1}}),
        (2, {"choices": {"trends": [["debt", "sideways"]]}}),
        (4, {"size": -1}),
        (5, {"row": -1}),
        (5, {"edits": {"debt": {"a": 1}}}),
    ],
)
def test_a_damaged_outline_is_refused(tmp_path, at, change):
    members, _ = read_members(VERSION_1.parent / "version-4" / "project.xai")
    project = json.loads(members["project.json"])
    project["outline"]["entries"][at] |= change
    write_members(path := tmp_path / "work.xai", members | {"project.json": as_json(project)}, 4)
    with pytest.raises(XaiError, match="damaged or was altered"):
        read_work(path)


@pytest.mark.slow
def test_an_option_that_lacks_its_changes_is_shown_and_fails_verifying(app, tmp_path):  # noqa: F811
    members, _ = read_members(VERSION_1 / "decision.xai")
    record = json.loads(members["decision.json"])
    record["result"]["options"][0]["changes"] = {}
    write_members(path := tmp_path / "work.xai", members | {"decision.json": as_json(record)}, 1)
    app.window.show_view("customer")
    app.workspace.reopening.show(found_in(path))
    (view := app.window.view("customer")).tools.letter.click()
    assert view.letter_page.isVisible()
    assert any("Option 1" in each.text for each in verify(str(path)).differences)


def test_a_damaged_picture_is_refused_before_it_is_shown(tmp_path):
    work = read_work(VERSION_1 / "image.xai")
    cut = {**work.case.input, "picture": work.case.input["picture"][:400]}
    write_work(path := tmp_path / "work.xai", replace(work, case=replace(work.case, input=cut)))
    with pytest.raises(XaiError, match="picture is damaged"):
        found_in(path)


def test_a_region_that_the_picture_lacks_tints_nothing(qapp):
    case = read_work(VERSION_1 / "image.xai").case
    *others, least = sorted(case.results["lime"].parts, key=lambda part: -abs(part.weight))

    def pictured(*parts):
        lime = replace(case.results["lime"], parts=(*others, *parts))
        return case_elements(replace(case, results={"lime": lime}), 100)[0]

    for segment in (2**32, -7, None):
        assert pictured(replace(least, segment=segment)) == pictured()


def test_a_bound_that_cannot_be_put_into_words_is_refused(tmp_path):
    work = read_work(VERSION_1 / "text.xai")
    rule = work.case.results["anchor"]
    clauses = tuple(
        replace(each, condition=each.condition._replace(above=math.inf)) for each in rule.clauses
    )
    case = replace(work.case, results={"anchor": replace(rule, clauses=clauses)})
    write_work(path := tmp_path / "work.xai", replace(work, case=case))
    with pytest.raises(XaiError, match="damaged or was altered"):
        read_work(path)


@pytest.mark.slow
@pytest.mark.parametrize("kind", CASES)
def test_a_case_is_shown_and_reported(app, tmp_path, kind):  # noqa: F811
    def show(path):
        found = found_in(path)
        app.workspace.reopening.show(found)
        assert not app.window.saved_page.grab().isNull()
        assert list(case_report(found.work, Library()))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # the page before it

    check_saved(tmp_path, kind, show, 10)


@pytest.mark.slow
def test_a_record_is_shown(app, tmp_path):  # noqa: F811
    app.window.show_view("customer")
    view = app.window.view("customer")

    def show(path):
        app.workspace.reopening.show(found_in(path))
        assert view.lending.is_record
        assert not view.grab().isNull()
        view.tools.letter.click()
        assert not view.grab().isNull()

    check_saved(tmp_path, "decision", show, 15)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*CASES, "decision"])
def test_it_is_verified(tmp_path, kind):
    def check(path):
        verdict = verify(str(path))
        assert verdict.checked or verdict.differences

    check_saved(tmp_path, kind, check, 6)


def test_a_record_that_only_names_its_group_is_read(tmp_path):
    def read(path):
        assert found_in(path).work.decision

    whole = (VERSION_1.parent / "version-5" / "decision.xai").read_bytes()
    check_damaged(tmp_path / "work.xai", whole, read, 25, reseal)
