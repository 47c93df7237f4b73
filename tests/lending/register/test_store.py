"""What goes into the register comes out again, and a file that is not one is left alone."""

import hashlib
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.lending.register.branch import LOGO, filled, inspected, sql, work
from tests.platforms import WINDOWS
from xai_desktop.errors import XaiError
from xai_desktop.lending.register import adding
from xai_desktop.lending.register.store import CaseMovedOnError, Register, kind_of
from xai_desktop.paths import user_folder


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a register #1?%20é.sqlite".replace("?", "&" if WINDOWS else "?")


@pytest.fixture
def on_day(monkeypatch):
    return lambda day: monkeypatch.setattr(adding, "timestamp", lambda: f"{day}T09:00:00+01:00")


def numbers(entries):
    return [entry.number for entry in entries]


@pytest.mark.parametrize(
    "name", ['Zoë "O\'Neil" <b>', "王小明", "a\0b\r\n\ud800", "x" * 100_000, ""], ids=range(5)
)
def test_the_casework_comes_back_as_it_went_in(path, name):
    given = work(f"N-{name[:9]}", name, issued=True, address="1 Test Road\nTown", co_name="Two")
    entry = Register(path).add("letter", given, "Officer 1")
    again = Register(path, create=False)
    found = again.casework(entry.number)
    for part in ("letter", "applicant", "decision", "review", "policy", "package"):
        assert getattr(found, part) == getattr(given, part)
    assert found.comparison.to_dict() == given.comparison.to_dict()
    assert again.latest(given.applicant.key) == entry
    assert (entry.name, entry.officer, entry.issued) == (name, "Officer 1", True)
    assert inspected(path).fault is None
    assert list(path.parent.iterdir()) == [path]


def test_a_correction_keeps_the_original_beside_it(path):
    register = filled(path, 2)
    entry = register.add("correction", work(" n-1 ", "Customer One"))
    assert (entry.number, entry.case) == (3, 1)
    assert [each.name for each in register.history(1)] == ["Customer 1", "Customer One"]
    assert register.casework(1).applicant.name == "Customer 1"
    assert numbers(register.find("")) == [3, 2]
    assert numbers(register.entries(text="one")) == [1, 3]


def test_applications_with_no_id_are_never_taken_for_one_another(path):
    register = Register(path)
    added = [register.add("decision", work("", name)) for name in ("Customer 1", "Customer 2")]
    assert [entry.case for entry in added] == [1, 2]
    assert register.latest(work("").applicant.key) is None
    assert inspected(path).fault is None


def test_what_entries_share_is_stored_once(path):
    register = filled(path, 5)
    assert sql(path, "SELECT kind FROM shared") == [("comparison",), ("logo",), ("policy",)]
    assert not sql(path, "SELECT 1 FROM personal WHERE instr(casework, ?)", LOGO[:40])
    group = work().comparison
    assert register.comparison(group.sha256).to_dict() == group.to_dict()
    assert register.comparison("0" * 64) is None


def test_a_second_window_cannot_add_over_what_it_has_not_seen(path):
    one, other = filled(path, 1), Register(path)
    one.add("correction", work(name="First"), after=1)
    for stale in (0, 1):
        with pytest.raises(CaseMovedOnError, match="another window"):
            other.add("correction", work(name="Second"), after=stale)
    one.erase(1, "Officer 1")
    with pytest.raises(CaseMovedOnError):
        other.add("correction", work(name="Second"), after=2)
    assert other.add("decision", work(), after=0).case == 4


def test_a_batch_goes_in_whole_or_not_at_all(path):
    register = filled(path, 1)
    before = path.read_bytes()
    with pytest.raises(CaseMovedOnError):
        register.add_all([("letter", work("N-2")), ("letter", work("N-1"))], after=[0, 0])
    with pytest.raises(ValueError, match="kind"):
        register.add_all([("reprint", work("N-2")), ("letter", work("N-3"))])
    assert register.add_all([]) == []
    assert path.read_bytes() == before


def test_a_notice_is_due_from_the_first_entry_until_a_letter_is_issued(path, on_day):
    register = Register(path)
    on_day("2026-03-01")
    register.add("decision", work("A"))
    register.add("decision", work("B", date="2026-02-10"))
    on_day("2026-03-20")
    register.add("correction", work("A", "Corrected"))
    assert [(it.number, it.due) for it in register.due()] == [(2, "2026-03-12"), (3, "2026-03-31")]
    on_day("2026-03-31")
    in_time = register.add("letter", work("A", issued=True))
    late = register.add("letter", work("B", date="2026-02-10", issued=True))
    assert (in_time.received, in_time.deadline) == ("2026-03-01", "2026-03-31")
    assert (late.deadline, late.at[:10]) == ("2026-03-12", "2026-03-31")
    assert register.due() == []
    day = date(2026, 3, 20)
    assert numbers(register.entries(day, day)) == [3]
    assert numbers(register.entries(end=day - timedelta(1))) == [1, 2]


