"""What the processes of test_failures.py do. Each tells of an entry once it is confirmed."""

import os
from itertools import count

from tests.lending.register.branch import work
from xai_desktop.errors import XaiError
from xai_desktop.lending.record import casework_from_dict, casework_to_dict
from xai_desktop.lending.register.chain import Link
from xai_desktop.lending.register.store import CaseMovedOnError, Register

# What is slow the first time is done once, before the processes fork.
casework_from_dict(casework_to_dict(work()), work().policy, work().comparison)
assert work().comparison.sha256
assert Link(0, 0, "", "{}", "", "", "{}").entry() is None


def run(job, home, *arguments):
    os.environ["XAI_DESKTOP_HOME"] = home
    job(*arguments)


def write_for_ever(pipe, path, name):
    pipe.send([])
    register = Register(path)
    for at in count():
        batch = [("letter", work(f"{name}-{at}-{n}", issued=True)) for n in range(3)]
        added = register.add_all(batch)
        pipe.send([(entry.number, entry.hash) for entry in added])
        if at % 2:
            register.erase(added[0].case, "Officer 1")


def write_some(pipe, path, name, barrier):
    """Each also counts up in one shared application, from what it last saw of it."""
    barrier.wait()
    register, added = Register(path), []
    for at in range(12):
        added.append(register.add("decision", work(f"{name}-{at}")))
        while True:
            seen = register.latest("/shared")
            following = work("shared", str(int(seen.name) + 1 if seen else 1))
            try:
                added.append(
                    register.add("correction", following, after=seen.number if seen else 0)
                )
                break
            except CaseMovedOnError:
                pass
    pipe.send([(entry.number, entry.hash) for entry in added])


def fill_the_disk(pipe, path, room):
    import resource  # which Windows lacks

    register, added, messages = Register(path), [], []
    limit = path.stat().st_size + room
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        for at in range(1000):
            added.append(register.add("decision", work(f"F-{room}-{at}")))
    except XaiError as error:
        messages.append(str(error))
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    try:
        register.backup(path.with_name("backup"))
    except XaiError as error:
        messages.append(str(error))
    pipe.send(([(entry.number, entry.hash) for entry in added], messages))
