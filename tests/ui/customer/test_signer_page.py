import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.ui.looks import clipped
from xai_desktop.lending.casework import Stamp
from xai_desktop.lending.signing import is_trusted
from xai_desktop.ui.customer.signer_page import SignerPage

RIGHT = "0123-4567-89AB-CDEF-0123-4567-89AB-CDEF"
STAMP = Stamp(
    name="<b>Home equity</b>",
    version="2",
    signer="Head office",
    fingerprint=RIGHT,
    signed="2026-01-01T09:00:00+00:00",
    sha256="",
)


@pytest.fixture
def page(qtbot, start):
    start()
    page = SignerPage(STAMP)
    qtbot.addWidget(page)
    page.resize(1366, 700)
    page.show()
    return page


def test_only_the_fingerprint_from_head_office_opens_it(qtbot, page):
    for typed, words in {"0123": "8 groups", RIGHT[:-1] + "0": "not signed with that key"}.items():
        page.fingerprint.setText(typed)
        page.confirm.click()
        assert words in page.message.text()
        assert not is_trusted(RIGHT)
    shown = " ".join(label.text() for label in page.findChildren(QLabel))
    assert ("<b>Home equity</b>" in shown, "89AB" in shown) == (True, False)
    qtbot.wait(1)
    assert not clipped(page)
    page.fingerprint.setText(RIGHT.lower().replace("-", " "))
    with qtbot.waitSignal(page.trusted):
        qtbot.keyClick(page.fingerprint, Qt.Key.Key_Return)
    assert is_trusted(RIGHT)
