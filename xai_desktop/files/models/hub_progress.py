"""A download from Hugging Face as steps, so that the window can show it and stop it."""

import io
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from tqdm import tqdm

from xai_desktop.errors import XaiError
from xai_desktop.files.models.hub_download import download

_LOOK_SECONDS = 0.2
_MEGABYTE = 10**6


def download_steps(name: str) -> Iterator[tuple[int, int]]:
    """Megabytes so far and in all, of the file under way; (0, 0) while no large one is."""
    stopped, failures = threading.Event(), []
    newest = [(0, 0)]

    class Bar(tqdm):
        monitor_interval = 0  # or tqdm leaves a thread running

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            if stopped.is_set():
                raise CancelledError
            super().update(n)
            newest[0] = round(self.n / _MEGABYTE), round((self.total or 0) / _MEGABYTE)

    def fetch() -> None:
        try:
            download(name, Bar)
        except XaiError as error:
            failures.append(error)

    # The client only reports from inside a call that blocks. A daemon, as the network may hang.
    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(_LOOK_SECONDS)
            yield newest[0]
    finally:
        stopped.set()
    if failures:
        raise failures[0]
