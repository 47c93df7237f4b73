"""The event, the cutoff and the comparison group hold everywhere, and in saved work."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.saved_work import write_files
from tests.ui.driver import paired, people, risk
from tests.workspace.test_projects import reopened, save, settle
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.domains import table as table_domain
from xai_desktop.engine.steps import finish
from xai_desktop.errors import XaiError
from xai_desktop.workspace.commands import SetCase, SetDecision, SetOptions, SetTarget
from xai_desktop.workspace.saved.verifying import verify
from xai_desktop.workspace.state import CaseState, Source

PEOPLE = people(80)
RISK = risk(PEOPLE)


def group_of(text, pairing=None, **decision):
    pairing = pairing or paired(table=PEOPLE)
    return finish(
        pairing.deciding(DecisionSettings(comparison=text, **decision)).comparison_steps()
    )


def test_weights_are_toward_the_event_whatever_is_predicted(workspace):
    workspace.begin(paired(table=PEOPLE))
    for event, debt in (("bad", 1), ("bad", 99), ("good", 99)):
        workspace.choose_event(("good", "bad").index(event))
        workspace.apply(SetCase(CaseState(edits={"debt": debt})))
        settle(workspace)
        shown = workspace.explaining.newest
        is_event = shown["prediction"].now.label == event
        assert shown["prediction"].now.is_away != is_event
        for result in (shown["shap"], shown["lime"]):
            assert (result.target, result.parts[0].name) == (event, "debt")
            assert (result.parts[0].weight > 0) == is_event
    assert (workspace.pairing.event, workspace.surveying.output) == (0, 0)
    script = workspace.run(workspace.explanation("shap", workspace.pairing))
    assert script.target == "bad"  # scripts explain the predicted class


def test_another_event_changes_no_decision(workspace):
    workspace.begin(paired(table=PEOPLE, cutoff=0.3))
    scores = np.column_stack([1 - RISK, RISK])
    workspace.choose_event(0)
    model = workspace.pairing.model
    np.testing.assert_array_equal(model.predicted(scores), RISK >= 0.3)
    assert 1 - 0.3 < model.cutoff_for(0) < 0.7 + 1e-12  # a tie is the other class's
    workspace.choose_cutoff(0.8)
    workspace.choose_event(1)
    assert workspace.decision == DecisionSettings(event="bad", cutoff=0.2)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("home = own; age > 40", (PEOPLE["home"] == "own") & (PEOPLE["age"] > 40)),
        ("result = good", PEOPLE["result"] == "good"),
        ("Predicted = approved", RISK < 0.2),
        ("decision ≠ good; age < 50", (RISK >= 0.2) & (PEOPLE["age"] < 50)),
        ("score > 60 %", RISK > 0.6),
        ("score<=0.6", RISK <= 0.6),
    ],
)
def test_a_group_is_any_filter(text, wanted):
    group = group_of(text, event="bad", cutoff=0.2, names=(("good", "Approved"),))
    assert (group.positions.tolist(), group.size) == (np.flatnonzero(wanted).tolist(), sum(wanted))


def test_a_column_of_the_data_keeps_its_name_and_a_number_can_be_asked_about():
    table = PEOPLE.assign(score=PEOPLE["age"], result=RISK)
    pairing = paired(lambda rows: rows["debt"] * 2.0, table, classes=None)
    wanted = (table["age"] > 50) & (table["debt"] < 30)
    assert group_of("score > 50; predicted < 60", pairing).size == wanted.sum()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age > 400", "is empty"),
        ("income > 4", "no column “income”"),
        ("predicted = fine", "no class “fine”"),
        ("predicted > bad", "compared with = or ≠"),
        ("score > 20", "from 0 to 1"),
    ],
)
def test_a_group_that_cannot_be_had_is_named(text, cause):
    with pytest.raises(XaiError, match=f"comparison group “{text}”.*{cause}"):
        group_of(text)


def test_a_group_in_a_sampled_reference_counts_all_its_rows(monkeypatch):
    monkeypatch.setattr(table_domain, "MOST_REFERENCE_ROWS", 100)
    pairing = paired(table=(table := people(300)))
    group = group_of("age > 30", pairing)
    assert group.size == (table["age"] > 30).sum() > len(group.positions)
    assert (pairing.domain.cells[group.positions, 1] > 30).all()
    with pytest.raises(XaiError, match="too few of them"):
        group_of("age > 76", pairing)


@pytest.mark.slow
def test_a_group_by_a_column_that_is_no_input_is_saved_and_verifies(new_workspace, tmp_path):
    workspace, path = new_workspace(), tmp_path / "case.xai"
    workspace.opener.open_source(write_files(tmp_path))
    settle(workspace)
    workspace.apply(SetDecision(DecisionSettings(comparison="result = good; predicted = good")))
    settle(workspace)
    shown = workspace.explaining.newest["shap"]
    save(workspace, path)
    assert shown.of_sample
    assert verify(str(path)).differences == []
    again = reopened(new_workspace(), path)
    assert again.decision == workspace.decision
    assert again.explaining.newest["shap"] == shown

    table = pd.read_csv(data := tmp_path / "people.csv")
    table.loc[shown.comparison.positions[0], "result"] = "bad"
    table.to_csv(data, index=False)
    assert ["now holds other rows" in each.text for each in verify(str(path)).differences] == [True]
    data.unlink()
    assert verify(str(path)).differences == []


@pytest.mark.slow
def test_one_class_against_another_is_saved_and_verifies(new_workspace, tmp_path):
    workspace, path = new_workspace(), tmp_path / "case.xai"
    workspace.opener.open_source(Source(example="iris"))
    settle(workspace)
    workspace.apply(SetTarget("virginica"))
    workspace.apply(SetOptions("shap", {"versus": "setosa"}))
    settle(workspace)
    save(workspace, path)
    shown = workspace.explaining.newest["shap"]
    assert (shown.target, shown.versus) == ("virginica", "setosa")
    assert verify(str(path)).differences == []
    assert reopened(new_workspace(), path).explaining.newest["shap"] == shown


def test_saved_weights_toward_the_other_class_are_worked_out_again(workspace):
    workspace.begin(paired(table=PEOPLE))
    settle(workspace)
    shown = workspace.explaining.newest["shap"]
    workspace.explaining.restore({"shap": replace(shown, target="good")})
    settle(workspace)
    assert workspace.explaining.newest["shap"].target == "bad"
