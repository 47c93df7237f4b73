import itertools
import threading
import time

import pytest

from xai_desktop.ui.runner import Runner


@pytest.fixture
def runner(qapp):
    runner = Runner()
    yield runner
    runner.close()


def test_a_replaced_job_never_reports_even_if_it_has_finished(runner, qtbot):
    seen, finished = [], threading.Event()
    runner.call("job", finished.set, seen.append, seen.append)
    assert finished.wait(5)
    runner.call("job", lambda: "new", seen.append, seen.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert seen == ["new"]


def test_the_last_snapshot_always_arrives(runner, qtbot):
    seen = []
    runner.stream("job", lambda: iter(range(5000)), seen.append, seen.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert seen[-1] == 4999
    assert seen == sorted(seen)
    assert len(seen) < 5000


def test_an_urgent_job_overtakes_endless_ones_which_share_the_worker(runner, qtbot):
    seen = {}
    for key in "ab":
        runner.stream(key, itertools.count, lambda n, key=key: seen.update({key: n}), print, 1)
    qtbot.waitUntil(lambda: len(seen) == 2)
    runner.stream("urgent", lambda: iter(range(50)), lambda n: seen.update(urgent=n), print, 0)
    qtbot.waitUntil(lambda: seen.get("urgent") == 49)
    assert runner.running("a")


@pytest.mark.parametrize("error", [RuntimeError("x"), SystemExit(1)])
def test_errors_are_reported_and_the_worker_lives_on(runner, qtbot, error):
    def fail():
        raise error

    results, errors = [], []
    runner.call("bad", fail, results.append, errors.append)
    runner.call("good", lambda: 1, results.append, errors.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert (results, errors) == ([1], [error])


def test_a_stuck_job_holds_up_neither_later_work_nor_closing(runner, qtbot):
    stuck, release, seen = threading.Event(), threading.Event(), []
    runner.call("job", lambda: stuck.set() or release.wait(60), seen.append, seen.append)
    assert stuck.wait(5)
    runner.reset()
    runner.call("job", lambda: "later", seen.append, seen.append)
    qtbot.waitUntil(lambda: seen == ["later"])
    began = time.monotonic()
    runner.close(patience=0.05)
    assert time.monotonic() - began < 30
    release.set()


def test_what_a_cancelled_job_holds_is_freed_on_the_gui_thread(runner, qtbot):
    began, release, freed_on = threading.Event(), threading.Event(), []

    class Dialog:
        def work(self):
            began.set()
            release.wait(60)

        def __del__(self):
            freed_on.append(threading.current_thread())

    runner.call("job", Dialog().work, print, print)
    assert began.wait(5)
    runner.cancel("job")
    release.set()
    runner.call("next", lambda: 1, lambda _: None, print)
    qtbot.waitUntil(lambda: bool(freed_on))
    assert freed_on == [threading.main_thread()]