def test_deciding_again_after_the_letter_owes_no_second_notice(path):
    register = Register(path)
    register.add("letter", work(issued=True))
    assert not any(register.add("decision", work()).due for _ in range(2))
    assert register.add("decision", work(inputs={**work().applicant.inputs, "late": 2})).due
    assert inspected(path).fault is None


def test_a_referral_waits_and_stays_due_until_it_is_decided(path):
    register = filled(path, 2)
    register.add("letter", work("N-2", issued=True, review={"override": "referred"}))
    assert (numbers(register.waiting()), numbers(register.due())) == ([3], [1, 3])
    entry = register.add("letter", work("N-2", issued=True, review={"override": "approved"}))
    assert (entry.outcome, entry.assessed) == ("approved", "declined")
    assert (register.waiting(), numbers(register.due())) == ([], [1])


def test_the_kind_of_an_entry_follows_from_what_changed():
    first, overridden = work(), work(review={"override": "approved"})
    assert kind_of(first, None) == kind_of(work(row=7), first) == "decision"
    assert kind_of(work(name="Other"), first) == "correction"
    assert kind_of(overridden, first) == kind_of(first, overridden) == "override"
    assert kind_of(work(issued=True), first) == "letter"
    assert kind_of(replace(work(issued=True), letter=first.letter), first) == "decision"


def test_threads_may_share_a_register(path):
    register = Register(path)
    with ThreadPoolExecutor(4) as pool:
        added = pool.map(lambda it: register.add("decision", it), [work(f"{n}") for n in range(12)])
    assert sorted(numbers(added)) == list(range(1, 13))
    assert inspected(path).fault is None


def test_an_auditor_can_check_it_from_the_documented_format(path):
    filled(path, 3)

    def sha256(text):
        return hashlib.sha256(text.encode()).hexdigest()

    def verify(signer, signature, words):
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signer))
        key.verify(bytes.fromhex(signature), f"xai-desktop register {words}".encode())

    [(register, count, end, signer, signature)] = sql(path, "SELECT * FROM head")
    verify(signer, signature, f"head {register} {count} {end}")
    previous = register
    query = "SELECT facts, hash, signature, person, casework FROM entries NATURAL JOIN personal"
    for text, own, signature, person, casework in sql(path, query):
        facts = json.loads(text)
        assert (sha256(text), facts["previous"]) == (own, previous)
        assert (sha256(person), sha256(casework)) == (facts["person"], facts["casework"])
        verify(facts["signer"], signature, f"entry {own}")
        previous = own
    assert (count, end) == (3, previous)


def test_reading_changes_and_makes_no_file(path, monkeypatch, tmp_path_factory):
    filled(path)
    monkeypatch.setenv("XAI_DESKTOP_HOME", str(tmp_path_factory.mktemp("auditor")))
    before = (path.read_bytes(), path.stat().st_mtime_ns)
    register = Register(path, create=False)
    assert len(register.find("cust")) == len(list(register.entries())) == register.last() == 5
    assert register.casework(2).applicant.reference == "N-2"
    assert inspected(path).fault is None
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert [*path.parent.iterdir(), *user_folder().iterdir()] == [path]


def other_database(path):
    sql(path, "CREATE TABLE customers (name)")


def newer(path):
    filled(path, 1)
    sql(path, "PRAGMA user_version = 2")


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.write_text("ID,Name\n1,Customer 1\n"), "not a register"),
        (lambda path: path.write_text("x"), "not a register"),
        (other_database, "not a register"),
        (newer, "format 2"),
    ],
)
def test_another_file_is_refused_and_left_alone(path, make, words, create):
    make(path)
    before = path.read_bytes()
    with pytest.raises(XaiError, match=words):
        Register(path, create)
    assert path.read_bytes() == before


def test_a_missing_register_is_not_made_again_unasked(path):
    with pytest.raises(XaiError, match="no register"):
        Register(path, create=False)
    with pytest.raises(XaiError, match="a folder"):
        Register(path.parent)
    with pytest.raises(XaiError, match="cannot be opened"):
        Register(path / "below")
    register = filled(path, 1)
    path.unlink()
    with pytest.raises(XaiError, match="cannot be opened"):
        register.add("decision", work())
    assert not path.exists()


def test_an_auditors_tool_may_tidy_the_file(path):
    register = filled(path)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("ANALYZE; VACUUM; PRAGMA journal_mode = WAL")
    register.add("decision", work("N-9"))
    assert sql(path, "PRAGMA journal_mode") == [("delete",)]
    assert inspected(path).fault is None
