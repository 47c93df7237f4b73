"""The report's outline: working its pins out, saving it, and giving it newer data."""

import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.reported_work import VERSION_4, outline
from tests.ui.driver import paired, people, risk
from tests.workspace.test_projects import VERSION_3, remedy, reopened, save, settle
from xai_desktop import paths
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.selection import Grouping
from xai_desktop.files.saved import read_work
from xai_desktop.workspace import commands
from xai_desktop.workspace.commands import SetDecision, SetOutline
from xai_desktop.workspace.report import CasePin, Outline, OverviewPin, Remark, Request
from xai_desktop.workspace.reporting.reporting import Reporting
from xai_desktop.workspace.saved.project import document_of
from xai_desktop.workspace.state import CaseState


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(VERSION_4, tmp_path / "moved") / "project.xai"


def tokens(workspace):
    return [state.token for state in workspace.document.states]


def version(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))["version"]


def test_version_4_opens_whole_and_is_saved_whole(new_workspace, project):
    first = reopened(new_workspace(), project)
    assert first.document.outline == outline(*tokens(first))
    assert first.document.current.choices == Choices(by="home", trends=(("debt", "rising"),))
    assert not first.saver.modified
    first.apply(SetOutline(first.document.outline.moved(0, 2)))
    settle(first)
    assert first.saver.modified
    save(first, project)
    second = reopened(new_workspace(), project)
    assert (version(project), second.document.outline) == (4, first.document.outline)


@pytest.mark.slow
def test_version_4_is_written_only_if_version_3_would_lose_something(workspace, tmp_path):
    project = shutil.copytree(VERSION_3, tmp_path / "moved") / "project.xai"
    pins = reopened(workspace, project).document.outline
    save(workspace, project)
    assert (version(project), [len(each.pins) for each in read_work(project).project.pairings]) == (
        3,
        [1, 0, 1],
    )
    for command in (
        SetOutline(pins.moved(0, 1)),
        commands.Choose(Choices(by="home")),
        SetDecision(DecisionSettings(comparison="age > 30")),
    ):
        workspace.apply(command)
        save(workspace, project)
        assert version(project) == 4, command
        workspace.undo()


@pytest.mark.slow
def test_the_pins_of_a_model_that_is_gone_survive(new_workspace, project):
    hidden = (project.parent / "weak.pkl").rename(project.parent / "elsewhere")
    workspace = reopened(new_workspace(), project)
    remedy(workspace, "Go on without it").run()
    reporting = Reporting(workspace, {"group-figures": ("groups",)})
    reporting.want(orphans := workspace.document.outline.pinned[1:3])
    assert all("not open" in reporting.standing(pin).problem for pin in orphans)
    save(workspace, project)
    hidden.rename(project.parent / "weak.pkl")
    whole = reopened(new_workspace(), project)
    assert whole.document.outline == outline(*tokens(whole))


def test_a_note_alone_is_unsaved_work_and_is_kept(workspace):
    workspace.begin(paired())
    workspace.apply(SetOutline(mine := Outline(entries=(Remark("Mine"),))))
    assert workspace.saver.flush()
    assert workspace.saver.modified
    (kept,) = paths.user_folder().glob("recovery/[!.]*.xai")
    assert document_of(read_work(kept)).outline == mine


@pytest.mark.slow
def test_a_pin_keeps_its_own_settings_and_follows_the_documents_cutoff(workspace):
    workspace.begin(paired())
    row = int(np.argmin(abs(risk(people()) - 0.3)))
    for command in (
        commands.ChooseRow(row),
        commands.SetOptions("lime", {"samples": 256, "seed": 7}),
    ):
        workspace.apply(command)
    workspace.apply(commands.TogglePin())
    for command in (commands.ChooseRow(0), commands.SetOptions("lime", {"seed": 1})):
        workspace.apply(command)
    (case,) = workspace.document.outline.pinned
    groups = OverviewPin("figures", case.pairing, grouping=Grouping("home", False, "debt > 40"))
    reporting = Reporting(workspace, {"figures": ("groups",)})
    reporting.want([case, groups])
    for cutoff, label in ((0.5, "good"), (0.2, "bad")):
        workspace.apply(SetDecision(DecisionSettings(event="bad", cutoff=cutoff)))
        workspace.wait(lambda: reporting.done)
        work = reporting.standing(case).found.work
        assert (work.prediction.label, work.results["lime"].seed) == (label, 7)
        assert work.prediction.scores[1] == pytest.approx(risk(people())[row])
    surveying = reporting.standing(groups).found
    assert surveying.result("groups").groups[0].size == (people()["debt"] > 40).sum()
    assert not surveying.tasks["rules"].done
    workspace.apply(commands.Revisit(case))
    assert (workspace.state.row, workspace.document.options["lime"]["seed"]) == (row, 7)


def test_newer_data_reaches_every_model_in_one_step(workspace, project):
    july = people(400).tail(200).drop(columns="result")
    july.to_csv(file := project.parent / "july.csv", index=False)
    reopened(workspace, project).opener.data_replaced.connect((told := []).append)
    rows = Request("row_gap", tokens(workspace)[0], Choices(row=3, other_row=8))
    workspace.apply(commands.PinExhibit(rows))
    before, known = workspace.document, tokens(workspace)
    workspace.opener.replace_data(workspace.data_sets[0], str(file))
    settle(workspace)
    assert ([each.name for each in workspace.data_sets], tokens(workspace)) == (["july.csv"], known)
    assert [list(each.table["debt"]) for each in workspace.pairings] == [list(july["debt"])] * 2
    assert workspace.document.current.choices == before.current.choices
    *kept, case, pair = workspace.document.outline.entries
    assert kept == list(before.outline.entries[:-2])
    assert ("Row 5, 1 changed of “june.csv”" in case.text, "rows 3 and 8" in pair.text) == (
        True,
    ) * 2
    assert "for 2 models" in told[0].text
    assert "2 pins of single rows" in told[0].text
    workspace.undo()
    assert workspace.document == before


@pytest.mark.slow
def test_data_that_one_model_cannot_take_replaces_nothing(workspace, project):
    before = reopened(workspace, project).document
    pd.DataFrame({"age": range(20, 70)}).to_csv(file := project.parent / "july.csv", index=False)
    workspace.opener.replace_data(workspace.data_sets[0], str(file))
    settle(workspace)
    assert "debt" in str(workspace.opener.question.error)
    assert workspace.document == before


def test_data_that_has_gone_meanwhile_is_not_replaced(workspace, project):
    [gone] = reopened(workspace, project).data_sets
    workspace.begin(paired())
    workspace.opener.failed.connect((errors := []).append)
    before = workspace.document
    workspace.opener.replace_data(gone, "july.csv")
    assert [str(each) for each in errors] == ["“june.csv” is no longer open. Choose again."]
    assert workspace.document == before


def test_a_row_that_is_gone_is_said_to_be(workspace):
    workspace.begin(paired())
    reporting = Reporting(workspace, {})
    pin = CasePin(tokens(workspace)[0], CaseState(row=300))
    reporting.want([pin, chart := OverviewPin("later-idea", pin.pairing)])
    assert "no longer has row 300" in reporting.standing(pin).problem
    assert "no analysis called “later-idea”" in reporting.standing(chart).problem
