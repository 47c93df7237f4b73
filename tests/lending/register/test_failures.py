"""Killed, out of room, shut out or side by side: nothing that was confirmed is lost."""

import multiprocessing
import os
import random
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.lending.register.branch import filled, inspected, work
from tests.platforms import WINDOWS
from xai_desktop.errors import XaiError
from xai_desktop.lending.register import database
from xai_desktop.lending.register.store import Register
from xai_desktop.paths import user_folder

pytestmark = pytest.mark.slow
NOBODY = 65534


@pytest.fixture
def path(tmp_path):
    return tmp_path / "register.sqlite"


@pytest.fixture
def forks():
    if WINDOWS:
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "tests.lending.register.writers"])
    return context


@pytest.fixture
def start(forks):
    from tests.lending.register import writers

    started = []

    def start(job, *arguments):
        ours, theirs = forks.Pipe(duplex=False)
        given = (getattr(writers, job), str(user_folder()), theirs, *arguments)
        started.append(forks.Process(target=writers.run, args=given))
        started[-1].start()
        theirs.close()
        return started[-1], ours

    yield start
    for process in started:
        process.kill()
        process.join()


def assert_holds(path, confirmed):
    found = inspected(path)
    assert (found.fault, found.notices) == (None, ())
    assert set(confirmed) <= {(entry.number, entry.hash) for entry in Register(path).entries()}
    assert list(path.parent.glob("*.sqlite")) == [path]


def test_a_writer_that_is_killed_loses_nothing_that_it_confirmed(path, start):
    chance, confirmed, mid_write = random.Random(0), [], 0
    journal = path.with_name(f"{path.name}-journal")
    turns = 16 if WINDOWS else 40  # there each process imports everything anew
    for turn in range(turns):
        process, pipe = start("write_for_ever", path, f"K{turn}")
        for _ in range(1 + turn % 3):
            confirmed += pipe.recv()
        time.sleep(chance.uniform(0, 0.03))
        while turn % 2 and not journal.exists() and process.is_alive():
            time.sleep(0.0002)
        time.sleep(chance.uniform(0, 0.002))
        process.kill()
        process.join()
        assert process.exitcode == (-15 if WINDOWS else -9)
        mid_write += journal.exists()
        with suppress(EOFError, BrokenPipeError):
            while True:
                confirmed += pipe.recv()
        letters = [entry for entry in Register(path).entries() if entry.kind == "letter"]
        assert len(letters) % 3 == 0
        assert set(confirmed) <= {(entry.number, entry.hash) for entry in letters}
    assert mid_write > turns // 8
    assert_holds(path, confirmed)


def test_processes_that_begin_and_add_at_once_make_one_chain(path, start, forks):
    barrier = forks.Barrier(3)
    pipes = [start("write_some", path, name, barrier)[1] for name in "ABC"]
    while not all(pipe.poll(0.2) for pipe in pipes):
        if path.exists():
            assert inspected(Register(path).path).fault is None
    confirmed = [each for pipe in pipes for each in pipe.recv()]
    assert sorted(number for number, _ in confirmed) == list(range(1, 73))
    assert Register(path).latest("/shared").name == "36"
    assert_holds(path, confirmed)


@pytest.mark.skipif(WINDOWS, reason="Windows has no limit on the size of a process's files")
@pytest.mark.parametrize("room", [0, 5000, 30_000, 200_000])
def test_a_full_disk_is_told_and_work_goes_on_once_there_is_room(path, start, room):
    register = filled(path)
    register.backup(path.with_name("backup"))
    confirmed, messages = start("fill_the_disk", path, room)[1].recv()
    assert "is full" in messages[0]
    assert "could not be written" in messages[1]
    assert register.add("decision", work("N-9")).number == 6 + len(confirmed)
    assert_holds(path, confirmed)
    backup = inspected(path.with_name("backup"))
    assert (backup.total, backup.fault) == (5, None)
    assert len(list(path.parent.iterdir())) == 2


@pytest.mark.parametrize("hold", ["BEGIN EXCLUSIVE", "BEGIN; SELECT * FROM head"])
def test_a_register_that_another_program_holds_is_told(path, monkeypatch, hold):
    register = filled(path)
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    with closing(sqlite3.connect(path)) as other:
        other.executescript(hold)
        with pytest.raises(XaiError, match="in use by another"):
            register.add("decision", work("N-9"))
    assert register.add("decision", work("N-9")).number == 6
    assert_holds(path, [])


@pytest.mark.skipif(not WINDOWS, reason="only Windows has a read-only attribute")
def test_a_register_that_is_marked_read_only_can_be_read_and_not_added_to(path):
    register = filled(path)
    before = path.read_bytes()
    path.chmod(0o444)
    with suppress(PermissionError), path.open("r+b"):
        pytest.skip("Wine, run by root, writes to a read-only file")
    assert_holds(path, [])
    with pytest.raises(XaiError, match="read-only"):
        register.add("decision", work("N-9"))
    assert path.read_bytes() == before


@pytest.mark.skipif(WINDOWS, reason="Windows has no user IDs, and no mode for a folder")
@pytest.mark.parametrize("locked", ["register.sqlite", "."])
def test_a_read_only_register_can_be_read_and_not_added_to(monkeypatch, locked):
    with tempfile.TemporaryDirectory() as name:
        folder, user = Path(name), os.geteuid()
        monkeypatch.setenv("XAI_DESKTOP_HOME", str(folder / "home"))
        register = filled(folder / "register.sqlite")
        before = register.path.read_bytes()
        for each in (folder, *folder.rglob("*")):
            each.chmod(0o777)
        (folder / locked).chmod(0o555)
        os.seteuid(user or NOBODY)  # root may write anywhere
        try:
            assert_holds(register.path, [])
            with pytest.raises(XaiError, match="read-only"):
                register.add("decision", work("N-9"))
        finally:
            os.seteuid(user)
        assert register.path.read_bytes() == before
