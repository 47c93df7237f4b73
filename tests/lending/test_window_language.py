"""The window's language changes what the officer reads, and nothing that is sent or stored."""

import json
from dataclasses import replace

import pytest

from tests.languages import install_bracketed
from tests.lending import bank, desk, letters
from tests.lending.audit import laptops
from tests.lending.register.branch import inspected
from xai_desktop.engine.steps import last
from xai_desktop.language import use_language
from xai_desktop.lending.batch import BatchOrder, batch_steps
from xai_desktop.lending.decision import Review
from xai_desktop.lending.inputs import input_rules
from xai_desktop.lending.package.archive import members_of
from xai_desktop.lending.policy import Feature
from xai_desktop.lending.record import casework_to_dict, decision_record, read_record, recompute
from xai_desktop.lending.register.store import Register
from xai_desktop.lending.review import review_faults
from xai_desktop.lending.screen_words import ScreenWords, for_screen
from xai_desktop.lending.templates import read_template

SIGNED = {"reviewer": "Officer 1", "signed": "2026-03-04T10:00:00+00:00"}


def german():
    install_bracketed("de")


def english():
    use_language(["en"])


def under_both(make):
    before = make()
    german()
    return before, make()


def test_a_letter_is_the_same_in_every_window():
    def written():
        letters._decision.cache_clear()
        return [
            letters.letter(outcome, template, who={"language": language}).to_dict()
            for outcome in letters.OUTCOMES
            for template in ("plain", "us", "eu")
            for language in ("en", "de", "fr")
        ]

    before, after = under_both(written)
    assert after == before
    assert "⟦" not in str(after)


@pytest.mark.parametrize("policy", [bank.FULL, bank.LEAST])
def test_a_record_is_the_same_and_verifies_in_every_window(policy):
    values = bank.WEAK | {"income": None, "amount": 1_234_500}
    who = {"reference": "N-1", "language": "es", "co_name": "Customer 2"}

    def recorded():
        work = bank.casework(values, policy, template="us", who=who)
        return json.dumps([decision_record(work), work.decision.to_dict(), work.policy.to_toml()])

    before, after = under_both(recorded)
    assert after == before
    record = json.loads(before)[0]
    assert recompute(record, bank.model()) == []
    assert json.dumps(decision_record(read_record(record))) == json.dumps(record)


def test_a_batch_is_the_same_in_every_window():
    def decided():
        decider, applicants = bank.ready(table=bank.customers(12))
        batch = last(batch_steps(decider, applicants, read_template("plain"), BatchOrder()))
        return [casework_to_dict(each.work) for each in batch.items]

    before, after = under_both(decided)
    assert before
    assert after == before


@pytest.mark.parametrize("order", [(german, english), (english, german)])
def test_an_entry_checks_and_audits_in_another_language(tmp_path, order):
    first, second = order
    first()
    package, applicants = laptops.packaged(tmp_path)
    register = Register(tmp_path / "register.sqlite")
    works = [laptops.served(package, applicants.at(row), **SIGNED) for row in range(8)]
    assert "declined" in [work.outcome for work in works]
    for work in works:
        laptops.enter(register, "2026-03-04", work, package=package)
    second()
    assert inspected(register.path).fault is None
    assert [each.result for each in laptops.audited(register).rechecks] == ["agrees"] * 8
    for row, work in enumerate(works):
        again, stored = (
            laptops.served(package, applicants.at(row), **SIGNED),
            register.casework(row + 1),
        )
        assert (stored.decision, stored.letter) == (again.decision, again.letter)
        assert again.letter == work.letter


def test_a_package_has_the_same_content_in_every_window(tmp_path_factory):
    def content():
        package, _ = laptops.packaged(tmp_path_factory.mktemp("office"))
        return json.loads(members_of(package.content)["package.json"])["content"]

    before, after = under_both(content)
    assert after == before


def test_the_officer_reads_the_windows_language():
    values = bank.WEAK | {"income": None, "amount": 1_234_500, "ratio": 0.625}
    work = bank.casework(values, bank.LEAST, who={"reference": "N-1", "language": "es"})
    assert for_screen(work.decision, work.policy) == work.decision
    german()
    shown = for_screen(work.decision, work.policy)
    wanted = {"income": "⟦not provided⟧", "amount": "1.234.500", "ratio": "0,625"}
    assert {name: shown.fact(name).shown for name in wanted} == wanted
    assert shown.reasons[0].text == "⟦Amount: higher than for most comparable applicants⟧"
    assert any("“Amount: 1.234.500”" in each.text for each in shown.notices)
    assert "⟦the reviewer's name⟧" in map(str, work.letter.needs)
    assert work.letter.remarks[0].startswith("⟦The shipped")


def test_a_currency_stands_where_the_language_puts_it():
    own = replace(bank.ready(bank.LEAST)[0].policy, features={"amount": Feature(prefix="$")})
    assert ScreenWords(own).value("amount", -2500, "−$2,500") == "−$2,500"
    german()
    assert ScreenWords(own).value("amount", -2500, "−$2,500") == "−2.500\u00a0$"


def test_a_lenders_own_names_and_units_keep_their_marks():
    own = replace(
        bank.ready(bank.LEAST)[0].policy,
        features={"amount": Feature(prefix="Rs. ", unit="p.a.", names={"1": "über 1.000"})},
    )
    german()
    words = ScreenWords(own)
    assert words.value("amount", 1, "über 1.000") == "über 1.000"
    assert words.value("amount", 1234.5, "Rs. 1,234.5\u00a0p.a.") == "Rs. 1.234,5\u00a0p.a."


def test_a_value_in_its_field_reads_back_as_itself():
    german()
    rules = input_rules(desk.decider())
    assert rules["value"].typed_text(123_456.5) == "123456,5"
    for name, value in [("value", 123_456.5), ("loan", 25_000), ("share", 0.125)]:
        for text in (rules[name].typed_text(value), rules[name].words(value)):
            assert rules[name].read(text).value == value
    assert rules["insured"].read(rules["insured"].words(True)).value is True


def test_a_days_file_is_read_alike_in_every_window(tmp_path):
    def read():
        day = desk.read(tmp_path / "day.csv", f"{desk.HEADER}\n{desk.LINE}\n")
        return day.at(0).inputs, day.faults(0)

    assert under_both(read) == ((desk.ONE, {}),) * 2


def test_a_review_may_be_typed_in_chinese():
    work = bank.casework()

    def faults(**typed):
        return set(review_faults(work.policy, work.decision, Review(**typed)))

    assert faults(reason="申请人已怀孕") == {"reason"}
    assert faults(reason="收入证明无法核实", bureau_date="2025年3月1日") == set()
    assert faults(bureau_date="2025年2月30日") == {"bureau_date"}
