import random
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import pytest

from tests.lending import bank
from tests.lending.audit.laptops import audited, enter, on, said
from tests.lending.register.branch import work
from xai_desktop.errors import XaiError
from xai_desktop.lending.audit.period import Period, usual_periods
from xai_desktop.lending.audit.tally import OWN_REASON, nameless
from xai_desktop.lending.register.store import Register

MARCH = {"start": "2026-03-01", "end": "2026-03-31"}
APRIL = {"start": "2026-04-01", "end": "2026-04-30"}


@pytest.fixture
def register(tmp_path):
    return Register(tmp_path / "r.sqlite")


def lateness(audit):
    return [(it.filed.entry.reference, it.is_unsent, it.days) for it in audit.tally.late]


def test_a_period_has_both_of_its_days_by_the_laptops_own_clock(register):
    enter(register, "2026-02-28", work("before"), time="23:59:59-08:00")
    enter(register, "2026-03-01", work("first"), time="00:00:00+09:00")
    enter(register, "2026-03-31", work("last"), time="23:59:59-08:00")
    enter(register, "2026-04-01", work("after"), time="00:00:00+09:00")
    assert [it.entry.reference for it in audited(register, **MARCH).tally.finals] == [
        "first",
        "last",
    ]


def test_usual_periods_cross_the_years_end():
    found = {name: str(each) for name, each in usual_periods(date(2028, 1, 15)).items()}
    assert found["Last month"] == "2027-12-01 to 2027-12-31"
    assert found["Last quarter"] == "2027-10-01 to 2027-12-31"
    assert str(usual_periods(date(2028, 3, 31))["Last month"]) == "2028-02-01 to 2028-02-29"
    with pytest.raises(XaiError, match="after its end"):
        Period(date(2026, 2, 1), date(2026, 1, 1))


def test_a_notice_is_unsent_in_one_period_and_late_in_the_next(register):
    for reference in ("prompt", "late", "never"):  # all due on 31 March
        enter(register, "2026-03-01", work(reference))
    enter(register, "2026-03-02", work("not yet"))
    enter(register, "2026-03-31", work("prompt", issued=True))
    enter(register, "2026-04-01", work("not yet", issued=True))
    enter(register, "2026-04-03", work("late", issued=True))
    enter(register, "2026-04-20", work("prompt", issued=True))  # printed again
    march = audited(register, **MARCH)
    assert lateness(march) == [("late", True, 1), ("never", True, 1)]
    assert [each.sent for each in march.tally.late] == [date(2026, 4, 3), None]
    assert lateness(audited(register, **APRIL)) == [("late", False, 3), ("never", True, 30)]


def test_a_notice_is_not_overdue_on_its_last_day(register):
    enter(register, "2026-03-01", work())
    assert lateness(audited(register, today="2026-03-31")) == []
    assert lateness(audited(register, today="2026-04-01")) == [("N-1", True, 1)]
    assert lateness(audited(register, start="2026-05-01", today="2026-04-01")) == []


def test_a_referrals_letter_does_not_stop_the_clock(register):
    enter(register, "2026-03-01", work(issued=True, review={"override": "referred"}))
    audit = audited(register, **APRIL)
    assert lateness(audit) == [("N-1", True, 30)]
    assert [each.since for each in audit.tally.waiting] == [date(2026, 3, 1)]
    assert audit.tally.finals == []


@pytest.mark.slow
def test_an_erasure_hides_no_late_notice_and_ends_the_wait(register):
    cases = [enter(register, "2026-03-01", work(each)).case for each in ("soon", "after", "sent")]
    with on("2026-03-10"):
        register.erase(cases[0], "Officer 2")
    enter(register, "2026-04-02", work("sent", issued=True))
    with on("2026-04-05"):
        register.erase(cases[1], "Officer 2"), register.erase(cases[2], "Officer 2")
    april = audited(register, **APRIL)
    assert lateness(april) == [("", True, 5), ("", False, 2)]
    assert (len(april.tally.erasures), april.tally.outcomes) == (2, {"declined": 1})
    assert lateness(audited(register, start="2026-05-01")) == []


def test_an_override_counts_once_with_its_last_note_and_no_name(register):
    enter(register, "2026-03-01", work(name="Ana Ñandú"))
    for note, officer in (("To ask", "login"), ("ana ñandú's father pays; Ana agrees", "O 2")):
        review, issued = {"override": "approved", "note": note}, officer == "O 2"
        enter(register, "2026-03-02", work(name="Ana Ñandú", review=review, issued=issued), officer)
    [made] = audited(register).tally.overrides
    assert (made.officer, made.filed.label, made.stands) == ("O 2", "2", True)
    assert made.note == "[name]'s father pays; [name] agrees"
    assert nameless("Banana (x)", work(name="Ana (x")) == "Banana (x)"


def test_a_correction_is_set_against_an_entry_before_the_period(register):
    enter(register, "2026-02-01", work())
    fixed = work(name="Customer 2", strong=True, issued=True)  # in one entry with its letter
    enter(register, "2026-03-01", fixed)
    tally = audited(register, **MARCH).tally
    [made] = tally.corrections
    assert (made.before, tally.outcomes, tally.carried) == ("declined", {"approved": 1}, 1)
    assert ("Yearly income", "$36,000", "$80,000", False) in made.amendments
    assert ("Name", "", "", True) in made.amendments


