from dataclasses import replace

from tests.lending import bank
from xai_desktop.lending.caseload import Caseload
from xai_desktop.lending.decision import Review

SIGNED = {"reviewer": "Officer 1", "signed": "2026-03-04T10:00:00+00:00"}


def fresh(work, **applicant):
    who = replace(work.applicant, **applicant)
    return replace(work, applicant=who, review=Review(), letter=None)


def test_a_review_never_passes_to_other_values_or_another_person():
    for who in ({"reference": ""}, {"reference": "C-7000", "corrects": 0}):
        caseload, work = Caseload(), bank.casework(who=who, reason="Papers", **SIGNED)
        caseload = caseload.keeping(work)
        assert caseload.resumed(fresh(work)) is work
        for change in ({"name": "Another"}, {"inputs": bank.STRONG}):
            assert caseload.resumed(fresh(work, **change)).review == Review()


def test_a_new_policy_brings_its_own_columns_and_spares_what_was_typed():
    caseload, work = Caseload(), bank.casework(who={"row": 0, "address": "Typed"}, **SIGNED)
    caseload = caseload.keeping(work, {"address": "Typed"})
    resumed = caseload.resumed(fresh(work, name="From the file", address="From the file"))
    assert (resumed.applicant.name, resumed.applicant.address) == ("From the file", "Typed")
    assert (resumed.review, resumed.letter) == (Review(reviewer="Officer 1"), None)


def test_signing_all_letters_takes_in_typed_details_and_leaves_an_override_unsigned():
    decider, applicants = bank.ready()
    caseload = Caseload()
    caseload = caseload.keeping(
        bank.casework(who={"row": 0}, bureau_score="600"), {"name": "Typed"}
    )
    caseload = caseload.keeping(bank.casework(who={"row": 1}, override="approved"))
    caseload = caseload.keeping(bank.casework())
    found = caseload.for_mailing(applicants, decider.policy, Review(**SIGNED))
    assert found == {
        0: (replace(applicants.at(0), name="Typed"), Review(bureau_score="600", **SIGNED)),
        1: (applicants.at(1), Review(override="approved")),
    }
