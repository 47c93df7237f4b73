import pytest
from PySide6.QtWidgets import QFileDialog


@pytest.fixture
def saving_to(monkeypatch):
    def saving_to(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        return path

    return saving_to
