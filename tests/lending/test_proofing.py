"""The check over a whole file, against what officers get and against the bank's known model."""

import io
import json
from collections import Counter
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
from scipy.stats import binomtest

from tests.lending import bank
from xai_desktop.engine.steps import finish, last
from xai_desktop.errors import XaiError
from xai_desktop.lending.policy import Feature
from xai_desktop.lending.proofing import PolicyProof, proof_steps
from xai_desktop.lending.proofing.workbook import changed_rows, proof_workbook
from xai_desktop.lending.templates import TemplateShelf

POLICY = f"""{bank.LEAST}refer_from = 0.4
id_column = "Customer ID"
name_column = "Name"
address_column = "Street"
tiers = [{{name = "A", below = 0.15}}, {{name = "B", below = 0.4}}]
denials = [{{column = "amount", above = 18500, reason = "Too large"}}]
system = {{score_column = "Theirs"}}
lender = {{name = "Example Bank", contact = "555 0100"}}
[features]
income = {{required = true, reason_low = "Income is too low"}}
amount = {{term = true, change = "down", step = 500}}
age = {{valid_min = 18, protected = "lawful"}}
"""


def applications(count):
    table = bank.customers().head(count).copy()
    table["Theirs"] = [bank.risk(row) for row in table.to_dict("records")]
    table["Branch"] = ["north", "south"] * (count // 2)
    safest = table["Theirs"].nsmallest(4).index  # which the bulk path would approve
    for row, (name, value) in zip(
        safest, {"income": None, "age": 3, "Theirs": 0.3, "amount": 19_000}.items(), strict=True
    ):
        table.loc[row, name] = value
    table.loc[safest[0], "Theirs"] = None
    return table


@cache
def checked(policy=POLICY, previous=None, count=30):
    table = applications(count)
    decider, applicants = bank.ready(policy, None, table)
    earlier = previous and bank.ready(previous, None, table)[0]
    return list(proof_steps(decider, applicants, TemplateShelf(), table, earlier)), applicants


def assessed(decider, applicant):
    try:
        return finish(decider.assess(applicant, options=False))[1]
    except XaiError:
        return None


def test_every_row_is_told_what_an_officer_would_be():
    (*_, proof), applicants = checked()
    decisions = [assessed(proof.decider, applicants.at(row)) for row in range(30)]
    assert [(r.verdict.outcome, r.verdict.tier, r.verdict.reasons) for r in proof.rows] == [
        (each.decision, each.tier, each.reasons) if each else ("undecided", "", ())
        for each in decisions
    ]
    assert len(proof.tally.outcomes) == 5
    decisions = list(filter(None, decisions))
    given = Counter(reason.text for each in decisions for reason in each.reasons)
    first = Counter(each.reasons[0].text for each in decisions if each.reasons)
    reasons = proof.sections()[1]
    assert {row[0]: row[2:] for row in reasons.rows} == {t: [n, first[t]] for t, n in given.items()}
    neutral = sum(bool(reason.neutral) for each in decisions for reason in each.reasons)
    text = "\n".join(proof.lines())
    assert f"{neutral} of the {given.total()} reasons given would fall back" in text
    assert "1 application cannot be decided" in text
    assert f"{sum(bool(each.disagreement) for each in decisions)} applications would wait" in text
    suspect = Counter(n for each in decisions if each.caution for n in each.caution.values["names"])
    assert proof.tally.maybe_protected == suspect


def test_an_earlier_proof_says_that_it_is_partial_and_stays_as_it_was():
    early = next(each for each in checked()[0] if each.done > 5)
    assert len(early.rows) == early.tally.outcomes.total() == early.done < 30
    assert next(early.lines()).startswith(f"Partial: only the first {early.done} of 30")


def test_approval_is_given_by_a_column_that_the_model_does_not_take():
    proof = checked()[0][-1]
    approved = pd.Series([row.verdict.outcome == "approved" for row in proof.rows])
    for name, size, rate, _ in proof.approval("Branch").rows:
        hits = int(approved[proof.table["Branch"] == name].sum())
        assert rate[:3] == pytest.approx((hits / 15, *binomtest(hits, size).proportion_ci()))
    titles = [each.title.text for each in proof.sections()]
    assert {"Approval by “age”", "Approval by “sex”"} <= set(titles)


def test_there_is_a_proof_of_each_letter_in_each_language_and_nobody_real_is_in_it():
    proof = checked()[0][-1]
    assert len({(each.kind, each.language, each.letter.text) for each in proof.samples}) == 6 * 5
    assert all(each.is_scored and each.letter.is_draft for each in proof.samples)
    text = " ".join(each.text for each in proof.letters)
    assert not any(real in text for real in ("Person 0", "C-70", "Test Road"))
    assert [each.gravity for each in proof.remarks] == ["muted"]
    assert all(
        ("model" in e.letter.html.rpartition("Proof,")[2]) == (e.language != "en")
        for e in proof.samples
    )


@pytest.mark.slow
def test_filling_in_the_named_keys_leaves_no_neutral_wording():
    (*_, proof), applicants = checked()
    features = dict(proof.policy.features)
    for each, _ in proof.fallbacks:
        its = features.get(each.name, Feature())
        filled = {key: "any" if key == "reason_when" else "Ours" for key in each.unset(its)}
        features[each.name] = replace(its, **filled)
    decider = bank.ready(replace(proof.policy, features=features).to_toml(), None, proof.table)[0]
    after = last(proof_steps(decider, applicants, TemplateShelf(), proof.table, proof.decider))
    assert (len(proof.fallbacks) > 3, after.fallbacks) == (True, [])
    assert after.tally.changes == {("wording", "", ""): proof.tally.flags["neutral"]}


@pytest.mark.slow
def test_prohibited_reasons_and_a_missing_lender_are_grave():
    table = bank.customers(70)
    policy = bank.LEAST + 'features.sex.protected = "prohibited"'
    decider, applicants = bank.ready(policy, bank.biased(), table)
    proof = last(proof_steps(decider, applicants, TemplateShelf(), table))
    assert "By “sex”, approval of “f” is below four fifths" in "\n".join(proof.lines())
    declined = (bank.terms(table, bias=2.0).sum(axis=1) >= 0) & (table["sex"] == "f")
    stopped, lacking = (each for each in proof.concerns if each.gravity == "bad")
    assert (stopped.message.values["count"], stopped.key) == (
        declined.sum(),
        "features.sex.protected",
    )
    assert "the lender's name" in lacking.message.text


@pytest.mark.slow
def test_changes_are_those_that_the_new_cutoff_makes():
    old, new = (
        f'adverse_class = "bad"\ncutoff = {c}\nid_column = "Customer ID"' for c in (0.5, 0.3)
    )
    proof = checked(new, old)[0][-1]
    risks = pd.Series([bank.risk(row) for row in proof.table.to_dict("records")])
    moved = proof.table["Customer ID"][risks.between(0.3, 0.5)].tolist()
    assert proof.tally.changes == {("outcome", "approved", "declined"): len(moved)}
    assert proof.changed_keys == (("cutoff", 0.5, 0.3),)
    sheets = pd.read_excel(io.BytesIO(proof_workbook(proof, ["Branch"])), None, engine="calamine")
    assert sheets["Applications that change"]["ID"].tolist() == moved
    assert list(sheets["Approval by “Branch”"])[2:5] == ["Approved", "From", "To"]
    assert "Person" not in json.dumps({name: each.to_csv() for name, each in sheets.items()})


@pytest.mark.slow
def test_a_previous_model_may_take_other_columns_and_refuse_rows():
    table = applications(20)

    def margin(rows):
        if rows["income"].isna().any():
            raise ValueError("a gap")
        return (rows["Branch"] == "south").to_numpy() * 2.0 - 1

    other = bank.model(margin, columns=("Branch", "income"))
    previous = bank.ready(bank.LEAST, other, table.dropna())[0]
    decider, applicants = bank.ready(bank.LEAST, None, table)
    proof = last(proof_steps(decider, applicants, TemplateShelf(), table, previous))
    wanted = table["Branch"].map({"north": "approved", "south": "declined"})
    wanted[table["income"].isna()] = "undecided"
    assert "Another risk for 19 of 20" in "\n".join(proof.lines())
    assert [row.before.outcome for row in proof.rows] == wanted.tolist()
    with pytest.raises(XaiError, match=r"cannot be compared on this file.*Branch"):
        last(
            proof_steps(
                decider, applicants, TemplateShelf(), table.drop(columns="Branch"), previous
            )
        )


def test_wording_with_no_stated_direction_is_listed_with_its_values():
    keys = '[features]\nincome.reason = "Earnings"\nhome.reason = "Housing"\n'
    keys += 'amount.reason = "The amount is too high"\n'
    (*_, proof), _ = checked(bank.LEAST + keys, count=12)
    reasons = [each for row in proof.rows for each in row.verdict.reasons]
    incomes = [each.value for each in reasons if each.text == "Earnings"]
    said = {each.key: each.message.text for each in proof.concerns if "untrue" in each.message.text}
    assert {*said} == {"features.income.reason_when", "features.home.reason_for"}
    assert f"from {min(incomes):,} to {max(incomes):,}" in said["features.income.reason_when"]
    assert "“rent”" in said["features.home.reason_for"]


def test_headings_that_a_customer_or_a_branch_would_stumble_on_are_found():
    (*_, proof), _ = checked()
    assert "system.score_column" not in [each.key for each in proof.concerns]
    without = replace(proof, table=proof.table.drop(columns="Theirs"))
    (found,) = [each for each in without.concerns if each.key == "system.score_column"]
    assert "no column “Theirs”" in found.message.text
    table = bank.customers().rename(columns={"late": "DELINQ", "income": "INC"})
    model = bank.model(lambda rows: rows["DELINQ"].to_numpy() - 1.0, columns=("INC", "DELINQ"))
    decider = bank.ready(bank.LEAST + 'features.INC.label = "Income"', model, table)[0]
    (found,) = PolicyProof(decider=decider, total=0).concerns
    assert (found.key, *found.message.values["names"]) == ("features.DELINQ.label", "DELINQ")


@pytest.mark.slow
def test_changed_outcomes_are_listed_first_and_only_the_reasons_that_differ():
    old = 'adverse_class = "bad"\ncutoff = 0.5\nid_column = "Customer ID"\n'
    new = old.replace("0.5", "0.3") + 'features.income.reason_low = "Low pay"'
    proof = checked(new, old)[0][-1]
    rows = changed_rows(proof, brief=True).rows
    kinds = [proof.rows[row[0]].change for row in rows]
    assert kinds == sorted(kinds)
    assert {*kinds} == {"outcome", "wording"}
    assert rows[-1][-1] == "Low pay"