def test_a_row_that_was_corrected_before_its_first_decision_is_listed_once(register):
    for day, each in (("2026-03-01", work()), ("2026-03-02", work(issued=True))):
        enter(register, day, replace(each, applicant=replace(each.applicant, row=None, corrects=4)))
    [made] = audited(register).tally.corrections
    assert (made.is_first, made.filed.day) == (True, date(2026, 3, 1))


def test_a_change_that_rounding_would_hide_is_shown(register):
    enter(register, "2026-03-01", work())
    enter(register, "2026-03-01", work(inputs=bank.WEAK | {"income": 36_000.25}))
    [change] = audited(register).tally.corrections[0].amendments
    assert change.before != change.after


def test_an_empty_period_gets_no_clean_verdict_on_decisions(register):
    audit = audited(register)
    assert len(said(audit, "good")) == 1  # of the chain alone
    assert said(audit, "muted") == ["No decision was entered in this period."]


@pytest.mark.parametrize("seed", [0, *(pytest.param(it, marks=pytest.mark.slow) for it in (1, 2))])
def test_the_counts_agree_with_a_plain_tally(register, seed):
    chance, first = random.Random(seed), date(2026, 1, 20)
    diary, state = [], {}  # rows of (day, ID, officer, strong, override, signed, own reason)
    for offset in sorted(chance.choices(range(100), k=150 if seed else 40)):
        reference = f"N-{chance.randrange(40 if seed else 12)}"
        strong, override = state.get(reference, (chance.random() < 0.5, ""))
        move = chance.choice(["look", "correct", "override", "sign", "sign"])
        if move == "correct":
            strong, override = not strong, ""
        elif move == "override":
            override = (
                ""
                if override
                else chance.choice(["referred", "declined" if strong else "approved"])
            )
        state[reference] = strong, override
        officer, own = f"Officer {chance.randrange(3)}", "Own" * (override == "declined")
        diary.append(
            (first + timedelta(offset), reference, officer, strong, override, move == "sign", own)
        )
    for day, reference, officer, strong, override, signed, own in diary:
        review = {"override": override, "reason": own}
        enter(register, day, work(reference, strong=strong, issued=signed, review=review), officer)
    start, end = date(2026, 3, 1), date(2026, 3, 31)

    # Day by day, as a clerk would keep it.
    due, stands, owed, touched, late = {}, {}, {}, set(), Counter()
    overrides, unsigned, corrections = [], {}, 0
    for day, reference, officer, strong, override, signed, _ in diary:
        if day > end:
            break
        outcome = override or ("approved" if strong else "declined")
        due.setdefault(reference, day + timedelta(30))
        was = stands.get(reference)
        sends = signed and outcome != "referred"
        if day >= start:
            touched.add(reference)
            corrections += bool(was and was[0] != strong)
            if not was or was[:2] != (strong, override):
                unsigned.pop(reference, None)
                if override:
                    unsigned[reference] = len(overrides)
                    overrides.append(officer)
            if signed and reference in unsigned:
                overrides[unsigned.pop(reference)] = officer
            is_new = owed.get(reference, True) or was[2] != outcome
            late[reference] += sends and is_new and day > due[reference]
        stands[reference] = strong, override, outcome
        # What the customer has been told is not owed again for being looked at again.
        owed[reference] = not sends and (was != stands[reference] or owed[reference])

    audit = audited(register, **MARCH)
    tally = audit.tally
    assert tally.outcomes == Counter(stands[each][2] for each in touched)
    assert len(audit.rechecks) == sum(start <= row[0] <= end for row in diary)
    assert Counter(each.officer for each in tally.overrides) == Counter(overrides)
    assert len(tally.corrections) == corrections
    found = Counter((each.filed.entry.reference, each.is_unsent) for each in tally.late)
    expected = Counter({(each, False): count for each, count in late.items()})
    expected += Counter((each, True) for each in owed if owed[each] and due[each] <= end)
    assert found == expected
    assert found
    waiting = {each for each in stands if stands[each][2] == "referred"}
    assert {each.filed.entry.reference for each in tally.waiting} == waiting
    reasons = Counter()
    for strong, _, outcome in map(stands.get, touched):
        if outcome == "declined":
            reasons.update([OWN_REASON] if strong else [it.text for it in work().decision.reasons])
    assert {text: its.applications for text, its in tally.reasons.items()} == reasons
    assert [text for _, text in tally.own_reasons] == ["Own"] * reasons[OWN_REASON]


@pytest.mark.slow
def test_approvals_are_counted_by_tier(register):
    policy = bank.FULL + '[[tiers]]\nname = "A"\nbelow = 0.2\n[[tiers]]\nname = "B"\nbelow = 0.5\n'
    for reference, values in (("1", bank.STRONG), ("2", bank.STRONG), ("3", bank.WEAK)):
        made = bank.casework(values, policy, who={"reference": reference})
        enter(
            register, "2026-03-01", replace(made, review=replace(made.review, override="approved"))
        )
    assert bank.risk(bank.STRONG) < 0.2
    assert audited(register).tally.tiers == {"A": 2, "": 1}


def test_a_letter_stands_when_its_decision_is_made_again(register):
    enter(register, "2026-03-01", work(issued=True))
    enter(register, "2026-03-02", work())
    audit = audited(register, today="2026-06-01")
    assert (lateness(audit), [it.entry.issued for it in audit.tally.finals]) == ([], [True])
    assert [each.has_letter for each in register.entries()] == [True, True]
