"""The bundle's program: the app, and also the Python that the app's own child processes run in."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

from xai_desktop.cli import main

_HOST = Path(getattr(sys, "_MEIPASS", ""), "xai_desktop", "files", "models", "host", "child.py")


def _restore_environment() -> None:
    """Another Python or a file manager must not load the bundle's libraries."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    # Qt finds its plugins beside its libraries.
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    # So a child that is this same program must set its library path up anew.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    multiprocessing.freeze_support()
    _restore_environment()
    # A model saved with n_jobs then uses threads: joblib's worker processes need a real Python.
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    match sys.argv[1:]:
        case ["-P", "-m", "xai_desktop.engine.compiled.warming" as warming]:
            runpy.run_module(warming, run_name="__main__")
        case [program] if Path(program) == _HOST:
            runpy.run_path(program, run_name="__main__")
        case _:
            sys.exit(main())
