import numpy as np
import pandas as pd
import pytest

from tests.ui.driver import classify, paired, people, risk
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.errors import XaiError
from xai_desktop.lessons.texts import Library
from xai_desktop.workspace.commands import AddPairing, RemovePairing, Select
from xai_desktop.workspace.exhibits import cohorts
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.notation import as_json, said
from xai_desktop.workspace.exhibits.partners import usual_split, with_partners
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source

PEOPLE = people()
INPUTS = ("debt", "age", "home")


def scored(pairing):
    *_, scores = pairing.score_steps()
    return pairing, scores


def opened(table, predict=classify, classes=("good", "bad"), model="risk.py", data="people.csv"):
    loaded = Model(predict=predict, classes=classes, columns=INPUTS)
    return advance(Pieces(Source(model=model, data=data), loaded, table))[1]


def test_every_exhibit_has_a_page_and_a_term():
    assert {each.topic for each in EXHIBITS.values()} == {topic.name for topic in TOPICS}
    assert {each.term for each in EXHIBITS.values()} - set(Library().terms) == set()


def test_a_cohort_is_the_rows_that_pass_and_weigh_something():
    table = PEOPLE.assign(weight=np.arange(300) % 3)
    choices = Choices(rows="age > 40; score >= 10 %", weights="weight")
    cohort = cohorts.cohort_of(*scored(opened(table)), choices)
    wanted = table[(table.age > 40) & (risk(table) >= 0.1) & (table.weight > 0)]
    assert cohort.rows.tolist() == wanted.index.tolist()
    assert cohort.weights.tolist() == wanted.weight.tolist()
    assert cohort.flagged.tolist() == (risk(wanted) >= 0.5).tolist()
    assert cohort.is_event.tolist() == (wanted.result == "bad").tolist()


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        (Choices(rows="age > 400"), "no rows in “people.csv” where age > 400"),
        (Choices(weights="mass"), "no column “mass” in “people.csv”"),
        (Choices(weights="weight"), "“weight” is -1 in row 7"),
        (Choices(split="age > 400"), "No row of “people.csv” meets “age > 400”"),
        (Choices(split="age > 4"), "Every row of “people.csv” meets “age > 4”"),
    ],
)
def test_choices_that_leave_nothing_to_judge_are_named(choices, words):
    table = PEOPLE.assign(weight=np.where(np.arange(300) == 7, -1, 1))
    with pytest.raises(XaiError, match=words):
        cohorts.split_in_two(*scored(opened(table)), choices)


def test_two_models_share_an_event_however_they_order_their_classes():
    backward = opened(PEOPLE, lambda table: classify(table)[:, ::-1], ("bad", "good"), "other.py")
    one, two = cohorts.two_models(*scored(opened(PEOPLE)), *scored(backward), Choices())
    assert (one.event, two.event) == (1, 0)
    np.testing.assert_allclose(two.score, risk(PEOPLE))
    assert two.is_event.tolist() == one.is_event.tolist() == (PEOPLE.result == "bad").tolist()


def test_later_data_is_not_judged_by_another_column_that_looks_like_outcomes():
    later = opened(PEOPLE.rename(columns={"result": "status"}), data="later.csv")
    assert later.outcome == "status"
    _, two = cohorts.two_data_sets(*scored(opened(PEOPLE)), *scored(later), Choices())
    with pytest.raises(XaiError, match=r"“later\.csv” has no outcome column"):
        _ = two.labelled


def test_a_date_splits_near_its_middle():
    table = PEOPLE.assign(opened=pd.date_range("2023-01-01", periods=300))
    pairing = opened(table)
    choices = Choices(split=usual_split(pairing, "opened"))
    before, after = cohorts.split_in_two(*scored(pairing), choices)
    assert [*before.rows, *after.rows] == list(range(300))
    assert 130 <= len(after) <= 170


def test_the_partner_is_the_first_that_is_open(workspace):
    workspace.begin(first := paired())
    for other in (opened(PEOPLE, model="other.py"), opened(PEOPLE, data="later.csv")):
        workspace.apply(AddPairing(other))
    own, model, data = workspace.document.states
    choices = with_partners(workspace.document, own)
    assert (choices.other_model, choices.other_data) == (model.token, data.token)
    workspace.apply(RemovePairing())
    workspace.apply(Select(first))
    assert with_partners(workspace.document, own).other_data == ""
    [showing] = workspace.exhibited([EXHIBITS["psi"].request(own.token, choices)])
    assert "not open" in showing.problem


def test_an_exhibit_is_worked_out_again_only_for_what_it_reads(workspace):
    workspace.begin(paired())
    token, exhibit = workspace.document.current.token, EXHIBITS["approval_by_group"]

    def shown(**choices):
        return workspace.exhibited([exhibit.request(token, Choices(by="home", **choices))])[
            0
        ].display

    first = shown()
    assert shown(noise=0.5) is first
    workspace.choose_cutoff(0.2)
    rates = {each["level"]: each["approval_rate"]["value"] for each in shown().json["groups"]}
    assert rates == pytest.approx(
        (pd.Series(risk(PEOPLE)) < 0.2).groupby(PEOPLE.home).mean().to_dict()
    )


@pytest.mark.parametrize(
    ("value", "notation", "text"),
    [
        (Estimate(0.09156, 0.05209, 0.1371, 9), "number", "0.092 (0.052 to 0.137)"),
        (Estimate(12345.6, 11000.1, 13690.9, 9), "number", "12,346 (11,000 to 13,691)"),
        (Estimate(0.0001, -0.21, 0.2, 9), "signed", "0.00 (−0.21 to +0.20)"),
        (Estimate(0.25, 0.2, 0.3, 9), "percent", "25.0 % (20.0 to 30.0)"),
        (Estimate(1.0, np.float64(1), np.float64(1), 9), "score", "1.000"),
        (-0.0004, "points", "0.0"),
        (float("nan"), "count", "–"),
    ],
)
def test_a_figure_has_no_more_digits_than_its_interval_warrants(value, notation, text):
    assert said(value, notation) == text


def test_json_has_no_infinity():
    assert as_json(Estimate(2.0, 1.0, np.inf, 9)) == {"value": 2.0, "low": 1.0, "high": None}


def test_added_data_has_the_outcome_of_the_first_or_none(workspace, tmp_path):
    workspace.begin(paired())
    other_way = PEOPLE.result.map({"good": "bad", "bad": "good"})
    PEOPLE.assign(outcome=other_way).to_csv(tmp_path / "both.csv", index=False)
    PEOPLE.drop(columns="result").assign(outcome=other_way).to_csv(tmp_path / "none.csv")
    for name in ("both.csv", "none.csv"):
        workspace.opener.open_files([str(tmp_path / name)], add=True)
        workspace.wait(lambda: not workspace.opener.status)
    assert [each.outcome for each in workspace.pairings] == ["result", "result", None]
