import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import Shiboken

from tests.ui import dangling
from xai_desktop.ui.widgets.layout import column, discard, row
from xai_desktop.ui.widgets.tabbing import move_focus


@pytest.fixture
def page(qtbot):
    page = QWidget()
    last, third, second, first = page.fields = [QLineEdit(page) for _ in range(4)]
    page.setLayout(column(first, row(column(second, None), third), last))
    page.show()
    page.activateWindow()
    qtbot.waitUntil(page.isActiveWindow)
    yield page
    Shiboken.delete(page)


@pytest.mark.parametrize(("forward", "order"), [(True, [2, 1, 0, 3]), (False, [0, 1, 2, 3])])
def test_tab_follows_nested_layouts_and_not_creation(page, forward, order):
    page.fields[3].setFocus()
    for at in order:
        assert move_focus(page, forward)
        assert page.focusWidget() is page.fields[at]


@pytest.mark.parametrize(
    ("look", "left"),
    [(lambda page: move_focus(page, True), 0), (lambda page: page.layout().itemAt(0), 1)],
    ids=["Tab", "itemAt"],
)
def test_tab_leaves_no_dangling_layout_item(page, qapp, look, left):
    look(page)
    discard(page.fields[3])
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert len(dangling.layout_items()) == left
