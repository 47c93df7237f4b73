"""Short runs of the monkey. `tests/benchmarks/monkey.py` is the long one."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.ui.monkey import staleness
from tests.ui.monkey.monkey import Monkey
from xai_desktop.ui.theme import theme
from xai_desktop.workspace.state import CaseState, Source


@pytest.fixture(autouse=True)
def offline(qapp, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    yield
    theme().set_mode("system")


@pytest.mark.parametrize(("seed", "actions"), [(0, 25), (1, 100), (2, 100)])
@pytest.mark.slow
def test_no_crash_stale_result_or_leaked_thread(tmp_path, seed, actions):
    with Monkey(seed, tmp_path) as monkey:
        for example in ("loans", "reviews", "sticker"):
            monkey.open_example(example)
            for name in ("edit", "edit", "stop", "edit", "undo", "wait", "save", "switch"):
                monkey.act(name)
            for _ in range(actions):
                monkey.act()
        monkey.act("close")
    assert monkey.tally["results checked"] > actions
    assert monkey.tally["results recomputed"]


@pytest.mark.slow
def test_closed_windows_leave_no_widgets(tmp_path):
    counts = []
    with Monkey(0, tmp_path) as monkey:
        for _ in range(3):
            monkey.open_example("iris")
            monkey.act("close")
            monkey.settle()
            monkey.collect()
            counts.append(len(QApplication.allWidgets()))
    assert counts[2] <= counts[1]


def test_the_monkey_would_see_a_stale_result(app):
    app.opener.open_source(Source(example="loans"))
    app.settle()
    assert staleness.check_at_once(app.window) == 4
    assert staleness.check_settled(app.window) == 2
    history = app.workspace.history
    history.state = history.state.with_current(case=CaseState(row=1))  # and the panes are not told
    with pytest.raises(AssertionError):
        staleness.check_at_once(app.window)
    with pytest.raises(AssertionError):
        staleness.check_settled(app.window)
