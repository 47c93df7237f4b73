"""Sets a clone up and works on it, in the same words on Linux, macOS and Windows.

    python3 project.py run [FILES]        opens the window
    python3 project.py test [OPTIONS]     runs the tests
    python3 project.py bundle             builds dist/xai-desktop, which needs no Python
    python3 project.py installer          on Windows, builds that and its installer
    python3 project.py setup app|dev|bundle

It runs on Apple's Python 3.9 too, and then looks for one that the app can use.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WINDOWS = sys.platform == "win32"
VERSIONS = ("3.14", "3.13", "3.12", "3.11")
# The bundle has its own, so that no development tool or PyTorch ends up in it.
ENVIRONMENTS = {
    "app": (".venv", "xgboost,lightgbm"),
    "dev": (".venv", "dev"),
    "bundle": (".venv-bundle", "bundle"),
}


def call(*command: str | Path, folder: Path | None = ROOT) -> None:
    if code := subprocess.call(command, cwd=folder):
        sys.exit(code)


def suitable_python() -> str:
    if "{}.{}".format(*sys.version_info) in VERSIONS:
        return sys.executable
    for version in VERSIONS:
        program, *words = ("py", f"-{version}") if WINDOWS else (f"python{version}",)
        if found := shutil.which(program):
            ask = [found, *words, "-X", "utf8", "-c", "import sys; print(sys.executable)"]
            answer = subprocess.run(ask, capture_output=True, encoding="utf-8", errors="replace")
            if answer.returncode == 0:
                return answer.stdout.splitlines()[-1]
    sys.exit(
        f"XAI Desktop needs Python {VERSIONS[-1]} to {VERSIONS[0]}. "
        "Install one from python.org, and run this again."
    )


def setup(purpose: str) -> Path:
    """Gives the environment's Python. It installs again only once pyproject.toml has changed."""
    name, extras = ENVIRONMENTS[purpose]
    python = ROOT / name / ("Scripts/python.exe" if WINDOWS else "bin/python")
    stamp = ROOT / name / f".{purpose}"
    if stamp.exists() and stamp.stat().st_mtime >= (ROOT / "pyproject.toml").stat().st_mtime:
        return python
    base = suitable_python()
    print(f"Installing into {name}. The first time takes a few minutes.", file=sys.stderr)
    if not WINDOWS:
        call("sh", "scripts/system-packages.sh", base)
    if not shutil.which("pip", path=python.parent):
        call(base, "-m", "venv", name)
    call(python, "-m", "pip", "install", "--quiet", "--editable", f".[{extras}]")
    stamp.touch()
    return python


def bundle() -> Path:
    python = setup("bundle")
    options = ("--noconfirm", "--log-level", "WARN")
    call(python, "-m", "PyInstaller", *options, "packaging/xai-desktop.spec")
    return python


def main(command: str = "", *words: str) -> None:
    if command == "run":
        call(setup("app"), ROOT / "main.py", *words, folder=None)
    elif command == "test":
        call(setup("dev"), "-m", "pytest", "-n", "2", "--dist", "loadfile", *words)
    elif command == "bundle" and not words:
        bundle()
    elif command == "installer" and not words:
        if not WINDOWS:
            sys.exit("That is for Windows. On Linux, `make installer` builds it under Wine.")
        call(bundle(), "packaging/installer/build.py", "dist/xai-desktop", "dist")
    elif command == "setup" and len(words) == 1 and words[0] in ENVIRONMENTS:
        setup(words[0])
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
