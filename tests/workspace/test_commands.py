"""Changes, their undoing, and what is computed for them."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.lending import bank
from tests.ui.driver import classify, paired, people, risk
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.model import Model
from xai_desktop.engine.rules import Condition
from xai_desktop.engine.selection import Grouping, RowFilter
from xai_desktop.errors import XaiError
from xai_desktop.files.models import HostStopped
from xai_desktop.files.saved import read_work
from xai_desktop.lending.policy import parse_policy
from xai_desktop.workspace import commands
from xai_desktop.workspace.changing import TakeOption
from xai_desktop.workspace.classroom.bench import Restart
from xai_desktop.workspace.commands import AddPairing, ChooseRow, Select, SetCase, SetDecision
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.report import CasePin, Outline, Request
from xai_desktop.workspace.saved import saver
from xai_desktop.workspace.state import CaseState, Source

PEOPLE = people()


class Counting:
    def __init__(self):
        self.rows, self.fault = 0, None

    def __call__(self, table):
        self.rows += len(table)
        if self.fault:
            self.fault()
        return classify(table)


def settle(workspace):
    workspace.wait(lambda: not workspace.explaining.busy and workspace.scoring.progress is None)
    return dict(workspace.explaining.newest)


def by_debt(column="debt", **source):
    """A second model on the same data, which takes fewer columns."""

    def predict(table):
        return np.column_stack([1 - table[column] / 200, table[column] / 200])

    model = Model(predict=predict, classes=("good", "bad"), columns=(column,))
    source = Source(model="debt.py", data="people.csv", **source)
    return advance(Pieces(source, model, PEOPLE.rename(columns={"debt": column})))[1]


def test_every_command_is_undone_and_redone(workspace):
    workspace.begin(paired())
    token = workspace.document.current.token
    [option] = workspace.pairing.explainer.counterfactual(PEOPLE.iloc[0], count=1).options
    each = [
        TakeOption(option),
        SetCase(CaseState(edits={"debt": 3})),
        commands.HoldRule((Condition(0),)),
        commands.JoinColumns((("debt", "age"),)),
        commands.TogglePin(),
        commands.ResetCase(),
        ChooseRow(7),
        commands.SetOptions("lime", {"seed": 4}),
        commands.SetTarget("good"),
        SetDecision(DecisionSettings(event="bad", cutoff=0.2)),
        commands.FilterRows(RowFilter(text="debt > 5")),
        commands.GroupRows(Grouping("home")),
        commands.Choose(Choices(by="home")),
        commands.PinExhibit(Request("metrics", token)),
        commands.SetOutline(Outline(title="Ours")),
        commands.Revisit(CasePin(token, CaseState(row=2))),
        commands.ReplaceData({token: by_debt()}),
        AddPairing(by_debt()),
        commands.ReplacePairing(by_debt()),
        commands.RemovePairing(),
        Restart(workspace.document),
    ]
    kinds = {*commands.Command.__subclasses__(), *commands.CaseCommand.__subclasses__()}
    assert set(map(type, each)) == kinds - {commands.CaseCommand, Select}
    documents = [workspace.document]
    for command in each:
        workspace.apply(command)
        assert workspace.document != documents[-1], command
        documents.append(workspace.document)
    for document in documents[-2::-1]:
        workspace.undo()
        assert workspace.document == document
    for document in documents[1:]:
        workspace.redo()
        assert workspace.document == document


def test_leaving_an_edited_row_can_be_undone_but_browsing_is_no_step(workspace):
    workspace.begin(paired())
    workspace.apply(ChooseRow(1))
    assert not workspace.can_undo
    workspace.apply(SetCase(edited := workspace.state.with_edit("home", None, "rent")))
    for row in (2, 3):
        workspace.apply(ChooseRow(row))
    workspace.undo()
    assert workspace.state == edited
    assert edited.with_edit("home", "rent", "rent").edits == {}
    with pytest.raises(XaiError, match="no row 300"):
        workspace.apply(ChooseRow(300))


def test_an_earlier_row_undo_and_an_earlier_model_compute_nothing_again(workspace):
    workspace.begin(first := paired(model := Counting()))
    shown = [settle(workspace)]
    for command in (ChooseRow(4), SetCase(CaseState(row=4, edits={"debt": 99}))):
        workspace.apply(command)
        shown.append(settle(workspace))
    workspace.apply(AddPairing(by_debt()))
    settle(workspace)
    asked = model.rows
    moves = (lambda: workspace.apply(Select(first)), lambda: [workspace.undo() for _ in range(2)])
    for move in (*moves, lambda: workspace.apply(ChooseRow(0))):
        move()
        now, then = settle(workspace), shown.pop()
        assert all(now[name] is then[name] for name in ("shap", "lime", "anchor", "study"))
        assert now["prediction"] == then["prediction"]
    assert model.rows == asked


def test_an_edit_reaches_the_other_model_under_its_own_name_for_the_column(workspace):
    workspace.begin(first := paired())
    workspace.apply(SetCase(CaseState(row=3, edits={"debt": 80, "age": 30})))
    workspace.apply(AddPairing(by_debt("owed", mapping={"debt": "owed"})))
    assert workspace.state == CaseState(row=3, edits={"owed": 80})
    workspace.apply(SetCase(CaseState(row=3, edits={"owed": 10})))
    assert settle(workspace)["prediction"].now.scores[1] == 10 / 200
    workspace.apply(Select(first))
    assert workspace.state == CaseState(row=3, edits={"age": 30, "debt": 10})


@pytest.mark.parametrize(("event", "cutoff"), [("bad", 0.2), ("good", 0.9)])
def test_one_cutoff_and_the_class_names_hold_everywhere(workspace, event, cutoff):
    workspace.begin(paired())
    decision = DecisionSettings(event=event, cutoff=cutoff, names=(("bad", "Default"),))
    workspace.apply(SetDecision(decision))
    chances = risk(PEOPLE) if event == "bad" else 1 - risk(PEOPLE)
    is_bad = (chances >= cutoff) == (event == "bad")
    workspace.apply(ChooseRow(int(np.flatnonzero(is_bad & (risk(PEOPLE) < 0.5))[0])))
    shown = settle(workspace)
    assert (shown["prediction"].now.name, shown["anchor"].target) == ("Default", "bad")
    np.testing.assert_array_equal(workspace.scoring.scored.predicted, is_bad)
    workspace.surveying.set_active(True)
    workspace.wait(lambda: workspace.surveying.result("quality"))
    np.testing.assert_array_equal(workspace.surveying.result("quality").predicted, is_bad)
    workspace.undo()
    settle(workspace)
    np.testing.assert_array_equal(workspace.scoring.scored.predicted, risk(PEOPLE) > 0.5)


def test_a_hung_model_blocks_neither_another_model_nor_saving_nor_closing(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr(saver, "_MODEL_PATIENCE", 0.05)
    stuck, gate = threading.Event(), threading.Event()
    workspace.begin(first := paired(model := Counting()))
    settle(workspace)
    model.fault = lambda: stuck.set() or gate.wait(60)
    workspace.apply(SetCase(CaseState(edits={"debt": 1})))
    assert stuck.wait(30)
    workspace.saver.save_to(path := tmp_path / "a.xai")
    workspace.wait(lambda: workspace.saver.path)
    saved = read_work(path).case
    assert (saved.edits, saved.reference is not None) == ({"debt": 1}, True)
    workspace.apply(AddPairing(by_debt()))
    assert settle(workspace)["shap"].prediction == 1 / 200
    workspace.apply(Select(first))
    workspace.saver.save_to(path)
    assert workspace.saver.flush()
    workspace.close()
    assert (len(read_work(path).project.pairings), gate.is_set()) == (2, False)
    gate.set()


def test_a_crash_during_the_overview_stops_it_once(workspace):
    crashes, told = [], []

    def crash():
        crashes.append(True)
        raise HostStopped("The model's process ended.")

    workspace.begin(paired(model := Counting()))
    workspace.host_stopped.connect(told.append)
    overview = workspace.surveying
    overview.changed.connect(lambda: overview.survey and setattr(model, "fault", crash))
    overview.set_active(True)
    workspace.wait()
    assert (len(crashes), told) == (1, ["The model's process ended."])
    assert overview.status().can_start


def lending_of(workspace):
    table = bank.customers()
    workspace.begin(advance(Pieces(Source(model="m.py", data="d.csv"), bank.model(), table))[1])
    workspace.lending.set_policy(parse_policy(bank.LEAST))
    return workspace.lending


def decided(workspace, who):
    workspace.lending.decide(who)
    workspace.wait(lambda: not workspace.lending.busy)
    return workspace.lending.work


def test_a_correction_outlasts_a_change_of_the_outcome_column_and_can_be_undone(workspace):
    lending = lending_of(workspace)
    first = decided(workspace, 2)
    inputs = {**first.applicant.inputs, "amount": 12345}
    decided(workspace, replace(first.applicant, inputs=inputs, row=None, corrects=2))
    before = workspace.pairing.base
    workspace.opener.set_outcome("")
    workspace.wait(lambda: not workspace.opener.status)
    assert workspace.pairing.base is not before
    assert decided(workspace, 2).applicant.inputs == inputs
    lending.undo()
    workspace.wait(lambda: not lending.busy)
    assert lending.work.applicant == first.applicant


def test_a_policys_cutoff_is_the_workspaces(workspace):
    lending_of(workspace).set_policy(parse_policy('adverse_class = "bad"\ncutoff = 0.2'))
    settle(workspace)
    scored, bad = workspace.scoring.scored, workspace.pairing.model.class_index("bad")
    assert ((scored.scores[:, bad] >= 0.2) & (scored.scores[:, bad] < 0.5)).any()
    np.testing.assert_array_equal(scored.predicted == bad, scored.scores[:, bad] >= 0.2)
    assert not workspace.can_undo


def test_each_models_policy_holds_for_that_model_alone(workspace):
    lending, first = lending_of(workspace), workspace.pairing
    for name in ("other.py", "bare.py"):
        pieces = Pieces(Source(model=name, data="d.csv"), bank.model(), bank.customers())
        workspace.apply(AddPairing(advance(pieces)[1]))
        if name == "other.py":
            lending.set_policy(parse_policy('adverse_class = "bad"\ncutoff = 0.2'))
    assert [each.model.cutoff for each in workspace.pairings] == [0.5, 0.2, None]
    workspace.apply(Select(first))
    assert (workspace.decision.cutoff, workspace.has_policy) == (0.5, True)


def test_a_cutoff_for_margins_does_not_reach_probabilities(workspace):
    workspace.begin(paired())
    workspace.apply(SetDecision(DecisionSettings(event="bad", cutoff=-0.3, units="margin")))
    assert workspace.pairing.model.cutoff is None


def test_undo_brings_back_an_edit_that_only_the_other_model_had(workspace):
    workspace.begin(paired())
    for command in (SetCase(CaseState(edits={"age": 30})), AddPairing(by_debt()), ChooseRow(1)):
        workspace.apply(command)
    workspace.undo()
    assert [state.case.edits for state in workspace.document.states] == [{"age": 30}, {}]
