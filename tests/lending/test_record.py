import json
import re

import pandas as pd
import pytest

from tests.lending import bank
from tests.lending.bank import FULL, LEAST, casework
from xai_desktop.engine.steps import finish
from xai_desktop.errors import XaiError
from xai_desktop.lending.record import Casework, decision_record, read_record, recompute


def stored(work):
    return json.loads(json.dumps(decision_record(work), allow_nan=False))


def record_of_row(row, *arguments):
    decider, applicants = bank.ready(*arguments)
    applicant = applicants.at(row)
    decision = finish(decider.application(applicant.inputs).decide())
    parts = {"policy": decider.policy, "comparison": decider.comparison}
    return stored(Casework(applicant=applicant, decision=decision, **parts))


def test_a_record_holds_all_that_is_needed_and_agrees_with_itself():
    work = casework(reviewer="Officer 1", signed="2026-03-04T10:00:00+00:00")
    record = stored(work)
    assert (record["seed"], record["review"]["reviewer"]) == (3, "Officer 1")
    assert record["letter"]["text"] == work.letter.text
    assert recompute(record, bank.model()) == []
    again = read_record(record)
    assert (again.decision, again.letter, again.policy) == (work.decision, work.letter, work.policy)
    assert stored(again) == record


@pytest.mark.parametrize("policy", [FULL, LEAST])
@pytest.mark.parametrize("columns", [bank.INPUTS, None])
def test_nobody_else_is_identified_even_if_the_model_is_given_every_column(policy, columns):
    model = bank.model(columns=columns)
    record = record_of_row(5, policy, model)
    found = set(re.findall(r"C-7\d+|Person \d+|\d+ Test Road", json.dumps(record)))
    assert {"C-7005"} <= found <= {"C-7005", "Person 005", "5 Test Road"}
    assert recompute(record, model) == []


def test_every_kind_of_column_comes_back_as_the_model_had_it():
    table = pd.DataFrame(
        {
            "kind": pd.Categorical(["b", "a", None, "b"], ["b", "a", "c"], ordered=True),
            "flag": [True, False, True, False],
            "small": pd.Series([0.1, 0.2, None, 0.7], dtype="float32"),
            "count": pd.Series([1, None, 3, 4], dtype="Int64"),
            "day": pd.to_datetime(["2020-01-01", "2020-01-01", "2021-01-01", None]),
            7: pd.Series(["x", None, "y", "x"], dtype=object),
        }
    )

    def margin(rows):
        assert rows.dtypes.to_dict() == table.dtypes.to_dict()
        late = rows["day"].dt.year == 2020
        return rows["small"].fillna(0) + rows["flag"] + rows["kind"].cat.codes + late - 1

    model = bank.model(margin, columns=tuple(table))
    record = record_of_row(0, LEAST + "features.flag.change = 'down'", model, table)
    assert record["result"]["decision"] == "declined"
    assert recompute(record, model) == []


@pytest.mark.parametrize(
    ("path", "value", "area", "words"),
    [
        (("applicant", "inputs", "income"), 37_000, "data", "“income” is 37000, but was 36000"),
        (("background", "rows", 0, 0), 1, "data", "comparison group was changed"),
        (("policy",), FULL.replace("cutoff = 0.5", "cutoff = 0.6"), "policy", "0.6, but was 0.5"),
        (("result", "decision"), "approved", "result", "now declined; the record says approved"),
        (("result", "reasons", 0, "weight"), 9.0, "result", "“size” now weighs"),
        (("result", "reasons", 0, "text"), "Other", "result", "the record says “Other”"),
        (("result", "data", 0, "shown"), "$1", "result", "the record says “Yearly income: $1”"),
        (("result", "options", 0, "changes"), {}, "result", "options are now"),
        (("review", "reviewer"), "Other", "result", "review was changed"),
        (("letter", "text"), "Approved", "result", "letter was changed"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_an_alteration_is_named(path, value, area, words):
    part = record = stored(casework())
    for step in path[:-1]:
        part = part[step]
    part[path[-1]] = value
    assert any(d.area == area and words in d.text for d in recompute(record, bank.model()))


def test_another_model_gives_another_result_only():
    differences = recompute(stored(casework()), bank.biased())
    assert {each.area for each in differences} == {"result"}
    assert "The score is now" in differences[0].text


def test_a_record_with_a_part_missing_is_refused_in_words():
    record = stored(casework())
    for name in set(record) - {"version"}:
        with pytest.raises(XaiError, match="incomplete or damaged"):
            recompute({key: record[key] for key in record if key != name}, bank.model())
