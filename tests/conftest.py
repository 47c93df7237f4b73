import os
import sys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"
if os.name == "nt":  # there the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["WINDIR"], "Fonts"))
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# Test workers share the cores, and OpenMP's busy waiting would starve them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from tests.platforms import WINE
from xai_desktop import faults

if WINE:  # Wine 8 aborts in CopyFile2, and shutil does without it
    vars(sys.modules["_winapi"]).pop("CopyFile2", None)
from xai_desktop.catalogue import ENGLISH, set_language

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path_factory, monkeypatch):
    """A pane shows an unexpected exception calmly, so it is the log that must fail a test."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XAI_DESKTOP_HOME", str(home))
    yield
    set_language(ENGLISH)
    log = home / "logs" / "faults.log"
    assert not log.exists(), log.read_text("utf-8")


@pytest.fixture
def take_log():
    """For a test that causes a fault on purpose: gives the log's text, and removes it."""

    def take():
        text = faults.log_file().read_text("utf-8")
        faults.log_file().unlink()
        return text

    return take
