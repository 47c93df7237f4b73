"""Short runs of the monkey. `tests/benchmarks/monkey.py` is the long one."""

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from tests.ui.monkey import sights, staleness
from tests.ui.monkey.errands import ERRANDS
from tests.ui.monkey.monkey import Monkey
from xai_desktop.catalogue import current_language
from xai_desktop.messages import Phrase
from xai_desktop.ui.theme import theme
from xai_desktop.workspace.state import CaseState, Source


@pytest.fixture(autouse=True)
def usual_theme_afterwards(qapp):
    yield
    theme().set_mode("system")


def test_an_errand_leads_to_every_page():
    """A new view, page or dialog needs one in `errands.py`."""
    assert sights.pages() - set().union(*ERRANDS.values()) == set()


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.slow
def test_the_errands_come_to_their_pages(tmp_path, language):
    with Monkey(0, tmp_path, [language]) as monkey:
        for errand, pages in ERRANDS.items():
            monkey.seen.clear()
            assert monkey.run(errand)
            assert pages & monkey.never_seen() == set()
        assert current_language().tag == language


@pytest.mark.parametrize(
    ("seed", "actions", "language"), [(0, 25, "en"), (1, 100, "en"), (2, 100, "de")]
)
@pytest.mark.slow
def test_no_crash_stale_result_or_leaked_thread(tmp_path, seed, actions, language):
    with Monkey(seed, tmp_path, [language]) as monkey:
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


def test_the_monkey_would_see_an_unfilled_field():
    wrong = ["Row {row:,} of 9", repr(Phrase("Row"))]
    labels = [QLabel(text) for text in (*wrong, "Row 1", "{{7*7}}", "{0}")]
    assert sights.unfinished(labels) == wrong
