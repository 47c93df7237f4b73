import threading
from concurrent.futures import CancelledError

import pytest

from xai_desktop import XaiError
from xai_desktop.files.models import hub_progress

PATIENCE = 60


def test_megabytes_are_reported_and_leaving_the_steps_ends_the_download(monkeypatch):
    go_on, cancelled = threading.Event(), threading.Event()

    def download(name, bar):
        with bar(total=268_000_000, initial=10_000_000, desc=name) as progress:
            progress.update(30_000_000)
            go_on.wait(PATIENCE)
            try:
                progress.update(1)
            except CancelledError:
                cancelled.set()

    monkeypatch.setattr(hub_progress, "download", download)
    steps = hub_progress.download_steps("some/model")
    assert next(filter(any, steps)) == (40, 268)
    steps.close()
    go_on.set()
    assert cancelled.wait(PATIENCE)


def test_a_failure_reaches_the_caller():
    with pytest.raises(XaiError, match="not a model's name"):
        list(hub_progress.download_steps("no name"))
