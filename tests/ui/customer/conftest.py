import pytest
from PySide6.QtWidgets import QFileDialog

from tests.ui.customer.officer import WEAK_ID, find, with_policy


@pytest.fixture
def saving_to(monkeypatch):
    def saving_to(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        return path

    return saving_to


@pytest.fixture
def view(app):
    view = with_policy(app)
    find(app, view, WEAK_ID.lower())
    return view
