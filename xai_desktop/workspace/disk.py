"""Writing a file without making the user wait for it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from xai_desktop.files.atomic import replacing
from xai_desktop.tasks.jobs import Jobs, OnError

DISK = "disk"  # the lane on which a file is read only after it has been written
_PATIENCE = 60.0  # seconds


class Disk:
    """Its jobs outlive whoever asked for them, and closing waits for them."""

    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs

    def write(self, path: Path, content: bytes, then: Callable[[], object], fail: OnError) -> None:
        job = partial(write_file, path, content)
        self.jobs.call(f"write {path}", job, lambda _: then(), fail, lane=DISK)

    def flush(self) -> None:
        self.jobs.finish(_PATIENCE)


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
