import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# Test workers share the cores, and OpenMP's busy waiting would starve them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XAI_DESKTOP_HOME", str(tmp_path_factory.mktemp("home")))
